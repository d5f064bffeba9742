"""Reads the signature of anything callable: a function, a method, a partial or an instance."""

from __future__ import annotations

import functools
import inspect
import sys
import types
import typing
from collections.abc import Callable
from typing import Any

from .typed.shape import ABSENT


class Signature:
    """What a callable says about itself, through any partials and decorators around it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._bound: set[str] = set()
        self._inner: Any = function
        self.name: str | None = None
        self.docstring: str | None = None
        while True:
            self._note(self._inner)
            if isinstance(self._inner, functools.partial):
                self._bound.update(self._inner.keywords)
                self._inner = self._inner.func
            elif hasattr(self._inner, "__wrapped__"):
                self._inner = self._inner.__wrapped__
            elif not (inspect.isroutine(self._inner) or inspect.isclass(self._inner)):
                self._inner = type(self._inner).__call__
            else:
                break

    def _note(self, layer: Any) -> None:
        """Takes the name and the docstring of the outermost layer that has its own."""
        if isinstance(layer, functools.partial) and not hasattr(layer, "__name__"):
            return
        self.name = self.name or getattr(layer, "__name__", type(layer).__name__)
        # A `__call__` with none of its own would inherit that of `type`.
        if layer.__doc__ or getattr(layer, "__name__", "") != "__call__":
            self.docstring = self.docstring or inspect.getdoc(layer)

    @property
    def is_async(self) -> bool:
        """Whether calling it surely gives a coroutine. Behind a decorator, only calling tells."""
        function: Any = self._function
        while isinstance(function, functools.partial):
            function = function.func
        return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))

    @property
    def is_generator(self) -> bool:
        function = self._function
        return inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self._function)

    def parameters(self) -> list[inspect.Parameter]:
        """What a partial has bound is the program's choice, and so is not among them."""
        return [it for it in self._signature.parameters.values() if it.name not in self._bound]

    def hint(self, parameter: inspect.Parameter) -> Any:
        """A parameter's type hint, or ABSENT."""
        return self._resolved(parameter.name, parameter.annotation)

    def return_hint(self) -> Any:
        """The return type, or ABSENT."""
        is_class = inspect.isclass(self._inner)
        return ABSENT if is_class else self._resolved("return", self._signature.return_annotation)

    def _resolved(self, name: str, annotation: Any) -> Any:
        # A function made at run time may have hints that its `__signature__` lacks.
        if inspect.isroutine(self._function):
            annotation = getattr(self._function, "__annotations__", {}).get(name, annotation)
        if annotation is inspect.Parameter.empty:
            return ABSENT
        module = sys.modules.get(getattr(self._inner, "__module__", ""))
        names = getattr(self._inner, "__globals__", None) or getattr(module, "__dict__", {})
        holder = types.SimpleNamespace(__annotations__={"hint": annotation})
        return typing.get_type_hints(holder, names, include_extras=True)["hint"]
