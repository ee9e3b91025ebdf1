"""Checks for chapter 11, on agents. Each run builds a real agent round a scripted model."""

import operator
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from random import Random
from typing import Annotated, Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from helpers.exercises.checks.ch11_updates import FORGET_TURN, MEND_THREAD, numbered
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import call, question, turn
from helpers.history.wire import to_wire

_CLEARED = "[cleared]"
_DONE = "Done."


def _agent(replies: Sequence[Any], tools: Sequence[Any], **options: Any) -> tuple[Any, Any]:
    """An agent with a checkpointer, and its model."""
    from langchain.agents import create_agent
    from langgraph.checkpoint.memory import InMemorySaver

    from helpers.model.clients import fake_model

    # Spare replies let an answer that asks too often finish, and be told so.
    model = fake_model([*replies, _DONE, _DONE])
    return create_agent(model, tools, checkpointer=InMemorySaver(), **options), model


def _tool(name: str, function: Any, argument: str, kind: str) -> Any:
    """A tool from a ready schema, which is much quicker to make than with `@tool`."""
    from langchain_core.tools import StructuredTool

    schema = {"type": "object", "properties": {argument: {"type": kind}}}
    return StructuredTool(name=name, description=name, args_schema=schema, func=function)


def _hotel_limit() -> Any:
    return _tool("hotel_limit", lambda city: "500 CNY", "city", "string")


def _thread(thread_id: str = "mei") -> dict[str, Any]:
    return {"configurable": {"thread_id": thread_id}}


def _stored(agent: Any, thread_id: str = "mei") -> list[BaseMessage]:
    return list(agent.get_state(_thread(thread_id)).values.get("messages", []))


def _expect_undecorated(outcome: Outcome, decorator: str) -> None:
    if outcome.seen["_decorated"]:
        raise Mistake(
            "Take the line `@{decorator}` off your function: the check applies it itself.",
            decorator=decorator,
        )


def _turn_cases(rng: Random) -> Iterator[Case]:
    earlier = turn(rng)
    for history, asked, rounds, calls in [
        ([], question(rng), 0, 1),
        (turn(rng), question(rng), 0, 1),
        (earlier, earlier[0], 0, 1),
        (turn(rng), question(rng), 1, 2),
    ]:
        yield {
            "thread_id": f"chat-{rng.randint(10, 99)}",
            "question": str(asked.text),
            "thread before": numbered(history),
            "_replies": [m for m in turn(rng, rounds, calls) if isinstance(m, AIMessage)],
        }


def _run_turn(answer: Answer, case: Case, seen: Seen) -> Any:
    agent, _model = _agent(case["_replies"], [_hotel_limit()])
    if history := deepcopy(case["thread before"]):
        agent.update_state(_thread(case["thread_id"]), {"messages": history}, as_node="model")
    result = answer(agent, case["thread_id"], case["question"])
    seen["thread after"] = _stored(agent, case["thread_id"])
    return result


def _judge_turn(case: Case, outcome: Outcome) -> None:
    result, after = expect_messages(outcome.result), outcome.seen["thread after"]
    before = case["thread before"]
    if after == before:
        raise Mistake("Nothing was added to the thread `{id}`.", id=case["thread_id"])
    asked = [message.text for message in after[len(before) :] if message.type == "human"]
    if after[: len(before)] != before or asked != [case["question"]]:
        raise Mistake(
            "The thread should gain this question, once. It already holds the earlier messages."
        )
    wanted = after[len(before) + 1 :]
    if len(result) > len(wanted):
        raise Mistake("Your list holds more than the messages that follow this turn's question.")
    # Parallel results may come in any order, as they do from `agent.stream`.
    same_kinds = [message.type for message in result] == [message.type for message in wanted]
    if not same_kinds or any(sent not in to_wire(result) for sent in to_wire(wanted)):
        raise Mistake(
            "After the question, the thread holds `{wanted}`. Return all of those, in order.",
            wanted=[message.type for message in wanted],
        )


def _clear_cases(rng: Random) -> Iterator[Case]:
    for messages in (
        [question(rng)],
        [*turn(rng, rounds=1), question(rng)],
        turn(rng, rounds=2)[:-1],
        [*turn(rng, rounds=1, calls=2), *turn(rng, rounds=1), *turn(rng, rounds=1)[:-1]],
    ):
        yield {"messages": numbered(messages)}


