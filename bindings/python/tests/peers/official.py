"""A server on the official SDK. With an argument it serves HTTP on loopback, and prints its URL."""

import socket
import sys
from typing import Annotated

import anyio
import uvicorn
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("official", log_level="CRITICAL")
stopped = []


class Name(BaseModel):
    name: str


def ask_name():
    return Elicit("Who is there?", Name)


@server.tool()
def repeat(text: str, times: int = 1) -> str:
    return text * times


@server.tool()
async def count(steps: int, context: Context) -> str:
    for done in range(steps):
        await context.report_progress(done + 1, steps)
    return "counted"


@server.tool()
async def wait(context: Context) -> str:
    try:
        await context.report_progress(0)
        await anyio.sleep_forever()
    finally:
        stopped.append("stopped")


@server.tool()
async def await_stop() -> str:
    while not stopped:
        await anyio.sleep(0.005)
    return stopped.pop()


@server.tool()
def greet(who: Annotated[Name, Resolve(ask_name)]) -> str:
    return f"Hello, {who.name}"


@server.tool()
async def touch(context: Context) -> str:
    await context.notify_tools_changed()
    return "touched"


@server.resource("data://bytes")
def some_bytes() -> bytes:
    return b"\x00\xff"


@server.prompt()
def review(code: str) -> str:
    return f"Review {code}"


if sys.argv[1:]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
    uvicorn.Server(config).run([listener])
else:
    server.run()
