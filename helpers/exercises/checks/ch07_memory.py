"""Checks for chapter 07, on memory."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from helpers.exercises.budgets import expect_packed, lend_counter, turn_costs, turn_starts
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import CITIES, NAMES, RULES, conversation, question, turn
from helpers.exercises.scripted import run_with_model
from helpers.history.blocks import text_of


def _turn_cases(rng: Random) -> Iterator[Case]:
    asked = question(rng)
    for messages in (
        [],
        [asked],
        turn(rng),
        [asked, *turn(rng)],
        [*turn(rng), asked],
        turn(rng, 1),
    ):
        yield {"messages": messages}
    for turns in (2, 2, 3, 4):
        yield {"messages": conversation(rng, turns, system=False)}


def _judge_turns(case: Case, outcome: Outcome) -> None:
    turns = expect_type(outcome.result, list)
    for number, group in enumerate(turns):
        if not isinstance(group, list) or not all(isinstance(m, BaseMessage) for m in group):
            raise Mistake(
                "Each turn should be a list of messages, so the result is a list of lists."
            )
        if not group:
            raise Mistake("Your turn {number}, counting from 0, is empty.", number=number)
        if turn_starts(group) != [0]:
            raise Mistake(
                "A turn has exactly one human message, at its start. Your turn {number}, "
                "counting from 0, is: {types}.",
                number=number,
                types=", ".join(message.type for message in group),
            )
    if [message for group in turns for message in group] != case["messages"]:
        raise Mistake(
            "Put end to end, your turns should give back every message, in order. Is the "
            "last turn there?"
        )


def _roll_cases(rng: Random) -> Iterator[Case]:
    for turns, rounds, keep, earlier in [
        (1, 0, 1, False),
        (1, 0, 3, True),
        (2, 0, 1, False),
        (2, 0, 1, True),
        (2, 1, 1, True),
        (4, 1, 2, True),
    ]:
        messages = [message for _turn in range(turns) for message in turn(rng, rounds)]
        for position, message in enumerate(messages):
            if message.content:  # numbered, so that no text is part of another
                message.content = f"[{position}] {message.content}"
        summary = f"{rng.choice(NAMES)} → {rng.choice(CITIES)}" if earlier else None
        yield {
            "summary": summary,
            "messages": messages,
            "keep": keep,
            "_reply": f"Summary {rng.randint(10, 99)}",
        }


def _judge_roll(case: Case, outcome: Outcome) -> None:
    if not isinstance(outcome.result, tuple) or len(outcome.result) != 2:
        raise Mistake("Return a pair, as in `return summary, recent`.")
    messages, requests = case["messages"], outcome.seen["sent"]
    summary, recent = outcome.result[0], expect_messages(outcome.result[1])
    cut, turns = len(messages) - len(recent), min(case["keep"], len(turn_starts(messages)))
    if (
        cut not in turn_starts(messages)
        or recent != messages[cut:]
        or len(turn_starts(recent)) != turns
    ):
        raise Mistake(
            "`recent` should be whole turns from the end, {turns} of them here. A turn "
            "that uses tools has more than two messages.",
            turns=turns,
        )
    if not cut:
        if requests or summary != case["summary"]:
            raise Mistake(
                "No turn has left the window, so make no call, and return the summary as it came."
            )
        return
    if len(requests) != 1:
        raise Mistake(
            "Summarise the older turns in one call. You made {times}.", times=len(requests)
        )
    sent = "\n".join(text_of(message["content"]) for message in requests[0])
    if case["summary"] and case["summary"] not in sent:
        raise Mistake("The model never saw the previous summary, so everything in it is forgotten.")
    for position, message in enumerate(messages):
        if message.text and position < cut and message.text not in sent:
            raise Mistake(
                "#{position} is neither kept nor summarised, so it is lost.", position=position
            )
        if message.text and position >= cut and message.text in sent:
            raise Mistake(
                "#{position} is both kept and summarised, so the model would be told it twice.",
                position=position,
            )
    if summary != case["_reply"]:
        raise Mistake(
            "The new summary should be just what `summarise` returned, `{reply}`.",
            reply=case["_reply"],
        )


def _profile_cases(rng: Random) -> Iterator[Case]:
    for _draw in range(2):
        (name, other), city = rng.sample(NAMES, 2), rng.choice(CITIES)
        for found in (
            {},
            {"city": city},
            {"name": other},
            {"name": None, "city": None},
            {"name": " \n"},
            {"grade": "admin", "boss": other},
            {"city": f" {city}\n\t East "},
            {"city": city.ljust(40, "x")},
            {"name": other.ljust(41, "x")},
            {"city": city + " " * 40},
        ):
            yield {
                "profile": {"name": name, "grade": "P5"},
                "found": found,
                "allowed": ["name", "city"],
            }


def _judge_profile(case: Case, outcome: Outcome) -> None:
    before, found, after = case["profile"], case["found"], expect_type(outcome.result, dict)
    if outcome.returned_input:
        raise Mistake("You returned one of the dicts that you were given. Return a new one.")
    for key in dict.fromkeys([*before, *found, *after]):
        words = (found.get(key) or "").split()
        untouched = (key in after, after.get(key)) == (key in before, before.get(key))
        if key in before and key not in after:
            raise Mistake("`{key}` was in the profile, and now it is gone.", key=key)
        if key not in case["allowed"]:
            if not untouched:
                raise Mistake("`{key}` is not in `allowed`, so `found` must not set it.", key=key)
        elif not words:
            if not untouched:
                raise Mistake(
                    "`found` says nothing about `{key}`, so it should stay as it was.", key=key
                )
        elif (length := len(" ".join(words))) > 40:
            if not untouched:
                raise Mistake(
                    "The new `{key}` has {length} characters, so it should be ignored.",
                    key=key,
                    length=length,
                )
        elif untouched:
            raise Mistake(
                "The new `{key}` is allowed, and has {length} characters once tidied, so "
                "it should be stored.",
                key=key,
                length=length,
            )
        elif after[key].split(" ") != words:
            raise Mistake(
                "The value of `{key}` should be the new one, tidied: single spaces between "
                "words, and none at the ends.",
                key=key,
            )


def _count(messages: Sequence[BaseMessage]) -> int:
    """Not additive, in either direction: an overhead, and a charge that grows with the length."""
    return 20 + sum(len(message.content) for message in messages) + len(messages) ** 2


def _fixed(case: Case) -> list[BaseMessage]:
    return [case["system"], *filter(None, [case["summary"]])]


def _pack_cases(rng: Random) -> Iterator[Case]:
    long_turn = [HumanMessage("EX-1001 " * rng.randint(12, 20)), turn(rng)[1]]
    for summary, recent in [
        (None, [question(rng)]),
        (SystemMessage("Summary: a trip."), [question(rng)]),
        (None, [*turn(rng), question(rng)]),
        (HumanMessage("摘要：出差。"), [*turn(rng), *long_turn, question(rng)]),
        (SystemMessage("Summary: a claim."), [*turn(rng, 1, 2), *turn(rng), *turn(rng, 1)[:-1]]),
    ]:
        case: Case = {
            "system": SystemMessage(rng.choice(RULES)),
            "summary": summary,
            "recent": recent,
        }
        for cost in turn_costs(_fixed(case), case["recent"], _count).values():
            for budget in (cost - 1, cost):
                yield {**case, "budget": budget, "count": "20 + characters + messages²"}


def _run_pack(answer: Answer, case: Case, seen: Seen) -> Any:
    count = lend_counter(_count, seen)
    return answer(case["system"], case["summary"], case["recent"], case["budget"], count)


def _judge_pack(case: Case, outcome: Outcome) -> None:
    lost = Mistake(
        "Your result should begin with `system`, and then `summary` if there is one. "
        "Neither is ever dropped."
    )
    expect_packed(outcome, _fixed(case), case["recent"], case["budget"], _count, lost=lost)


EXERCISES = [
    Exercise("split_turns", _turn_cases, _judge_turns),
    Exercise("roll_summary", _roll_cases, _judge_roll, run_with_model),
    Exercise("update_profile", _profile_cases, _judge_profile),
    Exercise("pack_context", _pack_cases, _judge_pack, _run_pack, may_raise=("ValueError",)),
]
