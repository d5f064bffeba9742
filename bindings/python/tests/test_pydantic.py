"""Signatures as they are written for the official SDK."""

import dataclasses
import datetime
from typing import Annotated, Literal

import jsonschema
import pydantic
import pytest
from mcpline import Client, Range, Server
from pydantic import AfterValidator, AnyUrl, BaseModel, Field, create_model
from support import called, listed
from test_hints import taking


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: Annotated[int, Range(1, 9)] = 9


class Dog(BaseModel):
    kind: Literal["dog"]
    born: datetime.date = Field(alias="dateOfBirth")


class Folder(BaseModel):
    name: str
    folders: list["Folder"] = []
    size: tuple[int, str] | None = None


@dataclasses.dataclass
class Page:
    size: int = Field(10, le=100)


def even(number):
    if number % 2:
        raise ValueError("it is odd")
    return number


def test_a_field_as_a_default_gives_its_requirement_and_its_value():
    def function(
        name: str = Field(description="Who"),
        title: str = Field(default="dear"),
        tags: list[str] = Field(default_factory=list),  # noqa: B008
        sender: str = Field(default="me", alias="from"),
    ):
        tags.append("new")
        return repr((name, title, tags))

    assert called(function, {"name": "Ada"}).text == "('Ada', 'dear', ['new'])"
    assert called(function, {"name": "Ada", "title": None}).text == "('Ada', 'dear', ['new'])"
    assert called(function).text == "argument `name` is missing; it must be a string"
    schema = listed(function)["inputSchema"]
    assert schema["required"] == ["name"] and "from" in schema["properties"]
    assert schema["properties"]["name"] == {"type": "string", "description": "Who"}
    assert schema["properties"]["title"]["default"] == "dear"


def test_a_field_is_understood_in_prompts_and_templates():
    server = Server("test", guard_paths=True)

    @server.prompt
    def review(code: str = Field(description="What"), strict: bool = Field(False)):
        return f"{code} {strict}"

    @server.resource("page://{number}")
    def page(number: Annotated[int, AfterValidator(even)], suffix: str = Field("th")):
        return f"{number}{suffix}"

    with Client(server) as client:
        assert client.list_prompts()[0]["arguments"] == [
            {"name": "code", "description": "What", "required": True},
            {"name": "strict", "required": False},
        ]
        assert (
            client.get_prompt("review", {"code": "x"})["messages"][0]["content"]["text"]
            == "x False"
        )
        assert client.read_resource("page://4")[0]["text"] == "4th"


PET = Annotated[Cat | Dog, Field(discriminator="kind")]
BORN = {"kind": "dog", "dateOfBirth": "2030-01-02"}


@pytest.mark.parametrize(
    "hint, good, received, bad, complaint",
    [
        (
            Cat,
            {"kind": "cat"},
            Cat(kind="cat"),
            {"kind": "cat", "lives": "1"},
            ".lives` must be an integer",
        ),
        (
            Cat,
            {"kind": "cat", "lives": 1.0},
            Cat(kind="cat", lives=1),
            {"kind": "cat", "lives": 10},
            ".lives` must be a number of at most 9",
        ),
        (list[PET], [BORN], [Dog(**BORN)], [{"kind": "fish"}], "[0].kind` must be one of"),
        (
            Folder,
            {"name": "a"},
            Folder(name="a"),
            {"name": "a", "folders": [{}]},
            ".folders[0].name` is missing",
        ),
        (Annotated[int, Field(ge=1)], 1, 1, 0, "` must be an integer of at least 1"),
        (
            Annotated[str | None, Field(pattern="^a")],
            "ab",
            "ab",
            "b",
            "` must be a string that matches ^a or null",
        ),
        (
            Annotated[list[str], Field(min_length=1)],
            ["a"],
            ["a"],
            [],
            "` must be an array of at least 1 items",
        ),
        (
            pydantic.constr(strip_whitespace=True, max_length=3),
            " a ",
            "a",
            "long",
            "` must have at most 3",
        ),
        (pydantic.PositiveInt, 1, 1, 0, "` must be an integer above 0"),
        (Page, {}, Page(10), {"size": 101}, ".size` must be an integer of at most 100"),
    ],
)
def test_the_schema_and_the_check_agree(hint, good, received, bad, complaint):
    function = taking(hint)
    assert called(function, {"value": good}).text == repr(received)
    assert called(function, {"value": bad}).text.startswith(f"argument `value{complaint}")
    schema = jsonschema.Draft202012Validator(listed(function)["inputSchema"])
    assert schema.is_valid({"value": good}) and not schema.is_valid({"value": bad})


def test_validators_run():
    assert "it is odd" in called(taking(Annotated[int, AfterValidator(even)]), {"value": 1}).text
    assert "`value` is not valid" in called(taking(AnyUrl), {"value": "no url"}).text
    assert called(lambda: [AnyUrl("a://b")]).text == '["a://b"]'


def test_a_model_that_is_returned_has_a_schema():
    def function() -> Dog:
        return Dog(**BORN)

    def tree() -> Folder:
        return Folder(name="a", folders=[Folder(name="b", size=(1, "kB"))])

    assert called(function).structured_content == BORN
    schema = listed(tree)["outputSchema"]
    jsonschema.validate(called(tree).structured_content, schema)
    assert schema["type"] == "object" and "items" in schema["properties"]["size"]["anyOf"][0]


def test_models_of_the_same_name_keep_their_own_definitions():
    first, second = (
        create_model("Box", item=(create_model("Item", value=(kind, ...)), ...))
        for kind in (int, str)
    )

    def function(a: first, b: second): ...

    schema = jsonschema.Draft202012Validator(listed(function)["inputSchema"])
    number, text = {"item": {"value": 1}}, {"item": {"value": "1"}}
    assert schema.is_valid({"a": number, "b": text})
    assert not schema.is_valid({"a": number, "b": number})
    assert not schema.is_valid({"a": text, "b": text})
