"""A small server with planted faults: planted.py [all | FAULT...]

With no argument it is correct. Each fault is written where `faulty` names it. If PLANTED_LOG names
a file, each fault that is reached is added to it, which tells a test what a finding is about.
"""

import json
import os
import sys
import time

# The faults that `all` stands for, each with the kind of finding that it should give.
FAULTS = {
    "zero_divisor": "crash",
    "bad_utf8": "crash",
    "long_line": "crash",
    "stale_stack": "crash",
    "empty_word": "hang",
    "id_zero": "lost-reply",
    "absent_argument": "repeated-reply",
    "numeric_text_id": "misaddressed-reply",
    "unknown_notification": "reply-to-notification",
    "raw_line_feed": "invalid-line",
    "empty_list": "wrong-shape",
    "upper_bound": "broken-output-schema",
}
VERSIONS = ["2024-11-05", "2025-06-18", "2025-11-25"]
ENABLED = set(FAULTS if sys.argv[1:] == ["all"] else sys.argv[1:])
SPAN = {
    "type": "object",
    "properties": {"level": {"type": "integer", "minimum": 0, "maximum": 750}},
}
TYPES = {"integer": int, "string": str, "array": list}


def note(text):
    if path := os.environ.get("PLANTED_LOG"):
        with open(path, "a") as log:
            print(text, file=log)


def faulty(name, is_reached=True):
    if name in ENABLED and is_reached:
        note(name)
        return True
    return False


def tool(name, read_only, properties, **rest):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    hints = {"readOnlyHint": read_only}
    return {"name": name, "description": name, "inputSchema": schema, "annotations": hints, **rest}


TOOLS = [
    tool("divide", True, {"a": {"type": "integer"}, "b": {"type": "integer"}}),
    tool("count", True, {"word": {"type": "string"}}),
    tool("echo", True, {"text": {"type": "string"}}),
    tool("first", True, {"items": {"type": "array", "items": {"type": "string"}}}),
    tool(
        "gauge",
        True,
        {"span": {"$ref": "#/$defs/Span"}},
        outputSchema={
            "type": "object",
            "properties": {"percent": {"type": "integer", "maximum": 100}},
            "required": ["percent"],
        },
    ),
    tool("push", False, {}),
    tool("clear", False, {}),
    tool("pop", False, {}),
]
TOOLS[4]["inputSchema"]["$defs"] = {"Span": {**SPAN, "required": ["level"]}}
stack = {"items": [], "depth": 0, "calls": 0}


class Refusal(Exception):
    pass


def write(line):
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def send(id, **outcome):
    line = json.dumps({"jsonrpc": "2.0", "id": id, **outcome})
    if faulty("raw_line_feed", '"text": "echo: ' in line and "a\\nb" in line):
        line = line.replace("a\\nb", "a\nb")
    write(line)


def text(value, **rest):
    return {"content": [{"type": "text", "text": value}], **rest}