def _run_clear(answer: Answer, case: Case, seen: Seen) -> Any:
    from langchain.agents.middleware import ModelResponse, wrap_model_call

    seen["_decorated"] = not callable(answer)
    if seen["_decorated"]:
        return type(answer).__name__

    def hook(request: Any, handler: Any) -> Any:
        response = answer(request, handler)
        seen["_returned"] = response is not None
        return response if isinstance(response, ModelResponse | AIMessage) else AIMessage("")

    agent, model = _agent([], [], middleware=[wrap_model_call(hook)])
    agent.invoke({"messages": deepcopy(case["messages"])}, _thread())
    seen["_requests"] = [body["messages"] for body in model.requests]
    seen["stored"] = _stored(agent)[:-1]
    return _stored(agent)[-1] if seen["_returned"] else None


def _judge_clear(case: Case, outcome: Outcome) -> None:
    _expect_undecorated(outcome, "wrap_model_call")
    messages, requests = case["messages"], outcome.seen["_requests"]
    if len(requests) != 1 or outcome.result.text != _DONE:
        raise Mistake("Call `handler` once, and return what it returns.")
    if outcome.seen["stored"] != messages:
        raise Mistake(
            "The stored history has changed. The messages of the request are the very objects "
            "that the state holds."
        )
    if len(requests[0]) != len(messages):
        raise Mistake("The request should keep every message; only some contents change.")
    asked = max(i for i, message in enumerate(messages) if message.type == "human")
    for position, (sent, original) in enumerate(zip(requests[0], to_wire(messages), strict=True)):
        if original["role"] == "tool" and position < asked:
            if sent != original | {"content": _CLEARED}:
                raise Mistake(
                    "#{position} is a result from an earlier turn, but was sent as `{content}`.",
                    position=position,
                    content=repr(sent["content"]),
                )
        elif sent != original:
            raise Mistake(
                "#{position} was sent as `{content}`, but it is not a result from an earlier "
                "turn, and the model needs it as it was.",
                position=position,
                content=repr(sent["content"]),
            )


def _expense_cases(rng: Random) -> Iterator[Case]:
    limit, small = rng.randint(31, 89) * 10, rng.randint(2, 99)
    for expenses, amounts in [
        ([], [small]),
        ([small], [small]),
        ([small], [limit + rng.randint(1, 9)]),
        ([], [0, -small]),
        ([small], [limit, limit + 1, 1]),
    ]:
        yield {"limit": limit, "expenses": expenses, "amounts": amounts}


def _run_expense(answer: Answer, case: Case, seen: Seen) -> Any:
    from langchain.agents import AgentState
    from langchain.tools import ToolRuntime, tool

    seen.update(_decorated=not callable(answer), _in_place=False)
    if seen["_decorated"]:
        return type(answer).__name__

    class ClaimState(AgentState[Any]):
        limit: int
        expenses: Annotated[list[int], operator.add]

    returned = []

    @tool
    def add_expense(amount: int, runtime: ToolRuntime) -> Any:
        """Add one expense to the claim."""
        before = list(runtime.state["expenses"])
        returned.append(command := answer(amount, runtime))
        if runtime.state["expenses"] != before:
            seen["_in_place"] = True
        return command

    calls = [
        {"tool": "add_expense", "args": {"amount": amount}, "id": f"call_{i}"}
        for i, amount in enumerate(case["amounts"])
    ]
    agent, _model = _agent([calls], [add_expense], state_schema=ClaimState)
    start = {"messages": "Add these.", "limit": case["limit"], "expenses": list(case["expenses"])}
    state = agent.invoke(start, _thread())
    seen["expenses"] = state["expenses"]
    seen["_types"] = [type(command).__name__ for command in returned]
    return None if None in returned else [m for m in state["messages"] if m.type == "tool"]


def _judge_expense(case: Case, outcome: Outcome) -> None:
    _expect_undecorated(outcome, "tool")
    limit, amounts = case["limit"], case["amounts"]
    for name in outcome.seen["_types"]:
        if name != "Command":
            raise Mistake("Your tool returned a `{got}`, where a `Command` is needed.", got=name)
    if outcome.seen["_in_place"]:
        raise Mistake(
            "Your tool changed the list in `runtime.state` itself. A checkpoint saves only what "
            "comes in an update, so the expense would be lost at the next turn."
        )
    results = {result.tool_call_id: result for result in outcome.result}
    for position, amount in enumerate(amounts):
        result, allowed = results[f"call_{position}"], 1 <= amount <= limit
        status, number = ("success", amount) if allowed else ("error", limit)
        if result.status != status:
            raise Mistake(
                "With a limit of {limit}, the result for {amount} needs the status `{status}`.",
                limit=limit,
                amount=amount,
                status=status,
            )
        if str(number) not in re.findall("[0-9]+", result.text):
            raise Mistake(
                "The model reads only the text, and the result for {amount} does not mention "
                "{number}.",
                amount=amount,
                number=number,
            )
    wanted = [*case["expenses"], *(amount for amount in amounts if 1 <= amount <= limit)]
    if outcome.seen["expenses"] != wanted:
        raise Mistake(
            "`expenses` should now be `{wanted}`, but it is `{got}`. "
            "The reducer adds whatever your update holds to what was there.",
            wanted=wanted,
            got=outcome.seen["expenses"],
        )


