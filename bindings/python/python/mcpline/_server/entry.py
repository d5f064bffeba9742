"""One declared function: what the crate lists, and how a call of it becomes a reply."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from .._errors import NotFoundError, RpcError, ToolError
from .._native import Declaration
from . import docstring, labels, stdio
from .asking import INVALID_PARAMS, MissingCapability
from .call import Call
from .content import Part
from .signature import Signature
from .typed import hints
from .typed.plain import plain
from .typed.shape import ABSENT, Field, Schema, Shape, Unfit


class Pending:
    """What a function has returned that must be awaited before there is a reply."""

    def __init__(self, awaitable: Awaitable[Any]) -> None:
        self.awaitable = awaitable

    def close(self) -> None:
        """Gives it up unstarted, without Python's warning that it was never awaited."""
        if inspect.iscoroutine(self.awaitable):
            self.awaitable.close()


class BadArgument(Exception):
    """An argument does not have its parameter's shape."""


class Entry:
    """What all `kinds` of entry share. `Declaration` reads the public attributes."""

    kind: str
    uri = mime_type = ""
    input_schema: Schema | None = None
    output_schema: Schema | None = None
    annotations: dict[str, Any] | None = None
    meta: dict[str, Any] | None = None
    variables: list[str] = []
    params: list[tuple[str, str, bool]] = []
    _input: Shape
    _to_parts: Callable[[Any], list[Part]]

    def __init__(
        self,
        function: Callable[..., Any],
        name: str | None,
        title: str,
        description: str | None,
        icons: Iterable[object] | None,
        *options: Any,
    ) -> None:
        if not callable(function):
            raise TypeError(f"expected a function, not {function!r}; give a name as name=...")
        self._function, self._signature = function, Signature(function)
        self.name = (self._signature.name or "") if name is None else name
        self.title = title
        summary, self._described = docstring.split(self._signature.docstring or "")
        self.description = summary if description is None else description
        self.is_async = self._signature.is_async
        self._call_parameter: str | None = None
        try:
            if self._signature.is_generator:
                raise TypeError("a generator cannot be served; return its items")
            self.icons = labels.icons(icons)
            self._declare(*options)
        except (TypeError, NameError) as error:
            raise TypeError(f"{self.kind} `{self.name}`: {error}") from None
        self.takes_call = self._call_parameter is not None
        self.is_deferred = self.is_async or self.takes_call
        self.declaration = Declaration(self)

    def _declare(self, *options: Any, **_: Any) -> None:
        """Reads the signature, and the options that only this kind of entry has."""

    def _fields(self, use: hints.Use, has_schema: bool = False) -> list[Field]:
        """The parameters but for the `Call`. Beside a given schema they need no hints."""
        fields = []
        for parameter in self._signature.parameters():
            name = parameter.name
            if has_schema and parameter.kind is parameter.VAR_KEYWORD:
                continue
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(f"parameter `{name}` cannot be passed by name")
            if (hint := self._signature.hint(parameter)) is ABSENT and not has_schema:
                raise TypeError(f"parameter `{name}` has no type hint; `Any` takes any JSON")
            if hint in (Call, Call | None):
                self._call_parameter = name
                continue
            default = ABSENT if parameter.default is parameter.empty else parameter.default
            try:
                field = hints.field_of(name, Any if hint is ABSENT else hint, default, use)
            except TypeError as error:
                raise TypeError(f"parameter `{name}`: {error}") from None
            if name in self._described and "description" not in field.shape.schema:
                field.shape = field.shape.showing(description=self._described[name])
            fields.append(field)
        return fields

    def run(self, given: dict[str, Any], call: Call | None = None) -> list[Part] | Pending:
        """Calls the function. Whatever it raises costs only this call, but for Ctrl-C."""
        try:
            try:
                arguments = self._input.convert(given)
            except Unfit as unfit:
                raise BadArgument(
                    f"{'argument' if unfit.path else 'the arguments'} {unfit}"
                ) from None
            if self._call_parameter:
                arguments[self._call_parameter] = call
            value = self._function(**arguments)
            if type(value) is not str and inspect.isawaitable(value):
                return Pending(value)
            return self._to_parts(value)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return self.failure(error)

    async def reply_to(self, value: Awaitable[Any]) -> list[Part]:
        import asyncio

        try:
            return self._to_parts(await value)
        except (KeyboardInterrupt, asyncio.CancelledError):
            raise
        except BaseException as error:
            return self.failure(error)

    def failure(self, error: BaseException) -> list[Part]:
        if isinstance(error, BadArgument):
            # From a tool it is a result, so that the model sees it and can correct itself.
            is_tool = self.kind == "tool"
            return [
                ("fail", str(error)) if is_tool else ("refuse", INVALID_PARAMS, str(error), None)
            ]
        if isinstance(error, NotFoundError) and self.kind == "resource":
            return [("not_found",)]
        if isinstance(error, MissingCapability):
            return [("require", error.needed)]
        try:
            if isinstance(error, RpcError):
                return [("refuse", error.code, error.message, plain(error.data))]
            if isinstance(error, ToolError):
                return [("fail", str(error))]
            stdio.report_exception(error)
            return [("fail", f"{type(error).__name__}: {error}".removesuffix(": "))]
        except Exception:
            return [("fail", type(error).__name__)]
