"""A synthetic class: every student has their own mix of right, wrong and missing answers."""

import ast
import copy
import json
import re
from pathlib import Path
from random import Random

from helpers.base.outline import Chapter

_ODDS = {"solution": 35, "right": 35, "wrong": 24, "stub": 6}


def _answers(chapter: Chapter) -> dict[tuple[str, str], list[str]]:
    """By exercise and kind: the published solution, and the answers that test the checks."""
    found: dict[tuple[str, str], list[str]] = {}
    for cell in json.loads(chapter.notebook(folder="solutions").read_bytes())["cells"]:
        if "exercise" in cell["metadata"].get("tags", ()):
            found[_defined(cell), "solution"] = ["".join(cell["source"])]
    path = chapter.root / "tests" / "answers" / f"ch{chapter.name}.py"
    entered, shared = [], []
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        marks = [ast.unparse(d) for d in getattr(node, "decorator_list", ())]
        if marks and (mark := re.match(r"(right|wrong)\('(\w+)'", marks[0])):
            del node.decorator_list[0]
            entered.append((mark[2], mark[1], node))
        if "tests.answers" not in ast.unparse(node):
            shared.append(node)
    for exercise, kind, node in entered:
        text = re.sub(rf"\b{node.name}\b", exercise, ast.unparse(node))
        found.setdefault((exercise, kind), []).append(_with_helpers(text, shared))
    return found


def _with_helpers(text: str, shared: list[ast.stmt]) -> str:
    """The answer, after the imports and helpers that it mentions."""
    for node in reversed(shared):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.asname or alias.name for alias in node.names]
        else:
            names = re.findall(r"^(?:async def |def |class )?(\w+)", ast.unparse(node), re.M)[:1]
        if any(re.search(rf"\b{name}\b", text) for name in names):
            text = f"{ast.unparse(node)}\n\n{text}"
    return text


def _defined(cell: dict) -> str:
    return re.search(r"def (\w+)", "".join(cell["source"]))[1]


def write_class(chapter: Chapter, folder: Path, size: int) -> list[Path]:
    """Notebooks as students save them, with outputs. Every third is in Chinese."""
    answers, rng, paths = _answers(chapter), Random(1), []
    editions = {
        code: [
            json.loads(chapter.notebook(code, f).read_bytes()) for f in ("notebooks", "solutions")
        ]
        for code in ("en", "zh")
    }
    folder.mkdir(parents=True)
    for number in range(size):
        handout, solved = editions["en" if number % 3 else "zh"]
        notebook, outputs = (
            copy.deepcopy(handout),
            {c["id"]: c.get("outputs") for c in solved["cells"]},
        )
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["outputs"] = outputs[cell["id"]]
            if "exercise" in cell["metadata"].get("tags", ()):
                kind = rng.choices(list(_ODDS), list(_ODDS.values()))[0]
                if choices := answers.get((_defined(cell), kind)):
                    # No two students have the same cell, so nothing is read only once.
                    cell["source"] = f"{rng.choice(choices)}\n\ndraft_number = {rng.random()}"
        paths.append(folder / f"s{number:04}.ipynb")
        paths[-1].write_text(json.dumps(notebook), encoding="utf-8")
    return paths
