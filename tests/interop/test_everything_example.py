"""The official Python client uses every feature of examples/everything_server.rs, in both eras."""

import base64
import math

import anyio
import pytest
from mcp import types
from mcp.shared.exceptions import MCPError
from peers import MODES, STATELESS, example, official_client, text_of

NOTES = "greenhouse://notes"

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize("mode", ["legacy", STATELESS]),
    # The client warns of each feature that only the older revisions have.
    pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning"),
]


def greenhouse(mode, *arguments, **options):
    command = [*example("everything_server"), *arguments]
    return official_client(command, mode, cache=None, **options)


async def all_tools(client):
    pages = [await client.list_tools()]
    while pages[-1].next_cursor is not None:
        pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
    assert len(pages) > 1
    return {tool.name: tool for page in pages for tool in page.tools}


async def test_the_server_describes_itself_and_pages_its_tools(mode):
    async with greenhouse(mode) as client:
        assert client.protocol_version == MODES[mode]
        if mode == "legacy":
            await client.send_ping()
            assert client.server_info.title == "Greenhouse"
            assert client.instructions == "Read the climate before you water."
        else:
            found = await client.session.send_discover(STATELESS)
            assert found["instructions"] == "Read the climate before you water."
        climate = (await all_tools(client))["climate"]
        assert (climate.title, climate.annotations.read_only_hint) == ("Climate", True)
        assert climate.icons[0].src.endswith("thermometer.png")
        assert climate.output_schema["required"] == ["temperature"]


async def test_a_structured_result_comes_with_its_log_message(mode):
    logs, inbox = anyio.create_memory_object_stream(math.inf)
    async with (
        logs,
        inbox,
        greenhouse(mode, logging_callback=logs.send, log_level="info") as client,
    ):
        if mode == "legacy":
            await client.set_logging_level("info")
        result = await client.call_tool("climate", {"unit": "fahrenheit"})
        assert result.structured_content == {"temperature": 70.7}
        with anyio.fail_after(60):
            log = await inbox.receive()
        assert (log.level, log.logger, log.data) == ("info", "climate", "read the thermometer")


async def test_bad_calls_fail_as_the_protocol_says(mode):
    async with greenhouse(mode) as client:
        result = await client.call_tool("climate", {"unit": "kelvin"})
        assert result.is_error and "unit" in result.content[0].text
        with pytest.raises(MCPError) as raised:
            await client.call_tool("nothing", {})
        assert raised.value.code == -32602


async def test_every_kind_of_content_arrives(mode):
    async with greenhouse(mode) as client:
        text, image, embedded, audio, link = (await client.call_tool("survey", {})).content
        assert text.text == "All is well."
        assert (image.type, base64.b64decode(image.data)[:6]) == ("image", b"GIF89a")
        assert (audio.type, base64.b64decode(audio.data)[:4]) == ("audio", b"RIFF")
        assert (embedded.resource.text, str(link.uri)) == ("Water daily.", NOTES)


async def test_a_deferred_call_reports_progress(mode):
    seen = []

    async def note(progress, total, message):
        seen.append((progress, total, message))

    async with greenhouse(mode) as client:
        result = await client.call_tool("water", {"steps": 3}, progress_callback=note)
        assert text_of(result) == "watered"
    assert seen == [(step, 3, "watering") for step in (1, 2, 3)]


async def test_a_deferred_call_blocks_nothing_and_cancelling_frees_its_slot(mode):
    async def interrupt_watering(client):
        started = anyio.Event()

        async def note(*_):
            started.set()

        async def water():
            await client.call_tool("water", {"steps": 1000, "step_ms": 50}, progress_callback=note)

        async with anyio.create_task_group() as group:
            group.start_soon(water)
            await started.wait()
            assert text_of(await client.call_tool("echo", {"text": "meanwhile"})) == "meanwhile"
            group.cancel_scope.cancel()

    async with greenhouse(mode) as client:
        # The server has eight slots.
        for _ in range(10):
            with anyio.fail_after(60):
                await interrupt_watering(client)
        assert text_of(await client.call_tool("water", {"steps": 1})) == "watered"


