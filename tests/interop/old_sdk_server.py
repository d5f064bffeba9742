"""A server on the Python SDK 1.9.4, which predates `server/discover`."""

import enum
import json

from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel

server = FastMCP("old", log_level="ERROR")


class Size(enum.IntEnum):
    SMALL = 1
    LARGE = 2


class Point(BaseModel):
    x: int


@server.tool()
def repeat(text: str, times: int) -> str:
    return text * times


@server.tool()
def typed(code: str, size: Size, at: Point, limit: int | None, tags: list[str] | None) -> str:
    return json.dumps([code, size, at.x, limit, tags])


server.run()
