from itertools import repeat

import openai
import pytest
from langchain_core.exceptions import IncompleteStreamError
from langchain_core.messages import AIMessage, ToolMessage

from helpers import fake_model
from helpers.model.script import ScriptError
from tests.model.support import streamed

PAY = {"tool": "pay", "args": {"amount": 12345}}


def test_replies_play_in_order_and_then_the_script_ends():
    model = fake_model(["one", "two"])
    assert [model.invoke(word).text for word in "ab"] == ["one", "two"]
    with pytest.raises(ScriptError, match=r"all its scripted replies \(2\)"):
        model.invoke("c")
    assert [body["messages"][0]["content"] for body in model.requests] == ["a", "b", "c"]


def test_a_refused_request_uses_up_no_reply():
    model = fake_model("one")
    with pytest.raises(openai.BadRequestError):
        model.invoke([ToolMessage("x", tool_call_id="a")])
    assert model.invoke("Hi").text == "one"


def test_a_message_keeps_its_calls_usage_and_finish_reason():
    usage = {"input_tokens": 7, "output_tokens": 5, "total_tokens": 12}
    usage |= {"input_token_details": {"cache_read": 3}, "output_token_details": {"reasoning": 2}}
    message = AIMessage(
        "Paying.",
        tool_calls=[{"name": "pay", "args": {"to": "李雷"}, "id": "a"}],
        invalid_tool_calls=[{"name": "pay", "args": "{oops", "id": "b", "error": None}],
        usage_metadata=usage,
        response_metadata={"finish_reason": "length"},
    )
    reply = fake_model([message]).invoke("Pay")
    assert (reply.text, reply.tool_calls, reply.usage_metadata) == (
        "Paying.",
        message.tool_calls,
        usage,
    )
    assert [(c["id"], c["args"]) for c in reply.invalid_tool_calls] == [("b", "{oops")]
    assert reply.response_metadata["finish_reason"] == "length"


def test_an_endless_script_never_repeats_a_call_id():
    model = fake_model(repeat([PAY, PAY]))
    assert len({call["id"] for _n in range(3) for call in model.invoke("Pay").tool_calls}) == 6


def test_refusals_and_malformed_arguments():
    model = fake_model([{"refusal": "No."}, {"tool": "pay", "args": '{"amount": oops'}])
    assert model.invoke("Pay").additional_kwargs["refusal"] == "No."
    assert model.invoke("Pay").invalid_tool_calls[0]["args"] == '{"amount": oops'


@pytest.mark.parametrize(
    ("fault", "kind", "code"),
    [
        (429, openai.RateLimitError, "rate_limit_exceeded"),
        (500, openai.InternalServerError, None),
        (
            {"status": 429, "code": "insufficient_quota"},
            openai.RateLimitError,
            "insufficient_quota",
        ),
        ({"cut": "Hello there"}, openai.APIConnectionError, None),
    ],
)
def test_a_fault_is_raised_once_and_not_retried(fault, kind, code):
    model = fake_model([fault, "fine"])
    with pytest.raises(kind) as caught:
        model.invoke("Hi")
    assert (caught.value.code, model.invoke("Hi").text) == (code, "fine")


def test_a_cut_stream_raises_unless_the_finish_signal_is_waived():
    script = [{"cut": PAY, "after": '{"amount": 1'}]
    with pytest.raises(IncompleteStreamError):
        streamed(fake_model(script), "Pay")
    total = streamed(fake_model(script, require_finish_signal=False), "Pay")
    assert total.tool_calls[0]["args"] == {"amount": 1} and total.usage_metadata is None


@pytest.mark.parametrize("reply", [200, None, [], {"text": "x"}, {"cut": "abc", "after": "z"}])
def test_a_mistake_in_a_script_shows_when_the_model_is_made(reply):
    with pytest.raises(ScriptError):
        fake_model([reply])
