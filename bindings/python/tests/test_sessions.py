import json

import mcpline
import pytest
from mcpline import ClientSession, Decoder, Message, ServerSession
from support import LEGACY, STATELESS, initialize, line


def item(data):
    [only] = Decoder(256).feed(data)
    return only


def sent(session):
    return [json.loads(text) for text in session.take_output().splitlines()]


def ready(**options):
    session = ClientSession("test", "1", **options)
    session.poll(0)
    result = {"supportedVersions": [STATELESS], "capabilities": {"tools": {}}}
    events = session.receive(item(line(id=1, result=result))) + session.poll(0)
    assert [event.kind for event in events] == ["described", "ready"]
    session.take_output()
    return session


def test_a_client_falls_back_to_initialize_at_its_deadline():
    session = ClientSession("test", "1", probe_timeout=1.5)
    assert session.poll(10) == [] and session.deadline == 11.5
    session.poll(11.5)
    assert [message["method"] for message in sent(session)] == ["server/discover", "initialize"]


def test_a_call_that_times_out_is_cancelled():
    session = ready()
    id = session.request("tools/list", now=1, timeout=2)
    assert session.poll(2.9) == []
    [event] = session.poll(3)
    assert (event.kind, event.id, type(event.error)) == ("ended", id, mcpline.TimedOutError)
    assert sent(session)[-1]["params"]["requestId"] == id


def test_a_fault_fails_the_call_that_it_answers():
    session = ready()
    id = session.request("tools/list", now=0)
    [event] = session.receive(item(line(result={"pad": "x" * 300}, id=id)))
    assert (event.id, event.error.kind) == (id, "too_long")


def test_input_required_is_retried_with_its_state():
    session = ready(capabilities={"roots": {}})
    id = session.request("tools/call", {"name": "t"}, now=0)
    asks = {"k": {"method": "roots/list"}}
    result = {"resultType": "input_required", "inputRequests": asks, "requestState": "s"}
    [event] = session.receive(item(line(id=id, result=result)))
    assert event.asks == {"k": ("roots/list", {})}
    session.request("tools/call", {"name": "t"}, now=0, following=event.sequel, responses={"k": {}})
    params = sent(session)[-1]["params"]
    assert (params["requestState"], params["inputResponses"]) == ("s", {"k": {}})


def test_a_request_that_fails_writes_nothing():
    session = ready(output_limit=1000)
    with pytest.raises(mcpline.JsonError, match="NaN"):
        session.request("tools/call", {"a": float("nan")}, now=0)
    with pytest.raises(mcpline.UnsupportedError):
        session.request("prompts/list", now=0)
    with pytest.raises(mcpline.Error, match="bytes needed"):
        session.request("tools/call", {"a": "x" * 1000}, now=0)
    assert (session.take_output(), session.deadline) == (b"", None)


@pytest.mark.parametrize(
    "options", [{"revision": "1999"}, {"log_level": "loud"}, {"timeout": float("nan")}]
)
def test_a_bad_option_is_a_value_error(options):
    with pytest.raises(ValueError):
        ClientSession("test", "1", **options)


def test_a_session_takes_only_what_a_decoder_gives():
    with pytest.raises(TypeError):
        ServerSession().receive(line(id=1, method="ping"))


def test_a_server_refuses_what_may_not_run():
    session = ServerSession()
    early = session.receive(item(line(id=1, method="tools/list")))
    assert (early.kind, json.loads(early.reply)["error"]["code"]) == ("refuse", -32602)
    long = session.receive(item(line(method="ping", params={"pad": "x" * 300}, id="last")))
    assert json.loads(long.reply)["id"] == "last" and b"limit 256" in long.reply
    assert session.receive(item(b"noise\n")).kind == "unanswered"


def test_a_server_keeps_track_of_deferred_calls():
    session = ServerSession()
    opening = session.receive(item(initialize("2099-01-01")))
    assert (opening.kind, opening.revision) == ("initialize", LEGACY)
    assert opening.capabilities == {"roots": {}}

    request = item(line(id=5, method="tools/call", params={"_meta": {"progressToken": "p"}}))
    ticket = session.defer(session.receive(request))
    assert session.receive(request).kind == "refuse"
    progress = Message.parse(session.progress(ticket, 0.5, 2)).payload
    assert progress == {"progressToken": "p", "progress": 0.5, "total": 2}
    assert session.finish(ticket) == (5, LEGACY)

    ticket = session.defer(session.receive(request))
    cancellation = item(line(method="notifications/cancelled", params={"requestId": 5}))
    assert session.receive(cancellation).ticket == ticket
    assert (session.finish(ticket), session.in_flight) == (None, 0)
