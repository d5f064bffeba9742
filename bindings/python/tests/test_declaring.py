"""What a declaration can say, and changes while the server runs."""

import asyncio
import json
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import mcpline
import pytest
from mcp.types import ToolAnnotations
from mcpline import AsyncClient, Call, Client, Completion, Result, RpcError, Server
from support import ERAS, PATIENCE, call, called, exchange, line, listed, serving


@dataclass
class Total:
    sum: int


@pytest.mark.parametrize(
    "annotations, kept",
    [
        ({"readOnlyHint": "maybe", "title": "T"}, {"title": "T"}),
        ({"colour": "red"}, {"colour": "red"}),
        (["readOnlyHint"], None),
    ],
)
def test_bad_annotations_give_a_warning_and_leave_the_list_valid(annotations, kept):
    with pytest.warns(UserWarning, match="tool `f`") as caught:
        assert listed(lambda: None, annotations=annotations).get("annotations") == kept
    assert caught[0].filename.endswith("support.py")


@pytest.mark.parametrize(
    "annotations",
    [
        {"read_only_hint": True, "title": None},
        ToolAnnotations(read_only_hint=True),
        mcpline.Raw('{"readOnlyHint": true}'),
    ],
)
def test_annotations_may_be_spelt_as_the_official_sdk_does(annotations, recwarn):
    assert listed(lambda: None, annotations=annotations)["annotations"] == {"readOnlyHint": True}
    assert not recwarn


@pytest.mark.parametrize("name", ["two words", "café", "", "x" * 129, "a/b"])
def test_a_tool_name_against_the_specifications_advice_gives_a_warning(name):
    with pytest.warns(UserWarning, match="some hosts refuse"):
        Server("test").tool(lambda: None, name=name)


@pytest.mark.parametrize(
    "options",
    [{"icons": "a://b"}, {"icons": [{"theme": "dark"}]}, {"icons": [{"src": 1}]}, {"meta": []}],
)
def test_a_bad_label_is_an_error_at_the_declaration(options):
    with pytest.raises(TypeError, match="tool `f`"):
        serving(lambda: None, **options)


def read(server, uri):
    [reply] = exchange(server, line(id=1, method="resources/read", params={"uri": uri}))
    return reply["result"]["contents"][0]["text"] if "result" in reply else reply["error"]["code"]


def files(**options):
    def file(name: str):
        return name

    server = Server("test", **options)
    server.resource("file://{name}")(file)
    return server


@pytest.mark.parametrize(
    "name", ["..%2F..%2Fsecret", "%2E%2E", "a%5C..%5C..%5Cb", "%2Fetc", "%5Cb", "C%3Ab", "a%00"]
)
def test_the_guard_refuses_a_path_that_leaves_its_folder(name):
    assert read(files(guard_paths=True), f"file://{name}") == -32002


def test_the_guard_is_a_switch_that_warns_while_it_is_unset(recwarn):
    assert read(files(guard_paths=True), "file://a%2F..%2F1..2") == "a/../1..2"
    assert read(files(guard_paths=False), "file://..%2Fa") == "../a"
    with pytest.warns(UserWarning, match="guard_paths"):
        assert read(files(), "file://..%2Fa") == "../a"

    def harmless(number: int, side: Literal["front", "back"]): ...

    Server("test").resource("page://{number}/{side}")(harmless)
    assert not recwarn


def test_advice_does_not_stop_a_program_that_makes_warnings_errors():
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("error")
        assert read(files(), "file://a") == "a"
    [warning] = shown
    assert "guard_paths" in str(warning.message) and warning.filename == __file__


