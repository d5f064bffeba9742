"""One session over one link, shared by every thread or task that makes calls.

Three threads serve it. One reads and one writes, so the client always reads whatever its output is
doing. The third, the *clerk*, keeps time and carries out the commands that callers queue. The
reader and the clerk use the session under one lock. Callers never touch it: Ctrl-C can strike the
main thread between any two steps, and putting a command in a queue is a single one.
"""

from __future__ import annotations

import collections
import contextlib
import math
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from .._errors import CancelledError, ClosedError, Fault
from .._native import ClientEvent, ClientSession, Message, Raw, Sequel
from .failure import unwrapped
from .spool import Output, Spool
from .transport import Link, Transport

if TYPE_CHECKING:
    from .._native import Piece
    from .listening import Watch

# The session has room for this many calls. Further ones wait for their turn.
_MOST_IN_FLIGHT = 256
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


# These are called under the lock, and must only pass on what they are given.
Deliver: TypeAlias = Callable[[ClientEvent | Exception], None]
DeliverRest: TypeAlias = Callable[[ClientEvent, Exception | None], None]
_Commands: TypeAlias = queue.SimpleQueue[Callable[[], object] | None]


class Pending:
    """A request that has been queued. `deliver` gets its progress, and then its end."""

    def __init__(self, request: Request, wants_progress: bool, deliver: Deliver) -> None:
        self.request, self.wants_progress, self.deliver = request, wants_progress, deliver
        self.id: int | None = None
        self.deadline = math.inf
        self.is_listening = self.is_cancelled = self.is_over = False

    @property
    def is_overdue(self) -> bool:
        """Whether its caller should hear of its end at once, whatever progress is still queued."""
        return self.is_cancelled or time.monotonic() >= self.deadline

    def end(self, outcome: ClientEvent | Exception) -> None:
        self.is_over = True
        self.deliver(outcome)


