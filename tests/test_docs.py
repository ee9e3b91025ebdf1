"""The manual agrees with the course: its links, its names, its timetables and its code."""

import json
import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from helpers.base.language import LANGUAGES
from helpers.base.outline import chapters
from helpers.base.paths import course_root, edition

ROOT = course_root()
PATTERNS = (
    *("README*.md", "data/README.md", "docs/**/*.md", "examples/*/README.md", "notebooks/**/*.md"),
    *(f"{top}/{sub}*.ipynb" for top in ("notebooks", "solutions") for sub in ("", "zh/")),
)
PAGES = sorted(path for pattern in PATTERNS for path in ROOT.glob(pattern))
CHAPTERS = {chapter.name[:2]: chapter for chapter in chapters()}
TOPICS = ROOT / "docs" / "topics.md"
PARSER = MarkdownIt().enable("table")

each_chapter = pytest.mark.parametrize("number", CHAPTERS)
each_language = pytest.mark.parametrize("language", LANGUAGES)


@cache
def markdown(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".ipynb":
        return text
    cells = json.loads(text)["cells"]
    return "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")


@cache
def parse(text):
    return SyntaxTreeNode(PARSER.parse(text))


def find(tree, *kinds):
    return [node for node in tree.walk() if node.type in kinds]


def words(node):
    return "".join(leaf.content for leaf in find(node, "text", "code_inline"))


def headings(path):
    return [words(node) for node in find(parse(markdown(path)), "heading")]


def anchors(path):
    """As Jupyter names a notebook's headings, or GitHub a page's."""
    if path.suffix == ".ipynb":
        return {title.replace(" ", "-") for title in headings(path)}
    slugs = Counter(re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in headings(path))
    return {f"{slug}-{i}" if i else slug for slug, times in slugs.items() for i in range(times)}


def dead_links(page):
    tree = parse(markdown(page))
    links = [node.attrs.get("href", node.attrs.get("src")) for node in find(tree, "link", "image")]
    for node in find(tree, "html_block", "html_inline"):
        links += re.findall(r'(?:href|src)="([^"]*)"', node.content)
    for link in links:
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target)):
            yield unquote(link)


def tables(text):
    """Each table as rows of cells, without its heading row."""
    return [[row.children for row in body.children] for body in find(parse(text), "tbody")]


def code_spans(tree):
    return [node.content for node in find(tree, "code_inline")]


def topics_of(number):
    return re.search(rf"^## \[{number} .*?(?=^## |\Z)", markdown(TOPICS), re.M | re.S)[0]


def guide(language):
    return markdown(edition(ROOT / "docs", language) / "teachers.md")


def plans(language):
    """The tables whose rows begin with a time."""
    return [t for t in tables(guide(language)) if re.fullmatch(r"\d+:\d\d", words(t[0][0]))]


def minutes(time):
    hours, rest = time.split(":")
    return 60 * int(hours) + int(rest)


def stated_length(number, language):
    return int(re.search(r"(\d+) (minutes|分钟)", markdown(CHAPTERS[number].notebook(language)))[1])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_resolves(page):
    assert not list(dead_links(page))


def test_a_dead_link_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("# `A`, b\n\n# 评分\n\n# 评分\n", encoding="utf-8")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n\n[a](other.md#a-b) [b](other.md#评分-1) [c](#top) `[d](code.md)`\n\n"
        '[e](gone.md) ![f](gone.png) [g](other.md#top) [h](#a-b) <img src="gone.svg">\n',
        encoding="utf-8",
    )
    assert list(dead_links(page)) == ["gone.md", "gone.png", "other.md#top", "#a-b", "gone.svg"]


@each_chapter
def test_topics_names_every_exercise_and_stars_the_same_ones(number):
    listed = topics_of(number).partition("Exercises:")[2]
    lesson = markdown(CHAPTERS[number].notebook())
    assert tuple(code_spans(parse(listed))) == CHAPTERS[number].exercises
    assert re.findall(r"`(\w+)` ★", listed) == re.findall(r"^### .*★.*`(\w+)`", lesson, re.M)


@each_chapter
def test_topics_quotes_real_headings(number):
    [table] = tables(topics_of(number))
    assert {words(section) for _topic, section in table} <= {*headings(CHAPTERS[number].notebook())}


@each_language
def test_the_plans_add_up(language):
    lengths = []
    for plan in plans(language):
        starts = [minutes(words(row[0])) for row in plan]
        assert [b - a for a, b in pairwise(starts)] == [int(words(row[1])) for row in plan[:-1]]
        lengths.append(starts[-1] - starts[0])
    assert lengths == [90, 4 * 60, 8 * 60, 8 * 60]


@each_language
def test_the_plans_give_a_whole_chapter_its_length_and_set_its_own_exercises(language):
    lessons = [row for plan in plans(language) for row in plan if words(row[2])[:2] in CHAPTERS]
    for _start, length, what, exercises in lessons:
        number = words(what)[:2]
        assert set(code_spans(exercises)) <= set(CHAPTERS[number].exercises)
        if not find(what, "em"):  # A row that takes only some sections names them in italics.
            assert int(words(length)) >= stated_length(number, language), number
    assert {words(row[2])[:2] for row in lessons} == set(CHAPTERS)


@each_language
def test_the_guide_quotes_real_headings(language):
    parts = re.findall(r"^### ([01]\d) (.*?)(?=^#|\Z)", guide(language), re.M | re.S)
    assert [number for number, _text in parts] == list(CHAPTERS)
    quoting = [(number, parse(text)) for number, text in parts]
    quoting += [(words(row[2])[:2], row[2]) for plan in plans(language) for row in plan]
    for number, node in quoting:
        for quoted in find(node, "em"):
            assert words(quoted) in headings(CHAPTERS[number].notebook(language))


def test_both_glossaries_pair_the_same_terms():
    def terms(language):
        text = markdown(edition(ROOT / "notebooks", language) / "glossary.md")
        return [[words(cell) for cell in row] for table in tables(text)[:-1] for row in table]

    english = [(term, chinese, number) for term, chinese, _meaning, number in terms("en")]
    assert english == [(term, chinese, number) for chinese, term, _meaning, number in terms("zh")]
    assert {number for *_terms, number in english} <= set(CHAPTERS)


@each_language
def test_the_cheat_sheet_runs_and_is_one_page(language):
    sheet = markdown(edition(ROOT / "notebooks", language) / "cheat_sheet.md")
    names = {}
    for block in find(parse(sheet), "fence"):
        exec(block.content, names)
    [call], [result] = names["asks"].tool_calls, names["results"]
    assert result.tool_call_id == call["id"]
    assert names["restored"] == [names["reply"]]
    assert names["edited"].id == names["reply"].id
    assert names["short"] == names["chat"]
    assert names["whole"].type == "ai"
    assert len(sheet.splitlines()) <= 70
