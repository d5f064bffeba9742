"""The rules of Streamable HTTP for a client: headers, the session, and resuming a stream.

Each request has a thread, and ends in exactly one response, the server's or one made here. Other
messages are posted in order, each before whatever follows it.
"""

from __future__ import annotations

import contextlib
import logging
import queue
import threading
from collections.abc import Iterable, Iterator
from http.client import HTTPResponse

from ..._errors import Error, Fault, HttpError, RejectedError
from ..._native import (
    EventDecoder,
    Message,
    encode_error,
    encode_notification,
    encode_request,
    request_headers,
)
from ..failure import response_for
from . import body
from .exchange import Exchange, Origin
from .schemas import Schemas
from .transport import Http

logger = logging.getLogger("mcpline")

_SESSION, _VERSION = "mcp-session-id", "mcp-protocol-version"
_HEADER_MISMATCH = -32020
# The seconds before a stream is opened again: unless the server has said, at least and at most.
_RETRY, _LEAST_RETRY, _MOST_RETRY = 1.0, 0.05, 30.0
# How many attempts to resume a request's stream may fail in a row.
_ATTEMPTS = 5
# How long later messages wait for a notification to be accepted, and for the GET stream.
_ACCEPTANCE, _OPENING = 30.0, 0.5
# How long the last messages, and then the DELETE, may take when the link is closed.
_FAREWELL = 2.0
# How long a cancelled request's stream is still read. It may carry another call's request.
_AFTERMATH = 1.0
# How many messages may wait for the client to read them.
_MOST_WAITING = 16
_MOST_PAGES = 1000


class _SessionEnded(HttpError):
    """The server no longer knows the session, and has not run the request."""


