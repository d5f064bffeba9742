"""Which thread runs what, and what a server outlives."""

import asyncio
import contextlib
import contextvars
import functools
import inspect
import io
import json
import os
import signal
import subprocess
import sys
import threading
from asyncio import run as run_by_its_own_name
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcpline import AsyncClient, Call, Client, Server
from support import (
    PATIENCE,
    Host,
    call,
    called,
    exchange,
    initialize,
    line,
    listed,
    program,
    serving,
    until,
)

PIPE = subprocess.PIPE


def texts(replies):
    return {reply["id"]: reply["result"]["content"][0]["text"] for reply in replies}


@pytest.mark.parametrize("is_batched", [False, True])
def test_a_plain_tool_may_wait_for_a_thread_that_uses_the_connection(is_batched):
    server, lock, holding, waiting = (
        Server("test"),
        threading.Lock(),
        *(threading.Event() for _ in "ab"),
    )

    @server.tool
    def work(call: Call):
        with lock:
            holding.set()
            waiting.wait(PATIENCE)
            call.progress(1)
            call.log("error", "under the lock")
        return "worked"

    @server.tool
    def peek():
        holding.wait(PATIENCE)
        waiting.set()
        with lock:
            return "peeked"

    first = line(id=1, method="tools/call", params={"name": "work", "_meta": {"progressToken": 1}})
    second = b"[%s]\n" % call(2, "peek").strip() if is_batched else call(2, "peek")
    sent = exchange(server, first, second, revision="2025-03-26")
    sent = [item for it in sent for item in (it if isinstance(it, list) else [it])]
    assert texts(it for it in sent if "id" in it) == {1: "worked", 2: "peeked"}
    assert sum("method" in it for it in sent) == 2


def test_a_plain_tool_may_wait_for_a_thread_that_waits_for_the_client():
    server, lock, waiting = Server("test"), threading.Lock(), threading.Event()

    @server.tool
    def ask(call: Call):
        with lock:
            return len(call.list_roots().result())

    @server.tool
    def peek():
        waiting.set()
        with lock:
            return "peeked"

    with Host(server) as host:
        host.ask(initialize())
        question = host.ask(line(method="notifications/initialized"), call(1, "ask"))
        host.send(call(2, "peek"))
        assert waiting.wait(PATIENCE)
        host.send(line(id=question["id"], result={"roots": []}))
        assert texts([host.next(), host.next()]) == {1: "0", 2: "peeked"}


def test_plain_and_async_tools_share_a_thread_and_plain_ones_may_run_a_loop():
    server, seen = Server("test"), set()

    @server.tool
    def fetch():
        seen.add(threading.current_thread())
        return asyncio.run(asyncio.sleep(0, "fetched"))

    @server.tool
    async def other():
        seen.add(threading.current_thread())
        return await asyncio.sleep(0.01, "other")

    replies = exchange(server, *map(call, range(4), ["other", "fetch"] * 2))
    assert texts(replies) == {0: "other", 1: "fetched", 2: "other", 3: "fetched"}
    assert seen == {threading.current_thread()}


def run_async(server, input, output):
    asyncio.run(server.run_async(input, output))


@pytest.mark.parametrize("run", [Server.run, run_async])
@pytest.mark.parametrize("beside_a_thread", [False, True])
def test_one_plain_tool_may_start_tasks_on_the_servers_loop_and_run_its_own(run, beside_a_thread):
    server, tasks, loops, joined = Server("test"), [], [], threading.Event()

    async def contend():
        # A lock that is waited for asks asyncio which loop is running.
        lock = asyncio.Lock()
        async with lock:
            waiter = asyncio.create_task(lock.acquire())
            await asyncio.sleep(0)
        return await waiter and asyncio.get_running_loop()

    @server.tool
    def start():
        loops.append(loop := asyncio.get_running_loop())
        task = asyncio.current_task()
        tasks.append(asyncio.create_task(asyncio.sleep(0, "before")))
        assert run_by_its_own_name(contend()) is not loop
        assert loop.is_running() and asyncio.current_task() is task
        tasks.append(asyncio.ensure_future(asyncio.sleep(0, "after")))
        return "started"

    @server.tool
    async def join():
        joined.set()
        assert loops == [await contend()]
        return " ".join(await asyncio.gather(*tasks))

    @server.tool
    def hold(call: Call):
        return joined.wait(PATIENCE)

    lines = initialize() + call(0, "hold") * beside_a_thread + call(1, "start") + call(2, "join")
    run(server, io.BytesIO(lines), output := io.BytesIO())
    replies = texts(map(json.loads, output.getvalue().splitlines()[1:]))
    assert (replies[1], replies[2]) == ("started", "before after")


def test_asyncio_run_is_still_refused_in_an_async_tool():
    async def nested():
        with contextlib.closing(asyncio.sleep(0)) as coroutine:
            asyncio.run(coroutine)

    assert "cannot be called from a running event loop" in called(nested).text


def test_what_a_plain_tool_sets_in_its_context_reaches_later_calls():
    server, user = Server("test"), contextvars.ContextVar("user", default="nobody")
    server.tool(lambda: user.set("ada") and "set", name="login")

    @server.tool
    async def whoami():
        return user.get()

    assert texts(exchange(server, call(1, "login"), call(2, "whoami")))[2] == "ada"


def test_a_task_may_take_its_time_to_clean_up_while_the_host_waits(monkeypatch):
    monkeypatch.setattr("mcpline._server.runner._GRACE", 0.0)
    tasks = []

    async def background():
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            return await asyncio.sleep(0.05, "saved")

    async def start():
        tasks.append(asyncio.create_task(background()))
        await asyncio.sleep(0)

    called(start)
    assert tasks[0].result() == "saved"


