"""Grades a path: starts the workers, reads the submissions, and gathers the results."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.outline import Chapter, chapters, read_chapters
from helpers.base.paths import course_root
from helpers.grading.intake.contents import Course
from helpers.grading.intake.folders import read_tree
from helpers.grading.intake.layouts import Division, Share
from helpers.grading.intake.naming import Owner
from helpers.grading.intake.students import Student, gather
from helpers.grading.intake.tree import Node
from helpers.grading.reports.folder import new_seed
from helpers.grading.runner import Job, Runner
from helpers.grading.sandbox import confinement
from helpers.grading.sandbox.launchers import Launcher, WorkerError, start_launcher
from helpers.grading.scheme import Scheme, read_scheme

if TYPE_CHECKING:
    from helpers.grading.results import Gradebook, Result

_MOST_COPIES = 20  # of one chapter, by one student
Progress = Callable[[int, int], None]  # notebooks done, and in all


def grade_one(
    path: Path,
    *,
    wanted: Sequence[str] = (),
    course: Path | None = None,
    points: Path | None = None,
    seed: str | None = None,
    sandbox: bool = True,
) -> "Result":
    """Grade everything under `path` as one student's, whatever its files are called."""
    outline = course_chapters(course)
    scheme = read_scheme(points, wanted, outline)
    with workers(sandbox, [path, points, course]) as launcher:
        root = read_tree(path)
        students = gather([Share(Owner("file", root.name), root)])
        book = grade_students(students, Course(outline), scheme, seed or new_seed(), launcher)
    return book.results[0]


def course_chapters(private: Path | None) -> tuple[Chapter, ...]:
    if private and not read_chapters(private.resolve()):
        raise CourseError(
            _("{folder} has no built chapters. Run `build --course` on it first.", folder=private)
        )
    return chapters(private)


@contextmanager
def workers(sandbox: bool, private: Sequence[Path | None] = ()) -> Iterator[Launcher]:
    """Start the workers' server. `private` lists what student code must not be able to read."""
    if sandbox:
        _require_isolation([path for path in private if path])
    with closing(start_launcher(confined=sandbox)) as launcher:
        try:
            yield launcher
        except WorkerError as error:
            raise CourseError(
                _(
                    "A worker could not start or was killed, so nothing was graded.\n{cause}",
                    cause=error,
                )
            ) from None


def _require_isolation(private: list[Path]) -> None:
    if not confinement.available():
        raise CourseError(
            _(
                "This system cannot isolate student code, so nothing was graded. Grading needs "
                "64-bit Linux 5.13 or later, with Landlock on: use WSL 2 on Windows, or a Linux "
                "container on macOS. With --no-sandbox, submissions run with all of your rights."
            )
        )
    for path in [*private, course_root() / "solutions"]:
        for shared in confinement.readable_paths():
            if path.resolve().is_relative_to(shared) and path.exists():
                raise CourseError(
                    _(
                        "Student code may read {shared}, so it could read {path}. Move that.",
                        shared=shared,
                        path=path,
                    )
                )


def grade_class(
    root: Node, course: Course, scheme: Scheme, seed: str, launcher: Launcher, progress: Progress
) -> "Gradebook":
    division = Division(course)
    division.divide(root)
    book = grade_students(gather(division.shares), course, scheme, seed, launcher, progress)
    strays = [file for node in division.strays for file in node.files()]
    book.files.extend((file.path, "", _("not a submission")) for file in strays)
    return book


def grade_students(
    students: Sequence[Student],
    course: Course,
    scheme: Scheme,
    seed: str,
    launcher: Launcher,
    progress: Progress = lambda _done, _total: None,
) -> "Gradebook":
    jobs = {student: list(_jobs(student, course, scheme)) for student in students}
    every_job = [job for listed in jobs.values() for _file, job in listed]
    needed = [c for c in course.chapters.values() if any(j.chapter == c.name for j in every_job)]
    translated = any(job.language != "en" for job in every_job)
    launcher.prepare(
        {"chapters": [(str(c.root), c.name) for c in needed], "translated": translated}
    )

    # Imported only now, so that the server does its own importing in the meantime.
    from helpers.grading.judging import Judge
    from helpers.grading.marking import Script, mark_all
    from helpers.grading.results import Gradebook, result_of

    judge = Judge(needed, seed)
    launcher.prepare({"cases": judge.cases})
    scripts = {student: [Script(*pair) for pair in listed] for student, listed in jobs.items()}
    queue = [script for listed in scripts.values() for script in listed]
    mark_all(queue, Runner(launcher, scheme.limits), judge, lambda done: progress(done, len(queue)))

    answered = {
        script.job.chapter
        for script in queue
        if script.job.chapter in course.chapters_of(script.file.notebook)
        and any(mark.status != "not_attempted" for mark in script.marks.values())
    }
    seen = {c for s in students for file in s.files for c in course.chapters_of(file.notebook)}
    counted = [
        c for c in course.chapters.values() if c.name in (scheme.chapters or answered or seen)
    ]
    results = [result_of(s, scripts[s], counted, course, scheme) for s in students]
    return Gradebook(counted, results, [row for r in results for row in _fates(r, course)])


def _jobs(student: Student, course: Course, scheme: Scheme) -> Iterator[tuple[Node, Job]]:
    """A job for each chapter that a file has answers to, the newest files first."""
    copies: Counter[str] = Counter()
    for attempt in sorted(student.attempts, key=lambda attempt: attempt.order, reverse=True):
        for file in sorted(attempt.files, key=lambda file: file.time, reverse=True):
            if file.notebook is None:
                continue
            touched = course.contents(file.notebook).touched
            for chapter in dict.fromkeys(course.homes[name] for name in touched):
                copies[chapter] += 1
                if chapter in (scheme.chapters or [chapter]) and copies[chapter] <= _MOST_COPIES:
                    names = [name for name in touched if course.homes[name] == chapter]
                    yield file, Job(chapter, names, file.notebook.code, file.notebook.language)


def _fates(result: "Result", course: Course) -> Iterator[tuple[str, str, str]]:
    used = {answer.mark.file for answer in result.answers}
    for file in result.student.files:
        if file.problem:
            fate = file.problem
        elif file.path in used:
            fate = _("graded")
        elif not (chapters_in_it := course.chapters_of(file.notebook)):
            fate = _("not a notebook of this course")
        elif any(answer.chapter.name in chapters_in_it for answer in result.answers):
            fate = _("it has no answers, or another copy counts")
        else:
            fate = _("its chapter is not being graded")
        yield file.path, result.student.label, fate
