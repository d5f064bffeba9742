"""Lets a plain function call `asyncio.run`, though it is itself called from a running event loop.

The function must see the server's loop as running, so that it can start tasks there. But asyncio
starts no loop on a thread that has a running one, and has no option to allow it. It asks and
records which loop is running through two functions of `asyncio.events`, so this module wraps those.
The wrappers change nothing except on a thread that is inside `allowing_inner_loops`, where:

- asyncio's check before it starts a loop finds none running. `get_running_loop`, `create_task` and
  their kin do not go through that check, and still find the outer loop.
- the outer loop and its task are set aside while an inner loop runs, and are put back afterwards.
"""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Iterator
from typing import Any

_get, _set = asyncio.events._get_running_loop, asyncio.events._set_running_loop


class _Thread(threading.local):
    outer: asyncio.Task[Any] | None = None
    """The task that is calling plain functions."""
    inner: asyncio.AbstractEventLoop | None = None
    """The loop that one of them is running."""


_thread = _Thread()


@contextlib.contextmanager
def allowing_inner_loops() -> Iterator[None]:
    """For a task, around code that does not await."""
    before = _thread.outer, _thread.inner
    _thread.outer, _thread.inner = asyncio.current_task(), None
    try:
        yield
    finally:
        _thread.outer, _thread.inner = before


def _get_running_loop() -> asyncio.AbstractEventLoop | None:
    return _thread.inner if _thread.outer else _get()


def _set_running_loop(loop: asyncio.AbstractEventLoop | None) -> None:
    if (task := _thread.outer) is None:
        return _set(loop)
    outer, left, _thread.inner = task.get_loop(), _thread.inner, loop
    # From Python 3.14 the current task is the thread's, and no longer the loop's. A library that
    # enters the outer loop itself a second time, as nest_asyncio does, sees to that on its own.
    if left is None and loop not in (None, outer):
        asyncio.tasks._leave_task(outer, task)
    _set(loop or outer)
    if loop is None and left not in (None, outer):
        asyncio.tasks._enter_task(outer, task)


vars(asyncio.events).update(
    _get_running_loop=_get_running_loop, _set_running_loop=_set_running_loop
)
