import asyncio
import json
import subprocess
import sys
import threading

import pytest
from mcpline import Blob, Call, Content, NotFoundError, Server, ToolError
from support import ECHO, PATIENCE, WORKSHOP, call, called, exchange, initialize, line, serving


def returning(value):
    return lambda: value


def raising(error):
    def plain():
        raise error

    def threaded(call: Call):
        raise error

    async def asynchronous():
        raise error

    return plain, threaded, asynchronous


@pytest.mark.parametrize(
    "error, text",
    [
        (ValueError("no \ud800"), "ValueError: no \ufffd"),
        (SystemExit(2), "SystemExit: 2"),
        (GeneratorExit(), "GeneratorExit"),
        (BaseException("odd"), "BaseException: odd"),
        (ToolError("foreseen"), "foreseen"),
    ],
)
def test_an_exception_becomes_an_error_result(error, text, capfd):
    for function in raising(error):
        result = called(function)
        assert result.is_error and result.text.startswith(text)
        assert ("Traceback" in capfd.readouterr().err) != isinstance(error, ToolError)


def test_ctrl_c_in_a_tool_stops_the_server():
    with pytest.raises(KeyboardInterrupt):
        called(raising(KeyboardInterrupt())[0])


def test_what_a_tool_returns_becomes_content():
    link = Content(type="resource_link", uri="a://b", name="b")
    assert called(lambda: None) == {"content": []}
    assert called(lambda: ["a", Blob(b"\xff", "image/png"), link]).content == [
        {"type": "text", "text": "a"},
        {"type": "image", "mimeType": "image/png", "data": "/w=="},
        link,
    ]
    data = called(lambda: {"n": {2**70}})
    assert data.structured_content == json.loads(data.text) == {"n": [2**70]}
    assert called(lambda: {"n": 1}, revision="2024-11-05").keys() == {"content"}


def test_a_result_with_no_json_form_becomes_an_error_result():
    cycle = []
    cycle.append(cycle)
    for value, words in (
        (cycle, "itself"),
        (float("nan"), "NaN"),
        ("\ud800", "surrogate"),
        (1j, "complex"),
    ):
        result = called(returning(value))
        assert result.is_error and words in result.text


def test_a_reply_over_the_limit_names_the_size_needed():
    server = Server("test", output_limit=1000)
    server.tool(name="f")(lambda: "x" * 2000)
    [reply] = exchange(server, call(1))
    assert "needs an output_limit of 20" in reply["result"]["content"][0]["text"]


def test_deferred_calls_overlap_and_are_answered_after_the_input_ends():
    server, threads, tasks = Server("test"), threading.Barrier(2), []

    @server.tool
    def meet(call: Call):
        threads.wait(PATIENCE)

    @server.tool
    async def gather():
        tasks.append(None)
        while len(tasks) < 2:
            await asyncio.sleep(0)

    replies = exchange(server, *map(call, range(4), ["meet", "gather"] * 2))
    assert {reply["id"]: reply["result"] for reply in replies} == dict.fromkeys(
        range(4), {"content": []}
    )


@pytest.mark.parametrize(
    "ending", [line(method="notifications/cancelled", params={"requestId": 1}), initialize()]
)
def test_a_call_that_is_no_longer_wanted_stops_and_gets_no_reply(ending):
    stopped = threading.Event()

    def function(call: Call):
        call.cancelled.wait()
        call.progress(1)
        stopped.set()

    assert all(reply["id"] != 1 for reply in exchange(serving(function), call(1), ending))
    assert stopped.wait(PATIENCE)


def test_a_batch_is_answered_with_one_array():
    batch = b"[%s,%s]\n" % (call(1).strip(), call(2).strip())
    [replies] = exchange(serving(lambda: "ok"), batch, revision="2025-03-26")
    assert [reply["id"] for reply in replies] == [1, 2]


def test_a_template_gives_its_variables_decoded():
    server = Server("test", guard_paths=True)

    @server.resource("note://{day}/{+path}", mime_type="application/json")
    def note(day: int, path: str):
        if day == 0:
            raise NotFoundError
        return {"day": day, "path": path}

    uris = ["note://5/a/caf%C3%A9", "note://0/a", "note://x/a", "other://"]
    requests = [line(id=uri, method="resources/read", params={"uri": uri}) for uri in uris]
    found, *errors = exchange(server, *requests)
    text = '{"day":5,"path":"a/café"}'
    assert found["result"]["contents"] == [
        {"uri": uris[0], "mimeType": "application/json", "text": text}
    ]
    assert [reply["error"]["code"] for reply in errors] == [-32002, -32602, -32002]


def test_a_mistake_shows_where_it_is_declared():
    def variable(a: str): ...
    def nested(a: list[str]): ...

    server = serving(lambda: None)
    with pytest.raises(ValueError, match="declared twice"):
        server.tool(name="f")(lambda: None)
    with pytest.raises(TypeError, match="`a` must be both"):
        server.resource("x://{b}")(variable)
    with pytest.raises(ValueError, match="a template takes"):
        server.resource("x://{a}{a}", guard_paths=False)(variable)
    with pytest.raises(TypeError, match="the value is text"):
        server.prompt(nested)
    with pytest.raises(TypeError, match="name="):
        server.tool("name")


def test_stray_output_goes_to_standard_error():
    requests = initialize() + call(1, "noisy") + call(2, "on_main_thread")
    run = subprocess.run(
        WORKSHOP, input=requests, capture_output=True, check=True, timeout=PATIENCE
    )
    replies = [json.loads(text)["result"] for text in run.stdout.splitlines()[1:]]
    assert [reply["content"][0]["text"] for reply in replies] == ["quiet", "true"]
    assert run.stderr == b"printed before the server runs\nfrom printfrom a libraryfrom a child"


@pytest.mark.parametrize("command", [ECHO, WORKSHOP], ids=["plain", "async"])
def test_a_server_whose_client_has_gone_ends_quietly(command):
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as server:
        server.stdout.close()
        server.stdin.write(initialize())
        server.stdin.close()
        assert b"Traceback" not in server.stderr.read()
    assert server.returncode == 0


def test_a_plain_server_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", *ECHO[1:]]
    run = subprocess.run(command, input=initialize(), capture_output=True, check=True, text=False)
    imported = {text.rpartition("|")[2].strip() for text in run.stderr.decode().splitlines()}
    assert "mcpline._native" in imported
    assert not imported & {"asyncio", "logging", "subprocess", "json"}
