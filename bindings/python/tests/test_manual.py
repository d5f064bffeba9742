"""The manual's samples run."""

import re
import subprocess
import sys

import pytest
from mcpline import Client
from support import PATIENCE, ROOT


def samples(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


SERVER, *PROGRAMS = samples("docs/python.md")


def test_the_readmes_server_echoes():
    [program] = samples("README.md")
    with Client([sys.executable, "-c", program]) as client:
        assert client.call_tool("echo", {"text": "hello"}).text == "hello"


@pytest.mark.parametrize(
    "program",
    PROGRAMS + samples("docs/python-porting.md"),
    ids=lambda it: re.search(r"mcpline import (.+)", it)[1],
)
def test_a_sample_runs(program, tmp_path):
    (tmp_path / "server.py").write_text(SERVER, encoding="utf-8")
    command = [sys.executable, "-W", "error", "-c", program]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=PATIENCE)
    assert (run.returncode, run.stderr) == (0, b"")
