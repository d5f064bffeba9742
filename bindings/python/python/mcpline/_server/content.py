"""What a function may return, and the parts of a reply that it becomes.

A part is text, or a tuple that names a method of the crate's `Call` and holds its arguments.
"""

from __future__ import annotations

import binascii
import enum
from collections.abc import Mapping
from typing import Any, TypeAlias

from .._errors import JsonError

Part: TypeAlias = str | tuple[Any, ...]

_MAX_DEPTH = 128
_ANY_BYTES = "application/octet-stream"


class Blob:
    """Bytes in a result: an image or audio where `mime_type` says so, and otherwise a resource."""

    def __init__(self, data: bytes | bytearray | memoryview, mime_type: str = _ANY_BYTES) -> None:
        self.data = data if isinstance(data, bytes) else bytes(memoryview(data))
        self.mime_type = mime_type

    def __repr__(self) -> str:
        return f"<Blob {self.mime_type}, {len(self.data)} bytes>"


class Content(dict[str, Any]):
    """A content block as the protocol spells it: `Content(type="resource_link", uri=...)`."""

    def __repr__(self) -> str:
        return f"Content({super().__repr__()})"


class Assistant:
    """A message of a prompt that is the assistant's, and not the user's."""

    def __init__(self, content: str | Blob | Content) -> None:
        self.content = content

    def __repr__(self) -> str:
        return f"Assistant({self.content!r})"


def plain(value: Any, depth: int = 0) -> Any:
    """`value` with its dataclasses, enums, sets and bytes in the form that their schemas give."""
    if isinstance(value, enum.Enum):
        return plain(value.value, depth)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if depth == _MAX_DEPTH:
        raise JsonError(f"the value holds itself, or is nested deeper than {_MAX_DEPTH}")
    if isinstance(value, Mapping):
        return {key: plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        return binascii.b2a_base64(value, newline=False).decode()
    if hasattr(type(value), "__dataclass_fields__"):
        from dataclasses import fields

        return {field.name: plain(getattr(value, field.name), depth + 1) for field in fields(value)}
    return value


def _item(value: object) -> Part:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        value = Blob(value)
    if isinstance(value, Blob):
        return ("blob", value.mime_type, value.data)
    if isinstance(value, Content):
        return ("item", value)
    raise TypeError(f"content must be str, bytes, Blob or Content, not {type(value).__name__}")


def _items(value: object) -> list[Part] | None:
    """The parts of content, or None if `value` is data. A list of strings alone is data."""
    if isinstance(value, (str, bytes, Blob, Content)):
        return [_item(value)]
    if isinstance(value, (list, tuple)) and any(isinstance(it, (Blob, Content)) for it in value):
        return [_item(item) for item in value]
    return None


def tool_parts(value: object) -> list[Part]:
    if type(value) is str:
        return [value]
    if value is None:
        return []
    return _items(value) or [("structured", plain(value))]


def resource_parts(value: object) -> list[Part]:
    if isinstance(value, bytes):
        # No type here stands for the one that the resource declared.
        return [("blob", "", value)]
    if parts := _items(value):
        return parts
    import json

    return [json.dumps(plain(value), ensure_ascii=False, allow_nan=False, separators=(",", ":"))]


def prompt_parts(value: object) -> list[Part]:
    parts: list[Part] = []
    for message in value if isinstance(value, (list, tuple)) else [value]:
        parts.append(("set_assistant", isinstance(message, Assistant)))
        parts.append(_item(message.content if isinstance(message, Assistant) else message))
    return parts
