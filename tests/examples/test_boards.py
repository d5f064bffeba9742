"""The thermostat in QEMU: in C on FreeRTOS, and in C++ on Arduino's Stream."""

import anyio
import pytest
from emulator import PATIENCE_S, ROOT, Device, line
from mcp import Client, StdioServerParameters
from thermostat import MODES, call_every_tool, read_state
from tour import STATELESS

IMAGES = ["thermostat-m4", "arduino-m4"]


@pytest.mark.anyio
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("image", IMAGES)
async def test_the_client_calls_every_tool(image, mode):
    with Device(image, on_pty=True) as device, anyio.fail_after(PATIENCE_S):
        bridge = StdioServerParameters(
            command=str(ROOT / "target/debug/mcpline"), args=["bridge", "--serial", device.pty]
        )
        async with Client(bridge, mode=mode) as client:
            assert client.protocol_version == MODES[mode]
            reading = await call_every_tool(client)
            if image == "thermostat-m4":
                assert await read_state(client) == reading


def test_the_twins_declare_the_same_tools():
    lists = []
    for image in IMAGES:
        with Device(image) as device:
            reply = device.ask(line(id=1, method="tools/list", params={"_meta": STATELESS}))
            lists.append(reply["result"]["tools"])
    assert lists[0] == lists[1]
