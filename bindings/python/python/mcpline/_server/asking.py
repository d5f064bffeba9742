"""A running function's questions to the client, in both eras.

The function stays where it is while it waits, and is never run twice. A client of the `initialize`
era gets a request for each question. A stateless client gets an `input_required` result, which ends
its request; the call is then *parked* under a random `requestState`, and the client's retry takes
it up again.

`Asker` is used only through `Connection.use`, and so by one thread at a time.
"""

from __future__ import annotations

import contextlib
import itertools
import marshal
import os
import threading
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .._errors import AskError, UnsupportedError
from .._native import encode_notification, encode_request

if TYPE_CHECKING:
    from .call import Call
    from .connection import Connection, Place

_T = TypeVar("_T")

INVALID_PARAMS = -32602
# Long enough for a person to fill in a form.
_TIMEOUT = 600.0
# A stateless client need never come back. Past this many parked calls, the oldest is given up.
_MOST_PARKED = 256
_LATE = "the request for the client's input timed out"


class MissingCapability(AskError, UnsupportedError):
    """If the function does not catch it, the reply names the capability that is `needed`."""

    def __init__(self, needed: dict[str, Any]) -> None:
        super().__init__(f"the client has not declared the capability {needed}")
        self.needed = needed


class Request:
    """What the engine knows of a request.

    Args:
        usable: The client's capabilities, as far as the revision has them.
        params: Its `_meta`, `inputResponses` and `requestState`.
    """

    def __init__(
        self, id: Any, revision: str, is_stateless: bool, usable: Any, params: dict[str, Any]
    ) -> None:
        self.id, self.revision, self.is_stateless, self.usable = id, revision, is_stateless, usable
        self.meta: dict[str, Any] = params.get("_meta") or {}
        self.state = params.get("requestState") if is_stateless else None
        self.answers = params.get("inputResponses", {}) if is_stateless else {}

    def has_valid_answers(self) -> bool:
        answers = {} if self.answers is None else self.answers
        return isinstance(answers, dict) and all(isinstance(it, dict) for it in answers.values())


class Question(Generic[_T]):
    """A request to the client. An `async` function awaits it; a plain one calls `result()`.

    Nothing is sent until then. All the questions that a call has made so far go out together.
    """

    def __init__(
        self, call: Call, key: str, method: str, params: Any, read: Callable[[Any], _T]
    ) -> None:
        self._call, self._key, self._method, self._params = call, key, method, params
        self._read = read
        self._is_wanted = False
        self._id: int | None = None
        self._answer: dict[str, Any] | str = ""
        self._settled = threading.Event()
        self._wakers: list[Callable[[], object]] = []

    def result(self, timeout: float = _TIMEOUT) -> _T:
        """Waits up to `timeout` seconds for the answer. Raises `AskError` if there is none."""
        connection = self._call._connection
        connection.use(lambda _: connection.asker.send(self._call))
        if not self._settled.wait(min(timeout, threading.TIMEOUT_MAX)):
            connection.use(lambda _: connection.asker.withdraw(self, _LATE))
        return self._value()

    def __await__(self) -> Generator[Any, None, _T]:
        return self._wait().__await__()

    async def _wait(self) -> _T:
        import asyncio

        connection, loop, woken = (
            self._call._connection,
            asyncio.get_running_loop(),
            asyncio.Event(),
        )
        self._wakers.append(lambda: loop.call_soon_threadsafe(woken.set))
        alarm = loop.call_later(_TIMEOUT, woken.set)
        try:
            if not self._settled.is_set():
                connection.use(lambda _: connection.asker.send(self._call))
                await woken.wait()
        finally:
            alarm.cancel()
            connection.use(lambda _: connection.asker.withdraw(self, _LATE))
        return self._value()

    def _settle(self, answer: dict[str, Any] | str) -> None:
        """Gives it the client's result, or the reason why it has none."""
        self._answer = answer
        self._settled.set()
        for wake in self._wakers:
            # The event loop may have closed.
            with contextlib.suppress(RuntimeError):
                wake()

    def _value(self) -> _T:
        if isinstance(self._answer, str):
            raise AskError(self._answer or _LATE)
        return self._read(self._answer)

    def __repr__(self) -> str:
        return f"<Question {self._method} {self._key}>"


