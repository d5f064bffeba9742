"""The programs under test and their peers, where `scripts/check interop` puts them."""

import subprocess
from pathlib import Path

from mcp import Client, StdioServerParameters

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
MCPLINE = str(TARGET / "release/mcpline")
SDK = TARGET / "tools/python/interop/bin"
OLD_SDK = TARGET / "tools/python/interop-1.9/bin"
NPM = TARGET / "tools/npm/interop"

LEGACY, STATELESS = "2025-11-25", "2026-07-28"
# How the official Python client is told an era, and the revision that it then speaks.
MODES = {"legacy": LEGACY, STATELESS: STATELESS, "auto": STATELESS}


def example(name):
    return [str(TARGET / "debug/examples" / name)]


def mcpline(*words, server, status=0, **options):
    command = [MCPLINE, *map(str, words), "--", *map(str, server)]
    run = subprocess.run(command, capture_output=True, input=b"", timeout=120, **options)
    # Text mode would hide a changed line ending.
    run.stdout, run.stderr = run.stdout.decode(), run.stderr.decode()
    assert run.returncode == status, run.stderr
    return run


def official_client(server, mode, **options):
    parameters = StdioServerParameters(command=server[0], args=server[1:])
    return Client(parameters, mode=mode, read_timeout_seconds=60, **options)


def text_of(result):
    assert not result.is_error, result
    return "".join(block.text for block in result.content)
