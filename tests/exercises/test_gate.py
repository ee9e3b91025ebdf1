"""Every exercise must tell stubs, right answers and wrong answers apart, and say why."""

import json
import re
from functools import cache
from importlib import import_module

import pytest

from helpers.base.language import using_language
from helpers.base.outline import chapters
from helpers.exercises.engine import grading_cases, judge_runs, run_case, study_cases
from helpers.exercises.registry import find_exercise
from tests.answers.kit import RIGHT, WRONG

CHAPTERS = {name: chapter for chapter in chapters() for name in chapter.exercises}
# The engine's own feedback, which fits any exercise, does not count towards an exercise's three.
GENERAL = (
    "Your function raised",
    "Using your function",
    "Your function returned `None`",
    "Your result does not have the shape",
)


class EqualToAnything:
    def __eq__(self, other):
        return True


@pytest.fixture(params=CHAPTERS, ids=lambda name: f"{CHAPTERS[name].name}-{name}")
def name(request):
    import_module(f"tests.answers.ch{CHAPTERS[request.param].name}")
    return request.param


@cache
def cells(chapter_name, folder, language):
    [chapter] = [chapter for chapter in chapters() if chapter.name == chapter_name]
    saved = json.loads(chapter.notebook(language, folder).read_bytes())["cells"]
    return [(c["cell_type"], c["metadata"].get("tags", []), "".join(c["source"])) for c in saved]


def position(name, found):
    return next(
        i
        for i, (_kind, tags, text) in enumerate(found)
        if "exercise" in tags and f"def {name}(" in text
    )


def load(name, folder, language="en", edit=str):
    """The function as its notebook defines it, after the first cell and the given ones."""
    found = cells(CHAPTERS[name].name, folder, language)
    before = [(tags, text) for kind, tags, text in found[: position(name, found)] if kind == "code"]
    namespace = {"__name__": "__main__"}
    with using_language("en"):
        for text in [before[0][1], *(text for tags, text in before[1:] if "given" in tags)]:
            exec(text, namespace)
    exec(edit(found[position(name, found)][2]), namespace)
    return namespace[name]


def verdict_of(name, answer, seed=None):
    exercise = find_exercise(name)
    cases = grading_cases(exercise, seed) if seed else study_cases(exercise)
    # Through JSON, as in grading.
    runs = json.loads(
        json.dumps([run_case(exercise, answer, case) for case in json.loads(json.dumps(cases))])
    )
    return judge_runs(exercise, cases, runs)


def test_the_stub_is_not_attempted(name):
    assert verdict_of(name, load(name, "notebooks")).status == "not_attempted"


def test_code_to_repair_really_is_broken(name):
    answer = load(
        name, "notebooks", edit=lambda text: text.replace("raise NotImplementedError", "pass")
    )
    assert verdict_of(name, answer).status == "failed"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_solution_passes(name, language):
    verdict = verdict_of(name, load(name, "solutions", language), seed=language)
    assert verdict.status == "passed", verdict


def test_a_different_right_answer_passes(name):
    assert RIGHT[name]
    for answer in RIGHT[name]:
        verdict = verdict_of(name, answer, seed="another")
        assert verdict.status == "passed", verdict


def test_each_wrong_answer_is_told_its_own_mistake(name):
    mistakes = set()
    for answer, says in WRONG[name]:
        verdict = verdict_of(name, answer)
        assert verdict.status == "failed", answer.__name__
        assert says in verdict.message, f"{answer.__name__}: {verdict}"
        assert name in verdict._repr_html_()
        with using_language("zh"):
            assert re.search("[\u4e00-\u9fff]", str(verdict.failure.mistake)), answer.__name__
        mistakes.add(verdict.failure.mistake.template)
    assert len({text for text in mistakes if not text.startswith(GENERAL)}) >= 3


def test_no_constant_passes(name):
    for constant in (
        0,
        True,
        "",
        "text",
        [],
        {},
        (),
        [None],
        EqualToAnything(),
        [EqualToAnything()],
    ):
        verdict = verdict_of(name, lambda *args, constant=constant, **kwargs: constant)
        assert verdict.status == "failed", constant
        assert repr(verdict)


def test_cases_follow_from_the_seed_and_grading_adds_more(name):
    exercise = find_exercise(name)
    study, graded = study_cases(exercise), grading_cases(exercise, "a")
    assert graded == grading_cases(exercise, "a") != grading_cases(exercise, "b")
    assert all(case in graded for case in study)
    assert len(graded) > len(study)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_has_three_hints_and_an_explained_solution(name, language):
    found = cells(CHAPTERS[name].name, "solutions", language)
    statement, _answer, _check, explanation = found[position(name, found) - 1 :][:4]
    assert f"`{name}" in statement[2]
    assert statement[2].count("<summary>") == 3
    assert "solution" in explanation[1]
