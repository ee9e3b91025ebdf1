"""A roster file as rows of text, and the same file again with some cells filled in."""

import csv
import io
import json
import re
import zipfile
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.grading.reports.tables import Value, to_csv
from helpers.grading.scheme import figure

LARGEST = 20 << 20
_DELIMITERS = ",;\t|"
Edits = dict[tuple[int, int], Value]  # by row and column, from 0


@dataclass(frozen=True)
class TextSheet:
    rows: list[list[str]]
    delimiter: str

    def filled(self, edits: Edits) -> bytes:
        rows: list[list[Value]] = [list(row) for row in self.rows]
        for (row, column), value in edits.items():
            rows[row] += [""] * (column + 1 - len(rows[row]))
            if isinstance(value, Decimal) and self.delimiter == ";":  # where 0.5 is written 0,5
                value = figure(value).replace(".", ",")
            rows[row][column] = value
        width = 1 + max(column for _row, column in edits)
        return to_csv(
            ([*row, *[""] * (width - len(row))] if row else row for row in rows), self.delimiter
        )


@dataclass(frozen=True)
class ExcelSheet:
    rows: list[list[str]]
    sheet: Any

    def filled(self, edits: Edits) -> bytes:
        for (row, column), value in edits.items():
            self.sheet.cell(row + 1, column + 1).value = value
        file = io.BytesIO()
        self.sheet.parent.save(file)
        return file.getvalue()


Sheet = TextSheet | ExcelSheet


def read_sheets(path: Path) -> list[Sheet]:
    """Each way to read the file: a workbook's sheets, or a text file under each delimiter."""
    try:
        if path.stat().st_size > LARGEST:
            raise ValueError(_("it is larger than {size} MB", size=LARGEST >> 20))
        content = path.read_bytes()
        return _excel(content) if content.startswith(b"PK") else _text(content)
    except (OSError, ValueError, LookupError, SyntaxError, zipfile.BadZipFile, csv.Error) as error:
        raise CourseError(
            _(
                "Cannot read the roster {path} ({cause}). Save it as CSV or xlsx.",
                path=path,
                cause=error,
            )
        ) from None


def _decoded(content: bytes) -> str:
    """Excel's plain "CSV" is in the system's code page, which the file does not name."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        # Two Chinese characters are four high bytes in a row, which no Western name is.
        return content.decode("gb18030" if re.search(rb"[\x81-\xfe]{4}", content) else "cp1252")


def _text(content: bytes) -> list[Sheet]:
    if "\0" in (text := _decoded(content)):
        raise ValueError(_("it is not text"))
    text = re.sub(r"\Asep=.\r?\n", "", text)
    return [
        TextSheet(list(csv.reader(io.StringIO(text, newline=""), delimiter=d)), d)
        for d in _DELIMITERS
    ]


def _excel(content: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    if (
        sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        > 5 * LARGEST
    ):
        raise ValueError(_("it is larger than {size} MB", size=LARGEST >> 20))
    # Read twice: formulas are kept in the file, and their values are used for matching.
    shown, kept = (load_workbook(io.BytesIO(content), data_only=only) for only in (True, False))
    return [
        ExcelSheet(_used_rows(sheet), kept[sheet.title])
        for sheet in shown.worksheets
        if sheet.sheet_state == "visible"
    ]


def _used_rows(sheet: Any) -> list[list[str]]:
    """Formatting can make a sheet claim a million rows; no roster has more than these."""
    cells = sheet.iter_rows(max_row=min(sheet.max_row, 20_000), max_col=min(sheet.max_column, 500))
    return [[_shown(cell) for cell in row] for row in cells]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and value == int(value):
        padded = re.fullmatch(r"0+", cell.number_format)
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value)
