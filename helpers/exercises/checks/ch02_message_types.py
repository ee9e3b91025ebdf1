"""Checks for chapter 02, on the four message types."""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from helpers.exercises.exercise import Case, Exercise, Mistake, Outcome
from helpers.exercises.expect import expect_messages, expect_new_messages, expect_type
from helpers.exercises.samples import NAMES, RULES, call, conversation, question, tool_round, turn

_REASONING = {"type": "reasoning", "reasoning": "Check the policy."}


def _rules_cases(rng: Random) -> Iterator[Case]:
    old, new = rng.sample(RULES, 2)
    rules, note, asked = SystemMessage(old), SystemMessage("Summary: a trip."), question(rng)
    histories: list[list[BaseMessage]] = [[], [rules], [asked], [rules, asked], [asked, note]]
    histories += [[rules, note, asked], [rules, asked, SystemMessage(old)]]
    histories += [[SystemMessage(new), asked]]
    histories += [conversation(rng, 2, system=system) for system in (True, False)]
    for messages in histories:
        yield {"messages": messages, "rules": new}


def _judge_rules(case: Case, outcome: Outcome) -> None:
    messages, result = case["messages"], expect_new_messages(outcome)
    if not result or not isinstance(result[0], SystemMessage) or result[0].text != case["rules"]:
        raise Mistake("Your result should begin with a `SystemMessage` that holds the new rules.")
    had_rules = bool(messages) and isinstance(messages[0], SystemMessage)
    rest, others = result[1:], messages[had_rules:]
    if rest == others:
        return
    if had_rules and rest == messages:
        raise Mistake("The old rules are still there, so the model gets two sets.", mark=1)
    if not had_rules and rest == messages[1:]:
        raise Mistake("You left out the first message, but it was not a system message.")
    if sum(m.type == "system" for m in rest) < sum(m.type == "system" for m in others):
        raise Mistake("A system message that was not at position 0 is gone. It is a note: keep it.")
    raise Mistake("After the new rules, the other messages should follow unchanged and in order.")


_SEPARATOR = re.compile(r"[\s<|\\/>]")


def _signed_cases(rng: Random) -> Iterator[Case]:
    authors = ["Mei", "王芳", "Mei Lin", "", " / ", " Mei  Lin ", "李明\u3000法务", "Omar\tHR\n"]
    authors += ["CORP\\mei", "Mei|HR", "Mei <HR>", "Anne-Marie O'Neil Jr.", "_mei__lin"]
    authors += [rng.choice((" ", "/", " | ")).join(rng.sample(NAMES, 2)) for _n in range(3)]
    for author in authors:
        text = question(rng).text + rng.choice(("", "\n"))
        yield {"text": text, "author": author, "message_id": f"m-{rng.randint(10, 99)}"}


def _judge_signed(case: Case, outcome: Outcome) -> None:
    message = expect_type(outcome.result, HumanMessage)
    if message.content != case["text"]:
        raise Mistake("The message's content should be exactly `text`, with nothing added or cut.")
    if message.id != case["message_id"]:
        raise Mistake("The message's `id` should be `{wanted}`.", wanted=case["message_id"])
    name, words = message.name, [word for word in _SEPARATOR.split(case["author"]) if word]
    if not words:
        if name is not None:
            raise Mistake(
                "This author has no words, so the name should be `None`, not `{name}`.",
                name=repr(name),
            )
        return
    if name and (found := _SEPARATOR.search(name)):
        raise Mistake(
            "Your name `{name}` still holds `{character}`, so a provider would refuse it.",
            name=repr(name),
            character=repr(found[0]),
        )
    if (name or "").replace("_", "") != "".join(words).replace("_", ""):
        raise Mistake(
            "The author's words are `{words}`, but your name is `{name}`. "
            "Every character of the words should stay as it is.",
            words=words,
            name=repr(name),
        )
    if name != "_".join(words):
        raise Mistake(
            "The author's words are `{words}`, but your name is `{name}`. "
            "Add one `_` between two words, and add or remove none elsewhere.",
            words=words,
            name=repr(name),
        )


