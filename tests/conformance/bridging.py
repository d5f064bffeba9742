"""The programs under test, where `scripts/check conformance` puts them."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

TARGET = Path(__file__).resolve().parents[2] / "target"
MCPLINE = TARGET / "release/mcpline"
EXAMPLES = TARGET / "release/examples"


@contextmanager
def bridge(*arguments):
    """Gives the process of a bridge that listens on loopback, and its URL."""
    command = [MCPLINE, "bridge", "--listen", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if "listening on" in line)
            yield process, line.split()[-1]
        finally:
            process.terminate()
