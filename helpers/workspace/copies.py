"""The learner's copies of the notebooks. Nothing that they typed or ran is ever overwritten."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock

from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import LANGUAGES, _
from helpers.base.outline import chapters, pick_names
from helpers.base.paths import STATE_FOLDER, course_root, edition
from helpers.workspace.state import State, has_launcher, read_state, write_state

# What an editor rewrites when it merely opens and saves a notebook.
EDITOR_KEYS = {"kernelspec", "language_info", "trusted"}


@dataclass(frozen=True)
class Update:
    refreshed: list[Path]  # untouched, so replaced by the course's new version
    held_back: list[Path]  # the course has a new version, but these hold the learner's work


def fingerprint(path: Path) -> str:
    """A hash of all that a learner could lose. That includes outputs: real replies cost money."""
    content = path.read_bytes().replace(b"\r\n", b"\n")
    try:
        notebook = json.loads(content)
        for part in (notebook, *notebook["cells"]):
            part["metadata"] = {k: v for k, v in part["metadata"].items() if k not in EDITOR_KEYS}
            part["source"] = "".join(part.get("source", ""))
        content = json.dumps(notebook, sort_keys=True).encode()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass  # A Markdown page, or a damaged notebook: its bytes are all there is to compare.
    return hashlib.sha256(content).hexdigest()


def originals() -> dict[Path, Path]:
    """The course's own files, by their place in a workspace."""
    notebooks = course_root() / "notebooks"
    files = {
        page.relative_to(notebooks): page
        for language in LANGUAGES
        for page in sorted(edition(notebooks, language).glob("*.md"))
    }
    # In a clone, the learner makes .env beside course.py instead.
    if not has_launcher():
        files[Path(".env.example")] = course_root() / ".env.example"
    for chapter in chapters():
        for notebook in map(chapter.notebook, LANGUAGES):
            files[notebook.relative_to(chapter.root / "notebooks")] = notebook
    return {place: file for place, file in files.items() if file.is_file()}


def chapter_place(name: str, language: str) -> Path:
    chapter = next(chapter for chapter in chapters() if chapter.name == name)
    return chapter.notebook(language).relative_to(chapter.root / "notebooks")


def first_chapter(language: str) -> Path:
    if not chapters():
        raise CourseError(
            _(
                "There are no lessons in {folder}. Get the course again.",
                folder=course_root() / "notebooks",
            )
        )
    return chapter_place(chapters()[0].name, language)


@contextmanager
def changing(workspace: Path) -> Iterator[State]:
    """Let one command at a time change the workspace."""
    if any(workspace.is_relative_to(course_root() / own) for own in ("notebooks", "solutions")):
        raise CourseError(
            _("{folder} holds the course's originals. Choose another with --dir.", folder=workspace)
        )
    try:
        (workspace / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        with FileLock(workspace / STATE_FOLDER / "copies.lock"):
            yield read_state(workspace)
    except OSError as error:
        raise CourseError(
            _(
                "Cannot write in {folder} ({cause}). Choose another folder with --dir.",
                folder=workspace,
                cause=error,
            )
        ) from error


def update_copies(workspace: Path, language: str) -> Update:
    """Copy what is missing, refresh what is untouched, and remember the language."""
    refreshed, held_back = [], []
    with changing(workspace) as state:
        copies = dict(state.copies)
        for place, original in originals().items():
            copy, newest = workspace / place, fingerprint(original)
            handed_out = copies.get(place.as_posix())
            if not copy.exists():
                write_whole(copy, original.read_bytes())
            elif handed_out != newest and (current := fingerprint(copy)) != newest:
                if current != handed_out:
                    held_back.append(place)
                    continue
                write_whole(copy, original.read_bytes())
                refreshed.append(place)
            copies[place.as_posix()] = newest
        write_state(workspace, State(language, copies))
    return Update(refreshed, held_back)


def reset_chapters(
    workspace: Path, wanted: Sequence[str], language: str
) -> dict[Path, Path | None]:
    """Bring fresh copies. Returns each one, with the file that now holds the learner's version."""
    names = pick_names(wanted, [chapter.name for chapter in chapters()])
    kept: dict[Path, Path | None] = {}
    with changing(workspace) as state:
        copies = dict(state.copies)
        for name in names:
            place = chapter_place(name, language)
            copy, original = workspace / place, originals()[place]
            newest = copies[place.as_posix()] = fingerprint(original)
            differs = copy.exists() and fingerprint(copy) != newest
            kept[copy] = copy.rename(unused_name(copy)) if differs else None
            write_whole(copy, original.read_bytes())
        write_state(workspace, State(state.language or language, copies))
    return kept


def unused_name(copy: Path) -> Path:
    names = (copy.with_suffix(f".old-{number}{copy.suffix}") for number in count(1))
    return next(name for name in names if not name.exists())
