"""The asyncio client."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
from collections.abc import AsyncIterator, Callable, Iterable
from typing import TYPE_CHECKING, Any

from .._errors import ClosedError, Error, TimedOutError
from .._native import ClientEvent
from . import base
from .base import Ask, BaseClient, Object, OnProgress, Operation, Params
from .connection import Deliver, Pending, Request
from .listening import Change, Watch
from .results import CallToolResult, objects
from .spool import Output

if TYPE_CHECKING:
    from typing_extensions import Self

_Inbox = asyncio.Queue[ClientEvent | Exception]


async def _resolved(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


class AsyncChanges:
    """The changes of one `AsyncClient.listen`, for `async for`, until the subscription ends."""

    def __init__(self, watch: Watch, inbox: _Inbox) -> None:
        self._watch, self._inbox = watch, inbox

    async def __aiter__(self) -> AsyncIterator[Change]:
        while not self._watch.is_over and (change := self._watch.take(await self._inbox.get())):
            yield change

    async def get(self, timeout: float | None = None) -> Change:
        """The next change. Raises `TimedOutError` if none comes within `timeout` seconds."""
        if not self._watch.is_over:
            try:
                # With no time at all, `wait_for` would not even look.
                limit = timeout if self._inbox.empty() else None
                outcome = await asyncio.wait_for(self._inbox.get(), limit)
            except asyncio.TimeoutError:
                raise TimedOutError("nothing has changed") from None
            if change := self._watch.take(outcome):
                return change
        raise ClosedError("the subscription has ended")


class AsyncClient(BaseClient):
    """An asyncio client, for use in `async with`. Many tasks may make calls at once.

    Callbacks run on the event loop, and may be `async`. A call is cancelled on the server when its
    time runs out, when its task is cancelled, and when `on_progress` raises.
    """

    _loop: asyncio.AbstractEventLoop | None = None

    async def __aenter__(self) -> Self:
        if self._loop:
            raise RuntimeError("the client is open already")
        self._loop = asyncio.get_running_loop()
        # A server in this process shares the event loop, and so the objects that are tied to it.
        if on_loop := getattr(self._transport, "_on_loop", None):
            self._connection.transport = on_loop(self._loop)
        self._handlers: dict[asyncio.Task[None], ClientEvent] = {}
        opening = None
        try:
            while True:
                inbox, deliver = self._inbox()
                opening = self._loop.run_in_executor(None, self._connection.open, deliver)
                await asyncio.shield(opening)
                if base.unwrap(await inbox.get()).kind == "ready":
                    return self
        except BaseException:
            # A thread cannot be cancelled, and the link that it opens must be closed.
            if opening:
                await asyncio.gather(opening, return_exceptions=True)
            await self.close()
            raise

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Fails the calls in flight, ends the link, and waits for the last events to be handled."""
        if self._loop:
            await asyncio.to_thread(self._connection.close)
            self._loop = None
            self._withdraw(None)
            others = self._handlers.keys() - {asyncio.current_task()}
            await asyncio.gather(*others, return_exceptions=True)

    async def list_tools(self, *, timeout: float | None = None) -> list[Object]:
        """The tools, through all pages."""
        return list(await self._run(base.listing("tools/list", timeout)))

    async def list_resources(self, *, timeout: float | None = None) -> list[Object]:
        """The resources, through all pages."""
        return list(await self._run(base.listing("resources/list", timeout)))

    async def list_resource_templates(self, *, timeout: float | None = None) -> list[Object]:
        """The resource templates, through all pages."""
        return list(await self._run(base.listing("resources/templates/list", timeout)))

    async def list_prompts(self, *, timeout: float | None = None) -> list[Object]:
        """The prompts, through all pages."""
        return list(await self._run(base.listing("prompts/list", timeout)))

    async def call_tool(
        self,
        name: str,
        arguments: Params = None,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        output: Output | None = None,
    ) -> CallToolResult:
        """Calls a tool. If the tool itself fails, nothing is raised: see the result's `is_error`.

        With `output`, a path or a binary file, the content is written there and not kept in memory.
        """
        request = Request("tools/call", base.named(name, arguments), timeout, output=output)
        return CallToolResult(await self._run(base.call(request), on_progress))

    async def read_resource(
        self,
        uri: str,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        output: Output | None = None,
    ) -> list[Object]:
        """Reads a resource's contents: into `output`, a path or a binary file, if that is given."""
        request = Request("resources/read", {"uri": uri}, timeout, output=output)
        return objects(await self._run(base.call(request), on_progress), "contents")

    async def get_prompt(
        self, name: str, arguments: dict[str, str] | None = None, *, timeout: float | None = None
    ) -> Object:
        """A prompt's `messages`, and perhaps its `description`."""
        return await self.request("prompts/get", base.named(name, arguments), timeout=timeout)

    async def complete(
        self,
        argument: str,
        value: str = "",
        *,
        prompt: str | None = None,
        template: str | None = None,
        context: dict[str, str] | None = None,
        timeout: float | None = None,
    ) -> list[str]:
        """The values that the server suggests for an argument of a prompt, or of a template."""
        params = base.completion(prompt, template, argument, value, context)
        return base.suggestions(await self.request("completion/complete", params, timeout=timeout))

    @contextlib.asynccontextmanager
    async def listen(
        self,
        *,
        tools: bool = False,
        prompts: bool = False,
        resources: bool = False,
        uris: Iterable[str] = (),
    ) -> AsyncIterator[AsyncChanges]:
        """Subscribes to changes of these lists, and of the resources at `uris`, in any revision.

        The block is entered once the server has accepted. If the server does not announce changes
        to a list, none arrive; if it does not for one of `uris`, `UnsupportedError` is raised.
        """
        inbox, deliver = self._inbox()
        lists = {"tools": tools, "prompts": prompts, "resources": resources}
        watch = Watch(self._connection, lists, uris, deliver)
        try:
            await self._run(watch.begin())
            if watch.stream:
                watch.accept(base.unwrap(await inbox.get()))
            yield AsyncChanges(watch, inbox)
        finally:
            with contextlib.suppress(Error):
                await self._run(watch.end())

    async def request(
        self,
        method: str,
        params: Params = None,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
    ) -> Object:
        """Makes any request, and gives its result."""
        return dict(await self._run(base.call(Request(method, params, timeout)), on_progress))

    async def _run(self, operation: Operation, on_progress: OnProgress = None) -> Any:
        outcome = None
        while True:
            try:
                step = operation.send(outcome)
            except StopIteration as stop:
                return stop.value
            if isinstance(step, Ask):
                outcome = await _resolved(self._ask(step))
            else:
                outcome = await self._call(step, on_progress)

    async def _call(self, request: Request, on_progress: OnProgress) -> ClientEvent:
        inbox, deliver = self._inbox()
        call = Pending(request, on_progress is not None, deliver)
        try:
            self._connection.start(call)
            while (event := base.unwrap(await inbox.get())).kind != "ended":
                if on_progress and event.kind == "progress" and not call.is_overdue:
                    await _resolved(on_progress(base.progress_of(event)))
            return event
        finally:
            self._connection.cancel(call)

    def _inbox(self) -> tuple[_Inbox, Deliver]:
        inbox = _Inbox()
        return inbox, lambda outcome: self._soon(inbox.put_nowait, outcome)

    def _soon(self, take: Callable[..., object], *given: object) -> None:
        # A loop that has closed has nobody left to tell.
        if loop := self._loop:
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(take, *given)

    def _post(self, event: ClientEvent, error: Exception | None) -> None:
        self._soon(self._start_handler, event, error)

    def _start_handler(self, event: ClientEvent, error: Exception | None) -> None:
        if event.kind == "withdrawn":
            self._withdraw(event.id)
        task = asyncio.create_task(self._serve(event, error))
        self._handlers[task] = event
        task.add_done_callback(self._handlers.pop)

    def _withdraw(self, ask: int | None) -> None:
        """Cancels the work on one of the server's requests, or on all."""
        for task, event in self._handlers.items():
            if event.kind == "asked" and ask in (None, event.id):
                task.cancel()

    async def _serve(self, event: ClientEvent, flaw: Exception | None) -> None:
        try:
            result = await _resolved(self._handle(event, flaw))
        except Exception as error:
            self._conclude(event, None, error)
        else:
            self._conclude(event, result, None)
