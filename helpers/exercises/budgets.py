"""Judging an answer that keeps fixed messages and the newest whole turns within a budget."""

from collections.abc import Callable, Sequence

from langchain_core.messages import BaseMessage, HumanMessage

from helpers.base.language import _
from helpers.exercises.exercise import Mistake, Outcome, Seen
from helpers.exercises.expect import expect_messages

Messages = Sequence[BaseMessage]
Counter = Callable[[Messages], int]


def lend_counter(count: Counter, seen: Seen) -> Counter:
    """`count` as an answer gets it: it notes that it was used, and explains a wrong argument."""

    def lent(messages: Messages) -> int:
        seen["_counted"] = True
        if isinstance(messages, BaseMessage):
            raise TypeError(_("`count` takes a list of messages, but got a single message."))
        for item in messages:
            if not isinstance(item, BaseMessage):
                raise TypeError(
                    _(
                        "`count` takes a list of messages, but one item is of type `{got}`.",
                        got=type(item).__name__,
                    )
                )
        return count(messages)

    return lent


def expect_counted(outcome: Outcome) -> None:
    if "_counted" not in outcome.seen:
        raise Mistake(
            "You never called `count`. Measure with the function that you are given: it need "
            "not agree with `count_tokens` or `len`."
        )


def turn_starts(messages: Messages) -> list[int]:
    return [i for i, message in enumerate(messages) if isinstance(message, HumanMessage)]


def turn_costs(fixed: Messages, turns: Messages, count: Counter) -> dict[int, int]:
    """For each place where a turn starts, the cost of a request that keeps all from there on."""
    return {start: count([*fixed, *turns[start:]]) for start in turn_starts(turns)}


def expect_packed(
    outcome: Outcome,
    fixed: Messages,
    turns: Messages,
    budget: int,
    count: Counter,
    *,
    lost: Mistake,
) -> None:
    """`fixed` (or else `lost`) and as many turns as fit; ValueError just when none does."""
    expect_counted(outcome)
    costs = turn_costs(fixed, turns, count)
    smallest = min(costs.values())
    if outcome.error:
        if smallest <= budget:
            raise Mistake(
                "You raised `ValueError` ({message}), but the smallest whole request costs "
                "{cost}, which fits the budget of {budget}.",
                message=outcome.error.message,
                cost=smallest,
                budget=budget,
            )
        return
    result = expect_messages(outcome.result)
    no_room = Mistake(
        "Even the smallest whole request costs {cost}, over the budget of {budget}. "
        "Raise `ValueError`, so that no request goes out without its question.",
        cost=smallest,
        budget=budget,
    )
    # An answer that made room for a question by dropping something else hears of that first.
    if smallest > budget and not any(turns[start] in result for start in costs):
        raise no_room
    if result[: len(fixed)] != list(fixed):
        raise lost
    tail = result[len(fixed) :]
    if not tail or not isinstance(tail[0], HumanMessage):
        raise Mistake(
            "The turns that you keep should begin with a `HumanMessage`, and the newest one fits.",
            mark=len(fixed) if tail else None,
        )
    if turns[-1] not in tail:
        raise Mistake("The newest message is gone, and it is the one that the model must act on.")
    start = len(turns) - len(tail)
    if start not in costs or tail != list(turns[start:]):
        raise Mistake("Keep the newest turns whole, in order and with no gap.")
    if smallest > budget:
        raise no_room
    if costs[start] > budget:
        raise Mistake(
            "Your result costs {cost}, over the budget of {budget}.",
            cost=costs[start],
            budget=budget,
        )
    if any(cost <= budget for position, cost in costs.items() if position < start):
        raise Mistake("One more whole turn would still fit the budget of {budget}.", budget=budget)
