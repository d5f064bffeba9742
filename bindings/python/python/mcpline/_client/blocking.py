"""The blocking client."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .._errors import ClosedError, Error, TimedOutError
from .._native import ClientEvent
from . import base
from .base import Ask, BaseClient, Object, OnProgress, Operation, Params
from .connection import Pending, Request
from .listening import Change, Watch
from .results import CallToolResult, objects
from .spool import Output

if TYPE_CHECKING:
    from typing_extensions import Self

# How often a call looks at its cancel flag.
_HEARTBEAT = 0.025

_Inbox = queue.SimpleQueue[ClientEvent | Exception]
_Events = queue.SimpleQueue[tuple[ClientEvent, Exception | None] | None]


class Changes:
    """The changes of one `Client.listen`. Iterating waits for each, until the subscription ends."""

    def __init__(self, watch: Watch, inbox: _Inbox) -> None:
        self._watch, self._inbox = watch, inbox

    def __iter__(self) -> Iterator[Change]:
        while not self._watch.is_over and (change := self._watch.take(self._inbox.get())):
            yield change

    def get(self, timeout: float | None = None) -> Change:
        """The next change. Raises `TimedOutError` if none comes within `timeout` seconds."""
        try:
            change = not self._watch.is_over and self._watch.take(self._inbox.get(timeout=timeout))
        except queue.Empty:
            raise TimedOutError("nothing has changed") from None
        if not change:
            raise ClosedError("the subscription has ended")
        return change


class Client(BaseClient):
    """A blocking client, for use in `with`. Several threads may make calls at once.

    `on_progress` runs in the caller's thread; `on_event` and `on_ask` may run in another. A call
    is cancelled on the server when its time runs out, when its `cancel_flag` is set, and when
    anything is raised while it waits: by `on_progress`, or by Ctrl-C.
    """

    _events: _Events | None = None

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
                if base.unwrap(inbox.get()).kind == "ready":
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
        """Calls a tool. If the tool itself fails, nothing is raised: see the result's `is_error`.

        With `output`, a path or a binary file, the content is written there and not kept in memory.
        """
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
        """Reads a resource's contents: into `output`, a path or a binary file, if that is given."""
        request = Request("resources/read", {"uri": uri}, timeout, output=output)
        return objects(self._run(base.call(request), on_progress, cancel_flag), "contents")

    def get_prompt(
        self, name: str, arguments: dict[str, str] | None = None, *, timeout: float | None = None
    ) -> Object:
        """A prompt's `messages`, and perhaps its `description`."""
        return self.request("prompts/get", base.named(name, arguments), timeout=timeout)

    def complete(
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
        return base.suggestions(self.request("completion/complete", params, timeout=timeout))

    @contextlib.contextmanager
    def listen(
        self,
        *,
        tools: bool = False,
        prompts: bool = False,
        resources: bool = False,
        uris: Iterable[str] = (),
    ) -> Iterator[Changes]:
        """Subscribes to changes of these lists, and of the resources at `uris`, in any revision.

        The block is entered once the server has accepted. If the server does not announce changes
        to a list, none arrive; if it does not for one of `uris`, `UnsupportedError` is raised.
        """
        inbox, lists = _Inbox(), {"tools": tools, "prompts": prompts, "resources": resources}
        watch = Watch(self._connection, lists, uris, inbox.put)
        try:
            self._run(watch.begin())
            if watch.stream:
                watch.accept(base.unwrap(inbox.get()))
            yield Changes(watch, inbox)
        finally:
            with contextlib.suppress(Error):
                self._run(watch.end())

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
        call = Pending(request, on_progress is not None, inbox.put)
        try:
            self._connection.start(call)
            while True:
                if cancel_flag and cancel_flag.is_set() and not call.is_cancelled:
                    self._connection.cancel(call)
                try:
                    outcome = inbox.get(timeout=_HEARTBEAT if cancel_flag else None)
                except queue.Empty:
                    continue
                if (event := base.unwrap(outcome)).kind == "ended":
                    return event
                is_wanted = not (call.is_overdue or (cancel_flag and cancel_flag.is_set()))
                if on_progress and event.kind == "progress" and is_wanted:
                    on_progress(base.progress_of(event))
        finally:
            self._connection.cancel(call)

    def _post(self, event: ClientEvent, error: Exception | None) -> None:
        if events := self._events:
            events.put((event, error))

    def _serve(self, events: _Events) -> None:
        """Runs the handlers apart from the reader, so that they may be slow, or make calls."""
        for event, flaw in iter(events.get, None):
            try:
                result = self._handle(event, flaw)
            except Exception as error:
                self._conclude(event, None, error)
            else:
                self._conclude(event, result, None)
