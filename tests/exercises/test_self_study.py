import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from langchain_core.messages import HumanMessage

from helpers import check, progress, set_language
from helpers.base.errors import CourseError
from helpers.base.settings import offline_forced
from helpers.exercises import deadline
from helpers.exercises.engine import judge_runs, study_cases
from helpers.exercises.records import Standing, read_standings, record
from helpers.exercises.registry import find_exercise
from tests.answers.ch06_trimming import recent_by_dropwhile, recent_with_orphans


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.delenv("MSGCOURSE_PROGRESS")
    (tmp_path / "zh").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def check_as_keep_recent(function):
    def keep_recent(*args):
        return function(*args)

    return check(keep_recent)


def keep_recent(*args):
    raise NotImplementedError


def test_a_failure_shows_the_input_and_the_result():
    verdict = check_as_keep_recent(recent_with_orphans)
    assert (verdict.status, bool(verdict)) == ("failed", False)
    assert "of 24 cases failed. With `n=2`" in verdict.message
    for form in (repr(verdict), verdict._repr_html_()):
        assert "messages" in form and "returned" in form and "Look here" in form


def test_feedback_follows_the_language():
    set_language("zh-CN")
    assert "尚未作答" in check(keep_recent).message


def test_an_exception_names_its_line():
    def keep_recent(messages, n=8):
        return [messages[0]]

    assert "`IndexError` at the line `return [messages[0]]`" in check(keep_recent).message


def test_exit_does_not_end_the_kernel():
    assert "SystemExit" in check_as_keep_recent(lambda *args: sys.exit()).message


def test_a_half_written_answer_is_an_attempt():
    assert (
        check_as_keep_recent(lambda messages, n=8: keep_recent() if messages else []).status
        == "failed"
    )


def test_only_an_answers_own_stub_is_not_attempted():
    def earlier_exercise(*args):
        raise NotImplementedError

    verdict = check_as_keep_recent(earlier_exercise)
    assert verdict.status == "failed" and "still unfinished" in verdict.message


def test_a_result_that_holds_itself_fails():
    loop = []
    loop.append(loop)
    assert "contains itself" in check_as_keep_recent(lambda *args: loop).message


def test_prints_are_shown_for_the_failing_case_only(capsys):
    verdict = check_as_keep_recent(lambda messages, n=8: print("size", len(messages)))
    assert verdict.printed == "size 0\n"
    assert capsys.readouterr().out == ""


def test_a_learners_text_is_escaped():
    for result in ("<script>", [HumanMessage("<script>")]):
        assert "<script>" not in check_as_keep_recent(lambda *a, r=result: r)._repr_html_()


def spin(*args):
    while True:
        pass


def chatter(*args):
    while True:
        try:
            print("again")
        except Exception:
            continue


@pytest.mark.parametrize("answer", [spin, chatter])
def test_an_endless_answer_is_stopped(answer, monkeypatch):
    monkeypatch.setattr(deadline, "CPU_SECONDS", 0.2)
    before = threading.active_count()
    verdict = check_as_keep_recent(answer)
    assert "was stopped" in verdict.message and "Restart" not in verdict.message
    assert threading.active_count() == before
    assert len(verdict.printed) < 2000


def test_an_answer_that_cannot_be_stopped_stays_offline(monkeypatch):
    monkeypatch.setattr(deadline, "CLOCK_SECONDS", 0.2)
    monkeypatch.delenv("MSGCOURSE_OFFLINE")
    release, threads = threading.Lock(), []
    release.acquire()

    def wait(*args):
        threads.append(threading.current_thread())
        release.acquire()

    assert "Restart Kernel" in check_as_keep_recent(wait).message
    assert offline_forced()
    release.release()
    threads[0].join()
    assert not offline_forced()


def test_a_misspelt_name_gets_a_suggestion():
    def keep_recnet():
        pass

    for wrong_argument in (keep_recnet, "keep_recent"):
        with pytest.raises(CourseError, match=r"check\(keep_recent\)"):
            check(wrong_argument)


@pytest.mark.parametrize("forged", [None, [], {}, {"stopped": "x"}, {"result": {"$": "os.system"}}])
def test_a_forged_record_fails(forged):
    exercise = find_exercise("keep_recent")
    cases = study_cases(exercise)
    assert judge_runs(exercise, cases, json.loads(json.dumps([forged] * 24))).status == "failed"
    assert judge_runs(exercise, cases, []).status == "failed"


def test_progress_keeps_the_latest_attempt_and_the_best(workspace, monkeypatch):
    check_as_keep_recent(recent_by_dropwhile)
    check(keep_recent)
    assert progress().passed == 1
    monkeypatch.chdir(workspace / "zh")
    check_as_keep_recent(recent_with_orphans)
    assert read_standings(workspace) == {"keep_recent": Standing(False, True)}
    assert progress().passed == 0


def test_the_map_links_to_the_learners_copy_and_says_what_is_next(workspace):
    (workspace / "zh" / "01_why_messages.ipynb").touch()
    record("ask", "passed")
    set_language("zh")
    assert progress().next_up[0].chapter.name == "01_why_messages"
    assert 'href="zh/01_why_messages.ipynb"' in progress()._repr_html_()


def test_two_kernels_lose_nothing():
    code = (
        "from helpers.exercises.records import record\n"
        "for n in range(20): record(f'{}{{n}}', 'passed')"
    )
    kernels = [subprocess.Popen([sys.executable, "-c", code.format(name)]) for name in "ab"]
    assert [kernel.wait() for kernel in kernels] == [0, 0]
    assert len(read_standings()) == 40


def test_format_1_opens(workspace):
    (workspace / ".msgcourse").mkdir()
    with closing(sqlite3.connect(workspace / ".msgcourse" / "progress.sqlite")) as database:
        database.executescript(
            "CREATE TABLE progress (exercise TEXT PRIMARY KEY, passes_now, ever_passed);"
            "INSERT INTO progress VALUES ('ask', 1, 1), ('retired', 1, 1); PRAGMA user_version = 1;"
        )
    assert progress().passed == 1


def test_a_damaged_progress_file_costs_no_verdict(workspace, capsys):
    (workspace / ".msgcourse").mkdir()
    (workspace / ".msgcourse" / "progress.sqlite").write_bytes(b"not a database" * 20)
    assert check_as_keep_recent(recent_by_dropwhile).status == "passed"
    assert "cannot be used" in capsys.readouterr().err
