import ast
import json

import pytest
from babel.messages import Catalog
from babel.messages.pofile import write_po

from helpers.authoring import building, catalogs
from helpers.authoring.source import Cell, read_source
from helpers.authoring.translation import texts, translate
from helpers.base.errors import CourseError

SOURCE = '''\
# %% [markdown]
# # 90 · Greetings

# %%
from langchain.messages import HumanMessage

from helpers import check

HumanMessage(_("Hello"))  # an automatic id

# %% tags=["exercise"]
def double(n):
    """Twice n."""
    # BEGIN SOLUTION
    return 2 * n
    # END SOLUTION
    # BEGIN BROKEN
    return n + 2
    # END BROKEN

# %%
check(double)

# %% [markdown] tags=["solution"]
# The secret is 2 * n.
'''
CHECKS = """\
from helpers.exercises.exercise import Exercise, Mistake

def judge(case, outcome):
    if outcome.result / 2 != case["n"]:
        raise Mistake("Not double.")

EXERCISES = [Exercise("double", lambda rng: [{"n": rng.randint(3, 99)}], judge)]
"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "solutions" / "source" / "90_greetings.py"
    path.parent.mkdir(parents=True)
    path.write_text(SOURCE, encoding="utf-8")
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks" / "ch90_greetings.py").write_text(CHECKS, encoding="utf-8")
    return path


def write_catalog(path, entries):
    catalog = Catalog(fuzzy=False)
    for text, translation in entries.items():
        catalog.add(text, translation)
    with path.open("wb") as file:
        write_po(file, catalog)


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_build_repeats_exactly_hides_answers_and_goes_stale(source, tmp_path):
    write_catalog(
        catalogs.chapter_catalog(source),
        {text: f"{text}（中）" for text in texts(read_source(source))},
    )
    first = {path: path.read_bytes() for path in building.build(tmp_path)}
    assert all(first[path] == path.read_bytes() for path in building.build(tmp_path, language="en"))
    building.verify(tmp_path)

    student = json.loads((tmp_path / "notebooks" / "zh" / "90_greetings.ipynb").read_bytes())
    code = "\n".join("".join(cell["source"]) for cell in student["cells"])
    assert 'HumanMessage("Hello（中）")  # an automatic id（中）' in code
    assert 'set_language("zh")' in code and "return n + 2" in code and "2 * n" not in code
    assert not any(cell.get("outputs") for cell in student["cells"])

    edit(source, '"Hello"', '"Hello!"')
    with pytest.raises(CourseError) as refusal:
        building.verify(tmp_path)
    for words in (
        "no translation of: 'Hello!'",
        "is gone: 'Hello'",
        "notebooks/90_greetings.ipynb is stale",
    ):
        assert words in str(refusal.value)

    building.update_catalogs(tmp_path)
    assert "#, fuzzy" in catalogs.chapter_catalog(source).read_text(encoding="utf-8")
    with pytest.raises(CourseError, match="no translation of: 'Hello!'"):
        list(building.build(tmp_path))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("return 2 * n", "return 3 * n", "a solution fails its check"),
        ('_("Hello"))', '"Hello").text()', "LangChainDeprecationWarning"),
        ("double", "keep_recent", "used twice"),
        ("check(double)", "check(triple)", r"next cell must be check\(double\)"),
        ("    # END SOLUTION\n", "", "one pair of"),
        (' tags=["exercise"]', "", "answer markers outside"),
        ('tags=["solution"]', 'tags=["solutoin"]', "unknown tag"),
        ('_("Hello")', '_(f"Hello {1}")', "plain string"),
    ],
)
def test_a_faulty_source_is_refused(source, tmp_path, old, new, words):
    edit(source, old, new)
    with pytest.raises(CourseError, match=words):
        list(building.build(tmp_path))


@pytest.mark.parametrize("literal", ['_("a")', '_("""a""")', '_(\n    ""\n    "a"\n)'])
@pytest.mark.parametrize("text", ["a", '他说 "好"', "it's \\n", '两\n行"""', "{x}\n"])
def test_any_translation_makes_the_same_string(literal, text):
    code = translate(Cell("code", f"名字 = {literal}  # noqa: F841"), {"a": text}).text
    assert ast.literal_eval(ast.parse(code).body[0].value) == text
    assert "noqa" not in code and "_(" not in code


def test_a_translation_must_keep_its_fields(tmp_path):
    write_catalog(tmp_path / "zh.po", {"Hi {name}": "你好 {名字}"})
    assert "changes the {fields}" in catalogs.catalog_problems(tmp_path / "zh.po", ["Hi {name}"])[0]


def test_a_kernel_without_the_course_says_what_to_do(monkeypatch):
    import sys

    from helpers.base.outline import chapters

    notebook = json.loads(chapters()[0].notebook().read_bytes())
    first = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    monkeypatch.setitem(sys.modules, "helpers", None)
    with pytest.raises(SystemExit, match=r"python course\.py"):
        exec("".join(first["source"]), {})
