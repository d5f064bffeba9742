"""The official Python SDK over HTTP, in both roles and both eras."""

import asyncio
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import trustme
from bridging import EXAMPLES, MCPLINE, bridge
from mcp import Client
from mcp.types import ElicitResult


@pytest.mark.parametrize(
    "mode, revision", [("legacy", "2025-11-25"), ("2026-07-28",) * 2, ("auto", "2026-07-28")]
)
def test_the_official_client_gets_progress_and_questions_through_the_bridge(mode, revision):
    steps = []

    async def on_progress(progress, total, message):
        steps.append(progress)

    async def on_question(context, params):
        return ElicitResult(action="accept", content={"name": "Ada"})

    async def run(url):
        async with Client(url, mode=mode, elicitation_callback=on_question) as client:
            assert client.protocol_version == revision
            await client.list_tools()
            await client.call_tool("test_tool_with_progress", progress_callback=on_progress)
            greeting = await client.call_tool("test_input_required_result_elicitation")
            region = await client.call_tool("test_custom_header", {"region": " é "})
            return greeting.content[0].text, region.content[0].text

    with bridge("--", EXAMPLES / "conformance_server") as (_, url):
        assert asyncio.run(asyncio.wait_for(run(url), 60)) == ("Hello, Ada!", " é ")
    assert steps == [0, 50, 100]


@pytest.fixture(scope="module")
def call_official_server(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "issuer")
    trustme.CA().cert_pem.write_to_path(folder / "stranger")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(folder / "key")

    def call(*options, host="localhost", trusted="issuer"):
        url = f"https://{host}:{listener.getsockname()[1]}/mcp"
        environment = {**os.environ, "SSL_CERT_FILE": str(folder / trusted)}
        command = [MCPLINE, "call", "add", "a=2", "b=3", "--trace", *options, "--url", url]
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        script, fd = Path(__file__).with_name("sdk_server.py"), listener.fileno()
        command = [sys.executable, script, str(fd), folder / "key"]
        with subprocess.Popen(command, pass_fds=[fd], stdout=subprocess.PIPE) as server:
            assert server.stdout.readline() == b"ready\n"
            yield call
            server.terminate()


@pytest.mark.parametrize("revision", [None, "2025-03-26", "2025-11-25"])
def test_the_command_calls_the_official_server_over_tls(call_official_server, revision):
    run = call_official_server(*(["--revision", revision] if revision else []))
    assert (run.returncode, run.stdout) == (0, "5\n"), run.stderr
    assert "notifications/progress" in run.stderr
    assert ('"initialize"' in run.stderr) == bool(revision)


@pytest.mark.parametrize(
    "flaw, words",
    [({"trusted": "stranger"}, "SSL_CERT_FILE"), ({"host": "127.0.0.1"}, "another name")],
)
def test_a_certificate_of_another_issuer_or_name_is_refused(call_official_server, flaw, words):
    run = call_official_server(**flaw)
    assert run.returncode == 3 and "certificate" in run.stderr and words in run.stderr
