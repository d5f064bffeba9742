"""The client at a URL, against a server on loopback that each test scripts."""

import contextlib
import http.server
import json
import queue
import socket
import ssl
import threading

import mcpline
import pytest
import trustme
from mcpline import Client, Http, HttpError
from support import LEGACY, PATIENCE, STATELESS, TEXT, until

DONE = {"content": [{"type": "text", "text": TEXT}]}
CAPABILITIES = {"tools": {}, "logging": {}, "resources": {"subscribe": True}}


class Handler(http.server.BaseHTTPRequestHandler):
    """A server of both eras. `script` may answer a request first, and then returns true."""

    protocol_version = "HTTP/1.1"

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def serve(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.message = json.loads(body or "{}")
        self.what = self.message.get("method", self.command)
        self.server.seen.append((self.what, self.headers, self.client_address))
        if self.server.script(self):
            return
        if self.what == "initialize":
            self.server.sessions += 1
            result = {"protocolVersion": LEGACY, "capabilities": CAPABILITIES}
            self.result(result, **{"Mcp-Session-Id": f"s{self.server.sessions}"})
        elif self.what == "server/discover":
            self.result({"supportedVersions": [STATELESS], "capabilities": CAPABILITIES})
        elif "id" in self.message:
            self.result(DONE)
        else:
            self.reply(405 if self.command == "GET" else 202)

    do_GET = do_POST = do_DELETE = serve

    def reply(self, status, body="", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())
        return True

    def response(self, **members):
        return json.dumps({"jsonrpc": "2.0", "id": self.message.get("id"), **members}, indent=1)

    def result(self, result, **headers):
        return self.reply(
            200, self.response(result=result), **{"Content-Type": "application/json"}, **headers
        )

    def events(self, text):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(text.encode())
        return True

    def log_message(self, *_):
        pass


def event(**members):
    return f"data: {json.dumps({'jsonrpc': '2.0', **members})}\n\n"


@contextlib.contextmanager
def serving(script=lambda _: False, tls=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.seen, server.sessions = script, [], 0
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}/mcp"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def headers_of(server, what):
    return [headers for it, headers, _ in server.seen if it == what]


def test_a_client_falls_back_to_a_session_and_ends_it():
    with serving(lambda it: it.what == "server/discover" and it.reply(400, "no session")) as server:
        with Client(Http(server.url, headers={"Authorization": "Bearer t"})) as client:
            assert (client.revision, client.call_tool("f").text) == (LEGACY, TEXT)
    [call], [farewell] = headers_of(server, "tools/call"), headers_of(server, "DELETE")
    assert (call["mcp-protocol-version"], call["accept-encoding"]) == (LEGACY, "identity")
    assert call["mcp-session-id"] == farewell["mcp-session-id"] == "s1"
    assert {headers["authorization"] for _, headers, _ in server.seen} == {"Bearer t"}


def test_connections_are_used_again():
    with serving() as server, Client(server.url, revision=STATELESS) as client:
        for _ in range(20):
            client.call_tool("f")
    assert len({address for _, _, address in server.seen}) < 20


@pytest.mark.parametrize(
    "answer, status, words",
    [
        (
            lambda it: it.reply(502, "<h1>Bad\ngateway</h1>"),
            502,
            "HTTP 502 Bad Gateway: <h1>Bad gateway",
        ),
        (lambda it: it.reply(401), 401, "no OAuth"),
        (lambda it: it.reply(202), 202, "neither JSON nor events"),
        (
            lambda it: it.reply(307, Location="http://127.0.0.2/x?key=1"),
            307,
            "to http://127.0.0.2/x$",
        ),
        (lambda it: it.reply(307, Location="/mcp"), None, "too many redirects"),
        (lambda it: it.reply(200, "{", **{"Content-Type": "application/json"}), None, "no message"),
        (lambda it: it.result({"text": "x" * 2000}), None, "message_limit of 1000"),
        (
            lambda it: it.events(event(id=it.message["id"], result={"text": "x" * 2000})),
            None,
            "limit 1000",
        ),
        (lambda it: it.events('data: {"jsonrpc":'), None, "ended before the response"),
        (lambda it: not it.connection.shutdown(socket.SHUT_RDWR), None, "request failed"),
    ],
)
def test_a_failed_request_names_its_cause_and_costs_no_other(answer, status, words):
    def script(it):
        return it.message.get("params", {}).get("name") == "bad" and answer(it)

    with serving(script) as server, Client(Http(server.url, message_limit=1000)) as client:
        with pytest.raises(HttpError, match=words) as caught:
            client.call_tool("bad")
        assert caught.value.status == status and client.call_tool("good").text == TEXT


def test_a_json_rpc_error_is_kept_whatever_its_status():
    error = json.dumps({"jsonrpc": "2.0", "id": None, "error": {"code": -7, "message": "no"}})
    with serving(lambda it: it.what == "tools/call" and it.reply(500, error)) as server:
        with Client(server.url) as client, pytest.raises(mcpline.RejectedError, match="-7: no"):
            client.call_tool("f")


def test_a_relative_redirect_is_followed():
    with serving(lambda it: it.path == "/mcp" and it.reply(307, Location="mcp/")) as server:
        with Client(server.url) as client:
            assert client.call_tool("f").text == TEXT


def test_a_broken_stream_is_resumed():
    ids, seen = [], []

    def script(it):
        if it.what == "tools/call":
            ids.append(it.message["id"])
            progress = {"progressToken": ids[0], "progress": 1}
            report = event(method="notifications/progress", params=progress)
            return it.events(f"retry: 1\nid: e1\n{report}id: e2\ndata: {{")
        return it.headers["last-event-id"] == "e1" and it.events(event(id=ids[0], result=DONE))

    with serving(script) as server, Client(server.url, revision=LEGACY) as client:
        assert client.call_tool("f", on_progress=seen.append).text == TEXT and len(seen) == 1


@pytest.mark.parametrize("status", [404, 400])
def test_a_forgotten_session_is_renewed_with_its_subscriptions_and_log_level(status):
    forgotten = set()

    def script(it):
        if it.headers["mcp-session-id"] in forgotten:
            return it.reply(status, "No valid session ID")

    with serving(script) as server, Client(server.url, revision=LEGACY, log_level="info") as client:
        with client.listen(uris=["a://b"]):
            until(lambda: headers_of(server, "logging/setLevel"))
            client.call_tool("f")
            forgotten.add("s1")
            assert client.call_tool("f").text == TEXT
    for what in "notifications/initialized", "logging/setLevel", "resources/subscribe":
        assert [it["mcp-session-id"] for it in headers_of(server, what)] == ["s1", "s2"]


def test_the_general_stream_is_opened_again_until_it_works():
    steps = queue.SimpleQueue()
    changed = "retry: 1\n" + event(method="notifications/tools/list_changed")

    def script(it):
        return it.what == "GET" and steps.get(timeout=PATIENCE)(it)

    with serving(script) as server, Client(server.url, revision=LEGACY) as client:
        with client.listen(tools=True) as changes:
            for setback in None, 503, 404:
                if setback:
                    steps.put(lambda it, status=setback: it.reply(status))
                steps.put(lambda it: it.events(changed))
                assert changes.get(PATIENCE) == ("tools", None)
        steps.put(lambda it: it.reply(405))
    assert server.sessions == 2


@pytest.mark.parametrize("revision", [LEGACY, STATELESS])
def test_a_cancelled_call_closes_its_connection(revision):
    flag, closed = threading.Event(), threading.Event()

    def script(it):
        if it.what == "tools/call":
            it.events(": open\n\n")
            flag.set()
            it.rfile.read()
            closed.set()
            return True

    with serving(script) as server, Client(server.url, revision=revision) as client:
        with pytest.raises(mcpline.CancelledError):
            client.call_tool("f", cancel_flag=flag)
        assert closed.wait(PATIENCE)
    assert len(headers_of(server, "notifications/cancelled")) == (revision == LEGACY)


def test_arguments_are_repeated_in_headers_once_the_server_asks(caplog):
    def tool(name, header):
        region = {"type": "string", "x-mcp-header": header}
        return {"name": name, "inputSchema": {"type": "object", "properties": {"region": region}}}

    def script(it):
        if it.what == "tools/call" and not it.headers["mcp-param-region"]:
            return it.reply(400, it.response(error={"code": -32020, "message": "missing"}))
        return it.what == "tools/list" and it.result(
            {"tools": [tool("f", "Region"), tool("g", "a b")]}
        )

    with serving(script) as server, Client(server.url, revision=STATELESS) as client:
        assert client.call_tool("f", {"region": "é\r\n"}).text == TEXT
        assert [it["name"] for it in client.list_tools()] == ["f"] and "'g'" in caplog.text
        with pytest.raises(HttpError, match="x-mcp-header"):
            client.call_tool("g")
    assert headers_of(server, "tools/call")[1]["mcp-param-region"] == "=?base64?w6kNCg==?="


def test_a_certificate_must_be_trusted():
    authority, ours = trustme.CA(), ssl.create_default_context()
    theirs = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(theirs)
    authority.configure_trust(ours)
    with serving(tls=theirs) as server:
        with Client(Http(server.url, ssl_context=ours)) as client:
            assert [client.call_tool("f").text for _ in range(3)] == [TEXT] * 3
        with pytest.raises(mcpline.ClosedError, match="certificate"), Client(server.url):
            pass


def test_a_mistake_shows_early_and_no_secret_does():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/mcp"
        with pytest.raises(mcpline.ClosedError) as caught, Client(f"{url}?key=secret"):
            pass
    assert url in str(caught.value) and "secret" not in str(caught.value)
    for mistake in "ftp://127.0.0.1", "http://me:secret@127.0.0.1", "http://127.0.0.1:port":
        with pytest.raises(ValueError):
            Http(mistake)
    with pytest.raises(ValueError, match="^the header 'A' must be printable ASCII, on one line$"):
        Http(url, headers={"A": "secret\r\nB: c"})
