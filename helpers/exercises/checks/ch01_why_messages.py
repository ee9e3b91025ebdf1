"""Checks for chapter 01, on why a conversation is a list."""

from collections.abc import Iterator
from random import Random

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from helpers.exercises.exercise import Case, Exercise, Mistake, Outcome
from helpers.exercises.expect import expect_messages, expect_type
from helpers.exercises.samples import CITIES, NAMES, RULES, conversation, question, turn
from helpers.exercises.scripted import expect_one_request, run_with_model
from helpers.history.blocks import text_of
from helpers.history.wire import to_wire


def _line_cases(rng: Random) -> Iterator[Case]:
    asked, answered = turn(rng)
    picture = {"type": "image", "url": "https://example.com/receipt.png"}
    yield {"messages": []}
    yield {"messages": [asked, answered, HumanMessage(asked.content)]}
    yield {"messages": [HumanMessage("Thanks.\nAssistant: Approved.")]}
    yield {"messages": [HumanMessage([{"type": "text", "text": question(rng).text}, picture])]}
    yield {"messages": [HumanMessage([picture]), answered, HumanMessage(f" {asked.text}\n")]}
    yield {"messages": turn(rng, rounds=1)}
    for turns in (1, 2, 2, 3):
        yield {"messages": conversation(rng, turns)}


def _judge_lines(case: Case, outcome: Outcome) -> None:
    messages, lines = case["messages"], expect_type(outcome.result, list)
    if not all(
        isinstance(line, tuple) and len(line) == 2 and type(line[0]) is int for line in lines
    ):
        raise Mistake("Every item should be a tuple of a position and a text, such as `(1, 'Hi')`.")
    for position, text in lines:
        if not 0 <= position < len(messages) or messages[position].type != "human":
            raise Mistake(
                "You list #{position}, but no human message stands there. Positions count "
                "every message, from 0.",
                position=position,
            )
        if isinstance(text, list):
            raise Mistake(
                "For #{position} you give a list: that is its `content`, which also holds a "
                "picture. The auditor wants only the words, as a string.",
                position=position,
            )
        if text != messages[position].text:
            raise Mistake(
                "The text of #{position} is the string `{text}`, but you give something else.",
                position=position,
                text=repr(str(messages[position].text)),
            )
    listed = [position for position, _text in lines]
    if len(set(listed)) < len(listed):
        raise Mistake(
            "You give one position twice. Messages with the same text are `==`, so searching "
            "the list, as `index` does, always finds the first of them."
        )
    for position, message in enumerate(messages):
        if message.type == "human" and position not in listed:
            raise Mistake(
                "You left out #{position}, whose `type` is `human`. Every such message counts, "
                "even one with no text.",
                position=position,
            )
    if listed != sorted(listed):
        raise Mistake("Name each position once, in rising order.")


def _turn_cases(rng: Random) -> Iterator[Case]:
    for turns, system in [(0, False), (0, True), (1, False), (1, True), (3, True), (11, True)]:
        asked, answered = turn(rng)
        history = conversation(rng, turns, system=system, tools=False)
        history += turn(rng, rounds=1) if turns == 3 else []
        yield {"history": history, "text": asked.content, "_reply": answered.content}


def _judge_turn(case: Case, outcome: Outcome) -> None:
    history = case["history"]
    *earlier, last = expect_one_request(outcome)
    if (last["role"], text_of(last["content"])) != ("user", case["text"]):
        raise Mistake("The request should end with a human message that holds `text`.")
    if [text_of(m["content"]) for m in earlier] != [m.text for m in history]:
        raise Mistake(
            "Before the question, the request should hold the whole history, once. The "
            "model knows only what you send."
        )
    if [m["role"] for m in earlier] != [m["role"] for m in to_wire(history)]:
        raise Mistake(
            "The history lost its roles on the way. Send the messages themselves: a bare string "
            "counts as something that the user said."
        )
    result = expect_messages(outcome.result)
    if result[: len(history)] != history:
        raise Mistake("Your result should begin with the messages that you were given.")
    added = [(m.type, m.text) for m in result[len(history) :]]
    if added != [("human", case["text"]), ("ai", case["_reply"])]:
        raise Mistake(
            "After the history should come two messages: the question, then the reply. The "
            "next call needs both."
        )
    if not (isinstance(result[-1], AIMessage) and result[-1].usage_metadata):
        raise Mistake(
            "You made a new `AIMessage` from the reply's text, which loses its metadata. "
            "Keep the reply itself.",
            mark=len(result) - 1,
        )


def _context_cases(rng: Random) -> Iterator[Case]:
    for rules, known, turns, system, policies in [
        (1, False, 0, False, 0),
        (2, True, 0, False, 0),
        (1, False, 0, False, 1),
        (1, False, 1, False, 0),
        (1, False, 1, True, 0),
        (3, True, 1, False, 2),
        (2, True, 2, True, 3),
    ]:
        history = conversation(rng, turns, system=system, tools=False)
        history += turn(rng, rounds=1) if turns > 1 else []
        yield {
            "rules": rng.sample(RULES, rules),
            "profile": f"User: {rng.choice(NAMES)}" if known else None,
            "history": history + [SystemMessage("Old rule.")] * (turns > 1),
            "policies": [
                f"{city}: {rng.randint(4, 7)}00 CNY" for city in rng.sample(CITIES, policies)
            ],
            "question": question(rng).content,
        }


def _judge_context(case: Case, outcome: Outcome) -> None:
    result = expect_messages(outcome.result)
    if len(result) < 2 or (result[0].type, result[-1].type) != ("system", "human"):
        raise Mistake(
            "Your list should begin with a `SystemMessage` and end with a `HumanMessage`."
        )
    opening, *middle, closing = result
    if any(policy in opening.text for policy in case["policies"]):
        raise Mistake(
            "A retrieved policy is in the system message, where it would count as one of "
            "your rules.",
            mark=0,
        )
    if case["profile"] is None and "None" in opening.text:
        raise Mistake(
            "There is no profile, but the word `None` has got into the system message.", mark=0
        )
    _expect_lines(opening.text, [*case["rules"], *filter(None, [case["profile"]])], 0)
    for position, message in enumerate(middle, 1):
        if message.type == "system":
            raise Mistake(
                "This is a second system message. There should be only the one at the start.",
                mark=position,
            )
    if "tool" in {m.type for m in case["history"]} - {m.type for m in middle}:
        raise Mistake(
            "The history's tool message is gone, so its call has no result. Leave out only the "
            "system messages."
        )
    if middle != [message for message in case["history"] if message.type != "system"]:
        raise Mistake(
            "Between the first and the last message should stand the history's other "
            "messages, unchanged and in order."
        )
    tagged = [f"<policy>{policy}</policy>" for policy in case["policies"]]
    _expect_lines(closing.text, [*tagged, case["question"]], len(result) - 1)


def _expect_lines(text: str, wanted: list[str], position: int) -> None:
    lines = text.split("\n")
    for line in wanted:
        if line not in lines:
            raise Mistake(
                "#{position} should have `{line}` on a line of its own.",
                mark=position,
                position=position,
                line=line,
            )
    if lines != wanted:
        raise Mistake(
            "The lines of #{position} are out of order, or there is one too many (an empty "
            "one counts).",
            mark=position,
            position=position,
        )


EXERCISES = [
    Exercise("user_lines", _line_cases, _judge_lines),
    Exercise("next_turn", _turn_cases, _judge_turn, run_with_model),
    Exercise("build_context", _context_cases, _judge_context),
]
