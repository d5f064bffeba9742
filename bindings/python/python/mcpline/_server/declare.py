"""The server that a program declares."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypedDict, TypeVar, overload

from .._errors import NotFoundError
from . import labels
from .connection import Connection
from .entry import Entry
from .kinds import Completer, Prompt, Resource, Tool
from .runner import Runner

if TYPE_CHECKING:
    import asyncio

    from typing_extensions import Unpack

    from .._client.transport import Link, Transport

_F = TypeVar("_F", bound=Callable[..., Any])
_Icons = Sequence[str | dict[str, Any]]

_LISTS = {"tools": "tool", "resources": "resource", "prompts": "prompt"}


# A decorator that works both with and without parentheses has two overloads, which share these.
class _PromptOptions(TypedDict, total=False):
    name: str | None
    title: str
    description: str | None
    icons: _Icons | None


class _ToolOptions(_PromptOptions, total=False):
    annotations: dict[str, Any] | None
    meta: dict[str, Any] | None
    input_schema: dict[str, Any] | None
    output_schema: dict[str, Any] | type[Any] | None
    structured_output: bool | None


class Server:
    """An MCP server, for clients of every revision. Declare its functions, and call `run`.

    A plain `def` function runs on the main thread, one call at a time. One that takes a `Call`
    gets a thread of its own, and an `async` one a task, so that other requests are served
    meanwhile. Tools, resources and prompts may be added and removed while it runs, from any thread.

    Args:
        instructions: Tells the model how to use the server.
        icons: Each a URI, or a dict with `src` and perhaps `mimeType`, `sizes` and `theme`.
        extensions: The settings of each extension that the server supports, by its identifier.
        offers: The capabilities to declare although their lists start empty. A client learns of
            capabilities only once, so name here each kind whose first item you will add later.
        subscriptions: Whether to declare `listChanged` and `subscribe`, and to announce changes.
        guard_paths: True refuses a URI template's variable that, taken as a path, would leave its
            folder, such as `../secret`. False allows it. Unset, it is allowed with a warning.
        revisions: The oldest and the newest protocol revision to speak.
        line_limit: The longest request, in bytes.
        output_limit: The longest reply, in bytes. Neither limit takes memory until it is used.
    """

    def __init__(
        self,
        name: str,
        version: str = "0",
        *,
        title: str = "",
        instructions: str = "",
        icons: _Icons | None = None,
        extensions: dict[str, dict[str, Any]] | None = None,
        offers: Iterable[Literal["tools", "resources", "prompts"]] = (),
        subscriptions: bool = True,
        guard_paths: bool | None = None,
        revisions: tuple[str, str] | None = None,
        line_limit: int = 64 << 20,
        output_limit: int = 256 << 20,
    ) -> None:
        self.name, self.version, self.title, self.instructions = name, version, title, instructions
        self.revisions, self.line_limit, self.output_limit = revisions, line_limit, output_limit
        self._icons = labels.icons(icons)
        self._extensions = labels.json_object("extensions", extensions)
        if not all(isinstance(it, dict) for it in (self._extensions or {}).values()):
            raise TypeError("the settings of each extension must be a dict")
        if unknown := (offers := set(offers)) - _LISTS.keys():
            raise ValueError(f"offers takes a list of {', '.join(_LISTS)}; not {min(unknown)!r}")
        self._offers = {_LISTS[it] for it in offers}
        self._has_subscriptions, self._guard_paths = subscriptions, guard_paths
        self._lock = threading.RLock()
        self._entries: dict[tuple[str, str], Entry] = {}
        # Each connection, and the kinds of entry that it has declared to its client.
        self._connections: dict[Connection, set[str]] = {}

    @overload
    def tool(self, function: _F, /, **options: Unpack[_ToolOptions]) -> _F: ...
    @overload
    def tool(
        self, function: None = None, /, **options: Unpack[_ToolOptions]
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
        icons: _Icons | None = None,
        meta: dict[str, Any] | None = None,
        input_schema: dict[str, Any] | None = None,
        output_schema: dict[str, Any] | type[Any] | None = None,
        structured_output: bool | None = None,
    ) -> _F | Callable[[_F], _F]:
        """Declares a tool. Its schemas come from the function's type hints and docstring.

        Args:
            annotations: Hints for the host, such as `{"readOnlyHint": True}`.
            meta: The tool's `_meta`.
            input_schema: A JSON Schema in place of the hints'. The function gets the arguments by
                name, and may take `**arguments`.
            output_schema: A JSON Schema, or a class, in place of the return type.
            structured_output: True gives any return type an output schema, and wraps a value that
                is not an object as `{"result": value}`. False sends no `structuredContent`.
        """
        options = (annotations, meta, input_schema, output_schema, structured_output)

        def declare(function: _F) -> _F:
            self._add(Tool(function, name, title, description, icons, *options))
            return function

        return declare if function is None else declare(function)

    def resource(
        self,
        uri: str,
        *,
        name: str | None = None,
        title: str = "",
        description: str | None = None,
        mime_type: str = "",
        annotations: dict[str, Any] | None = None,
        icons: _Icons | None = None,
        meta: dict[str, Any] | None = None,
        guard_paths: bool | None = None,
    ) -> Callable[[_F], _F]:
        """Declares a resource or, if `uri` has variables, a resource template.

        `{name}` matches characters other than `/`, `?` and `#`, and `{+name}` any. The function
        gets them percent-decoded, so either may hold `/`.

        Args:
            annotations: Its `audience`, `priority` and `lastModified`.
            meta: The `_meta` of the resource, and of its contents.
            guard_paths: The server's option of this name, for this template alone.
        """
        if not isinstance(uri, str):
            raise TypeError('a resource needs its URI: @server.resource("scheme://...")')
        guard = self._guard_paths if guard_paths is None else guard_paths
        options = (uri, mime_type, annotations, meta, guard)

        def declare(function: _F) -> _F:
            self._add(Resource(function, name, title, description, icons, *options))
            return function

        return declare

    @overload
    def prompt(self, function: _F, /, **options: Unpack[_PromptOptions]) -> _F: ...
    @overload
    def prompt(
        self, function: None = None, /, **options: Unpack[_PromptOptions]
    ) -> Callable[[_F], _F]: ...
    def prompt(
        self,
        function: _F | None = None,
        /,
        *,
        name: str | None = None,
        title: str = "",
        description: str | None = None,
        icons: _Icons | None = None,
    ) -> _F | Callable[[_F], _F]:
        """Declares a prompt. The function returns one message, or a list of them."""

        def declare(function: _F) -> _F:
            self._add(Prompt(function, name, title, description, icons))
            return function

        return declare if function is None else declare(function)

    def completion(self, function: _F, /) -> _F:
        """Declares the function that takes a `Completion`, and returns the values to suggest."""
        self._add(Completer(function, "completion", "", "", None))
        return function

    def remove_tool(self, name: str) -> None:
        """Takes a tool off the list. Its calls that are under way go on."""
        self._remove("tool", name)

    def remove_resource(self, uri: str) -> None:
        """Takes a resource or a template off its list."""
        self._remove("resource", uri)

    def remove_prompt(self, name: str) -> None:
        """Takes a prompt off the list."""
        self._remove("prompt", name)

    def resource_updated(self, uri: str) -> None:
        """Tells the clients that have subscribed to a resource that its contents have changed."""
        with self._lock:
            for connection in self._connections:
                connection.use(lambda engine: engine.resource_updated(uri))

    def run(self, input: BinaryIO | None = None, output: BinaryIO | None = None) -> None:
        """Serves until the input has ended and every call is answered.

        With no streams it takes over standard input and output for the rest of the process:
        whatever is printed goes to standard error, and whatever is read finds nothing.
        """
        with self._runner(input, output) as runner:
            runner.run(any(entry.is_async for entry in list(self._entries.values())))

    async def run_async(
        self, input: BinaryIO | None = None, output: BinaryIO | None = None
    ) -> None:
        """Does what `run` does, on the event loop that is already running."""
        with self._runner(input, output) as runner:
            await runner.run_async()

    def open(self) -> Link:
        """Serves one client in this process. `Client(server)` calls it; you need not."""
        from .local import LocalLink

        return LocalLink(self.run)

    def _on_loop(self, loop: asyncio.AbstractEventLoop) -> Transport:
        """What `AsyncClient` opens in place of the server itself."""
        from .local import OnLoop

        return OnLoop(self.run_async, loop)

    def __repr__(self) -> str:
        names = ", ".join(f"{kind} {name}" for kind, name in self._entries)
        return f"<Server {self.name} {self.version}: {names or 'nothing declared'}>"

    @contextlib.contextmanager
    def _runner(self, input: BinaryIO | None, output: BinaryIO | None) -> Iterator[Runner]:
        with self._lock:
            kinds = self._offers | {kind for kind, _ in self._entries}
            connection = Connection(self, sorted(kinds), list(self._entries.values()))
            runner = Runner(connection, input, output)
            self._connections[connection] = kinds
        try:
            yield runner
        finally:
            with self._lock:
                del self._connections[connection]

    def _add(self, entry: Entry) -> None:
        kind, name = key = (entry.kind, entry.uri or entry.name)
        with self._lock:
            if key in self._entries:
                raise ValueError(f"{kind} `{name}` is declared twice")
            # A client learns what a server offers only once, when it connects.
            if not all(kind in kinds for kinds in self._connections.values()):
                option = "" if kind == "completion" else f', or pass offers=["{kind}s"]'
                raise RuntimeError(f"declare the first {kind} before the server runs{option}")
            self._entries[key] = entry
            for connection in self._connections:
                connection.use(lambda engine: engine.add(entry))

    def _remove(self, kind: str, name: str) -> None:
        with self._lock:
            if (entry := self._entries.pop((kind, name), None)) is None:
                raise NotFoundError(f"there is no {kind} `{name}`")
            self._offers.add(kind)
            for connection in self._connections:
                connection.use(lambda engine: engine.remove(entry))