def call(name, arguments):
    entry = next((it for it in TOOLS if it["name"] == name), None)
    if entry is None or not isinstance(arguments, dict):
        raise Refusal(-32602)
    note(f"called {name}")
    for key, schema in entry["inputSchema"]["properties"].items():
        if type(arguments.get(key)) is not TYPES.get(schema.get("type"), dict):
            return text(f"{key} is missing or of the wrong type", isError=True)
    if name == "divide":
        if arguments["b"] == 0 and not faulty("zero_divisor"):
            return text("b is zero", isError=True)
        if faulty("sleepy_tool", arguments["a"] > 0):
            time.sleep(min(arguments["a"], 10**6) / 1000)
        while faulty("large_dividend", arguments["a"] > 10**6):
            time.sleep(60)
        return text(str(arguments["a"] // arguments["b"]))
    if name == "count":
        while faulty("empty_word", arguments["word"] == ""):
            time.sleep(60)
        if faulty("slow_tool", arguments["word"] == ""):
            time.sleep(0.7)
        return text(str("a b c".count(arguments["word"])))
    if name == "echo":
        if faulty("debug_print", len(arguments["text"]) > 20):
            write("a long text")
        return text("echo: " + arguments["text"])
    if name == "first":
        if faulty("empty_list", not arguments["items"]):
            return text(None)
        return text(json.dumps(arguments["items"][:1]))
    if name == "gauge":
        level = arguments["span"].get("level")
        if type(level) is not int or not 0 <= level <= 750:
            return text("level is out of range", isError=True)
        percent = level * 100 // 750 + faulty("upper_bound", level == 750)
        return text(str(percent), structuredContent={"percent": percent})
    if name == "push":
        stack["items"].append(0)
        stack["depth"] += 1
    elif name == "clear":
        stack["items"].clear()
        stack["depth"] *= "stale_stack" in ENABLED
    elif stack["depth"]:
        faulty("stale_stack", not stack["items"])
        stack["items"].pop()
        stack["depth"] -= 1
    return text("done")


def list_tools(cursor):
    if cursor is None or faulty("endless_pages"):
        return {"tools": TOOLS[:4], "nextCursor": "rest"}
    if cursor != "rest":
        raise Refusal(-32602)
    if faulty("bad_schema"):
        return {"tools": [tool("odd name", True, {"n": {"type": "int"}, "l": {"type": "array"}})]}
    return {"tools": TOOLS[4:]}


def serve(id, method, params):
    if method == "initialize":
        asked = params.get("protocolVersion")
        is_agreed = asked in VERSIONS or faulty("any_version", isinstance(asked, str))
        return {
            "protocolVersion": asked if is_agreed else VERSIONS[-1],
            "capabilities": {"tools": {}, "prompts": {}},
            "serverInfo": {"name": "planted", "version": "1"},
        }
    if method == "ping":
        return {}
    if method == "tools/list":
        return list_tools(params.get("cursor"))
    if method == "tools/call":
        meta = params.get("_meta")
        token = meta.get("progressToken") if isinstance(meta, dict) else None
        if type(token) in (int, str):
            for progress in (1, 1 if faulty("flat_progress") else 2):
                report = {"progressToken": token, "progress": progress}
                write(json.dumps({"jsonrpc": "2.0", "method": PROGRESS, "params": report}))
        return call(params.get("name"), params.get("arguments", {}))
    if method == "prompts/list":
        if params.get("cursor") is not None:
            raise Refusal(-32602)
        return {"prompts": [{"name": "greet", "arguments": [{"name": "who", "required": True}]}]}
    if method == "prompts/get":
        arguments = params.get("arguments")
        if params.get("name") != "greet":
            raise Refusal(-32602)
        if not isinstance(arguments, dict) or "who" not in arguments:
            if not faulty("absent_argument"):
                raise Refusal(-32602)
            send(id, error={"code": -32602, "message": "who is missing"})
        return {"messages": [{"role": "user", "content": {"type": "text", "text": "Hello"}}]}
    raise Refusal(-32601)


PROGRESS = "notifications/progress"
NOTIFICATIONS = [PROGRESS] + [
    f"notifications/{name}" for name in ("initialized", "cancelled", "roots/list_changed")
]


def take(line):
    if faulty("long_line", len(line) > 60_000):
        os.abort()
    try:
        message = json.loads(line.decode())
    except UnicodeDecodeError:
        if faulty("bad_utf8"):
            raise
        return
    except (ValueError, RecursionError):
        return
    if not isinstance(message, dict) or not isinstance(message.get("method"), str):
        return
    id, method, params = message.get("id"), message["method"], message.get("params", {})
    if "id" not in message:
        if faulty("unknown_notification", method not in NOTIFICATIONS):
            send(None, error={"code": -32601, "message": "no such method"})
        return
    if type(id) not in (int, str) or not isinstance(params, dict) or faulty("id_zero", id == 0):
        return
    if faulty("numeric_text_id", isinstance(id, str) and id.isascii() and id.isdigit()):
        id = int(id)
    try:
        send(id, result=serve(id, method, params))
    except Refusal as refusal:
        send(id, error={"code": refusal.args[0], "message": "refused"})


def main():
    if faulty("banner"):
        write("Server started")
    rest = b""
    while chunk := os.read(0, 1 << 16):
        # A read that ends inside a character, in a line that is otherwise whole text.
        if faulty("split_character", chunk.isascii() is False and chunk[-1] in b"\xc3\xe2\xf0"):
            chunk.decode()
        *lines, rest = (rest + chunk).split(b"\n")
        for index, line in enumerate(lines):
            if not faulty("one_line_a_read", index > 0 and b'"tools/' in line):
                take(line)


if __name__ == "__main__":
    main()
