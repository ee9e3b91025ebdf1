"""One page for each student, in their language."""

from pathlib import PurePosixPath

from markupsafe import Markup

from helpers.base.language import _, using_language
from helpers.grading.results import Answer, Result
from helpers.grading.scheme import figure
from helpers.views.html import page, render


def feedback_page(result: Result) -> str:
    with using_language(result.language):
        title = _("Feedback for {student}", student=result.student.label)
        chapters: dict[str, list[dict[str, object]]] = {}
        for answer in result.answers:
            if answer.points is not None:
                chapters.setdefault(answer.chapter.title, []).append(_entry(answer))
        body = render(
            "feedback.html",
            title=title,
            summary=_summary(result),
            complete=result.total is not None,
            problem=result.problem,
            # Until it is known whose work it is, nobody is shown its marks.
            chapters={} if result.student.held else chapters,
            written=[
                (name, text) for name, text in result.written.items() if not result.student.held
            ],
            written_title=_("Your written answers, which your teacher reads"),
        )
        return page(title, body)


def _summary(result: Result) -> str:
    if result.student.held:
        return _("Your teacher has to confirm whose work this is before it gets a score.")
    if result.total is None:
        return _(
            "Some or all of your work could not be graded. That is not a zero: ask your teacher."
        )
    return _(
        "{points} of {possible} points",
        points=figure(result.total),
        possible=figure(result.possible),
    )


def _entry(answer: Answer) -> dict[str, object]:
    mark, place = answer.mark, ""
    if mark.cell and mark.status != "passed":
        place = _("{file}, cell {cell}", file=PurePosixPath(mark.file).name, cell=mark.cell)
    return {
        "name": answer.name,
        "score": f"{figure(answer.points)} / {figure(answer.worth)}",
        "verdict": Markup(mark.html),
        "message": mark.message,
        "remarks": mark.remarks,
        "place": place,
        "source": mark.source[:6000] if place else "",
    }
