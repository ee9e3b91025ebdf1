"""From `start` to a checked exercise, as a learner does it."""

import pytest
from playwright.sync_api import expect

from helpers.base.paths import course_root
from helpers.workspace.copies import fingerprint
from tests.install.support import RIGHT_ANSWER

pytestmark = pytest.mark.browser

ANSWER, CHECK = "def keep_recent(", "check(keep_recent)"
WRONG_ANSWER = "def keep_recent(messages, n=8):\n    return messages[-n:]"


def test_an_exercise_goes_from_not_attempted_through_a_counter_example_to_passed(lab):
    lab.open("06_trimming.ipynb")
    lab.run_all()
    assert lab.errors() == []
    expect(lab.output(CHECK)).to_contain_text("not attempted")

    lab.replace_cell(ANSWER, WRONG_ANSWER)
    lab.run_cell(CHECK)
    expect(lab.output(CHECK)).to_contain_text("cases failed")
    expect(lab.output(CHECK)).to_contain_text("The smallest failing case")
    expect(lab.output(CHECK)).to_contain_text("What your function did")

    lab.replace_cell(ANSWER, RIGHT_ANSWER)
    lab.run_cell(CHECK)
    expect(lab.output(CHECK)).to_contain_text("cases passed")
    assert (lab.workspace / ".msgcourse/progress.sqlite").is_file()


def test_chinese_menus_no_prompts_and_a_notebook_that_stays_untouched_when_only_saved(lab):
    lab.set_language("zh")
    lab.open("zh/06_trimming.ipynb")
    expect(lab.page.locator("#jp-MainMenu")).to_contain_text("文件")
    lab.save()
    assert lab.page.locator(".jp-Dialog, .Toastify__toast").count() == 0
    original = course_root() / "notebooks/zh/06_trimming.ipynb"
    assert fingerprint(lab.workspace / "zh/06_trimming.ipynb") == fingerprint(original)
