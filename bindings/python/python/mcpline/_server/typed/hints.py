"""Turns type hints into shapes. A hint with no exact form in JSON is a TypeError."""

from __future__ import annotations

import collections.abc as abc
import enum
import re
import sys
import types
import typing
from typing import Annotated, Any, Literal, get_args, get_origin

from ..._native import encode_result
from . import notes, shape
from .plain import plain
from .shape import ABSENT, Field, Schema, Shape


class Use(enum.Enum):
    """What a hint describes."""

    INPUT = "an argument, as JSON"
    TEXT = "an argument that is a string on the wire, whatever its hint"
    OUTPUT = "a result"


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
    bool: shape.BOOLEAN_TEXT,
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
    """Whether it is a dataclass, a TypedDict or a pydantic model."""
    marks = ("__dataclass_fields__", "__required_keys__", "model_fields")
    return isinstance(hint, type) and any(hasattr(hint, mark) for mark in marks)


def whole_schema(declared: Shape) -> Schema:
    """The schema of a shape that is not within another."""
    if f"{__package__}.models" not in sys.modules:
        return declared.schema
    from .models import with_definitions_on_top

    return with_definitions_on_top(declared.schema)


def shape_of(hint: Any, use: Use = Use.INPUT, within: tuple[Any, ...] = ()) -> Shape:
    """The shape for `hint`, which stands `within` those others."""
    if hint in within:
        raise TypeError(f"{_name(hint)} refers to itself")

    def inner(part: Any) -> Shape:
        return shape_of(part, use, (*within, hint))

    origin, parts, is_text = get_origin(hint) or hint, get_args(hint), use is Use.TEXT
    if origin is Annotated:
        return _annotated(parts[0], parts[1:], use, inner)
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
    elif isinstance(origin, type) and (known := _class(hint, origin, use)):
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
        read = _typed_dict if hasattr(hint, "__required_keys__") else _dataclass
        return read(hint, use, (*within, hint))
    reason = ": the value is text, so the hint must be one that a string can spell"
    raise TypeError(f"{_name(hint)} is not supported{reason if is_text else ''}")


def field_of(name: str, hint: Any, default: Any, use: Use, within: tuple[Any, ...] = ()) -> Field:
    """The field for a parameter or an attribute. `default` is ABSENT where it has none."""
    if notes.is_field(default):
        hint, default = Annotated[hint, default], ABSENT
    field = Field(name, shape_of(hint, use, within), default is ABSENT)
    for note in get_args(hint)[1:] if get_origin(hint) is Annotated else ():
        if notes.is_field(note):
            # What is written out is named by its attribute, since pydantic does not write it.
            if isinstance(note.validation_alias, str) and use is not Use.OUTPUT:
                field.key = note.validation_alias
            if field.is_required and not note.is_required():
                field.is_required, field.make_default = False, _default_of(note)
                default = ABSENT if note.default_factory else note.default
    if default is not ABSENT:
        field.shape = _with_default(field.shape, default)
    return field


def _default_of(pydantic_field: Any) -> abc.Callable[[], Any]:
    return lambda: pydantic_field.get_default(call_default_factory=True)


def _with_default(declared: Shape, default: Any) -> Shape:
    """Shows a default in the schema, where it is one that a client could have sent."""
    try:
        shown = plain(default)
        encode_result(0, shown)
        fits = shown is not None and declared.convert(shown) is not ABSENT
    except (shape.Unfit, TypeError, ValueError):
        fits = False
    return declared.showing(default=shown) if fits else declared


def _name(hint: Any) -> str:
    return hint.__name__ if isinstance(hint, type) and not get_args(hint) else repr(hint)


def _by_pydantic(hint: Any, use: Use) -> Shape:
    from . import models

    return models.shape_of(hint, is_text=use is Use.TEXT, is_output=use is Use.OUTPUT)


def _class(hint: Any, origin: type, use: Use) -> Shape | None:
    """The shape of a class that is pydantic's, or that is a string in JSON."""
    if notes.is_pydantics(origin) and not (use is Use.TEXT and is_record(origin)):
        return _by_pydantic(hint, use)
    from . import formats

    return formats.shape_of(origin)


def _annotated(
    base: Any, given: tuple[Any, ...], use: Use, inner: abc.Callable[[Any], Shape]
) -> Shape:
    try:
        return notes.applied(inner(base), given)
    except (TypeError, re.error):
        # Validators, discriminators and the like are left to the library that they come from.
        theirs = [note for note in given if not notes.is_ours(note)]
        is_known = (
            notes.is_pydantics(it) or type(it).__module__ == "annotated_types" for it in theirs
        )
        if not any(map(notes.is_pydantics, theirs)) or not all(is_known):
            raise
    for note in theirs:
        base = Annotated[base, note]
    return notes.applied(_by_pydantic(base, use), filter(notes.is_ours, given))


def _typed_dict(hint: Any, use: Use, within: tuple[Any, ...]) -> Shape:
    fields = []
    for name, part in typing.get_type_hints(hint, include_extras=True).items():
        # With postponed annotations, `__required_keys__` does not know of these marks.
        mark = getattr(get_origin(part), "_name", None)
        is_marked = mark in ("Required", "NotRequired")
        is_required = mark == "Required" if is_marked else name in hint.__required_keys__
        declared = shape_of(get_args(part)[0] if is_marked else part, use, within)
        fields.append(Field(name, declared, is_required))
    return shape.record(fields)


def _dataclass(hint: Any, use: Use, within: tuple[Any, ...]) -> Shape:
    """An argument has what the constructor needs, and a result what the instance holds."""
    import dataclasses

    hints = typing.get_type_hints(hint, include_extras=True)
    held, fields = dataclasses.fields(hint), []
    for name, member in hint.__dataclass_fields__.items():
        part = hints[name]
        if isinstance(part, dataclasses.InitVar):
            # One with a default is the program's own business, which no client may set.
            if use is Use.OUTPUT or member.default is not dataclasses.MISSING:
                continue
            part = part.type
        elif member not in held:
            continue
        elif not member.init:
            # No client sends it, so its hint need not be one that has a schema.
            if use is Use.OUTPUT:
                fields.append(Field(name, shape.ANY, False))
            continue
        default = ABSENT if member.default is dataclasses.MISSING else member.default
        fields.append(field_of(name, part, default, use, within))
        fields[-1].is_required &= member.default_factory is dataclasses.MISSING
    return shape.record(fields, None if use is Use.OUTPUT else hint)
