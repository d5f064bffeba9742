"""The official Python and TypeScript clients call our servers, in both eras."""

import json
import subprocess

import pytest
from peers import HERE, MCPLINE, MODES, NPM, example, official_client, text_of

TEXT = 'café 日本 😀 "quoted" \\ \n\t\u2028\x00 ' * 500
DEMO = [MCPLINE, "demo-server"]
DEMO_TOOLS = ["search", "list_documents", "get_document"]

pytestmark = pytest.mark.parametrize("mode", MODES)


def typescript(server, mode, tool, arguments):
    command = ["node", HERE / "client.mjs", NPM, mode, tool, json.dumps(arguments), *server]
    seen = json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout
    )
    assert seen["revision"] == MODES[mode]
    assert not seen["result"].get("isError")
    return seen["tools"], "".join(block["text"] for block in seen["result"]["content"])


def test_typescript_calls_the_echo_server(mode):
    assert typescript(example("echo_server"), mode, "echo", {"text": TEXT}) == (["echo"], TEXT)


def test_typescript_calls_the_demo_server(mode):
    tools, text = typescript(DEMO, mode, "search", {"query": "can I bring a dog", "top_k": 1})
    assert tools == DEMO_TOOLS
    assert "dog" in text.lower()


@pytest.mark.anyio
async def test_python_calls_the_echo_server(mode):
    async with official_client(example("echo_server"), mode) as client:
        assert client.protocol_version == MODES[mode]
        assert [tool.name for tool in (await client.list_tools()).tools] == ["echo"]
        assert text_of(await client.call_tool("echo", {"text": TEXT})) == TEXT
        assert (await client.call_tool("echo", {"text": 5})).is_error


@pytest.mark.anyio
async def test_python_calls_the_demo_server(mode):
    async with official_client(DEMO, mode) as client:
        assert client.protocol_version == MODES[mode]
        assert [tool.name for tool in (await client.list_tools()).tools] == DEMO_TOOLS
        found = await client.call_tool("search", {"query": "can I bring a dog", "top_k": 1})
        assert "dog" in text_of(found).lower()
        name = found.structured_content["results"][0]["name"]
        assert name in text_of(await client.call_tool("list_documents", {}))
        assert "dog" in text_of(await client.call_tool("get_document", {"name": name})).lower()
        assert (await client.call_tool("get_document", {"name": "nothing"})).is_error


@pytest.mark.anyio
async def test_python_gets_200_tools_through_a_64_byte_buffer(mode):
    async with official_client(example("interop_narrow_server"), mode) as client:
        page = await client.list_tools()
        assert page.next_cursor is None
        expected = [(f"tool_{n:03}", f"Tool № {n}\nof 200 😀") for n in range(200)]
        assert [(tool.name, tool.description) for tool in page.tools] == expected
        about = {tool.input_schema["properties"]["text"]["description"] for tool in page.tools}
        assert about == {'What to return: "é", 日本'}
        assert text_of(await client.call_tool("tool_199", {"text": TEXT[:200]})) == TEXT[:200]
