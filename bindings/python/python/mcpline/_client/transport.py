"""The ways to reach a server. Each direction of a link is used by a thread of its own."""

from __future__ import annotations

import contextlib
import os
import queue
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import IO, TYPE_CHECKING, Any, Literal, Protocol

from .._native import SerialLine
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

    `extra_env` is laid over `env`, or over this process's environment.

    The child leads a process group of its own, so Ctrl-C at a terminal does not reach it, and what
    a launcher such as `npx` has started ends with it. When the client is done the child's input
    closes. Two seconds later its group gets SIGTERM, and after two more SIGKILL. On Windows the
    child and its descendants are ended after the first two seconds.
    """

    command: Sequence[str | os.PathLike[str]]
    _: KW_ONLY
    env: Mapping[str, str] | None = field(default=None, repr=False)
    extra_env: Mapping[str, str] | None = field(default=None, repr=False)
    cwd: str | os.PathLike[str] | None = None
    stderr: int | IO[Any] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.command, (str, bytes)) or not self.command:
            raise TypeError('a command is a list of words, such as ["python", "server.py"]')

    def open(self) -> Link:
        return _Child(self)


class _Child:
    """It takes the same steps, at the same times, as the Rust crate's `ChildProcess`."""

    _GRACE = 2.0
    # How long an exit status may lag behind the end of the output.
    _MOMENT = 0.5
    # How often a child is asked whether it has exited.
    _HEARTBEAT = 0.1
    # The most that a pipe holds. What comes beyond it after the child's exit is another process's.
    _LAST_OUTPUT = 1 << 20

    def __init__(self, child: ChildProcess) -> None:
        program, *arguments = child.command
        env = child.env
        if child.extra_env:
            env = {**(os.environ if env is None else env), **child.extra_env}
        options: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        if os.name == "nt":
            # Windows itself looks only for an .exe, and `npx` is `npx.cmd`.
            program = shutil.which(os.fspath(program)) or program
        self._process = subprocess.Popen(
            [program, *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=child.stderr,
            env=env,
            cwd=child.cwd,
            **options,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._allowance = self._LAST_OUTPUT
        self._has_ended = False

    def read(self) -> bytes:
        if self._has_ended:
            return b""
        data = read_some(self._output) if self._has_output() else b""
        self._allowance -= len(data) if self._process.returncode is not None else 0
        if not data:
            self._has_ended = True
            threading.Thread(target=self._drain, daemon=True).start()
        return data

    def _has_output(self) -> bool:
        """Waits for output. Is false once the child has exited, whoever else holds its pipe."""
        if sys.platform == "win32":
            return True
        pipe = select.poll()
        pipe.register(self._output, select.POLLIN)
        while self._process.poll() is None:
            if pipe.poll(self._HEARTBEAT * 1000):
                return True
        return self._allowance > 0 and bool(pipe.poll(0))

    def _drain(self) -> None:
        """A server that outlives its launcher, and logs as it ends, must not meet a broken pipe."""
        with self._output:
            while read_some(self._output):
                pass

    def write(self, data: bytes) -> None:
        write_all(self._input, data)

    def close(self) -> None:
        self._input.close()
        has_exited = self._wait(self._GRACE) is not None
        if sys.platform == "win32":
            if not has_exited:
                taskkill = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(taskkill, capture_output=True, check=False)
        elif self._signal_group(signal.SIGTERM) and not _wait_until(self._is_over, self._GRACE):
            self._signal_group(signal.SIGKILL)
        # The child may have left its group.
        self._process.kill()
        self._wait(self._GRACE)

    def _is_over(self) -> bool:
        return self._process.poll() is not None and not self._signal_group(0)

    def _signal_group(self, number: int) -> bool:
        """Says whether the group had a member."""
        try:
            os.killpg(self._process.pid, number)
        except OSError:
            return False
        return True

    def fate(self) -> str | None:
        if (status := self._wait(self._MOMENT)) is None:
            return None
        return f"exited with status {status}" if status >= 0 else f"exited on signal {-status}"

    def _wait(self, limit: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(limit)
        return self._process.returncode


def _wait_until(is_done: Callable[[], bool], limit: float) -> bool:
    """Says whether `is_done` came true within `limit` seconds."""
    end = time.monotonic() + limit
    while not is_done():
        if time.monotonic() >= end:
            return False
        time.sleep(0.005)
    return True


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
    """A device on a serial port. It needs pyserial, which the extra `mcpline[serial]` installs.

    The port is locked against other hosts. Requests go out one at a time as the device becomes
    free, a handshake that a booting device missed is repeated, and a call whose request or reply
    is lost on the line fails with error -32603.

    Args:
        flow: Lets the device pause the port's output.
        pace: The most bytes to send in a second, for a device that stalls while it writes to flash.
        dtr: The state of the DTR line.
        rts: The state of the RTS line.
    """

    port: str | os.PathLike[str]
    baud: int = 115_200
    _: KW_ONLY
    flow: Literal["rtscts", "xonxoff"] | None = None
    pace: int | None = None
    dtr: bool = True
    rts: bool = True

    def __post_init__(self) -> None:
        if self.flow not in (None, "rtscts", "xonxoff"):
            raise ValueError(f'flow is "rtscts", "xonxoff" or None, not {self.flow!r}')
        if self.pace is not None and self.pace < 1:
            raise ValueError(f"pace is a number of bytes a second, not {self.pace!r}")

    def open(self) -> Link:
        try:
            import serial
        except ImportError as error:
            raise ImportError("a serial port needs pyserial: pip install pyserial") from error
        port = serial.Serial(
            baudrate=self.baud,
            timeout=_Port.TICK,
            rtscts=self.flow == "rtscts",
            xonxoff=self.flow == "xonxoff",
            exclusive=True,
        )
        port.port, port.rts = os.fspath(self.port), self.rts
        port.open()
        # On an ESP32 board RTS without DTR is a reset, so DTR is the last to go off.
        if not self.dtr:
            try:
                port.dtr = False
            except OSError:
                port.close()
                raise
        return _Port(port, self.pace)


class _Port:
    """Moves the bytes of a `SerialLine`, which makes all the decisions."""

    # How often the line looks at the time, and how long its last output has to go out.
    TICK = 0.04
    _LINGER = 0.5

    def __init__(self, port: serial.Serial, pace: int | None) -> None:
        self._port, self._pace = port, pace
        self._line = SerialLine(min(port.baudrate // 10, pace or port.baudrate))
        self._lock = threading.Lock()
        self._input = bytearray()
        self._is_open = True
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # Ends whatever noise the device has heard so far.
        self._outbox.put(b"\n")
        # The reader also has things to send, and must go on reading while the port is blocked.
        self._writer = threading.Thread(target=self._write_out, daemon=True)
        self._writer.start()

    def read(self) -> bytes:
        while self._is_open:
            with self._lock:
                if data := bytes(self._input):
                    self._input.clear()
                    return data
            self._exchange(b"", self._port.read(self._port.in_waiting or 1))
        return b""

    def write(self, data: bytes) -> None:
        self._exchange(data, b"")

    def _exchange(self, sent: bytes, received: bytes) -> None:
        with self._lock:
            output, for_client = self._line.exchange(bytes(sent), received, time.monotonic())
            self._input += for_client
            if output:
                self._outbox.put(output)

    def _write_out(self) -> None:
        # A port that cannot be written cannot be read either, which ends the link.
        with contextlib.suppress(Exception):
            while (data := self._outbox.get()) is not None:
                step = max(self._pace // 1000, 8) if self._pace else CHUNK
                for start in range(0, len(data), step):
                    self._port.write(data[start : start + step])
                    if self._pace:
                        time.sleep(step / self._pace)

    def close(self) -> None:
        with self._lock:
            self._outbox.put(self._line.finish())
            self._outbox.put(None)
        self._writer.join(self._LINGER)
        self._is_open = False
        self._port.cancel_read()
        self._port.cancel_write()
        self._port.close()

    def fate(self) -> str | None:
        return None
