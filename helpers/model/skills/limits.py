"""A JSON schema's limits on one string or number, and a blank value that keeps within them."""

import math
import re
import string
from importlib import import_module
from typing import Any

LONGEST_BLANK = 10_000
# Blanks look like blanks, so that nobody takes one for something found in the text.
_BLANK_FORMATS = {
    "date": "1970-01-01",
    "date-time": "1970-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "duration": "P0D",
    "email": "unknown@example.com",
    "hostname": "example.com",
    "uri": "https://example.com/",
    "ipv4": "0.0.0.0",
    "ipv6": "::",
    "uuid": "00000000-0000-0000-0000-000000000000",
}
_FORMATS = {
    "date": r"\d{4}-\d\d-\d\d",
    "date-time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d)",
    "email": r"[^@\s]+@[^@\s]+",
    "uri": r"https?://\S+",
}


class UnfillableError(Exception):
    """No value that the offline model can write fits the schema."""


def fits(value: str | float, schema: dict[str, Any]) -> bool:
    if isinstance(value, str):
        blank = _BLANK_FORMATS.get(schema.get("format", ""))
        shape = _FORMATS.get(schema.get("format", ""), re.escape(blank) if blank else "(?s).*")
        return bool(
            schema.get("minLength", 0) <= len(value) <= schema.get("maxLength", math.inf)
            and re.fullmatch(shape, value)
            and re.search(schema.get("pattern", ""), value)
        )
    return bool(
        schema.get("minimum", -math.inf) <= value <= schema.get("maximum", math.inf)
        and schema.get("exclusiveMinimum", -math.inf)
        < value
        < schema.get("exclusiveMaximum", math.inf)
        and ("multipleOf" not in schema or (value / schema["multipleOf"]).is_integer())
    )


def blank_number(schema: dict[str, Any], *, whole: bool) -> float:
    """The allowed number nearest to zero."""
    names = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
    bounds = [schema[name] for name in names if name in schema]
    step = schema.get("multipleOf", 1)
    near = [(bound // step + move) * step for bound in bounds for move in range(-2, 4)]
    tried = [0, *near, *bounds, sum(bounds) / (len(bounds) or 1)]
    for number in sorted(tried, key=abs):
        if fits(number, schema) and (not whole or number == int(number)):
            return int(number) if whole else float(number)
    raise UnfillableError


def blank_text(schema: dict[str, Any], language: str) -> str:
    length = min(schema.get("minLength", 0), LONGEST_BLANK)
    word = "未知" if language == "zh" else "unknown"
    tried = [_BLANK_FORMATS.get(schema.get("format", ""), word), "?" * length]
    if "pattern" in schema:
        # The standard library's own parser, so that every pattern it accepts is understood.
        parsed = import_module("re._parser").parse(schema["pattern"])
        tried += [_example(parsed, extra) for extra in range(min(length, 64) + 1)]
    for text in tried:
        if fits(text, schema):
            return text
    raise UnfillableError


def _example(parsed: Any, extra: int) -> str:
    """A text that matches a parsed pattern, with each repeat taken up to `extra` more times."""
    text = ""
    for operation, argument in parsed:
        match str(operation):
            case "LITERAL":
                text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                text += "x" if argument != ord("x") else "0"
            case "IN":
                text += _member(argument)
            case "BRANCH":
                text += _example(argument[1][0], extra)
            case "SUBPATTERN":
                text += _example(argument[-1], extra)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = argument
                text += _example(inner, extra) * min(least + extra, most, LONGEST_BLANK)
        if len(text) > LONGEST_BLANK:
            raise UnfillableError
    return text


def _member(choices: Any) -> str:
    kind, first = choices[0]
    if str(kind) == "NEGATE":
        spans = [
            c if isinstance(c, tuple) else (c, c)
            for k, c in choices
            if str(k) in ("RANGE", "LITERAL")
        ]
        outside = (
            c for c in "x0" + string.punctuation if not any(a <= ord(c) <= b for a, b in spans)
        )
        return next(outside, "x")
    if str(kind) == "CATEGORY":
        return {"DIGIT": "0", "SPACE": " ", "NOT_WORD": "-"}.get(
            str(first).removeprefix("CATEGORY_"), "x"
        )
    return chr(first[0] if str(kind) == "RANGE" else first)
