import asyncio
import io
import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import mcpline
import pytest
from mcpline import AsyncClient, Client, Progress, Spilled
from support import ECHO, ERAS, PATIENCE, TEXT, WORKSHOP, program, scripted, serving, until


@pytest.fixture(scope="module", params=ERAS)
def client(request):
    with Client(WORKSHOP, revision=request.param) as client:
        yield client


def test_tools_resources_and_prompts(client):
    assert client.description["instructions"] == "Mind the saw."
    assert client.list_tools()[1]["description"] == "Cuts a board in two."
    assert client.call_tool("halve", {"board": {"length": 3}}).structured_content["length"] == 1.5
    assert client.call_tool("explode").is_error
    assert [it["uri"] for it in client.list_resources()] == ["shop://rules"]
    assert [it["name"] for it in client.list_resource_templates()] == ["bins"]
    assert client.read_resource("shop://bins/1") == [{"uri": "shop://bins/1", "blob": "AQEB"}]
    assert client.list_prompts()[0]["arguments"] == [{"name": "tool", "required": True}]
    messages = client.get_prompt("advice", {"tool": "lathe"})["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant"]


def test_an_error_response_is_an_exception(client):
    with pytest.raises(mcpline.RejectedError, match="unknown tool: drill") as caught:
        client.call_tool("drill")
    assert caught.value.code == -32602


def test_progress_reaches_its_callback(client):
    seen = []
    assert client.call_tool("sand", {"passes": 2}, on_progress=seen.append).text == "smooth"
    assert seen == [Progress(1, 2, "sanding"), Progress(2, 2, "sanding")]


def test_a_timeout_stops_the_work(client):
    with pytest.raises(TimeoutError):
        client.call_tool("block", timeout=0.05)
    assert client.call_tool("await_stop").text == "thread"


def test_the_cancel_flag_stops_the_work(client):
    flag = threading.Event()
    with pytest.raises(mcpline.CancelledError):
        client.call_tool("wait", on_progress=lambda _: flag.set(), cancel_flag=flag)
    assert client.call_tool("await_stop").text == "task"


def test_an_exception_in_the_callback_stops_the_work(client):
    with pytest.raises(ZeroDivisionError):
        client.call_tool("wait", on_progress=lambda _: 1 / 0)
    assert client.call_tool("await_stop").text == "task"


