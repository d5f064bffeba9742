"""Checks what a declaration says about itself, since one bad entry can cost a client the list.

A mistake in an option that earlier releases took unchecked is a warning, and is left out.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Any

from .._native import Message, Raw, encode_result
from .typed.plain import plain

_TOOL_ANNOTATIONS = {
    "title": str,
    "readOnlyHint": bool,
    "destructiveHint": bool,
    "idempotentHint": bool,
    "openWorldHint": bool,
}
_ICON = {
    "src": lambda it: isinstance(it, str),
    "mimeType": lambda it: isinstance(it, str),
    "sizes": lambda it: isinstance(it, list) and all(isinstance(size, str) for size in it),
    "theme": lambda it: it in ("light", "dark"),
}
_RESOURCE_ANNOTATIONS = {
    "audience": lambda it: isinstance(it, list) and all(x in ("user", "assistant") for x in it),
    "priority": lambda it: type(it) in (int, float) and 0 <= it <= 1,
    "lastModified": lambda it: isinstance(it, str),
}
_LONGEST_NAME = 128


def warn(text: str) -> None:
    """Warns, in the name of the program's line that called the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("mcpline."):
        frame, level = frame.f_back, level + 1
    try:
        warnings.warn(text, stacklevel=level)
    except UserWarning as warning:
        # Advice must not stop a program that runs with `-W error`, and was written before it.
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else ("mcpline", 0)
        warnings.showwarning(warning, UserWarning, *place)


def check_tool_name(name: str) -> None:
    letters = name.replace("_", "a").replace("-", "a").replace(".", "a")
    if not (letters.isascii() and letters.isalnum() and len(name) <= _LONGEST_NAME):
        warn(
            f"some hosts refuse the tool name {name!r}: the specification advises 1 to "
            f"{_LONGEST_NAME} ASCII letters, digits, `_`, `-` and `.`"
        )


def tool_annotations(tool: str, given: object) -> dict[str, Any] | None:
    if given is None:
        return None
    if not isinstance(members := _plain(given), dict):
        warn(f"tool `{tool}`: its annotations are left out, since they are no dict")
        return None
    kept = {}
    for key, value in _respelt(members, _TOOL_ANNOTATIONS).items():
        if key not in _TOOL_ANNOTATIONS:
            warn(f"tool `{tool}`: the annotation `{key}` is none of {', '.join(_TOOL_ANNOTATIONS)}")
        elif not isinstance(value, kind := _TOOL_ANNOTATIONS[key]):
            warn(f"tool `{tool}`: the annotation `{key}` is left out: it must be a {kind.__name__}")
            continue
        kept[key] = value
    return kept


def resource_annotations(given: object) -> dict[str, Any] | None:
    return None if given is None else _checked("annotations", given, _RESOURCE_ANNOTATIONS)


def icons(given: Iterable[object] | None) -> list[dict[str, Any]] | None:
    """Each icon is its URI, or an object with `src`."""
    if isinstance(given, (str, dict)):
        raise TypeError("icons must be a list")
    found = [
        _checked("an icon", {"src": it} if isinstance(it, str) else it, _ICON) for it in given or []
    ]
    if not all("src" in icon for icon in found):
        raise TypeError("an icon needs its `src`")
    return found or None


def json_object(what: str, given: object) -> dict[str, Any] | None:
    if given is None:
        return None
    if not isinstance(members := _plain(given), dict):
        raise TypeError(f"{what} must be a dict, not {type(given).__name__}")
    return members


def _plain(given: Any) -> Any:
    """JSON that was passed as `Raw` is read, so that it can be checked."""
    is_raw = isinstance(given, Raw)
    return Message.parse(encode_result(0, {"it": given})).payload["it"] if is_raw else plain(given)


def _respelt(members: dict[str, Any], known: Iterable[str]) -> dict[str, Any]:
    """Takes `read_only_hint` for `readOnlyHint`, and `None` for absent, like the official SDK."""
    spellings = {key.lower(): key for key in known}
    return {
        spellings.get(str(key).replace("_", "").lower(), key): value
        for key, value in members.items()
        if value is not None
    }


def _checked(what: str, given: object, tests: dict[str, Any]) -> dict[str, Any]:
    members = _respelt(json_object(what, given) or {}, tests)
    for key, value in members.items():
        if key not in tests:
            raise TypeError(f"{what} cannot have `{key}`, only {', '.join(tests)}")
        if not tests[key](value):
            raise TypeError(f"{what} cannot have {value!r} for `{key}`")
    return members
