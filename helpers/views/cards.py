"""Messages as cards, in HTML and in plain text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from textwrap import indent

from markupsafe import Markup

from helpers.base.language import _
from helpers.history.wire import as_messages
from helpers.views.html import render
from helpers.views.layout import Conversation, Note, Piece, Row, Sheet, fold, legible, size_label
from helpers.views.reading import as_text


def read(messages: object) -> Conversation:
    """A thing that is no conversation, such as `None`, becomes one card that says so."""
    try:
        return Conversation(as_messages(messages))
    except TypeError as error:
        if isinstance(messages, Iterator):  # the stream itself failed
            raise
        return Conversation([{"role": "?", "content": str(error)}])


def cards_sheet(messages: object, notes: Mapping[int, Sequence[Note]] | None = None) -> Sheet:
    conversation, notes = read(messages), notes or {}
    count = len(conversation.cards)

    def row_at(index: int) -> Row:
        return replace(conversation.row(index), notes=tuple(notes.get(index, ())))

    caption = [size_label(conversation.messages)] if count != 1 else []
    return Sheet(" · ".join([*caption, *_settings(messages)]), fold(count, row_at, notes))


def _settings(body: object) -> Iterator[str]:
    """What a request body holds beside its messages."""
    if not (isinstance(body, Mapping) and "messages" in body and "model" in body):
        return
    yield f"model={legible(as_text(body['model']), 80)}"
    names = []
    for tool in body["tools"] if isinstance(body.get("tools"), list) else ():
        match tool:
            case {"function": {"name": str(name)}} | {"name": str(name)}:
                names.append(name)
    if names:
        yield _("tools: {names}", names=legible(", ".join(names), 300))


def _marked(messages: object, marks: Mapping[int, str] | None) -> Sheet:
    notes = {index: [Note("error", "◀", legible(text))] for index, text in (marks or {}).items()}
    return cards_sheet(messages, notes)


def cards_html(messages: object, marks: Mapping[int, str] | None = None) -> Markup:
    """Cards for `styled`; `marks` puts a remark on the messages at those positions."""
    return sheet_html(_marked(messages, marks))


def cards_text(messages: object, marks: Mapping[int, str] | None = None) -> str:
    return sheet_text(_marked(messages, marks))


def sheet_html(sheet: Sheet) -> Markup:
    return render("cards.html", sheet=sheet).strip()


def sheet_text(sheet: Sheet) -> str:
    found = [*map(_note_text, sheet.notes), sheet.caption]
    for run in sheet.runs:
        found += [*map(_row_text, run.rows)] or [f"… {run.label}"]
    return "\n".join(filter(None, found))


def _row_text(row: Row) -> str:
    head = [f"{row.position} {row.role}", *(tag.text for tag in row.tags), row.tokens]
    body = [*map(_piece_text, row.pieces)]
    body += [f"[{row.earlier_label}] {_piece_text(piece)}" for piece in row.earlier]
    body += map(_note_text, row.notes)
    return "\n".join([" · ".join(filter(None, head)), *(indent(text, "    ") for text in body)])


def _piece_text(piece: Piece) -> str:
    text = f"{piece.head}… ({piece.more})" if piece.rest else piece.head
    label = f"[{piece.label}]" if piece.label else ""
    return " ".join(filter(None, [label, text, *(f"· {tag.text}" for tag in piece.tags)]))


def _note_text(note: Note) -> str:
    return " ".join(filter(None, [note.title, note.text, note.advice, note.source]))
