import datetime
import enum
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NewType, Optional, TypedDict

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
]


@pytest.mark.parametrize("hint, good, received, bad, complaint", CASES)
def test_the_schema_and_the_check_agree(hint, good, received, bad, complaint):
    function = taking(hint)
    assert called(function, {"value": good}).text == repr(received)
    refused = called(function, {"value": bad})
    assert (refused.is_error, refused.text) == (True, f"argument `value{complaint}")

    schema = jsonschema.Draft202012Validator(listed(function)["inputSchema"])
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
        datetime.date,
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
