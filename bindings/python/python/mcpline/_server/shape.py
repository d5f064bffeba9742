"""A shape is one declaration of a value: its schema, its check, and the words for a complaint.

Nothing is coerced: `"1"` is no number and `1.5` no integer, though `1.0` is one.
"""

from __future__ import annotations

import binascii
import math
from collections.abc import Callable, Iterable
from typing import Any

from .content import plain

Schema = dict[str, Any]
ABSENT: Any = object()


class Unfit(Exception):
    """A value does not have its shape. The wording follows the crate's."""

    def __init__(self, complaint: str) -> None:
        self.complaint = complaint
        self.path = ""

    def __str__(self) -> str:
        return f"`{self.path.removeprefix('.')}` {self.complaint}"


class Shape:
    """`convert` gives the Python value for a JSON one, or ABSENT if that is of another kind."""

    def __init__(self, schema: Schema, words: str, convert: Callable[[Any], Any]) -> None:
        self.schema, self.words, self.convert = schema, words, convert

    def read(self, value: Any, step: str) -> Any:
        """Converts the value that `step` leads to from its parent, or raises Unfit."""
        try:
            converted = self.convert(value)
            if converted is ABSENT:
                raise Unfit(f"must be {self.words}")
        except Unfit as unfit:
            unfit.path = step + unfit.path
            raise
        return converted

    def showing(self, **members: Any) -> Shape:
        return Shape({**self.schema, **members}, self.words, self.convert)


def _exactly(kind: type) -> Callable[[Any], Any]:
    return lambda value: value if type(value) is kind else ABSENT


