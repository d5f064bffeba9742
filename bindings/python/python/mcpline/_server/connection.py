"""One connection of a server: the Rust engine, the lock around it, and the calls in flight.

No function of the program's ever runs under the lock. A deferred call is only noted, and run once
the engine has returned. For a function that must answer from inside the engine, the lock is let go;
what others want of the engine meanwhile goes into the backlog.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, BinaryIO, TypeAlias

from .._native import Engine
from .._streams import write_all
from . import stdio
from .asking import INVALID_PARAMS, Asker, Request
from .call import Call
from .content import Part
from .entry import Entry, Pending

# The engine's ticket for a deferred request, and the index that its entry had.
Place: TypeAlias = tuple[int, int]
RunPlain: TypeAlias = Callable[[Entry, dict[str, Any]], list[Part] | Pending]


class Connection:
    """The engine calls the methods from `write` on, and the runner those before."""

    def __init__(self, server: object, offers: list[str], entries: list[Entry]) -> None:
        self.backlog: list[Callable[[Engine], object]] = []
        self.asker = Asker(self)
        self.client: dict[str, Any] = {}
        """What the last `initialize` said of the client."""
        self.started: list[tuple[Call, Pending | None]] = []
        """The calls that the engine has deferred, for the runner to take."""
        self.calls_with_handle = 0
        """How many functions that take a `Call` have yet to return, cancelled or not."""
        self.run_plain: RunPlain = Entry.run
        self.output: BinaryIO
        self.failure: Exception | None = None
        """Why the output cannot be written. The server then stops."""
        self.on_failure: Callable[[], object] = lambda: None
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._is_busy = False
        self._calls: dict[int, Call] = {}
        self._engine: Engine | None = Engine(server, offers, entries, self)

    def use(self, work: Callable[[Engine], Any]) -> Any:
        """Does `work` with the engine: now if that is free, and otherwise as soon as it is."""
        with self._lock:
            if (engine := self._engine) is None:
                return None
            if self._is_busy:
                return self.backlog.append(work)
            try:
                self._is_busy = True
                return work(engine)
            finally:
                try:
                    self._work_off(engine)
                finally:
                    self._is_busy = False

    def _work_off(self, engine: Engine) -> None:
        # The list grows while it is walked.
        for work in self.backlog:
            try:
                work(engine)
            except Exception as error:
                # Whoever wanted it done has gone on.
                stdio.report_exception(error)
        self.backlog.clear()

    def feed(self, data: bytes, offset: int, defers_all: bool) -> int:
        """Serves requests until one is deferred. Gives the offset reached. No data is the end."""
        reached = self.use(lambda engine: engine.feed(data, offset, defers_all))
        if not data:
            reason = "the input ended before the client answered"
            self.use(lambda _: self.asker.end(list(self._calls.values()), reason))
        return len(data) if reached is None else int(reached)

    def finish(self, call: Call, parts: list[Part]) -> None:
        """Takes the reply of a call whose function has returned."""

        def work(_: Engine) -> None:
            self.calls_with_handle -= call._entry.takes_call and call._reply is None
            call._is_over, call._reply = True, parts
            self.asker.withdraw_all(call, "the call has ended")
            self.answer(call, parts)

        self.use(work)

    def answer(self, call: Call, parts: list[Part]) -> None:
        """Answers the request that waits for a call, if one does. Only from within `use`."""
        if place := call._place:
            call._place = None
            self.use(lambda engine: self._send_reply(engine, call._entry, place, parts))

    def _send_reply(self, engine: Engine, entry: Entry, place: Place, parts: list[Part]) -> None:
        try:
            engine.finish(entry, place, parts)
        finally:
            self._calls.pop(place[0], None)
            if not self._calls:
                self._changed.notify_all()

    def send(self, line: bytes) -> None:
        """Writes a line of our own between two of the engine's."""
        self.use(lambda _: self.write(line))

    def abandon(self, call: Call, is_told: bool = True) -> None:
        """Tells a function that its reply is no longer wanted. Only from within `use`."""
        call._place, call._is_over = None, True
        call.cancelled.set()
        if call._stop_task:
            call._stop_task()
        self.asker.withdraw_all(call, "the call was cancelled", is_told)

    def wait_for_calls(self, timeout: float) -> bool:
        """Says whether nothing more is owed, or can be sent."""
        with self._lock:
            return self._changed.wait_for(lambda: not self._calls or bool(self.failure), timeout)

    def close(self) -> None:
        with self._lock:
            # The engine refers to this connection, in a cycle that the collector cannot see.
            self._engine = None
            self._abandon_all()
            self.asker.end([], "the server has stopped")

    def _abandon_all(self) -> None:
        while self._calls:
            self.abandon(self._calls.popitem()[1], is_told=False)
        self._changed.notify_all()

    def write(self, data: bytes) -> None:
        if self.failure is None:
            try:
                write_all(self.output, data)
            except Exception as error:
                self.failure = error
                self._changed.notify_all()
                self.on_failure()

    def run_now(self, entry: Entry, given: dict[str, Any]) -> list[Part] | Pending:
        try:
            self._lock.release()
            return self.run_plain(entry, given)
        finally:
            self._lock.acquire()

    def start(
        self,
        entry: Entry,
        given: dict[str, Any],
        place: Place,
        described: tuple[Any, ...] | None,
        pending: Pending | None,
    ) -> None:
        """Notes a deferred request: a new call, or the retry of one that is parked."""
        request = Request(*described) if described else None
        if request and not request.has_valid_answers():
            self._refuse(entry, place, "inputResponses must map each key to a result")
        elif request is None or request.state is None:
            self._calls[place[0]] = fresh = Call(self, entry, given, place, request)
            self.calls_with_handle += entry.takes_call
            self.started.append((fresh, pending))
        elif call := self.asker.unpark(request, entry, given):
            self._calls[place[0]] = call
            self.asker.resume(call, place, request)
            if call._reply is not None:
                self.answer(call, call._reply)
        else:
            self._refuse(entry, place, "requestState is not valid for this request, or has expired")

    def _refuse(self, entry: Entry, place: Place, reason: str) -> None:
        parts: list[Part] = [("refuse", INVALID_PARAMS, reason, None)]
        self.use(lambda engine: engine.finish(entry, place, parts))

    def cancel(self, ticket: int) -> None:
        if call := self._calls.pop(ticket, None):
            self.abandon(call)
        self._changed.notify_all()

    def restart(self, client: dict[str, Any]) -> None:
        self.client, self.asker.is_initialized = client, False
        self._abandon_all()

    def note_initialized(self) -> None:
        self.asker.is_initialized = True
        for call in list(self._calls.values()):
            self.asker.send_wanted(call)

    def take_answer(self, id: object, response: dict[str, Any]) -> None:
        self.asker.take_response(id, response)

    def report(self, fault: str) -> None:
        stdio.report(f"mcpline: bad line: {fault}")
