import json
import re
import warnings

import matplotlib
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from helpers import data_path, diagnose, use_course_font
from tests.model.skills.talking import read


def names(language):
    folder = data_path(language)
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_both_languages_have_the_same_files_and_figures():
    assert names("en") == names("zh")
    for name in (
        "policies.md",
        "faq.json",
        "limits.json",
        *(n for n in names("en") if n.endswith(".txt")),
    ):
        english, chinese = (
            set(re.findall(r"\d+", read(f"{code}/{name}").replace(",0", "0")))
            for code in ("en", "zh")
        )
        assert english == chinese, name


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_faq_and_the_limits_agree_with_the_policies(language):
    policies = read(f"{language}/policies.md")
    assert all(entry["answer"] in policies for entry in json.loads(read(f"{language}/faq.json")))
    for city, limit in json.loads(read(f"{language}/limits.json"))["hotel_per_night"].items():
        assert re.search(f"{city}.*{limit}", policies)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_long_conversations_are_valid_and_hold_their_facts(language):
    for name in ("long_conversation.json", "long_conversation_tools.json"):
        conversation = json.loads(read(f"{language}/{name}"))
        assert not diagnose(conversation["messages"]).errors
        said = [m["content"] for m in conversation["messages"] if m["role"] == "user"]
        assert all(fact["answer"] in said[fact["turn"] - 1] for fact in conversation["facts"])


def test_the_log_adds_up_and_every_model_has_a_price():
    log = pd.read_json(data_path("en/usage_log.jsonl"), lines=True)
    replies = log[log.role == "ai"]
    sent_before = log.groupby("trace_id").token.cumsum() - log.token
    assert log.message_id.is_unique
    assert (replies.input_tokens == sent_before[replies.index]).all()
    assert set(replies.model) == set(json.loads(read("prices.json"))["per_million_tokens"])


def test_the_font_has_every_character_of_the_chinese_data():
    glyphs = FT2Font(str(data_path("fonts/CourseSansSC.otf"))).get_charmap()
    text = "".join(read(f"zh/{name}") for name in names("zh") if not name.endswith(("png", "pdf")))
    assert {character for character in text if ord(character) not in glyphs} <= {"\n"}


def test_a_chinese_plot_misses_no_glyph(tmp_path):
    def draw():
        figure = Figure()
        figure.subplots().set(title="每轮成本（元）：裁剪、摘要 Δ", xlim=(-1, 1))
        figure.savefig(tmp_path / "plot.png")

    with matplotlib.rc_context({"font.family": "DejaVu Sans"}):
        with pytest.warns(UserWarning, match="Glyph"):
            draw()
        use_course_font()
        with warnings.catch_warnings(action="error", category=UserWarning):
            draw()