class Asker:
    """The questions of one connection that wait for their answers."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._ids = itertools.count(1)
        self._awaited: dict[object, Question[Any]] = {}
        self._parked: dict[str, Call] = {}
        self._end_reason: str | None = None
        self.is_initialized = False

    def add(self, question: Question[Any]) -> None:
        call = question._call
        if call._is_over:
            question._settle("the call has ended")
        elif self._end_reason and not call._request.is_stateless:
            question._settle(self._end_reason)
        elif (answer := (call._request.answers or {}).pop(question._key, None)) is not None:
            # The client has answered before it was asked.
            question._settle(answer)
        else:
            call._questions.append(question)

    def send(self, call: Call) -> None:
        """Asks what the call has yet to ask, or notes that it must once that is possible."""
        for question in call._questions:
            question._is_wanted = True
        if call._request.is_stateless:
            if call._questions and call._place:
                self._park(call)
        elif self.is_initialized:
            for question in call._questions:
                if question._id is None:
                    question._id = id = next(self._ids)
                    self._awaited[id] = question
                    self._connection.send(encode_request(id, question._method, question._params))

    def send_wanted(self, call: Call) -> None:
        if any(question._is_wanted for question in call._questions):
            self.send(call)

    def withdraw(self, question: Question[Any], reason: str, is_told: bool = True) -> None:
        if question not in question._call._questions:
            return
        if self._awaited.pop(question._id, None) and is_told:
            params = {"requestId": question._id}
            self._connection.send(encode_notification("notifications/cancelled", params))
        self._settle(question, reason)

    def withdraw_all(self, call: Call, reason: str, is_told: bool = True) -> None:
        for question in list(call._questions):
            self.withdraw(question, reason, is_told)

    def take_response(self, id: object, response: dict[str, Any]) -> None:
        """Takes the response of a client of the `initialize` era. It is empty if unreadable."""
        if isinstance(id, str) and id.isascii() and id.isdigit() and len(id) < 20:
            id = int(id)
        if not (question := self._awaited.pop(id, None)):
            return
        if isinstance(result := response.get("result"), dict):
            self._settle(question, result)
        elif isinstance(error := response.get("error"), dict):
            self._settle(question, f"the client refused to answer: {error.get('message')}")
        else:
            self._settle(question, "the client's answer could not be read")

    def unpark(self, request: Request, entry: object, given: dict[str, Any]) -> Call | None:
        """The call that a retry continues, if its state is one that was given out for it."""
        if isinstance(state := request.state, str) and (call := self._parked.get(state)):
            if call._entry is entry and marshal.loads(call._asked_with) == given:
                return self._parked.pop(state)
        return None

    def resume(self, call: Call, place: Place, request: Request) -> None:
        """Gives a call its answers, and asks again for any that are missing."""
        answers, request.answers = request.answers or {}, {}
        call._place, call._request = place, request
        for question in list(call._questions):
            if question._key in answers:
                self._settle(question, answers[question._key])
        self.send_wanted(call)

    def end(self, calls: list[Call], reason: str) -> None:
        """Says that no answer can come any more."""
        self._end_reason = reason
        for call in calls:
            # A stateless request can still be answered with what it lacks.
            if not call._request.is_stateless:
                self.withdraw_all(call, reason, is_told=False)
        while self._parked:
            self._connection.abandon(self._parked.popitem()[1])

    def _settle(self, question: Question[Any], answer: dict[str, Any] | str) -> None:
        question._call._questions.remove(question)
        question._settle(answer)

    def _park(self, call: Call) -> None:
        state = os.urandom(16).hex()
        requests = {it._key: {"method": it._method, "params": it._params} for it in call._questions}
        result = {"resultType": "input_required", "inputRequests": requests, "requestState": state}
        self._parked[state] = call
        self._connection.answer(call, [("result", result)])
        if len(self._parked) > _MOST_PARKED or self._end_reason:
            self._connection.abandon(self._parked.pop(next(iter(self._parked))))
