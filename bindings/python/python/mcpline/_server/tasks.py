"""The tasks of `async` functions. Only a server that has one imports this, and asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import traceback
from collections.abc import Callable

from .call import Call
from .entry import Pending

# How long cancelled tasks have to clean up when the server stops.
_GRACE = 2.0


class Tasks:
    """Runs tasks on the program's event loop or, given none, on one that it runs itself."""

    def __init__(self, loop: asyncio.AbstractEventLoop | None) -> None:
        self._owns_loop = loop is None
        self._loop = loop or asyncio.new_event_loop()
        self._is_running = False
        # The loop itself does not keep its tasks from being collected.
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, call: Call, pending: Pending | None) -> None:
        """Calls the function in a new task, or awaits there what it has returned."""

        def end(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if pending:
                pending.close()
            if task.cancelled() or task.exception():
                call._connection.finish(call, [("fail", "the call was interrupted")])

        task = self._loop.create_task(_reply(call, pending))
        self._tasks.add(task)
        task.add_done_callback(end)
        call._stop_task = lambda: self._soon(task.cancel)
        if call.cancelled.is_set():
            task.cancel()

    def run(self, until_interrupted: bool) -> None:
        """Runs our own loop for one turn, or until there is other work."""
        # A plain function that has used `asyncio.run` leaves the thread without a loop.
        asyncio.set_event_loop(self._loop)
        if not until_interrupted:
            self._loop.stop()
        try:
            self._is_running = True
            self._loop.run_forever()
        except SystemExit as error:
            # From a task it has reached whoever awaits that. From a signal handler it is meant.
            frames = traceback.walk_tb(error.__traceback__)
            if not any(frame.f_code.co_flags & inspect.CO_COROUTINE for frame, _ in frames):
                raise
        finally:
            self._is_running = False

    def interrupt(self) -> None:
        """Makes `run` return, from any thread."""
        self._soon(lambda: self._is_running and self._loop.stop())

    def close(self) -> None:
        if not self._owns_loop:
            return
        try:
            if tasks := asyncio.all_tasks(self._loop):
                for task in tasks:
                    task.cancel()
                self._loop.run_until_complete(asyncio.wait(tasks, timeout=_GRACE))
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        finally:
            asyncio.set_event_loop(None)
            self._loop.close()

    def _soon(self, work: Callable[[], object]) -> None:
        # A loop that has closed has nothing left to stop.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(work)


async def _reply(call: Call, pending: Pending | None) -> None:
    outcome = pending or call._entry.run(call._given, call)
    if isinstance(outcome, Pending):
        outcome = await call._entry.reply_to(outcome.awaitable)
    call._connection.finish(call, outcome)
