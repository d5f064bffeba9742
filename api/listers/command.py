"""Lists the command's subcommands, arguments, flags and exit statuses, from its help."""

import re
import subprocess
import sys
from collections.abc import Iterator

# A row of a page of help: a term, and what is said of it.
ENTRY = re.compile(r"^ {2,6}(\S.*?)(?: {2,}|\n {10})(.*(?:\n {10,}.*)*)", re.MULTILINE)


def help_of(*command: str) -> str:
    return subprocess.run([*command, "-h"], stdout=subprocess.PIPE, text=True, check=True).stdout


def arguments(program: str, subcommand: str) -> Iterator[str]:
    position = 0
    for term, text in ENTRY.findall(help_of(program, subcommand)):
        if term.startswith("-"):
            yield f"{subcommand} {term}"
        else:
            position += 1
            yield f"{subcommand} argument {position}: {term}"
        if default := re.search(r"\[default: (.*?)\]", text):
            yield f"{subcommand} {term}: defaults to {default[1]}"
        if values := re.search(r"\[possible values: (.*?)\]", text):
            yield from (f"{subcommand} {term}: takes {value}" for value in values[1].split(", "))


def main(program: str) -> None:
    page = help_of(program)
    for status in page.split("Exit status: ")[1].strip(".\n").split("; "):
        print("exit status", status)
    for term, _ in ENTRY.findall(page):
        print(term)
        if term[0].isalpha() and term != "help":
            print(*sorted(arguments(program, term)), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
