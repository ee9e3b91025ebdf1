"""What is drawn for a list of messages: every word, link and fold, for HTML and text alike."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from helpers.base.language import N_, _
from helpers.history.tokens import count_tokens
from helpers.views.reading import Card, Part, read_card

OPEN_ROWS = 24  # a longer list folds its middle
HEAD_ROWS, TAIL_ROWS = 4, 8
MOST_ROWS = 200  # past this, folded cards are left out, so that the page stays light
MOST_PARTS = 40
OPEN_CHARACTERS, OPEN_LINES, MOST_CHARACTERS = 600, 10, 8_000
LARGEST_THUMBNAIL, MOST_THUMBNAILS = 150_000, 12  # characters of base64; images in one view

_STYLES = {"system": "system", "developer": "system", "human": "human", "ai": "ai", "tool": "tool"}
_LABELS = {
    "text": "",
    "call": N_("tool call"),
    "invalid": N_("✗ invalid tool call"),
    "fragment": N_("tool call fragment"),
    "reasoning": N_("reasoning"),
    "refusal": N_("refusal"),
    "artifact": N_("artifact (not sent)"),
    "image": N_("image"),
    "audio": N_("audio"),
    "video": N_("video"),
    "file": N_("file"),
    "other": N_("data"),
}
_CODE = ("call", "invalid", "fragment", "artifact", "other")
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# Control codes would drive a terminal, and half a surrogate pair cannot be encoded at all.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Tag:
    text: str
    style: str = ""


@dataclass(frozen=True)
class Note:
    kind: str  # "error", "warning", "ok" or "info"
    title: str
    text: str = ""
    advice: str = ""
    source: str = ""


@dataclass(frozen=True)
class Piece:
    kind: str
    label: str
    head: str
    rest: str = ""
    more: str = ""
    code: bool = False
    tags: tuple[Tag, ...] = ()
    image: str = ""


@dataclass(frozen=True)
class Row:
    position: str
    role: str
    style: str
    tags: tuple[Tag, ...]
    tokens: str
    pieces: tuple[Piece, ...]
    notes: tuple[Note, ...] = ()
    earlier: tuple[Piece, ...] = ()
    earlier_label: str = ""


@dataclass(frozen=True)
class Run:
    rows: tuple[Row, ...]
    label: str = ""  # set when the rows are folded, or left out


@dataclass(frozen=True)
class Sheet:
    caption: str = ""
    runs: tuple[Run, ...] = ()
    notes: tuple[Note, ...] = ()


def legible(text: str, limit: int = MOST_CHARACTERS) -> str:
    shown = str(text[:limit]).replace("\r\n", "\n")  # str(): `Markup` would go unescaped
    shown = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], shown)
    return shown if len(text) <= limit else f"{shown}… (+{len(text) - limit:,})"


def tokens_label(messages: Sequence[Any]) -> str:
    try:
        return _("{count:,} tokens", count=count_tokens(list(messages)))
    except Exception:  # a message that cannot be sent must still be drawn
        return ""


def size_label(messages: Sequence[Any]) -> str:
    count = _("1 message") if len(messages) == 1 else _("{n:,} messages", n=len(messages))
    return " · ".join(filter(None, [count, tokens_label(messages) if messages else ""]))


class Conversation:
    """Messages read once, with each tool result tied to the call that it answers."""

    def __init__(self, messages: Sequence[Any]) -> None:
        self.messages = messages
        self.cards = [read_card(message) for message in messages]
        self.caller: dict[int, int] = {}
        self.result: dict[tuple[int, str], int] = {}
        self._pictured: set[str] = set()
        asked: dict[str, int] = {}
        for index, card in enumerate(self.cards):
            if card.role != "tool" and not card.chunk:
                asked.clear()  # a result counts only straight after its call
            asked.update(dict.fromkeys(card.call_ids, index))
            if card.answers and card.answers in asked:
                self.caller[index] = asked[card.answers]
                self.result.setdefault((asked[card.answers], card.answers), index)
        # Calls after the last thing said may simply not have been run yet.
        self._last_said = max((i for i, c in enumerate(self.cards) if c.role != "tool"), default=-1)

    def row(self, index: int, links: bool = True) -> Row:
        """The card at `index`. Without `links`, only broken ones are mentioned."""
        card = self.cards[index]
        return Row(
            position=f"#{index}",
            role=legible(card.role, 40),
            style=_STYLES.get(card.role, "other"),
            tags=tuple(self._tags(card, index, links)),
            tokens=""
            if card.chunk or card.role in ("?", "remove")
            else tokens_label([self.messages[index]]),
            pieces=self.pieces(index, links),
        )

    def pieces(self, index: int, links: bool = True) -> tuple[Piece, ...]:
        card = self.cards[index]
        pieces = [self._piece(part, index, links) for part in card.parts[:MOST_PARTS]]
        if len(card.parts) > MOST_PARTS:
            more = _("{n:,} more blocks are not drawn", n=len(card.parts) - MOST_PARTS)
            pieces.append(Piece("other", more, ""))
        return tuple(pieces)

    def _tags(self, card: Card, index: int, links: bool) -> Iterable[Tag]:
        if card.chunk:
            yield Tag(_("chunk"), "tag")
        if card.name:
            yield Tag(legible(card.name, 80), "tag")
        if card.id:
            yield Tag(f"id={legible(card.id, 80)}")
        if card.answers:
            yield Tag(legible(card.answers, 80))
        if index in self.caller:
            if links:
                yield Tag(_("↑ answers #{n}", n=self.caller[index]))
        elif card.answers is not None and self._last_said >= 0:
            yield Tag(_("✗ no matching call"), "tag bad")
        if card.failed:
            yield Tag("✗ status=error", "tag bad")
        if not card.parts and card.role != "remove":
            yield Tag(_("(empty)"))

    def _piece(self, part: Part, index: int, links: bool) -> Piece:
        tags = [Tag(legible(part.detail, 80))] if part.detail else []
        if part.data:
            tags.append(Tag(f"{len(part.data) * 3 / 4 / 1000:,.1f} kB"))
        if part.kind in ("call", "invalid"):
            if (index, part.detail) in self.result:
                if links:
                    tags.append(Tag(_("↓ result in #{n}", n=self.result[index, part.detail])))
            elif index < self._last_said:
                tags.append(Tag(_("✗ no result"), "tag bad"))
        head, rest = _split(legible(part.text))
        more = _("{n:,} more characters", n=len(part.text) - len(head)) if rest else ""
        label = _(_LABELS[part.kind])
        code = part.kind in _CODE
        return Piece(part.kind, label, head, rest, more, code, tuple(tags), self._thumbnail(part))

    def _thumbnail(self, part: Part) -> str:
        """Only bytes that the message itself holds are drawn, so nothing is ever fetched."""
        if (
            part.detail not in _PICTURES
            or len(part.data) > LARGEST_THUMBNAIL
            or len(self._pictured) >= MOST_THUMBNAILS
            or part.data in self._pictured
            or not re.fullmatch(r"[A-Za-z0-9+/]{32,}=*", part.data)
        ):
            return ""
        self._pictured.add(part.data)
        return f"data:{part.detail};base64,{part.data}"


def _split(text: str) -> tuple[str, str]:
    """The part that is shown, and the part behind a fold, unless that would be a trifle."""
    if len(text) <= OPEN_CHARACTERS * 1.5 and text.count("\n") <= OPEN_LINES * 1.5:
        return text, ""
    head = "\n".join(text[:OPEN_CHARACTERS].split("\n")[:OPEN_LINES])
    return head, text[len(head) :].removeprefix("\n")


def fold(
    count: int,
    row_at: Callable[[int], Row],
    wanted: Collection[int] = (),
    describe: Callable[[list[int]], str] | None = None,
) -> tuple[Run, ...]:
    """Runs of rows: both ends and the `wanted` ones lie open, and the rest is folded.

    Only rows that reach the page are made, so the page's size is bounded for any `count`.
    """
    opened = {*range(HEAD_ROWS), *range(count - TAIL_ROWS, count)}
    for index in sorted(wanted)[: MOST_ROWS // 4]:
        opened.update((index - 1, index, index + 1))
    runs, room = [], MOST_ROWS
    for is_open, group in groupby(range(count), lambda i: count <= OPEN_ROWS or i in opened):
        span = list(group)
        if is_open or len(span) < 3:
            runs.append(Run(tuple(map(row_at, span))))
            continue
        label = describe(span) if describe else _describe(span)
        if len(span) <= room:
            room -= len(span)
            runs.append(Run(tuple(map(row_at, span)), label))
        else:
            runs.append(Run((), _("{these}: not drawn. Show a slice to read them.", these=label)))
    return tuple(runs)


def _describe(span: list[int]) -> str:
    return _("{n:,} more messages, #{first} to #{last}", n=len(span), first=span[0], last=span[-1])
