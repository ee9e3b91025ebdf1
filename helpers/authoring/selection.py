"""The chapters that a handout or a set of decks is made from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from helpers.authoring.building import verify
from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.outline import Chapter, pick_names
from helpers.base.paths import clone_root
from helpers.grading.grader import course_chapters


def publishable(command: str, wanted: Sequence[str], private: Path | None) -> list[Chapter]:
    """The wanted chapters, or all. Their notebooks must be as `build` left them.

    That keeps out the answers of a teacher who has worked in notebooks/.
    """
    clone_root(command)
    outline = course_chapters(private)
    names = [chapter.name for chapter in outline]
    picked = [chapter for chapter in outline if chapter.name in pick_names(wanted or names, names)]
    for root in dict.fromkeys(chapter.root for chapter in picked):
        verify(root, [chapter.name for chapter in picked if chapter.root == root])
    return picked


@contextmanager
def writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CourseError(_("Cannot write {path} ({cause}).", path=out, cause=error)) from None
