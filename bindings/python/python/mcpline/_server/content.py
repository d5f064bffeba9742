"""What a function may return, and the parts of a reply that it becomes.

A part is text, or a tuple that names a method of the crate's `Call` and holds its arguments.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from .typed.plain import plain

Part: TypeAlias = str | tuple[Any, ...]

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


class Result:
    """A tool's whole result: return one to set its content and its structured data apart.

    Args:
        content: What the model reads: text, a `Blob`, a `Content` or a list of them. Without any,
            it is the JSON of `structured`.
        structured: The data for `structuredContent`.
        meta: The result's `_meta`.
        is_error: Whether the tool has failed.
    """

    def __init__(
        self,
        content: str | bytes | Blob | Content | Sequence[str | bytes | Blob | Content] = (),
        *,
        structured: object = None,
        meta: dict[str, Any] | None = None,
        is_error: bool = False,
    ) -> None:
        if meta is not None and not isinstance(meta, dict):
            raise TypeError(f"meta must be a dict, not {type(meta).__name__}")
        self.content, self.structured, self.meta = content, structured, meta
        self.is_error = is_error

    def __repr__(self) -> str:
        return f"Result({self.content!r}, structured={self.structured!r})"


def as_json(value: object) -> str:
    import json

    return json.dumps(plain(value), ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _item(value: object) -> Part:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        value = Blob(value)
    if isinstance(value, Blob):
        return ("blob", value.mime_type, value.data)
    if isinstance(value, Content):
        return ("item", plain(value))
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
    if isinstance(value, Result):
        return result_parts(value, plain(value.structured))
    return _items(value) or [("structured", plain(value))]


def unstructured_parts(value: object) -> list[Part]:
    """As `tool_parts`, but data is only text."""
    if value is None or isinstance(value, Result):
        return tool_parts(value)
    return _items(value) or [as_json(value)]


def result_parts(result: Result, structured: object) -> list[Part]:
    content = result.content
    parts = [_item(it) for it in (content if isinstance(content, (list, tuple)) else [content])]
    if result.is_error:
        # The crate starts a failure with text.
        has_text = bool(parts) and isinstance(parts[0], str)
        parts[:has_text] = [("fail", parts[0] if has_text else "the tool has failed")]
    if structured is not None:
        parts.append(("structured", structured))
    if result.meta:
        parts.append(("member", "_meta", plain(result.meta)))
    return parts


def resource_parts(value: object) -> list[Part]:
    if isinstance(value, bytes):
        # No type here stands for the one that the resource declared.
        return [("blob", "", value)]
    return _items(value) or [as_json(value)]


def with_meta(parts: list[Part], mime_type: str, meta: dict[str, Any]) -> list[Part]:
    """A resource's contents with its `_meta`, which is where the host of an MCP App looks."""

    def contents(part: Part) -> Part:
        if isinstance(part, str):
            members = {"mimeType": mime_type, "text": part}
        elif part[0] == "blob":
            members = {"mimeType": part[1] or mime_type, "blob": plain(part[2])}
        else:
            return part
        if not members["mimeType"]:
            del members["mimeType"]
        return ("contents", {**members, "_meta": meta})

    return [contents(part) for part in parts]


def completion_parts(values: object) -> list[Part]:
    if values is None:
        return []
    if isinstance(values, Iterable) and not isinstance(values, str):
        parts = [plain(value) for value in values]
        if all(isinstance(part, str) for part in parts):
            return parts
    raise TypeError("a completion function must return a list of strings")


def prompt_parts(value: object) -> list[Part]:
    parts: list[Part] = []
    for message in value if isinstance(value, (list, tuple)) else [value]:
        parts.append(("set_assistant", isinstance(message, Assistant)))
        parts.append(_item(message.content if isinstance(message, Assistant) else message))
    return parts
