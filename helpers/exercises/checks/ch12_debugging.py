"""Checks for chapter 12, on debugging."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from helpers.base.language import N_
from helpers.exercises.checks.ch12_phones import ALIAS_PHONES
from helpers.exercises.exercise import Case, Exercise, Mistake, Outcome
from helpers.exercises.expect import expect_messages, expect_new_messages, expect_type
from helpers.exercises.samples import CITIES, NAMES, RULES, call, conversation, question, turn
from helpers.history.blocks import text_of
from helpers.history.wire import to_wire

_PICTURE = {"type": "image_url", "image_url": {"url": "https://example.com/taxi.png"}}


def _size_cases(rng: Random) -> Iterator[Case]:
    def parts(*between: dict[str, Any]) -> HumanMessage:
        first, last = ({"type": "text", "text": question(rng).content} for _n in range(2))
        return HumanMessage([first, *between, last])

    histories = [[], turn(rng), [question(rng), question(rng)], [parts()], [parts(_PICTURE)]]
    histories += [turn(rng, rounds=1)[:-1]]
    histories += [[*conversation(rng, rng.randint(1, 3)), parts(_PICTURE)] for _n in range(5)]
    for messages in histories:
        yield {"body": {"messages": to_wire(messages)}}


def _judge_sizes(case: Case, outcome: Outcome) -> None:
    messages, sizes = case["body"]["messages"], expect_type(outcome.result, dict)
    roles = list(dict.fromkeys(message["role"] for message in messages))
    for role in sizes:
        if role not in roles:
            raise Mistake("No message in this request has the role `{role}`.", role=role)
    for role in roles:
        if role not in sizes:
            raise Mistake(
                "The role `{role}` is missing. It occurs in the request, so it needs a figure, "
                "even if that is 0.",
                role=role,
            )
        contents = [message["content"] for message in messages if message["role"] == role]
        lengths = [_characters(content) for content in contents]
        figures = {"role": role, "got": sizes[role], "wanted": sum(lengths)}
        if sizes[role] == sum(lengths):
            continue
        if len(lengths) > 1 and sizes[role] in lengths:
            template = N_("For `{role}` you have {got}, the size of just one of its messages.")
        elif any(isinstance(content, list) for content in contents):
            template = N_(
                "`{role}` has {wanted} characters of text, but you have {got}. Its content is a "
                "list here: count the characters of every text part, and nothing else."
            )
        else:
            template = N_(
                "`{role}` has {wanted} characters of text, but you have {got}. "
                "Only content counts, and `None` has no characters."
            )
        raise Mistake(template, **figures)


def _characters(content: Any) -> int:
    parts = content if isinstance(content, list) else [content]
    return sum(len(text_of([part] if isinstance(part, dict) else part)) for part in parts)


def _hoist_cases(rng: Random) -> Iterator[Case]:
    def asks(*lines: str, **fields: Any) -> HumanMessage:
        return HumanMessage("\n".join([*lines, question(rng).text]), **fields)

    one, two, three = rng.sample(RULES, 3)
    system = SystemMessage("You are Larkfield's assistant.")
    again = HumanMessage(f"{one}\n{question(rng).text}")
    for messages in (
        [],
        [asks(one)],
        [asks(), asks()],
        [asks(one), asks(one)],
        [system, asks(one), asks(two)],
        [system, asks(one), asks(one)],
        [system, again, again.model_copy()],
        [system, asks(one), HumanMessage(f"{one}\nWhy say {one}")],
        [system, asks(one), asks(f"I was told: {one}")],
        [system, asks(one), asks(one, f"I was told: {one}")],
        [system, asks(one), AIMessage(f"{one}\nOK."), asks(one, name="mei", id="m2")],
        [system, asks(one, two), asks(one, two), asks(one)],
        [system, asks(one, two, three), asks(three, two, one)],
        [system, asks(three, two, one), asks(one, two, three)],
    ):
        yield {"messages": messages}
    for _n in range(5):
        rules, history = rng.sample(RULES, rng.randint(1, 3)), [system][: rng.randint(0, 1)]
        turns = [
            (asks(*rules, *[f"I am {rng.choice(NAMES)}."][: rng.randint(0, 1)]), turn(rng)[1])
            for _turn in range(rng.randint(2, 3))
        ]
        yield {"messages": [*history, *(message for pair in turns for message in pair)]}


def _judge_hoist(case: Case, outcome: Outcome) -> None:
    given, result = case["messages"], expect_new_messages(outcome)
    above = [m.text.split("\n")[:-1] for m in given if m.type == "human"]
    rules = [line for line in above[0] if all(line in a for a in above)] if above[1:] else []
    if not rules:
        if result != given:
            raise Mistake(
                "Nothing should change here: a rule stands above the question in every human "
                "message, and there must be at least two of those."
            )
        return
    if not result or result[0].type != "system":
        raise Mistake("`{rule}` is a rule, so a system message should come first.", rule=rules[0])
    has_system = given[0].type == "system"
    _expect_system(result[0], given[0].text.split("\n") if has_system else [], rules)
    if len(result) - 1 != len(given) - has_system:
        raise Mistake("Besides the one system message, no message should be added or lost.")
    for position, (old, new) in enumerate(zip(given[has_system:], result[1:], strict=True), 1):
        *lines, last = old.text.split("\n")
        kept = [line for line in lines if line not in rules or old.type != "human"]
        if new.type == "human" and set(new.text.split("\n")[:-1]) & set(rules):
            raise Mistake("A rule still stands above this question.", mark=position)
        if new.content != "\n".join([*kept, last]):
            raise Mistake(
                "The text of #{position} is damaged. Only whole lines that are rules may go, "
                "with their line breaks, and only from above a human message's question.",
                mark=position,
                position=position,
            )
        if new != old.model_copy(update={"content": new.content}):
            raise Mistake(
                "#{position} has the right text, but its type, `name` or `id` has changed.",
                mark=position,
                position=position,
            )


def _expect_system(system: BaseMessage, own: list[str], rules: list[str]) -> None:
    lines = system.text.split("\n")
    if lines[: len(own)] != own:
        raise Mistake("The system message should begin with its own lines, unchanged.", mark=0)
    added = lines[len(own) :]
    for line in added:
        if line not in rules:
            raise Mistake(
                "You added the line `{line}` to the system message, but it does not stand above "
                "the question in every human message.",
                mark=0,
                line=repr(line),
            )
    if added != rules:
        raise Mistake(
            "The system message should gain each rule once, in the order of the first human "
            "message. The rules here are `{rules}`.",
            mark=0,
            rules=rules,
        )


def _unseen_cases(rng: Random) -> Iterator[Case]:
    def case(stored: Sequence[BaseMessage], *new: str, replies: bool = True) -> Case:
        shown = [m for m in stored if m.type == "human" or (replies and m.type == "ai" and m.text)]
        posted = to_wire([*shown, *map(HumanMessage, new)])
        for item in posted:
            item["content"] = item["content"].replace("[EMAIL]", "mei@example.com")
        return {"stored": list(stored), "posted": posted, "_new": list(new)}

    yes = rng.choice(("Yes", "好的"))
    yield case([], question(rng).text)
    yield case(turn(rng))
    yield case([HumanMessage(yes), AIMessage("Submit it too?")], yes)
    yield case(turn(rng), question(rng).text, question(rng).text)
    yield case(turn(rng), yes, yes)
    yield case([HumanMessage("Write to [EMAIL] please."), AIMessage("I will.")], yes)
    yield case([question(rng)], yes)
    yield case(turn(rng), yes, replies=False)
    yield case(turn(rng, rounds=1), question(rng).text)
    for _n in range(6):
        new = [question(rng).text for _new in range(rng.randint(0, 2))]
        yield case(conversation(rng, rng.randint(1, 3)), *new, replies=rng.random() < 0.7)


def _judge_unseen(case: Case, outcome: Outcome) -> None:
    result, new = expect_messages(outcome.result), case["_new"]
    if any(message.type != "human" for message in result):
        raise Mistake("Return only `HumanMessage`s: the thread has its own copy of every reply.")
    texts = [message.content for message in result]
    for position, text in enumerate(texts):
        if texts.count(text) > new.count(text):
            raise Mistake(
                "The thread already has `{text}`, though perhaps masked, so it would be doubled.",
                mark=position,
                text=text,
            )
    for text in new:
        if texts.count(text) < new.count(text):
            said_before = new.count(text) > 1 or any(m.content == text for m in case["stored"])
            raise Mistake(
                N_("You dropped `{text}`. The same words were said before, but this is new.")
                if said_before
                else N_("You dropped `{text}`, which the thread does not have yet."),
                text=text,
            )
    if texts != new:
        raise Mistake("Keep the new messages in the order in which they were typed.")


# Why each kind of case has the result that it has.
_REASONS = {
    "text": ("sent", N_("Not `{got}`: `{fact}` is in the text of a message that was sent.")),
    "case": ("sent", N_("Not `{got}`: `{fact}` was sent, in different upper and lower case.")),
    "block": (
        "sent",
        N_("Not `{got}`: `{fact}` is in a text block that was sent, which `.text` reads."),
    ),
    "args": ("sent", N_("Not `{got}`: `{fact}` is in the `args` of a tool call that was sent.")),
    "summary": (
        "sent",
        N_("Not `{got}`: `{fact}` is in a summary that was sent, though never stored."),
    ),
    "cut": (
        "trimmed",
        N_("Not `{got}`: a stored message says `{fact}`, and no message that was sent does."),
    ),
    "cut args": (
        "trimmed",
        N_("Not `{got}`: `{fact}` is in the `args` of a call that was stored but not sent."),
    ),
    "both": (
        "trimmed",
        N_("Not `{got}`: a stored message says `{fact}`, which comes before any artifact."),
    ),
    "artifact": (
        "artifact",
        N_("Not `{got}`: `{fact}` is only in an artifact, and an artifact is never sent."),
    ),
    "id": ("never_said", N_("Not `{got}`: `{fact}` is only in an id, and ids do not count.")),
    "url": (
        "never_said",
        N_("Not `{got}`: `{fact}` is only in an image's URL, which is no part of `.text`."),
    ),
    "absent": ("never_said", N_("Not `{got}`: no text, call or artifact holds `{fact}`.")),
}
_PLACES = ("sent", "trimmed", "artifact", "never_said")


def _fact_cases(rng: Random) -> Iterator[Case]:
    code = f"PX-{rng.randint(1000, 9999)}"
    for fact in (code, rng.choice(CITIES[4:])):
        said, later, asking = HumanMessage(f"Note: {fact}."), question(rng), call(rng, key=[fact])
        blocks = HumanMessage([{"type": "text", "text": said.text}, _PICTURE])
        called = [AIMessage("", tool_calls=[asking]), ToolMessage("OK", tool_call_id=asking["id"])]
        fetching = call(rng, "list_claims", page=1)
        fetched = [
            AIMessage("", tool_calls=[fetching]),
            ToolMessage("1 row", artifact=[{"note": fact}], tool_call_id=fetching["id"]),
        ]
        histories: dict[str, tuple[Sequence[BaseMessage], Sequence[BaseMessage]]] = {
            "text": ([said], [said]),
            "block": ([blocks], [blocks]),
            "args": (called, called),
            "summary": ([later], [SystemMessage(f"Summary: {fact}."), later]),
            "cut": ([said, later], [later]),
            "cut args": ([*called, later], [later]),
            "both": ([said, *fetched], fetched),
            "artifact": (fetched, fetched),
            "absent": ([later], [later]),
        }
        for kind, (stored, sent) in histories.items():
            yield {"fact": fact, "stored": list(stored), "sent": list(sent), "_kind": kind}
        yield {"fact": fact, "stored": [*fetched, later], "sent": [later], "_kind": "artifact"}
    scan = {"type": "image_url", "image_url": {"url": f"https://example.com/{code}.png"}}
    for kind, fact, message in (
        ("case", code.lower(), HumanMessage(f"Use {code}.")),
        ("case", code, HumanMessage(f"use {code.lower()}")),
        ("id", code, HumanMessage("Hello", id=code)),
        ("id", code, AIMessage("", tool_calls=[{"name": "list_claims", "args": {}, "id": code}])),
        ("url", code, HumanMessage([scan])),
    ):
        yield {"fact": fact, "stored": [message], "sent": [message], "_kind": kind}


def _judge_fact(case: Case, outcome: Outcome) -> None:
    got, kind = expect_type(outcome.result, str), case["_kind"]
    place, reason = _REASONS[kind]
    if got not in _PLACES:
        raise Mistake("`{got}` is not one of the four results in the table.", got=repr(got))
    if got != place:
        raise Mistake(reason, got=got, fact=case["fact"])


EXERCISES = [
    Exercise("size_by_role", _size_cases, _judge_sizes),
    Exercise("hoist_rules", _hoist_cases, _judge_hoist),
    Exercise("unseen_questions", _unseen_cases, _judge_unseen),
    Exercise("trace_fact", _fact_cases, _judge_fact),
    ALIAS_PHONES,
]
