"""Moves a server's bytes, and runs the calls that are deferred.

The engine is used under one lock, by the thread that feeds it and by those that finish calls.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO

from .._native import Engine
from .._streams import read_some, write_all
from .content import Part, plain

if TYPE_CHECKING:
    import asyncio

    from .entry import Entry


class Call:
    """The call being served. A function gets it through a parameter with this type hint."""

    def __init__(self, loop: Loop, ticket: int) -> None:
        self._loop, self._ticket = loop, ticket
        self._task: asyncio.Task[None] | None = None
        self.cancelled: threading.Event = threading.Event()
        """Set once the client no longer wants the reply. A task is also cancelled."""

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        """Reports how far the call has come, if the client asked. `done` must rise each time."""
        self._loop.use(lambda engine: engine.progress(self._ticket, done, total, message))

    def log(self, level: str, data: object, logger: str = "") -> None:
        """Sends a log message, if the client wants its level, such as "info" or "error"."""
        data = plain(data)
        self._loop.use(lambda engine: engine.log(self._ticket, level, logger, data))

    def __repr__(self) -> str:
        return f"<Call {'cancelled' if self.cancelled.is_set() else 'running'}>"


def _take_stdin() -> BinaryIO:
    wire = open(os.dup(0), "rb", buffering=0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return wire


def _take_stdout() -> BinaryIO:
    """Moves the wire to a descriptor that neither C libraries nor child processes know."""
    wire = open(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    # What was printed earlier and is still in the buffer now goes to standard error as well.
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return wire


class Loop:
    """One connection. The engine calls `start`, `cancel`, `cancel_all` and `report`."""

    def __init__(
        self, server: object, entries: list[Entry], input: BinaryIO | None, output: BinaryIO | None
    ) -> None:
        self._engine: Engine | None = Engine(server, entries, self, self._write)
        self._owned = contextlib.ExitStack()
        self._input = input or _take_stdin()
        self._owns_input = input is None
        self._output = output or self._owned.enter_context(_take_stdout())
        self._changed = threading.Condition()
        self._calls: dict[int, Call] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_broken = False

    def __enter__(self) -> Loop:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self.cancel_all()
            # The engine refers to this loop, in a cycle that the collector cannot see.
            self._engine = None
        self._owned.close()

    def run(self) -> None:
        self._read(self._feed)
        self._wait_for_calls()

    async def run_async(self) -> None:
        import asyncio

        loop = asyncio.get_running_loop()
        inbox: asyncio.Queue[bytes | BaseException | None] = asyncio.Queue()
        room = threading.Semaphore()

        def post(item: bytes | BaseException | None) -> None:
            room.acquire()
            loop.call_soon_threadsafe(inbox.put_nowait, item)

        def read() -> None:
            # A RuntimeError says that the event loop has closed, and wants no more.
            with contextlib.suppress(RuntimeError):
                try:
                    self._read(post)
                    # There is room again once the end of input has been fed.
                    with room:
                        self._wait_for_calls()
                    post(None)
                except Exception as error:
                    post(error)

        # Only a thread can wait on every kind of input, on every system.
        threading.Thread(target=read, name="mcpline input", daemon=True).start()
        while (item := await inbox.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            self._feed(item)
            room.release()

    def _read(self, take: Callable[[bytes], None]) -> None:
        try:
            while not self._is_broken and (data := read_some(self._input)):
                take(data)
            take(b"")
        finally:
            if self._owns_input:
                self._input.close()

    def _wait_for_calls(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._calls or self._is_broken)

    def _feed(self, data: bytes) -> None:
        self.use(lambda engine: engine.feed(data))

    def _write(self, data: bytes) -> None:
        try:
            write_all(self._output, data)
        except ConnectionError:
            # The client has gone, which is an ordinary way for a server to end.
            self._is_broken = True
            self._changed.notify_all()

    def use(self, work: Callable[[Engine], None]) -> None:
        with self._changed:
            if self._engine:
                work(self._engine)

    def start(self, entry: Entry, given: dict[str, Any], ticket: int) -> None:
        call = self._calls[ticket] = Call(self, ticket)
        if entry.is_async:
            import asyncio

            call._task = asyncio.create_task(self._run_task(entry, given, call))
            # A cancelled task has no call any more, and must still not be collected.
            self._tasks.add(call._task)
            call._task.add_done_callback(self._tasks.discard)
        else:
            work = (entry, given, call)
            threading.Thread(
                target=self._run_thread, args=work, name=entry.name, daemon=True
            ).start()

    def _run_thread(self, entry: Entry, given: dict[str, Any], call: Call) -> None:
        try:
            parts = entry.run(given, call)
        except BaseException as error:
            parts = entry.failure(error)
        self._finish(call, parts)

    async def _run_task(self, entry: Entry, given: dict[str, Any], call: Call) -> None:
        parts: list[Part] = [("fail", "the call was interrupted")]
        try:
            parts = await entry.run_async(given, call)
        finally:
            self._finish(call, parts)

    def _finish(self, call: Call, parts: list[Part]) -> None:
        with self._changed:
            self._calls.pop(call._ticket, None)
            self._changed.notify_all()
            self.use(lambda engine: engine.finish(call._ticket, parts))

    def cancel(self, ticket: int) -> None:
        if call := self._calls.pop(ticket, None):
            call.cancelled.set()
            if call._task:
                call._task.cancel()
        self._changed.notify_all()

    def cancel_all(self) -> None:
        for ticket in list(self._calls):
            self.cancel(ticket)

    def report(self, fault: str) -> None:
        print(f"mcpline: bad line: {fault}", file=sys.stderr)