def test_a_tool_made_at_run_time_is_held_to_its_schemas():
    number = {"type": "integer", "minimum": 0}
    schemas = {
        "input_schema": {
            "type": "object",
            "$defs": {"count": number},
            "properties": {
                "a": {"$ref": "#/$defs/count"},
                "b-c": {"type": "array", "items": number},
            },
            "required": ["a"],
            "additionalProperties": False,
        },
        "output_schema": {"type": "object", "properties": {"sum": {**number, "maximum": 9}}},
    }

    def total(a, **rest):
        return {"sum": a + sum(rest.get("b-c", []))}

    tool = listed(total, **schemas)
    assert [tool["inputSchema"], tool["outputSchema"]] == list(schemas.values())
    assert called(total, {"a": 1, "b-c": [2]}, **schemas).structured_content == {"sum": 3}
    assert called(total, {"a": 1, "b-c": None}, **schemas).structured_content == {"sum": 1}
    for arguments, complaint in [
        ({}, "argument `a` is missing; it must be an integer"),
        ({"a": True}, "argument `a` must be an integer"),
        ({"a": 1, "b-c": [-1]}, "argument `b-c[0]` must be a number of at least 0"),
        ({"a": 1, "d": 1}, "argument `d` is not allowed"),
        ({"a": 10}, "the tool broke its output schema: `result.sum` must be a number of at most 9"),
    ]:
        assert called(total, arguments, **schemas).text == complaint
    with pytest.raises(TypeError, match="no parameter `b-c`"):
        serving(lambda a: None, **schemas)
    with pytest.raises(ValueError, match="object"):
        serving(lambda: None, input_schema={"type": "string"})


def test_structured_output_can_be_forced_or_refused():
    def names() -> list[str]:
        return ["a"]

    def total() -> Total:
        return Total(1)

    assert called(names, structured_output=True).structured_content == {"result": ["a"]}
    assert listed(names, structured_output=True)["outputSchema"]["required"] == ["result"]
    assert called(total, structured_output=False) == {
        "content": [{"type": "text", "text": '{"sum":1}'}]
    }
    assert "outputSchema" not in listed(total, structured_output=False)


def test_a_result_may_have_text_beside_other_data():
    def function(sum: int | str) -> Result:
        return Result("It adds up.", structured={"sum": sum}, meta={"view": 1})

    result = called(function, {"sum": 2}, output_schema=Total)
    assert (result.text, result.structured_content) == ("It adds up.", {"sum": 2})
    assert result["_meta"] == {"view": 1}
    assert called(function, {"sum": "2"}, output_schema=Total).is_error
    failed = called(lambda: Result(["no", "really"], is_error=True), output_schema=Total)
    assert (failed.is_error, failed.text) == (True, "no\nreally")


def test_a_tool_may_answer_with_a_json_rpc_error():
    def function():
        raise RpcError(-32001, "busy", {"retry": 5})

    [reply] = exchange(serving(function), call(1))
    assert reply["error"] == {"code": -32001, "message": "busy", "data": {"retry": 5}}


@pytest.mark.parametrize("revision", ERAS)
def test_an_app_is_declared_and_learns_about_its_client(revision):
    extensions = {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}
    server = Server("test", icons=["https://example.com/a.png"], extensions=extensions)
    policy, link = {"ui": {"prefersBorder": True}}, {"ui": {"resourceUri": "ui://chart"}}

    @server.resource("ui://chart", mime_type="text/html", meta=policy, annotations={"priority": 1})
    def view():
        return "<p>"

    @server.tool(meta=link, icons=[{"src": "a://b", "mime_type": "image/png"}])
    def chart(call: Call):
        return [call.client_info["name"], call.revision, call.client_capabilities["extensions"]]

    options = {"name": "host", "revision": revision, "capabilities": {"extensions": extensions}}
    with Client(server, **options) as client:
        [tool], [resource] = client.list_tools(), client.list_resources()
        assert (tool["_meta"], tool["icons"]) == (link, [{"src": "a://b", "mimeType": "image/png"}])
        assert (resource["_meta"], resource["annotations"]) == (policy, {"priority": 1})
        assert client.read_resource("ui://chart") == [
            {"uri": "ui://chart", "mimeType": "text/html", "text": "<p>", "_meta": policy}
        ]
        assert json.loads(client.call_tool("chart").text) == ["host", revision, extensions]
        assert client.description["capabilities"]["extensions"] == extensions


@pytest.mark.parametrize("revision", ERAS)
def test_arguments_are_completed(revision):
    server = Server("test", guard_paths=True)

    @server.prompt
    @server.resource("town://{land}/{town}")
    def visit(land: str, town: str): ...

    @server.completion
    async def complete(it: Completion):
        return [f"{it.prompt} {it.template} {it.argument}={it.value} {it.context}"] * 150

    with Client(server, revision=revision) as client:
        assert client.complete("town", "Ro", prompt="visit") == ["visit None town=Ro {}"] * 100
        values = client.complete("town", template="town://{land}/{town}", context={"land": "it"})
        assert values[0] == "None town://{land}/{town} town= {'land': 'it'}"


