"""Parses a cell as IPython would, with harmless magics. A syntax error spoils one statement."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun")
_CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
# What replaces a line that Python has refused, by what IPython would take it for.
_MAGIC_LINES = (
    (re.compile(r"(\s*)(\w+\s*=\s*)?%time\s+(.+)"), r"\1\2\3"),
    (re.compile(r"(\s*[\w, ]+=\s*)[!%].*"), r"\1[]"),
    (re.compile(r"(\s*)([!%?].*|[\w.*]+\?\??\s*|(pip|conda|ls|cd|cat) +[\w./~-].*)"), r"\1pass"),
)
_STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[\w@%!]")
_GOES_ON = re.compile("triple-quoted|never closed|EOF")
_LONGEST_STATEMENT = 200  # in lines that begin at the margin, as those of a long string may
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Broken:
    """Code that is not Python."""

    text: str
    first_line: int
    line: int
    message: str


def parse_cell(text: str) -> Iterator[ast.stmt | Broken]:
    """The statements of a cell, with the line numbers that they have in it."""
    if magic := _CELL_MAGIC.match(text):
        if magic[1] not in _PYTHON_CELL_MAGICS:
            return
        text = "\n" * magic[0].count("\n") + text[magic.end() :]
    lines = (textwrap.dedent(text) if text.lstrip("\n")[:1].isspace() else text).split("\n")
    try:
        yield from _parse(lines, 0)
    except UNPARSABLE:
        yield from _salvage(lines)


def describe(error: BaseException, text: str, first_line: int, skipped: int = 0) -> Broken:
    line = (getattr(error, "lineno", None) or first_line - skipped) + skipped
    return Broken(text, first_line, line, getattr(error, "msg", None) or repr(error))


def _parse(lines: list[str], skipped: int) -> list[ast.stmt]:
    """Only a line that Python refuses is taken for a magic, so strings and `%` sums stay whole."""
    lines = list(lines)
    while True:
        try:
            tree = ast.parse("\n".join(lines))
        except SyntaxError as error:
            if not _neutralise(lines, (error.lineno or 0) - 1):
                raise
        else:
            return ast.increment_lineno(tree, skipped).body if skipped else tree.body


def _neutralise(lines: list[str], at: int) -> bool:
    for pattern, replacement in _MAGIC_LINES if 0 <= at < len(lines) else ():
        if found := pattern.fullmatch(lines[at]):
            lines[at], continued = found.expand(replacement), lines[at].endswith("\\")
            while continued and (at := at + 1) < len(lines):
                lines[at], continued = "", lines[at].endswith("\\")
            return True
    return False


def _salvage(lines: list[str]) -> Iterator[ast.stmt | Broken]:
    """Take the shortest run of lines that parses, again and again, and step over what does not."""
    starts = [0, *(n for n, line in enumerate(lines) if n and _STATEMENT_START.match(line))]
    starts.append(len(lines))
    at = 0
    while at < len(starts) - 1:
        first, faults = starts[at], []
        for end in range(at + 1, min(at + _LONGEST_STATEMENT, len(starts))):
            try:
                yield from _parse(lines[first : starts[end]], first)
            except UNPARSABLE as error:
                faults.append(error)
                if not (lines[first].startswith("@") or _GOES_ON.search(str(error))):
                    break
            else:
                at = end
                break
        if starts[at] == first:
            at += 1
            if not lines[first].startswith("@"):  # A decorator's fault is in what follows it.
                yield describe(faults[0], "\n".join(lines[first : starts[at]]), first + 1, first)
