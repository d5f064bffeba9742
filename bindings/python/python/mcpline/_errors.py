"""The package's exceptions. Their text may quote a peer, control characters included."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._native import Raw


class Error(Exception):
    """The base of all that mcpline raises, other than Python's own errors of use."""

    def __init_subclass__(cls) -> None:
        # Tracebacks and pickles should name what users import.
        if cls.__module__ == __name__:
            cls.__module__ = "mcpline"


Error.__module__ = "mcpline"


class Fault(Error, ValueError):
    """A line that is not a valid message. `Decoder.feed` returns it; `Message.parse` raises it."""

    def __init__(
        self,
        reason: str,
        kind: str,
        shape: str,
        offset: int,
        length: int,
        id: int | float | str | Raw | None,
        text: bytes,
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        """The cause: "invalid_json", "too_long", "cut_off", "not_a_message" and others."""
        self.shape = shape
        """What the line had shown itself to be: "request", "response" or "other"."""
        self.offset = offset
        """The byte at fault, from the start of the line. For "too_long", the limit."""
        self.length = length
        """The line's length in bytes, without its line feed."""
        self.id = id
        """The top-level id, if the line showed a whole and usable one."""
        self.text = text
        """As much of the line's start as was kept."""

    def __reduce__(self) -> tuple[Any, ...]:
        fields = (self.kind, self.shape, self.offset, self.length, self.id, self.text)
        return type(self), (str(self), *fields)

    def __repr__(self) -> str:
        known = "" if self.id is None else f" id={self.id!r}"
        return f"<Fault {self.kind}{known}: {self}>"


class JsonError(Error, ValueError):
    """Text that is not JSON, or a value that cannot pass between JSON and Python."""

    def __init__(self, reason: str, offset: int | None = None) -> None:
        super().__init__(reason)
        self.offset = offset
        """For text that is not JSON, the byte at fault."""


class UnsupportedError(Error):
    """The revision in use, or the peer's capabilities, do not allow this."""


class RejectedError(Error):
    """The server answered with a JSON-RPC error, which has a `code`, a `message` and `data`."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(code, message, data)
        self.code = code
        self.message = message
        self.data = data

    def __str__(self) -> str:
        return f"the server answered with error {self.code}: {self.message}"


class InvalidResultError(Error):
    """The result breaks the protocol, or the server never stops paging or asking for input."""


class MismatchError(Error):
    """The client and the server have no protocol revision in common."""


class TimedOutError(Error, TimeoutError):
    """The time ran out. The server has been told to stop."""


class CancelledError(Error):
    """The application cancelled the call."""


class ClosedError(Error, ConnectionError):
    """The connection has ended, or could not be opened."""


class HttpError(Error, ConnectionError):
    """One HTTP request failed without a JSON-RPC response. The client can still be used."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status
        """The HTTP status, if the failure was one."""


class ToolError(Error):
    """Raise it in a tool to give an `isError` result with this text, and log no traceback."""


class AskError(ToolError):
    """A server asked its client for input, and has no usable answer. The text says why."""


class RpcError(Error):
    """Raise it in a tool, a resource or a prompt to answer with this JSON-RPC error."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(code, message, data)
        self.code = code
        self.message = message
        self.data = data

    def __str__(self) -> str:
        return f"error {self.code}: {self.message}"


class NotFoundError(Error, LookupError):
    """Raise it in a resource's function to answer that there is no such resource."""
