import pytest

from helpers.grading import classroom
from tests.grading.kit import CHAPTER, CHECKS, SANDBOX, STUBS, notebook, write


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    files = {
        f"notebooks/{CHAPTER}.ipynb": notebook(answers=STUBS),
        f"solutions/{CHAPTER}.ipynb": notebook(),
        f"checks/ch{CHAPTER}.py": CHECKS.encode(),
    }
    return write(tmp_path_factory.mktemp("course"), files)


@pytest.fixture(scope="session")
def grade_files(course, tmp_path_factory):
    """Grades a folder of these files. Gives the results by student, and the results' folder."""

    def grade(files, **options):
        folder = tmp_path_factory.mktemp("grading")
        options = {"course": course, "sandbox": SANDBOX} | options
        book = classroom.grade(write(folder / "class", files), folder / "out", **options)
        return {result.student.label: result for result in book.results}, folder / "out"

    return grade
