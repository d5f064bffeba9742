import datetime as dt
import enum
import re
import uuid
from collections.abc import Callable
from dataclasses import InitVar, dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, NewType, Optional, TypedDict

import annotated_types as at
import jsonschema
import pytest
from mcpline import Length, Range, Server
from support import called, listed


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Point:
    x: int
    tags: list[str] = field(default_factory=list)


class Options(TypedDict, total=False):
    depth: int


@dataclass
class Reading:
    raw: InitVar[int]
    volts: float = field(init=False, default=0.0)

    def __post_init__(self, raw):
        self.volts = raw / 1000


@dataclass
class Tree:
    children: list["Tree"]


def taking(hint):
    def function(value):
        return repr(value)

    function.__annotations__["value"] = hint
    return function


# A hint, JSON that fits, what the function gets, JSON that does not fit, and the complaint.
CASES = [
    (str, "é", "é", 1, "` must be a string"),
    (int, 2**70, 2**70, 1.5, "` must be an integer"),
    (int, 1.0, 1, True, "` must be an integer"),
    (float, 1, 1.0, "1", "` must be a number"),
    (bool, True, True, "true", "` must be true or false"),
    (Literal["a", 1], 1, 1, True, "` must be one of: a, 1"),
    (Colour, "red", Colour.RED, "RED", "` must be one of: red"),
    (int | None, None, None, "", "` must be an integer or null"),
    (Optional[Point], {"x": 1}, Point(1), {}, ".x` is missing; it must be an integer"),  # noqa: UP045
    (list[Point], [{"x": 1}], [Point(1)], [{"x": 1, "tags": [2]}], "[0].tags[0]` must be a string"),
    (set[int], [1, 1], {1}, {}, "` must be an array, each an integer"),
    (tuple[int, ...], [1], (1,), [None], "[0]` must be an integer"),
    (tuple[int, str], [1, "a"], (1, "a"), [1], "` must be an array of 2 items"),
    (dict[str, bool], {"a": True}, {"a": True}, {"a": 0}, ".a` must be true or false"),
    (Options, {"other": 1}, {}, {"depth": "1"}, ".depth` must be an integer"),
    (NewType("Id", int), 1, 1, [], "` must be an integer"),
    (Annotated[int, Range(0, 9)], 9, 9, -1, "` must be an integer from 0 to 9"),
    (
        Annotated[str, Length(most=1)],
        "😀",
        "😀",
        "ab",
        "` must be a string of at most 1 characters",
    ),
    (Annotated[list, Length(1)], [0], [0], [], "` must be an array of at least 1 items"),
    (Annotated[int | None, Range(1)], None, None, 0, "` must be an integer of at least 1 or null"),
    (
        Annotated[str | int, Length(2)],
        1,
        1,
        "a",
        "` must be a string of at least 2 characters or an integer",
    ),
    (Annotated[str, re.compile("^a+$")], "aa", "aa", "ab", "` must be a string that matches ^a+$"),
    (Annotated[int, at.Gt(0), at.Lt(3)], 2, 2, 3, "` must be an integer above 0 and below 3"),
    (
        Annotated[float, at.MultipleOf(0.25)],
        0.75,
        0.75,
        0.3,
        "` must be a number divisible by 0.25",
    ),
    (
        Annotated[dict, at.Len(0, 1)],
        {"a": 1},
        {"a": 1},
        {"a": 1, "b": 2},
        "` must be an object of at most 1 members",
    ),
    (Reading, {"raw": 500}, Reading(500), {"volts": 1}, ".raw` is missing; it must be an integer"),
    (Decimal, "1.10", Decimal("1.10"), "NaN", "` must be a decimal number"),
    (Decimal, 0.1, Decimal("0.1"), True, "` must be a decimal number"),
    (Path, "a/b", Path("a/b"), 1, "` must be a path"),
    (uuid.UUID, str(uuid.UUID(int=7)), uuid.UUID(int=7), "7", "` must be a UUID"),
    (re.Pattern[str], "a+", re.compile("a+"), "(", "` must be a regular expression"),
    (
        dt.date,
        "2030-01-02",
        dt.date(2030, 1, 2),
        "2030-02-30",
        "` must be a date, such as 2030-01-31",
    ),
    (
        dt.datetime,
        "2030-01-02T03:04:05.6Z",
        dt.datetime(2030, 1, 2, 3, 4, 5, 600_000, dt.timezone.utc),
        20300102,
        "` must be a date and time, such as 2030-01-31T12:00:00Z",
    ),
]


@pytest.mark.parametrize("hint, good, received, bad, complaint", CASES)
def test_the_schema_and_the_check_agree(hint, good, received, bad, complaint):
    function = taking(hint)
    assert called(function, {"value": good}).text == repr(received)
    refused = called(function, {"value": bad})
    assert (refused.is_error, refused.text) == (True, f"argument `value{complaint}")

    formats = jsonschema.Draft202012Validator.FORMAT_CHECKER
    schema = jsonschema.Draft202012Validator(
        listed(function)["inputSchema"], format_checker=formats
    )
    assert schema.is_valid({"value": good}) and not schema.is_valid({"value": bad})


def test_bytes_come_in_base64():
    assert called(taking(bytes), {"value": "AP8="}).text == repr(b"\0\xff")
    assert called(taking(bytes), {"value": "AP 8="}).is_error


def test_an_optional_argument_may_be_absent_or_null():
    def function(a: int = 1, b: int | None = 2, c: Any = 3):
        return repr((a, b, c))

    assert called(function).text == "(1, 2, 3)"
    assert called(function, dict.fromkeys("abc")).text == "(1, None, None)"


