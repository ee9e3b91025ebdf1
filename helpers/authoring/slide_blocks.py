"""A chapter as a run of blocks for slides: paragraphs, code, outputs and folded answers.

The text comes from the student notebook, so it cannot hold an answer. Only outputs come from the
solved one, and none of an exercise or its check.
"""

import base64
import json
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from rich.cells import cell_len

from helpers.authoring.diagrams import diagram_html
from helpers.base.outline import Chapter

Kind = Literal[
    "title", "heading", "prose", "predict", "imports", "code", "output", "question", "answer"
]

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FOLD = re.compile(r"<details[^>]*>\s*<summary>(.*?)</summary>(.*?)</details>", re.S)
_PREDICT = re.compile(r"\*\*(Predict|先猜一猜)")
_PREAMBLE = re.compile(r'\A.*?^set_language\("\w+"\)\s*', re.S | re.M)
_IMAGE = re.compile(r'(<img [^>]*?src=")(?!data:)([^"]+)')
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_LINE_WIDTH, _CODE_LINE, _PICTURE = 92, 0.72, 10


@dataclass(frozen=True)
class Block:
    kind: Kind
    html: Markup
    height: float  # roughly, in lines of prose; the browser does the exact fitting


def chapter_blocks(chapter: Chapter, language: str) -> Iterator[Block]:
    notebook = chapter.notebook(language)
    cells, solved = (_cells(path) for path in (notebook, chapter.notebook(language, "solutions")))
    outputs = {cell["id"]: cell.get("outputs", []) for cell in solved}
    tags = [cell["metadata"].get("tags", []) for cell in cells]
    exercises = {i for i, found in enumerate(tags) if "exercise" in found}
    first_code = next(cell for cell in cells if cell["cell_type"] == "code")
    for i, cell in enumerate(cells):
        text = "".join(cell["source"])
        if i - 1 in exercises or "written" in tags[i]:
            continue
        if cell["cell_type"] == "markdown":
            # A given cell may stand between a statement and its exercise.
            following = next((j for j in range(i + 1, len(tags)) if "given" not in tags[j]), None)
            text = _FOLD.sub("", text) if following in exercises else text
            yield from _markdown_blocks(text, notebook.parent)
        elif i in exercises:
            yield _code(re.sub(r"(?m)^ *raise NotImplementedError.*\n", "", text + "\n"))
        else:
            yield _code(_PREAMBLE.sub("", text), "imports") if cell is first_code else _code(text)
            yield from filter(None, map(_output, outputs[cell["id"]]))


def _cells(path: Path) -> list[dict[str, Any]]:
    return list(json.loads(path.read_bytes())["cells"])


def _markdown_blocks(text: str, folder: Path) -> Iterator[Block]:
    # Splitting gives prose, then a summary, its body and more prose for each fold.
    for position, part in enumerate(_FOLD.split(text)):
        if position % 3 == 1:
            question = Markup(f"<p>{_MARKDOWN.renderInline(part)}</p>")
            yield Block("question", question, _prose_height(part))
        elif position % 3 == 2:
            blocks = list(_paragraphs(part, folder))
            html = Markup().join(block.html for block in blocks)
            yield Block("answer", html, sum(block.height for block in blocks))
        else:
            yield from _paragraphs(part, folder)


def _paragraphs(text: str, folder: Path) -> Iterator[Block]:
    lines = text.split("\n")
    for node in SyntaxTreeNode(_MARKDOWN.parse(text)).children:
        source = "\n".join(lines[slice(*node.map)]) if node.map else ""
        if node.type == "heading":
            words = Markup(_MARKDOWN.renderInline(node.children[0].content))
            yield Block("title" if node.tag == "h1" else "heading", words, 0)
        elif node.type == "fence":
            drawn = diagram_html(node.content) if node.info == "mermaid" else None
            html = drawn or _listing(node.content, python=node.info == "python")
            yield Block("prose", html, (1 if drawn else _CODE_LINE) * source.count("\n") + 1)
        else:
            rendered = _MARKDOWN.renderer.render(node.to_tokens(), _MARKDOWN.options, {})
            html = Markup(_IMAGE.sub(lambda found: found[1] + _inline(found[2], folder), rendered))
            height = _prose_height(source) + _PICTURE * rendered.count("<img")
            yield Block("predict" if _PREDICT.search(source) else "prose", html, height)


def _prose_height(text: str) -> float:
    return 0.5 + sum(1 + cell_len(line) // _LINE_WIDTH for line in text.strip().split("\n"))


def _inline(address: str, folder: Path) -> str:
    """A local picture as data. A remote one stays as it is, and the page refuses to load it."""
    kind, path = mimetypes.guess_type(address)[0] or "", folder / unquote(address)
    if not kind.startswith("image/") or not path.is_file():
        return address
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _listing(text: str, *, python: bool) -> Markup:
    formatter = HtmlFormatter(nowrap=True)
    inside = Markup(highlight(text, PythonLexer(), formatter)) if python else escape(text)
    return Markup('<pre class="listing">{}</pre>').format(inside.rstrip())


def _code(text: str, kind: Kind = "code") -> Block:
    height = _CODE_LINE * len(text.strip().split("\n")) + 1
    return Block(kind, _listing(text, python=True), height)


def _output(output: dict[str, Any]) -> Block | None:
    data = output.get("data", {"text/plain": output.get("text", "")})
    plain = _COLOURS.sub("", "".join(data.get("text/plain", ""))).rstrip()
    height = _CODE_LINE * (plain.count("\n") + 1) + 0.5
    if "text/html" in data:
        return Block("output", Markup("".join(data["text/html"])), 1.4 * height)
    for kind in ("image/png", "image/jpeg", "image/svg+xml"):
        if kind in data:
            content = "".join(data[kind])
            content = base64.b64encode(content.encode()).decode() if "svg" in kind else content
            picture = Markup('<img alt="{}" src="data:{};base64,{}">').format(plain, kind, content)
            return Block("output", picture, _PICTURE)
    if "text/markdown" in data:
        text = "".join(data["text/markdown"])
        return Block("output", Markup(_MARKDOWN.render(text)), _prose_height(text))
    return Block("output", Markup("<pre>{}</pre>").format(plain), height) if plain else None