def _final_cases(rng: Random) -> Iterator[Case]:
    (asked, answered), looked = turn(rng), tool_round(rng)
    aside = looked[0].model_copy(update={"content": "Let me look."})
    halves = [{"type": "text", "text": text} for text in ("OK. ", answered.text)]
    endings: list[list[BaseMessage]] = [
        [],
        [answered],
        [AIMessage("")],
        [AIMessage([_REASONING])],
        [AIMessage([_REASONING, *halves])],
        [aside],
        [aside, looked[1]],
        [*looked, answered],
        [answered, question(rng)],
        [answered, question(rng), *looked],
        [answered, AIMessage("")],
        [answered, *looked],
        [answered, SystemMessage("Summary: a trip.")],
        [AIMessage("One moment."), answered],
    ]
    yield {"messages": []}
    yield {"messages": [AIMessage("你好！")]}
    yield from ({"messages": [asked, *ending]} for ending in endings)
    yield from ({"messages": conversation(rng, 2)} for _n in range(3))


def _judge_final(case: Case, outcome: Outcome) -> None:
    messages, got = case["messages"], outcome.result
    if isinstance(got, list):
        raise Mistake("You returned a list of content blocks, which the chat window cannot show.")
    asked = max((i for i, m in enumerate(messages) if m.type == "human"), default=-1)
    spoken = [i for i, m in enumerate(messages) if m.type == "ai" and m.text]
    answers = [i for i in spoken if i > asked and not messages[i].tool_calls]
    if got is None:
        if answers:
            raise Mistake(
                "You returned `None`, but #{position}, whose `type` is `ai`, answers the "
                "newest question.",
                position=answers[-1],
            )
        return
    if not expect_type(got, str):
        raise Mistake("You returned an empty string. A message with no text is not an answer.")
    if answers and got == messages[answers[-1]].text:
        return
    sources = [i for i in spoken if messages[i].text == got]
    if not sources:
        raise Mistake("Your result is not the whole text of any AI message here.")
    if messages[sources[-1]].tool_calls:
        raise Mistake(
            "You returned the text of #{position}, which also calls a tool, so it is no answer.",
            position=sources[-1],
        )
    if sources[-1] < asked:
        raise Mistake(
            "You returned #{position}, but the user has spoken again since, at #{asked}.",
            position=sources[-1],
            asked=asked,
        )
    raise Mistake("There is a newer answer than yours, at #{position}.", position=answers[-1])


def _recorded(rng: Random, messages: list[BaseMessage]) -> list[BaseMessage]:
    """The messages with ids, and the AI messages with the record of a real call."""
    for position, message in enumerate(messages):
        message.id = f"m{position}"
        if isinstance(message, AIMessage):
            n = rng.randint(20, 90)
            message.usage_metadata = {"input_tokens": n, "output_tokens": 9, "total_tokens": n + 9}
            message.response_metadata = {"model_name": "demo"}
    return messages


def _amend_cases(rng: Random) -> Iterator[Case]:
    (asked, answered), looked = turn(rng), tool_round(rng)
    targets: list[tuple[list[BaseMessage], int]] = [
        *((turn(rng), position) for position in (0, 1, 2)),
        ([question(rng), *looked], 1),
        (turn(rng, rounds=1), 2),
        ([question(rng), AIMessage([_REASONING, {"type": "text", "text": "No."}])], 1),
        ([asked, answered, question(rng), AIMessage(answered.content)], 3),
        ([*turn(rng), *turn(rng)], 1),
    ]
    for messages, position in targets:
        text = rng.choice(("Within {n} days.", "应在 {n} 天内付款。")).format(n=rng.randint(10, 90))
        yield {"messages": _recorded(rng, messages), "message_id": f"m{position}", "text": text}


def _judge_amend(case: Case, outcome: Outcome) -> None:
    messages, wanted = case["messages"], case["message_id"]
    found = [i for i, m in enumerate(messages) if m.type == "ai" and m.id == wanted]
    if not found:
        if not outcome.error:
            raise Mistake("No `AIMessage` has the id `{id}`, so raise `ValueError`.", id=wanted)
        return
    [at] = found
    if outcome.error:
        raise Mistake(
            "You raised `ValueError` ({message}), but #{position} is an `AIMessage` with that id.",
            message=outcome.error.message,
            position=at,
        )
    result = expect_new_messages(outcome)
    if len(result) != len(messages) or any(
        m != result[i] for i, m in enumerate(messages) if i != at
    ):
        raise Mistake("Replace #{position} only, and keep the rest as it is.", position=at)
    new = result[at]
    if not isinstance(new, AIMessage) or new.content != case["text"]:
        raise Mistake("The replacement should be an `AIMessage` whose content is `text`.", mark=at)
    if new.id != wanted:
        raise Mistake("The replacement has lost the id `{id}`.", mark=at, id=wanted)
    if new.name != "reviewer":
        raise Mistake("The replacement's `name` should be `reviewer`.", mark=at)
    if new.tool_calls != messages[at].tool_calls:
        raise Mistake(
            "The replacement should keep the original's tool calls: later results depend on them.",
            mark=at,
        )
    for field in ("usage_metadata", "response_metadata"):
        if getattr(new, field):
            raise Mistake(
                "The replacement still has `{field}`, the record of a call that did not write it.",
                mark=at,
                field=field,
            )


