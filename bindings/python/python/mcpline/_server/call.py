"""What a function is given to learn about its request, and to speak to the client meanwhile."""

from __future__ import annotations

import itertools
import marshal
import os
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from .._errors import AskError
from .._native import Engine, encode_request
from .asking import MissingCapability, Question, Request
from .content import Part
from .typed.plain import plain
from .typed.shape import Shape, Unfit

if TYPE_CHECKING:
    from .connection import Connection, Place
    from .entry import Entry

_T = TypeVar("_T")

# The request of a function that has no `Call` parameter, which nothing reads.
_UNKNOWN = Request(None, "", False, {}, {})


class Elicited(Generic[_T]):
    """The user's answer to `Call.elicit` or `Call.elicit_url`."""

    def __init__(self, action: Literal["accept", "decline", "cancel"], data: _T | None) -> None:
        self.action: Literal["accept", "decline", "cancel"] = action
        """"accept", or else "decline" for a refusal and "cancel" for no decision."""
        self.data: _T | None = data
        """The form as the user filled it in, if they accepted one."""

    def __repr__(self) -> str:
        return f"Elicited({self.action!r}, {self.data!r})"


class Call:
    """The request being served, through which a function reports progress and asks the client.

    To get it, give the function a parameter with this type hint. Clients do not see that parameter.
    """

    def __init__(
        self,
        connection: Connection,
        entry: Entry,
        given: dict[str, Any],
        place: Place,
        request: Request | None,
    ) -> None:
        self._connection, self._entry, self._given = connection, entry, given
        self._request = request or _UNKNOWN
        # A retry must repeat the arguments, which the function may change. This copies fastest.
        self._asked_with = marshal.dumps(given) if self._request.is_stateless else b""
        # The request that waits for the reply. A parked call has none, and keeps its reply.
        self._place: Place | None = place
        self._reply: list[Part] | None = None
        self._is_over = False
        self._questions: list[Question[Any]] = []
        self._numbers = itertools.count(1)
        self._stop_task: Callable[[], object] | None = None
        self.cancelled: threading.Event = threading.Event()
        """Set once the client no longer wants the reply. A task is also cancelled."""

    @property
    def revision(self) -> str:
        """The revision of the protocol that the client speaks, such as "2025-11-25"."""
        return self._request.revision

    @property
    def request_id(self) -> int | str:
        """The id of the request."""
        id: int | str = self._request.id
        return id

    @property
    def meta(self) -> dict[str, Any]:
        """The request's `_meta`."""
        return self._request.meta

    @property
    def client_info(self) -> dict[str, Any]:
        """The client's `name` and `version`, as it gave them. Empty if it did not."""
        return self._declared("clientInfo", "clientInfo")

    @property
    def client_capabilities(self) -> dict[str, Any]:
        """What the client has declared, such as `{"elicitation": {}, "extensions": {...}}`."""
        return self._declared("capabilities", "clientCapabilities")

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        """Reports how far the call has come, if the client asked. `done` must rise each time."""
        self._tell(lambda engine, ticket: engine.progress(ticket, done, total, message))

    def log(self, level: str, data: object, logger: str = "") -> None:
        """Sends a log message, if the client wants its level, such as "info" or "error"."""
        data = plain(data)
        self._tell(lambda engine, ticket: engine.log(ticket, level, logger, data))

    @overload
    def elicit(
        self, message: str, schema: type[_T], *, key: str | None = None
    ) -> Question[Elicited[_T]]: ...
    @overload
    def elicit(
        self, message: str, schema: dict[str, Any], *, key: str | None = None
    ) -> Question[Elicited[dict[str, Any]]]: ...
    def elicit(
        self, message: str, schema: type[Any] | dict[str, Any], *, key: str | None = None
    ) -> Question[Elicited[Any]]:
        """Asks the user to fill in a form.

        Args:
            schema: The form: a dataclass, a TypedDict, a pydantic model or a JSON Schema.
            key: The question's name in an `input_required` result. By default, a number.
        """
        from .forms import form_of

        form, answer = form_of(schema)
        params = {"message": message, "requestedSchema": form}
        self._require("elicitation", "form")
        return self._ask(key, "elicitation/create", params, lambda it: _elicited(it, answer))

    def elicit_url(
        self, message: str, url: str, *, elicitation_id: str | None = None, key: str | None = None
    ) -> Question[Elicited[None]]:
        """Asks the user to visit a page. "accept" says that they agreed to, and nothing more."""
        params = {"mode": "url", "message": message, "url": url}
        if not self._request.is_stateless:
            params["elicitationId"] = elicitation_id or os.urandom(16).hex()
        self._require("elicitation", "url")
        return self._ask(key, "elicitation/create", params, lambda it: _elicited(it, None))

    def sample(
        self,
        messages: str | Sequence[dict[str, Any]],
        max_tokens: int,
        *,
        system_prompt: str | None = None,
        params: dict[str, Any] | None = None,
        key: str | None = None,
    ) -> Question[dict[str, Any]]:
        """Asks the client's model. The answer is the protocol's result, with its `content`.

        Args:
            messages: The user's one message as text, or the protocol's messages.
            params: More of the request's parameters, such as `temperature` or `tools`.
        """
        if isinstance(messages, str):
            messages = [{"role": "user", "content": {"type": "text", "text": messages}}]
        params = {"messages": messages, "maxTokens": max_tokens, **(params or {})}
        if system_prompt is not None:
            params["systemPrompt"] = system_prompt
        self._require("sampling", "tools" if params.keys() & {"tools", "toolChoice"} else None)
        return self._ask(key, "sampling/createMessage", params, _sampled)

    def list_roots(self, *, key: str | None = None) -> Question[list[dict[str, Any]]]:
        """Asks for the client's roots, each a dict with a `uri`."""
        self._require("roots", None)
        return self._ask(key, "roots/list", {}, _roots)

    def __repr__(self) -> str:
        return f"<Call {'cancelled' if self.cancelled.is_set() else 'running'}>"

    def _declared(self, key: str, meta_key: str) -> dict[str, Any]:
        if self._request.is_stateless:
            declared = self.meta.get(f"io.modelcontextprotocol/{meta_key}")
        else:
            declared = self._connection.client.get(key)
        return declared if isinstance(declared, dict) else {}

    def _tell(self, work: Callable[[Engine, int], None]) -> None:
        """What is said while no request waits for the call is dropped."""
        self._connection.use(lambda engine: work(engine, self._place[0]) if self._place else None)

    def _require(self, capability: str, feature: str | None) -> None:
        features = self._request.usable.get(capability)
        if features is None or (feature and feature not in features):
            raise MissingCapability({capability: {feature: {}} if feature else {}})

    def _ask(
        self, key: str | None, method: str, params: dict[str, Any], read: Callable[[Any], _T]
    ) -> Question[_T]:
        if self._entry.kind == "completion":
            raise AskError("only a tool, a resource or a prompt can ask the client")
        if any(question._key == key for question in self._questions):
            raise ValueError(f"two open questions have the key {key!r}")
        params = plain(params)
        # What has no form in JSON must raise here, in the function that asks.
        encode_request(0, method, params)
        question = Question(self, key or f"input-{next(self._numbers)}", method, params, read)
        self._connection.use(lambda _: self._connection.asker.add(question))
        return question


def _elicited(result: dict[str, Any], form: Shape | None) -> Elicited[Any]:
    if (action := result.get("action")) not in ("accept", "decline", "cancel"):
        raise AskError("the client's answer has no valid `action`")
    try:
        is_filled = form and action == "accept"
        data = form.read(result.get("content") or {}, "content") if form and is_filled else None
    except Unfit as unfit:
        raise AskError(f"the client's answer does not fit the form: {unfit}") from None
    return Elicited(action, data)


def _sampled(result: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(result.get("content"), (dict, list)):
        raise AskError("the client's answer has no `content`")
    return result


def _roots(result: dict[str, Any]) -> list[dict[str, Any]]:
    roots = result.get("roots")
    if isinstance(roots, list) and all(
        isinstance(root, dict) and isinstance(root.get("uri"), str) for root in roots
    ):
        return roots
    raise AskError("the client's answer has no list of `roots`")
