"""A running function asks its client for input."""

import asyncio
import enum
import threading
from dataclasses import dataclass

import mcpline
import pydantic
import pytest
from mcpline import AskError, Call, Client, Server
from support import ERAS, PATIENCE, Host, call, exchange, initialize, line, serving, stateless

EVERYTHING = {"elicitation": {"form": {}, "url": {}}, "sampling": {}, "roots": {}}
ROOTS = {"roots": {}}
READY = line(method="notifications/initialized")


@dataclass
class Guest:
    name: str
    age: int | None = None


def answer(method, params):
    if method == "roots/list":
        return {"roots": [{"uri": "file:///srv"}]}
    if method == "sampling/createMessage":
        text = params["messages"][0]["content"]["text"].upper()
        return {"role": "assistant", "model": "m", "content": {"type": "text", "text": text}}
    return (
        {"action": "accept"}
        if "url" in params
        else {"action": "accept", "content": {"name": "Ada"}}
    )


def asked(function, revision, on_ask=answer, capabilities=EVERYTHING):
    options = {"revision": revision, "capabilities": capabilities, "on_ask": on_ask}
    with Client(serving(function), **options) as client:
        return client.call_tool("f")


@pytest.mark.parametrize("revision", ERAS)
def test_a_function_asks_in_turn_and_runs_once(revision):
    runs = []

    def threaded(call: Call):
        runs.append("threaded")
        guest = call.elicit("Who?", Guest).result().data
        shout = call.sample(guest.name, 10).result()["content"]["text"]
        visit = call.elicit_url("Sign in", "https://example.com").result()
        return f"{guest} {shout} {visit.action} {call.list_roots().result()[0]['uri']}"

    async def together(call: Call):
        runs.append("together")
        guest, roots = await asyncio.gather(call.elicit("Who?", Guest), call.list_roots())
        return f"{guest.data.name} {len(roots)}"

    assert asked(threaded, revision).text == "Guest(name='Ada', age=None) ADA accept file:///srv"
    assert asked(together, revision).text == "Ada 1"
    assert runs == ["threaded", "together"]


@pytest.mark.parametrize("revision", ERAS)
def test_a_resource_and_a_prompt_can_ask(revision):
    server = Server("test")

    @server.prompt
    @server.resource("a://root")
    async def root(call: Call):
        return (await call.list_roots())[0]["uri"]

    with Client(server, revision=revision, capabilities=ROOTS, on_ask=answer) as client:
        assert client.read_resource("a://root") == [{"uri": "a://root", "text": "file:///srv"}]
        assert client.get_prompt("root")["messages"][0]["content"]["text"] == "file:///srv"


def test_a_function_may_change_its_arguments_before_it_asks():
    async def function(order: dict, call: Call):
        order["items"].append(await call.list_roots())
        order["items"].append(await call.list_roots())
        return len(order["items"])

    with Client(serving(function), capabilities=ROOTS, on_ask=answer) as client:
        assert client.call_tool("f", {"order": {"items": []}}).text == "2"


async def greet(call: Call):
    return repr(await call.elicit("Who?", Guest))


@pytest.mark.parametrize("revision", ERAS)
@pytest.mark.parametrize(
    "given, text",
    [
        ({"action": "decline"}, "Elicited('decline', None)"),
        ({"action": "accept", "content": {"name": 1}}, "the client's answer does not fit the form"),
        ({"action": "shrug"}, "the client's answer has no valid `action`"),
    ],
)
def test_an_answer_is_checked(revision, given, text):
    assert asked(greet, revision, lambda *_: given).text.startswith(text)


@pytest.mark.parametrize("revision, code", [(ERAS[0], -32600), (ERAS[1], -32021)])
def test_a_missing_capability_is_named_unless_the_function_does_without(revision, code):
    async def modest(call: Call):
        try:
            return await greet(call)
        except AskError:
            return "nobody"

    with pytest.raises(mcpline.RejectedError) as caught:
        asked(greet, revision, capabilities=ROOTS)
    assert caught.value.code == code
    assert caught.value.data == {"requiredCapabilities": {"elicitation": {"form": {}}}}
    assert asked(modest, revision, capabilities=ROOTS).text == "nobody"


