"""Builds every C and C++ block of the manual, and runs each one that is a whole program.

A program names its file in its first line, as in `// lamp.c: ...`. The `console` block after it is
run as it is written, and must print what it shows. A program with no name must be an echo server.
A program for a board is linked with board.cpp, and is started in place of its serial port.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# This page's programs need libFuzzer, and the fuzzing tests run them.
ELSEWHERE = {"fuzzing-in-process.md"}
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
COMPILERS = {"c": ["cc", "-std=c99", "-xc"], "cpp": ["c++", "-std=c++11", "-xc++"]}
ECHO = "$ mcpline call echo text=café -- ./program\ncafé\n"
ENVIRONMENT = {
    **os.environ,
    "CPATH": str(ROOT / "include"),
    "LIBRARY_PATH": str(ROOT / "target/examples"),
    "PATH": f"{ROOT / 'target/debug'}:{os.environ['PATH']}",
}


@dataclass
class Sample:
    place: str
    language: str
    source: str
    transcript: str | None

    @property
    def name(self):
        named = re.match(r"// (\w+\.(?:c|cpp|ino)):", self.source)
        return named and named[1]

    @property
    def is_sketch(self):
        return "void setup(" in self.source

    @property
    def is_program(self):
        return self.is_sketch or bool(re.search(r"\bmain\s*\(", self.source))

    @property
    def compiler(self):
        core = ["-include", HERE / "board.h"] if self.is_sketch else []
        return [*COMPILERS[self.language], *STRICT, *core]


def samples_of(page):
    text = page.read_text(encoding="utf-8")
    blocks = list(re.finditer(r"^( *)```(\S*)\n(.*?)^\1```$", text, re.MULTILINE | re.DOTALL))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if (language := block[2].replace("c++", "cpp")) in COMPILERS:
            line = text.count("\n", 0, block.start()) + 1
            transcript = following[3] if following and following[2] == "console" else None
            yield Sample(f"{page.name}:{line}", language, block[3], transcript)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SAMPLES = [it for page in PAGES if page.name not in ELSEWHERE for it in samples_of(page)]
PROGRAMS = [it for it in SAMPLES if it.is_program]


def run(*command, folder, source=""):
    return subprocess.run(
        command,
        input=source,
        cwd=folder,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )


def build(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout


def test_the_samples_are_found_and_their_names_differ():
    names = [it.name for it in PROGRAMS if it.name]
    assert {"lamp.c", "kettle.cpp", "Dimmer.ino"} <= set(names)
    assert len(names) == len(set(names))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda it: it.place)
def test_a_sample_compiles_without_warnings(sample, tmp_path):
    build(*sample.compiler, "-c", "-", "-o", "sample.o", folder=tmp_path, source=sample.source)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda it: it.name or it.place)
def test_a_program_prints_what_the_manual_shows(program, tmp_path):
    # A client needs the server of another page.
    for other in PROGRAMS:
        if other.name:
            (tmp_path / other.name).write_text(other.source, encoding="utf-8")

    transcript = program.transcript if program.name else ECHO
    assert transcript, "a console block must follow the program"
    transcript = re.sub(r"--serial \S+", "-- ./program", transcript)
    if "./program" in transcript:
        board = [HERE / "board.cpp", *(["-DSKETCH"] if program.is_sketch else [])]
        build(*program.compiler, "-c", "-", "-o", "own.o", folder=tmp_path, source=program.source)
        build("c++", *STRICT, "own.o", *board, "-lmcpline", "-o", "program", folder=tmp_path)

    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)
    assert any(shown for _, shown in steps), "the console block shows no output to check"
    for command, shown in steps:
        done = run("bash", "-c", command, folder=tmp_path)
        assert done.stdout == shown, command
        # The command exits with 1 when a tool reports an error, whose text has just been checked.
        assert done.returncode == 0 or (done.returncode == 1 and shown), command
