"""The zip that a learner hands in: notebooks only, with no outputs and no keys."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from dotenv import dotenv_values

from helpers.grading.intake.notebooks import Cell, Notebook
from helpers.grading.intake.tree import MANIFEST, MANIFEST_FORMAT

REMOVED = "KEY-REMOVED"
_SECRET_NAME = r"(?:key|secret|token|password)"
_KEY_SHAPES = re.compile(
    r"(?<![A-Za-z\d])(?:sk-|lsv2_|gsk_|xai-|hf_|gh[pous]_|github_pat_|tvly-|AIza|AKIA)"
    r"(?=[\w-]*[\dA-Z])[\w-]{16,}|(?<![A-Za-z\d])[\da-f]{32}\.[A-Za-z\d]{16}",
    re.A,
)
# A key of no known shape, where one is plainly meant.
_KEY_PLACES = re.compile(
    rf"""(
        {_SECRET_NAME} ["']? \]? (?:\ ?:\ ?str)? \ *[=:,]\s* (?:SecretStr\()? ["']  # api_key="…"
      | (?-i:_KEY|_TOKEN|_SECRET) [=\ ]  # a line of .env, or %env
      | Bearer\ +
    ) (?=[\w.+/=-]*\d) [\w.+/=-]{{16,}}""",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)


def known_keys(env_files: Iterable[Path]) -> list[str]:
    """The learner's own keys, from the environment and every .env, longest first."""
    settings = list(os.environ.items())
    for path in env_files:
        if path.is_file() and os.access(path, os.R_OK):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            settings += [(n, v or "") for n, v in dotenv_values(stream=io.StringIO(text)).items()]
    values = {v.strip() for name, v in settings if re.search(f"{_SECRET_NAME}$", name, re.I)}
    # A placeholder such as "not-needed" or "ollama" may well be an ordinary word of an answer.
    keys = [v for v in values if len(v) >= 16 or (len(v) >= 8 and re.search(r"\d", v))]
    return sorted(keys, key=len, reverse=True)


def without_keys(text: str, keys: Iterable[str]) -> str:
    for key in keys:
        text = text.replace(key, REMOVED)
    return _KEY_PLACES.sub(rf"\1{REMOVED}", _KEY_SHAPES.sub(REMOVED, text))


def pack(notebooks: Mapping[str, Notebook], name: str, student_id: str) -> bytes:
    submitted = datetime.now(UTC).isoformat()
    manifest = {"format": MANIFEST_FORMAT, "name": name, "id": student_id, "submitted": submitted}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in {
            MANIFEST: manifest,
            **{p: _saved(n) for p, n in notebooks.items()},
        }.items():
            text = json.dumps(content, ensure_ascii=False, indent=1)
            archive.writestr(path, text.encode(errors="replace"))
    return file.getvalue()


def _saved(notebook: Notebook) -> dict[str, object]:
    """Built anew from the cells' text, so no output, attachment or widget state comes along."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [_saved_cell(cell) for cell in notebook.cells]
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}


def _saved_cell(cell: Cell) -> dict[str, object]:
    tags = [tag for tag in cell.tags if tag in ("exercise", "given", "written")]
    saved = {"cell_type": cell.kind, "metadata": {"tags": tags}, "source": cell.text}
    return {**saved, "execution_count": None, "outputs": []} if cell.kind == "code" else {**saved}
