"""Reads a chapter's source: a Jupytext percent file with its answers marked inside."""

import ast
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import jupytext

from helpers.base.errors import CourseError

# exercise: the function to write. given: code that answers may use. solution: in solutions/ only.
# written: the learner's own words go here; the solution cell that follows is the model answer.
TAGS = frozenset({"exercise", "given", "solution", "written"})
_BLOCK = r"^( *)# BEGIN {0}\n(.*?)^ *# END {0}$\n?"
_SOLUTION = re.compile(_BLOCK.format("SOLUTION"), re.M | re.S)
_BROKEN = re.compile(_BLOCK.format("BROKEN"), re.M | re.S)
MARKER = re.compile(r"# (BEGIN|END) (SOLUTION|BROKEN)")
_DEFINITION = re.compile(r"(?:async )?def (\w+)")


@dataclass(frozen=True)
class Cell:
    kind: str  # "markdown" or "code"
    text: str
    tags: tuple[str, ...] = ()
    exercise: str = ""  # the exercise that an exercise cell or a written cell belongs to


@dataclass(frozen=True)
class Source:
    path: Path
    cells: tuple[Cell, ...]

    @property
    def name(self) -> str:
        return self.path.stem

    def exercises(self, tag: str = "exercise") -> list[str]:
        return [cell.exercise for cell in self.cells if tag in cell.tags]


def source_paths(root: Path) -> list[Path]:
    return sorted((root / "solutions" / "source").glob("[0-9][0-9]_*.py"))


def read_source(path: Path) -> Source:
    cells, exercise = [], ""
    for raw in jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt="py:percent").cells:
        tags, text = tuple(raw.metadata.get("tags", ())), raw.source.strip("\n")
        if "exercise" in tags:
            definition = _DEFINITION.match(text)
            exercise = definition[1] if definition else ""
        owner = exercise if {"exercise", "written"} & set(tags) else ""
        if text or "written" in tags:
            cells.append(Cell(raw.cell_type, text, tags, owner))
    if not cells or cells[0].kind != "markdown" or not cells[0].text.startswith("# "):
        raise CourseError(
            f"{path.name}: the first cell must be Markdown that begins with a # title."
        )
    for cell, following in zip(cells, [*cells[1:], Cell("markdown", "")], strict=True):
        if problem := _problem(cell, following):
            opening = textwrap.shorten(cell.text, 70)
            raise CourseError(f"{path.name}: {problem}, in the cell that begins: {opening}")
    return Source(path, tuple(cells))


def _problem(cell: Cell, following: Cell) -> str:
    if unknown := set(cell.tags) - TAGS:
        return f"unknown tag {', '.join(sorted(unknown))}"
    if "written" in cell.tags and not (cell.exercise and "solution" in following.tags):
        return "a written cell comes after an exercise and before a solution cell"
    if cell.kind != "code":
        return ""
    try:
        tree = ast.parse(cell.text)
    except SyntaxError as error:
        return f"{error.msg} on line {error.lineno}"
    if _misuses_marker(tree):
        return '_("…") takes one plain string, and cannot stand inside an f-string'
    if "exercise" not in cell.tags:
        return 'answer markers outside a cell tagged "exercise"' if MARKER.search(cell.text) else ""
    if not cell.exercise:
        return "an exercise cell begins with its def"
    if len(_SOLUTION.findall(cell.text)) != 1 or MARKER.search(with_answer(cell.text)):
        return "an exercise has one pair of # BEGIN SOLUTION and # END SOLUTION"
    if following.text != f"check({cell.exercise})":
        return f"the next cell must be check({cell.exercise})"
    return ""


def _misuses_marker(tree: ast.AST, in_fstring: bool = False) -> bool:
    match tree:
        case ast.Call(ast.Name("_"), [ast.Constant(str())], []):
            return in_fstring
        case ast.Call(ast.Name("_")):
            return True
    inside = in_fstring or isinstance(tree, ast.JoinedStr)
    return any(_misuses_marker(child, inside) for child in ast.iter_child_nodes(tree))


def is_repair(code: str) -> bool:
    return bool(_BROKEN.search(code))


def with_answer(code: str) -> str:
    return _SOLUTION.sub(r"\2", _BROKEN.sub("", code)).rstrip()


def with_stub(code: str, stub: str) -> str:
    """The cell as a learner gets it: `stub` for the answer, then any code to repair."""
    return _BROKEN.sub(r"\2", _SOLUTION.sub(lambda found: f"{found[1]}{stub}\n", code)).rstrip()
