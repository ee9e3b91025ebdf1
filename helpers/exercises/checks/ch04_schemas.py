"""The check for chapter 04's exercise on structured output."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage

from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_type
from helpers.exercises.scripted import expect_one_request
from helpers.history.blocks import dig, text_of

_KINDS = ("annual", "sick", "unpaid")
# A case names its fault in words that the learner sees.
_REFUSAL, _CUT, _RATE_LIMIT = "(refusal)", "(finish_reason: length)", "(HTTP 429)"
_FAULTS: dict[str, object] = {
    _REFUSAL: {"refusal": "I cannot help with that."},
    _CUT: AIMessage('{"kind": "si', response_metadata={"finish_reason": "length"}),
    _RATE_LIMIT: 429,
}


def _cases(rng: Random) -> Iterator[Case]:
    replies: list[object] = [
        {"kind": rng.choice(_KINDS), "days": days} for days in (1, 30, None, 0, 31)
    ]
    replies += [{"kind": "sabbatical", "days": rng.randint(2, 9)}, *_FAULTS]
    for reply in replies:
        text = rng.choice(("Leave request {n}", "请假单 {n}")).format(n=rng.randint(100, 999))
        yield {"text": text, "reply": reply}


def _run(answer: Answer, case: Case, seen: Seen) -> Any:
    from helpers.model.clients import fake_model

    def script() -> Iterator[object]:
        """Replies in the form that each request asks for, so that any `method` works."""
        reply = case["reply"]
        for _spare in range(5):
            name = dig(model.requests[-1].get("tools", [{}])[0], "function", "name")
            if isinstance(reply, str):
                yield _FAULTS[reply]
            else:
                yield {"tool": name, "args": reply} if name else json.dumps(reply)

    model = fake_model(script())
    try:
        return answer(model, case["text"])
    finally:
        seen["sent"] = [request["messages"] for request in model.requests]
        seen["schema"] = _schema(model.requests[0]) if model.requests else None


def _schema(request: dict[str, Any]) -> Any:
    as_tool = dig(request.get("tools", [{}])[0], "function", "parameters")
    return as_tool or dig(request, "response_format", "json_schema", "schema")


def _allowed(field: dict[str, Any], key: str, schema: dict[str, Any]) -> set[object]:
    """The values of `key` ("type" or "enum") in a field, through unions and references."""
    if "$ref" in field:
        field = schema["$defs"][field["$ref"].rpartition("/")[2]]
    own = field.get(key, [])
    others = (_allowed(option, key, schema) for option in field.get("anyOf", []))
    return set([own] if isinstance(own, str) else own).union(*others)


def _expect_schema(schema: Any) -> None:
    if not schema:
        raise Mistake("Your request carries no schema. Use `with_structured_output`.")
    fields = schema["properties"]
    if set(fields) != {"kind", "days"}:
        raise Mistake(
            "The schema should have just the fields `kind` and `days`. Yours has `{got}`.",
            got=list(fields),
        )
    if _allowed(fields["kind"], "enum", schema) != set(_KINDS):
        raise Mistake("Your schema should tell the model the three values that `kind` may have.")
    if "null" in _allowed(fields["kind"], "type", schema):
        raise Mistake("Your schema lets `kind` be `None`. Only `days` may be.")
    days = _allowed(fields["days"], "type", schema)
    if days - {"null"} != {"integer"}:
        raise Mistake("In your schema, the number of `days` should be an `int`, a whole number.")
    if "null" not in days:
        raise Mistake(
            "In your schema, `days` should be a whole number or `None`. "
            "A model that may not say `None` has to make a number up."
        )


def _judge(case: Case, outcome: Outcome) -> None:
    reply, error = case["reply"], outcome.error
    if error and not (reply == _RATE_LIMIT and "RateLimitError" in error.names):
        raise Mistake(
            "When the model replies `{reply}`, your function raises `{name}`: {message}",
            reply=reply,
            name=error.names[0],
            message=error.message[:160],
        )
    last = expect_one_request(outcome)[-1]
    if (last["role"], text_of(last["content"])) != ("user", case["text"]):
        raise Mistake("The last message sent should be a human one, with `text` unchanged.")
    _expect_schema(outcome.seen["schema"])
    if reply == _RATE_LIMIT:
        if not error:
            raise Mistake(
                "The provider answered 429, and your function hid it. The caller would blame the "
                "employee's text, when they should wait and try again."
            )
    elif (
        isinstance(reply, str)
        or reply["kind"] not in _KINDS
        or reply["days"] not in (None, *range(1, 31))
    ):
        if outcome.result is not None:
            raise Mistake("The reply `{reply}` is unusable, so return `None`.", reply=reply)
    elif outcome.result is None:
        raise Mistake("The reply `{reply}` is a good one, but you returned `None`.", reply=reply)
    elif expect_type(outcome.result, dict) != reply:
        raise Mistake("Your dict should hold just what the model gave: `{reply}`.", reply=reply)


READ_LEAVE = Exercise(
    "read_leave",
    _cases,
    _judge,
    _run,
    may_raise=("RateLimitError", "ValidationError", "ModelRefusalError", "LengthFinishReasonError"),
    may_return_none=True,
)
