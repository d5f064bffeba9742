"""The tools, resources and prompts that the official conformance suite asks of a server."""

import asyncio
import base64
import json
from typing import Annotated, TypedDict

from mcpline import Blob, Call, Completion, Content, Server, ToolError

server = Server("conformance", "1.0", guard_paths=True)

# One red pixel, and a sound of no samples.
PNG = Blob(
    base64.b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
    ),
    "image/png",
)
WAV = Blob(
    b"RIFF$\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0@\x1f\0\0@\x1f\0\0\x01\0\x08\0data\0\0\0\0",
    "audio/wav",
)
STEP = 0.05


def embedded(uri, mime_type, text):
    return Content(type="resource", resource={"uri": uri, "mimeType": mime_type, "text": text})


def form(**properties):
    return {"type": "object", "properties": properties}


def titled(*titles):
    return [{"const": f"value{n}", "title": title} for n, title in enumerate(titles, 1)]


@server.tool
def test_simple_text():
    """Returns text."""
    return "This is a simple text response for testing."


@server.tool
def test_image_content():
    """Returns an image."""
    return PNG


@server.tool
def test_audio_content():
    """Returns audio."""
    return WAV


@server.tool
def test_embedded_resource():
    """Returns a resource."""
    text = "This is an embedded resource content."
    return embedded("test://embedded-resource", "text/plain", text)


@server.tool
def test_multiple_content_types():
    """Returns three kinds of content."""
    data = embedded("test://mixed-content-resource", "application/json", '{"test":"data"}')
    return ["Multiple content types test:", PNG, data]


@server.tool
def test_error_handling():
    """Fails."""
    raise ToolError("This tool intentionally returns an error for testing")


@server.tool(name="test_tool_with_logging")
@server.tool(name="test_logging_tool")
async def log(call: Call):
    """Logs as it works."""
    for text in "Tool execution started", "Tool processing data", "Tool execution completed":
        call.log("info", text)
        await asyncio.sleep(STEP)
    return "done"


@server.tool(name="test_tool_with_progress")
@server.tool(name="test_reconnection")
def report(call: Call):
    """Reports progress."""
    for done in 0, 50, 100:
        call.progress(done, 100)
        call.cancelled.wait(STEP)
    return "done"


CONTACT = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {
        "address": {
            "$anchor": "addressDef",
            **form(street={"type": "string"}, city={"type": "string"}),
        }
    },
    **form(
        name={"type": "string"},
        address={"$ref": "#/$defs/address"},
        contactMethod={"type": "string", "enum": ["phone", "email"]},
        phone={"type": "string"},
        email={"type": "string"},
    ),
    "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
    "if": {"properties": {"contactMethod": {"const": "phone"}}, "required": ["contactMethod"]},
    "then": {"required": ["phone"]},
    "else": {"required": ["email"]},
    "additionalProperties": False,
}


@server.tool(input_schema=CONTACT)
def json_schema_2020_12_tool(**contact):
    """Returns a contact."""
    return json.dumps(contact)


@server.tool(input_schema=form(region={"type": "string", "x-mcp-header": "Region"}))
def test_custom_header(region=""):
    """Takes a region that is repeated in a header."""
    return region


def toggle(declare, remove):
    try:
        remove("test_extra")
    except LookupError:
        declare(lambda: "here", name="test_extra", description="Comes and goes.")
    return "changed"


@server.tool
def test_trigger_tool_change():
    """Adds or removes a tool."""
    return toggle(server.tool, server.remove_tool)


@server.tool
def test_trigger_prompt_change():
    """Adds or removes a prompt."""
    return toggle(server.prompt, server.remove_prompt)


@server.tool(name="test_sampling")
async def consult(prompt: str, call: Call):
    """Asks the client's model."""
    answer = await call.sample(prompt, 100, key="capital_question")
    return f"LLM response: {answer['content']['text']}"


@server.tool(name="test_missing_capability")
@server.tool(name="test_input_required_result_sampling")
async def capital(call: Call):
    """Asks the client's model for a capital."""
    return await consult("What is the capital of France?", call)


class Account(TypedDict):
    username: Annotated[str, "A user name"]
    email: Annotated[str, "An email address"]


def survey(call, message, schema):
    answer = call.elicit(message, schema).result()
    return f"Elicitation completed: action={answer.action}, content={json.dumps(answer.data)}"


