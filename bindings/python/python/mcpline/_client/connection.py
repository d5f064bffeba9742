"""One session over one link, shared by every thread or task that makes calls.

A thread reads and another writes, so the client always reads whatever its output is doing. The
session is used under one lock. No thread keeps time: whoever waits for a call wakes at the
session's deadline, and polls.
"""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from .._errors import ClosedError, Fault
from .._native import ClientEvent, ClientSession, Raw, Sequel
from .spool import Output, Spool
from .transport import Link, Transport

if TYPE_CHECKING:
    from .._native import Piece

# How long the last output has to go out, and the reader to end, when a link is closed.
_LINGER = 0.25


@dataclass(frozen=True)
class Request:
    method: str
    params: dict[str, Any] | Raw | None = None
    timeout: float | None = None
    output: Output | None = None
    following: Sequel | None = None
    responses: dict[str, Any] | None = None


class Delivery(NamedTuple):
    """An event, and the exception to raise for it."""

    event: ClientEvent
    error: Exception | None

    def unwrap(self) -> ClientEvent:
        if self.error:
            raise self.error
        return self.event


Deliver = Callable[[Delivery], None]


class Connection:
    """`deliver` functions are called under the lock, and must only pass the event on."""

    def __init__(
        self,
        transport: Transport,
        session: ClientSession,
        line_limit: int,
        lossy: bool,
        deliver_rest: Deliver,
    ) -> None:
        self._transport, self._session, self._deliver_rest = transport, session, deliver_rest
        self._line_limit, self._lossy = line_limit, lossy
        self._lock = threading.RLock()
        self._link: Link | None = None
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._calls: dict[int | None, tuple[Deliver, Output | None]] = {}
        self._opener: Deliver | None = None
        self._fate = "the client is not open"
        self._cause: Exception | None = None
        self.description: dict[str, Any] = {}
        self.revision: str | None = None

    def open(self, deliver: Deliver) -> None:
        """Opens a link. `deliver` then gets "ready", "closed", or "restart" to open another."""
        self.close()
        spool = Spool(self._line_limit, self._lossy)
        try:
            link = self._transport.open()
        except OSError as error:
            spool.close()
            raise ClosedError(f"cannot open {self._transport!r}: {error}") from error
        with self._lock:
            if self._threads:
                self._session.reconnect()
            self._link, self._opener, self._outbox = link, deliver, queue.SimpleQueue()
            self._threads = [
                threading.Thread(target=_write, args=(link, self._outbox), daemon=True),
                threading.Thread(target=self._read, args=(link, spool), daemon=True),
            ]
            for thread in self._threads:
                thread.start()
            self.poll()

    def close(self) -> None:
        with self._lock:
            link, self._link = self._link, None
            if link is None:
                return
            if self._session.revision or self._opener:
                self._end("the client is closed", None)
            self._outbox.put(b"")
        writer, reader = self._threads
        writer.join(_LINGER)
        link.close()
        reader.join(_LINGER)

    def start(self, request: Request, wants_progress: bool, deliver: Deliver) -> int:
        """Sends a request. `deliver` gets its progress, and then its end."""

        def send(session: ClientSession) -> int:
            id = session.request(
                request.method,
                request.params,
                now=time.monotonic(),
                timeout=request.timeout,
                progress=wants_progress,
                following=request.following,
                responses=request.responses,
            )
            self._calls[id] = (deliver, request.output)
            return id

        id: int = self.use(send)
        return id

    def cancel(self, id: int) -> None:
        with self._lock:
            if self._session.cancel(id):
                self.poll()

    def use(self, work: Callable[[ClientSession], Any]) -> Any:
        """Runs `work` on the session, and sends what that wrote."""
        with self._lock:
            if self._session.revision is None:
                raise self._closed()
            try:
                return work(self._session)
            finally:
                self.poll()

    def patience(self) -> float | None:
        """How long a caller may wait before it must poll."""
        with self._lock:
            deadline = self._session.deadline
        if deadline is None:
            return None
        return min(max(deadline - time.monotonic(), 0.001), threading.TIMEOUT_MAX)

    def poll(self) -> None:
        with self._lock:
            for event in self._session.poll(time.monotonic()):
                self._route(event, event.error)
            if output := self._session.take_output():
                self._outbox.put(output)

    def _route(self, event: ClientEvent, error: Exception | None) -> None:
        if isinstance(error, ClosedError) or (isinstance(error, Fault) and error.kind == "cut_off"):
            error = self._closed()
        if event.kind == "ended":
            deliver = self._calls.pop(event.id)[0]
        elif event.kind in ("progress", "listening"):
            deliver = self._calls[event.id][0]
        elif event.kind == "described":
            self.description = event.value or {}
            return
        elif event.kind in ("ready", "restart", "closed") and self._opener:
            deliver, self._opener, self.revision = self._opener, None, self._session.revision
        else:
            deliver = self._deliver_rest
        deliver(Delivery(event, error))

    def _closed(self) -> ClosedError:
        error = ClosedError(self._fate)
        error.__cause__ = self._cause
        return error

    def _end(self, fate: str, cause: Exception | None) -> None:
        self._fate, self._cause = fate, cause
        self._session.end_input()
        self.poll()

    def _read(self, link: Link, spool: Spool) -> None:
        cause = None
        try:
            # A link that has been closed is still read, so that its server can finish.
            while data := link.read():
                self._receive(link, spool, data)
        except Exception as error:
            cause = error
        fate = f"the server {link.fate() or 'closed the connection'}"
        fate = f"the link failed: {cause}" if cause else fate
        with self._lock:
            if link is self._link:
                self._fate, self._cause = fate, cause
                self._receive(link, spool, b"")
                self._end(fate, cause)
        spool.close()

    def _receive(self, link: Link, spool: Spool, data: bytes) -> None:
        with self._lock:
            if link is not self._link:
                return
            active = any(output is not None for _, output in self._calls.values())
            for item, pieces in spool.lines(data, active):
                for event in self._session.receive(item):
                    self._route(event, event.error or self._settle(event, pieces, spool))
                # What a line calls for must be written before the next is received.
                self.poll()

    def _settle(self, event: ClientEvent, pieces: list[Piece], spool: Spool) -> Exception | None:
        if event.kind == "ended" and event.value is not None:
            try:
                spool.settle(event.value, pieces, self._calls[event.id][1])
            except Exception as error:
                return error
        return None


def _write(link: Link, outbox: queue.SimpleQueue[bytes]) -> None:
    try:
        for data in iter(outbox.get, b""):
            link.write(data)
    except Exception:
        # The server no longer reads. The end of its output, or a timeout, tells each call so.
        for _ in iter(outbox.get, b""):
            pass
