"""Hints that only pydantic understands. This is imported only once a program has used one."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter, ValidationError

from . import schema
from .shape import ABSENT, Schema, Shape, Unfit

_DEFINITIONS = "#/$defs/"
# The keywords whose values are data, and those that map names to schemas.
_DATA = {"const", "default", "enum", "examples"}
_MAPS = {"$defs", "dependentSchemas", "patternProperties", "properties"}


def shape_of(hint: Any, *, is_text: bool, is_output: bool) -> Shape:
    """Pydantic makes the value. The schema is checked first, so that nothing is coerced."""
    try:
        adapter = TypeAdapter(hint)
        described = adapter.json_schema(mode="serialization" if is_output else "validation")
    except Exception as error:
        raise TypeError(f"pydantic cannot describe it: {error}") from None
    # A model that refers to itself is only a reference, and a tool's schema needs its type.
    checker = schema.shape_of(_walk(schema.resolved(described, described), _with_items))

    def convert(value: Any) -> Any:
        if not is_text and (value := checker.convert(value)) is ABSENT:
            return ABSENT
        try:
            if is_text:
                return adapter.validate_python(value)
            return value if is_output else adapter.validate_json(json.dumps(value))
        except ValidationError as error:
            flaw = error.errors()[0]
            path = "".join(f"[{it}]" if isinstance(it, int) else f".{it}" for it in flaw["loc"])
            raise Unfit(f"is not valid: {flaw['msg']}", path) from None

    return Shape(checker.schema, checker.words, convert)


def with_definitions_on_top(whole: Schema) -> Schema:
    """Gathers the `$defs` of the models within a schema at its root, where references look."""
    gathered: Schema = {}

    def gather(part: Schema) -> Schema:
        own = part.get("$defs", {})
        if any(gathered.get(name, it) != it for name, it in own.items()):
            part = _renamed(part, f"_{len(gathered)}")
        gathered.update(part.get("$defs", {}))
        return {key: it for key, it in part.items() if key != "$defs"}

    whole = _walk(whole, gather)
    return {**whole, "$defs": gathered} if gathered else whole


def _renamed(whole: Schema, suffix: str) -> Schema:
    """Two parameters may have different models of the same name."""

    def rename(part: Schema) -> Schema:
        if part.get("$ref", "").startswith(_DEFINITIONS):
            part["$ref"] += suffix
        if mapping := part.get("discriminator", {}).get("mapping"):
            mapping.update({tag: it + suffix for tag, it in mapping.items() if isinstance(it, str)})
        return part

    whole = _walk(whole, rename)
    return {**whole, "$defs": {name + suffix: it for name, it in whole["$defs"].items()}}


def _with_items(part: Schema) -> Schema:
    """Some hosts refuse the schema of an array that has no `items`."""
    if part.get("type") == "array" and "items" not in part:
        part["items"] = {"anyOf": part["prefixItems"]} if part.get("prefixItems") else {}
    return part


def _walk(part: Any, change: Callable[[Schema], Schema]) -> Any:
    """A copy of a schema in which each subschema has passed through `change`, innermost first."""
    if isinstance(part, list):
        return [_walk(item, change) for item in part]
    if not isinstance(part, dict):
        return part
    copy = dict(part)
    for key, value in part.items():
        if key in _MAPS:
            copy[key] = {name: _walk(it, change) for name, it in value.items()}
        elif key == "discriminator":
            copy[key] = json.loads(json.dumps(value))
        elif key not in _DATA:
            copy[key] = _walk(value, change)
    return change(copy)
