"""Each student's result: which of their answers counts, and what could not be graded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from helpers.base.language import _, get_language, using_language
from helpers.base.outline import Chapter
from helpers.grading.intake.contents import Course
from helpers.grading.intake.naming import backup_number
from helpers.grading.intake.students import Attempt, Student
from helpers.grading.intake.tree import Node, is_notebook, is_zip
from helpers.grading.judging import Mark
from helpers.grading.marking import Script
from helpers.grading.scheme import Scheme

_MERIT = {"failed": 0, "ungraded": 1, "passed": 2}


@dataclass(frozen=True)
class Answer:
    name: str
    chapter: Chapter
    worth: Decimal
    points: Decimal | None  # None when it could not be graded
    mark: Mark

    @property
    def feedback(self) -> str:
        """As plain text, in the language of the student's notebook."""
        return "\n".join([self.mark.text, *self.mark.remarks])


@dataclass(frozen=True)
class Result:
    student: Student
    language: str
    answers: list[Answer]
    problem: str  # why some or all of it could not be graded
    notes: list[str]
    written: dict[str, str]

    @property
    def total(self) -> Decimal | None:
        if self.problem or self.student.held:
            return None
        return sum((answer.points or Decimal(0) for answer in self.answers), Decimal(0))

    @property
    def possible(self) -> Decimal:
        return sum((answer.worth for answer in self.answers), Decimal(0))

    @property
    def status(self) -> str:
        if self.student.held:
            return _("held for review: {cause}", cause=self.student.held)
        return (
            _("could not be graded: {cause}", cause=self.problem) if self.problem else _("graded")
        )


@dataclass(frozen=True)
class Gradebook:
    chapters: list[Chapter]
    results: list[Result]
    files: list[tuple[str, str, str]]  # every file's path, its student, and what became of it


def result_of(
    student: Student,
    scripts: Sequence[Script],
    chapters: Sequence[Chapter],
    course: Course,
    scheme: Scheme,
) -> Result:
    attempts = {id(file): attempt for attempt in student.attempts for file in attempt.files}
    notebooks = [f for f in student.files if course.chapters_of(f.notebook)]
    chosen = _choose(scripts, attempts, course)
    languages = Counter(script.job.language for script in chosen.values())
    languages = languages or Counter(f.notebook.language for f in notebooks if f.notebook)
    language = max(
        languages,
        key=lambda code: (languages[code], code == get_language()),
        default=get_language(),
    )
    answers, causes = [], []
    for chapter in chapters:
        answered = [chosen[name] for name in chapter.exercises if name in chosen]
        cause = _obstacle(student, chapter, answered, bool(notebooks), attempts, course)
        causes.append(cause)
        for name in chapter.exercises:
            with using_language(language):
                mark = chosen[name].marks[name] if name in chosen else _not_attempted(name)
            worth = scheme.worth(name)
            points = None if cause else worth * (mark.status == "passed")
            if mark.status == "ungraded":
                causes.append(_("the machine was too busy to run {name}; grade again", name=name))
                points = None
            answers.append(Answer(name, chapter, worth, points, mark))
    problem = "; ".join(filter(None, dict.fromkeys(causes)))
    if not chapters:
        problem = _nothing_usable(student)
    written: dict[str, str] = {}
    for file in sorted(notebooks, key=lambda file: _recency(file, attempts)):
        written |= course.written(file.notebook) if file.notebook else {}
    notes = [*student.notes, *_notes(student, scripts, chapters, problem, course)]
    return Result(student, language, answers, problem, notes, written)


def _not_attempted(name: str) -> Mark:
    message = _(
        "No answer was found. Your saved notebook needs a function with exactly this name, "
        "with the line `raise NotImplementedError` taken out."
    )
    return Mark("not_attempted", message, f"○ {name}: {message}")


def _recency(file: Node, attempts: dict[int, Attempt]) -> tuple[bool, tuple[int, float], int]:
    return (not backup_number(file.name), attempts[id(file)].order, backup_number(file.name))


def _choose(
    scripts: Sequence[Script], attempts: dict[int, Attempt], course: Course
) -> dict[str, Script]:
    """For each exercise, the latest attempt that answers it; of that attempt's copies, the best."""

    def rank(script: Script, name: str) -> tuple[object, ...]:
        at_home = script.job.chapter in course.chapters_of(script.file.notebook)
        return (at_home, _recency(script.file, attempts), _MERIT[script.marks[name].status])

    chosen: dict[str, Script] = {}
    for script in scripts:
        for name, mark in script.marks.items():
            if mark.status in _MERIT and (
                name not in chosen or rank(script, name) > rank(chosen[name], name)
            ):
                chosen[name] = script
    return chosen


def _obstacle(
    student: Student,
    chapter: Chapter,
    answered: list[Script],
    has_notebooks: bool,
    attempts: dict[int, Attempt],
    course: Course,
) -> str:
    """Why a chapter's points are unknown: a file that may hold newer answers is unreadable."""
    if not has_notebooks:
        return _nothing_usable(student)
    in_workspace = any(node.is_workspace for share in student.shares for node in share.walk())
    newest = max((attempts[id(script.file)].order for script in answered), default=None)
    for file in student.files:
        if not file.problem or backup_number(file.name):
            continue
        named = [name for name in course.chapters if name in file.name]
        unknown = not named and not in_workspace and (is_notebook(file.name) or is_zip(file.name))
        later = newest is None or attempts[id(file)].order > newest
        if later and (chapter.name in named or unknown):
            return f"{file.name}: {file.problem}"
    return ""


def _nothing_usable(student: Student) -> str:
    causes = [f"{file.name}: {file.problem}" for file in student.files if file.problem]
    names = ", ".join(file.name for file in student.files[:3]) or student.shares[0].name
    return "; ".join(causes[:3]) or _(
        "no notebook of this course was found in {names}", names=names
    )


def _notes(
    student: Student,
    scripts: Sequence[Script],
    chapters: Sequence[Chapter],
    problem: str,
    course: Course,
) -> list[str]:
    notes = []
    handed_in = {name for file in student.files for name in course.chapters_of(file.notebook)}
    for chapter in chapters:
        files = [
            script.file.name
            for script in scripts
            if script.job.chapter == chapter.name in course.chapters_of(script.file.notebook)
            and any(mark.status in _MERIT for mark in script.marks.values())
        ]
        if len(files) > 1:
            notes.append(
                _(
                    "{count} attempts at {chapter}: the latest answer to each exercise counts, "
                    "or the best of those handed in together.",
                    count=len(files),
                    chapter=chapter.name,
                )
            )
        if chapter.name not in handed_in and not problem:
            notes.append(_("{chapter} was not handed in.", chapter=chapter.name))
    unread = [f"{file.name}: {file.problem}" for file in student.files if file.problem]
    return notes + [_("Left out {cause}.", cause=c) for c in unread[:5] if c not in problem]
