"""Decorators that enter right and wrong answers for the gate, tests/exercises/test_gate.py."""

from collections import defaultdict

RIGHT = defaultdict(list)
WRONG = defaultdict(list)


def right(exercise):
    """A correct answer, written differently from the solution."""

    def enter(function):
        RIGHT[exercise].append(function)
        return function

    return enter


def wrong(exercise, says):
    """A plausible wrong answer, and words that its feedback must hold."""

    def enter(function):
        WRONG[exercise].append((function, says))
        return function

    return enter
