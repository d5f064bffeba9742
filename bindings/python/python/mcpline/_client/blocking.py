"""The blocking client."""

from __future__ import annotations

import queue
import threading
from typing import TYPE_CHECKING, Any

from .._native import ClientEvent
from . import base
from .base import Ask, BaseClient, Object, OnProgress, Operation, Params
from .connection import Delivery, Request
from .results import CallToolResult, objects
from .spool import Output

if TYPE_CHECKING:
    from typing_extensions import Self

# How often a call looks at its cancel flag.
_HEARTBEAT = 0.025

_Inbox = queue.SimpleQueue[Delivery]


class Client(BaseClient):
    """A blocking client, for use in `with`. Several threads may make calls at once.

    `on_progress` runs in the caller's thread; `on_event` and `on_ask` may run in another. A call
    is cancelled on the server when its time runs out, when its `cancel_flag` is set, and when
    anything is raised while it waits: by `on_progress`, or by Ctrl-C.
    """

    _events: queue.SimpleQueue[Delivery | None] | None = None

    def __enter__(self) -> Self:
        if self._events:
            raise RuntimeError("the client is open already")
        self._events = queue.SimpleQueue()
        self._handler = threading.Thread(target=self._serve, args=(self._events,), daemon=True)
        self._handler.start()
        try:
            while True:
                inbox = _Inbox()
                self._connection.open(inbox.put)
                if self._next(inbox).kind == "ready":
                    return self
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Fails the calls in flight, ends the link, and waits for the last events to be handled."""
        self._connection.close()
        events, self._events = self._events, None
        if events:
            events.put(None)
            if self._handler is not threading.current_thread():
                self._handler.join()

    def list_tools(self, *, timeout: float | None = None) -> list[Object]:
        """The tools, through all pages."""
        return list(self._run(base.listing("tools/list", timeout)))

    def list_resources(self, *, timeout: float | None = None) -> list[Object]:
        """The resources, through all pages."""
        return list(self._run(base.listing("resources/list", timeout)))

    def list_resource_templates(self, *, timeout: float | None = None) -> list[Object]:
        """The resource templates, through all pages."""
        return list(self._run(base.listing("resources/templates/list", timeout)))

    def list_prompts(self, *, timeout: float | None = None) -> list[Object]:
        """The prompts, through all pages."""
        return list(self._run(base.listing("prompts/list", timeout)))

    def call_tool(
        self,
        name: str,
        arguments: Params = None,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        cancel_flag: threading.Event | None = None,
        output: Output | None = None,
    ) -> CallToolResult:
        """Calls a tool. With `output`, a path or a binary file, its content goes there."""
        request = Request("tools/call", base.named(name, arguments), timeout, output=output)
        return CallToolResult(self._run(base.call(request), on_progress, cancel_flag))

    def read_resource(
        self,
        uri: str,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        cancel_flag: threading.Event | None = None,
        output: Output | None = None,
    ) -> list[Object]:
        """A resource's contents. With `output`, a path or a binary file, they go there."""
        request = Request("resources/read", {"uri": uri}, timeout, output=output)
        return objects(self._run(base.call(request), on_progress, cancel_flag), "contents")

    def get_prompt(
        self, name: str, arguments: dict[str, str] | None = None, *, timeout: float | None = None
    ) -> Object:
        """A prompt's `messages`, and perhaps its `description`."""
        return self.request("prompts/get", base.named(name, arguments), timeout=timeout)

    def request(
        self,
        method: str,
        params: Params = None,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        cancel_flag: threading.Event | None = None,
    ) -> Object:
        """Makes any request, and gives its result."""
        operation = base.call(Request(method, params, timeout))
        return dict(self._run(operation, on_progress, cancel_flag))

    def _run(
        self,
        operation: Operation,
        on_progress: OnProgress = None,
        cancel_flag: threading.Event | None = None,
    ) -> Any:
        outcome = None
        while True:
            try:
                step = operation.send(outcome)
            except StopIteration as stop:
                return stop.value
            if isinstance(step, Ask):
                outcome = self._ask(step)
            else:
                outcome = self._call(step, on_progress, cancel_flag)

    def _call(
        self, request: Request, on_progress: OnProgress, cancel_flag: threading.Event | None
    ) -> ClientEvent:
        inbox = _Inbox()
        id = self._connection.start(request, on_progress is not None, inbox.put)
        try:
            while (event := self._next(inbox, id, cancel_flag)).kind != "ended":
                if on_progress and event.kind == "progress":
                    on_progress(base.progress_of(event))
            return event
        finally:
            self._connection.cancel(id)

    def _next(
        self, inbox: _Inbox, id: int = 0, cancel_flag: threading.Event | None = None
    ) -> ClientEvent:
        while True:
            patience = self._connection.patience()
            if cancel_flag:
                patience = min(patience or _HEARTBEAT, _HEARTBEAT)
                if cancel_flag.is_set():
                    self._connection.cancel(id)
            try:
                return inbox.get(timeout=patience).unwrap()
            except queue.Empty:
                self._connection.poll()

    def _post(self, delivery: Delivery) -> None:
        if self._events:
            self._events.put(delivery)

    def _serve(self, events: queue.SimpleQueue[Delivery | None]) -> None:
        """Runs the handlers apart from the reader, so that they may be slow, or make calls."""
        while delivery := events.get():
            try:
                result = self._handle(delivery)
            except Exception as error:
                self._conclude(delivery.event, None, error)
            else:
                self._conclude(delivery.event, result, None)