def changing():
    server = Server("test", offers=["resources", "prompts"])

    @server.tool
    def grow():
        server.tool(lambda: "new", name="new")
        server.prompt(lambda: "new", name="new")
        server.resource("a://new", name="new")(lambda: "new")

    return server


@pytest.mark.parametrize("revision", ERAS)
def test_entries_come_and_go_and_a_listener_hears_of_it(revision):
    server, wanted = changing(), {"tools": True, "prompts": True, "resources": True}
    with Client(server, revision=revision) as client:
        with client.listen(**wanted, uris=["a://new"]) as changes:
            client.call_tool("grow")
            assert {changes.get(PATIENCE).kind for _ in range(3)} == wanted.keys()
            assert client.call_tool("new").text == client.read_resource("a://new")[0]["text"]
            server.resource_updated("a://other")
            server.resource_updated("a://new")
            assert changes.get(PATIENCE) == ("resource_updated", "a://new")
            (
                server.remove_tool("new"),
                server.remove_prompt("new"),
                server.remove_resource("a://new"),
            )
            assert {changes.get(PATIENCE).kind for _ in range(3)} == wanted.keys()
            assert (len(client.list_tools()), client.list_prompts()) == (1, [])
            with pytest.raises(mcpline.TimedOutError):
                changes.get(0)
        assert list(changes) == []
        with pytest.raises(mcpline.RejectedError, match="unknown tool"):
            client.call_tool("new")


@pytest.mark.parametrize("revision", ERAS)
def test_each_subscription_hears_of_its_own_changes(revision):
    server = changing()

    async def main():
        async with AsyncClient(server, revision=revision) as client:
            async with client.listen(uris=["a://1"]) as first:
                async with client.listen(prompts=True, uris=["a://1"]) as second:
                    await client.call_tool("grow")
                    assert await second.get(PATIENCE) == ("prompts", None)
                server.resource_updated("a://1")
                assert await anext(aiter(first)) == ("resource_updated", "a://1")
                await client.close()
                with pytest.raises(mcpline.ClosedError, match="the client is closed"):
                    await first.get(PATIENCE)

    asyncio.run(main())


@pytest.mark.parametrize("revision", ERAS)
def test_a_resource_that_is_not_announced_cannot_be_listened_to(revision):
    with Client(serving(lambda: None), revision=revision) as client:
        with pytest.raises(mcpline.UnsupportedError), client.listen(uris=["a://b"]):
            pass


def test_a_list_that_was_not_declared_cannot_begin_later():
    server = serving(lambda: None)
    with Client(server) as client:
        with pytest.raises(RuntimeError, match='offers=\\["prompts"\\]'):
            server.prompt(lambda: "", name="late")
        with pytest.raises(LookupError, match="no tool `g`"):
            server.remove_tool("g")
        assert client.description["capabilities"]["tools"] == {"listChanged": True}
    quiet = Server("test", offers=["tools"], subscriptions=False)
    with Client(quiet) as client:
        assert client.description["capabilities"]["tools"] == {}


def test_a_call_outlives_changes_to_its_table():
    server, begun, changed = Server("test"), threading.Semaphore(0), threading.Event()

    def slow(call: Call):
        begun.release()
        changed.wait(PATIENCE)
        return "slow"

    def total() -> Total: ...

    server.tool(slow), server.tool(total)
    for name in "abc":
        server.resource(f"a://{name}", name=name, mime_type=f"text/{name}")(slow)
    with Client(server) as client, ThreadPoolExecutor() as pool:
        tool = pool.submit(client.call_tool, "slow")
        resource = pool.submit(client.read_resource, "a://b")
        assert begun.acquire(timeout=PATIENCE) and begun.acquire(timeout=PATIENCE)
        server.remove_tool("slow"), server.remove_resource("a://a")
        changed.set()
        assert tool.result().text == "slow"
        assert resource.result() == [{"uri": "a://b", "mimeType": "text/b", "text": "slow"}]
