"""The manual's samples run."""

import re
import subprocess
import sys

import pytest
from support import PATIENCE, ROOT

MANUAL = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
SERVER, *PROGRAMS = re.findall(r"^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "program", PROGRAMS, ids=lambda it: re.search(r"mcpline import (\w+)", it)[1]
)
def test_a_sample_runs(program, tmp_path):
    (tmp_path / "server.py").write_text(SERVER, encoding="utf-8")
    command = [sys.executable, "-W", "error", "-c", program]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=PATIENCE)
    assert (run.returncode, run.stderr) == (0, b"")
