"""The ways to reach a server. Each direction of a link is used by a thread of its own."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import IO, TYPE_CHECKING, Any, Protocol

from .._streams import CHUNK, read_some, write_all

if TYPE_CHECKING:
    import serial


class Link(Protocol):
    """An open byte stream."""

    def read(self) -> bytes:
        """Waits for some bytes. Gives none at the end."""

    def write(self, data: bytes) -> None:
        """Sends all of `data`."""

    def close(self) -> None:
        """Ends the link, and with it any read or write that is blocked."""

    def fate(self) -> str | None:
        """Once the input has ended: what became of the server, as in "exited with status 1"."""


class Transport(Protocol):
    """A way to reach a server."""

    def open(self) -> Link:
        """Opens a link. It is called a second time if the server exits on the first request."""


@dataclass(frozen=True)
class ChildProcess:
    """A server that `command` starts. The options are those of `subprocess.Popen`.

    When the client is done the child's input closes. Two seconds later it is terminated, and
    after two more it is killed.
    """

    command: Sequence[str | os.PathLike[str]]
    _: KW_ONLY
    env: Mapping[str, str] | None = field(default=None, repr=False)
    cwd: str | os.PathLike[str] | None = None
    stderr: int | IO[Any] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.command, (str, bytes)) or not self.command:
            raise TypeError('a command is a list of words, such as ["python", "server.py"]')

    def open(self) -> Link:
        return _Child(self)


class _Child:
    _GRACE = 2.0
    # How long an exit status may lag behind the end of the output.
    _MOMENT = 0.5

    def __init__(self, child: ChildProcess) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            child.command,
            bufsize=0,
            stdin=pipe,
            stdout=pipe,
            stderr=child.stderr,
            env=child.env,
            cwd=child.cwd,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def read(self) -> bytes:
        # Only the reader closes this pipe, which a grandchild may hold open after `close`.
        if not (data := read_some(self._output)):
            self._output.close()
        return data

    def write(self, data: bytes) -> None:
        write_all(self._input, data)

    def close(self) -> None:
        for ask in (self._input.close, self._process.terminate, self._process.kill):
            ask()
            if self._wait(self._GRACE) is not None:
                return

    def fate(self) -> str | None:
        if (status := self._wait(self._MOMENT)) is None:
            return None
        return f"exited with status {status}" if status >= 0 else f"exited on signal {-status}"

    def _wait(self, limit: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(limit)
        return self._process.returncode


@dataclass(frozen=True)
class Tcp:
    """A server that speaks lines on a TCP port."""

    host: str
    port: int
    _: KW_ONLY
    connect_timeout: float = 10.0

    def open(self) -> Link:
        return _Socket(socket.create_connection((self.host, self.port), self.connect_timeout))


class _Socket:
    def __init__(self, connected: socket.socket) -> None:
        connected.settimeout(None)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connected

    def read(self) -> bytes:
        return self._socket.recv(CHUNK)

    def write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def close(self) -> None:
        # It fails only if the peer has closed it first.
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def fate(self) -> str | None:
        return None


@dataclass(frozen=True)
class Serial:
    """A device on a serial port. It needs pyserial, which the extra `mcpline[serial]` installs."""

    port: str | os.PathLike[str]
    baud: int = 115_200

    def open(self) -> Link:
        try:
            import serial
        except ImportError as error:
            raise ImportError("a serial port needs pyserial: pip install pyserial") from error
        return _Port(serial.Serial(os.fspath(self.port), self.baud))


class _Port:
    def __init__(self, port: serial.Serial) -> None:
        self._port = port
        # Ends whatever noise the device has heard so far.
        self.write(b"\n")

    def read(self) -> bytes:
        return self._port.read(self._port.in_waiting or 1)

    def write(self, data: bytes) -> None:
        self._port.write(data)

    def close(self) -> None:
        self._port.cancel_read()
        self._port.cancel_write()
        self._port.close()

    def fate(self) -> str | None:
        return None
