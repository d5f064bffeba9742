"""A link to a server in the same process, for tests. Its lines pass through a pair of sockets."""

from __future__ import annotations

import contextlib
import socket
import threading
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, BinaryIO

from .._streams import CHUNK

if TYPE_CHECKING:
    import asyncio

# How long a server has to stop once its client has closed the link.
_GRACE = 10.0


class LocalLink:
    """Calls `serve` with the server's input and output, on a thread of its own."""

    def __init__(self, serve: Callable[[BinaryIO, BinaryIO], object]) -> None:
        self._socket, theirs = socket.socketpair()
        self._fate: str | None = None
        self._thread = threading.Thread(target=self._serve, args=(serve, theirs), daemon=True)
        self._thread.start()

    def _serve(self, serve: Callable[[BinaryIO, BinaryIO], object], theirs: socket.socket) -> None:
        with theirs, theirs.makefile("rb", 0) as input, theirs.makefile("wb", 0) as output:
            try:
                serve(input, output)  # type: ignore[arg-type]
            except BaseException as error:
                self._fate = f"stopped on {error!r}"
            # The server's own thread may still be reading.
            with contextlib.suppress(OSError):
                theirs.shutdown(socket.SHUT_RDWR)

    def read(self) -> bytes:
        if not (data := self._socket.recv(CHUNK)):
            self._socket.close()
        return data

    def write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def close(self) -> None:
        # It fails only if the server has closed its end first.
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        if self._thread is not threading.current_thread():
            self._thread.join(_GRACE)

    def fate(self) -> str | None:
        return self._fate


class OnLoop:
    """A transport to a server that runs as a task of an event loop."""

    def __init__(
        self,
        serve: Callable[[BinaryIO, BinaryIO], Coroutine[Any, Any, None]],
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        self._serve, self._loop = serve, loop

    def open(self) -> LocalLink:
        import asyncio

        def serve(input: BinaryIO, output: BinaryIO) -> None:
            asyncio.run_coroutine_threadsafe(self._serve(input, output), self._loop).result()

        return LocalLink(serve)
