"""Sends HTTP requests to the server's origin, and to no other."""

from __future__ import annotations

import contextlib
import socket
import ssl
import threading
import time
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import quote, urljoin, urlsplit

from ..._errors import HttpError
from ..._native import VERSION
from .transport import Http

# What reading or writing a connection raises, also when another thread has just shut it.
BREAKS = (OSError, HTTPException, ValueError)

_MOST_REDIRECTS = 5
_MOST_IDLE = 8
# A request that crosses the server's closing of an idle connection is lost, and cannot safely be
# repeated. So a connection is used again only well within the time that servers keep one.
_LONGEST_IDLE = 1.0
# How long the end of a stream may lag behind its last message.
_MOMENT = 0.05


def _origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return (
        parts.scheme,
        parts.hostname or "",
        parts.port or (443 if parts.scheme == "https" else 80),
    )


class Origin:
    """Opens connections, and keeps those that can carry another request."""

    def __init__(self, options: Http) -> None:
        self.options = options
        self.headers = {"user-agent": f"mcpline/{VERSION}"}
        self.headers |= {name.lower(): it for name, it in (options.headers or {}).items()}
        scheme, self._host, self._port = _origin(options.url)
        is_secure = scheme == "https"
        self._tls = (options.ssl_context or ssl.create_default_context()) if is_secure else None
        self._lock = threading.Lock()
        self._idle: list[tuple[HTTPConnection, float]] | None = []
        # A server that is not there should fail the opening of the link.
        self.keep(self.connect())

    def connect(self) -> HTTPConnection:
        with self._lock:
            while self._idle:
                connection, since = self._idle.pop()
                if time.monotonic() - since < _LONGEST_IDLE and _is_open(connection.sock):
                    return connection
                connection.close()
        timeout = self.options.connect_timeout
        if self._tls:
            connection = HTTPSConnection(self._host, self._port, timeout=timeout, context=self._tls)
        else:
            connection = HTTPConnection(self._host, self._port, timeout=timeout)
        try:
            connection.connect()
        except BaseException:
            connection.close()
            raise
        return connection

    def keep(self, connection: HTTPConnection) -> None:
        with self._lock:
            if self._idle is not None and len(self._idle) < _MOST_IDLE:
                return self._idle.append((connection, time.monotonic()))
        connection.close()

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle or [], None
        for connection, _ in idle:
            connection.close()


def _is_open(idle: socket.socket) -> bool:
    """A connection that is idle and open has nothing to read, not even its end."""
    try:
        idle.setblocking(False)
        idle.recv(1)
    except (BlockingIOError, ssl.SSLWantReadError):
        return True
    except OSError:
        pass
    return False


class Exchange:
    """The requests that one thread makes, one after another. Any thread may `abort` them."""

    def __init__(self, origin: Origin, timeout: float | None = None) -> None:
        self._origin, self._timeout = origin, timeout
        self._connection: HTTPConnection | None = None
        self._socket: socket.socket | None = None
        self._response: HTTPResponse | None = None
        self._lock = threading.Lock()
        self.aborted = threading.Event()

    def send(self, method: str, headers: dict[str, str], body: bytes | None = None) -> HTTPResponse:
        """Follows redirects that keep the method and the origin. Any other is the answer."""
        url = self._origin.options.url
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                response = self._send_once(method, url, self._origin.headers | headers, body)
                location = response.status in (307, 308) and response.getheader("location")
                if not location or _origin(urljoin(url, location)) != _origin(url):
                    return response
                url = urljoin(url, location)
        except BREAKS as error:
            raise HttpError(f"the HTTP request failed: {error}") from error
        raise HttpError("the HTTP request failed: too many redirects")

    def _send_once(
        self, method: str, url: str, headers: dict[str, str], body: bytes | None
    ) -> HTTPResponse:
        self.release()
        self._connection = connection = self._origin.connect()
        with self._lock:
            if self.aborted.is_set():
                raise ConnectionAbortedError("it was cancelled")
            # The connection forgets its socket early if the answer says that it will close.
            self._socket = connection.sock
        connection.sock.settimeout(self._timeout)
        parts = urlsplit(url)
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        connection.request(method, quote(target, safe="%/?:@!$&'()*+,;=[]"), body, headers)
        self._response = connection.getresponse()
        return self._response

    def release(self) -> None:
        """Gives up the last request's connection, for another request if its answer has ended."""
        with self._lock:
            connection, response = self._connection, self._response
            self._connection = self._response = self._socket = None
        is_reusable = False
        if connection and response and not response.will_close and not self.aborted.is_set():
            with contextlib.suppress(*BREAKS):
                connection.sock.settimeout(_MOMENT)
                is_reusable = not response.read(1) and response.isclosed()
        if response:
            response.close()
        if connection:
            (self._origin.keep if is_reusable else HTTPConnection.close)(connection)

    def abort_after(self, seconds: float) -> None:
        """Starts no further request, but lets the answer that is being read go on for a while."""
        self.aborted.set()
        timer = threading.Timer(seconds, self.abort)
        timer.daemon = True
        timer.start()

    def abort(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self.aborted.set()
            if self._socket:
                # A TLS socket's own method would take its state from under the thread that reads.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
