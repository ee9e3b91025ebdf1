import json
import shutil
import zipfile

import nbformat
import pytest
from typer.testing import CliRunner

from helpers.base.errors import CourseError
from helpers.base.outline import chapters
from helpers.cli import app
from helpers.exercises.records import record
from helpers.grading.grader import grade_one
from helpers.grading.packing import REMOVED, without_keys
from helpers.grading.submitting import submit
from tests.grading.kit import CHAPTER, SANDBOX, STUBS, needs_sandbox, notebook, table, write

KEY, ODD_KEY = "sk-proj-" + "Ab1" * 12, "made.up/odd+key=42"


def test_submit_then_grade(course, tmp_path, monkeypatch):
    work = json.loads(
        notebook(
            doubled="def doubled(n): return gone * n", before=[f"a = '{KEY}'\nb = '{ODD_KEY}'"]
        )
    )
    work["cells"][2]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "OUTPUT"}]
    files = {
        f"{CHAPTER}.ipynb": json.dumps(work).encode(),
        f"{CHAPTER}.old-1.ipynb": notebook(),
        f"zh/{CHAPTER}.ipynb": notebook(answers=STUBS),
        ".env": f"CUSTOM_API_KEY={ODD_KEY}".encode(),
        "diary.txt": b"private",
    }
    monkeypatch.chdir(write(tmp_path / "workspace", files))
    monkeypatch.delenv("MSGCOURSE_PROGRESS", raising=False)
    record("doubled", "passed")
    options = ["--course", str(course), "--lang", "en"]
    said = (
        CliRunner()
        .invoke(app, ["submit", "--name", "王 芳", "--id", "007", *options, "--dir", "."])
        .output
    )
    assert f"passed earlier, but fails from a clean start. See {CHAPTER}.ipynb, cell 5." in said
    assert "Score to expect: 2 of 3" in said
    with zipfile.ZipFile("007-王 芳.zip") as archive:
        assert archive.namelist() == ["submission.json", f"{CHAPTER}.ipynb"]
        packed = archive.read(f"{CHAPTER}.ipynb").decode()
    nbformat.validate(nbformat.reads(packed, as_version=4))
    assert not [secret for secret in (KEY, ODD_KEY, "OUTPUT") if secret in packed]
    options += [] if SANDBOX else ["--no-sandbox"]
    CliRunner().invoke(app, ["grade", "007-王 芳.zip", "--out", str(tmp_path / "out"), *options])
    [row] = table(tmp_path / "out" / "grades.csv")
    assert (row["student"], row["id"], row["total"]) == ("王 芳", "007", "2")


def test_a_learner_who_works_in_the_originals(course, tmp_path, capsys):
    copy = shutil.copytree(course, tmp_path / "course")
    write(copy, {f"notebooks/{CHAPTER}.ipynb": notebook(before=[f"a = '{KEY}'"])})
    path = submit(copy / "notebooks", "Mei", "7", private_course=copy)
    assert "Score to expect: 3 of 3" in capsys.readouterr().out
    with zipfile.ZipFile(path) as archive:
        assert KEY not in archive.read(f"{CHAPTER}.ipynb").decode()


def test_nothing_to_submit(course, tmp_path):
    write(tmp_path, {f"{CHAPTER}.ipynb": notebook(answers=STUBS)})
    with pytest.raises(CourseError, match="Save your notebooks"):
        submit(tmp_path, "Mei", "7", private_course=course)


@pytest.mark.parametrize(
    "place",
    [
        "ChatOpenAI(api_key='{}')",
        'os.environ["DEEPSEEK_API_KEY"] = "{}"',
        'os.environ.setdefault("X_API_KEY", "{}")',
        "%env ZHIPU_API_KEY={}",
        "QWEN_API_KEY={}",
        'key = "{}"',
        '{{"Authorization": "Bearer {}"}}',
    ],
)
def test_a_key_of_no_known_shape_is_found_by_its_place(place):
    assert without_keys(place.format("0123456789abcdef0123"), []) == place.format(REMOVED)


def test_a_key_next_to_chinese_goes_and_ordinary_code_stays():
    assert without_keys(f"我的密钥{KEY}。", []) == f"我的密钥{REMOVED}。"
    code = (
        'api_key = settings.key_number_1\nx = "task-0123456789abcdefgh"\nf(sort_key="created_at_2")'
    )
    assert without_keys(code, []) == code


@needs_sandbox
def test_the_published_solutions_earn_every_point_in_the_sandbox(tmp_path):
    files = {f"{c.name}.ipynb": c.notebook("zh", "solutions").read_bytes() for c in chapters()}
    result = grade_one(write(tmp_path, files))
    assert [answer.feedback for answer in result.answers if not answer.points] == []
    assert result.total == sum(len(chapter.exercises) for chapter in chapters())
