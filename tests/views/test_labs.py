import pytest
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage

from helpers import (
    chat_lab,
    fake_model,
    streaming_lab,
    tool_loop_lab,
    trimming_lab,
    wire_lab,
)
from helpers.base.language import using_language
from helpers.base.settings import offline_forced
from helpers.views.labs.controls import WIDGET_VIEW
from tests.views.driver import Opened

LABS = [trimming_lab, tool_loop_lab, streaming_lab, wire_lab, chat_lab]


def stub(*arguments):
    raise NotImplementedError


def crash(*arguments):
    raise KeyError("<oops>")


def forgets_to_return(*arguments):
    pass


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("lab", LABS)
def test_one_bundle_with_a_still_view_that_repeats(lab, language):
    with using_language(language):
        first, second = Opened(lab).bundle, Opened(lab).bundle
    assert first.pop(WIDGET_VIEW) != second.pop(WIDGET_VIEW)
    assert first == second
    assert set(first) == {"text/html", "text/plain"}
    assert ("实验台" in first["text/plain"]) == (language == "zh")


@pytest.mark.parametrize("lab", LABS[:4])
def test_what_is_no_conversation_gets_a_note(lab):
    assert "got int" in Opened(lab, 42).bundle["text/plain"]


@pytest.mark.parametrize("lab", LABS[:4])
def test_an_empty_conversation_opens(lab):
    assert WIDGET_VIEW in Opened(lab, []).bundle


@pytest.mark.parametrize(
    ("lab", "verb"),
    [
        (trimming_lab, "Ask the model"),
        (tool_loop_lab, "Run the loop"),
        (streaming_lab, "Record a stream"),
    ],
)
def test_the_given_model_is_called_only_on_a_press(lab, verb):
    model = fake_model(["Hello.", 429])
    opened = Opened(lab, model=model)
    for control in opened.widgets:
        if hasattr(control, "max"):
            control.value = control.max
        elif hasattr(control, "options"):
            control.index = len(control.options) - 1
    opened["Question"].value = "Something else?"
    assert model.requests == []
    opened[verb].click()
    assert [body["messages"][-1]["content"] for body in model.requests] == ["Something else?"]
    opened[verb].click()
    assert "The provider answered 429." in opened.text


@pytest.mark.parametrize(
    ("function", "words"),
    [(stub, "stub is not written yet"), (crash, "<oops>"), (forgets_to_return, "return")],
)
def test_a_function_that_does_not_work_gets_a_gentle_note(function, words):
    chat = Opened(chat_lab, function)
    chat.say("Hello")
    for opened in (Opened(trimming_lab, trim=function), Opened(tool_loop_lab, loop=function), chat):
        assert words in opened.text
    assert chat["You"].value == "Hello"


def test_trimming_breaks_a_pair_and_forgets_a_name():
    lab = Opened(trimming_lab)
    answers = {}
    for length in (12, 7, 4):
        lab["Messages (n)"].value = length
        lab["Ask the model"].click()
        answers[length] = lab.text.partition("A provider would")[0]
    assert "Lin Wei" in answers[12]
    assert "answered 400" in answers[7]
    assert "The model answers" in answers[4]
    assert "Lin Wei" not in answers[4]


def test_an_own_trimmer_runs_offline_on_copies_and_its_parameter_picks_the_slider():
    messages, seen = [HumanMessage("one"), AIMessage("two")], []

    def shorten(history, budget):
        seen.append((budget, offline_forced()))
        history.pop().content = "spoilt"
        return history

    lab = Opened(trimming_lab, messages, shorten)
    lab["Token budget"].value = 1
    assert seen[-1] == (1, True)
    assert [message.text for message in messages] == ["one", "two"]
    assert "1 kept · 1 dropped" in lab.text


def test_the_tool_loop_steps_through_a_run():
    lab, statuses = Opened(tool_loop_lab), []
    for _ in range(5):
        statuses.append(200 if "HTTP 200" in lab.text else 400)
        lab["Next →"].click()
    assert statuses == [200, 400, 400, 200, 200]
    assert "the loop ends" in lab.text


@pytest.mark.parametrize("fault", [1, 2, 3])
def test_each_fault_gets_a_400_and_can_be_undone(fault):
    lab = Opened(tool_loop_lab)
    lab["Break"].index = fault
    assert "invalid_request_error" in lab.text
    lab["Break"].index = 0
    assert "HTTP 200" in lab.text


def test_the_tool_loop_takes_own_tools():
    def add(a: int, b: int) -> int:
        """Add two numbers."""
        return a + b

    assert "    42" in Opened(tool_loop_lab, "Add 40 and 2.", [add]).bundle["text/plain"]


def test_streaming_shows_what_half_the_json_parses_to():
    chunks = [
        AIMessageChunk("", tool_call_chunks=[{"name": name, "args": args, "id": name, "index": 0}])
        for name, args in [("pay", '{"amount": 1'), (None, "2345}")]
    ]
    lab = Opened(streaming_lab, chunks)
    assert "pay: {'amount': 1}" in lab.text
    lab["Chunk"].value = 1
    assert "pay: {'amount': 12345}" in lab.text


def test_streaming_keeps_what_arrived_before_a_cut():
    lab = Opened(streaming_lab, model=fake_model([{"cut": "One two three", "after": "One two"}]))
    lab["Record a stream"].click()
    lab["Chunk"].value = lab["Chunk"].max
    assert "One two" in lab.text
    assert "Not finished" in lab.text


def test_the_wire_lab_finds_what_each_form_loses():
    lab = Opened(wire_lab)
    assert "artifact, id, status, usage_metadata" in lab.text
    for form in ("model_dump", "messages_to_dict", "dumpd"):
        lab["Form"].label = form
        assert "nothing lost" in lab.text
    lab["Form"].label = "As objects"
    assert "ToolMessage(" in lab.text


def test_the_wire_lab_diagnoses_per_provider_and_survives_malformed_dicts():
    lab = Opened(wire_lab, [{"role": "developer", "content": "Be brief."}, ("user", "Hi")])
    assert "openai would accept" in lab.text
    lab["Provider"].value = "deepseek"
    assert "deepseek would refuse" in lab.text
    lab = Opened(wire_lab, [{"role": "robot"}, ToolMessage("x", tool_call_id="c")])
    lab["Form"].label = "dumpd"
    assert "raised ValueError" in lab.text
