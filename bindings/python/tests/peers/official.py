"""A server on the official SDK."""

from typing import Annotated

import anyio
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


@server.resource("data://bytes")
def some_bytes() -> bytes:
    return b"\x00\xff"


@server.prompt()
def review(code: str) -> str:
    return f"Review {code}"


server.run()
