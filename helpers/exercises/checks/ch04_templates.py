"""Checks for chapter 04, on templates. The last, on structured output, is in `ch04_schemas`."""

import json
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage

from helpers.exercises.checks.ch04_schemas import READ_LEAVE
from helpers.exercises.exercise import (
    Answer,
    Case,
    Exercise,
    Mistake,
    Outcome,
    Seen,
    call_with_case,
)
from helpers.exercises.expect import expect_new_messages, type_name
from helpers.exercises.samples import CITIES, conversation, question
from helpers.exercises.scripted import expect_one_request, run_with_model
from helpers.history.blocks import text_of
from helpers.history.wire import to_wire

_Said = list[tuple[str, str]]  # the role and text of each message
_BRACED = (
    "What is {{form_{n}}}?",
    '报错 {{"code": {n}}}',
    "Is {{{{{n}}}}} a typo?",
    "表 {n} 多了个 }}",
)
_FORMAT = '{"answer": "..."}'


def _braced(rng: Random) -> list[str]:
    """Texts that break, or change, when they are read as templates."""
    return [text.format(n=rng.randint(10, 99)) for text in _BRACED]


def _said(messages: Any) -> _Said:
    return [(message["role"], text_of(message["content"])) for message in to_wire(messages)]


def _expect_frame(said: _Said, asked: str) -> tuple[str, _Said]:
    """The system message's text, and what stands between it and the closing question."""
    if not said or said[0][0] != "system":
        raise Mistake("The prompt should begin with a system message.")
    if said[-1] != ("user", asked):
        raise Mistake(
            "The prompt should end with a human message that is exactly `{wanted}`. "
            "Its last message has the role `{role}` and says `{got}`.",
            wanted=repr(asked),
            role=said[-1][0],
            got=repr(said[-1][1][:120]),
        )
    return said[0][1], said[1:-1]


def _expect_nothing_between(between: _Said) -> None:
    if between:
        raise Mistake(
            "The prompt should hold two messages, but it holds {got}.", got=len(between) + 2
        )


def _expect_quoted(system: str, text: str) -> None:
    if text in system:
        return
    escaped = (repr(text), json.dumps(text), json.dumps(text, ensure_ascii=False))
    if any(form[1:-1] in system for form in escaped):
        raise Mistake(
            "`{text}` reaches the model with backslashes added, as happens when a whole list or "
            "dict is turned into text. The system message should hold the string itself.",
            text=text,
        )
    raise Mistake("The system message should contain `{text}`, character for character.", text=text)


def _rewrite_cases(rng: Random) -> Iterator[Case]:
    drafts = [question(rng).text, question(rng).text, *_braced(rng)[:2]]
    for tone, draft in zip(("cheerful", "委婉", "very formal", "干脆"), drafts, strict=True):
        yield {"tone": tone, "draft": draft, "_reply": f"Reworded {rng.randint(100, 999)}."}


def _run_rewrite(answer: Answer, case: Case, seen: Seen) -> Any:
    def build_and_invoke(model: Any, tone: str, draft: str) -> Any:
        chain = answer(model)
        if not hasattr(chain, "invoke"):
            seen["_not_a_chain"] = True
            return chain
        return chain.invoke({"tone": tone, "draft": draft})

    return run_with_model(build_and_invoke, case, seen)


def _judge_rewrite(case: Case, outcome: Outcome) -> None:
    if outcome.seen.get("_not_a_chain") or not outcome.seen["sent"]:
        raise Mistake("Return a chain that includes `model`. The check will invoke it.")
    said = _said(expect_one_request(outcome))
    system, between = _expect_frame(said, f"<draft>{case['draft']}</draft>")
    _expect_nothing_between(between)
    if "{tone}" in system:
        raise Mistake(
            "The model was sent `{gap}`, unfilled. Single braces make a gap in a (role, text) "
            "pair, but not in a finished message object.",
            gap="{tone}",
        )
    _expect_quoted(system, case["tone"])
    if case["draft"] in system:
        raise Mistake("The draft is in the system message, where it would count as your rules.")
    if outcome.result != case["_reply"]:
        raise Mistake(
            "Invoking your chain should give the reply's text, `{wanted}`, and nothing else. "
            "It gave this value of type `{got}`.",
            wanted=case["_reply"],
            got=type_name(outcome.result),
        )


