"""What `Annotated` adds to a hint: descriptions, and constraints of ours or of other libraries."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import shape
from .plain import plain
from .shape import BYTES, NULL, Shape


class _Bounds:
    # With this mark and `__iter__`, pydantic applies the bounds inside its own models.
    __is_annotated_types_grouped_metadata__ = True

    def __init__(self, least: float | None = None, most: float | None = None) -> None:
        if (least is None and most is None) or (least and most is not None and least > most):
            raise ValueError("bounds need a least or a most, and the least must not be more")
        self.least, self.most = least, most

    def __iter__(self) -> Iterator[object]:
        from annotated_types import Interval, Len

        if isinstance(self, Length):
            return iter(Len(int(self.least or 0), None if self.most is None else int(self.most)))
        return iter(Interval(ge=self.least, le=self.most))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.least}, {self.most})"


class Range(_Bounds):
    """Bounds a number, inclusively: `Annotated[int, Range(1, 10)]`."""


class Length(_Bounds):
    """Bounds the characters of a string or the items of a list: `Annotated[str, Length(1)]`."""


_LENGTHS = {
    "string": ("minLength", "maxLength", "characters"),
    "array": ("minItems", "maxItems", "items"),
    "object": ("minProperties", "maxProperties", "members"),
}
# By the attribute in which annotated-types keeps the limit: its keyword, its words and its test.
LIMITS: dict[str, tuple[str, str, Callable[[Any, Any], bool]]] = {
    "ge": ("minimum", "of at least", operator.ge),
    "le": ("maximum", "of at most", operator.le),
    "gt": ("exclusiveMinimum", "above", operator.gt),
    "lt": ("exclusiveMaximum", "below", operator.lt),
    "multiple_of": ("multipleOf", "divisible by", lambda value, step: _is_multiple(value, step)),
}


def is_ours(note: object) -> bool:
    return isinstance(note, (str, _Bounds, re.Pattern))


def is_field(note: object) -> bool:
    """Whether it is what pydantic's `Field` gives."""
    if not any(_comes_from(kind, "pydantic", "FieldInfo") for kind in type(note).__mro__):
        return False
    if not hasattr(note, "metadata"):
        raise TypeError("`Field` must be that of pydantic 2")
    return True


def is_pydantics(note: object) -> bool:
    """Whether pydantic is installed, and knows what the note or the class means."""
    marks = ("__get_pydantic_core_schema__", "__pydantic_core_schema__")
    return type(note).__module__.startswith("pydantic") or any(hasattr(note, it) for it in marks)


def applied(declared: Shape, notes: Iterable[Any]) -> Shape:
    """`declared` with these notes. One that would go unchecked is a TypeError."""
    for note in notes:
        if isinstance(note, str):
            declared = declared.showing(description=note)
        elif isinstance(note, _Bounds):
            bound = _length if isinstance(note, Length) else _range
            declared = _each(declared, note, bound, note.least, note.most)
        elif isinstance(note, re.Pattern):
            declared = _each(declared, note, _pattern, note)
        elif is_field(note):
            declared = _field(declared, note)
        elif hasattr(note, "__is_annotated_types_grouped_metadata__"):
            declared = applied(declared, note)
        elif isinstance(documentation := getattr(note, "documentation", None), str):
            declared = declared.showing(description=documentation)
        else:
            declared = _constraint(declared, note)
    return declared


def _comes_from(kind: type, package: str, name: str) -> bool:
    return kind.__name__ == name and kind.__module__.startswith(package)


def _field(declared: Shape, field: Any) -> Shape:
    if field.discriminator or callable(field.json_schema_extra):
        raise TypeError("only pydantic can apply this `Field`")
    shown = {"title": field.title, "description": field.description, "examples": field.examples}
    shown["deprecated"] = bool(getattr(field, "deprecated", None)) or None
    shown = {key: it for key, it in shown.items() if it is not None}
    shown.update(field.json_schema_extra or {})
    return applied(declared, field.metadata).showing(**plain(shown))


