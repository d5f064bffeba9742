"""The Model Context Protocol: a fast, strict codec, a client and a server.

Parsing and protocol state are in Rust. A program imports only the parts that it names, so that a
server does not wait for asyncio, nor a proxy for either.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from ._errors import (
    AskError,
    CancelledError,
    ClosedError,
    Error,
    Fault,
    HttpError,
    InvalidResultError,
    JsonError,
    MismatchError,
    NotFoundError,
    RejectedError,
    RpcError,
    TimedOutError,
    ToolError,
    UnsupportedError,
)
from ._native import VERSION as _VERSION
from ._native import (
    ClientEvent,
    ClientSession,
    Decoder,
    GeneratedLine,
    Message,
    MessageGenerator,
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
    from ._client.asynchronous import AsyncChanges, AsyncClient
    from ._client.blocking import Changes, Client
    from ._client.http.transport import Http
    from ._client.listening import Change
    from ._client.results import CallToolResult, Progress, Spilled
    from ._client.transport import ChildProcess, Link, Serial, Tcp, Transport
    from ._server.asking import Question
    from ._server.call import Call, Elicited
    from ._server.content import Assistant, Blob, Content, Result
    from ._server.declare import Server
    from ._server.kinds import Completion
    from ._server.typed.notes import Length, Range
else:
    _HOMES = {
        "_client.asynchronous": ["AsyncChanges", "AsyncClient"],
        "_client.blocking": ["Changes", "Client"],
        "_client.http.transport": ["Http"],
        "_client.listening": ["Change"],
        "_client.results": ["CallToolResult", "Progress", "Spilled"],
        "_client.transport": ["ChildProcess", "Link", "Serial", "Tcp", "Transport"],
        "_server.asking": ["Question"],
        "_server.call": ["Call", "Elicited"],
        "_server.content": ["Assistant", "Blob", "Content", "Result"],
        "_server.declare": ["Server"],
        "_server.kinds": ["Completion"],
        "_server.typed.notes": ["Length", "Range"],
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
    "AskError",
    "Assistant",
    "AsyncChanges",
    "AsyncClient",
    "Blob",
    "Call",
    "CallToolResult",
    "CancelledError",
    "Change",
    "Changes",
    "ChildProcess",
    "Client",
    "ClientEvent",
    "ClientSession",
    "ClosedError",
    "Completion",
    "Content",
    "Decoder",
    "Elicited",
    "Error",
    "Fault",
    "GeneratedLine",
    "Http",
    "HttpError",
    "InvalidResultError",
    "JsonError",
    "Length",
    "Link",
    "Message",
    "MessageGenerator",
    "MismatchError",
    "NotFoundError",
    "Progress",
    "Question",
    "Range",
    "Raw",
    "RejectedError",
    "Result",
    "RpcError",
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
