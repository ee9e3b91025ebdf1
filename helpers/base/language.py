"""The language of feedback and views, and the package's own translations."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")
PACKAGE_CATALOG = Path(__file__).with_name("zh.po")

# Not a context variable: a choice made in one cell must hold in later cells and in their threads.
_current = "zh" if os.environ.get("MSGCOURSE_LANG", "").lower().startswith("zh") else "en"


def get_language() -> str:
    return _current


def set_language(code: str) -> None:
    """Choose the language of feedback and views: "en" or "zh"."""
    global _current
    language = code.lower().replace("_", "-").partition("-")[0]
    if language not in LANGUAGES:
        raise ValueError(_('There is no language {code!r}. Choose "en" or "zh".', code=code))
    _current = language


@contextmanager
def using_language(code: str) -> Iterator[None]:
    before = _current
    set_language(code)
    try:
        yield
    finally:
        set_language(before)


def read_catalog(path: Path) -> dict[str, str]:
    """The finished translations in a gettext catalog, by English text."""
    from babel.messages.pofile import read_po

    with path.open(encoding="utf-8-sig") as file:
        entries = read_po(file, abort_invalid=True)
    return {str(e.id): str(e.string) for e in entries if e.id and e.string and not e.fuzzy}


@cache
def package_translations() -> dict[str, str]:
    return read_catalog(PACKAGE_CATALOG)


def _(text: str, /, **values: object) -> str:
    """Translate `text`, then fill its {fields}. Values are never read as templates."""
    if _current == "zh":
        text = package_translations().get(text, text)
    return text.format(**values) if values else text


def N_(text: str) -> str:
    """Mark text in a table for the catalog; `_` translates it when it is shown."""
    return text
