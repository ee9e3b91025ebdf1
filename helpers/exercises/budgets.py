"""Judging an answer that keeps fixed messages and the newest whole turns within a budget."""

from collections.abc import Callable, Sequence

from langchain_core.messages import BaseMessage, HumanMessage

from helpers.exercises.exercise import Mistake, Outcome
from helpers.exercises.expect import expect_messages

Messages = Sequence[BaseMessage]
Counter = Callable[[Messages], int]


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
    if smallest > budget:
        raise Mistake(
            "Even the smallest whole request costs {cost}, over the budget of {budget}. "
            "Raise `ValueError`, so that no request goes out without its question.",
            cost=smallest,
            budget=budget,
        )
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
    if costs[start] > budget:
        raise Mistake(
            "Your result costs {cost}, over the budget of {budget}.",
            cost=costs[start],
            budget=budget,
        )
    if any(cost <= budget for position, cost in costs.items() if position < start):
        raise Mistake("One more whole turn would still fit the budget of {budget}.", budget=budget)
