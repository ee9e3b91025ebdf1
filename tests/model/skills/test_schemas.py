import json
from typing import Literal

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from helpers import data_path
from helpers.model.skills.reply import compose_reply
from tests.model.skills.talking import ask, read, system, user, with_image


def reply_to(content, schema):
    shape = {"type": "json_schema", "json_schema": {"name": "out", "schema": schema}}
    return compose_reply({"messages": [user(content)], "response_format": shape})


def extract(model, content):
    return model.model_validate_json(reply_to(content, model.model_json_schema()).text)


class Invoice(BaseModel):
    invoice_number: str
    date: str
    amount: float
    tax: float
    currency: str
    category: Literal["hotel", "meal", "transport", "other"]
    nights: int | None = None


class Line(BaseModel):
    item: str
    amount: float


class Claim(BaseModel):
    employee: str
    email: str | None
    lines: list[Line]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_invoice_from_its_picture_or_its_lines(language):
    picture = with_image("Extract it.", data_path(f"{language}/invoices/hotel.png").read_bytes())
    hotel = extract(Invoice, picture)
    assert hotel == extract(Invoice, read(f"{language}/invoices/hotel.txt"))
    assert list(hotel.model_dump().values()) == [
        "INV-26031201",
        "2026-03-12",
        1160,
        65.66,
        "CNY",
        "hotel",
        2,
    ]
    assert extract(Invoice, read(f"{language}/invoices/taxi.txt")).category == "transport"


def test_nested_objects_from_prose():
    claim = extract(Claim, "Zhang Lei claims: taxi 45 yuan, lunch 60 yuan and hotel 1,480 yuan.")
    assert (claim.employee, claim.email) == ("Zhang Lei", None)
    assert [(line.item, line.amount) for line in claim.lines] == [
        ("taxi", 45),
        ("lunch", 60),
        ("hotel", 1480),
    ]


@pytest.mark.parametrize(
    ("text", "label"),
    [("I was charged twice", "billing"), ("电脑坏了", "technical"), ("Nice hat", "other")],
)
def test_classifying(text, label):
    schema = {
        "properties": {"team": {"enum": ["billing", "technical", "other"]}},
        "required": ["team"],
    }
    assert json.loads(reply_to(text, schema).text) == {"team": label}
    assert ask(system("Classify the ticket as billing, technical or other."), text) == label


def test_json_mode_follows_the_keys_or_the_schema_in_the_prompt():
    mode = {"response_format": {"type": "json_object"}}
    listed = ask("Return JSON with keys name and age: Bob is 41 years old.", **mode)
    assert json.loads(listed) == {"name": "Bob", "age": 41}
    shown = system(f"Reply in this JSON schema: {json.dumps(Invoice.model_json_schema())}")
    assert (
        Invoice.model_validate_json(ask(shown, read("en/invoices/meal.txt"), **mode)).amount == 168
    )


@pytest.mark.parametrize(
    "field",
    [
        {"$ref": "#"},
        {"$ref": "#/nowhere"},
        {"type": "integer", "minimum": 2, "maximum": 1},
        {"pattern": "("},
    ],
)
def test_a_schema_that_cannot_be_filled_is_refused(field):
    reply = reply_to("a: 1", {"type": "object", "properties": {"a": field}, "required": ["a"]})
    assert reply.text is None
    assert "schema" in reply.refusal


PLAIN = [
    *({"type": kind} for kind in ("string", "number", "integer", "boolean", "null")),
    {"type": ["string", "null"]},
    {"type": "string", "minLength": 9, "maxLength": 12},
    {"type": "string", "pattern": r"^[A-Z]{2}-\d{3,}(x|y)?$"},
    {"type": "string", "format": "date"},
    {"type": "string", "format": "email"},
    {"type": "integer", "minimum": 3, "maximum": 40, "multipleOf": 5},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    {"enum": ["hotel", "meal"]},
    {"enum": [1, 2, 3]},
    {"const": "fixed"},
    {"anyOf": [{"$ref": "#"}, {"type": "null"}]},
]
NAMES = st.sampled_from(["name", "city", "amount", "date", "id", "to", "items", "备注", "x"])


def objects(inner):
    return st.tuples(st.dictionaries(NAMES, inner, max_size=4), st.integers(0, 2)).map(
        lambda drawn: {
            "type": "object",
            "properties": drawn[0],
            "required": list(drawn[0])[drawn[1] :],
            "additionalProperties": False,
        }
    )


def containers(inner):
    arrays = st.builds(
        lambda item, least: {"type": "array", "items": item, "minItems": least, "maxItems": 2},
        inner,
        st.integers(0, 2),
    )
    return (
        objects(inner) | arrays | st.builds(lambda one: {"anyOf": [one, {"type": "null"}]}, inner)
    )


TEXTS = [
    "",
    "Ann Lee paid 15 yuan and 0.5 USD for 2 hotel nights in Rome on 2026-02-30, AB-123, a@b.co",
    "name: 林薇\namount: 三千五\ndate: 2026年3月2日\nitems: 1, 2, 3\nx: no\n备注：午餐",
]


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(
    objects(st.recursive(st.sampled_from(PLAIN), containers, max_leaves=4)), st.sampled_from(TEXTS)
)
def test_whatever_the_text_the_value_is_valid(schema, text):
    validator = jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker())
    validator.validate(json.loads(reply_to(text, schema).text))
    tool = {"type": "function", "function": {"name": "record", "parameters": schema}}
    forced = compose_reply({"messages": [user(text)], "tools": [tool], "tool_choice": "required"})
    validator.validate(forced.calls[0].arguments)
