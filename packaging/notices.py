"""Prints the licences of the code that is built into a package: notices.py PACKAGE [TARGET...]"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|unlicense", re.IGNORECASE)

INTRODUCTION = """\
This package holds code from Rust's standard library (MIT OR Apache-2.0, copyright The Rust Project
Contributors, with Unicode data under Unicode-3.0), and from the crates below. Each text follows the
names of the crates that came with it.
"""


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet"]
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def notices(package: str, targets: Sequence[str] = ()) -> str:
    """The notices for a package of the workspace, as built for these targets or else this host."""
    tree = cargo(
        *("tree", "--package", package, "--edges", "normal,no-proc-macro", "--prefix", "none"),
        *(f"--target={target}" for target in targets),
    )
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))

    crates_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for crate in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        # The workspace's own crates have no source.
        if not crate["source"] or (crate["name"], crate["version"]) not in linked:
            continue
        title = f"{crate['name']} {crate['version']} ({crate['license']})"
        files = sorted(filter(Path.is_file, Path(crate["manifest_path"]).parent.iterdir()))
        texts = [it.read_text("utf-8") for it in files if LICENCE_FILE.match(it.name)]
        for text in texts or [f"These come with no licence file. See {crate['repository']}"]:
            crates_by_text[text.strip()].append(title)

    rule = "=" * 100
    sections = (
        "\n".join([rule, *crates, rule, text, ""]) for text, crates in crates_by_text.items()
    )
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    sys.stdout.buffer.write(notices(sys.argv[1], sys.argv[2:]).encode())
