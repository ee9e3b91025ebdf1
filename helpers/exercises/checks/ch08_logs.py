"""Checks for chapter 08's exercises on writing a log, and on replaying a call from one."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.tool import invalid_tool_call

from helpers.exercises.exercise import (
    Answer,
    Case,
    Exercise,
    Mistake,
    Outcome,
    Seen,
)
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import RULES, call, question, turn
from helpers.history.tokens import count_tokens

_KEYS = ("message_id", "trace_id", "role", "token", "created_at")
_SHORTEST_LEAK = 8  # characters in a row; fewer could match an id or a label by chance
_SHORTEST_PREVIEW = 4  # characters, for a value that is nothing but the opening of a secret


def _with_ids(rng: Random, messages: list[BaseMessage]) -> list[BaseMessage]:
    for message in messages:
        message.id = f"m-{rng.getrandbits(24):06x}"
    return messages


def _billed(rng: Random, text: str, **fields: Any) -> AIMessage:
    sent, made = rng.randint(500, 900), rng.randint(60, 200)
    usage = {"input_tokens": sent, "output_tokens": made, "total_tokens": sent + made}
    metadata = {"model_name": rng.choice(("demo-small", "demo-large")), "finish_reason": "stop"}
    return AIMessage(text, usage_metadata=usage, response_metadata=metadata, **fields)


def _log_cases(rng: Random) -> Iterator[Case]:
    def case(messages: list[BaseMessage], hours: int = 0) -> Case:
        now = datetime(
            2026,
            3,
            rng.randint(2, 15),
            6,
            rng.randrange(60),
            tzinfo=timezone(timedelta(hours=hours)),
        )
        return {"messages": messages, "trace_id": f"t-{rng.randint(100, 999)}", "now": now}

    lookup = call(rng, "find_card", holder=f"ZHAO-{rng.randint(10**5, 10**6)}")
    result = ToolMessage(
        "尾号 5678，招商银行", tool_call_id=lookup["id"], artifact={"card": "6222-0000-1234"}
    )
    broken = invalid_tool_call(name="find_card", args='{"card": "9558-8000-77', id="c1")
    histories: list[list[BaseMessage]] = [
        [],
        [question(rng)],
        [AIMessage("您好，请问要办什么？")],
        [question(rng), _billed(rng, "Yes, with a receipt.")],
        [question(rng), _billed(rng, "", invalid_tool_calls=[broken])],
        [
            SystemMessage(rng.choice(RULES)),
            question(rng),
            _billed(rng, "", tool_calls=[lookup]),
            result,
            _billed(rng, "已转入您尾号 5678 的卡。"),
        ],
    ]
    for messages in histories:
        yield case(_with_ids(rng, messages))
    for hours in (8, -5):
        yield case(_with_ids(rng, [question(rng)]), hours)
    yield case([*_with_ids(rng, [question(rng)]), HumanMessage("Hello?", id=None)])


def _leaves(value: Any) -> Iterator[Any]:
    """The single values in a record, however it is nested."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _expect_no_secrets(message: BaseMessage, records: list[Any]) -> None:
    calls = [*getattr(message, "tool_calls", []), *getattr(message, "invalid_tool_calls", [])]
    arguments = [made["args"] for made in calls]
    logged = "\n".join(map(str, _leaves(records)))
    values = (leaf.rstrip(".…") for leaf in _leaves(records) if isinstance(leaf, str))
    previews = tuple(value for value in values if len(value) >= _SHORTEST_PREVIEW)
    for secret in filter(
        None, _leaves([message.text, arguments, getattr(message, "artifact", "")])
    ):
        for start in range(max(1, len(secret) - _SHORTEST_LEAK + 1)):
            piece = secret[start : start + _SHORTEST_LEAK]
            if piece in logged or json.dumps(piece)[1:-1] in logged or secret.startswith(previews):
                raise Mistake(
                    "Your log gives away some or all of `{secret}`. Text, arguments and artifacts "
                    "belong in the archive.",
                    secret=secret,
                )


def _expect_record(record: Any, message: BaseMessage, position: int, case: Case) -> None:
    for key in _KEYS:
        if not isinstance(record, dict) or key not in record:
            raise Mistake(
                "Record #{position} should be a dict with the key `{key}`.",
                position=position,
                key=key,
            )
    usage = getattr(message, "usage_metadata", None)
    if usage and record["token"] != usage["output_tokens"]:
        raise Mistake(
            "The provider reported the size of reply #{position}: {wanted} output tokens. "
            "Your `token` is {got}.",
            position=position,
            wanted=usage["output_tokens"],
            got=record["token"],
        )
    size = usage["output_tokens"] if usage else count_tokens([message])
    values = (
        message.id,
        case["trace_id"],
        message.type,
        size,
        case["now"].astimezone(UTC).isoformat(),
    )
    for key, wanted in zip(_KEYS, values, strict=True):
        got = record[key]
        if key == "created_at" and isinstance(got, str):
            got = got.replace("Z", "+00:00")
        if got != wanted:
            raise Mistake(
                "In record #{position}, `{key}` should be `{wanted}`, but it is `{got}`.",
                position=position,
                key=key,
                wanted=repr(wanted),
                got=repr(record[key]),
            )
    if usage:
        needed = {
            "input_tokens": usage["input_tokens"],
            "model_name": message.response_metadata["model_name"],
        }
        for name, value in needed.items():
            if value not in _leaves(record):
                raise Mistake(
                    "Reply #{position} cannot be billed from your record, which does not hold its "
                    "`{name}`, `{value}`.",
                    position=position,
                    name=name,
                    value=value,
                )