def _parsed(kind: type, parse: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        try:
            return parse(value) if type(value) is kind else ABSENT
        except (ValueError, OverflowError):
            return ABSENT

    return convert


def _integer(value: Any) -> Any:
    # A larger float may have been rounded on its way in.
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value if type(value) is int else ABSENT


_widened = _parsed(int, float)


def _base64(text: str) -> Any:
    data = binascii.a2b_base64(text)
    # The decoder passes over what is not base64, so see that nothing was.
    return data if plain(data) == text else ABSENT


def _finite(text: str) -> Any:
    return float(text) if math.isfinite(float(text)) else ABSENT


ANY = Shape({}, "any JSON", lambda value: value)
NULL = Shape({"type": "null"}, "null", _exactly(type(None)))
BOOLEAN = Shape({"type": "boolean"}, "true or false", _exactly(bool))
STRING = Shape({"type": "string"}, "a string", _exactly(str))
INTEGER = Shape({"type": "integer"}, "an integer", _integer)
NUMBER = Shape({"type": "number"}, "a number", lambda it: it if type(it) is float else _widened(it))
BYTES = Shape(
    {"type": "string", "contentEncoding": "base64"}, "a string in base64", _parsed(str, _base64)
)
# The arguments of prompts, and the variables of templates, are always text on the wire.
INTEGER_TEXT = Shape({"type": "integer"}, "an integer", _parsed(str, int))
NUMBER_TEXT = Shape({"type": "number"}, "a number", _parsed(str, _finite))

_SCALARS = {str: STRING, int: INTEGER, float: NUMBER, bool: BOOLEAN, type(None): NULL}


def choice(options: Iterable[Any]) -> Shape:
    """One of these literals, or members of an enum."""
    rows = [(plain(option), option) for option in options]
    kinds = {type(value) for value, _ in rows}
    if not rows or not kinds <= _SCALARS.keys():
        raise TypeError("choices must be strings, numbers, booleans or None")

    def convert(given: Any) -> Any:
        for value, option in rows:
            if value == given and (type(value) is bool) == (type(given) is bool):
                return option
        return ABSENT

    values = [value for value, _ in rows]
    schema = _SCALARS[kinds.pop()].schema if len(kinds) == 1 else {}
    names = (
        it if isinstance(it, str) else str(it).lower().replace("none", "null") for it in values
    )
    return Shape({**schema, "enum": values}, f"one of: {', '.join(names)}", convert)


def union(shapes: list[Shape]) -> Shape:
    """The first of these that fits."""

    def convert(value: Any) -> Any:
        nearest = None
        for shape in shapes:
            try:
                if (converted := shape.convert(value)) is not ABSENT:
                    return converted
            except Unfit as unfit:
                nearest = nearest or unfit
        if nearest:
            raise nearest
        return ABSENT

    schema = {"anyOf": [shape.schema for shape in shapes]}
    return Shape(schema, " or ".join(shape.words for shape in shapes), convert)


def array(item: Shape, make: Callable[[list[Any]], Any]) -> Shape:
    def convert(value: Any) -> Any:
        if type(value) is not list:
            return ABSENT
        return make([item.read(each, f"[{index}]") for index, each in enumerate(value)])

    words = "an array" if item is ANY else f"an array, each {item.words}"
    return Shape({"type": "array", "items": item.schema}, words, convert)


def row(items: list[Shape]) -> Shape:
    """A tuple of fixed length."""

    def convert(value: Any) -> Any:
        if type(value) is not list or len(value) != len(items):
            return ABSENT
        return tuple(item.read(value[index], f"[{index}]") for index, item in enumerate(items))

    count, schemas = len(items), [item.schema for item in items]
    schema = {"type": "array", "prefixItems": schemas, "minItems": count, "maxItems": count}
    return Shape(schema, f"an array of {count} items", convert)


def mapping(item: Shape) -> Shape:
    def convert(value: Any) -> Any:
        if type(value) is not dict:
            return ABSENT
        return {key: item.read(each, f".{key}") for key, each in value.items()}

    rule = {} if item is ANY else {"additionalProperties": item.schema}
    return Shape({"type": "object", **rule}, "an object", convert)


def record(fields: list[tuple[str, Shape, bool]], make: Callable[..., Any] | None = None) -> Shape:
    """An object of named fields, each with whether it is required. Others are passed over."""
    rows = [(name, f".{name}", shape, is_required) for name, shape, is_required in fields]

    def convert(value: Any) -> Any:
        if type(value) is not dict:
            return ABSENT
        members = {}
        for name, step, shape, is_required in rows:
            given = value.get(name, ABSENT)
            # Clients write `null` for what they leave out.
            if given is None and not is_required and shape.convert(None) is ABSENT:
                continue
            if given is not ABSENT:
                members[name] = shape.read(given, step)
            elif is_required:
                missing = Unfit(f"is missing; it must be {shape.words}")
                missing.path = step
                raise missing
        return make(**members) if make else members

    schema: Schema = {"type": "object", "properties": {name: it.schema for name, it, _ in fields}}
    if required := [name for name, _, is_required in fields if is_required]:
        schema["required"] = required
    return Shape(schema, "an object", convert)


_BOUNDS = {
    "integer": ("minimum", "maximum", ""),
    "number": ("minimum", "maximum", ""),
    "string": ("minLength", "maxLength", " characters"),
    "array": ("minItems", "maxItems", " items"),
}


def bounded(shape: Shape, least: float | None, most: float | None, is_length: bool) -> Shape:
    """`shape` with inclusive bounds on its value, or on its length."""
    low_key, high_key, unit = _BOUNDS.get(shape.schema.get("type", ""), ("", "", ""))
    if not low_key or bool(unit) != is_length or shape.convert is BYTES.convert:
        raise TypeError(f"{'Length' if is_length else 'Range'} cannot bound {shape.words}")

    def convert(value: Any) -> Any:
        if (converted := shape.convert(value)) is ABSENT:
            return ABSENT
        measure = len(value) if is_length else plain(converted)
        fits = (least is None or least <= measure) and (most is None or measure <= most)
        return converted if fits else ABSENT

    if least is None or most is None:
        bounds = f"of at least {least}" if most is None else f"of at most {most}"
    else:
        bounds = f"{'of' if unit else 'from'} {least} to {most}"
    kind, comma, rest = shape.words.partition(",")
    rules = {key: it for key, it in [(low_key, least), (high_key, most)] if it is not None}
    return Shape({**shape.schema, **rules}, f"{kind} {bounds}{unit}{comma}{rest}", convert)
