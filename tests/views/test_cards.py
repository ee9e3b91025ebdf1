import base64
import io
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
    convert_to_openai_messages,
    messages_to_dict,
)
from langchain_core.prompt_values import ChatPromptValue
from langchain_core.prompts import ChatPromptTemplate
from markupsafe import Markup
from PIL import Image

from helpers import last_request, offline_model, show
from helpers.base.language import using_language
from helpers.views.cards import cards_html, cards_text
from helpers.views.html import page, prose, styled

MARKUP = '<script>alert(1)</script><img src="https://example.invalid/a.png">"\'&'


def history():
    call = {"name": "weather", "args": {"city": "杭州"}, "id": "call_1"}
    return [
        SystemMessage("Be brief."),
        HumanMessage("Rain?\nOr sun?", name="lin"),
        AIMessage("", tool_calls=[call]),
        ToolMessage("Sun.", tool_call_id="call_1"),
        AIMessage("It is sunny."),
    ]


def png(colour="red"):
    saved = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(saved, "PNG")
    return base64.b64encode(saved.getvalue()).decode()


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_plain_text_reads_as_cards():
    assert re.sub(r" · \d+ tokens", "", cards_text(history())).splitlines() == [
        "5 messages",
        "#0 system",
        "    Be brief.",
        "#1 human · lin",
        "    Rain?",
        "    Or sun?",
        "#2 ai",
        '    [tool call] weather({"city": "杭州"}) · call_1 · ↓ result in #3',
        "#3 tool · call_1 · ↑ answers #2",
        "    Sun.",
        "#4 ai",
        "    It is sunny.",
    ]


@pytest.mark.parametrize(
    "convert",
    [
        convert_to_openai_messages,
        messages_to_dict,
        dumpd,
        iter,
        lambda messages: [message.model_dump() for message in messages],
        lambda messages: {"messages": messages},
        lambda messages: ChatPromptValue(messages=messages),
    ],
)
def test_every_form_draws_the_same_cards(convert):
    assert cards_html(convert(history())) == cards_html(history())


def test_show_prints_outside_ipython_and_returns_nothing(capsys):
    assert show(("user", "Hello")) is None
    assert re.fullmatch(r"#0 human · \d+ tokens\n    Hello\n", capsys.readouterr().out)


def test_show_survives_a_console_that_cannot_print_chinese(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", console)
    show("hi 你好")
    assert b"hi ??" in console.buffer.getvalue()


def test_a_request_body_names_its_tools():
    def add(a: int, b: int) -> int:
        """Add."""

    offline_model().bind_tools([add]).invoke("Hello")
    assert "tools: add" in cards_text(last_request()).splitlines()[0]


def test_nothing_changes_between_runs():
    def made():
        result = ToolMessage("x", tool_call_id="c", artifact={"o": object(), "s": {"b", "a"}})
        return [*history(), result, RemoveMessage(id=HumanMessage("x").id)]

    first, second = made(), made()
    assert cards_html(first) == cards_html(second)
    assert "id=mine" in cards_text(RemoveMessage(id="mine"))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (AIMessage([{"type": "reasoning", "reasoning": "Hm."}]), "[reasoning] Hm."),
        ({"role": "assistant", "content": "", "reasoning_content": "Hm."}, "[reasoning] Hm."),
        (AIMessage("", additional_kwargs={"refusal": "No."}), "[refusal] No."),
        (
            AIMessage("", invalid_tool_calls=[{"name": "f", "args": "{oops", "id": "c"}]),
            "[✗ invalid tool call] f({oops) · c",
        ),
        (
            AIMessageChunk("", tool_call_chunks=[{"args": '{"a": 1', "index": 0}]),
            '[tool call fragment] {"a": 1',
        ),
        (ToolMessage("x", tool_call_id="c", status="error"), "✗ status=error"),
        (ToolMessage("x", tool_call_id="c", artifact=[1]), "[artifact (not sent)] [1]"),
        (
            HumanMessage([{"type": "audio", "base64": "A" * 4000, "mime_type": "audio/wav"}]),
            "[audio] · audio/wav · 3.0 kB",
        ),
        (HumanMessage([{"type": "file", "file_id": "file-1"}]), "[file] file-1"),
        ({"role": "user"}, "(empty)"),
        (None, "NoneType"),
        (ChatPromptTemplate([("user", "{q}")]), "Fill it first"),
        ("\x1b[2J\ud83d", r"\x1b[2J\ud83d"),
    ],
)
def test_what_a_card_mentions(message, expected):
    assert expected in cards_text(message)


