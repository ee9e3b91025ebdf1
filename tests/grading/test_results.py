"""Attempts, ungradable work, and what `grade` writes."""

import json

import pytest
from openpyxl import load_workbook

from helpers.base.errors import CourseError
from helpers.base.outline import chapters
from helpers.exercises.engine import grading_cases, study_cases
from helpers.exercises.registry import chapter_exercises
from helpers.grading import classroom
from helpers.grading.grader import grade_one
from helpers.grading.reports import overview
from helpers.grading.reports.similarity import near_copies
from helpers.grading.scheme import read_scheme
from tests.grading.kit import (
    CHAPTER,
    PROMPT,
    RIGHT,
    SANDBOX,
    STUBS,
    WRONG,
    notebook,
    points,
    signed,
    table,
    write,
    zipped,
)

OWN, BACKUP = f"{CHAPTER}.ipynb", f"{CHAPTER}.old-1.ipynb"
UNTOUCHED, FLAWED = notebook(answers=STUBS), notebook(doubled=WRONG)
HOSTILE = '=HYPERLINK("x")<script>alert(1)</script>'


def home(name, files):
    files = {".msgcourse/workspace.json": b"", **files}
    return {f"{name}/workspace/{path}": content for path, content in files.items()}


@pytest.fixture(scope="module")
def graded(grade_files, course, tmp_path_factory):
    exercise = chapter_exercises(chapters(course)[-1])["doubled"]
    memorised = {case["n"]: 2 * case["n"] for case in study_cases(exercise)}
    files = {
        "resent_1_901_a.ipynb": notebook(),
        "resent_1_1002_a.ipynb": notebook(doubled=WRONG, shouted=STUBS["shouted"]),
        "damaged_2_903_a.ipynb": notebook(),
        "damaged_2_904_a.ipynb": notebook()[:200],
        "essay_3_905_a.docx": b"x",
        "first.zip": signed("Twice", "007", FLAWED, day=2),
        "second.zip": signed("Twice", "007", day=1),
        "one.zip": signed("Mei", "8"),
        "other.zip": signed("Omar", "8"),
        "hostile.zip": signed(
            HOSTILE,
            "-1+1",
            notebook(doubled=f"def doubled(n): return {HOSTILE!r}", reason=PROMPT + "\n" + HOSTILE),
        ),
        "memorised.ipynb": notebook(doubled=f"def doubled(n): return {memorised}.get(n, 0)"),
        "中文.ipynb": notebook(language="zh", doubled=STUBS["doubled"], reason="因为加法。"),
        "empty.ipynb": b"",
        "notes.txt": b"",
        **home("editions", {OWN: UNTOUCHED, f"zh/{OWN}": notebook(language="zh")}),
        **home("both", {OWN: FLAWED, f"zh/{OWN}": notebook(summed=STUBS["summed"])}),
        **home("restarted", {OWN: notebook(answers=STUBS, doubled=WRONG), BACKUP: notebook()}),
        **home("improved", {OWN: notebook(), BACKUP: FLAWED, "9-x.zip": signed("x", "9", FLAWED)}),
        **home("idle", {OWN: UNTOUCHED, "Untitled.ipynb": b""}),
        **home("corrupt", {OWN: b"{", f"zh/{OWN}": UNTOUCHED}),
    }
    return grade_files(files)


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("resent", [0, 1, 1]),
        ("Twice", [0, 1, 1]),
        ("editions", [1, 1, 1]),
        ("both", [1, 1, 1]),
        ("restarted", [0, 1, 1]),
        ("improved", [1, 1, 1]),
        ("idle", [0, 0, 0]),
        ("memorised", [0, 1, 1]),
    ],
)
def test_the_latest_answer_counts_and_a_stub_overrides_none(graded, student, expected):
    assert points(graded[0][student]) == expected


def test_two_attempts_are_flagged(graded):
    rows = {row["student"]: row for row in table(graded[1] / "grades.csv")}
    assert "2 attempts" in rows["resent"]["notes"]
    assert rows["editions"]["notes"] == ""


def test_ungradable_work_is_blank_with_its_cause(graded):
    rows = {row["student"]: row for row in table(graded[1] / "grades.csv")}
    assert list(rows["idle"].values())[:6] == ["idle", "graded", "0", "0", "0", "0"]
    causes = {"damaged": "damaged", "corrupt": "damaged", "essay": "a.docx", "empty": "is empty"}
    for student, cause in (causes | {"Mei": "other.zip", "Omar": "one.zip"}).items():
        assert cause in rows[student]["status"]
        assert (rows[student]["doubled"], rows[student]["total"]) == ("", "")


def test_every_file_is_accounted_for(graded):
    outcomes = {row["file"]: row["outcome"] for row in table(graded[1] / "files.csv")}
    assert outcomes["class/notes.txt"] == "not a submission"
    assert outcomes[f"class/first.zip/{OWN}"] == "graded"
    assert "another copy counts" in outcomes[f"class/second.zip/{OWN}"]


