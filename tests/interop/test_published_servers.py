"""`mcpline call` against servers from PyPI, and one on an old SDK."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from peers import HERE, LEGACY, OLD_SDK, SDK, STATELESS, mcpline

PAGE = "Opening hours: café 日本, 8–18.\n" * 20
OLD_SERVER = [OLD_SDK / "python", HERE / "old_sdk_server.py"]


class Site(BaseHTTPRequestHandler):
    """Plain text only: for HTML, the fetch server may download a converter."""

    def do_GET(self):
        body = PAGE.encode() if self.path == "/hours.txt" else b""
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def fetch(*words, **options):
    # A proxy would take the request off the loopback interface.
    env = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
    server = [SDK / "mcp-server-fetch", "--allow-private-ips"]
    return mcpline("call", "fetch", "raw=true", *words, server=server, env=env, **options).stdout


@pytest.mark.parametrize("pin", [[], ["--revision", LEGACY], ["--revision", STATELESS]])
def test_the_time_server_converts_a_time(pin):
    words = ["source_timezone=UTC", "time=12:00", "target_timezone=Asia/Tokyo", *pin]
    run = mcpline("call", "convert_time", *words, server=[SDK / "mcp-server-time"])
    assert json.loads(run.stdout)["target"]["datetime"].endswith("T21:00:00+09:00")


def test_the_fetch_server_fetches_a_page(site):
    assert PAGE in fetch(f"url={site}/hours.txt")


def test_the_fetch_server_gets_integers_as_integers(site):
    text = fetch(f"url={site}/hours.txt", "start_index=15", "max_length=7", "--revision", LEGACY)
    assert "\ncafé 日本\n" in text


def test_a_page_that_is_missing_is_the_tools_error(site):
    assert "404" in fetch(f"url={site}/missing.txt", status=1)


def test_an_old_sdk_returns_51_kb_of_text():
    line = 'Line "é" 日本\\\n'
    assert len(line.encode()) * 2_850 > 51_000
    run = mcpline("call", "repeat", f"text={line}", "times=2850", server=OLD_SERVER)
    assert run.stdout == line * 2_850 + "\n"


def test_values_are_typed_by_the_schemas_that_pydantic_writes():
    words = ["code=007", "size=2", 'at={"x":1}', "limit=null", "tags=1", "tags=b", "--trace"]
    run = mcpline("call", "typed", *words, "--revision", "2025-03-26", server=OLD_SERVER)
    assert '{"code":"007","size":2,"at":{"x":1},"limit":null,"tags":["1","b"]}' in run.stderr
    assert json.loads(run.stdout) == ["007", 2, 1, None, ["1", "b"]]
