"""Two lists of messages as one column of cards: kept, dropped, added, changed or moved."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from helpers.base.language import N_, _
from helpers.views.cards import read
from helpers.views.layout import Conversation, Row, Sheet, Tag, fold, size_label
from helpers.views.matching import match

_FATES = {
    "kept": (N_("= kept"), N_("{n:,} kept"), ""),
    "dropped": (N_("− dropped"), N_("{n:,} dropped"), "tag bad"),
    "added": (N_("+ added"), N_("{n:,} added"), "tag good"),
    "changed": (N_("≠ changed"), N_("{n:,} changed"), "tag"),
    "moved": (N_("↕ moved"), N_("{n:,} moved"), "tag"),
}


@dataclass(frozen=True)
class Change:
    fate: str
    old: int  # the position in each list, or -1
    new: int


def compare(before: Conversation, after: Conversation) -> list[Change]:
    ordered, moved = match(before, after)
    came_from = {new: old for old, new in moved}
    moved_away = set(came_from.values())

    def paired(old: int, new: int, fate: str) -> Change:
        return Change(fate if before.cards[old] == after.cards[new] else "changed", old, new)

    changes: list[Change] = []
    last_old = last_new = -1
    for old, new in [*ordered, (len(before.cards), len(after.cards))]:
        gone = (i for i in range(last_old + 1, old) if i not in moved_away)
        changes += [Change("dropped", i, -1) for i in gone]
        changes += [
            paired(came_from[i], i, "moved") if i in came_from else Change("added", -1, i)
            for i in range(last_new + 1, new)
        ]
        if old < len(before.cards):
            changes.append(paired(old, new, "kept"))
        last_old, last_new = old, new
    return changes


def _tally(changes: Iterable[Change]) -> str:
    counts = Counter(change.fate for change in changes)
    return " · ".join(_(_FATES[fate][1], n=counts[fate]) for fate in _FATES if counts[fate])


def changes_sheet(old_messages: object, new_messages: object) -> Sheet:
    before, after = read(old_messages), read(new_messages)
    changes = compare(before, after)

    def row_at(index: int) -> Row:
        change = changes[index]
        # With two numberings on the page, "answers #3" would be ambiguous.
        dropped = change.fate == "dropped"
        row = before.row(change.old, False) if dropped else after.row(change.new, False)
        word, _count, style = _FATES[change.fate]
        row = replace(row, style=f"{row.style} {change.fate}")
        row = replace(row, tags=(Tag(_(word), style), *row.tags))
        if change.new >= 0 and change.old not in (-1, change.new):
            row = replace(row, position=f"#{change.old} → #{change.new}")
        if change.fate == "changed":
            row = replace(row, earlier=before.pieces(change.old, False), earlier_label=_("before"))
        return row

    edges = [i for i in range(1, len(changes)) if changes[i].fate != changes[i - 1].fate]
    runs = fold(len(changes), row_at, edges, lambda span: _tally(changes[i] for i in span))
    sizes = f"{size_label(before.messages)} → {size_label(after.messages)}"
    return Sheet(f"{sizes} ({_tally(changes)})" if changes else sizes, runs)
