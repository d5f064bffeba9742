from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, final, type_check_only

from typing_extensions import Self

from ._errors import Error, Fault

__all__ = [
    "VERSION",
    "ClientEvent",
    "ClientSession",
    "Declaration",
    "Decoder",
    "Engine",
    "EventDecoder",
    "GeneratedLine",
    "Message",
    "MessageGenerator",
    "Raw",
    "Sequel",
    "SerialLine",
    "ServerEvent",
    "ServerSession",
    "SpoolingDecoder",
    "body_format",
    "check_header_schema",
    "encode_error",
    "encode_notification",
    "encode_request",
    "encode_result",
    "request_headers",
]

_Bytes: TypeAlias = bytes | bytearray | memoryview
# An integer may be spelt `1.0`, and an id that Python has no value for is `Raw`.
_Id: TypeAlias = int | float | str | Raw
_Object: TypeAlias = dict[str, Any] | Raw

VERSION: str

@final
class Raw:
    """JSON text to be written as it is, anywhere in a value."""

    def __new__(cls, json: _Bytes | str, /) -> Self: ...

@final
class Message:
    """A valid message. Its payload becomes Python objects only when it is asked for."""

    @staticmethod
    def parse(text: _Bytes | str, /) -> Message: ...
    @property
    def kind(self) -> Literal["request", "notification", "response", "error", "batch"]: ...
    @property
    def id(self) -> _Id | None: ...
    @property
    def method(self) -> str | None: ...
    @property
    def payload(self) -> Any: ...
    @property
    def raw_payload(self) -> bytes: ...
    @property
    def raw(self) -> bytes: ...
    def to_python(self, *, lossy: bool = False) -> Any: ...
    def messages(self) -> list[Message | Fault]: ...

@final
class Decoder:
    """An incremental decoder of newline-framed JSON-RPC."""

    def __new__(cls, line_limit: int = ...) -> Self: ...
    @property
    def line_limit(self) -> int: ...
    def feed(self, data: _Bytes, /) -> list[Message | Fault]: ...
    def finish(self) -> list[Message | Fault]: ...

def encode_request(id: _Id, method: str, params: _Object | None = None) -> bytes: ...
def encode_notification(method: str, params: _Object | None = None) -> bytes: ...
def encode_result(id: _Id, result: object) -> bytes: ...
def encode_error(id: _Id | None, code: int, message: str, data: object = None) -> bytes: ...

@final
class Sequel:
    """What ties a request to the one before it."""

@final
class ClientEvent:
    """Something that happened on a client's connection."""

    @property
    def kind(
        self,
    ) -> Literal[
        "described",
        "ready",
        "restart",
        "closed",
        "ended",
        "progress",
        "listening",
        "changed",
        "log",
        "notification",
        "asked",
        "withdrawn",
        "stray",
    ]: ...
    @property
    def id(self) -> int | None: ...
    @property
    def method(self) -> str | None: ...
    @property
    def value(self) -> Any: ...
    @property
    def error(self) -> Error | None: ...
    @property
    def sequel(self) -> Sequel | None: ...
    @property
    def asks(self) -> dict[str, tuple[str, dict[str, Any]]] | None: ...

@final
class ClientSession:
    """A client's side of one connection, in either era. It does no I/O and reads no clock."""

    def __new__(
        cls,
        name: str,
        version: str,
        *,
        capabilities: _Object | None = None,
        revision: str | None = None,
        log_level: str | None = None,
        timeout: float = 60.0,
        probe_timeout: float = 2.0,
        output_limit: int = ...,
        lossy: bool = False,
        first_id: int = 1,
    ) -> Self: ...
    @property
    def revision(self) -> str | None: ...
    @property
    def deadline(self) -> float | None: ...
    def receive(self, item: Message | Fault, /) -> list[ClientEvent]: ...
    def poll(self, now: float) -> list[ClientEvent]: ...
    def take_output(self) -> bytes: ...
    def request(
        self,
        method: str,
        params: _Object | None = None,
        *,
        now: float,
        timeout: float | None = None,
        progress: bool = False,
        following: Sequel | None = None,
        responses: Mapping[str, Any] | None = None,
    ) -> int: ...
    def notify(self, method: str, params: _Object | None = None) -> None: ...
    def cancel(self, id: int) -> bool: ...
    def answer(self, id: int, result: _Object) -> None: ...
    def refuse(self, id: int, code: int) -> bool: ...
    def set_log_level(self, level: str) -> None: ...
    def end_input(self) -> None: ...
    def reconnect(self) -> None: ...

