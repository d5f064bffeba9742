"""The official Python client, over HTTP through `mcpline bridge`, to the Cortex-M0."""

import subprocess

import anyio
import pytest
from emulator import PATIENCE_S, ROOT, TOOLS, Device
from mcp import Client
from test_host import MODES, text_of


@pytest.fixture
def served():
    with Device("c-m0", on_pty=True) as device:
        command = [ROOT / "target/debug/mcpline", "bridge", "--listen", "0", "--serial", device.pty]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bridge:
            yield device, next(it for it in bridge.stderr if "listening on" in it).split()[-1]
            bridge.terminate()


@pytest.mark.anyio
async def test_clients_of_both_eras_share_the_device(served):
    device, url = served
    totals = []

    async def note(done, total, message):
        totals.append(total)

    with anyio.fail_after(PATIENCE_S):
        async with Client(url, mode="legacy") as old, Client(url, mode="2026-07-28") as new:
            assert [old.protocol_version, new.protocol_version] == list(MODES.values())
            for client, on in [(old, True), (new, False)]:
                assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS
                assert text_of(await client.call_tool("echo", {"text": "café\n"})) == "café\n"
                assert text_of(await client.call_tool("set_led", {"on": on})) == "ok"
                assert device.is_lit() == on
                reading = client.call_tool("read_sensor", {"samples": 20}, progress_callback=note)
                assert text_of(await reading) == "1720"
                assert set(totals) == {20}
                totals.clear()
