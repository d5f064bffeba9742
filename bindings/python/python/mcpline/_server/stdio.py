"""The process's standard streams: two are the wire, and the third is for complaints."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import BinaryIO


def _open_stderr() -> int:
    """Gives a process that was started without a standard error one that leads nowhere."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")
    return 2 if sys.__stderr__ else sys.stderr.fileno()


def take_stdin() -> BinaryIO:
    # Otherwise the copy could get the number of standard error.
    _open_stderr()
    wire = open(os.dup(0), "rb", buffering=0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return wire


def take_stdout() -> BinaryIO:
    """Moves the wire to a descriptor that neither C libraries nor child processes know."""
    stderr = _open_stderr()
    wire = open(os.dup(1), "wb", buffering=0)
    try:
        os.dup2(stderr, 1)
    except OSError:
        with open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), 1)
    # What was printed earlier and is still in the buffer now goes to standard error as well.
    with contextlib.suppress(OSError, ValueError):
        sys.stdout.flush()
    sys.stdout = sys.stderr
    return wire


def has_hung_up(output: BinaryIO) -> bool:
    """Whether the reader of a pipe or a socket has gone, where the system can tell."""
    import select

    try:
        poller = select.poll()
        poller.register(output, 0)
    except (AttributeError, OSError, TypeError, ValueError):
        return False
    return bool(poller.poll(0))


def report(text: str) -> None:
    """Writes to standard error, which nobody need be reading."""
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(text + "\n")
        sys.stderr.flush()


def report_exception(error: BaseException) -> None:
    import traceback

    report("".join(traceback.format_exception(error)).rstrip())
