"""The command and the library's client drive npm's `@modelcontextprotocol/server-everything`."""

import json
import subprocess

import pytest
from peers import LEGACY, MCPLINE, NPM, example, mcpline

PACKAGE = NPM / "node_modules/@modelcontextprotocol/server-everything/dist"
SERVER = ["node", PACKAGE / "index.js"]


def run(*words, **options):
    return mcpline(*words, server=SERVER, **options)


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY])
def test_the_library_tours_what_needs_one_session(revision):
    """Roots, sampling, elicitation, progress, cancellation, logging, subscriptions and tasks."""
    command = [*example("interop_tour"), revision, *SERVER]
    tour = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert tour.stdout == f"toured {revision}\n", tour.stderr


def test_info_falls_back_from_the_probe():
    text = run("info").stdout
    assert text.startswith("mcp-servers/everything")
    assert f"Revision  {LEGACY}" in text
    assert "resources (subscribe, listChanged)" in text


def test_tools_are_listed_with_titles_hints_and_parameters():
    text = run("tools").stdout
    assert "get-sum  Get Sum Tool, read-only\n" in text
    assert "    a  number, required  First number\n" in text


def test_numbers_are_sent_as_numbers():
    assert run("call", "get-sum", "a=2", "b=0.5").stdout == "The sum of 2 and 0.5 is 2.5.\n"


def test_structured_content_equals_its_text():
    result = json.loads(run("call", "get-structured-content", "location=Chicago", "--json").stdout)
    assert result["structuredContent"] == json.loads(result["content"][0]["text"])


def test_an_annotated_image_is_saved(tmp_path):
    words = ["messageType=success", "includeImage=true", "--out", tmp_path]
    assert "success" in run("call", "get-annotated-message", *words).stdout
    assert (tmp_path / "image-1.png").read_bytes().startswith(b"\x89PNG\r\n")


def test_links_and_embedded_resources_are_shown():
    assert run("call", "get-resource-links", "count=2").stderr.count("link: demo://") == 2
    assert "Resource 7: This is" in run("call", "get-resource-reference", "resourceId=7").stdout


def test_resources_and_templates_are_listed_and_read(tmp_path):
    document = "demo://resource/static/document/features.md"
    listed = run("resources").stdout
    assert document in listed
    assert "demo://resource/dynamic/blob/{resourceId}" in listed
    assert run("read", document).stdout == (PACKAGE / "docs/features.md").read_text() + "\n"
    run("read", "demo://resource/dynamic/blob/3", "--out", tmp_path)
    [blob] = tmp_path.iterdir()
    assert blob.read_bytes().startswith(b"Resource 3: This is a base64 blob")
    assert "not found" in run("read", "demo://nothing", status=3).stderr


def test_prompts_are_listed_filled_in_and_completed():
    assert "    city   required  Name of the city\n" in run("prompts").stdout
    assert run("prompt", "args-prompt", "city=1066").stdout == "[user]\nWhat's weather in 1066?\n"
    embedding = run("prompt", "resource-prompt", "resourceType=Text", "resourceId=2")
    assert "Resource 2: This is" in embedding.stdout
    params = {
        "ref": {"type": "ref/prompt", "name": "completable-prompt"},
        "argument": {"name": "department", "value": "E"},
    }
    result = json.loads(run("request", "completion/complete", json.dumps(params)).stdout)
    assert result["completion"]["values"] == ["Engineering"]


def test_roots_are_offered(tmp_path):
    root = tmp_path / "a b é"
    root.mkdir()
    assert root.resolve().as_uri() in run("call", "get-roots-list", "--root", root).stdout


@pytest.mark.parametrize("revision", ["2025-06-18", LEGACY])
def test_a_form_is_filled_in_from_the_command_line(revision):
    answers = ["--answer", "name=Zoë", "--answer", "integer=7", "--answer", "check=true"]
    text = run("call", "trigger-elicitation-request", "--revision", revision, *answers).stdout
    content = json.loads(text.partition("Raw result:")[2])["content"]
    assert (content["name"], content["integer"], content["check"]) == ("Zoë", 7, True)


def test_a_whole_trace_passes_the_shape_check():
    words = ["duration=0.02", "steps=2", "--trace", "--log-level", "debug"]
    trace = run("call", "trigger-long-running-operation", *words).stderr.splitlines()
    capture = "\n".join(line[2:] for line in trace if line.startswith(("→ ", "← ")))
    command = [MCPLINE, "decode", "--json", "--revision", LEGACY]
    report = subprocess.run(command, input=capture, capture_output=True, text=True, check=True)
    methods = [json.loads(line)["method"] for line in report.stdout.splitlines()]
    assert methods.count("notifications/progress") == 2
    assert methods.count("logging/setLevel") == 2
