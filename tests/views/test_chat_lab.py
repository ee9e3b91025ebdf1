import base64
from datetime import UTC, datetime

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langgraph.checkpoint.memory import InMemorySaver
from traitlets import Bunch

from helpers import chat_lab, fake_model
from tests.views.driver import Opened

PROMPT = ChatPromptTemplate([("placeholder", "{history}"), ("user", "{question}")])
ASSISTANTS = {
    "string": lambda model: lambda messages: model.invoke(messages).text,
    "new messages": lambda model: lambda messages: [model.invoke(messages)],
    "whole list": lambda model: lambda messages: [*messages, model.invoke(messages)],
    "async": lambda model: model.ainvoke,
    "stream": lambda model: model.stream,
    "async stream": lambda model: model.astream,
    "model": lambda model: model,
    "chain": lambda model: PROMPT | model | StrOutputParser(),
    "agent": create_agent,
    "agent with memory": lambda model: create_agent(model, checkpointer=InMemorySaver()),
}


@pytest.mark.parametrize("kind", ASSISTANTS)
def test_any_assistant_gets_each_message_once_and_a_new_chat_forgets(kind):
    model = fake_model(["A1", "A2", "A3"])
    lab = Opened(chat_lab, ASSISTANTS[kind](model))
    assert model.requests == []
    lab.say("Q1")
    lab.say("Q2")
    chat, _title, context = lab.text.partition("What was sent")
    assert [chat.count(text) for text in ("Q1", "A1", "Q2", "A2")] == [1, 1, 1, 1]
    assert [context.count(text) for text in ("Q1", "A1", "Q2", "A2")] == [1, 1, 1, 0]
    lab["New chat"].click()
    lab.say("Q3")
    assert [message["content"] for message in model.requests[-1]["messages"]] == ["Q3"]


def test_the_context_is_what_was_sent_and_earlier_turns_can_be_read():
    model = fake_model(["A1", "A2"])
    lab = Opened(chat_lab, lambda messages: model.invoke(messages[-1:]))
    lab.say("Q1")
    lab.say("Q2")
    assert "Q1" not in lab.text.partition("What was sent")[2]
    lab["Context of"].label = "Turn 1"
    assert "Q1" in lab.text.partition("What was sent")[2]


def upload(lab, name, content):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    lab["Upload"].value = [Bunch(file, last_modified=datetime.now(UTC))]


def test_an_attachment_goes_with_one_message_only():
    seen = []
    lab = Opened(chat_lab, lambda ms: seen.append(ms[-1].content) or AIMessage("ok"), True)
    lab["Attach"].index = 1
    invoice = lab["Attach"].value.read_bytes()
    lab.say("An invoice")
    upload(lab, "发票.PDF", b"%PDF")
    lab.say("An upload")
    lab.say("Thanks")
    assert base64.b64decode(seen[0][1]["base64"]) == invoice
    assert (seen[1][1]["type"], seen[1][1]["filename"]) == ("file", "发票.PDF")
    assert seen[2] == "Thanks"
    assert lab["Attach"].index == 0


@pytest.mark.parametrize(("name", "size"), [("a.exe", 1), ("a.png", 0), ("a.png", 5_000_001)])
def test_a_wrong_upload_is_refused_by_name(name, size):
    lab = Opened(chat_lab, attachments=True)
    upload(lab, name, bytes(size))
    assert f"{name} was not attached" in lab.text
    assert lab["Attach"].label == "Nothing"
