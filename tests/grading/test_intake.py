"""Whose work is it? These tests read layouts and run no student code."""

import io
import stat
import sys
import zipfile

import pytest

from helpers.base.outline import chapters
from helpers.grading.intake import archives
from helpers.grading.intake.contents import Course
from helpers.grading.intake.folders import read_tree
from helpers.grading.intake.layouts import Division
from helpers.grading.intake.students import gather
from tests.grading.kit import CHAPTER, notebook, signed, write, zipped

WORK, OWN = notebook(), f"{CHAPTER}.ipynb"
STATE = ".msgcourse/workspace.json"


@pytest.fixture
def students(course, tmp_path):
    def read(files, start="class"):
        write(tmp_path / "class", files)
        division = Division(Course(chapters(course)))
        division.divide(read_tree(tmp_path / start))
        return {student.label: student for student in gather(division.shares)}

    return read


def gbk_zip(files):
    class Unflagged(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode("gbk"), 0

    return zipped({Unflagged(name): content for name, content in files.items()})


LAYOUTS = {
    "canvas": (
        {"linmei_101_9001_hw.ipynb": WORK, "osman_LATE_102_9002_06_trimming-1.ipynb": WORK},
        {"linmei": "101", "osman": "102"},
    ),
    "moodle": (
        {
            "Mei Lin_41_assignsubmission_file_/a.ipynb": WORK,
            "王 芳_42_assignsubmission_file/a.ipynb": WORK,
            "Omar O_43_assignsubmission_file_hw_1.ipynb": WORK,
        },
        {"Mei Lin": "41", "Omar O": "43", "王 芳": "42"},
    ),
    "a GBK zip of zips, with litter": (
        {
            "作业.zip": gbk_zip(
                {
                    "一班/0020301-王芳.zip": gbk_zip(
                        {"第六章.ipynb": WORK, ".ipynb_checkpoints/a.ipynb": b"x"}
                    ),
                    "一班/0020302-李明.zip": zipped({"a/b.ipynb": WORK}),
                    "__MACOSX/._a.ipynb": b"x",
                }
            )
        },
        {"李明": "0020302", "王芳": "0020301"},
    ),
    "zips from submit": (
        {"007-Mei Lin.zip": signed("Mei Lin", "007"), "renamed.zip": signed("王芳", "S8")},
        {"Mei Lin": "007", "王芳": "S8"},
    ),
    "the site's name comes first": (
        {
            "linmei_101_9001_x.zip": signed("Omar", "8"),
            "2030001-王芳.zip": zipped({"osman_102_9002_a.ipynb": WORK}),
        },
        {"linmei": "101", "王芳": "2030001"},
    ),
    "lone notebooks": (
        {"hw_1_2_a.ipynb": WORK, "hw_1_2_b.py": b"", "list.csv": b""},
        {"hw_1_2_a": "", "hw_1_2_b": ""},
    ),
    "downloads with one name": (
        {OWN: WORK, f"{CHAPTER} (1).ipynb": WORK},
        {CHAPTER: "", f"{CHAPTER} (1)": ""},
    ),
    "a folder each": (
        {
            f"mei/{OWN}": WORK,
            f"mei/zh/{OWN}": WORK,
            "omar/hw.ipynb": WORK,
            "omar/hw_final.ipynb": WORK,
        },
        {"mei": "", "omar": ""},
    ),
    "sections": (
        {"a/mei.ipynb": WORK, "a/omar.ipynb": WORK, f"b/priya/{OWN}": WORK, f"b/jonas/{OWN}": WORK},
        {"jonas": "", "mei": "", "omar": "", "priya": ""},
    ),
    "a wrapper that looks like a student": (
        {"20300101-homework/mei.ipynb": WORK, "20300101-homework/omar.ipynb": WORK},
        {"mei": "", "omar": ""},
    ),
    "homes": (
        {
            f"mei/workspace/{STATE}": b"",
            f"mei/workspace/{OWN}": WORK,
            "mei/workspace/osman_102_9002_a.ipynb": WORK,
            f"omar/{STATE}": b"",
            "omar/one.ipynb": WORK,
            "omar/two.ipynb": WORK,
        },
        {"mei": "", "omar": ""},
    ),
    "one home": ({f"mei/workspace/{STATE}": b"", f"mei/workspace/{OWN}": WORK}, {"mei": ""}),
    "a teacher's workspace": (
        {STATE: b"", "linmei_101_9001_a.ipynb": WORK, "osman_102_9002_a.ipynb": WORK},
        {"linmei": "101", "osman": "102"},
    ),
    "a folder in which the teacher ran a check": (
        {".msgcourse/progress.sqlite": b"", "mei.ipynb": WORK, "omar.ipynb": WORK},
        {"mei": "", "omar": ""},
    ),
    "numbered sections": (
        {
            "203001-a/2030001-甲.ipynb": WORK,
            "203001-a/2030002-乙.ipynb": WORK,
            "2030003-丙.ipynb": WORK,
        },
        {"甲": "2030001", "乙": "2030002", "丙": "2030003"},
    ),
    "dates that look like Canvas": (
        {"hw_2030_1015_a.ipynb": WORK, "hw_2030_1016_b.ipynb": WORK},
        {"hw_2030_1015_a": "", "hw_2030_1016_b": ""},
    ),
    "a claim to a classmate's id": (
        {"2030001-甲.zip": signed("甲", "2030001"), "2030002-乙.zip": signed("甲", "2030001")},
        {"甲": "2030001", "乙": "2030002"},
    ),
    "namesakes": (
        {"2030001-王芳.ipynb": WORK, "2030002-王芳.ipynb": WORK},
        {"王芳 (2030001)": "2030001", "王芳 (2030002)": "2030002"},
    ),
    "a file of another kind": ({"mei.pdf": b"x", "omar.ipynb": WORK}, {"mei": "", "omar": ""}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(students, layout):
    files, expected = LAYOUTS[layout]
    found = students(files)
    assert {label: student.id for label, student in found.items()} == expected
    assert not any(student.held for student in found.values())


def test_a_lone_notebook_is_named_by_its_stem(students):
    assert list(students({"我的 作业.ipynb": WORK}, start="class/我的 作业.ipynb")) == ["我的 作业"]


def test_two_names_for_one_id_are_both_held(students):
    found = students(
        {"a.zip": signed("Mei", "7"), "b.zip": signed("Omar", "7"), "c.zip": signed("Priya", "07")}
    )
    assert {label for label, student in found.items() if student.held} == {"Mei", "Omar"}


def test_a_typed_claim_cannot_displace_the_sites_student(students):
    found = students({"2030001-王芳.ipynb": WORK, "x.zip": signed("Omar", "2030001")})
    assert (bool(found["王芳"].held), bool(found["Omar"].held)) == (False, True)
    assert "x.zip" in found["王芳"].notes[0]


def test_two_peoples_zips_in_one_upload_are_held(students):
    upload = zipped({"a.zip": signed("Mei", "7"), "b.zip": signed("Omar", "8")})
    assert "7, 8" in students({"linmei_101_9001_x.zip": upload})["linmei"].held


def test_the_solutions_of_a_zipped_clone_are_no_answers(students):
    clone = dict.fromkeys(
        [
            "pyproject.toml",
            "helpers/a.py",
            "notebooks/a.md",
            f"solutions/{OWN}",
            f"workspace/{OWN}",
        ],
        WORK,
    )
    files = students({"linmei_101_9001_x.zip": zipped(clone)})["linmei"].files
    assert [file.path.partition(".zip/")[2] for file in files if file.notebook] == [
        f"workspace/{OWN}"
    ]


def link_zip():
    link = zipfile.ZipInfo("a.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({link: "elsewhere"})


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"a.ipynb": WORK})


def bzip2_zip():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.ipynb", WORK)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (zipped({"../a.ipynb": WORK}), "outside its folder, with ../a.ipynb"),
        (zipped({"x\\..\\..\\a.ipynb": WORK}), "outside its folder"),
        (zipped({"/a.ipynb": WORK}), "outside its folder"),
        (zipped({"C:/a.ipynb": WORK}), "outside its folder"),
        (link_zip(), "holds a link, a.ipynb"),
        (zipped({"a.ipynb": b" " * 2**21}), "expands past 1 MB"),
        (nested(6), "nested too deeply"),
        (zipped({"a.ipynb": WORK})[:-30], "damaged"),
        (bzip2_zip(), "compression"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_and_costs_only_its_owner(students, monkeypatch, content, says):
    monkeypatch.setattr(archives, "LARGEST_INNER", 2**20)
    found = students(
        {"all.zip": zipped({"2030001-甲.zip": content, "2030002-乙.zip": zipped({OWN: WORK})})}
    )
    assert [says in file.problem for file in found["甲"].files] == [True]
    assert found["乙"].files[0].notebook


@pytest.mark.skipif(sys.platform == "win32", reason="makes links and a pipe")
def test_links_and_pipes_in_a_home_are_never_opened(students, tmp_path):
    import os

    write(tmp_path / "class", {f"mei/{OWN}": WORK, f"omar/{STATE}": b""})
    (tmp_path / "class/omar" / OWN).symlink_to(tmp_path / "class/mei" / OWN)
    (tmp_path / "class/omar/zh").symlink_to(tmp_path / "class/mei")
    os.mkfifo(tmp_path / "class/omar/pipe.ipynb")
    files = students({})["omar"].files
    assert [(file.notebook, bool(file.problem)) for file in files] == [(None, True)] * 3
