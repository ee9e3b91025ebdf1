import json
import re
from html import unescape

import pytest
from markupsafe import Markup

from helpers.authoring.decks import deal
from helpers.authoring.diagrams import diagram_html
from helpers.authoring.slide_blocks import Block, chapter_blocks
from helpers.base.language import LANGUAGES
from helpers.base.outline import chapters


def letters(text):
    """Only the letters and digits, which neither Markdown nor HTML changes."""
    return re.sub(r"[\W_]", "", text)


def shown(html):
    return letters(unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", "", html)))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("chapter", chapters(), ids=lambda chapter: chapter.name)
def test_a_deck_has_the_lesson_and_no_spoiler(chapter, language):
    slides = deal(chapter_blocks(chapter, language))
    html = "".join(str(block.html) for slide in slides for block, _step in slide.blocks)
    text = shown(html)
    assert not re.search(r"(Hint|提示) [123]\b", html)
    for cell in json.loads(chapter.notebook(language, "solutions").read_bytes())["cells"]:
        tags, source = cell["metadata"].get("tags", []), "".join(cell["source"])
        if "exercise" in tags:
            assert letters(source) not in text
        elif "solution" in tags:
            assert letters(source)[:60] not in text
        elif not source.startswith("check("):
            printed = ["".join(o["text"]) for o in cell.get("outputs", []) if "text" in o]
            assert all(letters(each) in text for each in printed)
        for hint in re.findall(r"(?s)<summary>(?:Hint|提示) \d</summary>(.*?)</details>", source):
            assert letters(hint) not in text


def test_what_follows_a_prediction_or_a_question_waits_for_a_key():
    kinds = "heading predict code code output prose code output question answer question answer"
    [slide] = deal(Block(kind, Markup(kind), 1) for kind in kinds.split())
    assert [step for _block, step in slide.blocks] == [0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 3]


def test_a_full_slide_goes_on_under_its_heading_and_keeps_a_prediction_whole():
    kinds = ["heading", "prose", "prose", "predict", "code", "output", "prose"]
    slides = deal(Block(kind, Markup(kind), 7) for kind in kinds)
    assert [[block.kind for block, _step in slide.blocks] for slide in slides] == [
        ["prose"],
        ["prose", "predict", "code", "output"],
        ["prose"],
    ]
    assert {slide.heading for slide in slides} == {"heading"}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('flowchart LR\nA(["a < b"]) -- 转换 --> B[two] --> C', "a < b|转换|two|two|C"),
        ("graph TD\nA -.->|maybe| B{Fits?}\nB -. no .-> A", "A|maybe|Fits?|Fits?|no|A"),
        ("sequenceDiagram\nparticipant M as Model\nY->>M: ask\nM-->>Y: ai", "Model|Y|ask|ai"),
    ],
)
def test_a_diagram_keeps_every_word(source, words):
    found = re.findall(r">([^<>\n]+)</div>", diagram_html(source))
    assert "|".join(map(unescape, found)) == words


@pytest.mark.parametrize(
    "source",
    ["", "pie\n'a': 1", "graph TD\nA --> B\nC", "graph TD\nA & B --> C", "sequenceDiagram\nloop x"],
)
def test_a_diagram_is_never_drawn_in_part(source):
    assert diagram_html(source) is None


def test_decks_link_to_each_other_and_replace_only_their_own_files(private, tmp_path, msgcourse):
    options = ("--out", tmp_path, "--course", private, "--chapters", "06,07,90")
    msgcourse("slides", *options)
    deck = (tmp_path / "zh" / "06_trimming.html").read_text(encoding="utf-8")
    assert 'lang="zh"' in deck and "先猜一猜" in deck
    assert set(re.findall(r'href="([^"]*)"', deck)) == {"07_memory.html"}
    for folder in (tmp_path, tmp_path / "zh"):
        assert "90_handover.html" in (folder / "index.html").read_text(encoding="utf-8")
        assert "handover_note" in (folder / "90_handover.html").read_text(encoding="utf-8")

    again = (*options[:-1], "90", "--lang", "en")
    msgcourse("slides", *again)
    (tmp_path / "index.html").write_bytes(b"my home page")
    assert "already exists" in msgcourse("slides", *again, expect=2)
    assert (tmp_path / "index.html").read_bytes() == b"my home page"
