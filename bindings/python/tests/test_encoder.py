import collections
import enum
import json

import pytest
from mcpline import JsonError, Raw, encode_error, encode_notification, encode_request, encode_result
from support import TEXT


def test_each_kind_of_message_is_one_exact_line():
    head = b'{"jsonrpc":"2.0",'
    assert encode_request(1, "ping") == head + b'"id":1,"method":"ping"}\n'
    assert encode_notification("n", {"a": ()}) == head + b'"method":"n","params":{"a":[]}}\n'
    assert encode_result("x", None) == head + b'"id":"x","result":null}\n'
    assert (
        encode_error(None, -1, "m", [1])
        == head + b'"error":{"code":-1,"message":"m","data":[1]}}\n'
    )


@pytest.mark.parametrize(
    "value",
    [TEXT, TEXT * 10_000, 2**64, -(10**300), 0.1, 1e300, -0.0, True, {TEXT: [{}, [], False]}],
    ids=lambda value: repr(value)[:12],
)
def test_values_come_back_unchanged(value):
    encoded = encode_result(1, value)
    assert len(encoded.decode().splitlines()) == 1
    assert repr(json.loads(encoded)["result"]) == repr(value)


def test_raw_json_is_validated_and_kept_on_one_line():
    assert encode_result(Raw("1.0"), [Raw(b'{"a":\n 1.50}')]).endswith(
        b'1.0,"result":[{"a":1.50}]}\n'
    )
    with pytest.raises(JsonError, match="at byte 3") as caught:
        Raw("[1,]")
    assert caught.value.offset == 3


def test_no_method_of_a_subclass_runs():
    class Sly(int):
        def __repr__(self):
            return "}"

        __str__ = __index__ = __repr__

    Size = enum.IntEnum("Size", "SMALL")
    value = collections.OrderedDict(a=Sly(2**70), b=Size.SMALL)
    assert json.loads(encode_result(1, value))["result"] == {"a": 2**70, "b": 1}


def cycle():
    value = []
    value += [value, value]
    return value


def deep():
    value = None
    for _ in range(100_000):
        value = {"a": value}
    return value


@pytest.mark.parametrize(
    "make, error, words",
    [
        (cycle, JsonError, "holds itself"),
        (deep, JsonError, "deeper than 128"),
        (lambda: {"a": [0, float("nan")]}, JsonError, r'NaN or infinity \(at \["a"\]\[1\]\)'),
        (lambda: float("-inf"), JsonError, "infinity"),
        (lambda: "\ud800", JsonError, "surrogate"),
        (lambda: {"\udc00": 1}, JsonError, "surrogate"),
        (lambda: 10**10_000, JsonError, "digits"),
        (lambda: {1: 2}, TypeError, "int cannot be a JSON key"),
        (lambda: [b""], TypeError, "bytes cannot be written"),
    ],
)
def test_a_value_with_no_json_form_is_an_exception(make, error, words):
    with pytest.raises(error, match=words):
        encode_result(1, make())


@pytest.mark.parametrize("id", [None, True, [], 1.5, Raw("1.5")])
def test_an_id_is_a_string_or_an_integer(id):
    with pytest.raises(JsonError, match="id"):
        encode_request(id, "ping")


def test_params_are_an_object():
    with pytest.raises(JsonError, match="params"):
        encode_request(1, "ping", [1])
