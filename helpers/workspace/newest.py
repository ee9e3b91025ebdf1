"""`newest`: run the lessons on the newest LangChain, and list the cells whose claims changed."""

import json
import os
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from xml.etree import ElementTree

from helpers.authoring.testing import nbval_arguments
from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.paths import clone_root
from helpers.workspace.launcher.environment import Environment, read_pins

# These move to their newest release. The rest stay pinned, so that a change has one cause.
FAMILY = re.compile(r"(?:langchain[\w-]*|langgraph[\w-]*|langsmith|openai)(?===)")
COLOURS = re.compile(r"(?:\x1b|#x1B)\[[\d;]*m")
DETAIL_LINES = 40


@dataclass(frozen=True)
class ChangedCell:
    notebook: str
    number: int  # among the code cells, from 1, as the saved notebook shows it
    heading: str
    detail: str


def changed_cells(python: Path, root: Path) -> list[ChangedCell]:
    """Run solutions/ under nbval with that interpreter."""
    arguments = nbval_arguments(root, "solutions", ("en",))
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        done = subprocess.run(
            [python, "-m", *arguments, "--color=no", f"--junitxml={report}"],
            cwd=root,
            env={**os.environ, "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode not in (0, 1) or not report.exists():
            output = (done.stdout + done.stderr)[-3000:]
            raise CourseError(_("The notebooks could not be run:\n{output}", output=output))
        cases = list(ElementTree.parse(report).iter("testcase"))
    changed = []
    for case in cases:
        for fault in (*case.findall("failure"), *case.findall("error")):
            # nbval names a cell "Cell 3", in the class "solutions.06_trimming.ipynb".
            notebook = case.attrib["classname"].replace(".", "/", 1)
            index = int(case.attrib["name"].split()[-1])
            heading = headings(root / notebook)[index]
            changed.append(ChangedCell(notebook, index + 1, heading, shorten(fault.text or "")))
    return sorted(changed, key=lambda cell: (cell.notebook, cell.number))


def headings(notebook: Path) -> list[str]:
    """For each code cell, the heading that it stands under."""
    found, heading = [], ""
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            found.append(heading)
        elif titles := re.findall(r"(?m)^#+ (.+)", "".join(cell["source"])):
            heading = titles[-1]
    return found


def shorten(detail: str) -> str:
    lines = [line for line in COLOURS.sub("", detail).splitlines()[1:] if line.strip()]
    if len(lines) > DETAIL_LINES:
        lines[DETAIL_LINES // 2 : -DETAIL_LINES // 2] = ["…"]
    return "\n".join(lines)


def try_newest() -> bool:
    """True when every claim still holds. The course's own .venv is not touched."""
    root = clone_root("newest")
    pinned = {
        match[0]: pin.split("==")[1].split()[0]
        for pin in read_pins(root)
        if (match := FAMILY.match(pin))
    }
    environment = Environment(root, root / ".venv-newest")
    environment.prepare(upgrade=list(pinned))
    sites = [str(path) for path in environment.folder.glob("[Ll]ib/**/site-packages")]
    for name, version in pinned.items():
        newest = next(iter(distributions(name=name, path=sites))).version
        print(f"{name} {version}" + (f" -> {newest}" if newest != version else ""))
    print(_("Running every lesson…"), flush=True)
    changed = changed_cells(environment.python, root)
    for cell in changed:
        print(f"\n{cell.notebook} [{cell.number}] {cell.heading}")
        print(textwrap.indent(cell.detail, "    "))
    print("\n" + _("Cells whose claims changed: {count}", count=len(changed)))
    return not changed
