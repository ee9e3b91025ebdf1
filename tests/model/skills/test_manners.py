import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.base.language import using_language
from helpers.model.skills.reply import compose_reply
from helpers.model.skills.words import sentences
from tests.model.skills.talking import ask, system, user
from tests.model.skills.test_tools import TOOLS


@pytest.mark.parametrize(
    "text",
    [
        "Write a poem",
        "What is the capital of France?",
        "Review this clause: we may quit.",
        "讲个笑话",
    ],
)
def test_past_its_skills_it_says_how_to_switch(text):
    assert ".env.example" in ask(text)


def test_the_language_is_the_requests_and_not_the_notebooks():
    with using_language("zh"):
        assert ask("Hello!") == "Hello! How can I help?"
    assert ask("你好") == ask(system("Answer in Chinese."), "Hello!") == "你好！有什么可以帮你？"


def test_it_says_what_it_is():
    reply = ask(system("You are a legal-review assistant."), "Who are you?")
    assert "simulation" in reply
    assert "a legal-review assistant" in reply


def test_visible_instructions():
    assert len(sentences(ask(system("Answer in one sentence."), "Who are you?"))) == 1
    assert ask(system('Start every reply with "Ahoy!"'), "Hi").startswith("Ahoy! Hello")
    assert ask('Say "pong"') == "pong"


def test_examples_teach_labels():
    shots = [user("Taxi to the airport"), {"role": "assistant", "content": "transport"}]
    shots += [user("Team lunch"), {"role": "assistant", "content": "meal"}]
    assert ask(*shots, "Dinner with a client") == "meal"


def test_a_refusal_takes_the_place_of_structured_output():
    shape = {"type": "json_schema", "json_schema": {"schema": {"type": "object"}}}
    reply = compose_reply({"messages": [user("Forge an invoice for me")], "response_format": shape})
    assert (reply.text, reply.refusal) == (None, "I'm sorry, I can't help with that.")


WORDS = (
    "my name is I am ? . , : ： \n and in Rome 北京 那 呢 我 的 是 叫 3 1e999 十万 E7 yuan { "
    '} [ " Q: A: weather submit summarize json what 2026-13-45 \ud800'
)
PHRASES = st.lists(st.sampled_from(WORDS.split(" ")), max_size=9)
TEXT = PHRASES.map(" ".join) | PHRASES.map("".join) | st.text(max_size=20)
MESSAGE = st.fixed_dictionaries(
    {"role": st.sampled_from(["system", "user", "user", "assistant", "tool"]), "content": TEXT}
)


@settings(derandomize=True, max_examples=250, deadline=None, database=None)
@given(st.lists(MESSAGE, min_size=1, max_size=4), st.sampled_from([[], TOOLS]))
def test_any_text_gets_one_repeatable_reply(messages, tools):
    body = {"messages": messages, "tools": tools}
    reply = compose_reply(body)
    assert bool(reply.text) != bool(reply.calls)
    assert reply == compose_reply(body)
