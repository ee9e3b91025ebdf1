"""Checks for chapter 10, on streaming."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk

from helpers.exercises.checks.ch10_chunks import (
    block_chunk,
    carrying,
    expect_strings,
    fragments,
    text_chunks,
    text_stream,
)
from helpers.exercises.checks.ch10_generators import MASK_STREAM, RELAY_STREAM
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_type
from helpers.exercises.samples import CITIES, question


def _frame_cases(rng: Random) -> Iterator[Case]:
    yield {"chunks": []}
    yield {"chunks": text_chunks("Up", " to")}
    yield {"chunks": text_chunks("", "每晚", "", "500")}
    yield {"chunks": text_chunks("5", "0", "0", " ", "CNY", "\n")}
    yield {"chunks": [block_chunk("reasoning", "Hmm.", 0), block_chunk("text", "Yes.", 1)]}
    for _n in range(6):
        yield {"chunks": text_stream(rng)}


def _judge_frames(case: Case, outcome: Outcome) -> None:
    frames = expect_type(outcome.result, list)
    expect_strings(frames)
    texts = [str(chunk.text) for chunk in case["chunks"] if chunk.text]
    if len(frames) != len(texts):
        raise Mistake(
            "The number of chunks that bring text is {wanted}, but the number of your frames is "
            "{got}. An empty chunk neither adds a frame nor ends the stream; a space is text.",
            wanted=len(texts),
            got=len(frames),
        )
    for position, frame in enumerate(frames):
        so_far = "".join(texts[: position + 1])
        if frame == texts[position] != so_far:
            raise Mistake(
                "Frame {position} holds only the newest piece, so the earlier text would vanish "
                "from the screen.",
                position=position,
            )
        if frame != so_far:
            raise Mistake(
                "Frame {position} is `{got}`, but the text so far is `{wanted}`.",
                position=position,
                got=repr(frame),
                wanted=repr(so_far),
            )


def _call_cases(rng: Random) -> Iterator[Case]:
    def arguments() -> str:
        values = {"city": rng.choice(CITIES), "amount": rng.randint(100, 99999)}
        return json.dumps(values, ensure_ascii=False)

    yield {"chunks": []}
    yield {"chunks": text_chunks("No tool.")}
    for text in ("", "{}", '{"amount": 500}', '{"amount": 12', '{"amount": 12, 345}'):
        yield {"chunks": carrying(zip(fragments(rng, 0, text)))}
    for texts in [(arguments(), arguments()), (arguments()[:-2], arguments())]:
        first, second = (fragments(rng, index, text) for index, text in enumerate(texts))
        alternating = [part for pair in zip(first, second, strict=True) for part in pair]
        yield {"chunks": [*text_chunks("One moment."), *carrying(zip(first + second))]}
        yield {"chunks": carrying(zip(alternating))}
        yield {"chunks": carrying(zip_longest(first, [None, *second]))}


def _judge_calls(case: Case, outcome: Outcome) -> None:
    calls = expect_type(outcome.result, list)
    parts = [part for chunk in case["chunks"] for part in chunk.tool_call_chunks]
    openings = [part for part in parts if part["id"]]
    if len(calls) != len(openings):
        raise Mistake(
            "The number of calls in this stream is {wanted}, one for each `index`, whole or not. "
            "The number in your list is {got}.",
            wanted=len(openings),
            got=len(calls),
        )
    for got, opening in zip(calls, openings, strict=True):
        if not isinstance(got, dict) or set(got) != {"id", "name", "args"}:
            raise Mistake("Each call should be a dict with just the keys `id`, `name` and `args`.")
        if got["id"] != opening["id"] and got["id"] in [part["id"] for part in openings]:
            raise Mistake(
                "`{id}` stands where call {index} belongs. List the calls in order of `index`.",
                id=got["id"],
                index=opening["index"],
            )
        if (got["id"], got["name"]) != (opening["id"], opening["name"]):
            raise Mistake(
                "Call {index} has the id `{id}` and the name `{name}`, but yours does not. "
                "Only its first fragment carries them.",
                index=opening["index"],
                id=opening["id"],
                name=opening["name"],
            )
        text = "".join(part["args"] for part in parts if part["index"] == opening["index"])
        _judge_arguments(opening["index"], text, got["args"])


def _judge_arguments(index: int, text: str, got: Any) -> None:
    if isinstance(got, str):
        raise Mistake(
            "The `args` of call {index} is still text. It should be what `json.loads` makes of "
            "the text, or `None` if that fails.",
            index=index,
        )
    try:
        wanted = json.loads(text)
    except json.JSONDecodeError:
        if got is None:
            return
        raise Mistake(
            "The fragments of call {index} join to `{text}`, which is not valid JSON. "
            "Your `args`, `{got}`, is a guess.",
            index=index,
            text=repr(text),
            got=repr(got),
        ) from None
    if got != wanted:
        raise Mistake(
            "The fragments with `index` {index} join to the valid JSON `{text}`, "
            "but your `args` is `{got}`.",
            index=index,
            text=text,
            got=repr(got),
        )


# What the provider does on each attempt, and the error that the caller should then get.
_ERRORS = {
    "cut": "ConnectionError",
    "length": "ValueError",
    "content_filter": "ValueError",
    "401": "AuthenticationError",
}


def _whole_cases(rng: Random) -> Iterator[Case]:
    for streams, attempts, strict in [
        (["stop"], 2, True),
        (["cut", "stop"], 2, True),
        (["cut", "stop"], 3, False),
        (["cut", "cut", "tool_calls"], 3, False),
        (["cut", "cut"], 2, True),
        (["cut"], 1, False),
        (["length"], 2, True),
        (["content_filter"], 2, False),
        (["401"], 2, True),
    ]:
        yield {
            "streams": streams,
            "attempts": attempts,
            "require_finish_signal": strict,
            "_messages": [question(rng)],
            "_amount": rng.randint(100, 999),
        }


def _run_whole(answer: Answer, case: Case, seen: Seen) -> Any:
    from helpers.model.clients import fake_model

    text = f"{case['_amount']} CNY"
    replies = {
        "stop": text,
        "tool_calls": {"tool": "file_claim", "args": {"amount": case["_amount"]}},
        "cut": {"cut": text, "after": 2},
        "length": AIMessage(text[:2], response_metadata={"finish_reason": "length"}),
        "content_filter": AIMessage(
            text[:2], response_metadata={"finish_reason": "content_filter"}
        ),
        "401": 401,
    }
    # Spare replies let an answer that tries too often finish, and be told so.
    script = [replies[name] for name in [*case["streams"], "stop", "stop"]]
    model = fake_model(script, require_finish_signal=case["require_finish_signal"])
    try:
        return answer(model, case["_messages"], case["attempts"])
    finally:
        seen["requests"] = len(model.requests)
        seen["_streamed"] = all(body.get("stream") for body in model.requests)


def _judge_whole(case: Case, outcome: Outcome) -> None:
    streams, sent, error = case["streams"], outcome.seen["requests"], outcome.error
    if not sent or not outcome.seen["_streamed"]:
        raise Mistake("Ask for the reply with `model.stream`.")
    if sent < len(streams):
        raise Mistake(
            "Stream {sent} was cut before its finish reason, and an attempt was left, "
            "but you did not try again.",
            sent=sent,
        )
    if sent > case["attempts"]:
        raise Mistake("You sent more requests than `attempts` allows.")
    if sent > len(streams):
        raise Mistake(
            "Stream {last} ended with `{ending}`, which is not a cut, but you tried again.",
            last=len(streams),
            ending=streams[-1],
        )
    wanted = _ERRORS.get(streams[-1])
    if wanted and not (error and wanted in error.names):
        raise Mistake(
            "The last stream ended with `{ending}`, so the caller should get `{wanted}`.",
            ending=streams[-1],
            wanted=wanted,
        )
    if error and not wanted:
        raise Mistake("The last stream finished, but you raised `{name}`.", name=error.names[0])
    if not error:
        _judge_reply(outcome.result, streams[-1], case["_amount"])


def _judge_reply(reply: Any, kind: str, amount: int) -> None:
    if isinstance(expect_type(reply, AIMessage), AIMessageChunk):
        raise Mistake("You returned a sum of chunks, which is still a chunk.")
    wanted = (f"{amount} CNY", []) if kind == "stop" else ("", [{"amount": amount}])
    if (reply.text, [made["args"] for made in reply.tool_calls]) != wanted:
        raise Mistake(
            "Your reply is not what the last stream said. It should hold all of that stream, "
            "and nothing from an earlier attempt."
        )
    if not reply.usage_metadata or "finish_reason" not in reply.response_metadata:
        raise Mistake("Your reply has lost its usage or its finish reason.")


EXERCISES = [
    Exercise("screen_frames", _frame_cases, _judge_frames),
    RELAY_STREAM,
    Exercise("strict_calls", _call_cases, _judge_calls),
    Exercise("stream_whole", _whole_cases, _judge_whole, _run_whole, tuple(_ERRORS.values())),
    MASK_STREAM,
]
