"""The kinds of entry: what each makes of its function's parameters, and of what it returns."""

from __future__ import annotations

import re
import typing
from typing import Any

from .._errors import NotFoundError, ToolError
from . import content, labels
from .call import Call
from .content import Blob, Content, Part, Result
from .entry import Entry
from .typed import hints, shape
from .typed.hints import Use
from .typed.plain import plain
from .typed.shape import ABSENT, Field, Schema, Shape, Unfit


class Tool(Entry):
    kind = "tool"

    def _declare(
        self,
        annotations: object,
        meta: object,
        input_schema: object,
        output_schema: object,
        structured_output: bool | None,
    ) -> None:
        given = labels.json_object("input_schema", input_schema)
        fields = self._fields(Use.INPUT, has_schema=given is not None)
        self._input = shape.record(fields) if given is None else self._checked_by(given, fields)
        self.input_schema = hints.whole_schema(self._input) if given is None else given
        self._is_wrapped = False
        if structured_output is False and output_schema is None:
            self._to_parts = content.unstructured_parts
        elif (found := self._output_schema(output_schema, bool(structured_output))) is None:
            self._to_parts = content.tool_parts
        else:
            from .typed import schema

            self.output_schema, self._output = found, schema.shape_of(found)
            self._to_parts = self._checked_parts
        self.meta = labels.json_object("meta", meta)
        self.annotations = labels.tool_annotations(self.name, annotations)
        labels.check_tool_name(self.name)

    def _checked_by(self, input_schema: Schema, fields: list[Field]) -> Shape:
        """The schema checks the arguments, and then any hints convert theirs."""
        from .typed import schema

        whole, named = schema.shape_of(input_schema), shape.record(fields)
        takes_rest = any(it.kind is it.VAR_KEYWORD for it in self._signature.parameters())
        keys = {field.key for field in fields}
        if not takes_rest and (lost := input_schema.get("properties", {}).keys() - keys):
            raise TypeError(f"the function has no parameter `{min(lost)}`, nor `**arguments`")

        def convert(given: Any) -> Any:
            if (given := whole.convert(given)) is ABSENT:
                raise Unfit("do not fit the tool's schema")
            rest = {key: it for key, it in given.items() if takes_rest and key not in keys}
            return rest | named.convert(given)

        return Shape(input_schema, whole.words, convert)

    def _output_schema(self, given: object, is_wanted: bool) -> Schema | None:
        if isinstance(given, dict):
            return labels.json_object("output_schema", given)
        hint = self._signature.return_hint() if given is None else given
        if hint is ABSENT or _may_be_content(hint):
            if is_wanted:
                raise TypeError("structured_output needs a return type, or an output_schema")
            return None
        try:
            output = hints.shape_of(hint, Use.OUTPUT)
        except TypeError as error:
            raise TypeError(f"the return type: {error}") from None
        is_object = output.schema.get("type") == "object"
        if is_wanted and not is_object:
            self._is_wrapped, output = True, shape.record([Field("result", output, True)])
        is_declared = is_wanted or given is not None or (is_object and hints.is_record(hint))
        return hints.whole_schema(output) if is_declared else None

    def _checked_parts(self, value: object) -> list[Part]:
        if not isinstance(value, Result):
            text = value if self._is_wrapped and isinstance(value, str) else ()
            value = Result(text, structured={"result": value} if self._is_wrapped else value)
        structured = plain(value.structured)
        try:
            structured = structured if value.is_error else self._output.read(structured, "result")
        except Unfit as unfit:
            raise ToolError(f"the tool broke its output schema: {unfit}") from None
        return content.result_parts(value, structured)


def _may_be_content(hint: Any) -> bool:
    return hint in (Blob, Content, Result) or any(map(_may_be_content, typing.get_args(hint)))


