"""Plays the conformance suite's client scenarios with the package's blocking client.

The suite names the scenario in the environment, and gives the URL as the last argument.
"""

import json
import os
import sys

from mcpline import Client

SCENARIO = os.environ["MCP_CONFORMANCE_SCENARIO"]


def answer(method, params):
    """Does what a user does who accepts a form as it is shown."""
    if method == "roots/list":
        return {"roots": []}
    fields = params.get("requestedSchema", {}).get("properties", {})
    content = {name: field["default"] for name, field in fields.items() if "default" in field}
    return {"action": "accept", "content": content}


def play(client):
    if SCENARIO in ("initialize", "request-metadata"):
        return
    tools = client.list_tools()
    if SCENARIO == "tools_call":
        client.call_tool("add_numbers", {"a": 2, "b": 3})
    elif SCENARIO == "http-custom-headers":
        for call in json.loads(os.environ["MCP_CONFORMANCE_CONTEXT"])["toolCalls"]:
            client.call_tool(call["name"], call["arguments"])
    elif SCENARIO == "json-schema-2020-12-preservation":
        client.call_tool("json_schema_echo", {"schema": tools[0]["inputSchema"]})
    elif SCENARIO != "json-schema-ref-no-deref":
        for tool in tools:
            client.call_tool(tool["name"])
    if SCENARIO == "http-standard-headers":
        for resource in client.list_resources():
            client.read_resource(resource["uri"])
        for prompt in client.list_prompts():
            client.get_prompt(prompt["name"])


if SCENARIO.startswith("auth/"):
    sys.exit("mcpline has no OAuth")
capabilities = {"elicitation": {}, "roots": {}}
with Client(sys.argv[-1], capabilities=capabilities, on_ask=answer, probe_timeout=30) as client:
    play(client)
