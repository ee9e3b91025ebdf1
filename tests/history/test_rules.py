import copy
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import count_tokens, diagnose
from helpers.base.language import using_language
from helpers.base.paths import course_root
from helpers.history.diagnosis import ALL_RULES
from helpers.history.rule_table import RULES
from helpers.history.rules import PROVIDERS, first_refusal
from tests.history.builders import (
    any_json,
    call,
    calling,
    found,
    histories,
    image,
    offer,
    reply,
    result,
    seeded,
    system,
    user,
)

LOOP = [user(), calling(), result()]


def loop_with(call_id="c1", **fields):
    return [user(), calling(call(call_id, **fields)), result(call_id)]


# Rule, provider, messages or a whole body, and the position at fault.
BROKEN = [
    ("orphan_result", "openai", [system(), result(), user()], 1),
    ("unanswered_call", "openai", [user(), calling(call("a"), call("b")), result("b")], 1),
    ("wrong_call_id", "openai", [*LOOP, result("c9")], 3),
    ("duplicate_result", "openai", [*LOOP, result()], 3),
    ("missing_call_id", "openai", [*LOOP, result(None)], 3),
    ("empty_tool_calls", "openai", [user(), reply(tool_calls=[])], 1),
    ("arguments_not_string", "openai", loop_with(arguments={}), 1),
    ("call_id_too_long", "openai", loop_with("x" * 65), 1),
    ("invalid_function_name", "openai", loop_with(name="get.balance"), 1),
    ("invalid_function_name", "openai", loop_with(name="balance\n"), 1),
    ("invalid_function_name", "openai", {"messages": LOOP, "tools": [offer("x" * 65)]}, None),
    ("unknown_tool_choice", "openai", {"messages": LOOP, "tool_choice": offer()}, None),
    ("empty_messages", "zhipu", [], None),
    ("unknown_role", "openai", [{"role": "ai", "content": "Hi"}], 0),
    ("null_content", "openai", [user(), {"role": "assistant"}], 1),
    ("null_content", "openai", [user(), calling(), result(content=None)], 2),
    ("invalid_name", "openai", [user(name="a/b")], 0),
    ("missing_field", "openai", [user([{"type": "text"}])], 0),
    ("wrong_type", "openai", [user({"amount": 3})], 0),
    ("wrong_type", "openai", [user(["bare text"])], 0),
    ("wrong_type", "openai", {"messages": LOOP, "stream": "yes"}, None),
    ("wrong_value", "openai", {"messages": LOOP, "response_format": {"type": "xml"}}, None),
    ("unknown_part", "openai", [user([{"type": "video_url", "video_url": {}}])], 0),
    ("misplaced_image", "openai", [system([image()]), user()], 0),
    ("image_url_not_object", "openai", [user([{"type": "image_url", "image_url": "x"}])], 0),
    ("invalid_image_url", "openai", [user([image("C:\\scans\\taxi.png")])], 0),
    ("developer_role", "qwen", [{"role": "developer", "content": "Hi"}, user()], 0),
    (
        "image_on_text_model",
        "deepseek",
        {"messages": [user([image()])], "model": "deepseek-chat"},
        0,
    ),
    ("missing_reasoning", "deepseek", LOOP, 1),
    ("missing_reasoning", "kimi", [*LOOP, reply(), user("And now?")], 1),
    ("arguments_not_json", "qwen", loop_with(arguments='{"a'), 1),
    ("empty_assistant", "kimi", [user(), reply(""), user("Hello?")], 1),
    ("no_user_message", "zhipu", [system(), reply()], None),
    ("system_not_first", "vllm", [system(), system("Summary: none."), user()], 1),
    ("empty_content", "anthropic", [user(), reply(""), user("Hello?")], 1),
    ("invalid_call_id", "anthropic", loop_with("balance:0"), 1),
    ("reused_call_id", "anthropic", [*LOOP, calling(), result()], 3),
    ("missing_thought_signature", "gemini", LOOP, 1),
]
UNCONFIRMED = [
    ("duplicate_call_id", "openai", [user(), calling(call(), call()), result()], 1),
    ("empty_content_list", "openai", [user([])], 0),
    ("image_in_tool_result", "openai", [user(), calling(), result(content=[image()])], 2),
    ("image_needs_vision", "deepseek", [user([image()])], 0),
    ("unsigned_past_call", "gemini", [*LOOP, reply(), user("And now?")], 1),
]
ACCEPTED = [
    ("openai", [reply("Hello."), user(""), user("Hi", name="李伟"), system(), reply("")]),
    ("openai", [*loop_with("x" * 64, arguments="{oops"), user("Stop.")]),
    ("openai", [user(), reply(None, refusal="No.", tool_calls=None)]),
    ("openai", {"messages": LOOP, "tools": [offer()], "tool_choice": offer(), "stop": None}),
    ("deepseek", {"messages": LOOP, "thinking": {"type": "disabled"}}),
    ("deepseek", {"messages": [user([image()])], "model": "deepseek-flash"}),
    ("kimi", {"messages": LOOP, "thinking": {"type": "disabled"}}),
    ("anthropic", [user(), calling(), result(content=""), reply("")]),
    ("gemini", {"messages": LOOP, "model": "gemini-2.5-flash"}),
]


def body_of(case):
    return case if isinstance(case, dict) else {"messages": case}


