"""The official SDK's client against our server, and our clients against its server."""

import asyncio
import io
import subprocess
import sys
import threading

import mcp
import mcpline
import pytest
from support import ECHO, ERAS, HERE, LEGACY, PATIENCE, STATELESS, TEXT, WORKSHOP, program

OFFICIAL = [sys.executable, HERE / "peers" / "official.py"]
MODES = {"legacy": LEGACY, STATELESS: STATELESS, "auto": STATELESS}


def official_client(command, mode, **options):
    first, *arguments = map(str, command)
    child = mcp.StdioServerParameters(command=first, args=arguments)
    return mcp.Client(child, mode=mode, **options)


@pytest.fixture(scope="module")
def url():
    with subprocess.Popen([*OFFICIAL, "http"], stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.kill()


@pytest.fixture(params=["stdio", "http"])
def official(request):
    return OFFICIAL if request.param == "stdio" else request.getfixturevalue("url")


def accept(method, params):
    assert (method, params["message"]) == ("elicitation/create", "Who is there?")
    return {"action": "accept", "content": {"name": "Ada"}}


@pytest.mark.parametrize("mode", MODES)
def test_its_client_calls_the_echo_server(mode):
    async def main():
        async with official_client(ECHO, mode) as client:
            assert client.protocol_version == MODES[mode]
            assert [tool.name for tool in (await client.list_tools()).tools] == ["echo"]
            assert (await client.call_tool("echo", {"text": TEXT})).content[0].text == TEXT
            assert (await client.call_tool("echo", {"text": 5})).is_error

    asyncio.run(main())


@pytest.mark.parametrize("mode", ["legacy", STATELESS])
def test_its_client_uses_every_kind_of_function(mode):
    seen = []

    async def note(*progress):
        seen.append(progress)

    async def main():
        async with official_client(WORKSHOP, mode) as client:
            # It checks this result against the tool's output schema.
            half = await client.call_tool("halve", {"board": {"length": 3}})
            assert half.structured_content == {"length": 1.5, "wood": "oak"}
            assert (await client.call_tool("explode", {})).is_error
            assert (await client.call_tool("picture", {"size": 1})).content[1].type == "image"
            await client.call_tool("sand", {"passes": 1}, progress_callback=note)
            assert (await client.list_resources()).resources[0].name == "rules"
            assert (await client.list_resource_templates()).resource_templates[0].name == "bins"
            assert (await client.read_resource("shop://rules")).contents[0].text == "Wear goggles."
            assert (await client.read_resource("shop://bins/1")).contents[0].blob == "AQEB"
            assert (await client.list_prompts()).prompts[0].arguments[0].required
            assert len((await client.get_prompt("advice", {"tool": "saw"})).messages) == 2

    asyncio.run(main())
    assert seen == [(1, 1, "sanding")]


@pytest.mark.parametrize("revision", ERAS)
def test_our_client_uses_its_server(official, revision):
    options = {"revision": revision, "capabilities": {"elicitation": {}}, "on_ask": accept}
    with mcpline.Client(official, line_limit=1 << 18, **options) as client:
        assert client.revision == revision
        assert "repeat" in [tool["name"] for tool in client.list_tools()]
        assert client.call_tool("repeat", {"text": TEXT}).text == TEXT
        assert client.call_tool("repeat", {}).is_error
        assert client.call_tool("greet").text == "Hello, Ada"
        assert client.read_resource("data://bytes")[0]["blob"] == "AP8="
        assert (
            client.get_prompt("review", {"code": "x"})["messages"][0]["content"]["text"]
            == "Review x"
        )

        seen = []
        client.call_tool("count", {"steps": 2}, on_progress=seen.append)
        assert [progress.done for progress in seen] == [1, 2]

        flag = threading.Event()
        with pytest.raises(mcpline.CancelledError):
            client.call_tool("wait", on_progress=lambda _: flag.set(), cancel_flag=flag)
        assert client.call_tool("await_stop").text == "stopped"

        output, expected = io.BytesIO(), TEXT.encode() * 50_000
        result = client.call_tool("repeat", {"text": TEXT, "times": 50_000}, output=output)
        assert output.getvalue() == expected
        assert result.structured_content == {"result": mcpline.Spilled(None, len(expected))}


@pytest.mark.parametrize("pin, revision", [(LEGACY, LEGACY), (None, STATELESS)])
def test_our_asyncio_client_uses_its_server(official, pin, revision):
    async def on_ask(method, params):
        return accept(method, params)

    async def main():
        options = {"revision": pin, "capabilities": {"elicitation": {}}, "on_ask": on_ask}
        async with mcpline.AsyncClient(official, probe_timeout=PATIENCE, **options) as client:
            calls = client.call_tool("greet"), client.call_tool("repeat", {"text": TEXT})
            assert [result.text for result in await asyncio.gather(*calls)] == ["Hello, Ada", TEXT]
            assert client.revision == revision

    asyncio.run(main())


def test_our_client_listens_to_its_server(official):
    with (
        mcpline.Client(official, revision=STATELESS) as client,
        client.listen(tools=True) as changes,
    ):
        client.call_tool("touch")
        assert changes.get(PATIENCE) == ("tools", None)


ASKING = """
    from pydantic import BaseModel
    class Name(BaseModel):
        name: str
    @server.tool
    async def greet(call: Call) -> Name:
        name = (await call.elicit("Who is there?", Name)).data
        server.tool(lambda: "", name=name.name)
        return name
"""


@pytest.mark.parametrize("mode", ["legacy", STATELESS])
def test_its_client_answers_our_question_and_sees_a_new_tool(mode):
    async def elicit(_, params):
        return mcp.types.ElicitResult(**accept("elicitation/create", {"message": params.message}))

    async def main():
        async with official_client(program(ASKING), mode, elicitation_callback=elicit) as client:
            assert (await client.call_tool("greet", {})).structured_content == {"name": "Ada"}
            assert (await client.list_tools()).tools[1].name == "Ada"

    asyncio.run(main())
