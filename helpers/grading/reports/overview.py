"""The class report: pass rates, who is stuck on what, mistakes, written answers and near-copies."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from helpers.base.language import N_, _
from helpers.base.outline import Chapter
from helpers.grading.intake.notebooks import defined_in, handed_out
from helpers.grading.reports.similarity import Group, near_copies
from helpers.grading.results import Answer, Gradebook, Result
from helpers.grading.scheme import figure
from helpers.views.html import page, render

_COMMONEST = 10
_LABELS = {
    "attention": N_("Needs your attention"),
    "rates": N_("Pass rate by exercise"),
    "passed": N_("passed"),
    "failed": N_("failed"),
    "not_attempted": N_("not attempted"),
    "stuck": N_("Who is stuck on what"),
    "stuck_note": N_(
        "Each student is listed under every exercise that they tried and do not pass."
    ),
    "nobody": N_("Nobody."),
    "idle": N_("No answers yet"),
    "mistakes": N_("The commonest mistakes"),
    "written": N_("Written answers"),
    "copies": N_("Near-copies"),
    "copies_note": N_(
        "A pointer for you, never a penalty: honest answers to a short exercise can be alike. "
        "Names, comments and spacing are ignored."
    ),
    "like_solution": N_("like the published solution"),
    "like_each_other": N_("like each other"),
    "none": N_("None."),
    "students": N_("Students"),
    "student": N_("Student"),
    "exercise": N_("Exercise"),
    "example": N_("One example of the feedback"),
    "total": N_("Total"),
    "unused": N_("Files that were not used"),
}
Tried = list[tuple[Result, Answer]]


def class_report(book: Gradebook, pages: Mapping[str, str], roster_notes: Sequence[str]) -> str:
    """`pages` has the path of each student's feedback page."""
    tried: dict[str, Tried] = defaultdict(list)
    for result in book.results:
        for answer in result.answers:
            if answer.points is not None and not result.student.held:
                tried[answer.name].append((result, answer))
    title = _("Class report")
    body = render(
        "class_report.html",
        title=title,
        label={key: _(text) for key, text in _LABELS.items()},
        links={student: quote(path) for student, path in pages.items()},
        summary=summary(book),
        attention=[(r.student.label, said) for r in book.results if (said := _attention(r))],
        roster_notes=roster_notes,
        rates=[
            (c.title, [_rate(name, tried[name]) for name in c.exercises]) for c in book.chapters
        ],
        stuck=[(name, who) for name, each in tried.items() if (who := _failing(each))],
        idle=[r.student.label for r in book.results if _is_idle(r)],
        mistakes=_mistakes(tried),
        written=list(_written(book)),
        copies=[group for chapter in book.chapters for group in _copies(chapter, tried)],
        totals=[(r.student.label, figure(r.total) or "—", _strip(r)) for r in book.results],
        unused=[(path, fate) for path, student, fate in book.files if not student],
    )
    return page(title, body)


def summary(book: Gradebook) -> str:
    totals = [result.total for result in book.results if result.total is not None]
    counted = _(
        "Students: {count}. Graded: {graded}. Chapters: {chapters}.",
        count=len(book.results),
        graded=len(totals),
        chapters=", ".join(chapter.name for chapter in book.chapters) or "—",
    )
    if not totals:
        return counted
    median, possible = figure(statistics.median(totals)), figure(book.results[0].possible)
    return f"{counted} {_('Median: {median} of {possible}.', median=median, possible=possible)}"


def _attention(result: Result) -> str:
    return " ".join(([result.status] if result.total is None else []) + result.notes)


def _rate(name: str, tried: Tried) -> dict[str, Any]:
    counts = Counter(answer.mark.status for _result, answer in tried)
    share = {status: 100 * counts[status] / max(len(tried), 1) for status in ("passed", "failed")}
    return {"name": name, "counts": counts, "share": share}


def _failing(tried: Tried) -> list[str]:
    return [result.student.label for result, answer in tried if answer.mark.status == "failed"]


def _is_idle(result: Result) -> bool:
    return result.total is not None and all(
        a.mark.status == "not_attempted" for a in result.answers
    )


def _strip(result: Result) -> list[tuple[str, str]]:
    known = [] if result.student.held else result.answers
    return [(a.name, "ungraded" if a.points is None else a.mark.status) for a in known]


def _mistakes(tried: dict[str, Tried]) -> list[tuple[int, str, str]]:
    kinds: dict[tuple[str, str, object], list[Answer]] = defaultdict(list)
    for name, each in tried.items():
        for _result, answer in each:
            if answer.mark.mistake:  # "name" tells one exception from another
                kinds[name, answer.mark.mistake, str(answer.mark.values.get("name"))].append(answer)
    ranked = sorted(kinds.values(), key=len, reverse=True)[:_COMMONEST]
    return [(len(a), a[0].name, _(a[0].mark.mistake, **a[0].mark.values)[:700]) for a in ranked]


def _written(book: Gradebook) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    for name in (name for chapter in book.chapters for name in chapter.written):
        yield name, [(r.student.label, r.written[name]) for r in book.results if name in r.written]


def _copies(chapter: Chapter, tried: dict[str, Tried]) -> Iterator[Group]:
    def published(folder: str) -> dict[str, str]:
        cells = [cell for notebook in handed_out(chapter, folder)[:1] for cell in notebook.cells]
        return {defined_in(c.text)[0]: c.text for c in cells if "exercise" in c.tags}

    stubs, solutions = published("notebooks"), published("solutions")
    for name in chapter.exercises:
        cells = {result.student.label: answer.mark.source for result, answer in tried[name]}
        yield from near_copies(name, cells, stubs.get(name, ""), solutions.get(name, ""))
