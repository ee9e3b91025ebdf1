"""Labelled values: "Total: 480" lines, `city=Hangzhou` pairs and JSON fields."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from helpers.model.skills.words import sentences

DEEPEST_JSON = 12
# A record quoted inside a message, as in <invoice>{"total": 9}</invoice>.
TAGGED_JSON = re.compile(r"<(\w{1,30})>\s*([\[{][^<]*)</\1>")
_LABEL = r"[^\W\d_][\w .()（）/-]{0,30}"
_PAIR = re.compile(rf"({_LABEL}?)[\"'*]{{0,2}} ?(?:[:：](?!//)(?!\d\d\b(?<=\d:\d\d))|=) ?(.+)")
_NEXT_PAIR = re.compile(rf"[;；|]|[,，、] ?(?=[\"']?{_LABEL}[\"']?[:：=])")


def read_json(text: str) -> Any:
    """The list or object that a text is, as JSON or as Python prints it; otherwise None."""
    text = text.strip()
    if text.startswith(("{", "[")):
        for read in (json.loads, ast.literal_eval):
            try:
                return read(text)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return None


def plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def records(data: Any, name: str = "", depth: int = 0) -> Iterator[list[tuple[str, str]]]:
    """The plain fields of each object in JSON data, outermost first."""
    if depth > DEEPEST_JSON:
        return
    items = data.items() if isinstance(data, dict) else ((name, item) for item in data)
    fields, nested = [], []
    for key, value in items:
        holds_more = isinstance(value, list) and any(isinstance(v, dict | list) for v in value)
        if isinstance(value, dict) or holds_more:
            nested.append((str(key), value))
        else:
            fields.append((str(key), plain(value)))
    if fields:
        yield fields
    for key, value in nested:
        yield from records(value, key, depth + 1)


def sentence_pairs(sentence: str) -> Iterator[tuple[str, str]]:
    if not re.search("[:：=]", sentence):
        return
    for part in _NEXT_PAIR.split(sentence):
        match = _PAIR.match(part.lstrip("-*•{\"' "))
        # "Profile: name: Lin" labels a label.
        while match and (inner := _PAIR.match(match[2].lstrip("{\"' "))):
            match = inner
        if match and (value := match[2].strip("*\"'}.。, ")):
            yield match[1].strip(), value


def pairs(text: str) -> list[tuple[str, str]]:
    data = read_json(text)
    if isinstance(data, dict | list):
        return [field for record in records(data) for field in record]
    return [pair for sentence in sentences(text) for pair in sentence_pairs(sentence)]
