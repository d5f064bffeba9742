"""The asyncio client."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
from typing import TYPE_CHECKING, Any

from .._native import ClientEvent
from . import base
from .base import Ask, BaseClient, Object, OnProgress, Operation, Params
from .connection import Deliver, Delivery, Request
from .results import CallToolResult, objects
from .spool import Output

if TYPE_CHECKING:
    from typing_extensions import Self

# Further calls wait for their turn. The session has room for twice as many.
_MOST_IN_FLIGHT = 128


async def _resolved(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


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
        self._turns = asyncio.Semaphore(_MOST_IN_FLIGHT)
        self._handlers: dict[asyncio.Task[None], ClientEvent] = {}
        opening = None
        try:
            while True:
                inbox, deliver = self._inbox()
                opening = self._loop.run_in_executor(None, self._connection.open, deliver)
                await asyncio.shield(opening)
                if (await self._next(inbox)).kind == "ready":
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
        """Calls a tool. With `output`, a path or a binary file, its content goes there."""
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
        """A resource's contents. With `output`, a path or a binary file, they go there."""
        request = Request("resources/read", {"uri": uri}, timeout, output=output)
        return objects(await self._run(base.call(request), on_progress), "contents")

    async def get_prompt(
        self, name: str, arguments: dict[str, str] | None = None, *, timeout: float | None = None
    ) -> Object:
        """A prompt's `messages`, and perhaps its `description`."""
        return await self.request("prompts/get", base.named(name, arguments), timeout=timeout)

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
        async with self._turns if self._loop else contextlib.nullcontext():
            inbox, deliver = self._inbox()
            id = self._connection.start(request, on_progress is not None, deliver)
            try:
                while (event := await self._next(inbox)).kind != "ended":
                    if on_progress and event.kind == "progress":
                        await _resolved(on_progress(base.progress_of(event)))
                return event
            finally:
                self._connection.cancel(id)

    def _inbox(self) -> tuple[asyncio.Queue[Delivery | None], Deliver]:
        inbox: asyncio.Queue[Delivery | None] = asyncio.Queue()
        return inbox, lambda delivery: self._soon(inbox.put_nowait, delivery)

    async def _next(self, inbox: asyncio.Queue[Delivery | None]) -> ClientEvent:
        loop = asyncio.get_running_loop()
        while True:
            patience = self._connection.patience()
            alarm = None if patience is None else loop.call_later(patience, inbox.put_nowait, None)
            try:
                if delivery := await inbox.get():
                    return delivery.unwrap()
            finally:
                if alarm:
                    alarm.cancel()
            self._connection.poll()

    def _soon(self, take: Deliver, delivery: Delivery) -> None:
        # A loop that has closed has nobody left to tell.
        if loop := self._loop:
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(take, delivery)

    def _post(self, delivery: Delivery) -> None:
        self._soon(self._start_handler, delivery)

    def _start_handler(self, delivery: Delivery) -> None:
        if delivery.event.kind == "withdrawn":
            self._withdraw(delivery.event.id)
        task = asyncio.create_task(self._serve(delivery))
        self._handlers[task] = delivery.event
        task.add_done_callback(self._handlers.pop)

    def _withdraw(self, ask: int | None) -> None:
        """Cancels the work on one of the server's requests, or on all."""
        for task, event in self._handlers.items():
            if event.kind == "asked" and ask in (None, event.id):
                task.cancel()

    async def _serve(self, delivery: Delivery) -> None:
        try:
            result = await _resolved(self._handle(delivery))
        except Exception as error:
            self._conclude(delivery.event, None, error)
        else:
            self._conclude(delivery.event, result, None)
