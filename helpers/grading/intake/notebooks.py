"""Reads the text of a notebook or a .py export. Outputs and metadata count for nothing."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from helpers.base.language import _
from helpers.base.outline import Chapter

STUB = "raise NotImplementedError"
_CELL_MARK = re.compile(r"^# ?(?:In ?\[[ \d*]*\]:[ \t]*|%%.*)$\n?", re.M)
_DEFINITION = re.compile(
    r"^[^\S\n]*(?:async +def|def|class)[^\S\n]+(\w+)|^(\w+) *(?::[^=\n]+)?=(?!=)", re.M
)
_LANGUAGE = re.compile(r"""^set_language\(["'](en|zh)""", re.M)
_WRITTEN = re.compile(r"<!--\s*written:\s*(\w+)\s*-->")
_WRITTEN_AS_COMMENT = re.compile(r"^# ?<!--\s*written:.*\n(?:#.*\n?)*", re.M)
_CELL_MAGIC = re.compile(
    r"""^get_ipython\(\)\.run_cell_magic\('(\w+)', '[^'\n]*', """
    r"""((['"])(?:\\.|(?!\3)[^\\\n])*\3)\)[ \t]*$""",
    re.M,
)
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


class Unreadable(Exception):
    """A file that cannot be graded. The text is the cause."""


@dataclass(frozen=True, slots=True)
class Cell:
    kind: str
    text: str
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Notebook:
    cells: tuple[Cell, ...]

    @property
    def code(self) -> list[str]:
        """Every cell keeps its place, so that feedback can number it; prose is empty."""
        return [cell.text if cell.kind == "code" else "" for cell in self.cells]

    @property
    def language(self) -> str:
        for cell in self.cells:
            if chosen := _LANGUAGE.search(cell.text):
                return chosen[1]
        return "zh" if self.cells and _CHINESE.search(self.cells[0].text) else "en"

    def written(self) -> Iterator[tuple[str, str]]:
        """Each written answer's exercise and text. If its marker is gone, its tag finds it."""
        exercise = ""
        for cell in self.cells:
            if marker := _WRITTEN.search(cell.text):
                yield marker[1], cell.text.replace(marker[0], "").strip()
            elif "written" in cell.tags:
                yield exercise, cell.text.strip()
            elif "exercise" in cell.tags:
                exercise = next(iter(defined_in(cell.text)), "")


def defined_in(code: str) -> list[str]:
    """Read from the text, since a cell with a syntax error still tells which chapter this is."""
    return [function or variable for function, variable in _DEFINITION.findall(code)]


def read_notebook(name: str, content: bytes) -> Notebook:
    if not content.strip():
        raise Unreadable(_("the file is empty"))
    is_json = name.lower().endswith((".ipynb", ".json", ".txt"))
    return Notebook(tuple(_notebook_cells(content) if is_json else _script_cells(content)))


def _notebook_cells(content: bytes) -> list[Cell]:
    try:
        return [_cell(cell) for cell in json.loads(content)["cells"]]
    except json.JSONDecodeError as error:
        raise Unreadable(
            _("the file is damaged or is not a notebook (line {line})", line=error.lineno)
        ) from None
    except UnicodeDecodeError:
        raise Unreadable(_("the file is not UTF-8 text")) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable(_("the file is not a notebook in Jupyter's format 4")) from None


def _cell(saved: dict[str, Any]) -> Cell:
    text = "".join(saved.get("source") or "").replace("\r\n", "\n").replace("\r", "\n")
    tags = (saved.get("metadata") or {}).get("tags") or ()
    # A class's notebooks are mostly the same text, which is then kept once.
    return Cell(str(saved["cell_type"]), sys.intern(text), tuple(map(str, tags)))


def _script_cells(content: bytes) -> Iterator[Cell]:
    try:
        text = decode_source(content)
    except (SyntaxError, ValueError, LookupError):
        raise Unreadable(_("the file is not UTF-8 text")) from None
    if "\0" in text:
        raise Unreadable(_("the file is not UTF-8 text"))
    for part in _CELL_MARK.split(_CELL_MAGIC.sub(_as_cell, text)):
        yield Cell("code", sys.intern(part.strip("\n")))
        for comment in _WRITTEN_AS_COMMENT.findall(part):
            yield Cell("markdown", re.sub(r"(?m)^# ?", "", comment))


def _as_cell(magic: re.Match[str]) -> str:
    """An export keeps a `%%time` cell as a string."""
    try:
        return f"%%{magic[1]}\n{ast.literal_eval(magic[2])}"
    except (SyntaxError, ValueError):
        return magic[0]


@cache
def _published(path: Path) -> Notebook:
    return read_notebook(path.name, path.read_bytes())


def handed_out(chapter: Chapter, folder: str = "notebooks") -> list[Notebook]:
    """The chapter as the course has it, in English first. A wheel has no "solutions" folder."""
    paths = [chapter.notebook(code, folder) for code in dict.fromkeys(["en", *chapter.titles])]
    return [_published(path) for path in paths if path.is_file()]
