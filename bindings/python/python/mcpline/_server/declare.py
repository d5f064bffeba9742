"""The server that a program declares."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar, overload

from .._native import check_entry
from .entry import Entry
from .serve import Loop

_F = TypeVar("_F", bound=Callable[..., Any])


class Server:
    """An MCP server on standard input and output, for clients of every revision.

    A plain function runs on the main thread, one call at a time. One that takes a `Call` gets a
    thread of its own, and an `async` one a task, so that other requests are served meanwhile.

    Args:
        instructions: Tells the model how to use the server.
        revisions: The oldest and the newest revision to speak.
        line_limit: The most bytes kept of a request.
        output_limit: The most bytes of a reply. Neither limit takes memory until it is used.
    """

    def __init__(
        self,
        name: str,
        version: str = "0",
        *,
        title: str = "",
        instructions: str = "",
        revisions: tuple[str, str] | None = None,
        line_limit: int = 64 << 20,
        output_limit: int = 256 << 20,
    ) -> None:
        self.name, self.version, self.title, self.instructions = name, version, title, instructions
        self.revisions, self.line_limit, self.output_limit = revisions, line_limit, output_limit
        self._entries: dict[tuple[str, str], Entry] = {}
        self._is_running = False

    @overload
    def tool(self, function: _F, /) -> _F: ...
    @overload
    def tool(
        self,
        function: None = None,
        /,
        *,
        name: str | None = None,
        title: str = "",
        description: str | None = None,
        annotations: dict[str, Any] | None = None,
    ) -> Callable[[_F], _F]: ...
    def tool(
        self,
        function: _F | None = None,
        /,
        *,
        name: str | None = None,
        title: str = "",
        description: str | None = None,
        annotations: dict[str, Any] | None = None,
    ) -> _F | Callable[[_F], _F]:
        """Declares a tool. Its schema comes from the function's type hints and docstring."""

        def declare(function: _F) -> _F:
            self._add(Entry("tool", function, name, title, description, annotations=annotations))
            return function

        return declare if function is None else declare(_callable(function))

    def resource(
        self,
        uri: str,
        *,
        name: str | None = None,
        title: str = "",
        description: str | None = None,
        mime_type: str = "",
    ) -> Callable[[_F], _F]:
        """Declares a resource or, if `uri` has variables, a template.

        `{name}` matches one or more characters other than `/`, `?` and `#`, and `{+name}` one or
        more of any. The function gets them percent-decoded, so they may hold `/` and `..`.
        """
        if not isinstance(uri, str):
            raise TypeError('a resource needs its URI: @server.resource("scheme://...")')

        def declare(function: _F) -> _F:
            self._add(Entry("resource", function, name, title, description, uri, mime_type))
            return function

        return declare

    @overload
    def prompt(self, function: _F, /) -> _F: ...
    @overload
    def prompt(
        self,
        function: None = None,
        /,
        *,
        name: str | None = None,
        title: str = "",
        description: str | None = None,
    ) -> Callable[[_F], _F]: ...
    def prompt(
        self,
        function: _F | None = None,
        /,
        *,
        name: str | None = None,
        title: str = "",
        description: str | None = None,
    ) -> _F | Callable[[_F], _F]:
        """Declares a prompt. The function returns one message, or a list of them."""

        def declare(function: _F) -> _F:
            self._add(Entry("prompt", function, name, title, description))
            return function

        return declare if function is None else declare(_callable(function))

    def run(self, input: BinaryIO | None = None, output: BinaryIO | None = None) -> None:
        """Serves until the input has ended and every call is answered.

        With no streams it takes over standard input and output for the rest of the process:
        whatever is printed goes to standard error, and whatever is read finds nothing.
        """
        if any(entry.is_async for entry in self._entries.values()):
            import asyncio

            asyncio.run(self.run_async(input, output))
        else:
            with self._loop(input, output) as loop:
                loop.run()

    async def run_async(
        self, input: BinaryIO | None = None, output: BinaryIO | None = None
    ) -> None:
        """`run`, on the event loop that is running."""
        with self._loop(input, output) as loop:
            await loop.run_async()

    def _loop(self, input: BinaryIO | None, output: BinaryIO | None) -> Loop:
        self._is_running = True
        return Loop(self, list(self._entries.values()), input, output)

    def _add(self, entry: Entry) -> None:
        key = (entry.kind, entry.uri or entry.name)
        if self._is_running:
            raise RuntimeError(f"{key[0]} `{key[1]}` must be declared before the server first runs")
        if key in self._entries:
            raise ValueError(f"{key[0]} `{key[1]}` is declared twice")
        check_entry(entry)
        self._entries[key] = entry

    def __repr__(self) -> str:
        names = ", ".join(f"{kind} {name}" for kind, name in self._entries)
        return f"<Server {self.name} {self.version}: {names or 'nothing declared'}>"


def _callable(function: _F) -> _F:
    if not callable(function):
        raise TypeError(f"expected a function, not {function!r}; give a name as name=...")
    return function