def test_a_flood_of_plain_calls_beside_a_task_is_answered_in_order():
    server = serving(lambda: "plain")
    server.tool(functools.partial(asyncio.sleep, delay=0, result="slept"), name="task")
    replies = exchange(server, call("task", "task"), *map(call, range(1000)))
    assert [it["id"] for it in replies if it["id"] != "task"] == list(range(1000))
    assert set(texts(replies).values()) == {"plain", "slept"}


async def add(a: int, x: int) -> str:
    """Adds."""
    return str(a + x)


class AddOne:
    """Adds."""

    async def __call__(self, x: int) -> str:
        return await add(1, x)

    def plain(self, x: int) -> str:
        """Adds."""
        return str(x + 1)


def wrapped(function):
    return functools.wraps(function)(lambda *given, **named: function(*given, **named))


async def with_call(x: int, call: Call) -> str:
    """Adds."""
    return await add(1, x)


@pytest.mark.parametrize(
    "function",
    [
        AddOne(),
        AddOne().plain,
        functools.partial(add, 1),
        functools.partial(add, a=1),
        functools.partial(AddOne.plain, None),
        functools.lru_cache(AddOne().plain),
        wrapped(functools.update_wrapper(functools.partial(with_call), with_call)),
        functools.partial(wrapped(add), 1),
    ],
)
def test_anything_callable_is_a_tool(function):
    assert called(function, {"x": 2, "a": 5}).text == "3"
    tool = listed(function)
    assert (tool["description"], list(tool["inputSchema"]["properties"])) == ("Adds.", ["x"])


def test_a_callable_made_at_run_time_is_described_by_what_it_was_given():
    class Silent:
        def __call__(self): ...

    def function(**named): ...

    function.__signature__ = inspect.signature(lambda x: None)
    function.__annotations__ = {"x": int}
    assert listed(function)["inputSchema"]["properties"] == {"x": {"type": "integer"}}
    assert "description" not in listed(Silent())


@pytest.mark.parametrize("error", [SystemExit(3), BaseException("odd"), asyncio.CancelledError()])
def test_what_a_tools_task_raises_costs_one_call(error):
    async def fail():
        raise error

    async def parent():
        await asyncio.create_task(fail())

    def plain():
        raise error

    server = serving(lambda: "alive")
    server.tool(parent), server.tool(plain)
    with Client(server) as client:
        assert client.call_tool("parent").is_error and client.call_tool("plain").is_error
        assert client.call_tool("f").text == "alive"


def test_threads_of_cancelled_calls_do_not_pile_up():
    release, running = threading.Event(), []

    def stubborn(call: Call):
        running.append(None)
        release.wait(PATIENCE)
        return "done"

    with Host(serving(stubborn)) as host:
        host.ask(initialize())
        for id in range(256):
            host.send(call(id), line(method="notifications/cancelled", params={"requestId": id}))
        refusal = host.ask(call("more"))["result"]
        assert refusal["isError"] and "256 threads" in refusal["content"][0]["text"]
        until(lambda: len(running) == 256)
        release.set()
        until(lambda: not any(thread.name == "f" for thread in threading.enumerate()))
        assert texts([host.ask(call("again"))]) == {"again": "done"}


FAILING = """
    @server.tool
    def plain(): raise ValueError
    @server.tool
    def threaded(call: Call): raise ValueError
    @server.tool
    async def task(): raise ValueError
"""


@pytest.mark.parametrize("how", ["unread", "closed", "absent"])
def test_a_server_outlives_its_standard_error(how):
    command = program(FAILING + ("    sys.stderr.close()" if how == "closed" else ""))
    command = ["sh", "-c", '"$@" 2>&-', "sh", *command] if how == "absent" else command
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:
        server.stderr.close()
        calls = b"".join(call(name, name) for name in ("plain", "threaded", "task"))
        server.stdin.write(initialize() + b"noise\n" + calls)
        server.stdin.close()
        assert server.stdout.read().count(b'"text":"ValueError"') == 3


ENDLESS = """
    import signal
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(9))
    @server.tool
    def thread(call: Call): threading.Event().wait()
    @server.tool
    async def task(call: Call):
        asyncio.get_running_loop().call_soon(call.log, "error", "begun")
        await asyncio.Event().wait()
"""


@pytest.mark.parametrize("cause, status", [("hang up", 0), ("SIGTERM", 9), ("SIGINT", -2)])
def test_a_server_stops_though_its_calls_never_would(cause, status):
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        program(ENDLESS), stdin=PIPE, stdout=PIPE, bufsize=0, **options
    ) as server:
        server.stdin.write(initialize() + call(1, "thread") + call(2, "task"))
        assert server.stdout.readline() and b"begun" in server.stdout.readline()
        if cause == "hang up":
            server.stdin.close()
            server.stdout.close()
        else:
            server.send_signal(getattr(signal, cause))
        assert server.wait(PATIENCE) == status


def test_a_server_in_process_shares_the_asyncio_clients_loop():
    async def main():
        loop = asyncio.get_running_loop()

        async def function():
            return asyncio.get_running_loop() is loop

        async with AsyncClient(serving(function)) as client:
            return (await client.call_tool("f")).text

    assert asyncio.run(main()) == "true"


def test_one_server_serves_several_clients_in_process():
    server = serving(os.getpid)

    def use(_):
        with Client(server) as client:
            return client.call_tool("f").text

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(use, range(3))) == {str(os.getpid())}
    assert sys.stdout is not sys.stderr
