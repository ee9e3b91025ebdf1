"""Checks for chapter 08, on metadata. Those on writing and reading logs are in `ch08_logs`."""

from collections.abc import Iterator
from math import isclose
from random import Random
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.messages.tool import invalid_tool_call

from helpers.base.language import N_
from helpers.exercises.checks.ch08_logs import LOG_RECORDS, REPLAY_REQUEST
from helpers.exercises.checks.ch08_variants import COST_PER_SUCCESS
from helpers.exercises.exercise import (
    Answer,
    Case,
    Exercise,
    Mistake,
    Outcome,
    Seen,
    call_with_case,
)
from helpers.exercises.expect import expect_type
from helpers.exercises.samples import call


def _run_on_reply(answer: Answer, case: Case, seen: Seen) -> Any:
    """A case spells out the reply's fields, since a card would hide those that matter here."""
    return call_with_case(answer, case | {"AIMessage": AIMessage(**case["AIMessage"])}, seen)


def _cost_cases(rng: Random) -> Iterator[Case]:
    price = {
        "input": rng.randint(6, 12),
        "cached": rng.choice((1, 2.5)),
        "output": rng.randint(20, 40) + 0.125,  # so that any likely rounding shows
    }
    cached = {"input_token_details": {"cache_read": 128 * rng.randint(2, 7)}}
    reasoning = {"output_token_details": {"reasoning": rng.randint(20, 90)}}
    yield {"AIMessage": {"content": "OK"}, "price": price}
    plain: list[dict[str, Any]] = [{}, {"input_token_details": {}}]
    for details in (*plain, cached, reasoning, cached | reasoning):
        sent, made = rng.randint(1001, 3000), rng.randint(101, 400)
        usage = {"input_tokens": sent, "output_tokens": made, "total_tokens": sent + made}
        yield {"AIMessage": {"content": "好的", "usage_metadata": usage | details}, "price": price}


def _judge_cost(case: Case, outcome: Outcome) -> None:
    usage, price = case["AIMessage"].get("usage_metadata"), case["price"]
    if usage is None:
        if outcome.result is not None:
            raise Mistake("This reply has no usage, so its cost is unknown: return `None`.")
        return
    if outcome.result is None:
        raise Mistake("This reply has usage, so its cost is known, but you returned `None`.")
    cached = usage.get("input_token_details", {}).get("cache_read", 0)
    reasoning = usage.get("output_token_details", {}).get("reasoning", 0)
    fresh, made = usage["input_tokens"] - cached, usage["output_tokens"]
    bill = fresh * price["input"] + cached * price["cached"] + made * price["output"]
    got = expect_type(outcome.result, float) * 1e6
    if isclose(got, bill):
        return
    slips = {
        N_("Prices are for a million tokens, not for one."): bill * 1e6,
        N_("You billed the cached tokens twice: they are part of `input_tokens`."): bill
        + cached * price["input"],
        N_("You billed the cached tokens at the full price."): bill
        + cached * (price["input"] - price["cached"]),
        N_("You billed the reasoning twice: it is part of `output_tokens`."): bill
        + reasoning * price["output"],
    }
    for slip, figure in slips.items():
        if isclose(got, figure):
            raise Mistake(slip)
    raise Mistake(
        "This call has {fresh} input tokens at the full price, {cached} cached and {made} of "
        "output, which come to {wanted} CNY, unrounded. You have {got}.",
        fresh=fresh,
        cached=cached,
        made=made,
        wanted=round(bill / 1e6, 12),
        got=outcome.result,
    )


_REASONS = {
    "refusal": N_(
        "This reply holds a refusal in `additional_kwargs`, whatever its finish reason "
        "says. It is `{wanted}`, but you returned `{got}`."
    ),
    "filter": N_(
        "The provider's filter withheld this reply. It is `{wanted}`, but you returned `{got}`."
    ),
    "length": N_(
        "This reply hit the token limit, so whatever it holds may be incomplete. It is "
        "`{wanted}`, but you returned `{got}`."
    ),
    "calls": N_(
        "This reply asks for a tool, with a valid call or an invalid one. It is "
        "`{wanted}`, but you returned `{got}`."
    ),
    "answer": N_(
        "This reply stopped by itself, with text, no calls and no refusal. It is "
        "`{wanted}`, but you returned `{got}`."
    ),
    "blank": N_(
        "This reply stopped, but its text is blank. It is `{wanted}`, but you returned `{got}`."
    ),
    "no calls": N_(
        "The finish reason speaks of tool calls, but the message holds none. It is `{wanted}`, "
        "but you returned `{got}`."
    ),
    "unsure": N_(
        "No finish reason says that this reply is complete. It is `{wanted}`, but you "
        "returned `{got}`."
    ),
}


def _status_cases(rng: Random) -> Iterator[Case]:
    text = rng.choice(("It is {n} CNY.", "每晚 {n} 元。")).format(n=rng.randint(100, 999))
    calls = {"tool_calls": [call(rng)]}
    broken = {"invalid_tool_calls": [invalid_tool_call(name="hotel_limit", args='{"ci', id="c1")]}
    refusal = {"additional_kwargs": {"refusal": "I cannot help with that."}}
    rows: list[tuple[Any, str | None, Any, str, str]] = [
        (text, "stop", {}, "answer", "answer"),
        (text, "stop", {"additional_kwargs": {"refusal": None}}, "answer", "answer"),
        ([{"type": "text", "text": text}], "stop", {}, "answer", "answer"),
        ("", "stop", refusal, "refused", "refusal"),
        ("", "length", refusal, "refused", "refusal"),
        (text[:5], "content_filter", {}, "refused", "filter"),
        ("", "length", {}, "cut", "length"),
        (text[:5], "length", {}, "cut", "length"),
        ("", "length", calls, "cut", "length"),
        ("", "tool_calls", calls, "tools", "calls"),
        (text, "stop", calls, "tools", "calls"),
        ("", None, calls, "tools", "calls"),
        ("", "tool_calls", broken, "tools", "calls"),
        ("", "tool_calls", {}, "unknown", "no calls"),
        ("", "stop", {}, "unknown", "blank"),
        (" \n", "stop", {}, "unknown", "blank"),
        (text, None, {}, "unknown", "unsure"),
        (text, "network_error", {}, "unknown", "unsure"),
    ]
    for content, reason, fields, status, why in rows:
        metadata = {"finish_reason": reason} if reason else {}
        reply = {"content": content, "response_metadata": metadata, **fields}
        yield {"AIMessage": reply, "_status": status, "_why": why}


def _judge_status(case: Case, outcome: Outcome) -> None:
    if expect_type(outcome.result, str) != case["_status"]:
        raise Mistake(_REASONS[case["_why"]], wanted=case["_status"], got=outcome.result)


EXERCISES = [
    Exercise("call_cost", _cost_cases, _judge_cost, _run_on_reply, may_return_none=True),
    Exercise("reply_status", _status_cases, _judge_status, _run_on_reply),
    LOG_RECORDS,
    REPLAY_REQUEST,
    COST_PER_SUCCESS,
]
