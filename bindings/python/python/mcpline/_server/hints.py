"""Turns type hints into shapes. A hint with no exact form in JSON is a TypeError."""

from __future__ import annotations

import collections.abc as abc
import enum
import types
import typing
from typing import Annotated, Any, Literal, get_args, get_origin

from .._native import encode_result
from . import shape
from .content import plain
from .shape import ABSENT, Shape


class _Bounds:
    def __init__(self, least: float | None = None, most: float | None = None) -> None:
        if (least is None and most is None) or (least and most is not None and least > most):
            raise ValueError("bounds need a least or a most, and the least must not be more")
        self.least, self.most = least, most

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.least}, {self.most})"


class Range(_Bounds):
    """Bounds a number, inclusively: `Annotated[int, Range(1, 10)]`."""


class Length(_Bounds):
    """Bounds the characters of a string or the items of a list: `Annotated[str, Length(1)]`."""


_SIMPLE: dict[Any, Shape] = {
    Any: shape.ANY,
    object: shape.ANY,
    None: shape.NULL,
    type(None): shape.NULL,
    bool: shape.BOOLEAN,
    int: shape.INTEGER,
    float: shape.NUMBER,
    str: shape.STRING,
    bytes: shape.BYTES,
}
_TEXT: dict[Any, Shape] = {
    type(None): shape.NULL,
    str: shape.STRING,
    int: shape.INTEGER_TEXT,
    float: shape.NUMBER_TEXT,
}
_ARRAYS: dict[Any, Any] = {
    list: list,
    abc.Sequence: list,
    abc.Collection: list,
    abc.Iterable: list,
    set: set,
    abc.Set: set,
    frozenset: frozenset,
}
_UNIONS = (typing.Union, types.UnionType)


def is_record(hint: Any) -> bool:
    """Whether it is a dataclass or a TypedDict."""
    marks = ("__dataclass_fields__", "__required_keys__")
    return isinstance(hint, type) and any(hasattr(hint, mark) for mark in marks)


def shape_of(hint: Any, *, is_text: bool = False, within: tuple[Any, ...] = ()) -> Shape:
    """The shape for `hint`. If `is_text`, the value is a string on the wire whatever its hint."""
    if hint in within:
        raise TypeError(f"{_name(hint)} refers to itself")

    def inner(part: Any) -> Shape:
        return shape_of(part, is_text=is_text, within=(*within, hint))

    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return _annotated(inner(parts[0]), parts[1:])
    if origin in _UNIONS:
        return shape.union([inner(part) for part in parts])
    if isinstance(hint, typing.NewType):
        return inner(hint.__supertype__)
    if type(hint).__name__ == "TypeAliasType":
        return inner(hint.__value__)
    if origin is Literal or isinstance(hint, enum.EnumMeta):
        choice = shape.choice(parts or hint)
        if not is_text or choice.schema.get("type") == "string":
            return choice
    elif isinstance(hint, abc.Hashable) and (known := (_TEXT if is_text else _SIMPLE).get(hint)):
        return known
    elif is_text:
        pass
    elif origin is tuple:
        if parts and parts[-1] is not ...:
            return shape.row([inner(part) for part in parts])
        return shape.array(inner(parts[0] if parts else Any), tuple)
    elif isinstance(origin, type) and origin in _ARRAYS:
        item = inner(parts[0] if parts else Any)
        if _ARRAYS[origin] is list or item.schema.get("type", "object") not in ("object", "array"):
            return shape.array(item, _ARRAYS[origin])
    elif origin in (dict, abc.Mapping, abc.MutableMapping):
        if not parts or parts[0] is str:
            return shape.mapping(inner(parts[1] if parts else Any))
    elif is_record(hint):
        return _record(hint, inner)
    where = "text, so the hint must be str, int, float or a choice of strings" if is_text else None
    raise TypeError(
        f"{_name(hint)} is not supported" + (f": the value is {where}" if where else "")
    )


def with_default(declared: Shape, default: Any) -> Shape:
    """Shows a default in the schema, where it is one that a client could have sent."""
    try:
        shown = plain(default)
        fits = shown is not None and declared.convert(shown) is not ABSENT
    except shape.Unfit:
        fits = False
    return declared.showing(default=shown) if fits and _is_json(shown) else declared


def _is_json(value: Any) -> bool:
    try:
        encode_result(0, value)
    except (TypeError, ValueError):
        return False
    return True


def _name(hint: Any) -> str:
    return hint.__name__ if isinstance(hint, type) and not get_args(hint) else repr(hint)


def _annotated(declared: Shape, notes: tuple[Any, ...]) -> Shape:
    for note in notes:
        if isinstance(note, str):
            declared = declared.showing(description=note)
        elif isinstance(note, _Bounds):
            declared = shape.bounded(declared, note.least, note.most, isinstance(note, Length))
        else:
            # It may be another library's constraint, which would then go unchecked.
            raise TypeError(f"Annotated takes a description, Range or Length, not {note!r}")
    return declared


def _record(hint: Any, inner: abc.Callable[[Any], Shape]) -> Shape:
    hints = typing.get_type_hints(hint, include_extras=True)
    fields = []
    if hasattr(hint, "__required_keys__"):
        for name, part in hints.items():
            # With postponed annotations, `__required_keys__` does not know of these marks.
            mark = getattr(get_origin(part), "_name", None)
            if mark in ("Required", "NotRequired"):
                fields.append((name, inner(get_args(part)[0]), mark == "Required"))
            else:
                fields.append((name, inner(part), name in hint.__required_keys__))
        return shape.record(fields)

    import dataclasses

    for field in dataclasses.fields(hint):
        if field.init:
            declared, has_default = (
                inner(hints[field.name]),
                field.default is not dataclasses.MISSING,
            )
            is_required = not has_default and field.default_factory is dataclasses.MISSING
            shown = with_default(declared, field.default) if has_default else declared
            fields.append((field.name, shown, is_required))
    return shape.record(fields, hint)
