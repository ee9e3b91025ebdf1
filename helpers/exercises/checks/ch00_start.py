"""The check for chapter 00."""

from collections.abc import Iterator
from random import Random

from langchain_core.messages import AIMessage

from helpers.exercises.exercise import Case, Exercise, Mistake, Outcome
from helpers.exercises.samples import RULES, turn
from helpers.exercises.scripted import expect_one_request, run_with_model
from helpers.history.blocks import text_of


def _cases(rng: Random) -> Iterator[Case]:
    for rules in RULES:
        asked, answered = turn(rng)
        yield {"rules": rules, "question": asked.content, "_reply": answered.content}


def _judge(case: Case, outcome: Outcome) -> None:
    if outcome.error:
        raise Mistake(
            "Your function raised `AttributeError`: {message}. `invoke` takes one list, with both "
            "messages inside its `[ ]`, and the words of the reply are in `.text`.",
            message=outcome.error.message,
        )
    sent = expect_one_request(outcome)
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
    if outcome.result is None:
        raise Mistake(
            "The request is right, but your function gave nothing back. Is a `return` missing? "
            "`print` only shows a value."
        )
    if isinstance(outcome.result, AIMessage):
        raise Mistake("You returned the whole `AIMessage`. The caller wants only its text.")
    if outcome.result != case["_reply"]:
        raise Mistake(
            "The model replied `{reply}`, so return just that string.", reply=case["_reply"]
        )


EXERCISES = [
    Exercise(
        "ask", _cases, _judge, run_with_model, may_raise=("AttributeError",), may_return_none=True
    )
]
