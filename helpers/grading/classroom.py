"""`grade`: a class's download in; grades, feedback and a report out."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.grading.grader import Progress, course_chapters, grade_class, workers
from helpers.grading.intake.contents import Course
from helpers.grading.intake.folders import read_tree
from helpers.grading.intake.naming import file_name
from helpers.grading.intake.tree import is_zip
from helpers.grading.reports.folder import publish, saved_seed
from helpers.grading.scheme import read_scheme

if TYPE_CHECKING:
    from helpers.grading.reports.roster import Roster
    from helpers.grading.results import Gradebook


def grade(
    path: Path,
    out: Path,
    *,
    wanted: Sequence[str] = (),
    course: Path | None = None,
    points: Path | None = None,
    roster: Path | None = None,
    column: str | None = None,
    sandbox: bool = True,
) -> "Gradebook":
    outline = course_chapters(course)
    scheme = read_scheme(points, wanted, outline)
    with workers(sandbox, [path, out, course, points, roster]) as launcher:
        root = read_tree(path, leave_out=out)
        if root.problem and (is_zip(root.name) or root.kind == "folder"):
            raise CourseError(_("Refused {path}: {cause}.", path=path, cause=root.problem))
        if not any(root.files()):
            raise CourseError(_("There is nothing to grade in {path}.", path=path))
        class_list = _read_roster(roster, column) if roster else None
        seed = saved_seed(out)
        with _progress_bar() as progress:
            book = grade_class(root, Course(outline), scheme, seed, launcher, progress)
    _write(book, out, class_list)
    return book


def _read_roster(path: Path, column: str | None) -> "Roster":
    from helpers.grading.reports.roster import read_roster

    return read_roster(path, column)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    label = progress.TextColumn(_("Notebooks"))
    with progress.Progress(
        label, *columns, console=Console(file=sys.stderr), refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _write(book: "Gradebook", out: Path, roster: "Roster | None") -> None:
    from helpers.grading.reports import feedback, overview, tables
    from helpers.grading.reports.matching import fill_roster

    pages, notes = _page_names(book), list[str]()

    def files() -> Iterator[tuple[str, bytes]]:
        if roster:
            content, said = fill_roster(roster, book)
            name = f"roster-filled{'.xlsx' if content.startswith(b'PK') else '.csv'}"
            notes.extend([*said, _("Upload {path}.", path=name)])
            yield name, content
        for result in book.results:
            yield (
                pages[result.student.label],
                feedback.feedback_page(result).encode(errors="replace"),
            )
        yield "report.html", overview.class_report(book, pages, notes).encode(errors="replace")
        yield "files.csv", tables.to_csv([("file", "student", "outcome"), *book.files])
        yield "grades.xlsx", tables.to_xlsx(tables.grade_rows(book))
        yield "grades.csv", tables.to_csv(tables.grade_rows(book))

    publish(out, files())
    ungraded = [f"{r.student.label}: {r.status}" for r in book.results if r.total is None]
    for line in (overview.summary(book), *ungraded, *notes):
        print(tables.printable(line))  # A file's name must not steer the terminal.
    print(
        _(
            "Open {report}. The grades are in {grades}.",
            report=out / "report.html",
            grades=out / "grades.csv",
        )
    )


def _page_names(book: "Gradebook") -> dict[str, str]:
    pages, taken = {}, set[str]()
    for number, result in enumerate(book.results):
        name = file_name(result.student.label)
        while name.casefold() in taken:
            name = f"{name}-{number}"
        taken.add(name.casefold())
        pages[result.student.label] = f"feedback/{name}.html"
    return pages
