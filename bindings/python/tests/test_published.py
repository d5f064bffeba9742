"""Two servers from PyPI, moved to mcpline with their tools' signatures and bodies unchanged."""

import asyncio
import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import LEGACY, STATELESS
from test_official_sdk import official_client

# All that changes. The middleware made an unknown tool a protocol error, which it is here anyway.
EDITS = [
    (r"from mcp\.server\.context import .*", "from mcpline import Server, ToolError"),
    (r"from mcp\.types import .*", "ToolAnnotations = dict"),
    (r"from mcp\..*", ""),
    (r"(?ms)^( *)(async )?def reject_unknown_tools\(.*?\n\n(?=\1[^ \n])", ""),
    (r"    reject_unknown_tools\(server\)|middleware=\[reject_unknown_tools\],", ""),
    (r"MCPServer", "Server"),
    (r"run_stdio_async", "run_async"),
]


def ported(package, folder):
    """The command of a copy of the package that does not import the official SDK."""
    origin = Path(importlib.util.find_spec(package).origin).parent
    copy = shutil.copytree(origin, folder / package) / "server.py"
    source = copy.read_text(encoding="utf-8")
    for pattern, replacement in EDITS:
        source = re.sub(pattern, replacement, source)
    copy.write_text(source, encoding="utf-8")
    start = f"import sys; sys.modules['mcp'] = None; sys.path.insert(0, {str(folder)!r})"
    return [sys.executable, "-c", f"{start}; import {package}; {package}.main()"]


def outline(tool):
    """What a model is told. The official SDK also gives every field a title."""
    schema = tool.input_schema
    fields = {
        name: {key: it for key, it in field.items() if key != "title" and it is not None}
        for name, field in schema["properties"].items()
    }
    output = tool.output_schema and list(tool.output_schema["properties"])
    return tool.name, tool.description, tool.annotations, fields, schema.get("required"), output


async def same_as_the_original(package, folder, mode, calls):
    """Compares the copy's tools and failures with the original's, and gives its results."""
    seen = []
    for command in [sys.executable, "-m", package], ported(package, folder):
        async with official_client(command, mode) as client:
            tools = [outline(tool) for tool in (await client.list_tools()).tools]
            seen.append((tools, [await client.call_tool(*call) for call in calls()]))
    (their_tools, theirs), (our_tools, ours) = seen
    assert our_tools == their_tools
    assert [it.is_error for it in ours] == [it.is_error for it in theirs]
    return ours


@pytest.mark.parametrize("mode", ["legacy", STATELESS], ids=[LEGACY, STATELESS])
def test_the_time_server(mode, tmp_path):
    calls = [
        ("get_current_time", {"timezone": "Asia/Tokyo"}),
        (
            "convert_time",
            {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Kathmandu"},
        ),
        ("get_current_time", {"timezone": "Mars/Olympus"}),
    ]
    now, converted, refused = asyncio.run(
        same_as_the_original("mcp_server_time", tmp_path, mode, lambda: calls)
    )
    assert now.structured_content["datetime"].endswith("+09:00")
    assert converted.structured_content["time_difference"] == "+5.75h"
    assert refused.content[0].text.startswith("Invalid timezone")


@pytest.mark.parametrize("mode", ["legacy", STATELESS], ids=[LEGACY, STATELESS])
def test_the_git_server(mode, tmp_path):
    def calls():
        shutil.rmtree(repository := tmp_path / "repository", ignore_errors=True)
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", repository], check=True)
        (repository / "a.txt").write_text("first\n")
        for name, arguments in [
            ("add", {"files": []}),
            ("add", {"files": ["a.txt"]}),
            ("commit", {"message": "Begin"}),
            ("create_branch", {"branch_name": "next"}),
            ("checkout", {"branch_name": "next"}),
            ("diff", {"target": "main"}),
            ("diff_staged", {}),
            ("diff_unstaged", {"context_lines": 1}),
            ("reset", {}),
            ("status", {}),
            ("branch", {"branch_type": "local"}),
            ("log", {"start_timestamp": None}),
            ("show", {"revision": "HEAD"}),
        ]:
            yield f"git_{name}", {"repo_path": str(repository), **arguments}

    refused, *results = asyncio.run(same_as_the_original("mcp_server_git", tmp_path, mode, calls))
    assert refused.is_error and not any(result.is_error for result in results)
    assert "* next" in results[-3].content[0].text and "+first" in results[-1].content[0].text
