"""The check for chapter 00."""

from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage

from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.samples import RULES, turn
from helpers.history.blocks import text_of


def _cases(rng: Random) -> Iterator[Case]:
    for rules in RULES:
        asked, answered = turn(rng)
        yield {"rules": rules, "question": asked.content, "_reply": answered.content}


def _run(answer: Answer, case: Case, seen: Seen) -> Any:
    from helpers.model.clients import fake_model

    model = fake_model([case["_reply"]] * 3)
    try:
        return answer(model, case["rules"], case["question"])
    finally:
        seen["sent"] = [request["messages"] for request in model.requests]


def _judge(case: Case, outcome: Outcome) -> None:
    if len(outcome.seen["sent"]) != 1:
        raise Mistake(
            "Call the `model` that your function is given exactly once. You called it "
            "{times} times.",
            times=len(outcome.seen["sent"]),
        )
    [sent] = outcome.seen["sent"]
    roles = [message["role"] for message in sent]
    if roles != ["system", "user"]:
        raise Mistake(
            "Send a system message and then a human one. The roles that you sent were: {roles}.",
            roles=", ".join(roles),
        )
    for message, name in zip(sent, ("rules", "question"), strict=True):
        if text_of(message["content"]) != case[name]:
            raise Mistake(
                "The {role} message should hold the parameter `{name}` and nothing else.",
                role=message["role"],
                name=name,
            )
    if isinstance(outcome.result, AIMessage):
        raise Mistake("You returned the whole `AIMessage`. The caller wants only its text.")
    if outcome.result != case["_reply"]:
        raise Mistake(
            "The model replied `{reply}`, so return just that string.", reply=case["_reply"]
        )


EXERCISES = [Exercise("ask", _cases, _judge, _run)]
