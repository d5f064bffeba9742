"""The shapes of the standard library's types that are strings in JSON."""

from __future__ import annotations

import re
from typing import Any

from .plain import loaded
from .shape import ABSENT, Shape, parsed

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d(:\d\d(\.\d+)?)?([Zz]|[+-]\d\d:\d\d)?"
_DECIMAL = r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?$"
_MOMENTS = {
    "datetime": (
        "date-time",
        f"{_DATE}[Tt ]{_TIME}",
        "a date and time, such as 2030-01-31T12:00:00Z",
    ),
    "date": ("date", _DATE, "a date, such as 2030-01-31"),
    "time": ("time", _TIME, "a time, such as 12:00:00"),
}


def shape_of(kind: type) -> Shape | None:
    """The shape of `kind`, if it is one of these types."""
    for name, (format, spelling, words) in _MOMENTS.items():
        if kind is loaded("datetime", name):
            return _moment(kind, format, spelling, words)
    if kind is loaded("decimal", "Decimal"):
        return _decimal(kind)
    if kind is loaded("uuid", "UUID"):
        return Shape({"type": "string", "format": "uuid"}, "a UUID", parsed(str, kind))
    if issubclass(kind, loaded("pathlib", "PurePath")):
        return Shape({"type": "string", "format": "path"}, "a path", parsed(str, kind))
    if kind is re.Pattern:
        schema = {"type": "string", "format": "regex"}
        return Shape(schema, "a regular expression", parsed(str, _compile))
    return None


def _moment(kind: Any, format: str, spelling: str, words: str) -> Shape:
    """What `fromisoformat` takes grows with Python's version, so the spelling is settled here."""

    def parse(text: str) -> Any:
        if not re.fullmatch(spelling, text, re.ASCII):
            return ABSENT
        text = re.sub(r"\.\d+", lambda digits: digits[0].ljust(7, "0")[:7], text.upper())
        return kind.fromisoformat(text.replace("Z", "+00:00"))

    return Shape({"type": "string", "format": format}, words, parsed(str, parse), is_ordered=True)


def _decimal(kind: type) -> Shape:
    """Only a string keeps every digit, but models often write a number."""

    def convert(value: Any) -> Any:
        is_decimal = type(value) in (str, int, float) and re.fullmatch(_DECIMAL, str(value))
        return parse(str(value)) if is_decimal else ABSENT

    parse = parsed(str, kind)
    schema = {"anyOf": [{"type": "string", "pattern": _DECIMAL}, {"type": "number"}]}
    return Shape(schema, "a decimal number", convert, is_ordered=True)


def _compile(text: str) -> Any:
    try:
        return re.compile(text)
    except (re.error, RecursionError):
        return ABSENT
