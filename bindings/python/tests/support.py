"""What the tests share."""

import io
import json
import os
import sys
import textwrap
import time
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
        assert not os.environ.get("MCPLINE_REQUIRE_SHARED"), f"{folder} is missing"
        pytest.skip(f"../shared/{path} is missing")
    return folder


def line(**members):
    return json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n"


def initialize(revision=LEGACY):
    params = {"protocolVersion": revision, "capabilities": {"roots": {}}}
    return line(id="open", method="initialize", params=params)


def stateless(id, method, capabilities=None, **params):
    meta = {
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": capabilities or {},
    }
    return line(id=id, method=method, params={**params, "_meta": meta})


class Host:
    """Speaks raw lines to a server in this process."""

    def __init__(self, server):
        self.link, self.decoder, self.received = server.open(), mcpline.Decoder(), []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.link.close()
        while self.link.read():
            pass

    def send(self, *lines):
        self.link.write(b"".join(lines))

    def next(self):
        while not self.received:
            assert (data := self.link.read()), self.link.fate()
            self.received += self.decoder.feed(data)
        return self.received.pop(0).to_python()

    def ask(self, *lines):
        self.send(*lines)
        return self.next()


def exchange(server, *lines, revision=LEGACY):
    """Runs a server on these lines after a handshake, and gives what it writes for them."""
    output = io.BytesIO()
    server.run(io.BytesIO(initialize(revision) + b"".join(lines)), output)
    return [json.loads(reply) for reply in output.getvalue().splitlines()[1:]]


def call(id, name="f", **arguments):
    return line(id=id, method="tools/call", params={"name": name, "arguments": arguments})


def serving(function, **options):
    server = mcpline.Server("test")
    server.tool(function, name="f", **options)
    return server


def called(function, arguments=None, revision=LEGACY, **options):
    """The result of a call of `function` as a tool."""
    request = line(id=1, method="tools/call", params={"name": "f", "arguments": arguments})
    [reply] = exchange(serving(function, **options), request, revision=revision)
    return mcpline.CallToolResult(reply["result"])


def listed(function, **options):
    [reply] = exchange(serving(function, **options), line(id=1, method="tools/list"))
    return reply["result"]["tools"][0]


def program(source):
    """The command of a server. `source` declares things on `server`."""
    start = "import asyncio, sys, threading, time\nfrom mcpline import *\nserver = Server('test')\n"
    return [sys.executable, "-c", f"{start}{textwrap.dedent(source)}\nserver.run()"]


def until(condition):
    """Waits for something that has no event of its own."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def scripted(quirk):
    return [sys.executable, "-S", HERE / "peers" / "scripted.py", quirk]
