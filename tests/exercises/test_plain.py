import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    RemoveMessage,
    ToolMessage,
)

from helpers.exercises.plain import from_plain, to_plain

KEYS = st.sampled_from(["$", "value", "a"]) | st.integers()
LEAVES = st.none() | st.booleans() | st.text() | st.binary() | st.dates() | st.sets(st.integers())
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


def round_trip(value):
    return from_plain(json.loads(json.dumps(to_plain(value))))


@given(VALUES)
def test_values_survive(value):
    assert round_trip(value) == value


@pytest.mark.parametrize(
    "message",
    [
        HumanMessage([{"type": "text", "text": "你好"}], name="mei", id="m1"),
        HumanMessage("no id", id=None),
        AIMessage("", tool_calls=[{"name": "f", "args": {"$": 1}, "id": "c"}]),
        AIMessageChunk("", tool_call_chunks=[{"name": "f", "args": '{"a', "id": "c", "index": 0}]),
        ToolMessage("x", tool_call_id="c", artifact=(1, b"2"), status="error"),
        RemoveMessage(id="m1"),
    ],
)
def test_messages_survive(message):
    copy = round_trip(message)
    assert (type(copy), copy, to_plain(copy)) == (type(message), message, to_plain(message))


def test_automatic_ids_are_left_out():
    assert to_plain(HumanMessage("a")) == to_plain(HumanMessage("a"))


def test_an_object_equal_to_anything_comes_back_equal_to_nothing():
    class Agreeable(str):
        def __eq__(self, other):
            return True

    assert round_trip(Agreeable("a")) != "b"
    assert round_trip(object()) != round_trip(object())


def test_an_artifact_may_be_a_table():
    import pandas as pd

    copy = round_trip(ToolMessage("x", tool_call_id="c", artifact=pd.DataFrame({"a": [1, 2]})))
    assert repr(copy.artifact) == "<DataFrame>"