def test_broken_pairs_are_named_and_pending_calls_are_not():
    system, question, call, result, answer = history()
    assert "✗ no matching call" in cards_text([system, result])
    assert "✗ no result" in cards_text([question, call, answer])
    assert "result in" not in cards_text([question, call, answer, result])
    assert "✗" not in cards_text([question, call]) + cards_text(result)


def test_text_stays_text_wherever_it_stands():
    call = {"name": MARKUP, "args": {MARKUP: MARKUP}, "id": MARKUP}
    messages = [
        {"role": MARKUP, "content": MARKUP * 50, "name": MARKUP, "id": MARKUP},
        AIMessage([{"type": MARKUP}, {"type": "image", "url": MARKUP}], tool_calls=[call]),
        ToolMessage(MARKUP, tool_call_id=MARKUP, artifact=MARKUP),
        {"role": "user", "content": Markup(MARKUP)},
        HumanMessage([{"type": "image", "base64": MARKUP, "mime_type": "image/png"}]),
        HumanMessage([{"type": "image", "base64": png(), "mime_type": "image/svg+xml"}]),
    ]
    html = cards_html({"model": MARKUP, "messages": messages}, {0: f"`{MARKUP}` {MARKUP}"})
    for tag, attributes in elements(html):
        assert tag not in ("script", "img", "a")
        assert set(attributes) <= {"class"}


def test_only_small_inline_images_become_thumbnails_and_each_only_once():
    urls = [f"data:image/png;base64,{data}" for data in (png(), png(), "A" * 400_000)]
    urls.append("https://example.invalid/a.png")
    html = cards_html(
        [HumanMessage([{"type": "image_url", "image_url": {"url": u}}]) for u in urls]
    )
    assert [found["src"] for tag, found in elements(html) if tag == "img"] == urls[:1]
    assert urls[-1] in html


def test_a_long_history_folds_and_the_page_stops_growing():
    assert cards_html(history() * 12).count("<blockquote") == 60
    assert "48 more messages, #4 to #51" in cards_html(history() * 12)
    huge = cards_html(history() * 2_000, {5_000: "Look here."})
    assert len(huge) < 10_000
    assert "Look here." in huge


def test_a_long_text_folds_and_is_capped():
    html = cards_html("word " * 1_000_000)
    assert "4,999,400 more characters" in html
    assert len(html) < 10_000


def test_chinese_labels():
    with using_language("zh"):
        assert "工具调用" in cards_text(history())


def test_styled_ships_only_the_rules_in_use():
    html = styled(cards_html("Hello"))
    assert ".m.human" in html
    assert ".m.tool" not in html
    assert len(html) < 1_800


def test_prose_and_page_escape():
    assert prose("`a<b` & c") == "<code>a&lt;b</code> &amp; c"
    assert "<title>&lt;b&gt;</title>" in page("<b>", "")


KEYS = "role type content text tool_calls invalid_tool_calls tool_call_id function id name data"
KEYS += " kwargs lc image_url url source summary additional_kwargs messages model tools artifact"
WORDS = "user ai tool text image_url image reasoning tool_call constructor data: AIMessageChunk"
junk = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(junk, max_size=4))
def test_any_malformed_item_gets_one_card(items):
    assert cards_html(items).count("<blockquote") == len(items)
