"""Checks for the updates of chapter 11, judged by what `add_messages` makes of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_messages
from helpers.exercises.samples import conversation, question, tool_round, turn
from helpers.history.diagnosis import diagnose

_AFTER = "add_messages(messages, returned)"


def numbered(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """As a thread holds them: each with an id of its own."""
    return [message.model_copy(update={"id": f"m{i}"}) for i, message in enumerate(messages)]


def _run_update(answer: Answer, case: Case, seen: Seen) -> Any:
    from langgraph.graph.message import add_messages

    before = deepcopy(case["messages"])
    update = answer(*case.values())
    if isinstance(update, list):
        # This is how `add_messages` refuses a non-message, and it would pass for a stub.
        with suppress(NotImplementedError):
            seen[_AFTER] = add_messages(before, update)
    return update


def _applied(outcome: Outcome) -> list[BaseMessage]:
    if _AFTER not in outcome.seen:
        expect_messages(outcome.result)
    for item in outcome.result:
        if isinstance(item, str):
            raise Mistake(
                "Your update holds the plain string `{text}`, which `add_messages` takes for a "
                "new human message.",
                text=repr(item),
            )
    return list(outcome.seen[_AFTER])


def _forget_cases(rng: Random) -> Iterator[Case]:
    asked_twice = turn(rng) * 2
    for messages, positions in [
        ([], [0]),
        (turn(rng), [0, 1, 5]),
        (asked_twice, [1, 2]),
        ([*turn(rng), question(rng)], [2]),
        ([*turn(rng), *turn(rng, rounds=1, calls=2), *turn(rng)], [2, 4, 6]),
    ]:
        for position in positions:
            yield {"messages": numbered(messages), "message_id": f"m{position}"}
    for _n in range(4):
        messages = numbered(conversation(rng, 3, system=False))
        yield {"messages": messages, "message_id": rng.choice(messages).id}


def _judge_forget(case: Case, outcome: Outcome) -> None:
    messages, after = case["messages"], _applied(outcome)
    turn_of, number = {}, 0
    for message in messages:
        number += isinstance(message, HumanMessage)
        turn_of[message.id] = number
    target, left = turn_of.get(case["message_id"]), {message.id for message in after}
    if target and after == messages:
        raise Mistake(
            "Your update changes nothing. A message that an update leaves out stays in the thread."
        )
    for position, message in enumerate(messages):
        if turn_of[message.id] == target and message.id in left:
            raise Mistake(
                "#{position} is in the same turn as `{id}`, but your update leaves it behind.",
                position=position,
                id=case["message_id"],
            )
        if turn_of[message.id] != target and message.id not in left:
            raise Mistake(
                "Your update removes #{position}, which is not in a turn with the id `{id}`.",
                position=position,
                id=case["message_id"],
            )
    if after != [message for message in messages if message.id in left]:
        raise Mistake("The other turns should stay exactly as they were, with nothing added.")


def _mend_cases(rng: Random) -> Iterator[Case]:
    asked, one, two = question(rng), tool_round(rng), tool_round(rng, calls=2)
    for messages in (
        turn(rng),
        turn(rng, rounds=1),
        [asked, one[0]],
        [asked, one[0], question(rng)],
        [asked, two[0], question(rng)],
        [asked, two[0], two[1], question(rng)],
        [asked, two[0], two[2]],
        [asked, one[0], question(rng), two[0], question(rng)],
    ):
        yield {"messages": numbered(messages)}
    for _n in range(4):
        whole = [*conversation(rng, 1, system=False), *turn(rng, 2, rng.randint(1, 3))]
        yield {"messages": numbered([m for m in whole if m.type != "tool" or rng.random() < 0.5])}


def _judge_mend(case: Case, outcome: Outcome) -> None:
    messages, after = case["messages"], _applied(outcome)
    old_ids = {message.id for message in messages}
    if [message for message in after if message.id in old_ids] != messages:
        raise Mistake("Your update loses, changes or reorders messages that were in the thread.")
    waiting = [call["id"] for m in messages if isinstance(m, AIMessage) for call in m.tool_calls]
    for message in messages:
        if isinstance(message, ToolMessage):
            waiting.remove(message.tool_call_id)
    for added in (message for message in after if message.id not in old_ids):
        if not isinstance(added, ToolMessage) or added.tool_call_id not in waiting:
            raise Mistake("Your update adds a message that no unanswered call is waiting for.")
        if added.status != "error" or not added.text.strip():
            raise Mistake(
                'The result for `{id}` needs `status="error"`, and some text for the model.',
                id=added.tool_call_id,
            )
        waiting.remove(added.tool_call_id)
    if waiting:
        raise Mistake("The call `{id}` still has no result.", id=waiting[0])
    if diagnose(after).errors:
        raise Mistake(
            "Every call has a result, but not straight after its `AIMessage`, so a provider would "
            "still refuse. See where `add_messages` has put the new ones."
        )


FORGET_TURN = Exercise("forget_turn", _forget_cases, _judge_forget, _run_update)
MEND_THREAD = Exercise("mend_thread", _mend_cases, _judge_mend, _run_update)
