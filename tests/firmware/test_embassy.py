"""The embassy example on the Cortex-M0. Its LED shows when its sensor has power."""

import fcntl
import re
import socket
import subprocess
import termios
import time
from contextlib import contextmanager

import anyio
import pytest
from emulator import PATIENCE_S, ROOT, Device, elf, line
from mcp import Client, StdioServerParameters
from tour import STATELESS, call, cancel, initialize, text_of

IMAGE = "embassy-m0"
CONVERSION_S = 0.05
UART_ERROR = 0x40002124
PONG = {"jsonrpc": "2.0", "id": "ping", "result": {}}


@contextmanager
def connected(*options):
    with Device(IMAGE, *options) as device:
        assert device.ask(initialize("2025-11-25"))["result"]["serverInfo"]["name"] == "embassy"
        device.send(line(method="notifications/initialized"))
        yield device


def ping(device):
    return device.ask(line(id="ping", method="ping"))


def wait_until(holds):
    """The longest read takes 50 s, so it cannot end by itself within this wait."""
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_ping_overtakes_a_read_and_the_reading_follows_with_no_more_input():
    with connected() as device:
        start = time.monotonic()
        device.send(call("read_sensor", "read", samples=40))
        assert ping(device) == PONG
        reading = device.receive()
        assert (reading["id"], text_of(reading)) == ("read", "1685")
        assert time.monotonic() - start >= 40 * CONVERSION_S
        assert not device.is_lit()


@pytest.mark.parametrize("meta", [{}, STATELESS], ids=["handshake", "stateless"])
def test_a_cancellation_stops_the_sensor_and_gets_no_reply(meta):
    with connected() as device:
        device.send(call("read_sensor", "slow", meta, samples=1000))
        wait_until(device.is_lit)
        assert "too many calls" in device.ask(call("read_sensor", 2, meta))["error"]["message"]
        device.send(cancel("slow"))
        wait_until(lambda: not device.is_lit())
        reading = device.ask(call("read_sensor", 3, meta, samples=2))
        assert (reading["id"], text_of(reading)) == (3, "1655")


def test_a_new_client_stops_the_sensor():
    with connected() as device:
        device.send(call("read_sensor", samples=1000))
        wait_until(device.is_lit)
        assert device.ask(initialize("2025-06-18"))["id"] == "open"
        wait_until(lambda: not device.is_lit())


def test_a_reading_that_comes_amid_other_replies_is_not_lost():
    """The lists fill the UART's buffer, and keep its output busy for longer than the read takes."""
    with connected() as device:
        lists = [line(id=id, method="tools/list") for id in range(100)]
        device.send(call("read_sensor", "read", samples=1) + b"".join(lists))
        replies = {reply["id"]: reply for reply in (device.receive() for _ in range(101))}
        assert text_of(replies.pop("read")) == "1650"
        assert list(replies) == list(range(100))


def test_a_line_in_which_the_uart_lost_bytes_does_not_run(tmp_path):
    """QEMU's UART never overruns, so its error event is set through QEMU's test protocol."""
    path = tmp_path / "qtest"
    options = ["-accel", "tcg", "-qtest", f"unix:{path},server=on,wait=off", "-qtest-log", "none"]
    with connected(*options) as device, socket.socket(socket.AF_UNIX) as qtest:
        qtest.connect(str(path))

        def command(text):
            qtest.sendall(text.encode() + b"\n")
            return qtest.recv(64).split()

        # The spaces outnumber what the UART holds, so the loss falls among them. Without it, the
        # two parts would make a good request.
        request = call("read_sensor", "spliced", samples=1)
        device.send(request[:-2] + b" " * 16)
        wait_until(lambda: not any(fcntl.ioctl(device.process.stdin, termios.FIONREAD, bytes(4))))
        assert command(f"writel {UART_ERROR} 1") == [b"OK"]
        device.send(b" ")
        wait_until(lambda: int(command(f"readl {UART_ERROR}")[1], 16) == 0)
        refusal = device.ask(request[-2:])
        assert (refusal["id"], refusal["error"]["code"]) == ("spliced", -32700)
        assert ping(device) == PONG


def test_a_task_is_polled_only_when_it_has_something_to_do(tmp_path):
    """QEMU does not stop at `wfe` as a chip does, so it logs each entry to a task instead."""
    symbols = subprocess.check_output(["arm-none-eabi-nm", "-C", elf(IMAGE)], text=True)
    tasks = re.findall(r"^(\w+) .*TaskStorage<.*>::poll$", symbols, re.MULTILINE)
    assert len(tasks) == 2
    log = tmp_path / "log"
    entries = ",".join(f"0x{address}+2" for address in tasks)
    with connected("-d", "exec,nochain", "-dfilter", entries, "-D", log) as device:
        device.send(call("read_sensor", samples=1000))
        wait_until(device.is_lit)
        start, before = time.monotonic(), log.read_text().count("Trace")
        time.sleep(1)
        polls = log.read_text().count("Trace") - before
        conversions = (time.monotonic() - start) / CONVERSION_S
        assert 0 < polls <= conversions + 5


@pytest.mark.anyio
async def test_the_official_client_reads_the_sensor():
    with Device(IMAGE, on_pty=True) as device, anyio.fail_after(PATIENCE_S):
        bridge = StdioServerParameters(
            command=str(ROOT / "target/debug/mcpline"), args=["bridge", "--serial", device.pty]
        )
        async with Client(bridge) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["read_sensor"]
            result = await client.call_tool("read_sensor", {})
            assert (result.is_error, [block.text for block in result.content]) == (False, ["1665"])
