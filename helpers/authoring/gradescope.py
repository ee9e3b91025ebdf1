"""Gradescope: the autograder's zip, and what its `run_autograder` does with one submission."""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import _, using_language
from helpers.grading.grader import grade_one
from helpers.grading.reports.folder import new_seed
from helpers.grading.results import Answer, Result
from helpers.grading.sandbox import confinement

_SCRIPTS = Path(__file__).with_name("gradescope_scripts")
_SETTINGS, _POINTS = "settings.json", "points.toml"
_UNIX, _EXECUTABLE_FILE = 3, 0o100755 << 16


@dataclass(frozen=True)
class Autograder:
    points: Path | None = None
    require_sandbox: bool = True


def autograder_zip(course: Mapping[Path, Path], chapters: Sequence[str], how: Autograder) -> bytes:
    """The settings lie outside course/, where sandboxed code cannot read their secret."""
    settings = {"chapters": chapters, "secret": new_seed(), "require_sandbox": how.require_sandbox}
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in ("setup.sh", "run_autograder"):
            entry = ZipInfo(name)
            entry.create_system, entry.external_attr = _UNIX, _EXECUTABLE_FILE
            # Read as text, in case Git on Windows has given it line ends that bash refuses.
            archive.writestr(entry, (_SCRIPTS / name).read_text(encoding="utf-8"))
        archive.writestr(_SETTINGS, json.dumps({"format": 1, **settings}, indent=1))
        archive.writestr(_POINTS, how.points.read_bytes() if how.points else b"")
        for place, original in course.items():
            archive.write(original, f"course/{place.as_posix()}")
    return buffer.getvalue()


def run_autograder(root: Path) -> None:
    """Grade root/submission into root/results. A fault of the machine's writes no score."""
    settings = json.loads((root / "source" / _SETTINGS).read_bytes())
    if settings["require_sandbox"] and not confinement.available():
        raise CourseError(
            _(
                "This container cannot isolate student code, so nothing was graded. Download the "
                "submissions and run `grade` on them, or accept that a student could forge a "
                "score, and make the autograder again with --no-sandbox."
            )
        )
    result = grade_one(
        root / "submission",
        wanted=settings["chapters"],
        points=root / "source" / _POINTS,
        seed=_seed(settings["secret"], root / "submission"),
        sandbox=confinement.available(),
    )
    if any(answer.mark.status == "ungraded" for answer in result.answers):
        raise CourseError(result.status)
    with using_language(result.language):
        write_whole(root / "results" / "results.json", json.dumps(_results(result)).encode())


def _seed(secret: str, submission: Path) -> str:
    """A regrade meets the same cases; a resubmission cannot reuse those that feedback showed."""
    digest = hashlib.sha256(secret.encode())
    for path in sorted(submission.rglob("*")):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _results(result: Result) -> dict[str, Any]:
    tests = [_test(answer, result) for answer in result.answers]
    remarks = list(result.notes)
    if result.total is None:
        advice = _("This score is incomplete. Run `python course.py submit`, and upload its zip.")
        remarks = [result.status, advice, *remarks]
    return {
        "score": float(sum(answer.points or 0 for answer in result.answers)),
        "output": "\n".join(remarks),
        # Feedback quotes the student's own values, which must not be read as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _test(answer: Answer, result: Result) -> dict[str, Any]:
    graded = answer.points is not None
    return {
        "name": f"{answer.chapter.name[:2]} {answer.name}",
        "score": float(answer.points or 0),
        "max_score": float(answer.worth),
        "status": "passed" if graded and answer.mark.status == "passed" else "failed",
        "output": answer.feedback if graded else result.status,
        "visibility": "visible",
    }


if __name__ == "__main__":
    try:
        run_autograder(Path(sys.argv[1]))
    except CourseError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
