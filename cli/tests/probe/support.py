"""Runs the command, and the servers beside this file."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
MCPLINE = os.environ.get("MCPLINE", str(ROOT / "target/release/mcpline"))
# Without the site's packages, Python starts several times sooner.
PLANTED = [sys.executable, "-IS", str(HERE / "servers/planted.py")]
OFFICIAL = {
    "python": [sys.executable, str(HERE / "servers/official.py")],
    "typescript": ["node", str(HERE / "servers/official.cjs")],
}
PATIENCE = 900


@dataclass
class Run:
    status: int
    findings: list
    summary: dict
    stderr: str

    def of(self, *keys):
        return {tuple(finding[key] for key in keys) for finding in self.findings}


def run(command, *words, cwd, log=None):
    environment = os.environ | ({"PLANTED_LOG": str(log)} if log else {})
    words = [MCPLINE, command, "--json", *map(str, words)]
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, timeout=PATIENCE)
    *findings, summary = [json.loads(line) for line in done.stdout.splitlines()] or [{}]
    return Run(done.returncode, findings, summary, done.stderr.decode())


def reached(log):
    """The planted faults that a log names."""
    lines = log.read_text().splitlines() if log.exists() else []
    return {line for line in lines if not line.startswith("called ")}


def called(log):
    return {line[7:] for line in log.read_text().splitlines() if line.startswith("called ")}


def replay(finding, cwd):
    """Runs a finding's own command. Gives that run, and the planted faults that it reached."""
    log = cwd / (Path(finding["capture"]).stem + ".log")
    _, command, *words = shlex.split(finding["replay"])
    return run(command, *words, cwd=cwd, log=log), reached(log)
