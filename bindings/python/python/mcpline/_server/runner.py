"""Reads a server's input, and runs each function on the thread that it belongs on.

While there are only plain functions to run, the main thread does everything, which is fastest. Once
there are threads or tasks, another thread reads the input and posts *jobs*, which the main thread
runs in order. Once there is an event loop it runs them from a task, so that a plain function can
start tasks of its own; `nesting` lets that function call `asyncio.run` all the same.

A job is normally a whole chunk of input. But while a function with a `Call` is under way, a plain
one might wait for it, and it for the client. Then the reader itself feeds the engine, and each call
is a job.
"""

from __future__ import annotations

import functools
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias, TypeVar

from .._streams import read_some
from . import stdio
from .call import Call
from .connection import Connection
from .content import Part
from .entry import Entry, Pending

if TYPE_CHECKING:
    from queue import SimpleQueue

    from .tasks import Tasks

_T = TypeVar("_T")
Job: TypeAlias = Callable[[], object]

# How far the input may be read ahead of the main thread.
_MOST_JOBS = 128
# Cancelled calls count until their functions return, since Python cannot stop a thread.
_MOST_THREADS = 256
# How long calls may go on once the host has closed both pipes, and how often that is looked for.
_GRACE = 2.0
_HEARTBEAT = 0.25


