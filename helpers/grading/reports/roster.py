"""Understands the teacher's own class list: who is in each row, and where the grades go."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from unicodedata import normalize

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
# Moodle writes in the site's language: "Participant 42" or "参与者42", and "Maximum grade".
_PARTICIPANT = re.compile(r"([^\W\d]|[/:*]){3,}\s?\d+")
_MAXIMUM = re.compile(r"m[aá]x|best|макс|最高|最大|满分|최대", re.I)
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
    keys, columns = [name_key(heading) for heading in headings], _columns(headings)
    rows = {n: [*map(str.strip, row), *[""] * len(headings)] for n, row in enumerate(sheet.rows)}
    rows = {n: row for n, row in rows.items() if n > header and any(row)}
    site, scales = "", list[list[str]]()
    if moodle := _moodle_columns(sheet, header):
        site, (own_id, full_marks) = "moodle", moodle
        rows = {n: row for n, row in rows.items() if _PARTICIPANT.fullmatch(row[own_id])}
        emails = [c for c, text in enumerate(next(iter(rows.values()))) if "@" in text]
        columns["id"] = sorted({*columns["id"], *emails} - {own_id})
        columns["name"] = columns["name"] or [own_id + 1]
        columns["grade"] = columns["grade"] or [full_marks - 1]
    elif {"id", "section"} <= set(keys) and ("student" in keys or "sisloginid" in keys):
        site, own_id = "canvas", keys.index("id")
        columns["id"] = [c for c in columns["id"] if c != own_id] or [own_id]
        columns["grade"] = [c for c, text in enumerate(headings) if _ASSIGNMENT.fullmatch(text)]
        scales = [row for row in rows.values() if not row[own_id]]  # "Points Possible"
        rows = {n: row for n, row in rows.items() if row[own_id]}
    column, heading = _grade_column(path, sheet, headings, columns["grade"], rows.values(), wanted)
    maxima = [row[column] for row in scales if column < len(headings)]
    if site == "moodle" and column in columns["grade"]:
        maxima = [row[full_marks] for row in rows.values()]
    maximum = next(filter(None, map(_number, maxima)), None)
    roster = Roster(path, sheet, header, site, column, heading, maximum)
    for number, row in rows.items():
        _enrol(roster, number, row, columns)
        if site:
            roster.by_site_id[re.sub(r"^\D+", "", id_key(row[own_id]))].add(number)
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
    return people + bool(people and columns["grade"]) + bool(_moodle_columns(sheet, row))


def _moodle_columns(sheet: Sheet, header: int) -> tuple[int, int] | None:
    """In Moodle's worksheet, the columns of "Participant 42" and of "Maximum grade"."""
    headings = sheet.rows[header]
    full_marks = [c for c, text in enumerate(headings) if _MAXIMUM.search(text)]
    for row in sheet.rows[header + 1 : header + 4] if full_marks and len(headings) > 6 else ():
        for column, text in enumerate(row[: len(headings)]):
            if _PARTICIPANT.fullmatch(text.strip()):
                return column, full_marks[0]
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
    is_number = re.fullmatch(r"\d+([.,]\d+)?(E\+?\d\d?)?", text, re.I)
    return Decimal(text.replace(",", ".")) if is_number else None


def _enrol(roster: Roster, number: int, row: list[str], columns: dict[str, list[int]]) -> None:
    ids = [row[column] for column in columns["id"] if row[column]]
    names = [row[column] for column in columns["name"] if row[column]]
    names += [f"{row[last]} {row[first]}" for last in columns["last"] for first in columns["first"]]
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
    return re.sub(r"^['=\"]*0*(?=.)|(\.0+|\")$", "", normalize("NFKC", text).strip().casefold())
