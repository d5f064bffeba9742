"""What a client's calls give back. Results are the protocol's own objects, as dicts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._errors import InvalidResultError


def objects(result: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A member of a result that must be a list of objects."""
    items = result.get(key)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InvalidResultError(f"the server's result is unusable: `{key}` is no list of objects")
    return items


@dataclass(frozen=True)
class Progress:
    """How far a call has come."""

    done: float
    total: float | None
    message: str | None


@dataclass(frozen=True)
class Spilled:
    """In a result, takes the place of a string that was written to the call's `output`."""

    offset: int | None
    """Where it starts in what the call wrote. None for a long string of `structuredContent`,
    which is not written."""
    length: int
    """Its size in bytes: UTF-8 for text, and decoded for base64."""


class CallToolResult(dict[str, Any]):
    """The result of `tools/call`. A tool's own failure is a result too: see `is_error`."""

    @property
    def is_error(self) -> bool:
        return self.get("isError") is True

    @property
    def content(self) -> list[dict[str, Any]]:
        return [] if self.get("content") is None else objects(self, "content")

    @property
    def text(self) -> str:
        """The text blocks, one to a line."""
        texts = [block.get("text") for block in self.content if block.get("type") == "text"]
        if any(isinstance(text, Spilled) for text in texts):
            raise ValueError("the text went to the call's output")
        if not all(isinstance(text, str) for text in texts):
            raise InvalidResultError("the server's result is unusable: a text block has no text")
        return "\n".join(map(str, texts))

    @property
    def structured_content(self) -> Any:
        """`structuredContent`, or None."""
        return self.get("structuredContent")

    def __repr__(self) -> str:
        return f"CallToolResult({super().__repr__()})"