class Runner:
    def __init__(
        self, connection: Connection, input: BinaryIO | None, output: BinaryIO | None
    ) -> None:
        self._connection = connection
        self._owns_input, self._owns_output = input is None, output is None
        self._input = input or stdio.take_stdin()
        connection.output = output or stdio.take_stdout()
        self._room = threading.Semaphore(_MOST_JOBS)
        self._threads = threading.Semaphore(_MOST_THREADS)
        self._tasks: Tasks | None = None
        self._jobs: SimpleQueue[Job]
        self._main_thread = threading.get_ident()
        self._is_done = False

    def run(self, needs_loop: bool) -> None:
        try:
            if needs_loop:
                # It is there from the start, so that a plain function can give it work.
                self._get_tasks()
                self._serve_jobs(b"")
            elif (rest := self._serve_alone()) is not None:
                self._serve_jobs(rest)
        finally:
            self._close()
        self._raise_failure()

    async def run_async(self) -> None:
        import asyncio

        from .tasks import Tasks

        try:
            self._tasks = Tasks(asyncio.get_running_loop())
            self._start_reader(b"")
            await self._serve_on_loop(self._tasks)
        finally:
            self._close()
        self._raise_failure()

    def _serve_alone(self) -> bytes | None:
        """Serves until a call is deferred, and gives the input that is left; or to the end."""
        connection = self._connection
        while not connection.failure:
            data, offset = read_some(self._input), 0
            while (offset := connection.feed(data, offset, False)) < len(data):
                if connection.started:
                    break
            if connection.started:
                return data[offset:]
            if not data:
                break
        self._close_input()
        return None

    def _serve_jobs(self, rest: bytes) -> None:
        self._start_reader(rest)
        while not (self._is_done or self._tasks):
            self._jobs.get()()
        if self._tasks:
            self._tasks.run(self._serve_on_loop(self._tasks))

    async def _serve_on_loop(self, tasks: Tasks) -> None:
        from .nesting import allowing_inner_loops

        while not self._is_done:
            await tasks.pause(until_woken=self._jobs.empty())
            with allowing_inner_loops():
                for _ in range(self._jobs.qsize()):
                    self._jobs.get()()

    def _post(self, job: Job) -> None:
        self._jobs.put(job)
        if tasks := self._tasks:
            tasks.wake()

    def _close(self) -> None:
        self._is_done = True
        # The reader may be waiting for room.
        self._room.release()
        self._connection.close()
        if self._tasks:
            # A host that is still there decides for itself how long cleaning up may take.
            self._tasks.close(_GRACE if stdio.has_hung_up(self._connection.output) else None)
        if self._owns_output:
            self._connection.output.close()

    def _close_input(self) -> None:
        if self._owns_input:
            self._input.close()

    def _raise_failure(self) -> None:
        # That the client has gone is an ordinary way for a server to end.
        if (failure := self._connection.failure) and not isinstance(failure, ConnectionError):
            raise failure

    def _start_reader(self, rest: bytes) -> None:
        from queue import SimpleQueue

        self._jobs, self._connection.run_plain = SimpleQueue(), self._run_plain
        self._connection.on_failure = lambda: self._post(self._stop)
        # Only a thread can wait on every kind of input, on every system.
        threading.Thread(target=self._read, args=(rest,), name="mcpline input", daemon=True).start()

    def _stop(self, error: BaseException | None = None) -> None:
        self._is_done = True
        if error:
            raise error

    def _read(self, rest: bytes) -> None:
        """The body of the thread that reads."""
        try:
            try:
                self._post_started()
                if rest:
                    self._feed(rest)
                while not self._is_done and not self._connection.failure:
                    self._feed(data := read_some(self._input))
                    if not data:
                        break
            finally:
                self._close_input()
            self._wait_for_calls()
            self._post(self._stop)
        except BaseException as error:
            self._post(functools.partial(self._stop, error))

    def _feed(self, data: bytes) -> None:
        offset: int | None = 0
        while offset is not None and not self._is_done:
            if self._connection.calls_with_handle:
                reached = self._connection.feed(data, offset, True)
                offset = reached if reached < len(data) else None
                self._post_started()
            else:
                offset = self._on_main_thread(functools.partial(self._serve, data, offset), None)

    def _serve(self, data: bytes, offset: int) -> int | None:
        """Feeds the engine on the main thread. Gives the offset of what is left for the reader."""
        connection = self._connection
        while not connection.calls_with_handle:
            offset = connection.feed(data, offset, False)
            while connection.started:
                self._begin(*connection.started.pop(0))
            if offset == len(data):
                return None
        return offset

    def _post_started(self) -> None:
        while self._connection.started and not self._is_done:
            self._room.acquire()
            self._post(functools.partial(self._take_job, *self._connection.started.pop(0)))

    def _take_job(self, call: Call, pending: Pending | None) -> None:
        self._room.release()
        self._begin(call, pending)

    def _wait_for_calls(self) -> None:
        deadline = None
        while not self._connection.wait_for_calls(_HEARTBEAT):
            if deadline is None and stdio.has_hung_up(self._connection.output):
                deadline = time.monotonic() + _GRACE
            if deadline is not None and time.monotonic() > deadline:
                return

    def _run_plain(self, entry: Entry, given: dict[str, Any]) -> list[Part] | Pending:
        """Runs a plain function that has not been deferred, for whoever feeds the engine."""
        if threading.get_ident() == self._main_thread:
            return entry.run(given)
        stopped: list[Part] | Pending = [("fail", "the server is stopping")]
        return self._on_main_thread(lambda: entry.run(given), stopped)

    def _on_main_thread(self, work: Callable[[], _T], if_stopped: _T) -> _T:
        """Posts a job, and waits for its outcome."""
        outcome, ended = [if_stopped], threading.Event()

        def job() -> None:
            outcome[0] = work()
            ended.set()

        self._post(job)
        while not ended.wait(_HEARTBEAT) and not self._is_done:
            pass
        return outcome[0]

    def _begin(self, call: Call, pending: Pending | None) -> None:
        entry = call._entry
        if pending:
            self._await(call, pending)
        elif entry.is_async:
            self._await(call, None)
        elif entry.takes_call:
            self._start_thread(call)
        elif not call.cancelled.is_set():
            outcome = entry.run(call._given)
            if isinstance(outcome, Pending):
                self._await(call, outcome)
            else:
                self._connection.finish(call, outcome)

    def _await(self, call: Call, pending: Pending | None) -> None:
        self._get_tasks().start(call, pending)

    def _get_tasks(self) -> Tasks:
        if self._tasks is None:
            from .tasks import Tasks

            self._tasks = Tasks(None)
        return self._tasks

    def _start_thread(self, call: Call) -> None:
        if not self._threads.acquire(blocking=False):
            reason = f"{_MOST_THREADS} threads are running, those of cancelled calls included"
            return self._connection.finish(call, [("fail", f"the server is busy: {reason}")])
        thread = threading.Thread(target=self._run_thread, args=(call,), daemon=True)
        thread.name = call._entry.name
        try:
            thread.start()
        except RuntimeError as error:
            self._threads.release()
            self._connection.finish(call, call._entry.failure(error))

    def _run_thread(self, call: Call) -> None:
        try:
            outcome = call._entry.run(call._given, call)
        except KeyboardInterrupt as error:
            outcome = call._entry.failure(error)
        self._threads.release()
        if isinstance(outcome, Pending):
            self._post(functools.partial(self._await, call, outcome))
        else:
            self._connection.finish(call, outcome)
