"""Checks a value against a JSON Schema: one given at run time, pydantic's, or a tool's output.

It knows `type`, `enum`, `const`, the bounds on numbers and lengths, `pattern`, `required`,
`properties`, `additionalProperties`, `items`, `prefixItems`, `allOf`, `anyOf`, `oneOf` (as `anyOf`)
and a `$ref` within the schema. It passes over other keywords.
"""

from __future__ import annotations

import contextlib
import re
from typing import Any

from . import shape
from .notes import LIMITS
from .shape import ABSENT, Schema, Shape, Unfit

_TYPES = {
    "null": shape.NULL,
    "boolean": shape.BOOLEAN,
    "string": Shape({}, "a string", lambda it: it if isinstance(it, str) else ABSENT),
    "integer": Shape({}, "an integer", lambda it: it if _is_number(it) and it % 1 == 0 else ABSENT),
    "number": Shape({}, "a number", lambda it: it if _is_number(it) else ABSENT),
    "array": Shape({}, "an array", shape.exactly(list)),
    "object": Shape({}, "an object", shape.exactly(dict)),
}
_LENGTHS = [
    (str, "Length", "characters"),
    (list, "Items", "items"),
    (dict, "Properties", "members"),
]


def shape_of(schema: Schema) -> Shape:
    """Its value is the one given, less any `null` that stands for an optional member."""
    return Shape(schema, _words(schema), lambda value: _conform(schema, value, schema))


def resolved(schema: Any, root: Schema) -> Any:
    """`schema` with the members of what its `$ref` names, if that is within `root`."""
    if not isinstance(schema, dict) or "$ref" not in schema:
        return schema
    rest = {key: it for key, it in schema.items() if key != "$ref"}
    target = _target(schema["$ref"], root)
    return {**target, **rest} if isinstance(target, dict) else rest


def _target(reference: Any, root: Schema) -> Any:
    if not isinstance(reference, str) or reference.partition("/")[0] != "#":
        return True
    target: Any = root
    for step in reference.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        target = target.get(key, True) if isinstance(target, dict) else True
    return target


def _is_number(value: Any) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def _types(schema: Schema) -> list[Shape]:
    named = schema.get("type", [])
    return [_TYPES.get(name, shape.ANY) for name in ([named] if isinstance(named, str) else named)]


def _words(schema: Any) -> str:
    if not isinstance(schema, dict):
        return shape.ANY.words
    if "const" in schema or "enum" in schema:
        return shape.one_of(schema.get("enum") or [schema.get("const")])
    choices = [_words(it) for it in schema.get("anyOf") or schema.get("oneOf") or []]
    words = " or ".join(dict.fromkeys(choices or [it.words for it in _types(schema)]))
    return words or ("as its schema says" if schema else shape.ANY.words)


def _conform(schema: Any, value: Any, root: Schema) -> Any:
    """The value, or ABSENT if it is of another kind. Raises Unfit for a flaw within it."""
    if not isinstance(schema, dict):
        if schema is False:
            raise Unfit("is not allowed")
        return value
    if (types := _types(schema)) and all(it.convert(value) is ABSENT for it in types):
        return ABSENT
    options = [schema["const"]] if "const" in schema else schema.get("enum")
    if options is not None and not any(shape.is_same(value, option) for option in options):
        return ABSENT
    _check_bounds(schema, value)
    if type(value) is dict:
        value = _conform_members(schema, value, root)
    elif type(value) is list and ("items" in schema or "prefixItems" in schema):
        value = _conform_items(schema, value, root)
    for part in [_target(schema.get("$ref"), root), *schema.get("allOf", [])]:
        if (value := _conform(part, value, root)) is ABSENT:
            return ABSENT
    for choices in filter(None, [schema.get("anyOf"), schema.get("oneOf")]):
        if (value := shape.union([_within(it, root) for it in choices]).convert(value)) is ABSENT:
            return ABSENT
    return value


def _within(schema: Any, root: Schema) -> Shape:
    return Shape({}, "", lambda value: _conform(schema, value, root))


def _read(schema: Any, value: Any, root: Schema, step: str) -> Any:
    try:
        if (value := _conform(schema, value, root)) is ABSENT:
            raise Unfit(f"must be {_words(resolved(schema, root))}")
    except Unfit as unfit:
        unfit.path = step + unfit.path
        raise
    return value


def _check_bounds(schema: Schema, value: Any) -> None:
    if _is_number(value):
        for keyword, words, test in LIMITS.values():
            if _is_number(limit := schema.get(keyword)) and not shape.holds(test, value, limit):
                raise Unfit(f"must be a number {words} {limit}")
    for kind, suffix, unit in _LENGTHS:
        if isinstance(value, kind) and isinstance(value, (str, list, dict)):
            if len(value) < (least := schema.get(f"min{suffix}", 0)):
                raise Unfit(f"must have at least {least} {unit}")
            if len(value) > (most := schema.get(f"max{suffix}", len(value))):
                raise Unfit(f"must have at most {most} {unit}")
    if isinstance(value, str) and "pattern" in schema:
        # A pattern may be in a dialect that Python cannot read.
        with contextlib.suppress(re.error):
            if not shape.matches(re.compile(schema["pattern"]), value):
                raise Unfit(f"must match {schema['pattern']}")


def _conform_items(schema: Schema, items: list[Any], root: Schema) -> list[Any]:
    first, rest = schema.get("prefixItems", []), schema.get("items", True)
    return [
        _read(first[index] if index < len(first) else rest, item, root, f"[{index}]")
        for index, item in enumerate(items)
    ]


def _conform_members(schema: Schema, given: dict[str, Any], root: Schema) -> dict[str, Any]:
    named, required = schema.get("properties", {}), schema.get("required", [])
    others = True if "patternProperties" in schema else schema.get("additionalProperties", True)
    for key in required:
        if key not in given:
            raise Unfit(
                f"is missing; it must be {_words(resolved(named.get(key), root))}", f".{key}"
            )
    members = dict(given)
    # Scalars go first, so that the wrong member of a tagged union fails before it is descended.
    for key, value in sorted(given.items(), key=lambda it: isinstance(it[1], (dict, list))):
        try:
            members[key] = _read(named.get(key, others), value, root, f".{key}")
        except Unfit:
            if value is not None or key in required:
                raise
            del members[key]
    return members
