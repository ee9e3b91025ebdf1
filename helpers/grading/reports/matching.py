"""Fills in a roster, ready for upload. A doubtful match is left blank."""

import re
from collections import Counter
from decimal import Decimal

from helpers.base.language import _
from helpers.grading.intake.naming import name_key
from helpers.grading.intake.students import Student
from helpers.grading.reports.roster import Roster, id_key
from helpers.grading.reports.sheets import Edits
from helpers.grading.results import Gradebook, Result
from helpers.grading.scheme import figure


def _find(roster: Roster, student: Student) -> int | None:
    owner = student.owner

    def named(*names: str) -> set[int]:
        return set[int]().union(*(roster.by_name.get(name_key(name), ()) for name in names))

    def numbered(*ids: str) -> set[int]:
        return set[int]().union(*(roster.by_id.get(id_key(text), ()) for text in ids if text))

    by_name, ids = named(owner.name), [owner.name, *re.findall(r"\d{5,}", owner.name)]
    if owner.source == roster.site:
        rows = roster.by_site_id.get(owner.id, set())
    elif owner.source in ("number", "typed"):
        rows = numbered(owner.id) if roster.by_id else by_name
        if by_name and (len(rows) > 1 or owner.source == "typed"):
            rows &= by_name  # A mistyped id must not send a grade to someone else.
    else:
        rows = (numbered(*ids) if owner.source in ("folder", "file") else set()) or by_name
        for claim in student.claims[:1] if len(rows) != 1 else ():
            claimed = numbered(claim.id) & named(claim.name)
            rows = rows & claimed if rows else claimed
    return next(iter(rows)) if len(rows) == 1 else None


def fill_roster(roster: Roster, book: Gradebook) -> tuple[bytes, list[str]]:
    """The filled file, and what the teacher should know about it."""
    rows = {result.student: _find(roster, result.student) for result in book.results}
    takers = Counter(rows.values())
    edits: Edits = {(roster.header, roster.column): roster.heading}
    unmatched, blank = [], []
    for result in book.results:
        row = rows[result.student]
        if row is None or takers[row] > 1:
            unmatched.append(result.student.label)
        else:
            edits[row, roster.column] = _scaled(result, roster.maximum)
            blank += [result.student.label] if result.total is None else []
    missing = [label for row, label in roster.people.items() if row not in takers]
    notes = [_("Roster: the grades are in the column `{name}`.", name=roster.heading)]
    if roster.maximum and book.results and roster.maximum != book.results[0].possible:
        notes.append(
            _("They are scaled to its maximum of {points}.", points=figure(roster.maximum))
        )
    for names, text in (
        (missing, _("On the roster, with no submission: {names}.")),
        (unmatched, _("Not matched to exactly one row of the roster: {names}.")),
        (blank, _("Left blank on the roster: {names}.")),
    ):
        notes += [text.format(names="; ".join(names))] if names else []
    return roster.sheet.filled(edits), notes


def _scaled(result: Result, maximum: Decimal | None) -> Decimal | None:
    if result.total is None or not maximum or not result.possible:
        return result.total
    return round(result.total * maximum / result.possible, 2)
