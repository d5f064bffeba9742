"""What every form of the thermostat must do for the official Python client."""

import base64
import json
import random
import zlib

MODES = {"legacy": "2025-11-25", "2026-07-28": "2026-07-28"}
STATE = "thermostat://state"
WEEK = [{"day": i % 7, "minute": 51 * i, "celsius": (173 + i) / 10} for i in range(28)]


def text_of(result, is_error=False):
    assert result.is_error == is_error, result
    [block] = result.content
    return block.text


async def calibrate(client, samples, on_progress=None):
    totals = set()

    async def note(done, total, message):
        totals.add(total)
        if on_progress:
            on_progress()

    result = await client.call_tool("calibrate", {"samples": samples}, progress_callback=note)
    assert text_of(result) == "calibrated"
    assert totals == {samples}


async def call_every_tool(client):
    """The client itself holds each structured result against its tool's outputSchema."""
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    called = {"calibrate"}

    async def call(tool, **arguments):
        called.add(tool)
        return await client.call_tool(tool, arguments)

    async def structured(tool):
        assert tools[tool].output_schema
        result = await call(tool)
        assert json.loads(text_of(result)) == result.structured_content
        return result.structured_content

    assert text_of(await call("get_version")) == "1.4.2"
    settings = {"name": 'café "日本"', "set_point": 19.7, "mode": "auto", "fan": True}
    for tool, key in zip(["set_name", "set_point", "set_mode", "set_fan"], settings, strict=True):
        assert text_of(await call(tool, **{key: settings[key]})) == "ok"
    assert "set_point" in text_of(await call("set_point", set_point=30.6), is_error=True)
    assert "cool" in text_of(await call("set_mode", mode="warm"), is_error=True)
    assert "bytes" in text_of(await call("set_name", name="房" * 10), is_error=True)
    reading = await structured("get_reading")
    assert reading == {"temperature": 21.3, "humidity": 45.7, **settings}

    assert text_of(await call("set_schedule", entries=WEEK)) == "28"
    late = [*WEEK[:3], {**WEEK[3], "minute": 1440}]
    assert "entries[3].minute" in text_of(await call("set_schedule", entries=late), is_error=True)
    assert "28" in text_of(await call("set_schedule", entries=[*WEEK, WEEK[0]]), is_error=True)
    assert await structured("get_schedule") == {"entries": WEEK}

    await calibrate(client, 20)

    image = random.Random(1).randbytes(10_000)
    upload = {"image": base64.b64encode(image).decode(), "crc32": zlib.crc32(image)}
    assert text_of(await call("upload_firmware", **upload)) == "10000"
    assert text_of(await call("upload_firmware", image="AAAA", crc32=1), is_error=True) == "bad CRC"

    assert called == set(tools) and len(tools) == 10
    return reading


async def read_state(client):
    [contents] = (await client.read_resource(STATE)).contents
    return json.loads(contents.text)
