import json

import pytest
from langchain.agents.middleware.summarization import DEFAULT_SUMMARY_PROMPT
from langchain_core.messages import convert_to_messages, get_buffer_string

from tests.model.skills.talking import ask, read, system, user

ROLLING = {
    "en": "Update the summary with the new turns.\n\nOld summary: {}\n\nNew turns:\n{}",
    "zh": "请根据新的对话更新摘要，保留姓名、数字和决定。\n\n已有摘要：{}\n\n新的对话：\n{}",
}


@pytest.fixture(params=["en", "zh"])
def conversation(request):
    return json.loads(read(f"{request.param}/long_conversation_tools.json")) | {"in": request.param}


def assert_keeps_the_facts(carrier, conversation):
    assert len(carrier["content"]) * 4 < sum(len(m["content"]) for m in conversation["messages"])
    for fact in conversation["facts"]:
        assert fact["answer"] in ask(carrier, fact["question"])


def test_the_middlewares_prompt(conversation):
    transcript = get_buffer_string(convert_to_messages(conversation["messages"]), format="xml")
    summary = ask(DEFAULT_SUMMARY_PROMPT.format(messages=transcript))
    assert "<" not in summary
    carrier = user(f"Here is a summary of the conversation to date:\n\n{summary}")
    assert_keeps_the_facts(carrier, conversation)


def test_a_rolling_summary_keeps_old_facts_and_takes_corrections(conversation):
    messages, summary = convert_to_messages(conversation["messages"]), ""
    for start in range(1, len(messages), 10):
        turns = get_buffer_string(messages[start : start + 10])
        summary = ask(ROLLING[conversation["in"]].format(summary, turns))
    assert "4000" not in summary.replace(",", "")
    assert_keeps_the_facts(system(summary), conversation)


def test_the_conversation_itself_within_a_length():
    turns = ("I'm Ada.", "My budget is 900 CNY.", "We decided to fly on May 3.")
    assert all(part in ask(*turns, "Summarise our chat.") for part in ("Ada", "900", "May 3"))
    assert len(ask(*turns, "Summarise our chat in at most 8 words.").split()) <= 8


def test_a_text():
    reply = ask("Summarize: The mood was calm. It approved a budget of 2 million CNY. Tea came.")
    assert "2 million CNY" in reply
    assert "Tea" not in reply
    assert "user" not in reply


def test_nothing_to_summarise():
    assert ask("Summarise our conversation.") == "There is nothing to summarise yet."
