import json

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    ChatMessage,
    FunctionMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
    message_to_dict,
)
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from helpers import diagnose
from helpers.history.wire import as_messages, to_wire
from tests.history.builders import calling, found, image, result, user

CALL = {"name": "find", "args": {"city": "上海"}, "id": "c1"}
TEXT = {"type": "text", "text": "Hi", "id": "t1"}
PDF = {"type": "file", "mime_type": "application/pdf"}
MESSAGES = [
    SystemMessage("Be brief."),
    *convert_to_messages([("developer", "Be kind.")]),
    HumanMessage("Hi", name="li", id="m1"),
    HumanMessage([TEXT, "bare", image()]),
    HumanMessage([{"type": "image", "url": "https://example.com/a", "extras": {"detail": "low"}}]),
    HumanMessage([{"type": "image", "base64": "AAAA", "mime_type": "image/png"}]),
    HumanMessage([{"type": "image", "source_type": "base64", "data": "AA", "mime_type": "a/b"}]),
    HumanMessage([{"type": "image", "source": {"type": "base64", "media_type": "a", "data": "A"}}]),
    HumanMessage([{"type": "audio", "base64": "AAAA", "mime_type": "audio/wav"}]),
    HumanMessage([PDF | {"base64": "AAAA", "extras": {"filename": "a.pdf"}}]),
    HumanMessage([PDF | {"file_id": "f1"}, {"type": "file", "file": {"file_id": "f2"}}]),
    AIMessage("", tool_calls=[CALL]),
    AIMessage("Looking.", invalid_tool_calls=[CALL | {"args": "{oops"}], name="bot"),
    AIMessage([{"type": "reasoning", "reasoning": "Hm"}, {"type": "thinking"}, TEXT]),
    AIMessage([{"type": "tool_call", **CALL}], tool_calls=[CALL]),
    AIMessage("Hi", additional_kwargs={"reasoning_content": "Hm", "tool_calls": []}),
    AIMessage("", additional_kwargs={"function_call": {"name": "find", "arguments": "{}"}}),
    AIMessageChunk("", tool_call_chunks=[CALL | {"args": '{"a": 1}', "index": 0}]),
    ToolMessage([TEXT], tool_call_id="c1", name="find", status="error", artifact={"rows": 9}),
    ChatMessage("Hm.", role="critic"),
    FunctionMessage("3", name="find"),
]


@pytest.mark.parametrize("message", MESSAGES)
def test_objects_and_every_stored_form_match_what_chatopenai_sends(message):
    model = ChatOpenAI(api_key="unused", use_responses_api=False)
    sent = model._get_request_payload([message])["messages"]
    assert to_wire(message) == sent
    for stored in (message.model_dump(), message_to_dict(message), dumpd(message)):
        assert to_wire(json.loads(json.dumps(stored))) == sent


def test_every_holder_of_messages_unwraps():
    template = ChatPromptTemplate([("human", "Hi")])
    holders = ["Hi", ["Hi"], ("human", "Hi"), [("user", "Hi")], user("Hi"), iter([user("Hi")])]
    for holder in [*holders, template.invoke({}), {"messages": [HumanMessage("Hi")], "tools": 3}]:
        assert to_wire(holder) == [user("Hi")]
    with pytest.raises(TypeError, match="Fill it first"):
        as_messages(template)
    with pytest.raises(TypeError, match="NoneType"):
        as_messages(None)


def test_dicts_are_not_repaired():
    broken = {"role": "human", "content": None, "tool_calls": []}
    assert to_wire([broken])[0] is broken


def test_a_block_that_chatopenai_cannot_send_is_a_finding():
    for block in ({"type": "video", "url": "https://example.com/v"}, PDF | {"url": "https://a"}):
        assert [error.index for error in diagnose([HumanMessage([block])]).errors] == [0]


def test_tools_and_model_may_be_langchain_objects():
    @tool("查余额")
    def balance() -> int:
        """The balance."""
        return 1

    assert found(diagnose("Hi", tools=[balance]).errors) == [("invalid_function_name", None)]
    quiet = ChatOpenAI(api_key="unused", extra_body={"thinking": {"type": "disabled"}})
    assert diagnose([user(), calling(), result()], "deepseek", model=quiet).ok


def test_the_report_reads_as_plain_text():
    report = diagnose([ToolMessage("3", tool_call_id="c1"), HumanMessage("Hi", name="Li Wei")])
    assert repr(report) == str(report)
    assert str(report).startswith("openai would refuse this. Messages: 2, errors: 2, warnings: 0.")
    assert "Error at messages[1] (invalid_name)" in str(report)
    assert "Chapter: 05_tool_loops" in str(report)