def _run_template(answer: Answer, case: Case, seen: Seen) -> Any:
    """The messages that the returned template makes of the case's question."""
    template = call_with_case(answer, {k: v for k, v in case.items() if k != "question"}, seen)
    if not hasattr(template, "format_messages"):
        return template
    seen["input_variables"] = list(template.input_variables)
    if set(template.input_variables) - {"question"}:
        return []
    return template.invoke({"question": case["question"]}).to_messages()


def _expect_template(case: Case, outcome: Outcome) -> tuple[str, _Said]:
    if "input_variables" not in outcome.seen:
        raise Mistake(
            "Return the `ChatPromptTemplate` itself; the check will invoke it. "
            "You returned a value of type `{got}`.",
            got=type_name(outcome.result),
        )
    needs = outcome.seen["input_variables"]
    for name in needs:
        if name != "question":
            raise Mistake(
                "Your template should need only `question`, but it also asks for `{name}`. "
                "Either that gap was left unfilled, or literal braces were read as a gap.",
                name=name,
            )
    if not needs:
        raise Mistake(
            "Your template has no `question` variable. Braces make a gap in a (role, text) pair, "
            "but not in a finished message object."
        )
    return _expect_frame(_said(outcome.result), case["question"])


def _policy_cases(rng: Random) -> Iterator[Case]:
    plain = [f"Taxis: {rng.randint(10, 30)}0 CNY.", f"餐补每天 {rng.randint(80, 150)} 元。"]
    for policy in plain:
        yield {"policy": policy, "question": "OK?"}
    for policy in [*_braced(rng), "Write {question} in the subject line."]:
        yield {"policy": policy, "question": question(rng).text}
    yield {"policy": "".join(f"  {line}\n" for line in plain), "question": rng.choice(_braced(rng))}


def _judge_policy(case: Case, outcome: Outcome) -> None:
    system, between = _expect_template(case, outcome)
    _expect_nothing_between(between)
    _expect_quoted(system, case["policy"])
    _expect_quoted(system, _FORMAT)
    if f"{{{_FORMAT}}}" in system:
        raise Mistake(
            "The reply format reaches the model with double braces. Doubling is undone only in "
            "template text, not in a value or a finished message."
        )


def _routing_cases(rng: Random) -> Iterator[Case]:
    # No topic is likely to turn up by chance in a learner's own wording.
    topics = ["payroll", "差旅", "hardware"]
    for order, per_topic in [
        ("0", 1), ("0", 0), ("001", 1), ("010", 2), ("00012", 2), ("1021201", 2), ("012", 5)
    ]:  # fmt: skip
        rng.shuffle(topics)
        cities = rng.sample(CITIES, len(order))
        tickets = [
            {"text": f"{c}?", "topic": topics[int(i)]} for c, i in zip(cities, order, strict=True)
        ]
        yield {"tickets": tickets, "per_topic": per_topic, "question": question(rng).text}
    for text in _braced(rng):
        tickets = [{"text": text, "topic": rng.choice(topics)}]
        yield {"tickets": tickets, "per_topic": 1, "question": rng.choice(_braced(rng))}


