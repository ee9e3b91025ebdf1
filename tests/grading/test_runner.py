"""A busy machine costs no mark: the watcher and the runner, with no real waiting."""

import re
from contextlib import nullcontext
from types import SimpleNamespace

import psutil
import pytest

from helpers.base.outline import chapters
from helpers.grading import judging
from helpers.grading.replay.log import Trace
from helpers.grading.runner import Job, Runner
from helpers.grading.sandbox import watcher
from helpers.grading.sandbox.limits import Limits
from helpers.grading.sandbox.watcher import Stop, Worker
from tests.grading.kit import needs_sandbox


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux tells starving from sleeping")
@pytest.mark.parametrize(("status", "reason"), [("running", "busy"), ("sleeping", "time")])
def test_a_starved_worker_is_not_taken_for_a_stuck_one(tmp_path, monkeypatch, status, reason):
    process = SimpleNamespace(
        oneshot=nullcontext,
        cpu_times=lambda: SimpleNamespace(user=0.1, system=0),
        memory_info=lambda: SimpleNamespace(rss=0),
        num_threads=lambda: 1,
        status=lambda: status,
    )
    monkeypatch.setattr(watcher.psutil, "Process", lambda _pid: process)
    with (tmp_path / "log").open("wb") as log:
        worker = Worker(0, log, tmp_path, lambda _seconds: False)
        assert watcher.watch(worker, Limits(clock_seconds=30)).reason == reason


@needs_sandbox
def test_a_result_cannot_keep_the_judge_busy(course, monkeypatch):
    def slow_judge(*_arguments):
        re.fullmatch("(a+)+b", "a" * 80)

    monkeypatch.setattr(judging, "_JUDGING_SECONDS", 0.05)
    monkeypatch.setattr(judging, "judge_runs", slow_judge)
    judge = judging.Judge(chapters(course)[-1:], "seed")
    assert judge.mark("doubled", Trace(defined=True, done=True)).status == "failed"


def run(*outcomes):
    replies = list(outcomes)
    launcher = SimpleNamespace(run=lambda _job, _limits: replies.pop(0))
    traces = Runner(launcher, Limits()).run(Job("chapter", ["a", "b"], [], "en"))
    assert not replies
    return [trace.stopped or trace.done for trace in traces.values()]


BEGUN, DONE = b"E1\nCfalse\n", b"E1\nCfalse\nDnull\n"


def test_a_starved_exercise_is_tried_again():
    assert run((BEGUN, Stop("busy")), (DONE * 2, None)) == [True, True]
    assert run((BEGUN, Stop("busy")), (BEGUN, Stop("busy")), (DONE, None)) == ["busy", True]


def test_an_exercise_is_not_blamed_for_what_an_earlier_one_left_behind():
    assert run((DONE + BEGUN, Stop("memory")), (DONE, None)) == [True, True]


def test_a_worker_that_was_killed_is_tried_again():
    assert run((BEGUN, None), (DONE * 2, None)) == [True, True]


def test_an_endless_loop_is_waited_for_once():
    assert run((DONE + BEGUN, Stop("time", certain=True))) == [True, "time"]
