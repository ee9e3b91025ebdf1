import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from helpers import show
from helpers.views.cards import read, sheet_html
from helpers.views.changes import changes_sheet, compare

SIGNS = {"kept": "=", "dropped": "-", "added": "+", "changed": "~", "moved": "^"}
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def dicts(letters):
    return [{"role": "user", "content": letter} for letter in letters]


def fates(before, after):
    return "".join(SIGNS[change.fate] for change in compare(read(before), read(after)))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "", ""),
        ("ab", "", "--"),
        ("aaaa", "aa", "--=="),
        ("abab", "ababab", "====++"),
        ("Saoboco", "Sbocodo", "=--====++"),
        ("abS", "Sab", "^=="),
        ("aaaa", "aXaa", "=~=="),
        ("Sabcd", "SXcd", "=--+=="),
    ],
)
def test_dicts_with_repeated_texts(before, after, expected):
    assert fates(dicts(before), dicts(after)) == expected


def test_objects_are_told_apart_though_their_texts_repeat():
    before = [HumanMessage("ok") for _ in range(5)]
    assert fates(before, [before[0], before[2].model_copy()]) == "=-=--"


def test_edits_are_changes():
    before = [SystemMessage("s"), ToolMessage("long", tool_call_id="c"), AIMessage("a", id="1")]
    after = [ToolMessage("short", tool_call_id="c"), AIMessage("b", id="1")]
    assert fates(before, after) == "-~~"


def test_show_names_a_pair_that_the_cut_broke(capsys):
    call = AIMessage("", tool_calls=[{"name": "f", "args": {}, "id": "c"}])
    before = [HumanMessage("q"), call, ToolMessage("r", tool_call_id="c"), AIMessage("a")]
    show(before, before[2:])
    printed = capsys.readouterr().out
    assert "(2 kept · 2 dropped)" in printed
    assert "#2 → #0 tool · = kept · c · ✗ no matching call" in printed


def test_a_missing_return_is_not_mistaken_for_no_second_list(capsys):
    show(dicts("ab"), None)
    assert "NoneType" in capsys.readouterr().out


@seeded
@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_every_message_of_both_lists_appears_once(before, after):
    changes = compare(read(dicts(before)), read(dicts(after)))
    assert sorted(change.old for change in changes if change.old >= 0) == [*range(len(before))]
    assert [change.new for change in changes if change.new >= 0] == [*range(len(after))]
    assert all(before[c.old] == after[c.new] for c in changes if c.fate in ("kept", "moved"))


@seeded
@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=14))
def test_filtering_only_drops(marked):
    before, after = [text for text, _keep in marked], [text for text, keep in marked if keep]
    assert set(fates(dicts(before), dicts(after))) <= {"=", "-"}


def test_a_long_change_shows_its_cut_and_folds_the_rest():
    before = dicts("ab" * 2_500)
    html = sheet_html(changes_sheet(before, before[2_000:]))
    assert "#2000 → #0" in html
    assert "3,000 kept · 2,000 dropped" in html
    assert html.count("<blockquote") < 30
