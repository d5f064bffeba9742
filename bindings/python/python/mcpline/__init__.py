"""The Model Context Protocol: a fast, strict codec, a client and a server.

Parsing and protocol state are in Rust. A program imports only the parts that it names, so that a
server does not wait for asyncio, nor a proxy for either.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from ._errors import (
    CancelledError,
    ClosedError,
    Error,
    Fault,
    InvalidResultError,
    JsonError,
    MismatchError,
    NotFoundError,
    RejectedError,
    TimedOutError,
    ToolError,
    UnsupportedError,
)
from ._native import VERSION as _VERSION
from ._native import (
    ClientEvent,
    ClientSession,
    Decoder,
    Message,
    Raw,
    Sequel,
    ServerEvent,
    ServerSession,
    encode_error,
    encode_notification,
    encode_request,
    encode_result,
)

if TYPE_CHECKING:
    from ._client.asynchronous import AsyncClient
    from ._client.blocking import Client
    from ._client.results import CallToolResult, Progress, Spilled
    from ._client.transport import ChildProcess, Link, Serial, Tcp, Transport
    from ._server.content import Assistant, Blob, Content
    from ._server.declare import Server
    from ._server.hints import Length, Range
    from ._server.serve import Call
else:
    _HOMES = {
        "_client.asynchronous": ["AsyncClient"],
        "_client.blocking": ["Client"],
        "_client.results": ["CallToolResult", "Progress", "Spilled"],
        "_client.transport": ["ChildProcess", "Link", "Serial", "Tcp", "Transport"],
        "_server.content": ["Assistant", "Blob", "Content"],
        "_server.declare": ["Server"],
        "_server.hints": ["Length", "Range"],
        "_server.serve": ["Call"],
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = value = getattr(_import_module(f".{home}", __name__), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__: str = _VERSION

__all__ = [
    "Assistant",
    "AsyncClient",
    "Blob",
    "Call",
    "CallToolResult",
    "CancelledError",
    "ChildProcess",
    "Client",
    "ClientEvent",
    "ClientSession",
    "ClosedError",
    "Content",
    "Decoder",
    "Error",
    "Fault",
    "InvalidResultError",
    "JsonError",
    "Length",
    "Link",
    "Message",
    "MismatchError",
    "NotFoundError",
    "Progress",
    "Range",
    "Raw",
    "RejectedError",
    "Sequel",
    "Serial",
    "Server",
    "ServerEvent",
    "ServerSession",
    "Spilled",
    "Tcp",
    "TimedOutError",
    "ToolError",
    "Transport",
    "UnsupportedError",
    "encode_error",
    "encode_notification",
    "encode_request",
    "encode_result",
]
