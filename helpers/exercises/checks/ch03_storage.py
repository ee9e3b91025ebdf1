"""Checks for chapter 03's exercises on JSON Lines, and the samples that its checks share."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from random import Random
from typing import Any

from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
    message_to_dict,
)

from helpers.exercises.exercise import Case, Exercise, Mistake, Outcome
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import NAMES, call, conversation, question, turn


def numbered(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    return [m.model_copy(update={"id": f"m{i}"}) for i, m in enumerate(messages)]


def thoughtful(*texts: str) -> AIMessage:
    blocks = [{"type": "text", "text": text} for text in texts]
    return AIMessage([{"type": "reasoning", "reasoning": "Check the policy."}, *blocks])


def _failed_turn(rng: Random) -> list[BaseMessage]:
    """A question, a call and its failure, with every field that a format could lose."""
    asked, n = call(rng), rng.randint(20, 90)
    usage = {"input_tokens": n, "output_tokens": 9, "total_tokens": n + 9}
    return numbered(
        [
            HumanMessage(question(rng).content, name=rng.choice(NAMES)),
            AIMessage("", tool_calls=[asked], usage_metadata=usage, response_metadata={"n": 1}),
            ToolMessage("Error", tool_call_id=asked["id"], status="error", artifact={"data": n}),
        ]
    )


def _changed_fields(old: BaseMessage, new: BaseMessage) -> str:
    """The fields that differ, for feedback. An id that was never set may be anything."""
    return ", ".join(
        f"`{key}`"
        for key, value in old
        if value != getattr(new, key, None) and (key != "id" or value is not None)
    )


def _jsonl_cases(rng: Random) -> Iterator[Case]:
    day, failed = date(2026, rng.randint(1, 12), rng.randint(1, 28)), _failed_turn(rng)
    histories: list[list[BaseMessage]] = [
        [],
        [HumanMessage("Hi")],
        [HumanMessage("发票丢了")],
        [HumanMessage('Two\n"lines"')],
        turn(rng),
        [thoughtful("Yes.")],
        failed,
        [*failed[:2], failed[2].model_copy(update={"artifact": {"paid": [{"on": day}]}})],
        conversation(rng, 2),
    ]
    yield from ({"messages": numbered(messages)} for messages in histories)


def _judge_jsonl(case: Case, outcome: Outcome) -> None:
    messages, (*lines, rest) = case["messages"], expect_type(outcome.result, str).split("\n")
    if rest:
        raise Mistake("Your last line has no line break, so the next save would be glued on to it.")
    if len(lines) != len(messages):
        raise Mistake(
            "Each message should take exactly one line. Messages: {wanted}. Your lines: {got}.",
            wanted=len(messages),
            got=len(lines),
        )
    for position, (message, line) in enumerate(zip(messages, lines, strict=True)):
        try:
            [back] = convert_to_messages([{**json.loads(line)}])
        except (ValueError, TypeError, KeyError):
            raise Mistake(
                "Your line for #{position} is not a JSON object that `convert_to_messages` reads.",
                position=position,
            ) from None
        if isinstance(message, ToolMessage):
            artifact = json.loads(json.dumps(message.artifact, default=date.isoformat))
            message = message.model_copy(update={"artifact": artifact})
        if fields := _changed_fields(message, back):
            raise Mistake(
                "Read back from your line, #{position} differs in: {fields}.",
                position=position,
                fields=fields,
            )
        if "\\u" in line:
            raise Mistake("The Chinese in #{position} has turned into escapes.", position=position)


_WRITERS: tuple[Callable[[BaseMessage], Any], ...] = (
    lambda message: message.model_dump(),
    message_to_dict,
    dumpd,
)
# `dumpd` of a prompt template, written out so that drawing cases need not import the class.
_PLANTED = {
    "lc": 1,
    "type": "constructor",
    "id": ["langchain", "prompts", "prompt", "PromptTemplate"],
    "kwargs": {"input_variables": ["anything"], "template": "{anything}"},
}


def _archive_cases(rng: Random) -> Iterator[Case]:
    def line(row: Any) -> str:
        return json.dumps(row, ensure_ascii=False)

    def said(text: str) -> tuple[str, BaseMessage | None]:
        return line({"role": "user", "content": text, "id": "m9"}), HumanMessage(text, id="m9")

    failed, plain, blank = _failed_turn(rng), said(question(rng).text), ("", None)
    files = [[], [plain], [plain, blank], [(" ", None), plain], [said("data")], [said("lc")]]
    files += [[said("第一段\u2028第二段")]]
    files += [[(line(write(m)), m)] for write in _WRITERS for m in failed]
    mixed = [(line(write(m)), m) for write, m in zip(rng.sample(_WRITERS, 3), failed, strict=True)]
    for rows in (*files, [*mixed, blank, plain]):
        yield {
            "text": "\n".join(text for text, _message in rows),
            "_stored": [message for _text, message in rows if message],
            "_damaged": None,
        }
    for before in ([], [""], [plain[0]], [plain[0], *[""] * rng.randint(1, 3)]):
        cut = plain[0][: rng.randint(5, 25)]
        text = "\n".join([*before, cut, plain[0], cut])
        yield {"text": text, "_stored": [], "_damaged": len(before) + 1}
    yield {"text": line(_PLANTED), "_stored": None, "_damaged": None}


def _judge_archive(case: Case, outcome: Outcome) -> None:
    stored, damaged, error = case["_stored"], case["_damaged"], outcome.error
    if stored is None:
        if not error:
            raise Mistake(
                "This line is a planted prompt template, and your function did not refuse it. "
                "Allow nothing but messages to be built, so that it raises `ValueError`."
            )
        return
    if damaged:
        if not error:
            raise Mistake(
                "Line {number} is damaged, and you passed over it. Raise `ValueError`.",
                number=damaged,
            )
        if not re.match(rf"line {damaged}\b", error.message, re.IGNORECASE):
            raise Mistake(
                "The first damaged line is line {number}, counting from 1 and with blank lines. "
                "Your error should begin with `line {number}:`, but it says: {message}",
                number=damaged,
                message=error.message,
            )
        return
    if error and "\u2028" in case["text"]:
        raise Mistake(
            "This line is sound, but you raised `ValueError`. Its text holds U+2028, a separator "
            "that comes with pasted text. Does your way of splitting lines cut there too?"
        )
    if error:
        raise Mistake(
            "Every line here is blank or in one of the four formats, "
            "but you raised `ValueError`: {message}",
            message=error.message,
        )
    messages = expect_messages(outcome.result)
    if len(messages) != len(stored):
        raise Mistake(
            "Each line that is not blank holds one message. Stored: {wanted}. You returned: {got}.",
            wanted=len(stored),
            got=len(messages),
        )
    for at, (old, new) in enumerate(zip(stored, messages, strict=True)):
        if fields := _changed_fields(old, new):
            raise Mistake(
                "#{position} differs from what was stored in: {fields}.",
                mark=at,
                position=at,
                fields=fields,
            )


STORAGE_EXERCISES = [
    Exercise("to_jsonl", _jsonl_cases, _judge_jsonl),
    Exercise("read_archive", _archive_cases, _judge_archive, may_raise=("ValueError",)),
]
