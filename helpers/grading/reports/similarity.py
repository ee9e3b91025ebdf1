"""Finds answers that are nearly the same, whatever their names, comments and spacing.

Answers are compared only with those that share a MinHash band, so the work grows linearly.
"""

import builtins
import keyword
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

SHORTEST = 40  # tokens; below this, honest answers are often the same
ALIKE = 0.8  # the share of five-token runs that two answers have in common
_RUN, _BANDS = 5, 8
_LONGEST = 20_000  # characters
_TOKEN = re.compile(
    r'''#.*|"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\.?\w+|\S'''
)
_KEPT = {*keyword.kwlist, *dir(builtins)}
Runs = frozenset[int]


@dataclass(frozen=True)
class Group:
    exercise: str
    students: list[str]
    like_solution: bool


def near_copies(exercise: str, cells: Mapping[str, str], stub: str, solution: str) -> list[Group]:
    """`cells` has each student's cell. Code that came with the stub is no evidence."""
    given = _runs(_tokens(stub, exercise))
    owners: dict[Runs, list[str]] = defaultdict(list)
    published = _runs(_tokens(solution, exercise)) - given
    for student, cell in cells.items():
        runs = _runs(_tokens(cell, exercise)) - given
        if len(runs) >= SHORTEST - _RUN:
            owners[runs].append(student)
    # Each answer joins the first earlier one that it resembles; the solution comes first.
    groups: dict[Runs, list[str]] = {published: []}
    bands: dict[tuple[int, int, int], list[Runs]] = defaultdict(list)
    for runs, students in owners.items():
        keys = list(_band_keys(runs))
        candidates = [published, *(other for key in keys for other in bands[key][-20:])]
        leader = next((other for other in candidates if _alike(runs, other)), runs)
        if leader is runs and leader not in groups:
            for key in keys:
                bands[key].append(runs)
        groups.setdefault(leader, []).extend(students)
    return [
        Group(exercise, sorted(students), leader == published)
        for leader, students in groups.items()
        if len(students) > (leader != published)
    ]


def _tokens(cell: str, exercise: str) -> list[str]:
    """The body of the function, with every name of the student's own choosing made the same."""
    start = re.search(rf"^(async )?def {exercise}\b", cell, re.M)
    text = cell[start.start() if start else 0 :][:_LONGEST]
    text = re.split(r"\n(?=[A-Za-z_@])", text, maxsplit=1)[0]
    body = re.split(r":[ \t]*(?:#.*)?\n", text, maxsplit=1)[-1]
    return [
        '"' if token[0] in "\"'" else "_" if _is_own_name(token) else token
        for token in _TOKEN.findall(body)
        if not token.startswith(("#", '"""', "'''"))
    ]


def _is_own_name(token: str) -> bool:
    return token.isidentifier() and token not in _KEPT and not token.endswith(("Message", "Chunk"))


def _runs(tokens: list[str]) -> Runs:
    runs = (" ".join(tokens[at : at + _RUN]) for at in range(len(tokens) - _RUN + 1))
    return frozenset(zlib.crc32(run.encode(errors="replace")) for run in runs)


def _band_keys(runs: Runs) -> Iterator[tuple[int, int, int]]:
    least = [
        min(run ^ (salt * 0x9E3779B1 & 0xFFFFFFFF) for run in runs) for salt in range(2 * _BANDS)
    ]
    return ((band, least[2 * band], least[2 * band + 1]) for band in range(_BANDS))


def _alike(one: Runs, other: Runs) -> bool:
    shared = len(one & other)
    return shared >= ALIKE * (len(one) + len(other) - shared)