def test_typed_text_is_never_a_formula_or_html(graded):
    out = graded[1]
    assert (out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,status,doubled,")
    assert not [
        v for row in table(out / "grades.csv") for v in row.values() if v[:1] in tuple("=+-@")
    ]
    cells = [cell for row in load_workbook(out / "grades.xlsx").active for cell in row]
    assert {HOSTILE, "007"} <= {cell.value for cell in cells if cell.data_type == "s"}
    pages = [path.read_text(encoding="utf-8") for path in out.rglob("*.html")]
    assert not any("<script" in page for page in pages)
    assert sum("&lt;script" in page for page in pages) == 2


def test_feedback_is_in_the_students_language_with_the_failing_case(graded):
    feedback = graded[1] / "feedback"
    assert "评分反馈" in (feedback / "中文.html").read_text(encoding="utf-8")
    page = (feedback / "resent.html").read_text(encoding="utf-8")
    assert "2 of 3 points" in page
    assert "The smallest failing case" in page


def test_the_class_report_says_who_is_stuck_and_gathers_written_answers(graded):
    report = (graded[1] / "report.html").read_text(encoding="utf-8")
    stuck = report.partition("Who is stuck on what")[2].partition("No answers yet")[0]
    assert ">restarted<" in stuck
    assert ">improved<" not in stuck
    assert "因为加法。" in report
    assert "Your reason here" not in report


def test_a_regrade_keeps_the_seed_and_an_interrupted_one_keeps_the_results(
    course, tmp_path, monkeypatch
):
    def grade():
        classroom.grade(tmp_path, tmp_path / "out", course=course, sandbox=SANDBOX)

    def saved():
        return {
            p.name: p.read_bytes() for p in (tmp_path / "out").rglob("*.*") if p.suffix != ".xlsx"
        }

    def interrupt(*_arguments):
        raise KeyboardInterrupt

    write(tmp_path, {"a.ipynb": FLAWED, "b.ipynb": notebook()})
    grade()
    write(tmp_path, {"out/feedback/mine.txt": b"the teacher's"})
    before = saved()
    (tmp_path / "b.ipynb").rename(tmp_path / "c.ipynb")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(overview, "class_report", interrupt)
        grade()
    assert saved() == before
    grade()
    assert set(saved()) ^ set(before) == {"b.html", "c.html"}
    assert saved()["a.html"] == before["a.html"]
    exercise = chapter_exercises(chapters(course)[-1])["doubled"]
    cases = grading_cases(exercise, json.loads(before["seed.json"])["seed"])
    assert f">{cases[0]['n']}<".encode() in before["a.html"]


def test_a_refused_class_zip_or_a_folder_of_other_results_changes_nothing(tmp_path):
    write(
        tmp_path, {"all.zip": zipped({"../a": b""}), "a.ipynb": notebook(), "mine/grades.csv": b"x"}
    )
    with pytest.raises(CourseError, match=r"all\.zip.*outside"):
        classroom.grade(tmp_path / "all.zip", tmp_path / "out", sandbox=SANDBOX)
    with pytest.raises(CourseError, match="would replace"):
        classroom.grade(tmp_path / "a.ipynb", tmp_path / "mine", sandbox=SANDBOX)


def test_one_submission_with_other_points(course, tmp_path):
    scheme = "\ufeffchapters = [90]\ndefault = 0.1\n[points]\ndoubled = 5\nsummed = 0.2"
    write(tmp_path, {"work/x/a.ipynb": FLAWED, "points.toml": scheme.encode()})
    result = grade_one(
        tmp_path / "work", course=course, points=tmp_path / "points.toml", sandbox=SANDBOX
    )
    assert (str(result.total), str(result.possible)) == ("0.3", "5.3")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[points]\ndoubeld = 2", "Try: doubled"),
        ("[points]\ndoubled = '2'", "no quotes"),
        ("[points]\ndoubled = -1", "from 0"),
        ("default = nan", "from 0"),
        ("[points]\nchapters = [90]", "above"),
        ("points = 2", "is a table"),
        ("chapters = ['77']", "no chapter '77'"),
        ("default = ", "points.toml"),
    ],
)
def test_a_faulty_scheme_names_its_fault(course, tmp_path, text, says):
    path = write(tmp_path, {"points.toml": text.encode()}) / "points.toml"
    with pytest.raises(CourseError, match=says):
        read_scheme(path, [], chapters(course))


LONG = """def summed(numbers):
    total, seen = 0, []
    for position, number in enumerate(sorted(numbers)):
        if number not in seen or position >= 0:
            total = total + number
        seen.append(number)
    return int(total) if seen else 0
"""
OTHER = """def summed(xs):
    left, right = xs[: len(xs) // 2], xs[len(xs) // 2 :]
    while len(xs) > 1:
        return summed(left) + summed(right)
    try:
        return xs[0]
    except IndexError:
        return 0
"""


def test_near_copies_see_through_renaming_and_ignore_short_answers():
    disguised = (
        LONG.replace("total", "t").replace("seen", "done").replace("= 0, []", "= 0, []  # mine")
    )
    cells = {
        "a": LONG,
        "b": disguised + "\nprint(1)",
        "c": OTHER,
        "d": RIGHT["summed"],
        "e": RIGHT["summed"],
    }
    groups = near_copies("summed", cells, STUBS["summed"], OTHER)
    assert [(g.students, g.like_solution) for g in groups] == [(["c"], True), (["a", "b"], False)]
    assert near_copies("summed", {"a": LONG, "b": LONG}, LONG, "") == []
