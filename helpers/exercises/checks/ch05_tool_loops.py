"""Checks for chapter 05, on tool calls."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage

from helpers.exercises.checks import ch05_toolbox as toolbox
from helpers.exercises.checks.ch05_whole_loop import RUN_TOOL_LOOP
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import CITIES, call, conversation, question, tool_round, turn


def _preview_cases(rng: Random) -> Iterator[Case]:
    def booking() -> Any:
        return call(rng, "book_train", to=rng.choice(CITIES), seats=rng.randint(1, 4), window=True)

    yield {"reply": AIMessage("Hello!")}
    yield {"reply": AIMessage("", tool_calls=[call(rng, "list_cities") | {"args": {}}])}
    yield {"reply": AIMessage("Let me look.", tool_calls=[call(rng)])}
    for count in (1, 1, 2, 2, 3):
        yield {
            "reply": AIMessage("", tool_calls=[*(call(rng) for _n in range(count - 1)), booking()])
        }


def _judge_preview(case: Case, outcome: Outcome) -> None:
    calls, lines = case["reply"].tool_calls, expect_type(outcome.result, list)
    if len(lines) != len(calls):
        raise Mistake(
            "Give one string for each call. Calls in this reply: {calls}. Strings in your "
            "list: {got}.",
            calls=len(calls),
            got=len(lines),
        )
    for asked, line in zip(calls, lines, strict=True):
        opening = f"{asked['name']}("
        if not (isinstance(line, str) and line.startswith(opening) and line.endswith(")")):
            raise Mistake(
                "`{line}` should be a string of the form `{name}(…)`.",
                line=line,
                name=asked["name"],
            )
        pairs = [f"{key}={value!r}" for key, value in asked["args"].items()]
        for pair in pairs:
            if pair not in line:
                raise Mistake(
                    "`{line}` should hold `{pair}`: the key, `=`, and the `repr` of the value.",
                    line=line,
                    pair=pair,
                )
        if line[len(opening) : -1] != ", ".join(pairs):
            raise Mistake(
                "Between the parentheses of `{line}` there should be only the arguments, in their "
                "order, with a comma and a space between them.",
                line=line,
            )


def _open_cases(rng: Random) -> Iterator[Case]:
    asked, (calling, first, second) = question(rng), tool_round(rng, calls=2)
    yield {"messages": turn(rng)}
    yield {"messages": turn(rng, rounds=1)}
    yield {"messages": [asked, tool_round(rng)[0]]}
    yield {"messages": [asked, tool_round(rng)[0], *turn(rng)]}
    for results in ([first], [second], [second, first]):
        yield {"messages": [asked, calling, *results]}
    yield {"messages": [asked, tool_round(rng, calls=7)[0]]}
    for _n in range(8):
        whole = [*conversation(rng, 1), *turn(rng, 2, rng.randint(1, 3))]
        yield {"messages": [m for m in whole if m.type != "tool" or rng.random() < 0.5]}


def _judge_open(case: Case, outcome: Outcome) -> None:
    messages, named = case["messages"], expect_type(outcome.result, list)
    made = {c["id"]: i for i, m in enumerate(messages) if m.type == "ai" for c in m.tool_calls}
    answers = {m.tool_call_id: i for i, m in enumerate(messages) if m.type == "tool"}
    for call_id in named:
        if not isinstance(call_id, str) or call_id not in made:
            raise Mistake("`{id}` is not the id of any call here.", id=call_id)
        if call_id in answers:
            raise Mistake(
                "`{id}` is not open: #{position} answers it.", id=call_id, position=answers[call_id]
            )
    for call_id, position in made.items():
        if call_id not in answers and call_id not in named:
            raise Mistake(
                "You missed `{id}`: #{position} makes that call, and nothing answers it.",
                id=call_id,
                position=position,
            )
    if named != [call_id for call_id in made if call_id in named]:
        raise Mistake("List each id once, in the order in which the calls were made.")


def _digest_cases(rng: Random) -> Iterator[Case]:
    for count, limit in [(0, 2), (1, 0), (1, 3), (2, 1), (2, 2), (3, 2), (4, 2), (5, 3), (7, 1)]:
        amounts = rng.sample(range(20, 3000), count)
        rows = [
            {
                "id": f"EX-{n}",
                "amount": amount,
                "status": ("paid", "待审批")[n % 2],
                "ledger": f"GL-{n}",
            }
            for n, amount in enumerate(amounts)
        ]
        yield {"rows": rows, "limit": limit}


def _judge_digest(case: Case, outcome: Outcome) -> None:
    rows, pair = case["rows"], outcome.result
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise Mistake("Return a pair, as in `return content, artifact`.")
    content, artifact = pair
    try:
        digest = json.loads(content)
    except (TypeError, ValueError):
        raise Mistake(
            "`content` should be a string of JSON. A dict is not one, and neither is its `str`."
        ) from None
    if not isinstance(digest, dict) or set(digest) != {"total", "largest"}:
        raise Mistake('`content` should be a JSON object with just the keys "total" and "largest".')
    if digest["total"] != len(rows):
        raise Mistake(
            '"total" should count all the rows, {wanted}, so that the model knows what it '
            "is not shown.",
            wanted=len(rows),
        )
    shown, wanted = digest["largest"], min(case["limit"], len(rows))
    if len(shown) != wanted:
        raise Mistake(
            'The length of "largest" should be {wanted}, not {got}.', wanted=wanted, got=len(shown)
        )
    for rank, item in enumerate(shown):
        if set(item) != {"id", "amount", "status"}:
            raise Mistake(
                'Each row in "largest" should have `id`, `amount` and `status`, and no more.'
            )
        if not any(item.items() <= row.items() for row in rows):
            raise Mistake("`{item}` does not agree with any of the rows.", item=item)
        if sum(row["amount"] > item["amount"] for row in rows) != rank:
            raise Mistake('"largest" should hold the highest amounts of all, highest first.')
    if "\\u" in content:
        raise Mistake(
            "Chinese in `content` has turned into escape codes. `json.dumps` has an option "
            "for that."
        )
    if artifact != rows:
        raise Mistake("The artifact should be all the rows, whole, in their original order.")


def _answer_cases(rng: Random) -> Iterator[Case]:
    limit, claims = toolbox.TOOL_NAMES[:2]
    for called, tools in [
        ([], [limit]),
        ([limit], [limit]),
        ([claims], [claims]),
        ([limit], [claims, limit]),
        ([limit, limit], [limit]),
        ([claims, limit, claims], [limit, claims]),
    ]:
        calls = [toolbox.good_call(rng, name) for name in called]
        yield {
            "reply": AIMessage("" if calls else "Hello!", tool_calls=calls, id="msg_1"),
            "tools": tools,
        }


def _run_with_tools(answer: Answer, case: Case, seen: Seen) -> Any:
    subject, names = case.values()
    result = answer(subject, toolbox.lend(names))
    seen["_runs"] = len(toolbox.ran)
    return result


def _expect_single_runs(outcome: Outcome, calls: int) -> None:
    if outcome.seen["_runs"] > calls:
        raise Mistake(
            "You ran a tool more than once for one call. A tool may pay out money: invoke it "
            "once, and keep what it returns."
        )


def _judge_answers(case: Case, outcome: Outcome) -> None:
    if outcome.error:
        raise Mistake(
            "A tool was given arguments that it does not take. Does each call go to the "
            "tool that it names?"
        )
    calls, results = case["reply"].tool_calls, expect_messages(outcome.result)
    if len(results) != len(calls):
        raise Mistake(
            "Every call needs its own result. Calls in this reply: {calls}. Results in "
            "your list: {got}.",
            calls=len(calls),
            got=len(results),
        )
    for position, (asked, result) in enumerate(zip(calls, results, strict=True)):
        toolbox.expect_result(result, asked, position)
    _expect_single_runs(outcome, len(calls))


def _safe_cases(rng: Random) -> Iterator[Case]:
    good = [toolbox.good_call(rng, name) for name in toolbox.TOOL_NAMES[:2]]
    for asked in (*good, *toolbox.bad_calls(rng)):
        yield {"call": asked, "tools": rng.sample(toolbox.TOOL_NAMES, 3)}
    yield {"call": good[1], "tools": ["hotel_limit", "exchange_rate"]}


def _judge_safe(case: Case, outcome: Outcome) -> None:
    asked = case["call"]
    if asked["name"] not in case["tools"]:
        asked = asked | {"args": ""}  # as good as unreadable: it cannot succeed
    if outcome.error:
        raise Mistake(
            "`{name}` escaped from your function, at the line `{line}`, so the call would be "
            "left with no result. {message}",
            name=outcome.error.names[0],
            line=outcome.error.line,
            message=outcome.error.message,
        )
    result = expect_type(outcome.result, ToolMessage)
    toolbox.expect_result(result, asked)
    _expect_single_runs(outcome, 1)
    if asked["name"] not in case["tools"]:
        if missing := [name for name in case["tools"] if name not in result.text]:
            raise Mistake(
                "There is no tool `{name}`, so tell the model which there are. You do not "
                "mention `{other}`.",
                name=asked["name"],
                other=missing[0],
            )
    elif isinstance(error := toolbox.true_result(asked), Exception):
        # LangChain checks the arguments before the function sees them.
        words = (
            ["ValidationError", "city"]
            if isinstance(error, TypeError)
            else [type(error).__name__, *error.args]
        )
        if words[0] == "ValidationError" and words[0] not in result.text and "city" in result.text:
            raise Mistake(
                "The content has the exception's message, but not its class, `ValidationError`. "
                "Neither `str` nor `repr` of this exception names the class."
            )
        if missing := [word for word in words if word not in result.text]:
            raise Mistake(
                "The tool exists, and raised `{name}`. The content should hold the exception's "
                "class and its message, but it lacks `{word}`.",
                name=words[0],
                word=missing[0],
            )


EXERCISES = [
    Exercise("preview_calls", _preview_cases, _judge_preview),
    Exercise("open_calls", _open_cases, _judge_open),
    Exercise("digest_claims", _digest_cases, _judge_digest),
    Exercise(
        "answer_calls",
        _answer_cases,
        _judge_answers,
        _run_with_tools,
        may_raise=("ValidationError",),
    ),
    Exercise("safe_result", _safe_cases, _judge_safe, _run_with_tools, may_raise=("Exception",)),
    RUN_TOOL_LOOP,
]