async def test_text_and_bytes_stream_past_the_servers_buffers(mode):
    data = bytes(range(256)) * 1000
    async with greenhouse(mode) as client:
        log = await client.call_tool("read_log", {"lines": 20_000})
        assert text_of(log) == '21.5 °C, "dry"\n' * 20_000
        uploaded = await client.call_tool("upload", {"file": base64.b64encode(data).decode()})
        assert text_of(uploaded) == f"{len(data)} bytes, sum {sum(data)}"


async def test_resources_and_templates_are_listed_and_read(mode):
    async with greenhouse(mode) as client:
        names = [resource.name for resource in (await client.list_resources()).resources]
        assert names == ["notes", "rules", "picture"]
        [template] = (await client.list_resource_templates()).resource_templates
        [plant] = (await client.read_resource(template.uri_template.format(name="mint"))).contents
        assert plant.text == "The mint is thriving."
        [picture] = (await client.read_resource("greenhouse://picture")).contents
        assert (picture.mime_type, base64.b64decode(picture.blob)[:3]) == ("image/gif", b"GIF")
        with pytest.raises(MCPError) as raised:
            await client.read_resource("greenhouse://plants/weed")
        assert raised.value.code == (-32002 if mode == "legacy" else -32602)


async def test_a_prompt_is_listed_completed_and_filled_in(mode):
    async with greenhouse(mode) as client:
        [prompt] = (await client.list_prompts()).prompts
        arguments = [(argument.name, bool(argument.required)) for argument in prompt.arguments]
        assert arguments == [("plant", True), ("season", False)]
        reference = types.PromptReference(name="care")
        found = await client.complete(reference, {"name": "plant", "value": "ba"})
        assert found.completion.values == ["basil", "bay"]
        [message] = (await client.get_prompt("care", {"plant": "bay"})).messages
        assert message.content.text == "How do I look after bay in summer?"


async def test_changes_are_announced_in_the_way_of_the_era(mode, tmp_path):
    key = tmp_path / "key"

    async def cause_changes(client, receive):
        assert "vent" not in await all_tools(client)
        key.touch()
        with anyio.fail_after(60):
            tools_changed = await receive()
            await client.call_tool("write_notes", {"text": "Mist the ferns."})
            return tools_changed, await receive()

    sent, inbox = anyio.create_memory_object_stream(math.inf)
    async with sent, inbox, greenhouse(mode, str(key), message_handler=sent.send) as client:
        if mode == "legacy":
            await client.subscribe_resource(NOTES)
            tools_changed, updated = await cause_changes(client, inbox.receive)
            assert isinstance(tools_changed, types.ToolListChangedNotification)
            assert str(updated.params.uri) == NOTES
            await client.unsubscribe_resource(NOTES)
        else:
            listening = client.listen(tools_list_changed=True, resource_subscriptions=[NOTES])
            async with listening as events:
                tools_changed, updated = await cause_changes(client, events.__anext__)
            assert (type(tools_changed).__name__, updated.uri) == ("ToolsListChanged", NOTES)
        assert "vent" in await all_tools(client)
        assert (await client.call_tool("vent", {})).is_error
        assert (await client.read_resource(NOTES)).contents[0].text == "Mist the ferns."


async def test_a_handler_gets_the_clients_input(mode):
    async def elicit(_, params):
        content = {"plant": "thyme"} if params.mode == "form" else None
        return types.ElicitResult(action="accept", content=content)

    async def sample(_, params):
        content = types.TextContent(text=f"{params.messages[0].content.text} Yes.")
        return types.CreateMessageResult(role="assistant", content=content, model="none")

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri="file:///beds")])

    async with greenhouse(
        mode, elicitation_callback=elicit, sampling_callback=sample, list_roots_callback=list_roots
    ) as client:
        assert text_of(await client.call_tool("plant", {})) == "planted thyme"
        assert text_of(await client.call_tool("sign_in", {})).startswith("Finish signing in")
        advice = await client.call_tool("advise", {"question": "Prune?"})
        assert text_of(advice) == "Prune? Yes. (roots: 1)"
