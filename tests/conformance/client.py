"""Plays the conformance suite's client scenarios as a user would: by running `mcpline`.

The suite names the scenario in the environment, and gives the URL as the last argument.
"""

import json
import os
import subprocess
import sys
from typing import Any

MCPLINE, URL = sys.argv[1:]


def mcpline(*arguments: str) -> str:
    command = [MCPLINE, *arguments, "--url", URL]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def listed(what: str) -> list[dict[str, Any]]:
    pages = [json.loads(line) for line in mcpline(what, "--json").splitlines()]
    return [entry for page in pages for entry in page.get(what, [])]


def call_each_tool() -> None:
    for tool in listed("tools"):
        mcpline("call", tool["name"], "--accept")


def main() -> None:
    match os.environ["MCP_CONFORMANCE_SCENARIO"]:
        case "initialize" | "request-metadata":
            mcpline("info", "--accept", "--root", ".")
        case "json-schema-ref-no-deref":
            mcpline("tools")
        case "tools_call":
            mcpline("call", "add_numbers", "a=2", "b=3")
        case "http-custom-headers":
            for call in json.loads(os.environ["MCP_CONFORMANCE_CONTEXT"])["toolCalls"]:
                mcpline("call", call["name"], "--args", json.dumps(call["arguments"]))
        case "http-standard-headers":
            call_each_tool()
            for resource in listed("resources"):
                mcpline("read", resource["uri"])
            for prompt in listed("prompts"):
                mcpline("prompt", prompt["name"])
        case "json-schema-2020-12-preservation":
            schema = listed("tools")[0]["inputSchema"]
            mcpline("call", "json_schema_echo", "--args", json.dumps({"schema": schema}))
        case scenario if scenario.startswith("auth/"):
            sys.exit("mcpline has no OAuth")
        case _:
            call_each_tool()


main()