def _judge_routing(case: Case, outcome: Outcome) -> None:
    system, between = _expect_template(case, outcome)
    tickets = [(ticket["text"], ticket["topic"]) for ticket in case["tickets"]]
    for _text, topic in tickets:
        _expect_quoted(system, topic)
    if [role for role, _text in between] != ["user", "assistant"] * (len(between) // 2):
        raise Mistake("Each example should be a human message followed by an AI message.")
    texts = [text for _role, text in between]
    shown = list(zip(texts[::2], texts[1::2], strict=True))
    for text, topic in shown:
        if (text, topic) not in tickets:
            raise Mistake(
                "Your example `{text}` → `{topic}` is not a ticket's own text and topic.",
                text=text,
                topic=topic,
            )
    for topic, available in Counter(topic for _text, topic in tickets).items():
        own = [ticket for ticket in shown if ticket[1] == topic]
        if len(own) != (wanted := min(available, case["per_topic"])):
            raise Mistake(
                "The number of examples for `{topic}` should be {wanted}, but it is {got}.",
                topic=topic,
                wanted=wanted,
                got=len(own),
            )
        if set(own) != set([ticket for ticket in tickets if ticket[1] == topic][:wanted]):
            raise Mistake("The examples for `{topic}` should be its first tickets.", topic=topic)
    if shown != sorted(shown, key=tickets.index):
        raise Mistake("You chose the right examples, but they should keep the order of `tickets`.")


def _faq_cases(rng: Random) -> Iterator[Case]:
    def case(earlier: int, entries: int, **turns: int) -> Case:
        faq = [
            {"topic": "travel", "question": f"{city}?", "answer": f"{rng.randint(30, 80)}5 CNY"}
            for city in rng.sample(CITIES, entries)
        ]
        history = conversation(rng, earlier, system=False, tools=False)
        asked = f"And form {rng.randint(10, 99)}?"
        reply = f"请看第 {rng.randint(2, 99)} 条。"
        return {"faq": faq, "history": history, "question": asked, **turns, "_reply": reply}

    yield case(0, 1)
    for earlier, turns in [(1, 1), (1, 0), (2, 1), (2, 3)]:
        yield case(earlier, 2, turns=turns)
    yield case(4, 3)
    first, second, third, fourth = _braced(rng)
    yield case(0, 1) | {"faq": [{"topic": "it", "question": first, "answer": second}]}
    yield case(0, 1) | {
        "faq": [{"topic": "it", "question": "VPN?", "answer": "1. Log in\n2. 连接"}]
    }
    yield case(0, 1) | {"history": [HumanMessage(third), AIMessage(fourth)], "question": first}


def _judge_faq(case: Case, outcome: Outcome) -> None:
    system, between = _expect_frame(_said(expect_one_request(outcome)), case["question"])
    for entry in case["faq"]:
        _expect_quoted(system, entry["question"])
        _expect_quoted(system, entry["answer"])
    history, turns = case["history"], case.get("turns", 3)
    if ("user", case["question"]) in between:
        raise Mistake("The new question was sent twice: in the history, and again at the end.")
    if len(between) != (wanted := min(len(history), 2 * turns)):
        raise Mistake(
            "With `turns={turns}`, the number of earlier messages sent should be {wanted}, two for "
            "each turn. You sent {got}.",
            turns=turns,
            wanted=wanted,
            got=len(between),
        )
    if between != _said(history[len(history) - wanted :]):
        raise Mistake("Send the newest turns, in order, each message with its own role and text.")
    chat = expect_new_messages(outcome)
    if any(message.type == "system" for message in chat):
        raise Mistake("You returned the system message too, so the next turn could send it twice.")
    if chat[:-2] != history or _said(chat[-2:-1]) != [("user", case["question"])]:
        raise Mistake(
            "Return the whole of `history`, even the turns that you did not send, "
            "then the question and the reply."
        )
    reply = chat[-1]
    if not (isinstance(reply, AIMessage) and reply.text == case["_reply"] and reply.usage_metadata):
        raise Mistake(
            "The last message should be the model's own `AIMessage`. "
            "One rebuilt from its text has lost the id and the token usage.",
            mark=len(chat) - 1,
        )


EXERCISES = [
    Exercise("rewrite_chain", _rewrite_cases, _judge_rewrite, _run_rewrite),
    Exercise("policy_prompt", _policy_cases, _judge_policy, _run_template),
    Exercise("routing_prompt", _routing_cases, _judge_routing, _run_template),
    Exercise("faq_assistant", _faq_cases, _judge_faq, run_with_model),
    READ_LEAVE,
]
