"""A shape is one declaration of a value: its schema, its check, and the words for a complaint.

Nothing is coerced: `"1"` is no number and `1.5` no integer, though `1.0` is one.
"""

from __future__ import annotations

import binascii
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .plain import plain

Schema = dict[str, Any]
ABSENT: Any = object()


class Unfit(Exception):
    """A value does not have its shape. The wording follows the crate's."""

    def __init__(self, complaint: str, path: str = "") -> None:
        self.complaint, self.path = complaint, path

    def __str__(self) -> str:
        return f"`{self.path.removeprefix('.')}` {self.complaint}" if self.path else self.complaint


class Shape:
    """`convert` gives the Python value for a JSON one, or ABSENT if that is of another kind.

    Args:
        members: For a union, the shapes that it is made of.
        is_ordered: Whether its Python values can be bounded, though they are no JSON numbers.
    """

    def __init__(
        self,
        schema: Schema,
        words: str,
        convert: Callable[[Any], Any],
        *,
        members: Sequence[Shape] = (),
        is_ordered: bool = False,
    ) -> None:
        self.schema, self.words, self.convert = schema, words, convert
        self.members, self.is_ordered = members, is_ordered
        self._is_narrowed = False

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

    def showing(self, /, **keywords: Any) -> Shape:
        """A copy whose schema has these keywords too."""
        copy = Shape({}, self.words, self.convert)
        vars(copy).update(vars(self), schema={**self.schema, **keywords})
        return copy

    def narrowed(self, keywords: Schema, words: str, test: Callable[[Any, Any], bool]) -> Shape:
        """A copy that takes only what passes `test`, given the JSON and the Python value."""

        def convert(value: Any) -> Any:
            converted = self.convert(value)
            return converted if converted is ABSENT or holds(test, value, converted) else ABSENT

        copy = self.showing(**keywords)
        kind, comma, rest = self.words.partition(", ")
        copy.words = f"{kind}{' and' if self._is_narrowed else ''} {words}{comma}{rest}"
        copy.convert, copy._is_narrowed = convert, True
        return copy


class Field:
    """A member of an object, and the parameter or the attribute that it stands for.

    Args:
        key: Its name in JSON, where that is another.
        make_default: Gives the value of an absent member, where Python's own default would not do.
    """

    def __init__(
        self,
        name: str,
        shape: Shape,
        is_required: bool,
        key: str | None = None,
        make_default: Callable[[], Any] | None = None,
    ) -> None:
        self.name, self.shape, self.is_required = name, shape, is_required
        self.key, self.make_default = key or name, make_default


def holds(test: Callable[..., bool], *values: Any) -> bool:
    """Values that cannot be compared, such as times with and without a zone, fail a test."""
    try:
        return test(*values)
    except (TypeError, ArithmeticError):
        return False


def matches(pattern: re.Pattern[str], text: str) -> bool:
    """As in JSON Schema: anywhere in the text, and a final `$` does not pass over a line feed."""
    found = pattern.search(text)
    ends_early = found and text.endswith("\n") and found.end() == len(text) - 1
    is_anchored = pattern.pattern.endswith("$") and not pattern.pattern.endswith("\\$")
    return bool(found) and not (ends_early and is_anchored and not pattern.flags & re.MULTILINE)


def is_same(value: Any, other: Any) -> bool:
    """Equality as JSON has it, where `true` is not 1."""
    return bool(value == other) and (type(value) is bool) == (type(other) is bool)


def one_of(values: Iterable[Any]) -> str:
    names = (
        it if isinstance(it, str) else str(it).lower().replace("none", "null") for it in values
    )
    return f"one of: {', '.join(names)}"


def exactly(kind: type) -> Callable[[Any], Any]:
    return lambda value: value if type(value) is kind else ABSENT