class HttpLink:
    def __init__(self, options: Http) -> None:
        self._origin, self._limit = Origin(options), options.message_limit
        self._lines: queue.Queue[bytes] = queue.Queue(_MOST_WAITING)
        self._schemas = Schemas()
        self._session: str | None = None
        self._revision: str | None = None
        self._is_stateless = self._is_closed = False
        # The requests that made the session what it is, to be repeated in a new one.
        self._setup: dict[object, Message] = {}
        self._calls: dict[object, Exchange] = {}
        self._exchanges: set[Exchange] = set()
        self._listener: Exchange | None = None
        self._writing, self._renewing = threading.Lock(), threading.Lock()

    def read(self) -> bytes:
        return self._lines.get()

    def write(self, data: bytes) -> None:
        with self._writing:
            for line in filter(None, data.split(b"\n")):
                message = Message.parse(line)
                if message.kind == "request":
                    self._calls[message.id] = exchange = Exchange(self._origin)
                    threading.Thread(
                        target=self._call, args=(message, exchange), daemon=True
                    ).start()
                elif message.method == "notifications/cancelled":
                    self._cancel(message)
                else:
                    self._tell(message)

    def close(self) -> None:
        if self._writing.acquire(timeout=_FAREWELL):
            self._writing.release()
        self._is_closed = True
        for exchange in self._exchanges.copy():
            exchange.abort()
        if self._session:
            # The server may not allow it, or be gone; either way the session is over for us.
            exchange = Exchange(self._origin, _FAREWELL)
            with contextlib.suppress(HttpError):
                exchange.send("DELETE", self._session_headers())
            exchange.release()
        self._origin.close()
        # Its reader takes lines until this one, unless it has failed.
        with contextlib.suppress(queue.Full):
            self._lines.put(b"", timeout=_FAREWELL)

    def fate(self) -> str | None:
        return None

    @contextlib.contextmanager
    def _using(self, exchange: Exchange) -> Iterator[Exchange]:
        self._exchanges.add(exchange)
        if self._is_closed:
            exchange.abort()
        try:
            yield exchange
        finally:
            self._exchanges.discard(exchange)
            exchange.release()

    def _deliver(self, text: bytes) -> None:
        # In JSON a line feed is only white space.
        line = text.rstrip().replace(b"\n", b" ") + b"\n"
        while not self._is_closed:
            with contextlib.suppress(queue.Full):
                return self._lines.put(line, timeout=_RETRY)

    def _pass_on(self, item: Message | Fault) -> None:
        """Gives the client what answers no request, a bad event included."""
        self._deliver(item.text if isinstance(item, Fault) else item.raw)

    def _cancel(self, notification: Message) -> None:
        exchange = self._calls.pop(notification.payload.get("requestId"), None)
        if self._is_stateless:
            # Without a session, closing the connection is the cancellation.
            return exchange.abort() if exchange else None
        self._tell(notification)
        if exchange:
            exchange.abort_after(_AFTERMATH)

    def _tell(self, message: Message) -> None:
        try:
            with self._using(Exchange(self._origin, _ACCEPTANCE)) as exchange:
                self._post(message, exchange)
        except Error as error:
            if not self._is_closed:
                logger.warning(
                    "%s was not delivered: %r", message.method or "an answer", str(error)
                )
        if message.method == "notifications/initialized":
            self._start_listening()

    def _call(self, request: Message, exchange: Exchange) -> None:
        with self._using(exchange):
            try:
                line = self._note(request, self._ask_twice(request, exchange))
            except RejectedError as error:
                # A server that refuses a request unread cannot give its id.
                line = encode_error(request.id, error.code, error.message, error.data)
            except Exception as error:
                line = response_for(request, error)
            if self._calls.pop(request.id, None):
                self._deliver(line)

    def _ask_twice(self, request: Message, exchange: Exchange) -> Message:
        """Two refusals have a remedy. Neither lets the request run, so it can be made again."""
        session = self._session
        try:
            return self._ask(request, exchange)
        except _SessionEnded:
            self._renew(session)
        except RejectedError as error:
            if (request.method, error.code) != ("tools/call", _HEADER_MISMATCH):
                raise
            self._list_tools(request, exchange)
        return self._ask(request, exchange)

    def _note(self, request: Message, response: Message) -> bytes:
        """Learns what later requests need to know from this one. Gives the line for the client."""
        if response.kind == "response":
            if request.method == "tools/list" and self._is_stateless:
                return self._schemas.learn(response)
            if request.method == "initialize":
                self._revision, self._is_stateless = _agreed(response), False
            if request.method in ("initialize", "logging/setLevel"):
                self._setup[request.method] = request
            elif request.method == "resources/subscribe":
                self._setup[("uri", request.payload.get("uri"))] = request
            elif request.method == "resources/unsubscribe":
                self._setup.pop(("uri", request.payload.get("uri")), None)
        return response.raw

    def _session_headers(self) -> dict[str, str]:
        headers = {_SESSION: self._session, _VERSION: self._revision}
        return {name: value for name, value in headers.items() if value}

    def _post(self, message: Message, exchange: Exchange) -> HTTPResponse:
        """Gives the answer if its status is success, and otherwise raises."""
        is_opening = message.method == "initialize"
        revision = None if is_opening else self._revision
        try:
            headers = dict(request_headers(message, revision, self._schemas.of(message)))
        except (Error, ValueError) as error:
            raise HttpError(f"the request cannot go over HTTP: {error}") from None
        if "mcp-method" not in headers:
            headers |= {} if is_opening else self._session_headers()
        elif self._session is None:
            self._revision, self._is_stateless = headers[_VERSION], True
        response = exchange.send("POST", headers, message.raw)
        if not 200 <= response.status < 300:
            raise _refusal(response, has_session=_SESSION in headers)
        if is_opening:
            self._session = response.getheader(_SESSION)
        return response

    def _ask(self, request: Message, exchange: Exchange) -> Message:
        """Posts a request and gives its response. What comes before that goes to the client."""
        response = self._post(request, exchange)
        items: Iterable[Message | Fault]
        if (form := body.format_of(response)) == body.JSON:
            items = body.read_json(response, self._limit)
        elif form == body.EVENTS:
            items = self._follow(response, exchange)
        else:
            raise HttpError(f"HTTP {response.status}, but neither JSON nor events", response.status)
        for item in items:
            if isinstance(item, Fault):
                if item.shape == "response" or item.kind == "too_long":
                    raise HttpError(f"the answer cannot be read: {item}")
            elif item.method is None and item.id in (request.id, str(request.id)):
                return item
            elif item.kind == "error" and item.id is None:
                raise body.rejection(item)
            self._pass_on(item)
        raise HttpError("the answer ended before the response to the request")

    def _follow(self, response: HTTPResponse, exchange: Exchange) -> Iterator[Message | Fault]:
        """Reads a request's stream. In a session, resumes it each time that it breaks."""
        decoder = EventDecoder(self._limit)
        yield from body.read_events(response, decoder)
        failures = 0
        while not self._is_stateless and decoder.last_event_id:
            if exchange.aborted.wait(_delay(decoder, 0)):
                return
            try:
                response, failures = self._get(exchange, decoder), 0
            except HttpError as error:
                failures += 1
                if failures == _ATTEMPTS or _is_final(error):
                    raise HttpError(f"the stream broke, and cannot be resumed: {error}") from None
            else:
                yield from body.read_events(response, decoder)

    def _get(self, exchange: Exchange, decoder: EventDecoder) -> HTTPResponse:
        headers = self._session_headers() | {"accept": body.EVENTS}
        if decoder.last_event_id:
            headers["last-event-id"] = decoder.last_event_id
        response = exchange.send("GET", headers)
        if body.format_of(response) == body.EVENTS:
            return response
        if response.status == 200:
            raise HttpError("HTTP 200, but no stream of events", response.status)
        error = _refusal(response, has_session=_SESSION in headers)
        raise error if isinstance(error, HttpError) else HttpError(str(error), response.status)

    def _start_listening(self) -> None:
        """Opens the GET stream, which has changes and some servers' requests."""
        if self._listener:
            self._listener.abort()
        self._listener, opened = Exchange(self._origin), threading.Event()
        threading.Thread(target=self._listen, args=(self._listener, opened), daemon=True).start()
        opened.wait(_OPENING)

    def _listen(self, exchange: Exchange, opened: threading.Event) -> None:
        decoder, session = EventDecoder(self._limit), self._session
        failures, has_had_stream = 0, False
        with self._using(exchange):
            while True:
                try:
                    response, failures, has_had_stream = self._get(exchange, decoder), 0, True
                    opened.set()
                    for item in body.read_events(response, decoder):
                        self._pass_on(item)
                except HttpError as error:
                    opened.set()
                    failures += 1
                    # A server need have no such stream, and may say so with a 404.
                    if not has_had_stream and _is_final(error):
                        return
                    if isinstance(error, _SessionEnded):
                        # A new session has a listener of its own, which aborts this one.
                        with contextlib.suppress(Error):
                            self._renew(session)
                    elif _is_final(error):
                        if not decoder.last_event_id:
                            return
                        logger.warning("notifications may have been lost: %r", str(error))
                        decoder = EventDecoder(self._limit)
                if exchange.aborted.wait(_delay(decoder, failures)):
                    return

    def _renew(self, ended: str | None) -> None:
        """Replaces the session that has `ended`, unless another thread has."""
        with self._renewing, self._using(Exchange(self._origin, _ACCEPTANCE)) as exchange:
            if self._session != ended:
                return
            initialize, *rest = self._setup.values()
            if _agreed(self._ask(initialize, exchange)) != self._revision:
                self._session = ended
                raise HttpError("the server has ended the session, and refuses one like it")
            logger.info("the server had ended the session; a new one is open")
            self._tell(Message.parse(encode_notification("notifications/initialized")))
            for request in rest:
                if (response := self._ask(request, exchange)).kind == "error":
                    logger.warning("the new session refuses %s: %r", request.method, response)

    def _list_tools(self, call: Message, exchange: Exchange) -> None:
        """Learns the schemas afresh, in the name of the client that made `call`."""
        params = {"_meta": call.payload["_meta"]}
        params["_meta"].pop("progressToken", None)
        for page in range(_MOST_PAGES):
            line = encode_request(f"{call.id}-tools-{page}", "tools/list", params)
            response = self._ask(Message.parse(line), exchange)
            self._schemas.learn(response)
            result = response.to_python(lossy=True).get("result")
            if not isinstance(result, dict) or result.get("nextCursor") is None:
                return
            params["cursor"] = result["nextCursor"]


def _refusal(response: HTTPResponse, has_session: bool) -> RejectedError | HttpError:
    error = body.refusal(response)
    # The specification says 404, but many servers say 400 and name the session.
    is_forgotten = response.status == 400 and "session" in str(error).lower()
    if has_session and (response.status == 404 or is_forgotten):
        return _SessionEnded(f"HTTP {response.status}: the session has ended", response.status)
    return error


def _is_final(error: HttpError) -> bool:
    """Whether trying again would bring the same answer."""
    return error.status is not None and error.status < 500 and error.status not in (408, 409, 429)


def _delay(decoder: EventDecoder, failures: int) -> float:
    first = max(_RETRY if decoder.retry is None else decoder.retry, _LEAST_RETRY)
    return max(first, min(first * 2.0 ** min(failures, 10), _MOST_RETRY))


def _agreed(response: Message) -> str | None:
    result = response.to_python(lossy=True).get("result")
    revision = result.get("protocolVersion") if isinstance(result, dict) else None
    return revision if isinstance(revision, str) else None
