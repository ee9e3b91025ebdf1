"""`handout`: a copy of the course for students. It holds what is listed here, and nothing else."""

import shutil
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.authoring.gradescope import Autograder, autograder_zip
from helpers.authoring.selection import publishable, writing
from helpers.base.errors import CourseError
from helpers.base.language import LANGUAGES, _
from helpers.base.outline import Chapter
from helpers.base.paths import course_root, edition
from helpers.exercises.registry import chapter_exercises
from helpers.grading.grader import course_chapters
from helpers.grading.scheme import figure, read_scheme

_README = Path(__file__).with_name("student_readme.md")
_TO_RUN = (
    *("course.py", "requirements.txt", "pyproject.toml", ".env.example", ".gitignore", "LICENSE*"),
    *(f"helpers/**/*.{kind}" for kind in ("py", "po", "html", "css")),
    "data/**/*",
)
_PAGES = ("learners", "offline-model", "providers", "diagnose", "troubleshooting")
_FOR_PEOPLE = ("notebooks/**/*.md", "wheels/*.whl", *(f"docs/**/{page}.md" for page in _PAGES))
_COURSE_FOLDERS = ("helpers", "data", "notebooks", "solutions", "docs", "wheels")

Files = dict[Path, Path]  # originals, by their place in the copy


def write_handout(
    out: Path,
    wanted: Sequence[str] = (),
    private: Path | None = None,
    autograder: Autograder | None = None,
) -> list[str]:
    """Write the copy, and any autograder beside it. Returns what to tell the teacher."""
    out = out.expanduser().resolve()
    archive = out.parent / f"{out.name}-autograder.zip"
    with writing(out):
        _require_room(out, archive if autograder else None)
    points = autograder.points if autograder else None
    scheme = read_scheme(points, wanted, course_chapters(private))
    chapters = publishable("handout", wanted, private)
    files = _matching(_TO_RUN) | dict(_lessons(chapters)) | {Path("README.md"): _README}
    with writing(out):
        _copy(files | _matching(_FOR_PEOPLE), out)
    lines = [_("Give your students this folder: {path}", path=out)]
    if autograder:
        graded = [c for c in chapters if c.name in scheme.chapters or not scheme.chapters]
        content = autograder_zip(files, [chapter.name for chapter in graded], autograder)
        with writing(archive), archive.open("xb") as file:
            file.write(content)
        worths = [scheme.worth(name) for chapter in graded for name in chapter.exercises]
        lines.append(
            _(
                "Upload this to Gradescope, and keep it from students: {path}\n"
                "Set the assignment's autograder points to {total}.",
                path=archive,
                total=figure(sum(worths, Decimal(0))),
            )
        )
    return lines


def _require_room(out: Path, archive: Path | None) -> None:
    if any(out.is_relative_to(course_root() / folder) for folder in _COURSE_FOLDERS):
        raise CourseError(_("{path} is among the course's own files. Choose another.", path=out))
    taken = [out] if out.exists() and (not out.is_dir() or any(out.iterdir())) else []
    for path in taken + ([archive] if archive and archive.exists() else []):
        raise CourseError(
            _("{path} already exists, and is left as it is. Choose another --out.", path=path)
        )


def _matching(patterns: Sequence[str]) -> Files:
    """Hidden files, such as a stray .env, match only by their full name."""
    root = course_root()
    return {
        place: file
        for pattern in patterns
        for file in sorted(root.glob(pattern))
        for place in [file.relative_to(root)]
        if file.is_file()
        and (place.name == pattern or not any(p.startswith((".", "__pyc")) for p in place.parts))
    }


def _lessons(chapters: Sequence[Chapter]) -> Iterator[tuple[Path, Path]]:
    """Notebooks, and a private chapter's checks, which become part of the student's course."""
    for chapter in chapters:
        for language in (code for code in LANGUAGES if code in chapter.titles):
            notebook = chapter.notebook(language)
            yield edition(Path("notebooks"), language) / notebook.name, notebook
        if chapter.root != course_root() and chapter_exercises(chapter):
            checks = f"ch{chapter.name}.py"
            yield Path("helpers", "exercises", "checks", checks), chapter.root / "checks" / checks


def _copy(files: Files, out: Path) -> None:
    """By way of a draft, so that a full disk leaves no half of a course to be handed out."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".draft") as draft:
        for place, original in files.items():
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, draft / place)
        for entry in list(Path(draft).iterdir()):
            entry.rename(out / entry.name)