def parsed(kind: type, parse: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        try:
            return parse(value) if type(value) is kind else ABSENT
        except (ValueError, ArithmeticError):
            return ABSENT

    return convert


def _integer(value: Any) -> Any:
    # A larger float may have been rounded on its way in.
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value if type(value) is int else ABSENT


_widened = parsed(int, float)


def _base64(text: str) -> Any:
    data = binascii.a2b_base64(text)
    # The decoder passes over what is not base64, so see that nothing was.
    return data if plain(data) == text else ABSENT


def _finite(text: str) -> Any:
    return float(text) if math.isfinite(float(text)) else ABSENT


ANY = Shape({}, "any JSON", lambda value: value)
NULL = Shape({"type": "null"}, "null", exactly(type(None)))
BOOLEAN = Shape({"type": "boolean"}, "true or false", exactly(bool))
STRING = Shape({"type": "string"}, "a string", exactly(str))
INTEGER = Shape({"type": "integer"}, "an integer", _integer)
NUMBER = Shape({"type": "number"}, "a number", lambda it: it if type(it) is float else _widened(it))
BYTES = Shape(
    {"type": "string", "contentEncoding": "base64"}, "a string in base64", parsed(str, _base64)
)
# The arguments of prompts, and the variables of templates, are always text on the wire.
INTEGER_TEXT = Shape({"type": "integer"}, "an integer", parsed(str, int))
BOOLEAN_TEXT = Shape(
    {"type": "boolean"},
    "true or false",
    parsed(str, lambda text: {"true": True, "false": False}.get(text, ABSENT)),
)
NUMBER_TEXT = Shape({"type": "number"}, "a number", parsed(str, _finite))

_SCALARS = {str: STRING, int: INTEGER, float: NUMBER, bool: BOOLEAN, type(None): NULL}


def choice(options: Iterable[Any]) -> Shape:
    """One of these literals, or members of an enum."""
    rows = [(plain(option), option) for option in options]
    kinds = {type(value) for value, _ in rows}
    if not rows or not kinds <= _SCALARS.keys():
        raise TypeError("choices must be strings, numbers, booleans or None")

    def convert(given: Any) -> Any:
        for value, option in rows:
            if is_same(value, given):
                return option
        return ABSENT

    values = [value for value, _ in rows]
    schema = _SCALARS[kinds.pop()].schema if len(kinds) == 1 else {}
    return Shape({**schema, "enum": values}, one_of(values), convert)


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
    return Shape(schema, " or ".join(shape.words for shape in shapes), convert, members=shapes)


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
    # No item is left for `items` to describe, but some hosts refuse an array without it.
    distinct = [it for index, it in enumerate(schemas) if it not in schemas[:index]]
    schema["items"] = distinct[0] if len(distinct) == 1 else {"anyOf": distinct}
    return Shape(schema, f"an array of {count} items", convert)


def mapping(item: Shape) -> Shape:
    def convert(value: Any) -> Any:
        if type(value) is not dict:
            return ABSENT
        return {key: item.read(each, f".{key}") for key, each in value.items()}

    rule = {} if item is ANY else {"additionalProperties": item.schema}
    return Shape({"type": "object", **rule}, "an object", convert)


def record(fields: list[Field], make: Callable[..., Any] | None = None) -> Shape:
    """An object of named fields. Other members are passed over."""
    rows = [(field.key, f".{field.key}", field.shape, field) for field in fields]

    def convert(value: Any) -> Any:
        if type(value) is not dict:
            return ABSENT
        members = {}
        for key, step, shape, field in rows:
            given = value.get(key, ABSENT)
            # Clients write `null` for what they leave out.
            if given is None and not field.is_required and shape.convert(None) is ABSENT:
                given = ABSENT
            if given is not ABSENT:
                members[field.name] = shape.read(given, step)
            elif field.is_required:
                raise Unfit(f"is missing; it must be {shape.words}", step)
            elif field.make_default:
                members[field.name] = field.make_default()
        return make(**members) if make else members

    schema: Schema = {"type": "object", "properties": {it.key: it.shape.schema for it in fields}}
    if required := [field.key for field in fields if field.is_required]:
        schema["required"] = required
    return Shape(schema, "an object", convert)
