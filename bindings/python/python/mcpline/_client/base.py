"""What the blocking and the asyncio client share: their options, and the steps of each operation.

An operation is a generator. It yields a `Request` and is sent the event that ends it, or yields an
`Ask` and is sent the answer. Each client runs these in its own way of waiting.
"""

from __future__ import annotations

import contextlib
import logging
import os
import random
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from .._errors import ClosedError, InvalidResultError, UnsupportedError
from .._native import VERSION, ClientEvent, ClientSession, Raw
from .connection import Connection, Request
from .results import Progress, objects
from .transport import ChildProcess, Serial, Transport

Object: TypeAlias = dict[str, Any]
Params: TypeAlias = Object | Raw | None
OnProgress: TypeAlias = Callable[[Progress], object] | None

logger = logging.getLogger("mcpline")

_METHOD_NOT_FOUND = -32601
_INTERNAL_ERROR = -32603
_LISTS = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}


class Ask(NamedTuple):
    method: str
    params: Object


Operation: TypeAlias = Generator[Request | Ask, Any, Any]


def call(request: Request) -> Operation:
    """A request with all its rounds of `input_required`. Of a list it gives the first page."""
    while (event := (yield request)).asks is not None:
        responses = {}
        for key, ask in event.asks.items():
            responses[key] = yield Ask(*ask)
        request = replace(request, following=event.sequel, responses=responses or None)
    return event.value


def listing(method: str, timeout: float | None) -> Operation:
    """The items of a list, through all of its pages."""
    items, request = [], Request(method, timeout=timeout)
    while True:
        event = yield request
        items += objects(event.value, _LISTS[method])
        if event.sequel is None:
            return items
        request = replace(request, following=event.sequel)


def named(name: str, arguments: Params) -> Object:
    if not isinstance(arguments, (dict, Raw, type(None))):
        raise TypeError(f"arguments must be a dict, not {type(arguments).__name__}")
    return {"name": name, "arguments": {} if arguments is None else arguments}


def progress_of(event: ClientEvent) -> Progress:
    return Progress(
        event.value.get("progress"), event.value.get("total"), event.value.get("message")
    )


def completion(
    prompt: str | None, template: str | None, argument: str, value: str, context: Object | None
) -> Object:
    """The parameters of `completion/complete`."""
    if (prompt is None) == (template is None):
        raise TypeError("give either a prompt or a template")
    if template is None:
        ref = {"type": "ref/prompt", "name": prompt}
    else:
        ref = {"type": "ref/resource", "uri": template}
    params = {"ref": ref, "argument": {"name": argument, "value": value}}
    return {**params, "context": {"arguments": context}} if context else params


def suggestions(result: Object) -> list[str]:
    completion = result.get("completion")
    values = completion.get("values") if isinstance(completion, dict) else None
    if not isinstance(values, list) or not all(isinstance(it, str) for it in values):
        raise InvalidResultError("the server's result is unusable: `values` is no list of strings")
    return values


def unwrap(outcome: ClientEvent | Exception) -> ClientEvent:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _transport_for(given: Transport | Sequence[str | os.PathLike[str]]) -> Transport:
    if isinstance(given, str) and given.lower().startswith(("http://", "https://")):
        from .http.transport import Http

        return Http(given)
    return ChildProcess(given) if isinstance(given, Sequence) else given


class BaseClient:
    def __init__(
        self,
        transport: Transport | Sequence[str | os.PathLike[str]],
        *,
        name: str = "mcpline",
        version: str = VERSION,
        revision: str | None = None,
        timeout: float = 60.0,
        probe_timeout: float = 2.0,
        line_limit: int = 64 << 20,
        lossy: bool = False,
        log_level: str | None = None,
        capabilities: Object | None = None,
        on_ask: Callable[[str, Object], Any] | None = None,
        on_event: Callable[[ClientEvent], object] | None = None,
    ) -> None:
        """Sets up a client. Entering it as a context manager opens the connection.

        Args:
            transport: How to reach the server. A list is the command of a `ChildProcess`, a string
                the URL for `Http`, and a `Server` runs in this process.
            revision: The one revision to speak. By default, the newest that the server does.
            timeout: The seconds that a request may take unless it says otherwise.
            probe_timeout: How long to wait for `server/discover` before trying `initialize`.
            line_limit: The most bytes of a line that are held in memory.
            lossy: Reads a lone surrogate, such as `\\ud800`, as U+FFFD instead of raising.
            log_level: Asks for log messages of this level and above.
            capabilities: What the server may ask for, such as `{"elicitation": {}}`, and any
                `extensions`.
            on_ask: Answers the server's requests: given the method and params, returns the result.
            on_event: Is called with each log message, other notification and line of noise.
        """
        session = ClientSession(
            name,
            version,
            capabilities=capabilities,
            revision=revision,
            log_level=log_level,
            timeout=timeout,
            probe_timeout=probe_timeout,
            output_limit=max(line_limit, 64 << 20),
            lossy=lossy,
            # A device may still be answering a host that has died.
            first_id=random.SystemRandom().randrange(10**8, 10**9)
            if isinstance(transport, Serial)
            else 1,
        )
        self._transport = _transport_for(transport)
        self._connection = Connection(
            self._transport, session, timeout, line_limit, lossy, self._post
        )
        self._on_ask, self._on_event = on_ask, on_event

    @property
    def revision(self) -> str | None:
        """The revision that the connection was opened in."""
        return self._connection.revision

    @property
    def description(self) -> Object:
        """The server's result for `initialize` or `server/discover`."""
        return self._connection.description

    def notify(self, method: str, params: Params = None) -> None:
        """Queues a notification."""
        self._connection.use(lambda session: session.notify(method, params))

    def set_log_level(self, level: str) -> None:
        """Asks for log messages of `level` and above, from the next request on."""
        self._connection.use(lambda session: session.set_log_level(level))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._transport!r}, {self.revision or 'not open'}>"

    def _post(self, event: ClientEvent, error: Exception | None) -> None:
        """Passes on an event that belongs to no call."""
        raise NotImplementedError

    def _ask(self, ask: Ask) -> Any:
        if self._on_ask is None:
            raise UnsupportedError(f"the server asks for {ask.method}, and there is no on_ask")
        return self._on_ask(*ask)

    def _handle(self, event: ClientEvent, error: Exception | None) -> Any:
        """Runs the application's handler for an event that belongs to no call."""
        if event.kind == "asked":
            if error:
                raise error
            return self._ask(Ask(event.method or "", event.value))
        if event.kind == "stray":
            logger.info("stray line: %r", event.value)
        return self._on_event and self._on_event(event)

    def _conclude(self, event: ClientEvent, result: Any, error: Exception | None) -> None:
        """Gives the server what a handler returned or raised, if it waits for that."""
        ask = event.id if event.kind == "asked" else None
        if ask is not None and error is None:
            try:
                self._connection.use(lambda session: session.answer(ask, result))
            except ClosedError:
                return
            except Exception as unsendable:
                error = unsendable
        if error is None:
            return
        logger.error("the handler of %r failed", event, exc_info=error)
        if ask is not None:
            code = _INTERNAL_ERROR if self._on_ask else _METHOD_NOT_FOUND
            with contextlib.suppress(ClosedError):
                self._connection.use(lambda session: session.refuse(ask, code))
