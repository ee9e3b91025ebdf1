"""A busy machine costs no mark: the watcher and the runner, with no real waiting."""

from contextlib import nullcontext
from types import SimpleNamespace

import psutil
import pytest

from helpers.grading.runner import Job, Runner
from helpers.grading.sandbox import watcher
from helpers.grading.sandbox.limits import Limits
from helpers.grading.sandbox.watcher import Stop, Worker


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