_CLAUSES = (
    ("Payment", "Pay within {n} days."),
    ("Notice", 'The "Buyer" gives {n} days\' notice.'),
    ("违约金", "每日 {n} 元。"),
)


def _lookup_cases(rng: Random) -> Iterator[Case]:
    for picks in ([], [0], [1], [2], [3], [0, 0], [3, 0], [2, 0], [1, 3, 2]):
        numbers = [str(n) for n in rng.sample(range(11, 99), 4)]
        contract = {
            numbers[i]: {"title": title, "text": text.format(n=rng.randint(10, 90)), extra: "p3"}
            for i, (title, text) in enumerate(_CLAUSES)
            for extra in [rng.choice(("scan", "page", "owner"))]
            if i in picks or i == 0
        }
        calls = [call(rng, "get_clause", number=numbers[i]) for i in picks]
        yield {"reply": AIMessage("" if calls else "OK.", tool_calls=calls), "contract": contract}


def _judge_lookups(case: Case, outcome: Outcome) -> None:
    calls, results = case["reply"].tool_calls, expect_messages(outcome.result)
    if len(results) != len(calls):
        raise Mistake(
            "Every call needs one result, even a call that fails or repeats another. "
            "Calls: {calls}. Your results: {got}.",
            calls=len(calls),
            got=len(results),
        )
    for at, (asked, result) in enumerate(zip(calls, results, strict=True)):
        if not isinstance(result, ToolMessage) or result.tool_call_id != asked["id"]:
            raise Mistake(
                "This should be a `ToolMessage` whose `tool_call_id` is `{id}`, as in its call.",
                mark=at,
                id=asked["id"],
            )
        number = asked["args"]["number"]
        if number in case["contract"]:
            _judge_found(result, case["contract"][number], at)
        else:
            _judge_missing(result, number, at)


def _judge_found(result: ToolMessage, record: dict[str, Any], at: int) -> None:
    try:
        brief = json.loads(result.text)
    except ValueError:
        raise Mistake(
            "The content is not valid JSON. Python's way of printing a dict only looks like it.",
            mark=at,
        ) from None
    if brief != {key: record[key] for key in ("title", "text")}:
        raise Mistake(
            "The content should hold the record's `title` and `text`, and nothing else.", mark=at
        )
    if "\\u" in result.text:
        raise Mistake("The Chinese in the content has turned into escapes.", mark=at)
    if result.artifact != record:
        raise Mistake("The `artifact` should be the clause's whole record.", mark=at)
    if result.status != "success":
        raise Mistake("The clause was found, so the `status` should be `success`.", mark=at)


def _judge_missing(result: ToolMessage, number: str, at: int) -> None:
    if not result.text.startswith("Error") or number not in result.text:
        raise Mistake(
            "The model reads only the content, so that should begin with `Error` "
            "and name the missing clause, {number}.",
            mark=at,
            number=number,
        )
    if result.status != "error":
        raise Mistake(
            "There is no clause {number}, but your `status` says that the call succeeded.",
            mark=at,
            number=number,
        )
    if result.artifact is not None:
        raise Mistake("A failed lookup has no record, so it should have no `artifact`.", mark=at)


EXERCISES = [
    Exercise("replace_rules", _rules_cases, _judge_rules),
    Exercise("signed_question", _signed_cases, _judge_signed),
    Exercise("final_answer", _final_cases, _judge_final, may_return_none=True),
    Exercise("amend_answer", _amend_cases, _judge_amend, may_raise=("ValueError",)),
    Exercise("answer_lookups", _lookup_cases, _judge_lookups),
]
