"""The official Python client calls the examples async_server and gateway, in both eras."""

import json
import shlex
import subprocess

import anyio
import pytest
from mcp.shared.exceptions import MCPError
from peers import HERE, MODES, SDK, example, official_client, text_of

COUNTER = example("async_server")
WORKER = [str(SDK / "python"), str(HERE / "sdk_worker.py")]

pytestmark = pytest.mark.anyio
in_each_era = pytest.mark.parametrize("mode", MODES)


def gateway(**children):
    return example("gateway") + [f"{name}_={shlex.join(it)}" for name, it in children.items()]


async def progress_of(client, name, arguments):
    reports = []

    async def note(done, total, _):
        reports.append((done, total))

    return text_of(await client.call_tool(name, arguments, progress_callback=note)), reports


async def cancel_once_started(client, name, arguments):
    async with anyio.create_task_group() as group:

        async def cancel(*_):
            group.cancel_scope.cancel()

        await client.call_tool(name, arguments, progress_callback=cancel)
        pytest.fail("the call ended before it was cancelled")


@in_each_era
async def test_async_tools_report_progress_and_structs_give_the_schemas(mode):
    async with official_client(COUNTER, mode) as client:
        _, add = (await client.list_tools()).tools
        assert add.input_schema["properties"]["terms"]["description"] == "Whole numbers, as text."
        assert add.output_schema["required"] == ["total"]
        await cancel_once_started(client, "count", {"to": 1000})
        counted = await progress_of(client, "count", {"to": 2})
        assert counted == ("counted to 2", [(1, 2), (2, 2)])
        added = await client.call_tool("add", {"terms": ["40", "2"]})
        assert added.structured_content == {"total": 42}
        refused = await client.call_tool("add", {"terms": ["forty"]})
        assert refused.is_error and "invalid digit" in refused.content[0].text


@in_each_era
async def test_the_gateway_offers_two_childrens_tools_under_their_prefixes(mode):
    async with official_client(gateway(rust=COUNTER, sdk=WORKER), mode) as client:
        assert client.protocol_version == MODES[mode]
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["rust_count", "rust_add", "sdk_echo", "sdk_hang", "sdk_await_cancellation"]
        assert text_of(await client.call_tool("sdk_echo", {"text": "café\n"})) == "café\n"
        counted = await progress_of(client, "rust_count", {"to": 3})
        assert counted == ("counted to 3", [(1, 3), (2, 3), (3, 3)])
        with pytest.raises(MCPError, match="unknown tool: echo"):
            await client.call_tool("echo", {"text": ""})

        await cancel_once_started(client, "sdk_hang", {})
        assert text_of(await client.call_tool("sdk_await_cancellation", {})) == "cancelled"


@in_each_era
async def test_the_gateway_gathers_every_page_of_each_child(mode):
    paged = example("everything_server")
    async with official_client(paged, mode, cache=None) as client:
        pages = [await client.list_tools()]
        while cursor := pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=cursor))
    assert len(pages) > 1
    names = [tool.name for page in pages for tool in page.tools]
    async with official_client(gateway(a=paged, b=paged), mode) as client:
        whole = await client.list_tools()
    assert whole.next_cursor is None
    assert [tool.name for tool in whole.tools] == [f"{p}_{name}" for p in "ab" for name in names]


def test_a_bad_line_costs_the_gateway_one_call_and_a_dead_child_is_named():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(gateway(brief=["head", "-n", "1"]), text=True, **pipes) as process:
        print('{"jsonrpc":"2.0","id":"bad","method":7}', file=process.stdin, flush=True)
        refusal = json.loads(process.stdout.readline())
        assert (refusal["id"], refusal["error"]["code"]) == ("bad", -32600)
        print('{"jsonrpc":"2.0","method":"last"}', file=process.stdin, flush=True)
        assert process.wait(60) == 1
        assert "the child brief_ has ended" in process.stderr.read()
