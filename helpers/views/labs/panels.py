"""The pieces that a lab's screen is put together from, each as HTML and as plain text."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from helpers.base.language import _
from helpers.views.cards import sheet_html, sheet_text
from helpers.views.layout import Note, Sheet, legible
from helpers.views.reading import as_text


@dataclass(frozen=True)
class Panel:
    html: str = ""  # already escaped
    text: str = ""


def stack(*panels: Panel, style: str = "") -> Panel:
    html = "".join(panel.html for panel in panels)
    text = "\n".join(panel.text for panel in panels if panel.text)
    return Panel(f'<div class="{style}">{html}</div>' if style else f"<div>{html}</div>", text)


def side_by_side(*panels: Panel) -> Panel:
    return stack(*panels, style="cols")


def scrolling(panel: Panel, from_end: bool = False) -> Panel:
    style = "scroll newest" if from_end else "scroll"
    return Panel(f'<div class="{style}" tabindex="0"><div>{panel.html}</div></div>', panel.text)


def titled(title: str, *panels: Panel) -> Panel:
    return stack(Panel(Markup('<div class="title">{}</div>').format(title), f"[{title}]"), *panels)


def cards(sheet: Sheet) -> Panel:
    return Panel(sheet_html(sheet), sheet_text(sheet))


def note(kind: str, title: str, text: str = "") -> Panel:
    return cards(Sheet(notes=(Note(kind, title, legible(text, 2_000)),)))


def code(value: object) -> Panel:
    text = legible(as_text(value, indent=2), 20_000)
    return Panel(Markup('<pre class="block">{}</pre>').format(text), text)


def table(head: Sequence[str], *rows: Sequence[str]) -> Panel:
    def line(cell: str, values: Sequence[str]) -> str:
        return f"<tr>{''.join(Markup(cell).format(value) for value in values)}</tr>"

    body = line("<th>{}</th>", head) + "".join(line("<td>{}</td>", row) for row in rows)
    text = "\n".join(" | ".join(row) for row in (head, *rows))
    return Panel(f'<table class="grid">{body}</table>', text)


def mishap(error: BaseException, culprit: object = None) -> Panel:
    """What a learner sees in place of a traceback."""
    name = getattr(culprit, "__name__", None) or _("This step")
    if isinstance(error, NotImplementedError) and culprit:
        advice = _("Finish it, run its cell, and then run this cell again.")
        return note("info", _("{name} is not written yet.", name=name), advice)
    status, body = getattr(error, "status_code", None), getattr(error, "body", None)
    if status and isinstance(body, dict):
        title = _("✗ The provider answered {status}.", status=status)
        return note("error", title, as_text(body.get("message", body)))
    title = _("▲ {name} raised {error}.", name=name, error=type(error).__name__)
    return note("warning", title, str(error))
