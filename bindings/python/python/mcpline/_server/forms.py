"""The form of an elicitation: a flat object of strings, numbers, booleans and choices."""

from __future__ import annotations

from typing import Any

from .typed import hints, schema
from .typed.plain import plain
from .typed.shape import Schema, Shape


def form_of(wanted: Any) -> tuple[Schema, Shape]:
    """The `requestedSchema` for a class or a schema, and the shape of the user's answer."""
    if isinstance(wanted, dict):
        return plain(wanted), schema.shape_of(plain(wanted))
    if not hints.is_record(wanted):
        raise TypeError("a form is a dataclass, a TypedDict, a pydantic model or a JSON Schema")
    answer = hints.shape_of(wanted)
    whole = hints.whole_schema(answer)
    fields = {name: _field(name, it, whole) for name, it in whole.get("properties", {}).items()}
    return {"type": "object", "properties": fields, "required": whole.get("required", [])}, answer


def _field(name: str, field: Schema, root: Schema) -> Schema:
    """Forms have no references and no `null`: a field that is optional is left out."""
    choices = [it for it in field.get("anyOf", []) if it.get("type") != "null"]
    if len(choices) == 1:
        field = {**choices[0], **{key: it for key, it in field.items() if key != "anyOf"}}
    field = {key: it for key, it in schema.resolved(field, root).items() if it is not None}
    if field.get("format") not in (None, "date", "date-time", "email", "uri"):
        del field["format"]
    if field.get("type") == "array":
        field["items"] = items = schema.resolved(field["items"], root)
        if items.get("type") == "string" and "enum" in items:
            return field
    elif field.get("type") in ("string", "integer", "number", "boolean"):
        return field
    raise TypeError(f"a form's `{name}` must be a string, a number, a boolean or a list of choices")
