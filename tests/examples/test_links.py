"""The thermostat on loopback, over Streamable HTTP and through mosquitto."""

import contextlib
import http.client
import json
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import anyio
import pytest
from emulator import PATIENCE_S, ROOT
from mcp import Client, StdioServerParameters
from thermostat import MODES, STATE, calibrate, call_every_tool, read_state, text_of
from tour import STATELESS

PROGRAMS = ROOT / "target/examples"
PAIRS = [("legacy", "legacy"), ("legacy", "2026-07-28"), ("2026-07-28", "2026-07-28")]


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process.stdout
            assert process.poll() is None
        finally:
            process.kill()


@pytest.fixture
def url():
    with running(PROGRAMS / "http", "0") as output:
        yield output.readline().strip()


@pytest.fixture
def broker(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    config = tmp_path / "mosquitto.conf"
    config.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_type information\n")
    mosquitto = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
    with running(mosquitto, "-c", config, stderr=subprocess.STDOUT) as log:
        assert any("running" in entry for entry in log)
        with running(PROGRAMS / "mqtt", "127.0.0.1", port) as output:
            assert output.readline() == "ready\n"
            yield ["127.0.0.1", port]


async def serve_two_at_once(targets, modes):
    with anyio.fail_after(PATIENCE_S):
        async with (
            Client(targets[0], mode=modes[0]) as first,
            Client(targets[1], mode=modes[1]) as second,
        ):
            assert [it.protocol_version for it in (first, second)] == [MODES[it] for it in modes]
            # A server has one slot, so two calls in flight show that each client has its own.
            started = anyio.Event()
            async with anyio.create_task_group() as group:
                group.start_soon(calibrate, first, 1000, started.set)
                await started.wait()
                assert text_of(await first.call_tool("get_version", {})) == "1.4.2"
                await calibrate(second, 5)
                group.cancel_scope.cancel()

            readings = []

            async def tour(client):
                readings.append(await call_every_tool(client))

            async with anyio.create_task_group() as group:
                group.start_soon(tour, first)
                group.start_soon(tour, second)
            # The thermostat itself is shared.
            await first.call_tool("set_name", {"name": "attic"})
            assert await read_state(second) == {**readings[0], "name": "attic"}


@pytest.mark.anyio
@pytest.mark.parametrize("modes", PAIRS, ids="+".join)
async def test_two_clients_at_once_over_http(url, modes):
    await serve_two_at_once([url, url], modes)


@pytest.mark.anyio
async def test_two_clients_at_once_over_mqtt(broker):
    relay = str(PROGRAMS / "mqtt_relay")
    targets = [StdioServerParameters(command=relay, args=[*broker, name]) for name in "ab"]
    await serve_two_at_once(targets, list(MODES))


def send(url, method, message=None, **headers):
    headers = {
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        **{name.replace("_", "-"): value for name, value in headers.items()},
    }
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE_S)
    body = message and json.dumps({"jsonrpc": "2.0", **message}, indent=2)
    connection.request(method, "/mcp", body, headers)
    return connection.getresponse()


def test_a_session_hears_of_changes_on_its_get_stream_until_it_is_deleted(url):
    params = {"protocolVersion": "2025-11-25", "capabilities": {}}
    opened = send(url, "POST", {"id": 0, "method": "initialize", "params": params})
    session = {"Mcp_Session_Id": opened.headers["Mcp-Session-Id"]}

    def post(**message):
        return send(url, "POST", message, **session)

    assert post(method="notifications/initialized").status == 202
    events = send(url, "GET", **session)
    assert (
        json.load(post(id=1, method="resources/subscribe", params={"uri": STATE}))["result"] == {}
    )
    post(id=2, method="tools/call", params={"name": "set_fan", "arguments": {"fan": True}}).read()
    assert json.loads(events.readline().removeprefix(b"data: "))["params"] == {"uri": STATE}
    assert send(url, "DELETE", **session).status == 200
    assert events.read() == b"\n"
    assert post(id=3, method="ping").status == 404


def test_refusals_have_their_statuses(url):
    request = {"id": 1, "method": "nothing", "params": {"_meta": STATELESS}}
    headers = {"Mcp_Protocol_Version": "2026-07-28", "Mcp_Method": "nothing"}
    assert send(url, "POST", request, **headers).status == 404
    assert send(url, "POST", request, **{**headers, "Mcp_Method": "other"}).status == 400
    assert send(url, "POST", request, **headers, Origin="https://other.example").status == 403
    assert send(url, "POST", Content_Length="100000").status == 413
    assert send(url, "POST", Content_Length="many").status == 400
    assert send(url, "PUT").status == 405