def _judge_log(case: Case, outcome: Outcome) -> None:
    messages = case["messages"]
    if not all(message.id for message in messages):
        if not outcome.error:
            raise Mistake(
                "The last message has no id, so no record could lead back to it. Raise "
                "`ValueError`."
            )
        return
    if outcome.error:
        raise Mistake(
            "Every message here has an id, but you raised `ValueError`: {message}",
            message=outcome.error.message,
        )
    records = expect_type(outcome.result, list)
    if len(records) != len(messages):
        raise Mistake(
            "There should be one record for each message: {wanted}, not {got}.",
            wanted=len(messages),
            got=len(records),
        )
    try:
        json.dumps(records)
    except TypeError as error:
        raise Mistake("`json.dumps` cannot store your records: {error}", error=str(error)) from None
    for position, (record, message) in enumerate(zip(records, messages, strict=True)):
        _expect_record(record, message, position, case)
        _expect_no_secrets(message, records)


def _replay_cases(rng: Random) -> Iterator[Case]:
    # `target` (the reply) and `erased` are positions in the last trace.
    for count, rounds, repeats, target, erased in [
        (1, 0, 0, -1, None),
        (1, 0, 0, -1, 1),
        (1, 0, 3, -1, None),
        (1, 1, 0, 2, None),
        (1, 1, 0, 2, -1),
        (2, 0, 0, -1, None),
        (2, 1, 0, -1, None),
        (3, 1, 6, -1, None),
    ]:
        rules = SystemMessage(rng.choice(RULES), id="rules-v1")
        traces = [[rules, *_with_ids(rng, turn(rng, rounds))] for _trace in range(count)]
        records = [
            {"trace_id": f"t-{number}", "message_id": message.id, "role": message.type}
            for step in zip(*traces, strict=True)
            for number, message in enumerate(step)
        ]
        for record in rng.sample(records, repeats):
            records.insert(records.index(record) + rng.randint(1, 2), dict(record))
        own = traces[-1]
        kept = [m for trace in traces for m in trace if erased is None or m is not own[erased]]
        yield {
            "records": records,
            "_archive": {message.id: message.model_dump() for message in kept},
            "reply_id": own[target].id,
            "erased": [] if erased is None else [own[erased].id],
            "_request": own[:target],
        }


def _run_replay(answer: Answer, case: Case, seen: Seen) -> Any:
    return answer(case["records"], case["_archive"], case["reply_id"])


def _judge_replay(case: Case, outcome: Outcome) -> None:
    wanted = [message.id for message in case["_request"]]
    if lost := [name for name in wanted if name not in case["_archive"]]:
        if not outcome.error:
            raise Mistake(
                "The request held `{id}`, which has been erased. Without it this is a different "
                "request, so raise `KeyError`.",
                id=lost[0],
            )
        return
    if outcome.error and any(name in outcome.error.message for name in case["erased"]):
        raise Mistake(
            "You looked for the erased `{id}`, but it came after the reply, so this request does "
            "not need it.",
            id=case["erased"][0],
        )
    if outcome.error:
        raise Mistake(
            "The archive holds every message of this request, but you raised `KeyError`: {message}",
            message=outcome.error.message,
        )
    request = expect_messages(outcome.result)
    ids = [message.id for message in request]
    logged = {(record["trace_id"], record["message_id"]) for record in case["records"]}
    [trace] = [trace for trace, name in logged if name == case["reply_id"]]
    for position, name in enumerate(ids):
        if name not in case["_archive"]:
            raise Mistake(
                "#{position} has lost its id. Restore each message whole from the archive.",
                mark=position,
                position=position,
            )
        if (trace, name) not in logged:
            raise Mistake(
                "`{id}` belongs to another trace: it is someone else's chat.",
                mark=position,
                id=name,
            )
        if name not in wanted:
            raise Mistake(
                "`{id}` did not exist yet when the request was sent.", mark=position, id=name
            )
        if name in ids[:position]:
            raise Mistake(
                "`{id}` is in your result twice, but was sent only once.", mark=position, id=name
            )
    for name in wanted:
        if name not in ids:
            raise Mistake(
                "`{id}` was logged in this trace before the reply, but you left it out.", id=name
            )
    if request != case["_request"]:
        raise Mistake(
            "Return the messages unchanged, in the order in which they were first logged."
        )


LOG_RECORDS = Exercise("log_records", _log_cases, _judge_log, may_raise=("ValueError",))
REPLAY_REQUEST = Exercise(
    "replay_request", _replay_cases, _judge_replay, _run_replay, may_raise=("KeyError",)
)
