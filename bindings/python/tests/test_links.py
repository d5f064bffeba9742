"""How a child ends, and what a serial port makes up for."""

import json
import os
import pty
import sys
import threading
import tty

import mcpline
import pytest

SERVER = """
import json, os, signal, subprocess, sys, time
def send(**members): print(json.dumps({"jsonrpc": "2.0", **members}), flush=True)
def on_call(request): send(id=request["id"], result={"content": [], "group": os.getpgrp()})
def at_end(): pass
%s
opening = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
for request in map(json.loads, sys.stdin):
    if request["method"] == "initialize": send(id=request["id"], result=opening)
    if request["method"] == "tools/call": on_call(request)
at_end()
"""
LAUNCHER = ["sh", "-c", '"$@"; true', "launcher"]


def client_of(source, *arguments, launcher=()):
    command = [*launcher, sys.executable, "-S", "-c", SERVER % source, *map(str, arguments)]
    return mcpline.Client(command, revision="2025-11-25", timeout=100)


def test_a_server_behind_a_launcher_is_terminated_and_may_write_as_it_ends(tmp_path):
    source = """
def save(*_):
    time.sleep(0.3)
    send(method="notifications/message", params={"level": "info", "data": "x" * 200_000})
    open(sys.argv[1], "w").close()
    os._exit(0)
signal.signal(signal.SIGTERM, save)
def at_end(): time.sleep(100)
"""
    with client_of(source, tmp_path / "saved", launcher=LAUNCHER) as client:
        client.call_tool("work")
    assert (tmp_path / "saved").exists()


def test_a_child_is_out_of_reach_of_ctrl_c():
    with client_of("") as client:
        assert client.request("tools/call", {"name": "work"})["group"] != os.getpgrp()


@pytest.mark.parametrize("holder", ["sleep 100", "while echo; do sleep 0.02; done"])
def test_a_dead_child_is_noticed_though_another_process_holds_its_output(holder):
    source = f"def on_call(_): subprocess.Popen({holder!r}, shell=True); os._exit(7)"
    with client_of(source) as client, pytest.raises(mcpline.ClosedError, match="status 7"):
        client.call_tool("work")


@pytest.fixture
def port():
    """A device that misses its first request, as if it booted, and puts noise before each reply."""
    near, far = pty.openpty()
    tty.setraw(far)

    def serve():
        with open(near, "rb", closefd=False) as lines:
            requests = (it for it in map(json.loads, filter(bytes.strip, lines)) if "id" in it)
            next(requests)
            for request in requests:
                opening = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
                result = opening if request["method"] == "initialize" else {"content": []}
                reply = json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})
                is_damaged = request.get("params", {}).get("name") == "damaged"
                os.write(near, b"\xff." + reply[is_damaged:].encode() + b"\n")

    def serve_until_closed():
        # Linux reports the closing of the other side as an error.
        with pytest.raises((OSError, StopIteration)):
            serve()

    device = threading.Thread(target=serve_until_closed, daemon=True)
    device.start()
    yield os.ttyname(far)
    os.close(far)
    device.join(60)
    os.close(near)


def test_a_port_repeats_the_handshake_recovers_replies_and_fails_a_damaged_one(port):
    with mcpline.Client(mcpline.Serial(port, pace=5000), revision="2025-11-25") as client:
        client.call_tool("whole")
        with pytest.raises(mcpline.RejectedError, match="damaged on the serial line"):
            client.call_tool("damaged")
        client.call_tool("whole")


def test_a_port_is_locked_against_a_second_client(port):
    with (
        mcpline.Client(mcpline.Serial(port), revision="2025-11-25"),
        pytest.raises(mcpline.ClosedError, match="lock"),
        mcpline.Client(mcpline.Serial(port)),
    ):
        pass
