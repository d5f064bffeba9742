"""The official Python client, through `mcpline bridge` and a pty, to the Cortex-M0."""

import anyio
import pytest
from emulator import LOG, PATIENCE_S, ROOT, TOOLS, Device
from mcp import Client, MCPError, StdioServerParameters

MODES = {"legacy": "2025-11-25", "2026-07-28": "2026-07-28"}


def text_of(result):
    assert not result.is_error
    [block] = result.content
    return block.text


async def call_every_tool(client, device):
    assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS
    text = 'café "日本" 🙂\n'
    assert text_of(await client.call_tool("echo", {"text": text})) == text

    assert not device.is_lit()
    assert text_of(await client.call_tool("set_led", {"on": True})) == "ok"
    assert device.is_lit()
    assert (await client.call_tool("set_led", {"on": 1})).is_error

    totals = []

    async def note(done, total, message):
        totals.append(total)

    reading = await client.call_tool("read_sensor", {"samples": 20}, progress_callback=note)
    assert text_of(reading) == "1720"
    assert set(totals) == {20}

    assert text_of(await client.call_tool("read_log", {})).splitlines() == LOG.splitlines()


@pytest.mark.anyio
@pytest.mark.parametrize("mode", MODES)
async def test_the_client_calls_every_tool_before_and_after_a_reset(mode):
    with Device("c-m0", on_pty=True) as device, anyio.fail_after(2 * PATIENCE_S):
        bridge = StdioServerParameters(
            command=str(ROOT / "target/debug/mcpline"), args=["bridge", "--serial", device.pty]
        )
        async with Client(bridge, mode=mode) as client:
            assert client.protocol_version == MODES[mode]
            await call_every_tool(client, device)

            async def reset(done, total, message):
                if not resets:
                    resets.append(device.command("system_reset"))

            resets = []
            with pytest.raises(MCPError, match="restarted"):
                await client.call_tool("read_sensor", {"samples": 1000}, progress_callback=reset)
            await call_every_tool(client, device)
