"""Checks for chapter 90. Students get this file, so it tests properties and holds no answer."""

from helpers.exercises.exercise import Exercise, Mistake
from helpers.exercises.expect import expect_type
from helpers.exercises.samples import conversation, turn


def cases(rng):
    yield {"messages": turn(rng), "n": 0}
    yield {"messages": turn(rng), "n": 3}
    yield {"messages": turn(rng, rounds=1), "n": 2}
    for _n in range(6):
        yield {"messages": conversation(rng, rng.randint(1, 3)), "n": rng.randint(1, 5)}


def judge(case, outcome):
    waiting = list(expect_type(outcome.result, list))
    if len(waiting) > case["n"]:
        raise Mistake("With `n={n}`, you returned {got} texts.", n=case["n"], got=len(waiting))
    room = case["n"]
    for message in reversed(case["messages"]):
        if message.type in ("system", "tool") or not message.text:
            if message.text in waiting:
                raise Mistake("The user never saw `{text}`.", text=repr(message.content))
        elif room:
            room -= 1
            if not waiting or waiting.pop() != message.text:
                raise Mistake("`{text}` is missing, or out of order.", text=message.text)
    if waiting:
        raise Mistake("Your list has more texts than the user saw.")


EXERCISES = [Exercise("handover_note", cases, judge)]
