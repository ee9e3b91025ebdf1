"""Runs a solution notebook, and tidies its outputs so that a rebuild makes no diff."""

import json
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, from_dict

from helpers.base.errors import CourseError
from helpers.base.outline import PRIVATE_COURSE_VARIABLE
from helpers.base.paths import course_root
from helpers.base.settings import UNATTENDED

KERNEL_ENVIRONMENT = {
    **UNATTENDED,
    "PYTHONSTARTUP": str(Path(__file__).with_name("strict_kernel.py")),
}
_CELL_SECONDS = 300
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def execute(notebook: NotebookNode, root: Path) -> NotebookNode:
    """Fill in the outputs. An error, a warning or a failing solution stops the build."""
    about = notebook.metadata.msgcourse
    label, metadata = f"{about.chapter} ({about.language})", from_dict(notebook.metadata)
    private = {PRIVATE_COURSE_VARIABLE: "" if root == course_root() else str(root)}
    with TemporaryDirectory() as scratch:
        client = NotebookClient(
            notebook,
            timeout=_CELL_SECONDS,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": scratch}},
            extra_arguments=["--log-level=ERROR"],
        )
        try:
            client.execute(env={**os.environ, **KERNEL_ENVIRONMENT, **private})
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise CourseError(f"{label}: {_COLOURS.sub('', str(error))}") from None
    notebook.metadata = metadata
    checks = {f"check({name})" for name in about.exercises}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            data.pop(_WIDGET_VIEW, None)  # dead without its kernel; the static view stays
            if output.get("name") == "stderr":
                raise CourseError(f"{label}: this cell warns:\n{cell.source}\n\n{output.text}")
            is_verdict = cell.source in checks and output.output_type == "execute_result"
            if is_verdict and not data["text/plain"].startswith("✓"):
                raise CourseError(f"{label}: a solution fails its check:\n{data['text/plain']}")
    _number_ids(notebook)
    return notebook


def _number_ids(notebook: NotebookNode) -> None:
    """Replace random ids with counted ones: equal ids stay equal, and different ones different."""
    numbers: dict[str, int] = {}

    def counted(found: re.Match[str]) -> str:
        return f"00000000-0000-4000-8000-{numbers.setdefault(found[0], len(numbers) + 1):012}"

    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = from_dict(json.loads(_UUID.sub(counted, json.dumps(cell.outputs))))