@pytest.mark.parametrize(
    "hint",
    [
        complex,
        Callable[[], None],
        dict[int, str],
        list[complex],
        set[list[int]],
        Tree,
        Annotated[str, Range(1)],
        Annotated[int, object()],
        "Undefined",
    ],
)
def test_an_unsupported_hint_is_an_error_at_the_declaration(hint):
    with pytest.raises(TypeError, match="tool `function`"):
        Server("test").tool(taking(hint))


def test_an_unusable_signature_is_an_error_at_the_declaration():
    def starred(*values: int): ...
    def returning() -> complex: ...
    def generator():
        yield

    for function in starred, returning, generator, lambda unhinted: None:
        with pytest.raises(TypeError, match="tool `"):
            Server("test").tool(function)


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    query (str): What to\n        find: anything.\n    limit: How many.",
        "Parameters\n----------\nquery : str\n    What to\n    find: anything.\n"
        "limit\n    How many.",
        ":param str query: What to\n    find: anything.\n:type query: str\n:param limit: How many.",
    ],
)
def test_the_docstring_describes_the_tool_and_its_parameters(section):
    def search(query: str, limit: int = 5, colour: Annotated[Colour, "Ink."] = Colour.RED): ...

    search.__doc__ = f"Searches.\n\n{section}\n\nIt is slow."
    assert listed(search) == {
        "name": "f",
        "description": "Searches.\n\nIt is slow.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "What to find: anything."},
                "limit": {"type": "integer", "description": "How many.", "default": 5},
                "colour": {
                    "type": "string",
                    "enum": ["red"],
                    "description": "Ink.",
                    "default": "red",
                },
            },
            "required": ["query"],
        },
    }


def test_a_record_that_is_returned_has_a_schema_and_must_keep_it():
    def function(x: Any) -> Point:
        return Point(x)

    assert listed(function)["outputSchema"]["required"] == ["x"]
    assert called(function, {"x": 1}).structured_content == {"x": 1, "tags": []}
    assert "`result.x` must be an integer" in called(function, {"x": "1"}).text


@pytest.mark.parametrize(
    "hint, good, bad",
    [
        (Annotated[dt.date, at.Ge(dt.date(2030, 1, 1))], "2030-01-01", "2029-12-31"),
        (
            Annotated[dt.datetime, at.Gt(dt.datetime(2030, 1, 1))],
            "2031-01-01T00:00",
            "2031-01-01T00:00Z",
        ),
        (Annotated[Decimal, Range(0, 1)], "0.5", "1.01"),
        (Annotated[float, at.MultipleOf(0.1)], 0.3, 0.35),
        (Annotated[str, at.Predicate(str.islower)], "a", "A"),
        (Annotated[str, re.compile("^a$")], "a", "a\n"),
        (dt.datetime, "2030-01-02 03:04", "2030-01-02"),
        (dt.time, "03:04:05", "25:00"),
    ],
)
def test_what_a_validator_of_schemas_may_not_check_is_checked(hint, good, bad):
    assert not called(taking(hint), {"value": good}).is_error
    assert called(taking(hint), {"value": bad}).text.startswith("argument `value` must be")


def test_a_tuples_schema_has_items():
    schema = listed(taking(tuple[str, int, int]))["inputSchema"]["properties"]["value"]
    assert schema["items"] == {"anyOf": [{"type": "string"}, {"type": "integer"}]}


def test_a_result_may_hold_the_values_of_a_database_row():
    row = [
        (uuid.UUID(int=7), "00000000-0000-0000-0000-000000000007"),
        (dt.datetime(2030, 1, 2, 3, 4), "2030-01-02T03:04:00"),
        (dt.date(2030, 1, 2), "2030-01-02"),
        (dt.time(3, 4), "03:04:00"),
        (-dt.timedelta(days=1, seconds=10.5), "-P1DT10.5S"),
        (Decimal("1.250"), "1.250"),
        (Path("a"), "a"),
        (re.compile("a+"), "a+"),
        (memoryview(b"\0\xff"), "AP8="),
        ({dt.date(2030, 1, 2): 1, Colour.RED: 2}, {"2030-01-02": 1, "red": 2}),
    ]
    result = called(lambda: {"row": [value for value, _ in row]})
    assert result.structured_content == {"row": [written for _, written in row]}


def test_none_is_sent_only_where_the_output_schema_allows_it():
    class Row(TypedDict):
        name: str
        note: str | None
        options: Options

    def function(name: Any) -> Row:
        return {"name": name, "note": None, "options": {"depth": None}}

    sent = called(function, {"name": "a"}).structured_content
    assert sent == {"name": "a", "note": None, "options": {}}
    jsonschema.validate(sent, listed(function)["outputSchema"])
    assert "`result.name` must be a string" in called(function, {"name": None}).text


def test_an_output_schema_has_the_fields_that_the_instance_holds():
    def function() -> Reading:
        return Reading(3300)

    assert called(function).structured_content == {"volts": 3.3}
    assert listed(function)["outputSchema"]["properties"].keys() == {"volts"}


@dataclass
class Node:
    size: int
    is_trusted: InitVar[bool] = False
    clock: InitVar[Callable[[], float]] = float
    children: list["Node"] = field(init=False, default_factory=list)
    half: int = field(init=False)

    def __post_init__(self, is_trusted, clock):
        self.half = -1 if is_trusted else self.size / 2


def test_what_a_dataclass_keeps_to_itself_is_neither_asked_for_nor_checked():
    def function(node: Node) -> Node:
        return node

    assert listed(function)["inputSchema"]["properties"]["node"]["properties"].keys() == {"size"}
    result = called(function, {"node": {"size": 3, "is_trusted": True}})
    assert result.structured_content == {"size": 3, "children": [], "half": 1.5}
