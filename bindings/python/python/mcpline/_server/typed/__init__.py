"""Type hints as JSON: the schema of a hint, the check of an argument, and the form of a result.

`hints` turns a hint into a `shape`, with the help of `notes` for what `Annotated` adds, `formats`
for the standard library's types that are strings in JSON, and `models` for pydantic's. `schema`
checks a value against a JSON Schema, and `plain` gives a Python value's form in JSON.
"""
