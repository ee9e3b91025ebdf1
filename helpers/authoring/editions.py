"""Derives a chapter's notebooks from its source: student and solution, in each language."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode, from_dict, v4, writes

from helpers.authoring.source import Cell, Source, is_repair, with_answer, with_stub
from helpers.authoring.translation import translate
from helpers.base.language import _, using_language
from helpers.base.paths import edition

FORMAT_VERSION = 1
_PAGE_LINK = re.compile(r"\]\((\w+\.md)\)")
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_PREAMBLE = """\
try:
    from helpers import set_language
except ImportError:  # {when}
    raise SystemExit(
        "{problem}"
        "{remedy}"
    ) from None

set_language("{language}")

"""


@dataclass(frozen=True)
class Edition:
    source: Source
    catalogs: dict[str, dict[str, str]]  # by language; the English one is empty
    language: str

    def notebook(self, *, solved: bool) -> NotebookNode:
        """The notebook with no outputs: with stubs, or with answers and their explanations."""
        left_out = "written" if solved else "solution"
        with using_language(self.language):
            cells = [
                self._cell(cell, cell_id, solved)
                for cell, cell_id in zip(self.source.cells, _cell_ids(self.source), strict=True)
                if left_out not in cell.tags
            ]
            first_code = next(cell for cell in cells if cell.cell_type == "code")
            first_code.source = self._preamble() + first_code.source
        notebook: NotebookNode = v4.new_notebook(metadata=from_dict(self._metadata()))
        notebook.cells = cells
        return notebook

    def _cell(self, cell: Cell, cell_id: str, solved: bool) -> NotebookNode:
        text = translate(cell, self.catalogs[self.language]).text
        if "exercise" in cell.tags:
            text = with_answer(text) if solved else with_stub(text, _stub(text))
        elif "written" in cell.tags:
            # In the text too, since copying a cell's text to a new cell loses its tags.
            text = f"<!-- written: {cell.exercise} -->\n{text}"
        elif solved and cell.kind == "markdown":
            text = _PAGE_LINK.sub(rf"]({self._way_to_pages()}/\1)", text)
        node = {"cell_type": cell.kind, "id": cell_id, "source": text}
        outputs: dict[str, object] = (
            {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
        )
        metadata = {"tags": list(cell.tags)} if cell.tags else {}
        built: NotebookNode = from_dict({**node, **outputs, "metadata": metadata})
        return built

    def _way_to_pages(self) -> str:
        """The glossary and the cheat sheet lie beside the student notebooks only."""
        here, there = (edition(Path(f), self.language) for f in ("solutions", "notebooks"))
        return Path(os.path.relpath(there, here)).as_posix()

    def _preamble(self) -> str:
        return _PREAMBLE.format(
            when=_("only when the notebook is opened with the wrong Python"),
            problem=_("This kernel does not have the course. Start it with `python course.py`, "),
            remedy=_("or choose the Python in the course's .venv folder as the kernel."),
            language=self.language,
        )

    def _metadata(self) -> dict[str, object]:
        headings = {
            code: translate(self.source.cells[0], c).text for code, c in self.catalogs.items()
        }
        return {
            "kernelspec": _KERNEL,
            "language_info": {"name": "python"},
            "msgcourse": {
                "format": FORMAT_VERSION,
                "chapter": self.source.name,
                "language": self.language,
                "titles": {code: text.partition("\n")[0][2:] for code, text in headings.items()},
                "exercises": self.source.exercises(),
                "written": self.source.exercises("written"),
            },
        }


def to_bytes(notebook: NotebookNode) -> bytes:
    return f"{writes(notebook)}\n".encode()


def _stub(code: str) -> str:
    if is_repair(code):
        return f"raise NotImplementedError  # {_('Delete this line, then repair the code below.')}"
    return f"raise NotImplementedError  # {_('Replace this line with your answer.')}"


def _cell_ids(source: Source) -> list[str]:
    """Ids that come from the English text, so that editing one cell changes no other."""
    repeats: Counter[str] = Counter()
    ids = []
    for cell in source.cells:
        key = f"{cell.kind} {cell.exercise or cell.text}"
        repeats[key] += 1
        ids.append(hashlib.sha256(f"{repeats[key]} {key}".encode()).hexdigest()[:8])
    return ids
