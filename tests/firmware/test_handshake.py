"""The images that are written in C on the session, or on the codec, alone."""

import subprocess

import pytest
from emulator import Device, elf, line
from tour import STATELESS

# In bytes, a little above what the images take now; docs/session.md has the figures.
CEILINGS = {"c-handshake-m4": 17_000, "c-codec-m4": 14_700}


def initialize(revision):
    client = {"name": "test", "version": "1"}
    params = {"protocolVersion": revision, "capabilities": {}, "clientInfo": client}
    return line(id=1, method="initialize", params=params)


def test_the_session_answers_the_lifecycle_in_both_eras():
    with Device("c-handshake-m4") as device:
        found = device.ask(line(id=1, method="server/discover", params={"_meta": STATELESS}))
        assert found["result"]["supportedVersions"] == ["2026-07-28"]
        assert device.ask(line(id=2, method="tools/list"))["error"]["code"] == -32602

        assert device.ask(b"noise\n" + initialize("2025-03-26"))["result"] == {
            "protocolVersion": "2025-03-26",
            "serverInfo": {"name": "handshake", "version": "1.0.0"},
            "capabilities": {},
        }
        ping = line(id="a", method="ping")
        pong = {"jsonrpc": "2.0", "id": "a", "result": {}}
        assert device.ask(line(method="notifications/initialized") + ping) == pong
        batch = b"[%b,%b]\n" % (ping.strip(), line(id=3, method="tools/list").strip())
        first, second = device.ask(batch)
        assert (first, second["error"]["code"]) == (pong, -32601)

        too_long = device.ask(line(id=4, method="ping", params={"pad": "x" * 2000}))
        assert (too_long["id"], too_long["error"]["code"]) == (4, -32600)


def test_the_codec_answers_requests():
    with Device("c-codec-m4") as device:
        reply = device.ask(b"noise\n" + line(method="ping", id="a"))
        assert reply == {"jsonrpc": "2.0", "id": "a", "result": {}}
        assert device.ask(b'{"id":7,"method":"ping"}\n')["error"]["code"] == -32600


@pytest.mark.parametrize("image", CEILINGS)
def test_flash_has_not_grown(image):
    sizes = subprocess.check_output(["arm-none-eabi-size", elf(image)], text=True)
    text, data = map(int, sizes.splitlines()[1].split()[:2])
    assert text + data <= CEILINGS[image]