@pytest.mark.parametrize(("rule", "provider", "case", "index"), BROKEN)
def test_a_broken_rule_is_the_one_error_and_the_refusal(rule, provider, case, index):
    assert found(diagnose(case, provider).errors) == [(rule, index)]
    refusal = first_refusal(body_of(case), provider)
    assert (refusal.status, refusal.rule) == (400, rule)
    if RULES[rule].providers:
        assert first_refusal(body_of(case), "openai") is None


@pytest.mark.parametrize(("rule", "provider", "case", "index"), UNCONFIRMED)
def test_an_unconfirmed_rule_only_warns(rule, provider, case, index):
    report = diagnose(case, provider)
    assert (report.errors, found(report.warnings)) == ([], [(rule, index)])
    assert first_refusal(body_of(case), provider) is None


@pytest.mark.parametrize(("provider", "case"), ACCEPTED)
def test_unusual_but_valid_requests_pass(provider, case):
    report = diagnose(case, provider)
    assert report.errors + report.warnings == []
    assert first_refusal(body_of(case), provider) is None


def test_every_rule_has_a_case_a_source_and_a_date():
    assert {row[0] for row in BROKEN + UNCONFIRMED} | {"context_length_exceeded"} == set(RULES)
    for rule in RULES.values():
        assert rule.source.startswith("https://")
        assert re.fullmatch(r"20\d\d-\d\d", rule.checked)


def test_findings_follow_the_language_but_refusals_stay_english():
    with using_language("zh"):
        for _rule, provider, case, _index in BROKEN + UNCONFIRMED:
            report = diagnose(case, provider)
            for finding in report.errors + report.warnings:
                assert re.search("[一-鿿]", finding.message)
                assert re.search("[一-鿿]", finding.fix)
            assert str(first_refusal(body_of(case), provider)).isascii()


def test_a_wrong_id_is_refused_ahead_of_the_call_it_leaves_open():
    messages = [user(), calling(), result("c2")]
    assert found(diagnose(messages).errors) == [("unanswered_call", 1), ("wrong_call_id", 2)]
    assert first_refusal({"messages": messages}).body["error"] == {
        "message": "Invalid parameter: 'tool_call_id' of 'c2' not found in 'tool_calls' of "
        "previous message.",
        "type": "invalid_request_error",
        "param": "messages.[2].tool_call_id",
        "code": None,
    }


def test_the_context_window_counts_messages_and_tools():
    size = count_tokens(LOOP)
    assert first_refusal({"messages": LOOP}, context_window=size) is None
    refusal = first_refusal({"messages": LOOP, "tools": [offer()]}, context_window=size)
    assert refusal.body["error"]["code"] == "context_length_exceeded"
    assert found(diagnose(LOOP, context_window=size - 1).errors) == [(refusal.rule, None)]


def test_an_unknown_provider_is_named():
    with pytest.raises(ValueError, match=r"opnai.*openai, deepseek"):
        diagnose(LOOP, "opnai")


@seeded
@given(histories())
def test_every_profile_accepts_a_sound_history_in_silence(messages):
    for provider in PROVIDERS:
        report = diagnose(messages, provider)
        assert report.errors + report.warnings == []
        assert first_refusal({"messages": messages}, provider) is None


@seeded
@given(histories(), st.data(), st.sampled_from(PROVIDERS))
def test_losing_repeating_or_parting_any_result_is_refused(messages, data, provider):
    at = data.draw(st.sampled_from([i for i, m in enumerate(messages) if m["role"] == "tool"]))
    before, after = messages[:at], messages[at:]
    for broken, rule in [
        (before + after[1:], "unanswered_call"),
        (before + after[:1] + after, "duplicate_result"),
        ([*before, user("Well?"), *after], "orphan_result"),
        (after, "orphan_result"),
    ]:
        assert rule in [error.rule for error in diagnose(broken, provider).errors]
        assert first_refusal({"messages": broken}, provider)


@seeded
@given(any_json, st.sampled_from(PROVIDERS))
def test_any_json_is_refused_or_accepted_and_never_raises(value, provider):
    assert first_refusal(value, provider).status == 400
    for message in (user(value), reply(tool_calls=value), result(value), {"role": value}):
        refusal = first_refusal({"messages": [message]}, provider)
        assert diagnose([message], provider).ok == (refusal is None)
    for stored in (value, {"type": "ai", "data": value}, {"type": "ai", "content": [value]}):
        assert str(diagnose([stored], provider)).startswith(provider)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_wrong_type_anywhere_is_a_refusal(provider):
    sound = {
        "model": "m",
        "messages": [user([{"type": "text", "text": "Hi"}, image()], name="li"), *LOOP[1:]],
        "tools": [{"type": "function", "function": {"name": "balance", "parameters": {}}}],
        "tool_choice": {"type": "function", "function": {"name": "balance"}},
    }
    body = copy.deepcopy(sound)
    assert first_refusal(body, provider) is None
    for holder, key in places(body):
        kept = holder[key]
        for holder[key] in (7, 0, True, [[]], [7]):
            assert first_refusal(body, provider).status == 400, body
            assert isinstance(body["messages"], int) or diagnose(body, provider).errors
        holder[key] = kept


def test_the_manual_lists_every_rule():
    manual = (course_root() / "docs" / "diagnose.md").read_text(encoding="utf-8")
    assert [name for name in ALL_RULES if f"`{name}`" not in manual] == []
