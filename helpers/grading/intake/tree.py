"""A submission's files as a tree. Zips are read in memory, and never unpacked on disk."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from helpers.base.language import _
from helpers.base.paths import STATE_FOLDER
from helpers.grading.intake.notebooks import Notebook, Unreadable, read_notebook

MB = 1 << 20
LARGEST_NOTEBOOK = 64 * MB
WORKSPACE_MARK = f"{STATE_FOLDER}/workspace.json"  # written by `start`
MANIFEST = "submission.json"
MANIFEST_FORMAT = 1
_LITTER = re.compile(r"__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|node_modules|site-packages")
_NOTEBOOK = re.compile(r".+\.(ipynb(\.json|\.txt)?|py)", re.I | re.S)


@dataclass(frozen=True)
class Claim:
    """What a learner typed into `submit`."""

    name: str
    id: str
    time: float


@dataclass
class Node:
    name: str
    path: str  # as the teacher would look for it
    time: float = 0
    children: list["Node"] = field(default_factory=list)
    kind: str = "file"  # or "folder", "zip"
    notebook: Notebook | None = None
    claim: Claim | None = None  # of a manifest, and of the folder that holds it
    problem: str = ""  # why it cannot be read
    is_workspace: bool = False

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def files(self) -> Iterator["Node"]:
        return (node for node in self.walk() if node.kind == "file" or node.problem)


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or bool(_LITTER.fullmatch(name))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.fullmatch(name))


def wanted_names(names: set[str]) -> list[str]:
    """Of a whole clone of the course, only the learner's work: never its solutions."""
    if "pyvenv.cfg" in names:
        return []
    if {"helpers", "notebooks", "pyproject.toml"} <= names:
        names = {n for n in names if n in ("notebooks", "workspace") or n.endswith(".ipynb")}
    return sorted(name for name in names if not is_litter(name))


def fill_file(node: Node, read: Callable[[int], bytes]) -> None:
    """`read(n)` gives at most n bytes, and is called only for a file that grading needs."""
    if node.name == MANIFEST:
        node.claim = _read_claim(read(MB))
    elif is_notebook(node.name):
        content = read(LARGEST_NOTEBOOK + 1)
        if len(content) > LARGEST_NOTEBOOK:
            raise Unreadable(_("it is larger than {size} MB", size=LARGEST_NOTEBOOK // MB))
        node.notebook = read_notebook(node.name, content)


def fill_folder(node: Node, children: list[Node]) -> None:
    node.children = [child for child in children if not (child.kind == "file" and child.claim)]
    node.claim = next((c.claim for c in children if c.kind == "file" and c.claim), None)


def _read_claim(content: bytes) -> Claim | None:
    """A newer release may add fields, but keeps these."""
    try:
        saved = json.loads(content)
        time = datetime.fromisoformat(saved["submitted"]).timestamp()
        return Claim(_one_line(saved["name"]), _one_line(saved["id"]), time)
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError, OSError):
        return None


def _one_line(value: object) -> str:
    return " ".join(str(value).split())[:200]
