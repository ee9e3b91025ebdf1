"""`submit`: packs a learner's saved notebooks, and grades that zip as their teacher will."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import _
from helpers.base.outline import pick_names
from helpers.base.paths import course_root
from helpers.exercises.records import read_standings
from helpers.grading.grader import course_chapters, grade_one
from helpers.grading.intake.contents import Course
from helpers.grading.intake.folders import read_tree
from helpers.grading.intake.naming import backup_number, submission_name
from helpers.grading.intake.notebooks import Notebook
from helpers.grading.packing import known_keys, pack, without_keys
from helpers.grading.results import Answer, Result
from helpers.grading.sandbox import confinement
from helpers.grading.scheme import figure

_SYMBOLS = {"passed": "✓", "failed": "✗"}


def submit(
    workspace: Path,
    name: str,
    student_id: str,
    wanted: Sequence[str] = (),
    private_course: Path | None = None,
    out: Path | None = None,
) -> Path:
    name, student_id = " ".join(name.split()), " ".join(student_id.split())
    if not (name and student_id):
        raise CourseError(_("Give both your name and your student id."))
    course = Course(course_chapters(private_course))
    picked = pick_names(wanted, list(course.chapters))
    content = pack(_collect(workspace, course, picked), name, student_id)
    print(_("Running your saved notebooks from clean…"), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.zip")
        draft.write_bytes(content)
        # It is the learner's own code, so it runs unconfined where there is no sandbox.
        result = grade_one(
            draft, wanted=picked, course=private_course, sandbox=confinement.available()
        )
    standings = read_standings(workspace) | read_standings(workspace / "notebooks")
    homes = {n: home for n, home in course.homes.items() if home in (picked or [home])}
    _show(result, [name for name in homes if name in standings and standings[name].ever_passed])
    path = out or workspace
    path = path if path.suffix == ".zip" else path / f"{submission_name(name, student_id)}.zip"
    try:
        write_whole(path, content)
    except OSError as error:
        raise CourseError(_("Cannot write {path} ({cause}).", path=path, cause=error)) from None
    print(_("Hand in this file: {path}", path=path))
    return path


def _collect(workspace: Path, course: Course, picked: Sequence[str]) -> dict[str, Notebook]:
    """The notebooks that hold some of the learner's work, by their place in the workspace."""
    root = read_tree(workspace)
    folders = (workspace, workspace / "zh", workspace.parent, course_root(), Path.cwd())
    keys = known_keys(folder / ".env" for folder in folders)
    # Lessons show made-up keys. But where a learner works in notebooks/, any cell may be theirs.
    originals = [chapter.root / "notebooks" for chapter in course.chapters.values()]
    in_originals = any(
        o.is_relative_to(workspace) or workspace.is_relative_to(o) for o in originals
    )
    lessons = set() if in_originals else course.original_cells
    zipped = {id(file) for node in root.walk() if node.kind == "zip" for file in node.walk()}
    notebooks = {}
    for file in root.files():
        place = file.path.removeprefix(f"{root.path}/")
        if id(file) in zipped or not place.endswith(".ipynb") or backup_number(place):
            continue
        if file.notebook is None:
            print(_("Left out {cause}.", cause=f"{place}: {file.problem}"))
        elif _has_work(file.notebook, course, picked):
            notebooks[place] = _cleaned(place, file.notebook, lessons, keys)
    if not notebooks:
        raise CourseError(
            _(
                "No notebook in {folder} holds an answer. Save your notebooks, then submit again.",
                folder=workspace,
            )
        )
    return notebooks


def _has_work(notebook: Notebook, course: Course, picked: Sequence[str]) -> bool:
    exercises = [*course.contents(notebook).touched, *course.written(notebook)]
    return any(course.homes[name] in picked or not picked for name in exercises)


def _cleaned(place: str, notebook: Notebook, lessons: set[str], keys: list[str]) -> Notebook:
    cells = []
    for number, cell in enumerate(notebook.cells, 1):
        text = cell.text if cell.text in lessons else without_keys(cell.text, keys)
        if text != cell.text:
            print(
                _("A key in {file}, cell {cell}, was left out of the zip.", file=place, cell=number)
            )
        cells.append(replace(cell, text=text))
    return Notebook(tuple(cells))


def _show(result: Result, passed_before: list[str]) -> None:
    chapter = None
    for answer in result.answers:
        if answer.chapter is not chapter:
            chapter = answer.chapter
            print(f"\n{chapter.title}")
        print(f"  {_SYMBOLS.get(answer.mark.status, '○')} {answer.name}")
        for line in _explanation(answer, answer.name in passed_before):
            print(f"      {line}")
    answered = {a.name for a in result.answers if a.mark.status != "not_attempted"}
    if lost := ", ".join(name for name in passed_before if name not in answered):
        print(
            "\n"
            + _("These passed earlier, but have no answer now. Did you save? {names}", names=lost)
        )
    if result.total is None:
        print(f"\n{result.status}")
        return
    score = _(
        "Score to expect: {points} of {possible}, at one point for each exercise.",
        points=figure(result.total),
        possible=figure(result.possible),
    )
    print(f"\n{score}")


def _explanation(answer: Answer, passed_before: bool) -> list[str]:
    mark = answer.mark
    if mark.status != "failed":
        return []
    place = _("{file}, cell {cell}", file=mark.file.partition("/")[2], cell=mark.cell)
    if passed_before:
        place = _("It passed earlier, but fails from a clean start. See {place}.", place=place)
    return [place, mark.message, *mark.remarks]
