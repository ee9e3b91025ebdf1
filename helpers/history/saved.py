"""Read saved conversations as plain JSON, a line at a time wherever the file allows it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.history.blocks import dig
from helpers.history.wire import is_pair

MAX_DOCUMENT_MB = 256  # One JSON value is parsed whole. JSON Lines may go on for ever.
MAX_BYTES = MAX_DOCUMENT_MB * 1024 * 1024
BLANK = re.compile(r"[\s\ufeff]*")  # Files joined with `cat` keep their byte-order marks.
# Where a request body or state, a batch file's line, and a dumped prompt value keep messages.
HOLDERS = ((), ("body",), ("request",), ("kwargs",))

_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class Conversation:
    options: dict[str, Any]  # The rest of the request body, if there is one.
    line: int
    messages: Iterator[tuple[int, Any]]  # Each with the line on which its JSON value starts.


class BrokenLine(Exception):
    """Its arguments are a line number and a cause."""


def read_conversations(path: Path) -> Iterator[Conversation]:
    """Each conversation in a file. Read one's messages before asking for the next."""
    records = _records(path)
    for single, group in groupby(records, key=lambda record: _is_message(record[1])):
        if single:  # Messages on successive lines are one conversation.
            yield Conversation({}, 0, group)
            continue
        for line, value in group:
            for options, messages in _conversations_in(value):
                yield Conversation(options, line, ((line, item) for item in messages))


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    empty = True
    try:
        with path.open("rb") as file:
            for line, value in _values(file):
                if not (_is_message(value) or _conversations_in(value)):
                    cause = _(
                        "expected a message, a list of messages or an object with a `messages` list"
                    )
                    raise BrokenLine(line, cause)
                empty = False
                yield line, value
    except OSError as error:
        raise CourseError(
            _("Cannot read {path}: {cause}.", path=path, cause=error.strerror)
        ) from None
    except BrokenLine as error:
        line, cause = error.args
        message = _("{path}, line {line}: {cause}.", path=path, line=line, cause=cause)
        raise CourseError(message) from None
    if empty:
        raise CourseError(_("{path} is empty.", path=path))


def _values(file: BinaryIO) -> Iterator[tuple[int, Any]]:
    started = False
    for line, data in enumerate(iter(lambda: file.readline(MAX_BYTES + 1), b""), 1):
        text = _text(data, line).rstrip()
        try:
            try:
                values = _parse(text, line)
            except json.JSONDecodeError as error:
                if started or error.pos < len(text):
                    raise
                # The first value goes on past its line, so this is not JSON Lines.
                text = _text(data + file.read(MAX_BYTES + 1), line).rstrip()
                values = _parse(text, line)
        except json.JSONDecodeError as error:
            cause = _(
                "not valid JSON at column {column} ({detail})",
                column=error.colno,
                detail=error.msg.removesuffix(" at"),
            )
            if error.pos >= len(text):
                cause = _("the JSON ends before it is complete")
            raise BrokenLine(line + error.lineno - 1, cause) from None
        except RecursionError:
            raise BrokenLine(line, _("the JSON is nested too deeply")) from None
        except ValueError:
            raise BrokenLine(line, _("a number has thousands of digits")) from None
        started = started or bool(values)
        yield from values


def _text(data: bytes, line: int) -> str:
    if len(data) > MAX_BYTES:
        cause = _("one JSON value is over {limit} MB; save it as JSON Lines", limit=MAX_DOCUMENT_MB)
        raise BrokenLine(line, cause)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        cause = _("this is not UTF-8 text; save the file as UTF-8")
        raise BrokenLine(line + data.count(b"\n", 0, error.start), cause) from None


def _parse(text: str, line: int) -> list[tuple[int, Any]]:
    """The JSON values in `text`: one as a rule, but `jq` prints several, each over many lines."""
    values, start, end = [], 0, 0
    while end < len(text):
        blank = BLANK.match(text, end)
        previous, start = start, blank.end() if blank else end
        if start == len(text):
            break
        line += text.count("\n", previous, start)
        value, end = _decode(text, start)
        values.append((line, value))
    return values


def _is_message(value: Any) -> bool:
    if isinstance(value, dict):
        if "role" in value:
            return "messages" not in value
        stored = "type" in value and ("data" in value or "kwargs" in value)
        return (stored or "content" in value) and not _conversations_in(value)
    return isinstance(value, list) and is_pair(value)


def _conversations_in(value: Any) -> list[tuple[dict[str, Any], list[Any]]]:
    """The options and messages of each conversation in a JSON value that is not one message."""
    if isinstance(value, dict):
        bodies = (dig(value, *keys) for keys in HOLDERS)
        return [(b, b["messages"]) for b in bodies if isinstance(dig(b, "messages"), list)][:1]
    if not isinstance(value, list):
        return []
    if not value or any(map(_is_message, value)):
        return [({}, value)]
    nested = [_conversations_in(item) for item in value]  # An array of whole conversations.
    return [one for found in nested for one in found] if all(nested) else []
