"""One declared function: what the crate lists, and how a call of it becomes a reply."""

from __future__ import annotations

import inspect
import re
import typing
from collections.abc import Callable
from typing import Any, Literal

from .._errors import NotFoundError, ToolError
from . import content, docstring, hints, shape
from .content import Blob, Content, Part
from .serve import Call
from .shape import Shape, Unfit

_INVALID_PARAMS = -32602
_PARTS = {
    "tool": content.tool_parts,
    "resource": content.resource_parts,
    "prompt": content.prompt_parts,
}


class BadArgument(Exception):
    """An argument does not have its parameter's shape."""


class Entry:
    """The native module reads these attributes; see `Entry` and `Handler` there."""

    def __init__(
        self,
        kind: Literal["tool", "resource", "prompt"],
        function: Callable[..., Any],
        name: str | None,
        title: str,
        description: str | None,
        uri: str = "",
        mime_type: str = "",
        annotations: dict[str, Any] | None = None,
    ) -> None:
        self.kind, self.function, self.title = kind, function, title
        self.uri, self.mime_type, self.annotations = uri, mime_type, annotations
        self.name: str = function.__name__ if name is None else name
        summary, described = docstring.split(inspect.getdoc(function) or "")
        self.description = summary if description is None else description
        self.variables: list[str] = re.findall(r"\{\+?([^{}]*)\}", uri) if "{" in uri else []
        self.is_async = inspect.iscoroutinefunction(function)
        self.call_parameter: str | None = None
        self._to_parts = _PARTS[kind]
        self._output: Shape | None = None
        try:
            fields = self._read_signature(described)
        except (TypeError, NameError) as error:
            raise TypeError(f"{kind} `{self.name}`: {error}") from None
        self._input = shape.record(fields)
        self.is_deferred = self.is_async or self.call_parameter is not None
        self.input_schema = self._input.schema if kind == "tool" else None
        self.output_schema = self._output and self._output.schema
        self.params = [(key, it.schema.get("description", ""), must) for key, it, must in fields]

    def _read_signature(self, described: dict[str, str]) -> list[tuple[str, Shape, bool]]:
        function = self.function
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("a generator cannot be served; return its items")
        hinted = typing.get_type_hints(function, include_extras=True)
        fields = []
        for name, parameter in inspect.signature(function).parameters.items():
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(f"parameter `{name}` cannot be passed by name")
            if name not in hinted:
                raise TypeError(f"parameter `{name}` has no type hint; `Any` takes any JSON")
            if hinted[name] is Call:
                self.call_parameter = name
                continue
            try:
                declared = hints.shape_of(hinted[name], is_text=self.kind != "tool")
            except TypeError as error:
                raise TypeError(f"parameter `{name}`: {error}") from None
            if name in described and "description" not in declared.schema:
                declared = declared.showing(description=described[name])
            is_required = parameter.default is parameter.empty
            shown = declared if is_required else hints.with_default(declared, parameter.default)
            fields.append((name, shown, is_required))
        if self.kind == "resource":
            names, required = {it[0] for it in fields}, {it[0] for it in fields if it[2]}
            if unmatched := (set(self.variables) - names) | (required - set(self.variables)):
                raise TypeError(f"`{min(unmatched)}` must be both a parameter and a URI variable")
        if self.kind == "tool" and not _may_be_content(returned := hinted.get("return", Any)):
            try:
                output = hints.shape_of(returned)
            except TypeError as error:
                raise TypeError(f"the return type: {error}") from None
            self._output = output if hints.is_record(returned) else None
        return fields

    def run(self, given: dict[str, Any], call: Call | None = None) -> list[Part]:
        try:
            return self._reply(self.function(**self._arguments(given, call)))
        except (Exception, SystemExit) as error:
            return self.failure(error)

    async def run_async(self, given: dict[str, Any], call: Call) -> list[Part]:
        try:
            return self._reply(await self.function(**self._arguments(given, call)))
        except (Exception, SystemExit) as error:
            return self.failure(error)

    def _arguments(self, given: dict[str, Any], call: Call | None) -> dict[str, Any]:
        try:
            arguments: dict[str, Any] = self._input.convert(given)
        except Unfit as unfit:
            raise BadArgument(f"argument {unfit}") from None
        if self.call_parameter:
            arguments[self.call_parameter] = call
        return arguments

    def _reply(self, value: object) -> list[Part]:
        if self._output:
            value = content.plain(value)
            self._output.read(value, "result")
        return self._to_parts(value)

    def failure(self, error: BaseException) -> list[Part]:
        if isinstance(error, BadArgument):
            # From a tool it is a result, so that the model sees it and can correct itself.
            text = str(error)
            return [("fail", text) if self.kind == "tool" else ("refuse", _INVALID_PARAMS, text)]
        if isinstance(error, NotFoundError) and self.kind == "resource":
            return [("not_found",)]
        if isinstance(error, ToolError):
            return [("fail", str(error))]
        if isinstance(error, Unfit):
            return [("fail", f"the tool broke its output schema: {error}")]
        import traceback

        traceback.print_exception(error)
        try:
            return [("fail", f"{type(error).__name__}: {error}".removesuffix(": "))]
        except Exception:
            return [("fail", type(error).__name__)]


def _may_be_content(hint: Any) -> bool:
    return hint in (Blob, Content) or any(map(_may_be_content, typing.get_args(hint)))
