"""Checks for chapter 06, on trimming."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage

from helpers.exercises.budgets import expect_counted, expect_packed, lend_counter, turn_costs
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_new_messages, expect_type
from helpers.exercises.samples import RULES, conversation, question, tool_round, turn


def _size(messages: Sequence[BaseMessage]) -> int:
    return sum(1 + len(message.content) for message in messages)


def _count(messages: Sequence[BaseMessage]) -> int:
    return 10 + _size(messages)


# A case is plain data, so it names its counter, in words that the learner sees.
_SIZE = "messages + characters"
_SIZE_WITH_OVERHEAD = "10 + messages + characters"
_COUNTERS = {_SIZE: _size, _SIZE_WITH_OVERHEAD: _count}


def _run_with_count(answer: Answer, case: Case, seen: Seen) -> Any:
    return answer(*(case | {"count": lend_counter(_COUNTERS[case["count"]], seen)}).values())


def _expect_integers(value: Any) -> list[int]:
    if any(type(item) is not int for item in expect_type(value, list)):
        raise Mistake("Every item of your result should be an integer.")
    return list(value)


def _bill_cases(rng: Random) -> Iterator[Case]:
    histories = [[question(rng)], turn(rng), turn(rng, rounds=1), [*turn(rng), question(rng)]]
    histories += [[question(rng), AIMessage("OK"), question(rng), AIMessage("OK")]]
    histories += [conversation(rng, rng.randint(1, 3)) for _n in range(8)]
    for messages in histories:
        yield {"messages": messages, "count": _SIZE_WITH_OVERHEAD}


def _judge_bill(case: Case, outcome: Outcome) -> None:
    messages, bill = case["messages"], _expect_integers(outcome.result)
    replies = [i for i, message in enumerate(messages) if isinstance(message, AIMessage)]
    if len(bill) != len(replies):
        raise Mistake(
            "The number of model calls here is {calls}, one for each `AIMessage`, even one that "
            "only asks for tools. The number of figures in your list is {got}.",
            calls=len(replies),
            got=len(bill),
        )
    for position, figure in zip(replies, bill, strict=True):
        request = messages[:position]
        if figure == _count(request):
            continue
        expect_counted(outcome)
        if (twin := messages.index(messages[position])) < position and figure == _count(
            messages[:twin]
        ):
            raise Mistake(
                "Your figure for #{position} is that of #{twin}. Messages with the same text are "
                "`==`, so searching the list, as `index` does, always finds the first of them.",
                position=position,
                twin=twin,
            )
        if figure == _count(messages[: position + 1]):
            raise Mistake(
                "Your figure for the reply at #{position} includes that reply. "
                "It did not exist yet when the call was made.",
                position=position,
            )
        if figure == sum(_count([message]) for message in request):
            raise Mistake(
                "You counted the messages one by one, which adds a request's overhead to each. "
                "Give `count` the whole request at once."
            )
        raise Mistake(
            "The call that produced #{position} sent every message before it, "
            "which `count` puts at {wanted}. You have {got}.",
            position=position,
            wanted=_count(request),
            got=figure,
        )


def _orphan_cases(rng: Random) -> Iterator[Case]:
    pair, both = tool_round(rng), tool_round(rng, calls=2)
    twice = turn(rng, rounds=2)
    for messages in ([], pair, pair[1:], both, both[1:], [*twice[:3], *twice[4:]]):
        yield {"messages": messages}
    yield {"messages": [question(rng), AIMessage("Let me look."), pair[1]]}
    for _n in range(12):
        whole = [*conversation(rng, 1), *turn(rng, rng.randint(1, 2), rng.randint(1, 3))]
        yield {"messages": [message for message in whole if rng.random() < 0.7]}


def _judge_orphans(case: Case, outcome: Outcome) -> None:
    messages, named = case["messages"], _expect_integers(outcome.result)
    results = {i: m.tool_call_id for i, m in enumerate(messages) if isinstance(m, ToolMessage)}
    callers = {
        call["id"]: i
        for i, message in enumerate(messages)
        if isinstance(message, AIMessage)
        for call in message.tool_calls
    }
    for position in named:
        if position not in results:
            raise Mistake(
                "You named #{position}, but no `ToolMessage` stands there. Positions start at 0.",
                position=position,
            )
        if results[position] in callers:
            raise Mistake(
                "You named #{position}, but it is no orphan: its call is in #{caller}.",
                position=position,
                caller=callers[results[position]],
            )
    for position, call_id in results.items():
        if call_id not in callers and position not in named:
            raise Mistake(
                "You missed #{position}: no earlier message makes the call `{call_id}`.",
                position=position,
                call_id=call_id,
            )
    if named != sorted(set(named)):
        raise Mistake("Name each position once, in rising order.")


def _recent_cases(rng: Random) -> Iterator[Case]:
    rules, (asked, answered) = SystemMessage(rng.choice(RULES)), turn(rng)
    yield {"messages": [], "n": 3}
    yield {"messages": [asked, answered], "n": 3}
    yield {"messages": [rules, asked], "n": 0}
    yield {"messages": [rules, asked, answered], "n": 1}
    yield {"messages": [rules, asked, answered], "n": 2}
    yield {"messages": [asked, rules, answered], "n": 1}
    yield {"messages": [asked, rules, answered], "n": 3}
    yield {"messages": [rules, asked, SystemMessage("Summary: a trip."), answered], "n": 2}
    yield {"messages": [rules, asked, SystemMessage(rules.content), answered], "n": 2}
    yield {"messages": [rules, *turn(rng, rounds=1)], "n": 2}
    yield {"messages": [rules, *turn(rng, rounds=1)], "n": 3}
    yield {"messages": [rules, *turn(rng, rounds=1, calls=3)], "n": 4}
    yield {"messages": [rules, asked, *tool_round(rng, calls=2)], "n": 2}
    yield {"messages": conversation(rng, 5, tools=False)}
    for _n in range(10):
        messages = conversation(rng, rng.randint(2, 3), system=rng.random() < 0.8)
        yield {"messages": messages, "n": rng.randint(1, len(messages))}


def _judge_recent(case: Case, outcome: Outcome) -> None:
    others, n, tail = list(case["messages"]), case.get("n", 8), expect_new_messages(outcome)
    systems = [i for i, message in enumerate(others) if isinstance(message, SystemMessage)]
    if systems:
        if tail[:1] != [others.pop(systems[0])]:
            raise Mistake(
                "Your result should begin with the first system message, #{position} of the input.",
                position=systems[0],
            )
        tail = tail[1:]
    start = 1 if systems else 0
    if tail and isinstance(tail[0], ToolMessage):
        raise Mistake(
            "With `n={n}`, the messages that you kept begin with a tool result whose call was "
            "cut off; a provider would refuse it.",
            mark=start,
            n=n,
        )
    if systems and tail.count(outcome.result[0]) > others.count(outcome.result[0]):
        raise Mistake("The first system message is in your result twice.")
    if len(tail) > n:
        raise Mistake(
            "With `n={n}`, you may keep at most {n} besides the first system message, "
            "but you kept {got}.",
            n=n,
            got=len(tail),
        )
    cut = len(others) - len(tail)
    room = others[max(0, len(others) - n) :]
    if _system_count(tail) < _system_count(room):
        raise Mistake(
            "A later system message is missing. Only the first is special: any other, even with "
            "the same text, is kept or dropped like the messages around it."
        )
    if cut < 0 or tail != others[cut:]:
        raise Mistake(
            "The messages that you kept should be the last ones of the input, "
            "unchanged, in order and with no gap."
        )
    if any(not isinstance(message, ToolMessage) for message in room[: len(room) - len(tail)]):
        raise Mistake(
            "With `n={n}` you kept {got}, but a longer run also fits and does not begin with a "
            "tool result. The first system message does not count towards `n`.",
            n=n,
            got=len(tail),
        )


def _system_count(messages: Sequence[BaseMessage]) -> int:
    return sum(isinstance(message, SystemMessage) for message in messages)


def _fit_cases(rng: Random) -> Iterator[Case]:
    for turns, system, rounds in [
        (0, True, 0),
        (0, True, 1),
        (1, False, 0),
        (1, True, 0),
        (2, True, 1),
    ]:
        messages = [*conversation(rng, turns, system=system), *turn(rng, rounds)[:-1]]
        for cost in turn_costs(messages[:system], messages, _size).values():
            for budget in (cost - 1, cost):
                yield {"messages": messages, "budget": budget, "count": _SIZE}


def _judge_fit(case: Case, outcome: Outcome) -> None:
    messages = case["messages"]
    lost = Mistake("The system message is gone, and the assistant's rules with it.")
    expect_packed(
        outcome, messages[: _system_count(messages)], messages, case["budget"], _size, lost=lost
    )


_CHINESE_ENDS = tuple("。！？")
_ENGLISH_ENDS = (". ", "! ", "? ")
_SENTENCES = (
    "我住了 {n} 晚。",
    "餐费是 {n}.50 元！",
    "真的要 {n} 天吗？！",
    "单号 {n}，能报吗？",
    "It cost {n}.25. ",
    "Is {n} too much? ",
    "Only {n}! ",
    "See form{n}.pdf first... ",
    "Day {n}:\n",
)


def _sentence_cases(rng: Random) -> Iterator[Case]:
    for text in (
        "",
        "你好",
        "好。走吧。",
        "Yes. Go on.",
        "真的吗？！好。",
        "It was 12.50.",
        "Yes.\nNo.",
        "好。 OK!  No",
    ):
        yield {"text": text}
    for _n in range(12):
        picked = rng.choices(_SENTENCES, k=rng.randint(2, 4))
        yield {"text": "".join(text.format(n=rng.randint(2, 99)) for text in picked)}


def _judge_sentences(case: Case, outcome: Outcome) -> None:
    text, pieces = case["text"], expect_type(outcome.result, list)
    if not all(isinstance(piece, str) and piece for piece in pieces):
        raise Mistake("Every piece should be a string, and none should be empty.")
    if "".join(pieces) != text:
        raise Mistake(
            "Your pieces join to `{joined}`, which is not the text. "
            "Punctuation and spaces must stay.",
            joined=repr("".join(pieces)),
        )
    cuts = set(accumulate(map(len, pieces)))
    for gap in range(1, len(text)):
        before, after = text[:gap], text[gap:]
        ends = before.endswith(_ENGLISH_ENDS) or (
            before.endswith(_CHINESE_ENDS) and not after.startswith(_CHINESE_ENDS)
        )
        place = {"before": repr(before[-12:]), "after": repr(after[:12])}
        if gap in cuts and not ends:
            raise Mistake(
                "You cut between `{before}` and `{after}`, where neither rule allows it.",
                mark=None,
                **place,
            )
        if ends and gap not in cuts:
            raise Mistake(
                "A sentence ends between `{before}` and `{after}`, but you did not cut there.",
                mark=None,
                **place,
            )


EXERCISES = [
    Exercise("tokens_sent", _bill_cases, _judge_bill, _run_with_count),
    Exercise("find_orphans", _orphan_cases, _judge_orphans),
    Exercise("keep_recent", _recent_cases, _judge_recent),
    Exercise("fit_request", _fit_cases, _judge_fit, _run_with_count, may_raise=("ValueError",)),
    Exercise("split_sentences", _sentence_cases, _judge_sentences),
]
