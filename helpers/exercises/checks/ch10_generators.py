"""Checks for the generators of chapter 10, which are judged on when they yield, too."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from random import Random
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, AIMessageChunk

from helpers.exercises.checks.ch10_chunks import (
    block_chunk,
    carrying,
    expect_strings,
    fragments,
    split,
    text_chunks,
    text_stream,
)
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import type_name

T = TypeVar("T")
_MOST_PIECES = 1000  # An endless generator is cut off here, and fails on what it yielded.


def _counted(items: Sequence[T], seen: Seen, fails: bool = False) -> Iterator[T]:
    """A stream that notes how far it has been read. Asking past its end counts as one more."""
    for item in items:
        seen["_taken"] += 1
        yield item
    seen["_taken"] += 1
    if fails:
        raise ConnectionError("The connection dropped.")


def _read(pieces: Iterable[Any], seen: Seen, most: int = _MOST_PIECES) -> None:
    """Note each piece that an answer yields, and how far its input had been read by then."""
    for piece in pieces:
        seen["yielded"].append(piece)
        seen["_taken_by_then"].append(seen["_taken"])
        if len(seen["yielded"]) == most:
            break
    if isinstance(pieces, Generator):
        pieces.close()


def _expect_generator(outcome: Outcome) -> list[str]:
    if not outcome.error and outcome.result != "generator":
        raise Mistake(
            "Your function returned a `{got}`, so its reader gets nothing until the stream is "
            "over. It should be a generator: hand out each piece with `yield`.",
            got=outcome.result,
        )
    expect_strings(outcome.seen["yielded"])
    return list(outcome.seen["yielded"])


# How a stream ends, as the learner sees it: it runs out, it raises, or its reader leaves.
_NORMAL = "normal"
_DROPS = "ConnectionError"
_CLOSES = "next(), close()"


def _relay_cases(rng: Random) -> Iterator[Case]:
    yield {"chunks": text_chunks("Up", " to"), "ending": _NORMAL}
    yield {"chunks": text_chunks("", "每晚", " ", "500"), "ending": _NORMAL}
    yield {
        "chunks": [block_chunk("reasoning", "Hmm.", 0), block_chunk("text", "Yes.", 1)],
        "ending": _NORMAL,
    }
    yield {"chunks": [], "ending": _DROPS}
    yield {"chunks": carrying(zip(fragments(rng, 0, '{"amount": 80}'))), "ending": _NORMAL}
    for _n in range(2):
        yield {"chunks": text_stream(rng), "ending": _NORMAL}
        yield {"chunks": text_stream(rng)[:-2], "ending": _DROPS}
        yield {"chunks": text_stream(rng), "ending": _CLOSES}


def _run_relay(answer: Answer, case: Case, seen: Seen) -> str | None:
    seen.update(yielded=[], logged=[], _taken=0, _taken_by_then=[])
    pieces = answer(_counted(case["chunks"], seen, case["ending"] == _DROPS), seen["logged"].append)
    if isinstance(pieces, Generator):
        _read(pieces, seen, 1 if case["ending"] == _CLOSES else _MOST_PIECES)
    return None if pieces is None else type(pieces).__name__


def _judge_relay(case: Case, outcome: Outcome) -> None:
    chunks, ending, yielded = case["chunks"], case["ending"], _expect_generator(outcome)
    if ending == _DROPS and not outcome.error:
        raise Mistake(
            "`chunks` raised `ConnectionError`, but your reader never got it, so half a reply "
            "passes for a whole one. An `except` swallows an error, and so does a `return` "
            "inside `finally`."
        )
    if outcome.error and ending != _DROPS:
        raise Mistake("Your reader got a `ConnectionError`, but `chunks` did not raise one.")
    texts = {taken: str(chunk.text) for taken, chunk in enumerate(chunks, 1) if chunk.text}
    if ending == _CLOSES:
        chunks, texts = chunks[: min(texts)], {min(texts): texts[min(texts)]}
    if yielded != list(texts.values()):
        raise Mistake(
            "You yielded `{got}`, but the chunks that have text say `{wanted}`.",
            got=repr(yielded),
            wanted=repr(list(texts.values())),
        )
    if outcome.seen["_taken_by_then"] != list(texts):
        raise Mistake("You took further chunks before yielding a text, which keeps a user waiting.")
    _judge_log(chunks, ending, outcome.seen["logged"])


def _judge_log(chunks: list[AIMessageChunk], ending: str, logged: list[Any]) -> None:
    if chunks and not logged and ending != _NORMAL:
        raise Mistake("The stream ended early, and the part that had arrived was never logged.")
    if len(logged) != min(len(chunks), 1):
        raise Mistake(
            "The number of calls to `log` is {got}. It should be 1, or 0 if no chunk arrived.",
            got=len(logged),
        )
    for message in logged:
        if type(message) is not AIMessage:
            raise Mistake(
                "You logged a value of type `{got}`, where the log needs a plain `AIMessage`.",
                got=type_name(message),
            )
        total = chunks[0] + chunks[1:]
        if ending == _CLOSES and not message.text:
            raise Mistake(
                "The reader saw `{text}` and closed your generator, but the log lacks that text. "
                "A closed generator does not go on from its `yield`.",
                text=repr(total.text),
            )
        for field in ("text", "tool_calls", "response_metadata", "usage_metadata"):
            if getattr(message, field) != getattr(total, field):
                raise Mistake(
                    "The logged message has `{got}` as its `{field}`, but the chunks that you "
                    "took add up to `{wanted}`.",
                    field=field,
                    got=repr(getattr(message, field)),
                    wanted=repr(getattr(total, field)),
                )


_CARD = re.compile(r"[0-9]{12,}")
_PAYMENTS = ("Paid {n} CNY to {card}.", "已向{card}转账{n}元", "{card} or {card}", "{n}: {card}")


def _mask_cases(rng: Random) -> Iterator[Case]:
    for pieces in (
        [],
        ["Paid", " today."],
        ["Paid 5", "00"],
        ["622202", "020011", "."],
        ["622202", "", "0200112233"],
        ["Call 13800", "138000", " now"],
        ["卡号622202020011", "2233，5", "00 元"],
    ):
        yield {"pieces": pieces}
    for _n in range(10):
        card = rng.randrange(10**15, 10**19) // 10 ** rng.randint(0, 5)
        text = rng.choice(_PAYMENTS).format(n=rng.randint(10, 9999), card=card)
        yield {"pieces": split(rng, text, rng.randint(2, 7))}


def _run_mask(answer: Answer, case: Case, seen: Seen) -> str | None:
    seen.update(yielded=[], _taken=0, _taken_by_then=[])
    pieces = answer(_counted(case["pieces"], seen))
    if isinstance(pieces, Generator):
        _read(pieces, seen)
    return None if pieces is None else type(pieces).__name__


def _judge_mask(case: Case, outcome: Outcome) -> None:
    pieces, yielded = case["pieces"], _expect_generator(outcome)
    shown, wanted = "".join(yielded), _CARD.sub("****", "".join(pieces))
    if leak := _CARD.search(shown):
        raise Mistake("The number `{number}` reached the screen.", number=leak[0])
    if shown != wanted and wanted.startswith(shown):
        raise Mistake(
            "The end of the text, `{rest}`, was never yielded.", rest=repr(wanted[len(shown) :])
        )
    if shown != wanted:
        raise Mistake(
            "Your pieces join to `{got}`, but the masked text is `{wanted}`.",
            got=repr(shown),
            wanted=repr(wanted),
        )
    timed = list(zip(yielded, outcome.seen["_taken_by_then"], strict=True))
    for taken in range(1, len(pieces) + 1):
        safe = _CARD.sub("****", "".join(pieces[:taken]).rstrip("0123456789"))
        if not "".join(text for text, when in timed if when <= taken).startswith(safe):
            raise Mistake(
                "`{safe}` was safe to show, but you asked for another piece first.",
                safe=repr(safe),
            )


RELAY_STREAM = Exercise(
    "relay_stream", _relay_cases, _judge_relay, _run_relay, may_raise=("ConnectionError",)
)
MASK_STREAM = Exercise("mask_stream", _mask_cases, _judge_mask, _run_mask)
