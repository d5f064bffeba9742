"""The bridge's memory does not grow with the number of calls."""

import json
import socket
import subprocess
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from bridging import EXAMPLES, bridge

CALLS, WARM_UP, CONNECTIONS = 100_000, 5_000, 50
JSON = {"Content-Type": "application/json"}
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def request(id, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).encode()


def open_session(url):
    info = {"name": "test", "version": "1"}
    body = request(0, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=info)
    with build_opener(ProxyHandler({})).open(Request(url, body, JSON)) as answer:
        return answer.headers["Mcp-Session-Id"]


def resident_kib(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)]))


@pytest.mark.parametrize("era", ["legacy", "stateless"])
def test_memory_stays_flat_over_100_000_calls(era):
    with bridge("--", EXAMPLES / "echo_server") as (process, url):
        if era == "legacy":
            head, params, ending = f"Mcp-Session-Id: {open_session(url)}", {}, b"\r\n0\r\n\r\n"
        else:
            head = "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: echo"
            params, ending = {"_meta": META}, b"}}"
        head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{head}"
        address = ("127.0.0.1", urlsplit(url).port)
        peers = [socket.create_connection(address, timeout=60) for _ in range(CONNECTIONS)]

        for first in range(0, WARM_UP + CALLS, CONNECTIONS):
            if first == WARM_UP:
                before = resident_kib(process)
            for n, peer in enumerate(peers, first):
                id = n if era == "legacy" else 1
                body = request(
                    id, "tools/call", name="echo", arguments={"text": f"<{n}>"}, **params
                )
                peer.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            for n, peer in enumerate(peers, first):
                answer = b""
                while not answer.endswith(ending):
                    answer += peer.recv(4096) or pytest.fail(f"cut off after {answer}")
                assert f'"text":"<{n}>"'.encode() in answer

        after = resident_kib(process)
        print(f"{era}: {before} KiB resident, and {after} KiB after {CALLS} calls")
        # The smallest allocation, lost once a call, would come to three times as much.
        assert after - before < 1024
