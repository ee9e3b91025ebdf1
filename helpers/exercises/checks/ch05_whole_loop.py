"""The check of `run_tool_loop`, against a model that plays a script."""

from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, SystemMessage

from helpers.exercises.checks import ch05_toolbox as toolbox
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Raised, Seen
from helpers.exercises.expect import expect_new_messages
from helpers.exercises.samples import RULES, call, question

_DEFAULT_ROUNDS = 5


def _cases(rng: Random) -> Iterator[Case]:
    def case(*rounds: list[Any], **limit: int) -> Case:
        replies = [
            [{"tool": c["name"], "args": c["args"], "id": c["id"]} for c in r] for r in rounds
        ]
        return {
            "messages": [question(rng)],
            "script": [*replies, f"Answer {rng.randint(1, 99)}."],
            **limit,
        }

    def good(name: str | None = None) -> Any:
        return toolbox.good_call(rng, name)

    def garbled() -> dict[str, Any]:
        return {**call(rng), "args": '{"city": oops'}

    unknown, key_error, timeout, incomplete = toolbox.bad_calls(rng)
    yield case()
    yield case([good("hotel_limit")])
    yield case([good("find_claims")])
    yield case([unknown])
    yield case([timeout])
    yield case([garbled()])
    yield case([good("hotel_limit"), good("hotel_limit")])
    yield case([garbled(), key_error, good(), incomplete])
    yield case([good()], max_rounds=1)
    yield case([good()], [garbled()], max_rounds=2)
    yield case([good()], [good()], max_rounds=3) | {
        "messages": [SystemMessage(rng.choice(RULES)), question(rng)]
    }
    yield case(*([good()] for _round in range(_DEFAULT_ROUNDS)))


def _run(answer: Answer, case: Case, seen: Seen) -> Any:
    from helpers.model.clients import fake_model

    model, limit = fake_model(case["script"]), [case["max_rounds"]] if "max_rounds" in case else []
    try:
        return answer(model, toolbox.lend(toolbox.TOOL_NAMES), case["messages"], *limit)
    finally:
        seen["requests"] = [" ".join(m["role"] for m in r["messages"]) for r in model.requests]
        seen["tools_run"] = list(toolbox.ran)
        seen["_offered"] = [len(request.get("tools", [])) for request in model.requests]


def _calls(reply: Any) -> list[Any]:
    """A scripted reply's calls in the order of their results: the valid ones first."""
    calls = [] if isinstance(reply, str) else [{**c, "name": c["tool"]} for c in reply]
    return sorted(calls, key=lambda asked: isinstance(asked["args"], str))


def _judge(case: Case, outcome: Outcome) -> None:
    script, limit = case["script"], case.get("max_rounds", _DEFAULT_ROUNDS)
    made, error = len(outcome.seen["requests"]), outcome.error
    if any(offered != len(toolbox.TOOL_NAMES) for offered in outcome.seen["_offered"]):
        raise Mistake(
            "A request did not offer the tools. `bind_tools` returns a new model: call that one."
        )
    if made > limit:
        raise Mistake(
            "You called the model {made} times, with `max_rounds={limit}`.", made=made, limit=limit
        )
    if error and "RuntimeError" not in error.names:
        _blame(error)
    if len(script) <= limit:
        if error:
            raise Mistake(
                "You raised `RuntimeError`, but the model gives its answer on call {calls}, "
                "within `max_rounds={limit}`.",
                calls=len(script),
                limit=limit,
            )
        _judge_history(case, expect_new_messages(outcome))
    elif not error:
        raise Mistake(
            "Reply number {limit}, the last one allowed, still asks for a tool, "
            "so the loop should raise `RuntimeError`.",
            limit=limit,
        )
    _judge_traffic(case, outcome.seen, script[:limit])


def _blame(error: Raised) -> None:
    if "BadRequestError" in error.names:
        raise Mistake(
            "The provider refused one of your requests. Does every call, valid or not, get one "
            "result, after the AI message that made it? {message}",
            message=error.message,
        )
    if "ScriptError" in error.names:
        raise Mistake("You called the model again after it had given its answer.")
    raise Mistake(
        "`{name}` escaped from your loop, at the line `{line}`. An unknown tool, "
        "or one that raises, should become an error result. {message}",
        name=error.names[0],
        line=error.line,
        message=error.message,
    )


def _judge_history(case: Case, history: list[Any]) -> None:
    position = len(case["messages"])
    if history[:position] != case["messages"]:
        raise Mistake("Your result should begin with the messages that you were given.")
    for number, reply in enumerate(case["script"], 1):
        calls, found = _calls(reply), history[position] if position < len(history) else None
        is_reply = isinstance(found, AIMessage) and (
            [c["id"] for c in (*found.tool_calls, *found.invalid_tool_calls)]
            == [c["id"] for c in calls]
            and (bool(calls) or found.text == reply)
        )
        if not is_reply:
            raise Mistake(
                "The model's reply number {number} should stand at #{position} of your result.",
                mark=position if found else None,
                number=number,
                position=position,
            )
        for asked in calls:
            position += 1
            if position == len(history) and isinstance(asked["args"], str):
                raise Mistake(
                    "Your loop stopped at a reply whose call is in `invalid_tool_calls`. "
                    "That call needs an error result too, and then the loop goes on.",
                    mark=position - 1,
                )
            if position == len(history):
                raise Mistake(
                    "Your loop stopped while the call `{id}` had no result.", id=asked["id"]
                )
            toolbox.expect_result(history[position], asked, position)
        position += 1
    if len(history) > position:
        raise Mistake("Nothing should follow the model's answer.", mark=position)


def _judge_traffic(case: Case, seen: Seen, replies: list[Any]) -> None:
    """The model must have been sent the whole history, and each tool have run just when asked."""
    sizes = [len(case["messages"])]
    for reply in replies[:-1]:
        sizes.append(sizes[-1] + 1 + len(reply))
    if (sent := [len(roles.split()) for roles in seen["requests"]]) != sizes:
        raise Mistake(
            "Each request should hold the whole history so far. Counted in messages, the "
            "requests here should be {wanted}, but yours were {got}.",
            wanted=sizes,
            got=sent,
        )
    reached = [
        asked
        for reply in replies[:-1]
        for asked in _calls(reply)
        if isinstance(asked["args"], dict)
        # A missing argument is refused before the tool's own code runs.
        and not isinstance(toolbox.true_result(asked), TypeError | None)
    ]
    if len(seen["tools_run"]) != len(reached):
        raise Mistake(
            "The number of tool runs should be {wanted}, but it was {got}. Run each call once, "
            "and none from a reply that uses up the last round: the model would never see "
            "the result.",
            wanted=len(reached),
            got=len(seen["tools_run"]),
        )


RUN_TOOL_LOOP = Exercise("run_tool_loop", _cases, _judge, _run, may_raise=("Exception",))