@server.tool
def test_elicitation(message: str, call: Call):
    """Asks the user for an account."""
    return survey(call, message, Account)


@server.tool
def test_elicitation_sep1034_defaults(call: Call):
    """Shows a form with defaults."""
    schema = form(
        name={"type": "string", "default": "John Doe"},
        age={"type": "integer", "default": 30},
        score={"type": "number", "default": 95.5},
        status={"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
        verified={"type": "boolean", "default": True},
    )
    return survey(call, "Check these details", schema)


@server.tool
def test_elicitation_sep1330_enums(call: Call):
    """Shows a form with every kind of choice."""
    options = {"type": "string", "enum": ["option1", "option2", "option3"]}
    schema = form(
        untitledSingle=options,
        titledSingle={"type": "string", "oneOf": titled("First Option", "Second Option")},
        legacyEnum={"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
        untitledMulti={"type": "array", "items": options},
        titledMulti={"type": "array", "items": {"anyOf": titled("First Choice", "Second Choice")}},
    )
    return survey(call, "Make your choices", schema)


def field(call, key, name):
    return call.elicit(f"What is your {name}?", TypedDict("Form", {name: str}), key=key)


@server.tool(name="test_streaming_elicitation")
@server.tool(name="test_input_required_result_elicitation")
async def greet(call: Call):
    """Greets the user."""
    return f"Hello, {(await field(call, 'user_name', 'name')).data['name']}!"


@server.tool
async def test_input_required_result_list_roots(call: Call):
    """Counts the client's roots."""
    return f"{len(await call.list_roots(key='client_roots'))} roots"


class Confirmation(TypedDict):
    ok: bool


@server.tool(name="test_input_required_result_request_state")
@server.tool(name="test_input_required_result_tampered_state")
async def confirm(call: Call):
    """Asks for confirmation."""
    await call.elicit("Please confirm", Confirmation, key="confirm")
    return "state-ok"


@server.tool
async def test_input_required_result_multiple_inputs(call: Call):
    """Asks three things at once."""
    name, greeting, roots = await asyncio.gather(
        field(call, "user_name", "name"),
        call.sample("Generate a greeting", 50, key="greeting"),
        call.list_roots(key="client_roots"),
    )
    return f"{greeting['content']['text']} {name.data['name']} has {len(roots)} roots."


@server.tool
def test_input_required_result_multi_round(call: Call):
    """Asks one thing, then another."""
    name = field(call, "step1", "name").result().data["name"]
    return f"{name} likes {field(call, 'step2', 'color').result().data['color']}."


@server.tool
async def test_input_required_result_capabilities(call: Call):
    """Asks as the client allows."""
    return await (greet(call) if "elicitation" in call.client_capabilities else capital(call))


@server.resource("test://static-text", mime_type="text/plain")
def text():
    """Constant text."""
    return "This is the content of the static text resource."


@server.resource("test://static-binary", mime_type="image/png")
def binary():
    """A constant image."""
    return PNG.data


@server.resource("test://watched-resource")
def watched():
    """Something to subscribe to."""
    return "Nothing has changed."


@server.resource("test://template/{id}/data", mime_type="application/json")
def data(id: str):
    """The data of any id."""
    return {"id": id, "templateTest": True, "data": f"Data for ID: {id}"}


@server.prompt
def test_simple_prompt():
    """Plain text."""
    return "This is a simple prompt for testing."


@server.prompt
def test_prompt_with_arguments(arg1: str, arg2: str):
    """Repeats its arguments."""
    return f"Prompt with arguments: arg1='{arg1}', arg2='{arg2}'"


@server.prompt
def test_prompt_with_embedded_resource(resourceUri: str):
    """Embeds a resource."""
    resource = embedded(resourceUri, "text/plain", "Embedded resource content for testing.")
    return [resource, "Please process the embedded resource above."]


@server.prompt
def test_prompt_with_image():
    """Shows an image."""
    return [PNG, "Please analyze the image above."]


@server.prompt
async def test_input_required_result_prompt(call: Call):
    """Asks for its context."""
    return (await field(call, "user_context", "context")).data["context"]


@server.completion
def complete(request: Completion):
    return [word for word in ("paris", "park", "party") if word.startswith(request.value)]


server.run()
