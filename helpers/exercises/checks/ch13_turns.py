"""Checks for chapter 13: streaming a turn, and committing it."""

from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, BaseMessageChunk, SystemMessage

from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import RULES, call, conversation, question, turn

_TOOL_RESULT = "RAW-RESULT"


def _stream_cases(rng: Random) -> Iterator[Case]:
    answer = AIMessage(f"The limit is {rng.randint(40, 65)}0 CNY a night. 请附发票。")
    looking = AIMessage("Let me look that up. ", tool_calls=[call(rng), call(rng)])
    earlier = [SystemMessage(rng.choice(RULES)), *turn(rng)]
    for history, replies in [
        ([], [answer]),
        ([], [AIMessage("", tool_calls=[call(rng)]), answer]),
        (earlier, [looking, answer]),
    ]:
        yield {"request": [*history, question(rng)], "the model's replies": replies}


def _run_stream(answer: Answer, case: Case, seen: Seen) -> Any:
    from langchain.agents import create_agent
    from langchain_core.tools import tool

    from helpers.model.clients import fake_model

    @tool
    def hotel_limit(city: str) -> str:
        """Look up the hotel limit for a city."""
        return _TOOL_RESULT

    # Twice over, so that the judge, and not the script's end, reports a second run.
    model = fake_model(case["the model's replies"] * 2)
    pieces = seen["given to on_text"] = []

    def on_text(piece: Any) -> None:
        seen.setdefault("_requests at the first piece", len(model.requests))
        pieces.append(piece)

    result = answer(create_agent(model, [hotel_limit]), case["request"], on_text)
    seen["_sent"] = [len(request["messages"]) for request in model.requests]
    if not isinstance(result, list):
        return result
    return [m.model_copy(update={"id": None}) if isinstance(m, BaseMessage) else m for m in result]


def _judge_stream(case: Case, outcome: Outcome) -> None:
    new, replies = expect_messages(outcome.result), case["the model's replies"]
    sent, pieces = outcome.seen["_sent"], outcome.seen["given to on_text"]
    if len(sent) != len(replies) or sent[0] != len(case["request"]):
        raise Mistake("Run the agent exactly once, to its end, on the whole of `request`.")
    if not all(isinstance(piece, str) and piece for piece in pieces):
        raise Mistake("`on_text` should get strings only, and no empty ones.")
    shown, written = "".join(pieces), "".join(reply.text for reply in replies)
    if _TOOL_RESULT in shown:
        raise Mistake("A tool's raw result reached `on_text`, and so the user's screen.")
    if not shown:
        raise Mistake(
            "`on_text` was never called. If you pick the pieces by their `type`, note that a "
            "chunk's is `AIMessageChunk`, and not `ai`."
        )
    if shown != written:
        raise Mistake(
            "The model wrote `{written}`, but the user saw `{shown}`.", written=written, shown=shown
        )
    if replies[-1].text in pieces:
        raise Mistake("`on_text` got the answer all at once. Pass on each piece as it arrives.")
    if replies[0].text and outcome.seen["_requests at the first piece"] > 1:
        raise Mistake(
            "The first words reached `on_text` only after the tools had run and the model had "
            "been called again. Pass on each piece as it arrives."
        )
    for position, message in enumerate(new):
        if isinstance(message, BaseMessageChunk):
            raise Mistake("This is a chunk, and the memory needs whole messages.", mark=position)
    wanted = [kind for reply in replies for kind in ["ai", *["tool"] * len(reply.tool_calls)]]
    if [message.type for message in new] != wanted:
        raise Mistake(
            "The run added messages of the types `{wanted}`, but you returned `{got}`.",
            wanted=wanted,
            got=[message.type for message in new],
        )
    said = [(m.text, m.tool_calls) for m in new if isinstance(m, AIMessage)]
    if said != [(reply.text, reply.tool_calls) for reply in replies]:
        raise Mistake("Return the AI messages as the agent made them, with their text and calls.")


def _turn_cases(rng: Random) -> Iterator[Case]:
    for turns, folds in [(0, False), (1, False), (1, True), (2, True)]:
        for fails in (None, "respond", "fit"):
            recent = conversation(rng, turns, system=False, tools=False)
            asked, *new = turn(rng, rounds=turns // 2)
            yield {
                "memory": {"summary": "Old summary." if turns else None, "recent": recent},
                "question": asked,
                "fit folds a turn": folds,
                "which call raises": fails,
                "_new": new,
            }


def _fitted(case: Case, summary: Any, recent: Any) -> tuple[Any, list[BaseMessage]]:
    return ("New summary.", recent[2:]) if case["fit folds a turn"] else (summary, list(recent))


def _run_turn(answer: Answer, case: Case, seen: Seen) -> Any:
    seen["_fit"], seen["_respond"], seen["logged"] = [], [], []

    def fit(summary: Any, recent: Any) -> Any:
        seen["_fit"].append([summary, list(recent)])
        if case["which call raises"] == "fit":
            raise OverflowError("too long")
        return _fitted(case, summary, recent)

    def respond(summary: Any, recent: Any) -> Any:
        seen["_respond"].append([summary, list(recent)])
        if case["which call raises"] == "respond":
            raise ConnectionError("the provider is down")
        return list(case["_new"])

    def log(messages: Any, status: Any) -> None:
        seen["logged"].append([list(messages), status])

    return answer(case["memory"], case["question"], fit, respond, log)


def _judge_turn(case: Case, outcome: Outcome) -> None:
    memory, asked, fails = case["memory"], case["question"], case["which call raises"]
    offered = [memory["summary"], [*memory["recent"], asked]]
    if outcome.seen["_fit"] != [offered]:
        raise Mistake(
            "Call `fit` once, with the summary, and the recent messages plus the question."
        )
    summary, recent = _fitted(case, *offered)
    if outcome.seen["_respond"] != ([] if fails == "fit" else [[summary, recent]]):
        raise Mistake("Call `respond` once, with the pair that `fit` returned, if it returned one.")
    if fails:
        if not outcome.error:
            raise Mistake("`{call}` raised an exception, and the caller never heard.", call=fails)
        if outcome.seen["logged"] != [[[asked], "failed"]]:
            raise Mistake(
                "`{call}` failed, so the log should get one entry: the question alone, as failed.",
                call=fails,
            )
        return
    if outcome.seen["logged"] != [[[asked, *case["_new"]], "ok"]]:
        raise Mistake(
            "The log should get one entry, marked ok: the question and the new messages. "
            "Earlier messages were logged in their own turns."
        )
    result = expect_type(outcome.result, dict)
    if result.get("summary") != summary:
        raise Mistake(
            "`fit` gave the summary `{wanted}`, but your memory has `{got}`.",
            wanted=summary,
            got=result.get("summary"),
        )
    if result != {"summary": summary, "recent": [*recent, *case["_new"]]}:
        raise Mistake(
            "Besides the summary, your memory should hold only `recent`: the messages that `fit` "
            "kept, and then the new ones."
        )


STREAM_TURN = Exercise("stream_turn", _stream_cases, _judge_stream, _run_stream)
SAFE_TURN = Exercise(
    "safe_turn", _turn_cases, _judge_turn, _run_turn, ("ConnectionError", "OverflowError")
)
