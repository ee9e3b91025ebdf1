"""A `run` for answers whose first parameter is a model."""

from typing import Any

from helpers.exercises.exercise import Answer, Case, Mistake, Outcome, Seen, call_with_case

_SPARE_REPLIES = 5  # so that a judge, and not the script's end, reports a call too many


def run_with_model(answer: Answer, case: Case, seen: Seen) -> Any:
    """The model replies `case["_reply"]`; `seen["sent"]` gets the messages of each request."""
    from helpers.model.clients import fake_model

    model = fake_model([case["_reply"]] * _SPARE_REPLIES)
    try:
        return call_with_case(answer, {"model": model, **case}, seen)
    finally:
        seen["sent"] = [request["messages"] for request in model.requests]


def expect_one_request(outcome: Outcome) -> list[dict[str, Any]]:
    """The messages, in wire form, of the only request that the answer sent."""
    if len(outcome.seen["sent"]) != 1:
        raise Mistake(
            "Call the `model` that your function is given exactly once. You called it "
            "{times} times.",
            times=len(outcome.seen["sent"]),
        )
    return list(outcome.seen["sent"][0])
