"""Understands the teacher's own class list: who is in each row, and where the grades go."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.grading.intake.naming import name_key
from helpers.grading.reports.sheets import Sheet, read_sheets

# Headings, as `name_key` gives them.
_HEADINGS = {
    "id": r"(student|user|sisuser|sislogin|login)?id(number)?|student(no|number)|username|login|"
    r"e?mail(address)?|identifier|学号|学号工号|工号|学生学号|学籍号|账号|用户名|电子邮件(地址)?|邮箱|标识符?",
    "name": r"(student|full)?name|student|姓名|学生(姓名)?|全名",
    "first": r"(first|given)name|名|名字",
    "last": r"(last|family|sur)name|姓|姓氏",
    "grade": r"grade|score|points|marks?|total|成绩|分数|得分|评分|总分",
}
_PARTICIPANT = re.compile(r"[^\W\d]+[^\d]*?(\d+)")  # Moodle's "Participant 42", in any language
_ASSIGNMENT = re.compile(r".+ \(\d+\)")  # Canvas
_NEW_COLUMN = "LangChain messages"
Rows = dict[str, set[int]]


@dataclass(frozen=True)
class Roster:
    path: Path
    sheet: Sheet
    header: int
    site: str  # "canvas", "moodle" or ""
    column: int
    heading: str
    maximum: Decimal | None  # what the site takes as full marks
    people: dict[int, str] = field(default_factory=dict)  # by row, as listed in notes
    by_site_id: Rows = field(default_factory=lambda: defaultdict(set))
    by_id: Rows = field(default_factory=lambda: defaultdict(set))
    by_name: Rows = field(default_factory=lambda: defaultdict(set))


def read_roster(path: Path, wanted: str | None) -> Roster:
    readings = [(s, n) for s in read_sheets(path) for n in range(min(len(s.rows), 30))]
    found = max(readings, key=lambda reading: _promise(*reading), default=None)
    if found is None or not _promise(*found):
        raise CourseError(
            _(
                "{path} needs a heading such as `ID`, `Name`, `学号` or `姓名` above its students.",
                path=path,
            )
        )
    sheet, header = found
    headings = [heading.strip() for heading in sheet.rows[header]]
    columns = _columns(headings)
    rows = {n: [*map(str.strip, row), *[""] * len(headings)] for n, row in enumerate(sheet.rows)}
    rows = {n: row for n, row in rows.items() if n > header and any(row)}
    site, possible = "", None
    if (moodle_grade := _moodle_grade_column(sheet, header)) is not None:
        site, columns["name"], columns["grade"] = "moodle", [1], [moodle_grade]
        columns["id"] = [c for c in range(2, moodle_grade) if c in columns["id"] or c < 4]
    elif headings[:2] == ["Student", "ID"] and "Section" in headings:
        site = "canvas"
        columns["id"].remove(1)
        columns["grade"] = [c for c, text in enumerate(headings) if _ASSIGNMENT.fullmatch(text)]
        possible = next((row for row in rows.values() if row[0] == "Points Possible"), None)
        rows = {n: row for n, row in rows.items() if row[1]}
    column, heading = _grade_column(path, sheet, headings, columns["grade"], rows.values(), wanted)
    if site == "moodle" and column == moodle_grade:
        maximum = _number(next(iter(rows.values()))[column + 1])
    else:
        maximum = _number(possible[column]) if possible else None
    roster = Roster(path, sheet, header, site, column, heading, maximum)
    for number, row in rows.items():
        _enrol(roster, number, row, columns)
    return roster


def _columns(headings: list[str]) -> dict[str, list[int]]:
    keys = [name_key(heading) for heading in headings]
    return {
        role: [column for column, key in enumerate(keys) if re.fullmatch(pattern, key)]
        for role, pattern in _HEADINGS.items()
    }


def _promise(sheet: Sheet, row: int) -> int:
    """How much a row looks like the headings."""
    columns = _columns(sheet.rows[row])
    people = sum(len(found) for role, found in columns.items() if role != "grade")
    return (
        people
        + bool(people and columns["grade"])
        + 9 * (_moodle_grade_column(sheet, row) is not None)
    )


def _moodle_grade_column(sheet: Sheet, header: int) -> int | None:
    """Its headings are in the site's language, but "Grade" always precedes "Maximum grade"."""
    rows = [row for row in sheet.rows[header + 1 : header + 6] if any(row)]
    if not rows or len(sheet.rows[header]) < 7 or _PARTICIPANT.fullmatch(sheet.rows[header][0]):
        return None
    if not all(_PARTICIPANT.fullmatch(row[0].strip()) and len(row) > 6 for row in rows):
        return None
    for column in range(min(map(len, rows)) - 1, 3, -1):
        values = {row[column].strip() for row in rows}
        if len(values) == 1 and re.fullmatch(r"\d+([.,]\d+)?", values.pop()):
            moodle_like = re.search(r"max|最高|最大|满分|best", sheet.rows[header][column], re.I)
            return column - 1 if moodle_like or re.search(r"\d[.,]\d\d", rows[0][column]) else None
    return None


def _grade_column(
    path: Path,
    sheet: Sheet,
    headings: list[str],
    candidates: list[int],
    rows: Iterable[list[str]],
    wanted: str | None,
) -> tuple[int, str]:
    """The column that was asked for, or the one empty grade column, or else a new one."""
    if wanted:
        key = name_key(wanted)
        candidates = [
            column
            for column, text in enumerate(headings)
            if key in (name_key(text), name_key(re.sub(r" \(\d+\)$", "", text)))
        ]
        if len(candidates) > 1:
            raise CourseError(
                _("{path} has several columns called {name}.", path=path, name=wanted)
            )
    elif len(candidates) != 1 or any(row[candidates[0]] not in ("", "-") for row in rows):
        candidates = []
    if candidates:
        return candidates[0], headings[candidates[0]]
    width = max(n + 1 for row in sheet.rows for n, text in enumerate(row) if text.strip())
    return width, wanted or _NEW_COLUMN


def _number(text: str) -> Decimal | None:
    is_number = re.fullmatch(r"\d+([.,]\d+)?", text)
    return Decimal(text.replace(",", ".")) or None if is_number else None


def _enrol(roster: Roster, number: int, row: list[str], columns: dict[str, list[int]]) -> None:
    ids = [row[column] for column in columns["id"] if row[column]]
    names = [row[column] for column in columns["name"] if row[column]]
    names += [f"{row[last]} {row[first]}" for last in columns["last"] for first in columns["first"]]
    if roster.site:
        site_id = re.sub(r"\D", "", row[roster.site == "canvas"])
        roster.by_site_id[site_id].add(number)
    for text in ids:
        for form in {text, text.partition("@")[0]}:
            roster.by_id[id_key(form)].add(number)
    for name in names:
        words = name.replace(",", " ").split()
        for turn in range(len(words)):  # "Lin, Mei", "Mei Lin" and Canvas's "linmei"
            roster.by_name[name_key("".join(words[turn:] + words[:turn]))].add(number)
    if label := " ".join([*names[:1], *ids[:1]]).strip():
        roster.people[number] = label


def id_key(text: str) -> str:
    """A spreadsheet may have dropped the zeros in front, or added `.0` or a quote."""
    return re.sub(r"^['=\"]*0*(?=.)|(\.0+|\")$", "", text.strip().casefold())