@final
class ServerEvent:
    """What a received line means to a `ServerSession`."""

    @property
    def kind(
        self,
    ) -> Literal[
        "initialize", "request", "refuse", "batch", "cancelled", "notification", "unanswered"
    ]: ...
    @property
    def item(self) -> Any: ...
    @property
    def revision(self) -> str | None: ...
    @property
    def capabilities(self) -> dict[str, Any] | None: ...
    @property
    def reply(self) -> bytes | None: ...
    @property
    def ticket(self) -> int | None: ...

@final
class ServerSession:
    """A server's state machine, for both eras at once."""

    def __new__(
        cls, *, revisions: tuple[str, str] | None = None, answers_noise: bool = False
    ) -> Self: ...
    @property
    def revision(self) -> str | None: ...
    @property
    def is_ready(self) -> bool: ...
    @property
    def in_flight(self) -> int: ...
    def receive(self, item: Message | Fault, /, *, batched: bool = False) -> ServerEvent: ...
    def defer(self, event: ServerEvent, /) -> int: ...
    def finish(self, ticket: int, /) -> tuple[_Id, str] | None: ...
    def progress(
        self, ticket: int, done: float, total: float | None = None, message: str | None = None
    ) -> bytes: ...
    def reset(self) -> None: ...

# The rest serves the package's own client and server.

@type_check_only
class Piece(TypedDict):
    path: list[str | int]
    is_base64: bool
    offset: int
    length: int
    error: Exception | None

@final
class SpoolingDecoder:
    def __new__(cls, line_limit: int, write: Callable[[bytes], object], lossy: bool) -> Self: ...
    def feed(self, data: bytes, active: bool) -> list[tuple[Message | Fault, list[Piece]]]: ...
    def rewind(self) -> bool: ...

@final
class Engine:
    def __new__(
        cls, server: object, offers: list[str], entries: list[Any], connection: object
    ) -> Self: ...
    def feed(self, data: bytes, offset: int, defers_all: bool) -> int: ...
    def finish(self, entry: object, place: tuple[int, int], parts: list[Any]) -> None: ...
    def add(self, entry: object) -> None: ...
    def remove(self, entry: object) -> None: ...
    def resource_updated(self, uri: str) -> None: ...
    def progress(
        self, ticket: int, done: float, total: float | None, message: str | None
    ) -> None: ...
    def log(self, ticket: int, level: str, logger: str, data: object) -> None: ...

@final
class MessageGenerator:
    def __new__(
        cls,
        *,
        lists: Sequence[Mapping[str, Any] | Raw] = ...,
        flaws: bool = False,
        edges: bool = False,
        revision: str | None = None,
    ) -> Self: ...
    def line(self, data: bytes | bytearray | memoryview, /) -> GeneratedLine: ...
    def conversation(self, data: bytes | bytearray | memoryview, /) -> list[GeneratedLine]: ...

@final
class GeneratedLine:
    @property
    def data(self) -> bytes: ...
    @property
    def revision(self) -> str: ...
    @property
    def method(self) -> str: ...
    @property
    def is_from_client(self) -> bool: ...
    @property
    def is_flawed(self) -> bool: ...

@final
class Declaration:
    def __new__(cls, entry: object) -> Self: ...

@final
class EventDecoder:
    def __new__(cls, limit: int) -> Self: ...
    def feed(self, data: bytes) -> list[Message | Fault]: ...
    def finish(self) -> None: ...
    @property
    def last_event_id(self) -> str | None: ...
    @property
    def retry(self) -> float | None: ...

@final
class SerialLine:
    def __new__(cls, bytes_per_second: int) -> Self: ...
    def exchange(self, sent: bytes, received: bytes, now: float) -> tuple[bytes, bytes]: ...
    def finish(self) -> bytes: ...

def request_headers(
    message: Message, revision: str | None, input_schema: Raw | None
) -> list[tuple[str, str]]: ...
def check_header_schema(input_schema: Raw) -> None: ...
def body_format(content_type: str) -> str | None: ...
