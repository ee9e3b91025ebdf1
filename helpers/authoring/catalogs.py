"""Keeps the gettext catalogs in step with the English that they translate."""

import ast
import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from helpers.base.files import write_whole
from helpers.base.language import read_catalog

_KEYWORDS = ("_", "N_", "Mistake")
_HEADER = b'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'
_FIELD = re.compile(r"\{[A-Za-z_]\w*(?:![rsa])?(?::[^{}\s]*)?\}")


def chapter_catalog(source: Path) -> Path:
    return source.with_suffix(".zh.po")


def code_texts(files: Iterable[Path]) -> list[str]:
    """The marked texts of Python modules."""
    # Babel's own extractor misses calls inside f-strings before Python 3.12.
    found = []
    for file in files:
        calls = [node for node in ast.walk(ast.parse(file.read_bytes())) if type(node) is ast.Call]
        for call in sorted(calls, key=lambda call: call.lineno):
            match call:
                case ast.Call(ast.Name(name), [ast.Constant(str(text)), *_]) if name in _KEYWORDS:
                    found.append(text)
    return list(dict.fromkeys(found))


def translations(path: Path) -> dict[str, str]:
    return read_catalog(path) if path.exists() else {}


def catalog_problems(path: Path, texts: Sequence[str]) -> list[str]:
    """A line for each text that is untranslated, no longer used, or whose {fields} differ."""
    known, wanted = translations(path), set(texts)
    faults = {
        "has no translation of": [text for text in texts if text not in known],
        "translates text that is gone": [text for text in known if text not in wanted],
        "changes the {fields} of": [
            text for text in texts if text in known and _fields(text) != _fields(known[text])
        ],
    }
    return [
        f"{path.name} {fault}: {text[:70]!r}" for fault, found in faults.items() for text in found
    ]


def _fields(text: str) -> set[str]:
    return set(_FIELD.findall(text))


def update_catalog(path: Path, texts: Sequence[str]) -> None:
    """Add new texts and drop unused ones. An edited text keeps its translation, marked fuzzy."""
    catalog = Catalog()
    if path.exists():
        with path.open(encoding="utf-8-sig") as file:
            catalog = read_po(file)
    template = Catalog()
    for text in texts:
        template.add(text)
    catalog.update(template)
    # Babel's own header holds the time, which would make a diff of every update.
    buffer = BytesIO()
    buffer.write(_HEADER)
    write_po(buffer, catalog, width=0, omit_header=True, ignore_obsolete=True)
    write_whole(path, buffer.getvalue())
