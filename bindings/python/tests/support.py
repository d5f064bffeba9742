"""What the tests share."""

import io
import json
import os
import sys
from pathlib import Path

import mcpline
import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
ECHO = [sys.executable, HERE.parent / "examples" / "echo_server.py"]
WORKSHOP = [sys.executable, HERE / "peers" / "workshop.py"]
LEGACY, STATELESS = "2025-11-25", "2026-07-28"
ERAS = [LEGACY, STATELESS]
TEXT = 'café 日本 😀 "quoted" \\ \n\t\u2028\x00 '
# Long enough for a machine that is busy with other work.
PATIENCE = 60


def shared(path):
    """A folder of the reference material that is kept beside the repository."""
    folder = ROOT.parent / "shared" / path
    if not folder.exists():
        assert os.environ.get("CI") != "true", f"{folder} is missing"
        pytest.skip(f"../shared/{path} is missing")
    return folder


def line(**members):
    return json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n"


def initialize(revision=LEGACY):
    params = {"protocolVersion": revision, "capabilities": {"roots": {}}}
    return line(id="open", method="initialize", params=params)


def exchange(server, *lines, revision=LEGACY):
    """Runs a server on these lines after a handshake, and gives what it writes for them."""
    output = io.BytesIO()
    server.run(io.BytesIO(initialize(revision) + b"".join(lines)), output)
    return [json.loads(reply) for reply in output.getvalue().splitlines()[1:]]


def serving(function):
    server = mcpline.Server("test")
    server.tool(name="f")(function)
    return server


def called(function, arguments=None, **options):
    """The result of a call of `function` as a tool."""
    request = line(id=1, method="tools/call", params={"name": "f", "arguments": arguments})
    [reply] = exchange(serving(function), request, **options)
    return mcpline.CallToolResult(reply["result"])


def listed(function):
    [reply] = exchange(serving(function), line(id=1, method="tools/list"))
    return reply["result"]["tools"][0]


def scripted(quirk):
    return [sys.executable, "-S", HERE / "peers" / "scripted.py", quirk]