def test_threads_share_a_client_with_both_pipes_full(client):
    texts = [f"{n}{TEXT * 20_000}" for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert (
            list(pool.map(lambda it: client.call_tool("echo", {"text": it}).text, texts)) == texts
        )


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_content_goes_to_a_file_in_order(client, size, tmp_path):
    result = client.call_tool("picture", {"size": size}, output=tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == "café".encode() + bytes(range(256)) * size
    assert result.content[0]["text"] == Spilled(0, 5)
    assert result.content[1]["data"] == Spilled(5, 256 * size)


def test_a_failure_leaves_the_file_alone(client, tmp_path):
    assert "jammed" in client.call_tool("explode", output=tmp_path / "out").text
    assert not (tmp_path / "out").exists()
    with pytest.raises(FileNotFoundError):
        client.read_resource("shop://rules", output=tmp_path / "no" / "out")


def test_other_results_stay_whole_while_a_call_has_an_output(client):
    flag, output, seen = threading.Event(), io.BytesIO(), []

    def meanwhile(_):
        seen.append(client.call_tool("picture", {"size": 1000}))
        flag.set()

    with pytest.raises(mcpline.CancelledError):
        client.call_tool("wait", output=output, on_progress=meanwhile, cancel_flag=flag)
    assert seen == [client.call_tool("picture", {"size": 1000})] and output.getvalue() == b""
    client.call_tool("await_stop")


def test_a_result_far_over_the_limit_streams_to_a_file(tmp_path):
    with Client(scripted("huge"), line_limit=4096) as client:
        client.call_tool("any", output=tmp_path / "out")
        assert (tmp_path / "out").stat().st_size == 100 << 20
        with pytest.raises(mcpline.Fault, match="limit 4096"):
            client.call_tool("any")


@pytest.mark.parametrize("quirk", ["exits-on-probe", "ignores-probe", "lingers"])
def test_a_quirky_server_is_served(quirk):
    probe_timeout = 0.1 if quirk == "ignores-probe" else PATIENCE
    with Client(scripted(quirk), probe_timeout=probe_timeout) as client:
        assert (client.revision, client.call_tool("any").text) == ("2025-06-18", "done")
        assert [tool["name"] for tool in client.list_tools()] == ["tool0", "tool1", "tool2"]
    with pytest.raises(mcpline.ClosedError, match="the client is closed"):
        client.list_tools()


@pytest.mark.parametrize(
    "quirk, error, words",
    [
        ("alien", mcpline.MismatchError, "1999-01-01"),
        ("dies", mcpline.ClosedError, "exited with status 7"),
        ("nan", mcpline.Fault, "invalid JSON at byte"),
        ("surrogate", mcpline.JsonError, "surrogate"),
        ("bad-base64", mcpline.JsonError, "base64"),
        ("endless", mcpline.InvalidResultError, "more pages"),
    ],
)
def test_a_failure_names_its_cause(quirk, error, words):
    with pytest.raises(error, match=words), Client(scripted(quirk)) as client:
        client.call_tool("any", output=io.BytesIO())
        client.list_tools()


def test_a_server_that_cannot_start_is_named():
    with pytest.raises(ConnectionError, match="no-such-program"), Client(["./no-such-program"]):
        pass
    with (
        pytest.raises(ConnectionError, match="status 3"),
        Client([sys.executable, "-c", "exit(3)"]),
    ):
        pass
    with pytest.raises(TypeError, match="list of words"):
        Client("python server.py")


@pytest.mark.parametrize("content", ["text", ["text"], [{"type": "text"}]])
def test_malformed_content_is_an_invalid_result(content):
    with pytest.raises(mcpline.InvalidResultError):
        _ = mcpline.CallToolResult(content=content).text


def test_a_lossy_client_reads_half_a_surrogate_pair():
    with Client(scripted("surrogate"), lossy=True) as client:
        assert client.call_tool("any").text == "cut \ufffd"


def test_events_reach_their_handler():
    events = []
    with Client(scripted("noisy"), on_event=events.append) as client:
        client.call_tool("any")
    assert [event.kind for event in events] == ["stray", "changed", "closed"]
    assert "Starting up" in events[0].value and events[1].value == ("tools", None)


@pytest.mark.parametrize(
    "on_ask, member",
    [(lambda *_: {"roots": []}, "result"), (lambda *_: 1 / 0, "error"), (None, "error")],
)
def test_the_servers_request_is_always_answered(on_ask, member):
    with Client(scripted("asks"), capabilities={"roots": {}}, on_ask=on_ask) as client:
        assert json.loads(client.call_tool("any").text).keys() == {"jsonrpc", "id", member}


def test_a_server_on_tcp():
    def serve(listener):
        with listener.accept()[0] as peer:
            subprocess.run(ECHO, stdin=peer, stdout=peer, timeout=PATIENCE)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        pool.submit(serve, listener)
        with Client(mcpline.Tcp(*listener.getsockname())) as client:
            assert client.call_tool("echo", {"text": TEXT}).text == TEXT


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_device_on_a_serial_port():
    device, port = os.openpty()
    with subprocess.Popen(ECHO, stdin=device, stdout=device) as server:
        try:
            with Client(mcpline.Serial(os.ttyname(port))) as client:
                assert client.call_tool("echo", {"text": TEXT * 1000}).text == TEXT * 1000
        finally:
            server.kill()
            os.close(device)
            os.close(port)


@pytest.mark.parametrize("revision", ERAS)
def test_the_asyncio_client(revision):
    seen, output = [], io.BytesIO()

    async def note(event):
        seen.append(event)

    async def main():
        options = {"revision": revision, "log_level": "info", "on_event": note}
        async with AsyncClient(WORKSHOP, **options) as client:
            texts = [str(n) for n in range(600)]
            results = await asyncio.gather(
                *(client.call_tool("echo", {"text": it}) for it in texts)
            )
            assert [result.text for result in results] == texts

            await client.call_tool("sand", {"passes": 1}, on_progress=note)
            await client.read_resource("shop://bins/2", output=output)
            assert len(await client.list_prompts()) == len(await client.list_resources()) == 1

            task = asyncio.create_task(
                client.call_tool("wait", on_progress=lambda _: task.cancel())
            )
            with pytest.raises(asyncio.CancelledError):
                await task
            assert (await client.call_tool("await_stop")).text == "task"
            with pytest.raises(mcpline.TimedOutError):
                await client.call_tool("block", timeout=0.05)
            assert (await client.call_tool("await_stop")).text == "thread"

    asyncio.run(main())
    assert Progress(1, 1, "sanding") in seen and output.getvalue() == b"\2\2\2"
    logs = [it.value["data"] for it in seen if getattr(it, "kind", None) == "log"]
    assert logs == [{"dust": 1}]


def test_the_asyncio_client_restarts_a_server_that_exits_on_the_probe():
    async def main():
        async with AsyncClient(scripted("exits-on-probe"), probe_timeout=PATIENCE) as client:
            return await client.call_tool("any")

    assert asyncio.run(main()).text == "done"


INTERRUPTED = """
import random, signal, sys, mcpline

def interrupt(*_):
    global is_armed
    if is_armed:
        is_armed = False
        raise KeyboardInterrupt

is_armed, interrupts = False, 0
signal.signal(signal.SIGALRM, interrupt)
with mcpline.Client(sys.argv[1:]) as client:
    while interrupts < 2000:
        try:
            is_armed = True
            signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, 2e-4))
            client.call_tool("echo", {"text": "a"})
            is_armed = False
        except KeyboardInterrupt:
            interrupts += 1
            assert client.call_tool("echo", {"text": "b"}).text == "b"
"""


@pytest.mark.skipif(os.name != "posix", reason="needs an interval timer")
def test_ctrl_c_at_any_moment_costs_only_its_own_call():
    subprocess.run([sys.executable, "-c", INTERRUPTED, *ECHO], check=True, timeout=4 * PATIENCE)


def test_the_end_of_a_call_does_not_wait_behind_its_progress():
    stopped, flag, seen = threading.Semaphore(0), threading.Event(), []

    def chatty(call: mcpline.Call):
        for done in range(100):
            call.progress(done)
        call.cancelled.wait(PATIENCE)
        stopped.release()

    def slow(progress):
        seen.append(progress)
        assert stopped.acquire(timeout=PATIENCE)

    async def main():
        async with AsyncClient(serving(chatty)) as client:
            await client.call_tool(
                "f", timeout=1, on_progress=lambda it: asyncio.to_thread(slow, it)
            )

    with Client(serving(chatty)) as client:
        with pytest.raises(mcpline.CancelledError):
            client.call_tool(
                "f", on_progress=lambda it: (seen.append(it), flag.set()), cancel_flag=flag
            )
        assert stopped.acquire(timeout=PATIENCE)
        with pytest.raises(mcpline.TimedOutError):
            client.call_tool("f", timeout=1, on_progress=slow)
    with pytest.raises(mcpline.TimedOutError):
        asyncio.run(main())
    assert 1 <= len(seen) <= 3


def test_calls_past_the_limit_wait_for_their_turn():
    running, release, flag = [], threading.Event(), threading.Event()

    async def hold():
        running.append(None)
        while not release.is_set():
            await asyncio.sleep(0.05)
        return "held"

    with Client(serving(hold)) as client, ThreadPoolExecutor(300) as pool:
        calls = [pool.submit(client.call_tool, "f") for _ in range(300)]
        until(lambda: len(running) == 256)
        flag.set()
        with pytest.raises(mcpline.CancelledError):
            client.call_tool("f", cancel_flag=flag)
        release.set()
        assert {it.result().text for it in calls} == {"held"} and len(running) == 300


def test_a_childs_environment_can_be_added_to(monkeypatch):
    monkeypatch.setenv("INHERITED", "a")
    source = "import os; server.tool(lambda: os.getenv('INHERITED') + os.getenv('ADDED'), name='f')"
    with Client(mcpline.ChildProcess(program(source), extra_env={"ADDED": "b"})) as client:
        assert client.call_tool("f").text == "ab"
