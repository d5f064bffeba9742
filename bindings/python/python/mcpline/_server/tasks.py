"""The tasks of `async` functions. Only a server that has one imports this, and asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import traceback
from collections.abc import Callable, Coroutine
from typing import Any

from .call import Call
from .entry import Pending


class Tasks:
    """Runs tasks on the program's event loop or, given none, on one that it runs itself."""

    def __init__(self, loop: asyncio.AbstractEventLoop | None) -> None:
        self._owns_loop = loop is None
        self._loop = loop or asyncio.new_event_loop()
        self._woken = asyncio.Event()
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

    def run(self, serving: Coroutine[Any, Any, None]) -> None:
        """Runs our own loop until `serving` has ended."""
        asyncio.set_event_loop(self._loop)
        main = self._loop.create_task(serving)
        try:
            while not main.done():
                try:
                    self._loop.run_until_complete(main)
                except SystemExit as error:
                    # From a task it has reached whoever awaits that. From a signal it is meant.
                    frames = traceback.walk_tb(error.__traceback__)
                    if not any(it.f_code.co_flags & inspect.CO_COROUTINE for it, _ in frames):
                        raise
        finally:
            if main.done():
                main.result()

    async def pause(self, until_woken: bool) -> None:
        """Lets the other tasks run: for one turn of the loop, or until `wake` is called."""
        await (self._woken.wait() if until_woken else asyncio.sleep(0))
        self._woken.clear()

    def wake(self) -> None:
        """Ends a `pause`, from any thread."""
        self._soon(self._woken.set)

    def close(self, grace: float | None) -> None:
        """Cancels the tasks on our own loop, and gives them `grace` seconds to clean up."""
        if not self._owns_loop:
            return
        try:
            if tasks := asyncio.all_tasks(self._loop):
                for task in tasks:
                    task.cancel()
                self._loop.run_until_complete(asyncio.wait(tasks, timeout=grace))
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
