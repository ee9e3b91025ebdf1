"""Finds the translatable text of a chapter, and puts a language's text in its place.

Markdown is translated a cell at a time. In code it is comments, docstrings and `_("…")`.
"""

import ast
import inspect
import io
import re
import textwrap
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from helpers.authoring.source import MARKER, Cell, Source

_PRAGMA = re.compile(r"\s*# (noqa|type:|fmt:|ruff:).*")
_DOCUMENTED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class _Span:
    start: int  # in bytes, as the ast module counts
    end: int
    text: str  # empty for a lint pragma, which learners need not see
    write: Callable[[str], str]  # from the text in any language to code


def texts(source: Source) -> list[str]:
    """Every text of the chapter that needs a translation, in order."""
    found: list[str] = []
    for cell in source.cells:
        found += [span.text for span in _spans(cell.text)] if cell.kind == "code" else [cell.text]
    return [text for text in dict.fromkeys(found) if text]


def translate(cell: Cell, catalog: dict[str, str]) -> Cell:
    """The cell in the catalog's language; with an empty catalog, in English without markers."""
    if cell.kind != "code":
        return replace(cell, text=catalog.get(cell.text, cell.text))
    code = cell.text.encode()
    for span in reversed(_spans(cell.text)):
        written = span.write(catalog.get(span.text, span.text))
        code = code[: span.start] + written.encode() + code[span.end :]
    return replace(cell, text=code.decode())


def _spans(code: str) -> list[_Span]:
    lines = code.split("\n")
    starts = [0, 0, *accumulate(len(line.encode()) + 1 for line in lines)]  # by line number
    spans = [*_strings(code, starts), *_comments(code, lines, starts)]
    return sorted(spans, key=lambda span: span.start)


def _strings(code: str, starts: list[int]) -> Iterator[_Span]:
    def bounds(node: ast.expr) -> tuple[int, int]:
        end = starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        return starts[node.lineno] + node.col_offset, end

    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(ast.Name("_"), [ast.Constant(str(text)) as literal], []):
                original = ast.get_source_segment(code, literal) or ""
                indent = literal.col_offset if literal.lineno > node.lineno else None
                yield _Span(*bounds(node), text, _string_writer(text, original, indent))
            case _ if isinstance(node, _DOCUMENTED) and (doc := ast.get_docstring(node)):
                statement = node.body[0]
                assert isinstance(statement, ast.Expr)
                yield _Span(*bounds(statement.value), doc, _docstring_writer(statement.col_offset))


def _string_writer(english: str, original: str, indent: int | None) -> Callable[[str], str]:
    """`indent` is that of a literal on lines of its own, which keeps its brackets."""

    def write(text: str) -> str:
        if text == english:
            pieces = [original]
        elif original.startswith('"""'):
            pieces = [_triple_quoted(text)]
        else:
            pieces = [_quoted(line) for line in (text.splitlines(True) if indent else [text])]
        if indent is None or (len(pieces) == 1 and "\n" not in pieces[0]):
            return pieces[0]
        body = "".join(f"{' ' * indent}{piece}\n" for piece in pieces)
        return f"(\n{body}{' ' * (indent - 4)})"

    return write


def _quoted(text: str) -> str:
    literal = repr(text)
    return f'"{literal[1:-1]}"' if '"' not in text else literal


def _triple_quoted(text: str) -> str:
    escaped = re.sub(r'"(?=""|"?\Z)', r'\\"', text.replace("\\", "\\\\"))
    return f'"""{escaped}"""'


def _docstring_writer(indent: int) -> Callable[[str], str]:
    def write(text: str) -> str:
        if "\n" not in text:
            return _triple_quoted(text)
        body = textwrap.indent(inspect.cleandoc(text), " " * indent).lstrip()
        return _triple_quoted(f"{body}\n{' ' * indent}")

    return write


def _comments(code: str, lines: list[str], starts: list[int]) -> Iterator[_Span]:
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type != tokenize.COMMENT or MARKER.fullmatch(token.string):
            continue
        row, column = token.start
        before = lines[row - 1][:column]
        end = starts[row + 1] - 1
        if _PRAGMA.fullmatch(token.string):
            yield _Span(starts[row] + len(before.rstrip().encode()), end, "", str)
        elif text := token.string[1:].strip():
            yield _Span(starts[row] + len(before.encode()), end, text, _comment)


def _comment(text: str) -> str:
    return f"# {' '.join(text.splitlines())}"
