"""An answer worded from tool results."""

import re

from helpers.model.skills.conversation import Call, Conversation, Message
from helpers.model.skills.documents import COMES_CLOSE, best_passage
from helpers.model.skills.entities import expression_in
from helpers.model.skills.labels import read_json, records
from helpers.model.skills.passages import passages
from helpers.model.skills.phrases import paragraph, say
from helpers.model.skills.tool_choice import Tool
from helpers.model.skills.words import broadened, sentences, terms, translated

LONGEST_QUOTE, MOST_FIELDS, MOST_RECORDS = 300, 8, 5
_ERROR = re.compile(
    r"\W*(?:\w*(?:error|exception)\b|failed\b|unknown tool|no such tool|tool .{0,60}(?:failed"
    r"|not found|rejected)"
    r"|user rejected|错误|出错|.{0,20}失败|未知工具|没有名为)",
    re.IGNORECASE,
)


def has_failed(result: Message) -> bool:
    """Read from the text, because a tool message's `status` never reaches the wire."""
    data = read_json(result.text)
    if isinstance(data, dict):
        return (
            bool(data.get("error"))
            or data.get("status") in ("error", "failed")
            or data.get("ok") is False
        )
    return _ERROR.match(result.text[:200]) is not None


def _shortened(text: str) -> str:
    text = " ".join(text[: 4 * LONGEST_QUOTE].split())
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"


def _data_in_words(data: object, question: str, language: str) -> str:
    asked = broadened(terms(question))

    def kept(record: list[tuple[str, str]]) -> list[tuple[str, str]]:
        ranked = sorted(record, key=lambda field: not terms(field[0]) & asked)[:MOST_FIELDS]
        return [field for field in record if field in ranked]

    found = list(records(data))
    if len(found) > MOST_RECORDS:
        found.sort(key=lambda record: -len(asked & terms(" ".join(map(" ".join, record)))))
    lines = [
        say("comma", language).join(
            say("about", language, subject=translated(key, language), text=_shortened(value))
            if key
            else _shortened(value)
            for key, value in kept(record)
        )
        for record in found[:MOST_RECORDS]
    ]
    return say("semicolon", language).join(lines) + "…" * (len(found) > MOST_RECORDS)


def _in_words(result: Message, question: str, language: str) -> str:
    call, text = result.answers or Call("tool", {}), result.text.strip()
    data = read_json(text)
    if has_failed(result):
        cause = (data.get("error") or data.get("message")) if isinstance(data, dict) else None
        cause = re.sub(r"^Error: |\s*Please fix your mistakes\.$", "", str(cause or text))
        return say("failed", language, tool=call.name, text=_shortened(cause))
    if text in ("", "null", "None", "[]", "{}"):
        return say("empty_result", language, tool=call.name)
    found = passages(text) if len(text) > 120 else ()
    if found and (
        data is None
        or '"answer"' in text
        or "'answer'" in text
        or len(max(text.split('"'), key=len)) > 80
    ):
        at, share = best_passage(question, list(found))
        if share >= COMES_CLOSE and (
            len(text) > LONGEST_QUOTE or data is not None or len(sentences(text)) > 3
        ):
            return found[at].text
    text = (
        _data_in_words(data, question, language)
        if isinstance(data, dict | list)
        else _shortened(text)
    )
    subjects = [
        v
        for v in call.arguments.values()
        if isinstance(v, str) and 0 < len(v) < 24 and v != question
    ]
    if (
        subjects
        and not Tool(call.name, "", {}).acts
        and not any(subject.lower() in text.lower() for subject in subjects)
    ):
        subject = say("comma", language).join(subjects[:3])
        if re.fullmatch(r"-?[\d.,]+", text) and not expression_in(
            subject
        ):  # say what the figure is
            label = translated(call.name.removeprefix("get_"), language)
            subject = say("figure", language, subject=subject, label=label)
        return say("about", language, subject=subject, text=text)
    return say("result", language, text=text) if re.fullmatch(r"-?[\d.,]+", text) else text


def word_results(chat: Conversation) -> str:
    parts = [_in_words(result, chat.question, chat.language) for result in chat.results[-40:]]
    has_data = any(read_json(result.text) for result in chat.results) and not any(
        map(has_failed, chat.results)
    )
    acted = any(
        result.answers and Tool(result.answers.name, "", {}).acts for result in chat.results
    )
    return paragraph(
        [say("done" if acted else "found", chat.language)] * has_data + parts, chat.language
    )
