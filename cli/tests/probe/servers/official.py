"""A server on the official Python SDK: official.py [SOCKET-FD]. Its tools touch nothing.

With the number of a listening socket it speaks HTTP, and otherwise stdio.
"""

import socket
import sys
from typing import Annotated, Literal

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

server = MCPServer("official", log_level="CRITICAL")
READ_ONLY = ToolAnnotations(readOnlyHint=True)


class Point(BaseModel):
    x: Annotated[float, Field(ge=-1000, le=1000)]
    y: Annotated[float, Field(ge=-1000, le=1000)] = 0


@server.tool(annotations=READ_ONLY)
def echo(text: str) -> str:
    """Returns the text."""
    return text


@server.tool(annotations=READ_ONLY)
def divide(a: int, b: int) -> int:
    """Divides, and fails on zero."""
    return a // b


@server.tool(annotations=READ_ONLY)
def mirror(points: list[Point], axis: Literal["x", "y"] = "x") -> list[Point]:
    """Mirrors points."""
    return [point.model_copy(update={axis: -getattr(point, axis)}) for point in points]


@server.tool()
async def count(steps: Annotated[int, Field(ge=0, le=3)], context: Context) -> str:
    """Reports progress."""
    for done in range(steps):
        await context.report_progress(done + 1, steps)
    return "counted"


@server.resource("note://{number}")
def note(number: str) -> str:
    return f"note {number}"


@server.prompt()
def greet(who: str) -> str:
    return f"Greet {who}"


if sys.argv[1:]:
    config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()
