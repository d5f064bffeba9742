"""How conversations end, with the official TypeScript clients and with a host that vanishes."""

import json
import subprocess

import pytest
from peers import HERE, MCPLINE, NPM, STATELESS, example


@pytest.mark.parametrize("major", ["1", "2"])
def test_after_cancelled_calls_the_typescript_client_hears_all_once_and_rests(major):
    command = [MCPLINE, "bridge", "--listen", "0", "--", *example("everything_server")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bridge:
        try:
            url = next(line for line in bridge.stderr if "listening on" in line).split()[-1]
            client = ["node", HERE / "http_client.mjs", NPM, major, url]
            seen = json.loads(subprocess.check_output(client, timeout=180))
        finally:
            bridge.terminate()
    assert seen == {"writes": 5, "updates": 5, "idleRequests": 0}


def watering(step_ms):
    """The example server, with a deferred call in flight and its input closed."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": "water", "arguments": {"steps": 1, "step_ms": step_ms}, "_meta": meta}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    pipe = subprocess.PIPE
    server = subprocess.Popen(example("everything_server"), stdin=pipe, stdout=pipe, text=True)
    with server.stdin:
        print(json.dumps(call), file=server.stdin)
    return server


def test_a_server_whose_host_has_gone_exits_with_a_call_in_flight():
    server = watering(3_600_000)
    try:
        server.stdout.close()
        assert server.wait(60) == 0
    finally:
        server.kill()


def test_a_server_whose_host_still_reads_finishes_its_call():
    with watering(3500) as server:
        assert "watered" in server.stdout.read()