_REVIEW_LIMIT = 500
_NO_REASON_FROM = 5000


def _reason(amount: int) -> str | None:
    if amount >= _NO_REASON_FROM:
        return ""
    return f"{amount} needs an invoice." if amount > _REVIEW_LIMIT else None


def _approval_cases(rng: Random) -> Iterator[Case]:
    def pay(low: int) -> Any:
        return call(rng, "pay_claim", amount=rng.randint(low, low + 99))

    for rounds in (
        [],
        [[pay(100)]],
        [[pay(900), call(rng), pay(100)]],
        [[pay(100)], [pay(900)]],
        [[pay(900)], [pay(_NO_REASON_FROM)]],
    ):
        replies = [*(AIMessage("", tool_calls=calls) for calls in rounds), turn(rng)[-1]]
        yield {
            "thread": _thread(f"chat-{rng.randint(10, 99)}"),
            "question": str(question(rng).text),
            "review": f"None if amount <= {_REVIEW_LIMIT} else reason",
            "replies": replies,
        }


def _run_approval(answer: Answer, case: Case, seen: Seen) -> Any:
    from langchain.agents.middleware import HumanInTheLoopMiddleware

    seen.update(reviewed=[], paid=[])

    def review(name: str, args: dict[str, Any]) -> str | None:
        seen["reviewed"].append([name, args])
        return _reason(args.get("amount", 0))

    def pay_claim(amount: int) -> str:
        seen["paid"].append(amount)
        return "Paid."

    tools = [_hotel_limit(), _tool("pay_claim", pay_claim, "amount", "integer")]
    approval = HumanInTheLoopMiddleware({"pay_claim": True})
    agent, _model = _agent(case["replies"], tools, middleware=[approval])
    thread_id = case["thread"]["configurable"]["thread_id"]
    result = answer(agent, _thread(thread_id), case["question"], review)
    seen["_paused"] = bool(agent.get_state(_thread(thread_id)).interrupts)
    seen["thread after"] = _stored(agent, thread_id)
    return result


def _judge_approval(case: Case, outcome: Outcome) -> None:
    seen, replies = outcome.seen, case["replies"]
    if not seen["thread after"]:
        raise Mistake(
            "Nothing was added to the thread `{id}`.",
            id=case["thread"]["configurable"]["thread_id"],
        )
    if seen["_paused"]:
        raise Mistake("You returned while the run was still paused, waiting for a decision.")
    if [m.text for m in seen["thread after"] if m.type == "human"] != [case["question"]]:
        raise Mistake("The thread should hold the question once, and no other human message.")
    payments = [c for reply in replies for c in reply.tool_calls if c["name"] == "pay_claim"]
    if seen["reviewed"] != [[c["name"], c["args"]] for c in payments]:
        raise Mistake(
            "`review` should see each waiting action once, in order. Here those are the calls "
            "to `pay_claim`, and no others."
        )
    results = {m.tool_call_id: m.text for m in seen["thread after"] if isinstance(m, ToolMessage)}
    for payment in payments:
        amount = payment["args"]["amount"]
        reason = _reason(amount)
        if reason == "" and amount in seen["paid"]:
            raise Mistake(
                "`review` returned an empty string for {amount} CNY, and it was paid. "
                "Only `None` approves.",
                amount=amount,
            )
        if reason and amount in seen["paid"]:
            raise Mistake("`review` rejected {amount} CNY, but it was paid.", amount=amount)
        if reason is None and amount not in seen["paid"]:
            raise Mistake("`review` approved {amount} CNY, but it was not paid.", amount=amount)
        if reason and reason not in results[payment["id"]]:
            raise Mistake("The model was not told why {amount} CNY was rejected.", amount=amount)
    if expect_type(outcome.result, str) != replies[-1].text:
        raise Mistake("Return the text of the final answer, `{text}`.", text=replies[-1].text)


EXERCISES = [
    Exercise("chat_turn", _turn_cases, _judge_turn, _run_turn),
    FORGET_TURN,
    Exercise("clear_old_results", _clear_cases, _judge_clear, _run_clear),
    MEND_THREAD,
    Exercise("add_expense", _expense_cases, _judge_expense, _run_expense),
    Exercise("run_with_approval", _approval_cases, _judge_approval, _run_approval),
]
