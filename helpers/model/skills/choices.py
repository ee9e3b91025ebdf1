"""Choosing among labels: an enum, a yes or no, or the labels of a few examples."""

import re
from collections.abc import Sequence
from typing import Any

from helpers.model.skills.words import Terms, broadened, clauses, sentences, terms, tokens

_NEGATION = re.compile(
    r"(?:\b(?:not|no|non|never|without)\b|n't)[\w -]{0,14}$|[不没无非别].{0,2}$", re.I
)
_OPPOSITES = {"great": "bad", "bad": "great", "urgent": "low", "approve": "reject"}
_NON_COMMITTAL = terms("other neutral medium general")


def affirmed_and_denied(text: str) -> tuple[Terms, Terms]:
    """The terms of a text, split by whether a "not" stands before them."""
    found: tuple[set[str], set[str]] = (set(), set())
    for sentence in sentences(text):
        for clause in clauses(sentence):
            for token in tokens(clause):
                if token.term:
                    before = clause[max(0, token.start - 24) : token.start]
                    found[bool(_NEGATION.search(before))].add(token.term)
    return frozenset(found[0]), frozenset(found[1])


def _evidence(text: str) -> Terms:
    affirmed, denied = affirmed_and_denied(text)
    return affirmed.union(_OPPOSITES[term] for term in denied if term in _OPPOSITES)


def mentioned(options: Sequence[Any], text: str) -> list[Any]:
    """The options that a text names or hints at, likeliest first."""
    said = _evidence(text)
    hinted = broadened(said)

    def score(option: Any) -> float:
        own = terms(str(option))
        if not own:  # a number or a letter
            return 2 * bool(
                re.search(rf"(?<![\w.']){re.escape(str(option))}(?!\w)", text, re.ASCII)
            )
        # A taxi is both transport and travel; the narrower idea wins.
        weights = (
            2 if t in said else (0.8 if t == "travel" else 1) * (t in hinted) for t in sorted(own)
        )
        return sum(weights) / len(own) + 0.5 * bool(broadened(own) & hinted - own - {"travel"})

    scores = [score(option) for option in options]
    ranked = sorted(range(len(options)), key=lambda at: -scores[at])
    return [options[at] for at in ranked if scores[at] >= 0.5]


def non_committal(options: Sequence[Any]) -> list[Any]:
    """The options to fall back on: "other", "neutral" and the like."""
    return [option for option in options if terms(str(option)) & _NON_COMMITTAL]


def by_example(examples: list[tuple[str, str]], text: str) -> str | None:
    """The label of the most similar example, when there is any similarity."""
    said = broadened(_evidence(text))
    scored = [
        (len(said & broadened(_evidence(example))) + 2 * len(said & terms(label)), label)
        for example, label in examples
    ]
    score, label = max(scored, key=lambda pair: pair[0])
    return label if score else None
