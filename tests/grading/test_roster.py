import csv
import io
from decimal import Decimal
from types import SimpleNamespace

import pytest
from openpyxl import Workbook, load_workbook

from helpers.base.errors import CourseError
from helpers.grading.intake.naming import Owner
from helpers.grading.intake.students import Student
from helpers.grading.reports.matching import fill_roster
from helpers.grading.reports.roster import read_roster
from helpers.grading.reports.sheets import read_sheets

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Homework (55)
    Points Possible,,,,,10.00
"Lin, Mei",101,007,mei,A,
"Osman, Omar",102,008,omar,A,
"Rao, Priya",103,009,priya,A,
"""
MOODLE = """标识,全名,电子邮件地址,状态,成绩,最高成绩,成绩可以更改,最后修改
参与者41,王芳,wf@example.org,已提交,,100.00,是,-
参与者42,李明,lm@example.org,已提交,,100.00,是,-
"""
SHEET = "序号,学号,姓名,班级\n1,0020301,王芳,一班\n2,0020302,李明,一班\n3,0020303,李明,二班\n"


def fill(tmp_path, content, totals, column=None):
    (tmp_path / "roster").write_bytes(content)
    results = [
        SimpleNamespace(
            student=Student(owner, [], owner.name),
            total=total and Decimal(total),
            possible=Decimal(5),
        )
        for owner, total in totals.items()
    ]
    filled, notes = fill_roster(
        read_roster(tmp_path / "roster", column), SimpleNamespace(results=results)
    )
    return filled, " ".join(notes)


def last_column(filled, delimiter=",", column=-1):
    rows = csv.reader(io.StringIO(filled.decode("utf-8-sig")), delimiter=delimiter)
    return [row[column] for row in rows if row]


def test_canvas_is_filled_by_its_own_ids_and_scaled(tmp_path):
    totals = {
        Owner("canvas", "linmei", "101"): "4",
        Owner("canvas", "osmanomar", "102"): None,
        Owner("canvas", "x", "9"): "1",
    }
    filled, notes = fill(tmp_path, CANVAS.encode(), totals)
    assert last_column(filled) == ["Homework (55)", "10.00", "8", "", ""]
    assert "no submission: Rao, Priya 009." in notes
    assert "one row of the roster: x." in notes
    assert "blank on the roster: osmanomar." in notes


def test_existing_grades_are_overwritten_only_when_asked(tmp_path):
    content, totals = CANVAS.replace("mei,A,", "mei,A,3").encode(), {Owner("folder", "mei"): "4"}
    assert last_column(fill(tmp_path, content, totals)[0], column=5)[2] == "3"
    assert last_column(fill(tmp_path, content, totals)[0])[:3] == ["LangChain messages", "", "4"]
    assert last_column(fill(tmp_path, content, totals, "homework")[0])[2] == "8"


@pytest.mark.parametrize(
    "header",
    [
        MOODLE.splitlines()[0],
        "ID,Vollständiger Name,E-Mail,Status,Bewertung,Bestwertung,Änderbar,Zuletzt",
    ],
)
def test_moodle_is_filled_in_any_language(tmp_path, header):
    content = "\n".join([header, *MOODLE.splitlines()[1:]]).encode("utf-8-sig")
    filled, _notes = fill(tmp_path, content, {Owner("moodle", "someone", "42"): "4"})
    assert last_column(filled, column=4)[1:] == ["", "80"]


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8", ","), ("gbk", ","), ("utf-16", "\t"), ("utf-8-sig", ";")]
)
def test_a_spreadsheet_as_it_is_saved(tmp_path, encoding, delimiter):
    content = (
        f"期末名单\n\n{SHEET}".replace(",", delimiter).replace("0020303", "20303").encode(encoding)
    )
    totals = {
        Owner("file", "王芳"): "5",
        Owner("number", "李明", "0020303"): "2",
        Owner("file", "李明"): "1",
    }
    filled, notes = fill(tmp_path, content, totals)
    assert last_column(filled, delimiter)[1:] == ["LangChain messages", "5", "", "2"]
    assert "one row of the roster: 李明." in notes


def test_a_mistyped_id_gives_nobody_else_the_grade(tmp_path):
    filled, _notes = fill(tmp_path, SHEET.encode(), {Owner("typed", "王芳", "0020302"): "5"})
    assert last_column(filled)[1:] == ["", "", ""]


def test_a_workbook_keeps_its_formulas(tmp_path):
    workbook, file = Workbook(), io.BytesIO()
    for row in (["Student ID", "Name", "Score", "Double"], [7, "Mei", None, "=C2*2"]):
        workbook.active.append(row)
    workbook.save(file)
    filled, _notes = fill(tmp_path, file.getvalue(), {Owner("typed", "Mei", "007"): "4.5"})
    assert list(load_workbook(io.BytesIO(filled)).active.values)[1] == (7, "Mei", 4.5, "=C2*2")


@pytest.mark.parametrize(
    ("content", "says"),
    [(b"a,b\n1,2", "needs a heading"), (b"PK junk", "Cannot read"), (b"", "needs a heading")],
)
def test_an_unusable_roster_says_why(tmp_path, content, says):
    with pytest.raises(CourseError, match=says):
        fill(tmp_path, content, {})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("José", "cp1252"),
        ("Müller", "cp1252"),
        ("Ñúñez", "cp1252"),
        ("王芳", "gbk"),
        ("刘喆 李明", "gbk"),
    ],
)
def test_one_name_in_a_code_page_is_read_rightly(tmp_path, name, encoding):
    (tmp_path / "one.csv").write_bytes(f"ID,Name\r\n1,{name}\r\n".encode(encoding))
    assert read_sheets(tmp_path / "one.csv")[0].rows[1] == ["1", name]
