"""The check for chapter 12's `alias_phones`."""

import re
from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from helpers.base.language import N_
from helpers.exercises.exercise import Case, Exercise, Mistake, Outcome
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import call, question

_ALIAS = re.compile(r"\[PHONE_\d+\]")


def _cases(rng: Random) -> Iterator[Case]:
    one, two = (f"1{second}{rng.randrange(10**9):09}" for second in rng.sample(range(3, 10), 2))

    def round_with(**args: Any) -> list[BaseMessage]:
        asking = call(rng, "notify", **args) | {"id": f"call_{one}"}
        result = ToolMessage(f"已通知{two}", tool_call_id=asking["id"], name="notify")
        return [AIMessage("", tool_calls=[asking]), result]

    picture = {"type": "image_url", "image_url": {"url": f"https://example.com/{two}.png"}}
    histories: list[tuple[list[BaseMessage], list[str]]] = [
        ([question(rng)], []),
        ([HumanMessage(f"Call {one}.")], [one]),
        ([HumanMessage(f"电话{one}找我")], [one]),
        ([HumanMessage(f"tel{one}, {two}, {one}")], [one, two]),
        ([HumanMessage(f"Invoice 26{one}, {one}07, 12{one[2:]}")], []),
        ([HumanMessage(f"Call {one}.", name="mei", id=f"m{one}")], [one]),
        ([HumanMessage(one), AIMessage(f"{two}?"), HumanMessage(f"No, {one}.")], [one, two]),
        ([HumanMessage([{"type": "text", "text": f"我的手机是{one}"}, picture])], [one]),
        (round_with(phone=one, urgent=True, tries=2), [one, two]),
        (round_with(people=[{"phones": [one, two], "note": None}]), [one, two]),
        ([HumanMessage(f"请通知{one}"), *round_with(phone=two), question(rng)], [one, two]),
    ]
    for messages, numbers in histories:
        yield {"messages": messages, "_numbers": numbers}


def _judge(case: Case, outcome: Outcome) -> None:
    pair, given, numbers = expect_type(outcome.result, tuple), case["messages"], case["_numbers"]
    if len(pair) != 2 or not isinstance(pair[0], list) or not isinstance(pair[1], dict):
        raise Mistake("Return two things: the list of messages, then the dict of aliases.")
    result, table = expect_messages(pair[0]), pair[1]
    if len(result) != len(given):
        raise Mistake("Return one message for each message that you were given.")
    for position, message in enumerate(result):
        for text, template in _texts(message):
            for number in (number for number in numbers if number in text):
                if message.content == text and not re.search(rf"\b{number}\b", text):
                    raise Mistake(
                        "`{number}` is still in the content of #{position}. It touches a letter or "
                        "a Chinese character, so there is no word boundary, but it still counts.",
                        position=position,
                        number=number,
                    )
                raise Mistake(template, position=position, number=number)
    _expect_table(table, numbers)
    for position, (old, new) in enumerate(zip(given, result, strict=True)):
        before, after = ([text for text, _template in _texts(m)] for m in (old, new))
        if [_ALIAS.sub(lambda m: table.get(m[0], m[0]), text) for text in after] != before:
            raise Mistake(
                "Putting your dict's numbers back into #{position} does not give the original. "
                "An alias must stand for one number throughout, and other text must not change.",
                position=position,
            )
        if _frame(new) != _frame(old):
            raise Mistake(
                "You changed something in #{position} that should stay as it is: an id, a name, "
                "a block that is not text, or an argument that is not a string.",
                position=position,
            )


def _expect_table(table: dict[Any, Any], numbers: list[str]) -> None:
    if not all(isinstance(key, str) and _ALIAS.fullmatch(key) for key in table):
        raise Mistake("The keys of your dict should be the aliases, such as `[PHONE_1]`.")
    for value in table.values():
        if value not in numbers:
            raise Mistake(
                "Your dict holds `{value}`, which is no phone number to replace here. A phone "
                "number is a string of 11 digits, the first 1 and the second 3 to 9. It is not "
                "part of a longer number, and it stands in text or in `args`.",
                value=repr(value),
            )
    aliases = [f"[PHONE_{n}]" for n in range(1, len(numbers) + 1)]
    if set(table) != set(aliases) or set(table.values()) != set(numbers):
        raise Mistake(
            "Each different number needs exactly one alias, so your dict should have the keys "
            "`{aliases}`, each with a number of its own.",
            aliases=aliases,
        )


def _texts(message: BaseMessage) -> Iterator[tuple[str, str]]:
    """Each string that must be masked, and what to say if it is not."""
    if isinstance(message.content, str):
        yield message.content, N_("`{number}` is still in the content of #{position}.")
    else:
        yield message.text, N_("`{number}` is still in a text block of #{position}.")
    for each in getattr(message, "tool_calls", []):
        for text in _strings(each["args"]):
            yield text, N_("`{number}` is still in the `args` of a call in #{position}.")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([value[key] for key in sorted(value)])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _frame(message: BaseMessage) -> BaseMessage:
    """The message with its maskable strings blanked."""
    frame = message.model_copy(deep=True)
    if isinstance(frame.content, str):
        frame.content = ""
    for block in frame.content:
        if isinstance(block, dict) and block.get("type") == "text":
            block["text"] = ""
    for each in getattr(frame, "tool_calls", []):
        each["args"] = _blank(each["args"])
    return frame


def _blank(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _blank(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_blank(item) for item in value]
    return "" if isinstance(value, str) else value


ALIAS_PHONES = Exercise("alias_phones", _cases, _judge)
