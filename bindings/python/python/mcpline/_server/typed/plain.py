"""The form that a Python value takes in JSON."""

from __future__ import annotations

import binascii
import enum
import sys
from collections.abc import Mapping
from typing import Any

from ..._errors import JsonError

_MAX_DEPTH = 128


def loaded(module: str, name: str) -> Any:
    """A class for `isinstance`, without the time that importing its module would take.

    Where the module has not been imported the class has no instances, and `()` stands for it.
    """
    return getattr(sys.modules.get(module), name, ())


def plain(value: Any, depth: int = 0) -> Any:
    """`value` with its dataclasses, enums, dates and so on in the form that their schemas give.

    What has no such form is left as it is, for the writer of JSON to name.
    """
    if isinstance(value, enum.Enum):
        return plain(value.value, depth)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if depth == _MAX_DEPTH:
        raise JsonError(f"the value holds itself, or is nested deeper than {_MAX_DEPTH}")
    if isinstance(value, Mapping):
        return {_key(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, (bytes, bytearray, memoryview)):
        return binascii.b2a_base64(value, newline=False).decode()
    if serializer := getattr(type(value), "__pydantic_serializer__", None):
        return serializer.to_python(value, mode="json", by_alias=True)
    if hasattr(type(value), "__dataclass_fields__"):
        from dataclasses import fields

        return {field.name: plain(getattr(value, field.name), depth + 1) for field in fields(value)}
    return _text(value)


def _key(key: Any) -> Any:
    return key if type(key) is str else key.value if isinstance(key, enum.Enum) else _text(key)


def _text(value: Any) -> Any:
    """The string for a value of a type that is written as one, or else the value."""
    if isinstance(value, (loaded("datetime", "date"), loaded("datetime", "time"))):
        return value.isoformat()
    if isinstance(value, loaded("datetime", "timedelta")):
        span = abs(value)
        seconds = f"{span.seconds}.{span.microseconds:06}".rstrip("0").rstrip(".")
        return f"{'' if span == value else '-'}P{span.days}DT{seconds}S"
    if isinstance(value, loaded("re", "Pattern")):
        return value.pattern
    spelt = loaded("uuid", "UUID"), loaded("decimal", "Decimal"), loaded("pathlib", "PurePath")
    if isinstance(value, spelt):
        return str(value)
    if type(value).__module__.startswith("pydantic"):
        from pydantic_core import to_jsonable_python

        return to_jsonable_python(value)
    return value
