"""Which message of one list became which message of another."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

from helpers.views.layout import Conversation
from helpers.views.reading import Card, fields_of

Pair = tuple[int, int]


def match(before: Conversation, after: Conversation) -> tuple[list[Pair], list[Pair]]:
    """Pairs of positions: those that stayed in order, and those that moved.

    Messages that can be told apart are pinned first. Between two pins, repeated texts and then
    edited ones are paired in order, so the work never grows with the square of the length.
    """
    pins: dict[int, int] = {}
    for keys in (_identities, _cards):
        taken = set(pins.values())
        for old, new in _unique_pairs(keys(before), keys(after)):
            if old not in pins and new not in taken:
                pins[old] = new
    ordered = _longest_rising(sorted(pins.items()))
    moved = sorted(pins.items() - set(ordered))
    moved_old, moved_new = {old for old, _new in moved}, {new for _old, new in moved}
    for pair_up in (_same_cards, _same_beginnings, _same_roles):
        fences = [(-1, -1), *ordered, (len(before.cards), len(after.cards))]
        for (old_start, new_start), (old_end, new_end) in pairwise(fences):
            olds = [i for i in range(old_start + 1, old_end) if i not in moved_old]
            news = [i for i in range(new_start + 1, new_end) if i not in moved_new]
            if olds and news:
                found = pair_up([before.cards[i] for i in olds], [after.cards[i] for i in news])
                ordered += [(olds[old], news[new]) for old, new in found]
        ordered.sort()
    return ordered, moved


def _identities(conversation: Conversation) -> Sequence[Hashable]:
    return [str(fields_of(m).get("id") or id(m)) for m in conversation.messages]


def _cards(conversation: Conversation) -> Sequence[Hashable]:
    return conversation.cards


def _unique_pairs(olds: Sequence[Hashable], news: Sequence[Hashable]) -> list[Pair]:
    old_counts, new_counts = Counter(olds), Counter(news)
    where = {key: index for index, key in enumerate(news) if new_counts[key] == 1}
    return [(i, where[key]) for i, key in enumerate(olds) if old_counts[key] == 1 and key in where]


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    """The most pairs that keep their order on both sides (patience sorting)."""
    tails: list[Pair] = []
    previous: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        previous[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    chain, link = [], tails[-1] if tails else None
    while link:
        chain.append(link)
        link = previous[link]
    return chain[::-1]


def _in_order(olds: list[Card], news: list[Card], key: Callable[[Card], Hashable]) -> list[Pair]:
    old_keys, new_keys = [*map(key, olds)], [*map(key, news)]
    if len(news) >= len(olds):  # a list grows at its end
        return _find(old_keys, new_keys)
    # It is trimmed from its start, so look for the survivors from the end.
    found = _find(new_keys[::-1], old_keys[::-1])
    return [(len(olds) - 1 - old, len(news) - 1 - new) for new, old in found]


def _find(few: list[Hashable], many: list[Hashable]) -> list[Pair]:
    """Each of `few` at its next free place in `many`, keeping those that stay in order."""
    places = defaultdict(list)
    for index in reversed(range(len(many))):
        places[many[index]].append(index)
    found, reached = [], -1
    for index, key in enumerate(few):
        while places[key] and places[key][-1] <= reached:
            places[key].pop()
        if places[key]:
            reached = places[key].pop()
            found.append((index, reached))
    # One early match far ahead would hide the rest, as when a message is edited in place.
    in_place = [(i, i) for i, (a, b) in enumerate(zip(few, many, strict=False)) if a == b]
    return max(in_place, found, key=len)


def _same_cards(olds: list[Card], news: list[Card]) -> list[Pair]:
    return _in_order(olds, news, lambda card: card)


def _same_beginnings(olds: list[Card], news: list[Card]) -> list[Pair]:
    def beginning(card: Card) -> Hashable:
        opening = card.parts[0].text.partition("\n")[0][:24] if card.parts else ""
        return card.role, card.answers or card.call_ids or opening

    return _in_order(olds, news, beginning)


def _same_roles(olds: list[Card], news: list[Card]) -> list[Pair]:
    alike = [card.role for card in olds] == [card.role for card in news]
    return [(index, index) for index in range(len(olds))] if alike else []
