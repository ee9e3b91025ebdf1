from contextlib import contextmanager

import pytest

from helpers.authoring.decks import write_decks
from tests.browser.lab import chromium

pytestmark = pytest.mark.browser

# Presses the forward key until nothing changes, and reports each slide that lost anything.
WALK = """() => {
  const faults = new Set(), seen = new Set();
  const state = () => [at, step, slides[at].scrollTop].join();
  for (let before; before !== state(); ) {
    before = state();
    const slide = slides[at], left = at;
    const done = !slide.querySelector(".waiting") && below(slide) <= 12;
    seen.add(at);
    if (slide.scrollWidth > slide.clientWidth) faults.add(`${at + 1} is too wide`);
    if ([...slide.querySelectorAll("img")].some((img) => !img.naturalWidth))
      faults.add(`${at + 1} lacks a picture`);
    dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown" }));
    if (at !== left && !done) faults.add(`${left + 1} was left unread`);
  }
  return [...faults, ...(seen.size === slides.length ? [] : [`stuck at ${at + 1}`])];
}"""


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decks") / "my slides 幻灯片"
    write_decks(folder)
    return folder


@contextmanager
def offline_page(**options):
    """A page that may ask for nothing but the decks themselves, and may log no error."""
    with chromium() as browser:
        page = browser.new_page(offline=True, viewport={"width": 1280, "height": 720}, **options)
        asked, errors = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
    assert asked and all(url.startswith("file:") and ".html" in url for url in asked), asked
    assert errors == []


def test_every_deck_plays_to_its_end_with_no_network(decks):
    with offline_page() as page:
        for deck in sorted(decks.rglob("*.html")):
            page.goto(deck.as_uri())
            assert page.evaluate(WALK) == [], deck


@pytest.mark.parametrize("edition", [".", "zh"])
def test_a_prediction_is_revealed_by_the_next_key(decks, edition):
    with offline_page() as page:
        page.goto((decks / edition / "index.html").as_uri())
        page.locator("a[href^='12_']").press("Enter")
        page.wait_for_url("**/12_debugging.html#1")
        while not page.locator(".current .predict").count():
            page.keyboard.press("Space")
        place, output = page.url, page.locator(".current .output pre").first
        assert page.locator(".current .code").first.is_visible() and not output.is_visible()
        page.keyboard.press("ArrowRight")
        assert output.is_visible() and "['system', 'user']" in output.inner_text()
        page.keyboard.press("ArrowLeft")
        assert not output.is_visible() and page.url == place
        page.reload()
        assert page.locator(".current .predict").is_visible()
        page.keyboard.press("Home")
        assert page.locator(".current h1").is_visible()


def test_the_theme_follows_the_system_and_a_key(decks):
    with offline_page(color_scheme="dark") as page:
        page.goto((decks / "06_trimming.html").as_uri())
        colours = []
        for _press in range(3):
            colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            page.keyboard.press("t")
    assert colours == ["rgb(21, 24, 30)", "rgb(255, 255, 255)", "rgb(21, 24, 30)"]
