"""grades.csv, grades.xlsx and files.csv. Whatever a student typed stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from helpers.grading.results import Gradebook
from helpers.grading.scheme import figure

Value = str | Decimal | None
_FORMULA = re.compile(r"(?!-?[\d.,]*$)\s*[=+\-@＝＋－＠]|[\t\r]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def grade_rows(book: "Gradebook") -> list[list[Value]]:
    names = [name for chapter in book.chapters for name in chapter.exercises]
    rows: list[list[Value]] = [["student", "status", *names, "total", "id", "notes"]]
    for result in book.results:
        student = result.student
        points = [None if student.held else answer.points for answer in result.answers]
        notes = " ".join(result.notes)
        rows.append([student.label, result.status, *points, result.total, student.id, notes])
    return rows


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def to_csv(rows: Iterable[Sequence[Value]], delimiter: str = ",") -> bytes:
    """With the byte-order mark, Excel reads it as UTF-8 and shows Chinese."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: Value) -> str:
    if not isinstance(value, str):
        return figure(value)
    # Where lists are separated by semicolons, Excel starts a new cell at each, quoted or not.
    text = re.sub(r"([;\t])(?=[\s\"]*[=+\-@])", r"\1'", printable(value))
    return f"'{text}" if _FORMULA.match(text) else text


def to_xlsx(rows: Iterable[Sequence[Value]]) -> bytes:
    """Excel turns an id such as 007 in a CSV file into 7. Here it is typed as text."""
    from openpyxl import Workbook

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, printable(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.data_type = "s"
            if number == 1:
                sheet.column_dimensions[cell.column_letter].width = max(14, len(str(value)) + 2)
    sheet.freeze_panes = "B2"
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
