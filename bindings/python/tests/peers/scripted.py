"""A server of the `initialize` era with the quirk that its argument names. It has no mcpline."""

import json
import sys

QUIRK = sys.argv[1]
MEBIBYTE = 1 << 20


def write(text):
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


def send(**members):
    write(json.dumps({"jsonrpc": "2.0", **members}) + "\n")


def text_result(text, **more):
    return {"content": [{"type": "text", "text": text}], **more}


def call(id):
    if QUIRK == "dies":
        write('{"jsonrpc":"2.0","id":2,"result":{"con')
        sys.exit(7)
    elif QUIRK == "nan":
        send(id=id, result={"value": float("nan")})
    elif QUIRK == "surrogate":
        send(id=id, result=text_result("cut \ud83d"))
    elif QUIRK == "huge":
        write('{"result":{"content":[{"text":"')
        for _ in range(100):
            write("x" * MEBIBYTE)
        write(f'","type":"text"}}]}},"jsonrpc":"2.0","id":{id}}}\n')
    elif QUIRK == "bad-base64":
        send(id=id, result={"content": [{"type": "image", "data": "no base64!"}]})
    elif QUIRK == "asks":
        send(id="ask", method="roots/list")
        send(id=id, result=text_result(sys.stdin.readline()))
    else:
        if QUIRK == "noisy":
            write("Starting up \x1b[0m\n")
            send(method="notifications/tools/list_changed")
        send(id=id, result=text_result("done"))


for request in map(json.loads, sys.stdin):
    id, method = request.get("id"), request.get("method")
    if method == "server/discover" and QUIRK == "exits-on-probe":
        sys.exit(1)
    elif method == "initialize":
        revision = "1999-01-01" if QUIRK == "alien" else "2025-06-18"
        send(id=id, result={"protocolVersion": revision, "capabilities": {"tools": {}}})
    elif method == "tools/list":
        page = int(request["params"].get("cursor", 0))
        more = {"nextCursor": str(page + 1)} if page < 2 or QUIRK == "endless" else {}
        send(id=id, result={"tools": [{"name": f"tool{page}"}], **more})
    elif method == "tools/call":
        call(id)
    elif id is not None and QUIRK != "ignores-probe":
        send(id=id, error={"code": -32601, "message": "no such method", "data": [method]})

if QUIRK == "lingers":
    import time

    time.sleep(600)