class Connection:
    def __init__(
        self,
        transport: Transport,
        session: ClientSession,
        timeout: float,
        line_limit: int,
        lossy: bool,
        deliver_rest: DeliverRest,
    ) -> None:
        self.transport, self._session, self._deliver_rest = transport, session, deliver_rest
        self._timeout, self._line_limit, self._lossy = timeout, line_limit, lossy
        self._lock = threading.RLock()
        self._link: Link | None = None
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._commands: _Commands | None = None
        self._threads: list[threading.Thread] = []
        # When the clerk will next wake by itself.
        self._alarm = math.inf
        self._calls: dict[int | None, Pending] = {}
        self._waiting: collections.deque[Pending] = collections.deque()
        self._opener: Deliver | None = None
        self._fate = "the client is not open"
        self._cause: Exception | None = None
        self.watches: list[Watch] = []
        self.description: dict[str, Any] = {}
        self.revision: str | None = None

    def open(self, deliver: Deliver) -> None:
        """Opens a link. `deliver` then gets "ready", an error, or "restart" to open another."""
        self.close()
        spool = Spool(self._line_limit, self._lossy)
        try:
            link = self.transport.open()
        except OSError as error:
            spool.close()
            raise ClosedError(f"cannot open {self.transport!r}: {error}") from error
        with self._lock:
            if self._threads:
                self._session.reconnect()
            self._link, self._opener, self._outbox = link, deliver, queue.SimpleQueue()
            self._commands = queue.SimpleQueue()
            self._threads = [
                threading.Thread(target=_write, args=(link, self._outbox), daemon=True),
                threading.Thread(target=self._read, args=(link, spool), daemon=True),
                threading.Thread(target=self._attend, args=(self._commands,), daemon=True),
            ]
            for thread in self._threads:
                thread.start()
            self._poll()

    def close(self) -> None:
        with self._lock:
            link, commands, threads = self._link, self._commands, self._threads
            if link is None or commands is None:
                return
            if self._session.revision:
                self._fate, self._cause = "the client is closed", None
            self._commands = None
        writer, reader, clerk = threads
        try:
            # The last cancellations must still go out.
            commands.put(None)
            clerk.join()
        finally:
            with self._lock:
                self._link = None
                if self._session.revision or self._opener:
                    self._end("the client is closed", None)
                self._outbox.put(b"")
            try:
                writer.join(_LINGER)
            finally:
                link.close()
        reader.join(_LINGER)

    def start(self, call: Pending) -> None:
        """Sends a request, once there is room for it."""
        self._command(lambda: self._waiting.append(call))

    def cancel(self, call: Pending) -> None:
        """Ends a call and has the server told, unless it is over."""

        def cancel() -> None:
            if call.id is not None:
                self._session.cancel(call.id)
            elif call in self._waiting:
                self._waiting.remove(call)
                call.end(CancelledError("the call was cancelled"))

        if not call.is_over:
            call.is_cancelled = True
            with contextlib.suppress(ClosedError):
                self._command(cancel)

    def use(self, work: Callable[[ClientSession], Any]) -> Any:
        """Has the clerk do `work` with the session, and send what that wrote."""
        reply: queue.SimpleQueue[tuple[Any, Exception | None]] = queue.SimpleQueue()

        def attempt() -> None:
            try:
                if self._session.revision is None:
                    raise self._closed()
                reply.put((work(self._session), None))
            except Exception as error:
                reply.put((None, error))

        self._command(attempt)
        value, error = reply.get()
        if error:
            raise error
        return value

    def _command(self, command: Callable[[], object]) -> None:
        if commands := self._commands:
            commands.put(command)
        # If the queue is still ours, the command is ahead of the clerk's order to stop.
        if commands is None or commands is not self._commands:
            raise self._closed()

    def _attend(self, commands: _Commands) -> None:
        """The body of the clerk."""
        while True:
            with self._lock:
                self._alarm = -math.inf
                self._poll()
                self._alarm = self._session.deadline or math.inf
            patience = min(max(self._alarm - time.monotonic(), 0.001), threading.TIMEOUT_MAX)
            with contextlib.suppress(queue.Empty):
                if (command := commands.get(timeout=patience)) is None:
                    return
                with self._lock:
                    command()

    def _poll(self) -> None:
        """Passes on the session's events, starts the calls that have room, and sends."""
        session = self._session
        while True:
            for event in session.poll(time.monotonic()):
                self._route(event, event.error)
            if not self._waiting or len(self._calls) >= _MOST_IN_FLIGHT:
                break
            self._send(self._waiting.popleft())
        if output := session.take_output():
            self._outbox.put(output)
        if self._commands and (session.deadline or math.inf) < self._alarm:
            self._alarm = -math.inf
            self._commands.put(lambda: None)

    def _send(self, call: Pending) -> None:
        request, now = call.request, time.monotonic()
        try:
            if self._session.revision is None:
                raise self._closed()
            call.id = self._session.request(
                request.method,
                request.params,
                now=now,
                timeout=request.timeout,
                progress=call.wants_progress,
                following=request.following,
                responses=request.responses,
            )
        except Exception as error:
            return call.end(error)
        call.deadline = now + (self._timeout if request.timeout is None else request.timeout)
        self._calls[call.id] = call

    def _route(self, event: ClientEvent, error: Exception | None) -> None:
        if isinstance(error, ClosedError) or (isinstance(error, Fault) and error.kind == "cut_off"):
            error = self._closed()
        error = unwrapped(error)
        if event.kind == "ended":
            self._calls.pop(event.id).end(error or event)
        elif event.kind == "progress":
            self._calls[event.id].deliver(error or event)
        elif event.kind == "listening":
            if not (call := self._calls[event.id]).is_listening:
                call.is_listening = True
                call.deliver(error or event)
        elif event.kind == "described":
            self.description = event.value or {}
        elif event.kind in ("ready", "restart", "closed") and self._opener:
            deliver, self._opener, self.revision = self._opener, None, self._session.revision
            deliver(error or event)
        else:
            while event.kind == "closed" and self.watches:
                self.watches.pop().fail(self._closed())
            self._deliver_rest(event, error)

    def _closed(self) -> ClosedError:
        error = ClosedError(self._fate)
        error.__cause__ = self._cause
        return error

    def _end(self, fate: str, cause: Exception | None) -> None:
        self._fate, self._cause = fate, cause
        self._session.end_input()
        self._poll()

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
            active = any(call.request.output is not None for call in self._calls.values())
            for item, pieces in spool.lines(data, active):
                for event in self._session.receive(item):
                    self._route(event, event.error or self._settle(event, pieces, spool))
                    if event.kind == "changed" and isinstance(item, Message):
                        for watch in self.watches:
                            watch.offer(event, item)
                # What a line calls for must be written before the next is received.
                self._poll()

    def _settle(self, event: ClientEvent, pieces: list[Piece], spool: Spool) -> Exception | None:
        if event.kind == "ended" and event.value is not None:
            if self._calls[event.id].is_cancelled:
                # Its caller may have gone on, and its output must then be left alone.
                return CancelledError("the call was cancelled")
            try:
                spool.settle(event.value, pieces, self._calls[event.id].request.output)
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