class Resource(Entry):
    kind = "resource"

    def _declare(
        self, uri: str, mime_type: str, annotations: object, meta: object, guard_paths: bool | None
    ) -> None:
        self.uri, self.mime_type = uri, mime_type
        self.variables = re.findall(r"\{\+?([^{}]*)\}", uri) if "{" in uri else []
        self.annotations = labels.resource_annotations(annotations)
        self.meta = labels.json_object("meta", meta)
        fields = self._fields(Use.TEXT)
        keys, required = {it.key for it in fields}, {it.key for it in fields if it.is_required}
        if unmatched := (set(self.variables) - keys) | (required - set(self.variables)):
            raise TypeError(f"`{min(unmatched)}` must be both a parameter and a URI variable")
        self._input = _guarded(shape.record(fields)) if guard_paths else shape.record(fields)
        self._to_parts = self._parts_with_meta if self.meta else content.resource_parts
        free = [it.key for it in fields if it.key in self.variables and _is_free_text(it.shape)]
        if guard_paths is None and free:
            labels.warn(
                f"resource {uri}: a client can make `{free[0]}` a path such as ../../secret. "
                "Pass guard_paths=True to refuse those, or guard_paths=False to allow them"
            )

    def _parts_with_meta(self, value: object) -> list[Part]:
        return content.with_meta(content.resource_parts(value), self.mime_type, self.meta or {})


def _is_free_text(declared: Shape) -> bool:
    schema = declared.schema
    is_free = "enum" not in schema and schema.get("format") in (None, "path")
    is_text = schema.get("type") == "string" and is_free
    return is_text or any(map(_is_free_text, declared.members))


def _guarded(variables: Shape) -> Shape:
    def convert(given: dict[str, str]) -> Any:
        if any(map(_escapes, given.values())):
            raise NotFoundError
        return variables.convert(given)

    return Shape(variables.schema, variables.words, convert)


def _escapes(path: str) -> bool:
    """Whether `path`, joined to a folder on any system, could name something outside it."""
    steps, depth = path.replace("\\", "/").split("/"), 0
    for step in steps:
        depth += -1 if step == ".." else step not in ("", ".")
        if depth < 0:
            return True
    has_drive = path[1:2] == ":" and path[0].isascii() and path[0].isalpha()
    return has_drive or path.startswith(("/", "\\")) or "\0" in path


class Prompt(Entry):
    kind = "prompt"

    def _declare(self) -> None:
        fields = self._fields(Use.TEXT)
        self._input, self._to_parts = shape.record(fields), content.prompt_parts
        self.params = [
            (it.key, it.shape.schema.get("description", ""), it.is_required) for it in fields
        ]


class Completion:
    """A request for the values that an argument might take, given what the user has typed."""

    def __init__(self, params: dict[str, Any]) -> None:
        is_prompt = params["ref"]["type"] == "ref/prompt"
        self.prompt: str | None = params["ref"]["name"] if is_prompt else None
        """The name of the prompt whose argument it is, or None."""
        self.template: str | None = None if is_prompt else params["ref"]["uri"]
        """The URI template whose variable it is, or None."""
        self.argument: str = params["argument"]["name"]
        """The name of the argument or the variable."""
        self.value: str = params["argument"]["value"]
        """What the user has typed so far."""
        self.context: dict[str, str] = (
            _CONTEXT.convert(params).get("context", {}).get("arguments", {})
        )
        """The other arguments that the user has already given."""

    def __repr__(self) -> str:
        return f"<Completion {self.prompt or self.template}: {self.argument}={self.value!r}>"


_CONTEXT = shape.record(
    [
        Field(
            "context", shape.record([Field("arguments", shape.mapping(shape.STRING), False)]), False
        )
    ]
)


class Completer(Entry):
    kind = "completion"

    def _declare(self) -> None:
        names = []
        for parameter in self._signature.parameters():
            if self._signature.hint(parameter) is Call:
                self._call_parameter = parameter.name
            else:
                names.append(parameter.name)
        if len(names) != 1:
            raise TypeError("the function must take one `Completion`")
        self._input = Shape({}, "", lambda params: {names[0]: Completion(params)})
        self._to_parts = content.completion_parts
