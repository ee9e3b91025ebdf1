"""`slides`: deals a chapter's blocks onto slides, and writes each deck as one HTML file."""

import base64
import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, unquote

from markupsafe import Markup

from helpers.authoring.selection import publishable, writing
from helpers.authoring.slide_blocks import Block, chapter_blocks
from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import LANGUAGES, _, get_language, using_language
from helpers.base.outline import Chapter
from helpers.base.paths import edition
from helpers.views.html import TEMPLATES, render

# In lines of prose: what fits on a slide, what fits once it has shrunk, and too little for one.
_ROOM, _SHRUNK_ROOM, _SCRAP = 19, 25, 5
_HEADINGS = ("title", "heading")
_OURS = b'<meta name="generator" content="msgcourse slides">'
_LOCAL_LINK = re.compile(r'<a href="(?!https?:|mailto:)([^"#]*)[^>]*>(.*?)</a>', re.S)


@dataclass
class Slide:
    heading: Markup
    is_title: bool = False
    # Each block, with the number of key presses after which it is on show.
    blocks: list[tuple[Block, int]] = field(default_factory=list)


def write_decks(
    out: Path, wanted: Sequence[str] = (), language: str | None = None, private: Path | None = None
) -> list[Path]:
    """Write the decks, and return the page that lists them in each language."""
    chapters, out = publishable("slides", wanted, private), out.expanduser().resolve()
    pages: dict[Path, str] = {}
    for code in [language] if language else LANGUAGES:
        folder = edition(out, code)
        with using_language(code):
            pages |= {folder / f"{c.name}.html": _deck(c, chapters) for c in chapters}
            pages[folder / "index.html"] = _index(chapters)
    with writing(out):
        for path in pages:
            if path.exists() and _OURS not in path.read_bytes():
                problem = _(
                    "{path} already exists, and is left as it is. Choose another --out.", path=path
                )
                raise CourseError(problem)
        for path, page in pages.items():
            write_whole(path, page.encode())
    return [path for path in pages if path.name == "index.html"]


def deal(blocks: Iterable[Block]) -> list[Slide]:
    """A heading starts a slide, and so does a group that would not fit on the last one."""
    slides, predicting = [Slide(Markup())], False
    for group, following in pairwise([*_groups(blocks), []]):
        if group[0].kind in _HEADINGS:
            slides.append(Slide(group[0].html, is_title=group[0].kind == "title"))
            predicting = False
            continue
        is_last = not following or following[0].kind in _HEADINGS
        if not _has_room(slides[-1], group, is_last):
            slides.append(Slide(slides[-1].heading))
        step = slides[-1].blocks[-1][1] if slides[-1].blocks else 0
        for block in group:
            # What follows a hidden block waits with it, or it would give the result away.
            step += block.kind == "answer" or (predicting and block.kind == "output")
            predicting = block.kind == "predict" or (predicting and block.kind != "output")
            slides[-1].blocks.append((block, step))
    return [slide for slide in slides if slide.blocks]


def _has_room(slide: Slide, group: list[Block], is_last: bool) -> bool:
    """A scrap of text, first or last under its heading, does not get a slide to itself."""
    used = sum(block.height for block, _step in slide.blocks)
    needed = sum(block.height for block in group)
    if group[0].kind == "imports":
        return not slide.blocks
    room = _SHRUNK_ROOM if is_last and needed <= 2 * _SCRAP else _ROOM
    return used <= _SCRAP or used + needed <= room


def _groups(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """What shares a slide: a question and its answer; code, its lead-in and its output."""
    group: list[Block] = []
    for block in blocks:
        kinds = [held.kind for held in group]
        led_in = kinds == ["prose"] and block.kind in ("predict", "code")
        awaited = "predict" in kinds and "output" not in kinds and block.kind == "code"
        if group and not (led_in or awaited or block.kind in ("output", "answer")):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def _deck(chapter: Chapter, chapters: Sequence[Chapter]) -> str:
    page = _page(chapter.title, deal(chapter_blocks(chapter, get_language())))
    return _relink(page, {each.name for each in chapters})


def _index(chapters: Sequence[Chapter]) -> str:
    item = Markup('<li><a href="{}.html">{}</a></li>')
    links = Markup().join(item.format(quote(c.name), c.title) for c in chapters)
    block = Block("prose", Markup('<ul class="decks">{}</ul>').format(links), 0)
    title = _("LangChain messages")
    return _page(title, [Slide(Markup.escape(title), is_title=True, blocks=[(block, 0)])])


def _page(title: str, slides: list[Slide]) -> str:
    script, style = (
        (TEMPLATES / f"deck.{kind}").read_text(encoding="utf-8") for kind in ("js", "css")
    )
    words = {
        "keys": _("← → move · T theme · F full screen"),
        "reveal": _("Press → to see it"),
        "previous": _("Previous"),
        "next": _("Next"),
    }
    return str(
        render(
            "deck.html",
            title=title,
            slides=slides,
            words=words,
            language=get_language(),
            style=Markup(style),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _relink(page: str, decks: Collection[str]) -> str:
    """A link to a chapter leads to its deck; one to any other local file becomes plain text."""

    def relinked(link: re.Match[str]) -> str:
        name = Path(unquote(link[1])).stem
        return f'<a href="{quote(name)}.html">{link[2]}</a>' if name in decks else link[2]

    return _LOCAL_LINK.sub(relinked, page)
