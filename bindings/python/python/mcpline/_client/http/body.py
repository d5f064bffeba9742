"""Reads the messages in an answer's body, in either of its forms."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from http.client import HTTPResponse

from ..._errors import Fault, HttpError, JsonError, RejectedError
from ..._native import EventDecoder, Message, body_format
from ..._streams import CHUNK
from .exchange import BREAKS

JSON, EVENTS = "application/json", "text/event-stream"
# How much of a refusal is read, and how much of one that is no JSON-RPC error is quoted.
_LONGEST_REFUSAL = 1 << 16
_QUOTED = 200


def format_of(response: HTTPResponse) -> str | None:
    return body_format(response.getheader("content-type", "")) if response.status == 200 else None


def _chunks(response: HTTPResponse) -> Iterator[bytes]:
    while chunk := response.read1(CHUNK):
        yield chunk


def read_json(response: HTTPResponse, limit: int) -> list[Message | Fault]:
    data = bytearray()
    try:
        for chunk in _chunks(response):
            data += chunk
            if len(data) > limit:
                break
        if len(data) <= limit:
            return Message.parse(data).messages()
    except Fault as fault:
        raise HttpError(f"the answer is no message: {fault}") from None
    except BREAKS as error:
        raise HttpError(f"the answer broke off: {error}") from error
    raise HttpError(f"the answer is longer than the message_limit of {limit} bytes")


def read_events(response: HTTPResponse, decoder: EventDecoder) -> Iterator[Message | Fault]:
    """Ends when the stream does, whether it was closed or broke."""
    with contextlib.suppress(*BREAKS):
        for chunk in _chunks(response):
            for item in decoder.feed(chunk):
                yield from item.messages() if isinstance(item, Message) else [item]
    decoder.finish()


def rejection(response: Message) -> RejectedError:
    error = response.to_python(lossy=True)["error"]
    return RejectedError(error["code"], str(error.get("message", "")), error.get("data"))


def refusal(response: HTTPResponse) -> RejectedError | HttpError:
    """The JSON-RPC error in an answer whose status is not success, or else what HTTP says."""
    data = b""
    with contextlib.suppress(*BREAKS):
        data = response.read(_LONGEST_REFUSAL)
    with contextlib.suppress(Fault, JsonError):
        if (message := Message.parse(data)).kind == "error":
            return rejection(message)
    reason = f"HTTP {response.status} {response.reason}".strip()
    if response.status == 401:
        reason += " (mcpline has no OAuth; pass a token in `Http(url, headers=...)`)"
    if location := response.getheader("location"):
        reason += f", to {location.partition('?')[0]}"
    elif text := " ".join(data.decode(errors="replace").split()):
        reason += f": {text[:_QUOTED]}{'...' if len(text) > _QUOTED else ''}"
    return HttpError(reason, response.status)
