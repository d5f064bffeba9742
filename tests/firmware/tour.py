"""Takes a device down every path that a host can reach, checking each answer."""

import re

from emulator import TOOLS, line

STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {"roots": {}, "elicitation": {"form": {}}},
    "io.modelcontextprotocol/logLevel": "info",
}


def initialize(revision, **client):
    params = {
        "protocolVersion": revision,
        "capabilities": {"roots": {"listChanged": True}},
        "clientInfo": {"name": "tour", "version": "1", **client},
    }
    return line(id="open", method="initialize", params=params)


def call(name, id=1, meta=None, **arguments):
    params = {"name": name, "arguments": arguments, "_meta": meta or {}}
    return line(id=id, method="tools/call", params=params)


def cancel(id):
    return line(method="notifications/cancelled", params={"requestId": id})


def text_of(reply, is_error=False):
    assert reply["result"].get("isError", False) == is_error
    [block] = reply["result"]["content"]
    return block["text"]


def tools(device, meta):
    listed = device.ask(line(id=1, method="tools/list", params={"_meta": meta}))["result"]["tools"]
    assert [tool["name"] for tool in listed] == TOOLS
    samples = {"type": "integer", "minimum": 1, "maximum": 1000, "default": 4}
    assert listed[2]["inputSchema"] == {"type": "object", "properties": {"samples": samples}}

    for text in ["", "hi", 'é\n"🙂', "long, 日本 " * 30]:
        assert text_of(device.ask(call("echo", meta=meta, text=text))) == text
    for on in [True, False]:
        assert text_of(device.ask(call("set_led", meta=meta, on=on))) == "ok"
        assert device.is_lit() == on
    assert text_of(device.ask(call("read_sensor", meta=meta))) == "1680"

    for request, complaint in [
        (call("echo", meta=meta), "`text` is missing; it must be a string"),
        (call("echo", meta=meta, text="\ud83d"), "half of a surrogate pair"),
        (call("set_led", meta=meta, on="true"), "`on` must be true or false"),
        (call("read_sensor", meta=meta, samples=1.5), "must be an integer from 1 to 1000"),
        (call("read_sensor", meta=meta, samples=1001), "must be an integer from 1 to 1000"),
    ]:
        assert complaint in text_of(device.ask(request), is_error=True)


def escaped_keys(device, meta):
    """Comparing a key that is spelt with escapes takes the most stack."""
    request = call("read_sensor", meta=meta, samples=2)
    for key in re.findall(rb'"([^"]+)":', request):
        request = request.replace(b'"%b":' % key, b'"\\u%04x%b":' % (key[0], key[1:]))
    assert text_of(device.ask(request)) == "1660"


def progress(device, meta):
    reports = []
    message = device.ask(call("read_sensor", meta={**meta, "progressToken": "p"}, samples=9))
    while "id" not in message:
        reports.append(message["params"])
        message = device.receive()
    assert text_of(message) == "1720"
    steps = [report["progress"] for report in reports]
    assert steps and steps == sorted(set(steps))
    assert all((report["progressToken"], report["total"]) == ("p", 9) for report in reports)


def cancellation(device, meta):
    device.send(call("read_sensor", "slow", meta, samples=1000))
    assert device.ask(call("echo", "slow", meta, text="same id"))["error"]["code"] == -32600
    assert "too many calls" in device.ask(call("read_sensor", 2, meta))["error"]["message"]
    device.send(cancel("slow"))
    assert text_of(device.ask(call("read_sensor", 3, meta, samples=1))) == "1650"

    # Behind the request, the cancellation is read while the log streams.
    device.send(call("read_log", 4, meta) + b" " * 200 + cancel(4))
    cut = device.receive_line()
    assert b"00000 valve" in cut and cut.endswith(b" \\!\n")


def bad_lines(device):
    device.send(b"boot: ready\n\xff\xfe{\0\n" + line(id=9, result={}) + line(method="other"))
    for request, code in [
        (call("echo", text="x" * 2000), -32600),
        (line(method="ping", params={"x": [0] * 600}, id=1)[:-2] + b",}\n", -32700),
        (line(method="ping", params={f"k{n}": n for n in range(200)}, id=1), -32600),
        (line(id=1, method="ping", params={"x": "@"}).replace(b"@", b"\xc3("), -32700),
        (line(id=1, method="no/such"), -32601),
        (line(id=1, method="tools/list", params={"cursor": "9"}), -32602),
        (call("nothing"), -32602),
        (line(id=1, method="tools/call", params={"name": 5}), -32602),
        (call("echo", meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"}), -32022),
        (b'{"id":1,"method":"ping"}\n', -32600),
    ]:
        reply = device.ask(request)
        assert (reply["id"], reply["error"]["code"]) == (1, code)


def tour(device):
    discovered = device.ask(line(id=1, method="server/discover", params={"_meta": STATELESS}))
    assert discovered["result"]["supportedVersions"] == ["2026-07-28"]
    # A host's description of itself may be longer than the line limit.
    opened = device.ask(initialize("2025-11-25", icons=[{"src": "data:," + "x" * 2000}]))
    assert opened["result"]["protocolVersion"] == "2025-11-25"
    device.send(line(method="notifications/initialized"))
    for meta in [STATELESS, {}]:
        tools(device, meta)
        escaped_keys(device, meta)
        progress(device, meta)
        cancellation(device, meta)
    bad_lines(device)

    requests = [call("echo", text="a"), call("read_sensor", 2), line(id=3, method="tools/list")]
    batch = b"[" + b",".join(request.rstrip() for request in requests) + b"]\n"
    assert device.ask(batch)["error"]["code"] == -32600
    assert device.ask(initialize("2025-03-26"))["result"]["protocolVersion"] == "2025-03-26"
    echoed, refused, listed = device.ask(batch)
    assert (text_of(echoed), refused["error"]["code"], listed["id"]) == ("a", -32603, 3)
