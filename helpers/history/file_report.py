"""Diagnose a file, writing findings as they come so that no file is too long."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.history.diagnosis import findings_in
from helpers.history.findings import Finding, summarise
from helpers.history.saved import Conversation, read_conversations

LINES_KEPT = 4_096  # A finding points a few messages back at most.


class FileDiagnosis:
    """Iterate for each finding with its conversation's number and its line; then read `totals`."""

    def __init__(self, path: Path, provider: str, model: str | None, **limits: int | None) -> None:
        self.path, self.provider, self.model, self.limits = path, provider, model, limits
        self.totals = Counter[str]()
        self.lines = [0] * LINES_KEPT
        self.latest = -1

    def __iter__(self) -> Iterator[tuple[int, int, Finding]]:
        try:
            for number, conversation in enumerate(read_conversations(self.path), 1):
                options = conversation.options | ({"model": self.model} if self.model else {})
                messages = self._noting_lines(conversation)
                for finding in findings_in(messages, self.provider, options, **self.limits):
                    self.totals[finding.severity] += 1
                    yield number, conversation.line or self._line_of(finding.index), finding
                self.totals.update(conversations=1, messages=self.latest + 1)
        except RecursionError:
            cause = _("the JSON is nested too deeply")
            raise CourseError(
                _("Cannot read {path}: {cause}.", path=self.path, cause=cause)
            ) from None

    def _noting_lines(self, conversation: Conversation) -> Iterator[Any]:
        self.latest = -1
        for line, message in conversation.messages:
            self.latest += 1
            self.lines[self.latest % LINES_KEPT] = line
            yield message

    def _line_of(self, index: int | None) -> int:
        index = self.latest if index is None else index
        oldest = max(index, self.latest - LINES_KEPT + 1)
        return self.lines[oldest % LINES_KEPT] - (oldest - index)


def write_text(diagnosis: FileDiagnosis, out: TextIO) -> None:
    for number, line, finding in diagnosis:
        place = _(
            "{path}, line {line}, conversation {number}",
            path=diagnosis.path,
            line=line,
            number=number,
        )
        out.write(f"{place}\n{finding}\n\n")
    totals = diagnosis.totals
    summary = summarise(diagnosis.provider, totals["messages"], totals["error"], totals["warning"])
    if totals["conversations"] > 1:
        out.write(_("Conversations: {count}.", count=totals["conversations"]) + "\n")
    out.write(summary + "\n")


def write_json(diagnosis: FileDiagnosis, out: TextIO) -> None:
    """One JSON object, or nothing at all if the file turns out to be broken."""
    with (
        SpooledTemporaryFile(2**20, "w+", encoding="ascii") as errors,
        SpooledTemporaryFile(2**20, "w+", encoding="ascii") as warnings,
    ):
        totals = diagnosis.totals
        for number, line, finding in diagnosis:
            row = json.dumps({"conversation": number, "line": line, **vars(finding)})
            comma = "," if totals[finding.severity] > 1 else ""
            (errors if finding.severity == "error" else warnings).write(f"{comma}\n  {row}")
        head = {"format": 1, "provider": diagnosis.provider, "ok": not totals["error"]}
        head |= {key: totals[key] for key in ("conversations", "messages")}
        out.write(json.dumps(head).removesuffix("}"))
        for name, rows in (("errors", errors), ("warnings", warnings)):
            out.write(f',\n"{name}": [')
            rows.seek(0)
            shutil.copyfileobj(rows, out)
            out.write("]")
        out.write("}\n")
