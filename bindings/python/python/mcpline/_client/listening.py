"""Listening for changes, in one way for both eras.

A stateless server is sent one `subscriptions/listen`. An older one is sent a `resources/subscribe`
for each URI, and announces changes to its lists unasked.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import Any, Literal, NamedTuple

from .._errors import JsonError, UnsupportedError
from .._native import ClientEvent, Message
from .connection import Connection, Deliver, Pending, Request

_SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId"
_FIRST_STATELESS = "2026-07-28"


class Change(NamedTuple):
    """Something that has changed on the server: one of its lists, or the resource at `uri`."""

    kind: Literal["tools", "prompts", "resources", "resource_updated"]
    uri: str | None


class Watch:
    """One subscription. `deliver` gets any acknowledgement, then its changes, then its end."""

    def __init__(
        self, connection: Connection, lists: dict[str, bool], uris: Iterable[str], deliver: Deliver
    ) -> None:
        if isinstance(uris, str):
            raise TypeError("uris must be a list")
        self._connection, self._deliver = connection, deliver
        self._lists = [name for name, is_wanted in lists.items() if is_wanted]
        self.uris = list(dict.fromkeys(uris))
        # A change that has not been taken yet is not queued again, which bounds the queue.
        self._queued: set[Change] = set()
        self.is_over = False
        self.stream: Pending | None = None
        if (connection.revision or "") >= _FIRST_STATELESS:
            wanted: dict[str, Any] = {f"{name}ListChanged": True for name in self._lists}
            wanted |= {"resourceSubscriptions": self.uris} if self.uris else {}
            request = Request("subscriptions/listen", {"notifications": wanted})
            self.stream = Pending(request, False, deliver)

    def begin(self) -> Generator[Request, Any, None]:
        """Subscribes. If it has a `stream`, the first event must then go to `accept`."""
        self._connection.use(lambda _: self._connection.watches.append(self))
        if self.stream:
            return self._connection.start(self.stream)
        for uri in self.uris:
            yield Request("resources/subscribe", {"uri": uri})

    def accept(self, event: ClientEvent) -> None:
        if event.kind != "listening":
            raise UnsupportedError("the server ended the subscription before it began")
        uris = event.value.get("resourceSubscriptions")
        if refused := [uri for uri in self.uris if not isinstance(uris, list) or uri not in uris]:
            raise UnsupportedError(f"the server does not announce changes to {refused[0]}")

    def end(self) -> Generator[Request, Any, None]:
        """Stops listening, but to the URIs that another watch wants."""

        def remove(_: object) -> list[str]:
            watches = self._connection.watches
            watches[:] = [watch for watch in watches if watch is not self]
            return [uri for uri in self.uris if not any(uri in it.uris for it in watches)]

        self._deliver(_Left())
        if self.stream:
            self._connection.cancel(self.stream)
        unwanted = self._connection.use(remove)
        for uri in [] if self.stream else unwanted:
            yield Request("resources/unsubscribe", {"uri": uri})

    def offer(self, event: ClientEvent, notification: Message) -> None:
        """Takes any change that the connection has heard of."""
        change = Change(*event.value)
        if self.stream:
            tag = _subscription_of(notification)
            is_wanted = self.stream.is_listening and tag in (self.stream.id, str(self.stream.id))
        else:
            # A server may name a part of the resource that was subscribed to.
            is_watched = change.uri is not None and change.uri.startswith(tuple(self.uris))
            is_wanted = is_watched or change.kind in self._lists
        if is_wanted and change not in self._queued:
            self._queued.add(change)
            self._deliver(event)

    def fail(self, error: Exception) -> None:
        if not self.stream:
            self._deliver(error)

    def take(self, outcome: ClientEvent | Exception) -> Change | None:
        """The change that was delivered, or None if the subscription has ended in good order."""
        if isinstance(outcome, ClientEvent) and outcome.kind == "changed":
            self._queued.discard(change := Change(*outcome.value))
            return change
        self.is_over = True
        if isinstance(outcome, Exception) and not isinstance(outcome, _Left):
            raise outcome
        return None


def _subscription_of(notification: Message) -> object:
    try:
        return notification.to_python(lossy=True)["params"]["_meta"][_SUBSCRIPTION_ID]
    except (JsonError, LookupError, TypeError):
        return None


class _Left(Exception):
    """Wakes whoever waits for a change when the program has stopped listening."""