def _constraint(declared: Shape, note: Any) -> Shape:
    """Applies one of annotated-types' constraints, or the pattern of a `Field`."""
    kind = type(note)
    if _comes_from(kind, "pydantic", "_PydanticGeneralMetadata"):
        if [key for key, it in vars(note).items() if it is not None] == ["pattern"]:
            return _each(declared, note, _pattern, re.compile(note.pattern))
    elif kind.__module__ == "annotated_types":
        for key in LIMITS:
            if hasattr(note, key):
                return _each(declared, note, _limit, key, getattr(note, key))
        if kind.__name__ in ("MinLen", "MaxLen"):
            least, most = getattr(note, "min_length", None), getattr(note, "max_length", None)
            return _each(declared, note, _length, least, most)
        if kind.__name__ == "Predicate":
            return _each(declared, note, _predicate, note.func)
        if kind.__name__ == "Unit":
            return declared
    raise TypeError(f"Annotated takes a description or a known constraint, not {note!r}")


def _each(declared: Shape, note: Any, narrow: Callable[..., Shape | None], *limits: Any) -> Shape:
    """Narrows a shape or, of a union, each member that the constraint is for."""

    def attempt(it: Shape) -> Shape | None:
        if not it.members:
            return None if it.convert is NULL.convert else narrow(it, *limits)
        narrowed = [attempt(member) for member in it.members]
        members = [new or old for new, old in zip(narrowed, it.members, strict=True)]
        whole = shape.union(members)
        return whole.showing(**{**it.schema, **whole.schema}) if any(narrowed) else None

    if result := attempt(declared):
        return result
    raise TypeError(f"{type(note).__name__} cannot bound {declared.words}")


def _span(least: Any, most: Any, start: str) -> str:
    if least is None or most is None:
        return f"of at least {least}" if most is None else f"of at most {most}"
    return f"{start} {least} to {most}"


def _is_within(value: Any, least: Any, most: Any) -> bool:
    return (least is None or least <= value) and (most is None or value <= most)


def _is_multiple(value: Any, step: Any) -> bool:
    if type(value) is type(step) is int:
        return bool(value % step == 0)
    from decimal import Decimal

    # As floats, 0.3 would be no multiple of 0.1.
    return Decimal(str(value)) % Decimal(str(step)) == 0


def _ordered(
    declared: Shape, rules: dict[str, Any], words: str, test: Callable[[Any], bool]
) -> Shape | None:
    if declared.schema.get("type") in ("integer", "number"):
        rules = {key: _number(it) for key, it in rules.items() if it is not None}
        return declared.narrowed(rules, words, lambda _, converted: test(plain(converted)))
    # JSON Schema cannot bound a date or a decimal, which are strings to it.
    return declared.narrowed({}, words, lambda _, it: test(it)) if declared.is_ordered else None


def _number(limit: Any) -> float:
    return limit if isinstance(limit, int) else float(limit)


def _range(declared: Shape, least: Any, most: Any) -> Shape | None:
    rules, words = {"minimum": least, "maximum": most}, _span(least, most, "from")
    return _ordered(declared, rules, words, lambda value: _is_within(value, least, most))


def _limit(declared: Shape, key: str, limit: Any) -> Shape | None:
    keyword, words, test = LIMITS[key]
    return _ordered(declared, {keyword: limit}, f"{words} {limit}", lambda it: test(it, limit))


def _length(declared: Shape, least: Any, most: Any) -> Shape | None:
    row = _LENGTHS.get(declared.schema.get("type", ""))
    if row is None or declared.convert is BYTES.convert:
        return None
    rules = {key: it for key, it in [(row[0], least), (row[1], most)] if it is not None}
    words = f"{_span(least, most, 'of')} {row[2]}"
    return declared.narrowed(rules, words, lambda value, _: _is_within(len(value), least, most))


def _pattern(declared: Shape, pattern: re.Pattern[str]) -> Shape | None:
    if declared.schema.get("type") != "string":
        return None
    rules, words = {"pattern": pattern.pattern}, f"that matches {pattern.pattern}"
    return declared.narrowed(rules, words, lambda value, _: shape.matches(pattern, value))


def _predicate(declared: Shape, test: Callable[[Any], bool]) -> Shape:
    words = f"that passes {getattr(test, '__name__', 'its check')}"
    return declared.narrowed({}, words, lambda _, converted: test(converted))