def test_a_form_is_flat():
    class Size(enum.Enum):
        BIG = "big"

    class Order(pydantic.BaseModel):
        size: Size
        extras: list[Size] = []
        note: str | None = None

    class Nested(pydantic.BaseModel):
        order: Order

    def function(call: Call):
        with pytest.raises(TypeError, match="`order` must be"):
            call.elicit("Which?", Nested)
        return repr(call.elicit("Which?", Order).result().data.size)

    def on_ask(_, params):
        size, extras, note = params["requestedSchema"]["properties"].values()
        assert size["enum"] == extras["items"]["enum"] == ["big"]
        assert note == {"type": "string", "title": "Note"}
        return {"action": "accept", "content": {"size": "big"}}

    assert asked(function, ERAS[1], on_ask).text == "<Size.BIG: 'big'>"


def waiting(ended):
    def function(call: Call, seconds: float = PATIENCE):
        try:
            return len(call.list_roots(key="roots").result(seconds))
        finally:
            ended.set()

    return serving(function)


def test_a_question_ends_when_it_is_refused_cancelled_or_late():
    ended = threading.Event()
    with Host(waiting(ended)) as host:
        host.ask(initialize())
        id = host.ask(READY, call(1))["id"]
        reply = host.ask(line(id=id, error={"code": -1, "message": "not now"}))
        assert reply["result"]["content"][0]["text"] == "the client refused to answer: not now"

        ended.clear()
        id = host.ask(call(2))["id"]
        withdrawal = host.ask(line(method="notifications/cancelled", params={"requestId": 2}))
        assert withdrawal["params"] == {"requestId": id} and ended.wait(PATIENCE)

        id = host.ask(call(3, seconds=0))["id"]
        assert host.next()["params"] == {"requestId": id}
        assert "timed out" in host.next()["result"]["content"][0]["text"]


def test_the_end_of_input_ends_a_question_in_either_era():
    requests = READY, call(1), stateless(2, "tools/call", ROOTS, name="f")
    sent = exchange(waiting(threading.Event()), *requests)
    results = {it["id"]: it["result"] for it in sent if "result" in it}
    assert "the input ended" in results[1]["content"][0]["text"]
    assert results[2]["inputRequests"] == {"roots": {"method": "roots/list", "params": {}}}


def test_a_stateless_retry_must_be_the_one_that_was_asked_for():
    def retry(id, **params):
        return host.ask(stateless(id, "tools/call", ROOTS, name="f", **params))

    answers = {"inputResponses": {"roots": {"roots": []}}}
    with Host(waiting(threading.Event())) as host:
        state = retry(1)["result"]["requestState"]
        for flaw in (
            {"requestState": state + "0", **answers},
            {"requestState": state, "arguments": {"seconds": 1}, **answers},
            {"requestState": state, "inputResponses": {"roots": 5}},
        ):
            assert retry(2, **flaw)["error"]["code"] == -32602
        again = retry(3, requestState=state)["result"]
        assert list(again["inputRequests"]) == ["roots"]
        done = retry(4, requestState=again["requestState"], **answers)
        assert done["result"]["content"][0]["text"] == "0"
        assert "error" in retry(5, requestState=again["requestState"], **answers)


def test_calls_whose_clients_never_come_back_do_not_pile_up():
    given_up = threading.Event()

    async def function(call: Call):
        try:
            await call.list_roots()
        finally:
            given_up.set()

    with Host(serving(function)) as host:
        for id in range(256):
            host.ask(stateless(id, "tools/call", ROOTS, name="f"))
        assert not given_up.is_set()
        host.ask(stateless("more", "tools/call", ROOTS, name="f"))
        assert given_up.wait(PATIENCE)
