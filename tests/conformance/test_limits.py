"""What clients and servers leave unfinished costs the bridge bounded memory and time."""

import contextlib
import http.client
import json
import re
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from bridging import EXAMPLES, bridge

STATELESS = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientCapabilities": {},
}
# It answers all but `tools/call`, on which it runs its argument.
SERVER = """
import json, sys
def send(**members): print(json.dumps({"jsonrpc": "2.0", **members}), flush=True)
result = {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": {},
          "tools": [{"name": "work", "inputSchema": {}}]}
for request in map(json.loads, sys.stdin):
    if request.get("method") == "tools/call": exec(sys.argv[1])
    elif "method" in request and "id" in request: send(id=request["id"], result=result)
"""


def serving(on_call="pass"):
    return bridge("--", sys.executable, "-S", "-c", SERVER, on_call)


def request(id, method, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def send(url, message, session=None):
    headers = {"Content-Type": "application/json"}
    if session:
        headers["Mcp-Session-Id"] = session
    elif "_meta" in message["params"]:
        headers |= {"MCP-Protocol-Version": STATELESS, "Mcp-Method": message["method"]}
        headers["Mcp-Name"] = message["params"]["name"]
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
    connection.request("POST", "/mcp", json.dumps(message), headers)
    return connection


def open_session(url):
    opening = request(0, "initialize", protocolVersion="2025-03-26", capabilities={})
    return send(url, opening).getresponse().getheader("Mcp-Session-Id")


def peak_mib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) >> 10
    print(f"peak: {peak} MiB")
    return peak


@pytest.mark.parametrize("era", ["legacy", "stateless"])
def test_memory_does_not_follow_the_calls_in_flight(era):
    with serving() as (process, url), contextlib.ExitStack() as connections:
        session = open_session(url) if era == "legacy" else None
        more = {} if session else {"_meta": META}
        for id in range(200):
            call = request(id, "tools/call", name="work", arguments={"a": "a" * 2**20}, **more)
            connections.callback(send(url, call, session).close)
        # The last upload has been read by the time that a later one is answered.
        send(url, request("last", "ping", a="a" * 2**20), open_session(url)).getresponse().read()
        assert peak_mib(process) < 128


@pytest.mark.parametrize("id", ["str(n)", "str(n).zfill(2000)"], ids=["short", "long"])
def test_memory_does_not_follow_the_requests_of_a_server_that_does_not_read(id):
    flood = f"""
for n in range(150_000): send(id={id}, method="roots/list")
send(id=request["id"], result={{"done": True}})
"""
    with serving(flood) as (process, url):
        call = request(1, "tools/call", name="work")
        assert b'"done"' in send(url, call, open_session(url)).getresponse().read()
        assert peak_mib(process) < 64


def test_a_batch_of_cancellations_does_not_search_the_calls_for_each():
    def cost(calls):
        with serving() as (process, url):
            session = open_session(url)
            batch = [request(id, "tools/call", name="work") for id in range(calls)]
            assert send(url, batch, session).getresponse().status == 200
            method = {"jsonrpc": "2.0", "method": "notifications/cancelled"}
            batch = [{**method, "params": {"requestId": -id}} for id in range(1, 30_000)]
            assert send(url, batch, session).getresponse().status == 202
            return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])

    # The processor's time, as a ratio: a search for each made it about a hundred.
    assert cost(1000) < 10 * cost(1)


def test_a_server_that_goes_on_with_a_dropped_reply_is_replaced():
    endless = """
if request["params"]["arguments"]:
    print('{"jsonrpc":"2.0","id":%d,"result":{"text":"' % request["id"], end="")
    while True: print("a" * 4096, end="", flush=True)
send(id=request["id"], result={"served": True})
"""
    with serving(endless) as (_, url):
        call = request(1, "tools/call", name="work", arguments={"endless": 1}, _meta=META)
        assert b"over the limit" in send(url, call).getresponse().read()
        call["params"]["arguments"] = {}
        assert b"served" in send(url, call).getresponse().read()


def test_a_dropped_stream_is_cancelled_though_another_call_waits():
    def call(name, **arguments):
        return send(url, request(1, "tools/call", name=name, arguments=arguments, _meta=META))

    with bridge("--", EXAMPLES / "everything_server") as (_, url):
        assert b"first" in call("echo", text="first").getresponse().read()
        endless = call("read_log", lines=4_000_000_000)
        time.sleep(0.2)
        waiting = call("echo", text="waiting")
        endless.close()
        # On a slow machine this call reaches the server before the reply begins, and fails with it.
        assert re.search(rb"waiting|restarted", waiting.getresponse().read())
        assert b"later" in call("echo", text="later").getresponse().read()
