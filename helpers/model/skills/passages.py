"""A text as passages that could answer a question: sentences, FAQ pairs and JSON fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from helpers.model.skills.caching import remembered
from helpers.model.skills.labels import TAGGED_JSON, read_json, records
from helpers.model.skills.words import Terms, broadened, particulars, sentences, terms

_FAQ_QUESTION = re.compile(r"^\W*(?:q|question|问|问题)\d*[\"'*]* ?[:：][\s\"'*]*", re.IGNORECASE)
_FAQ_ANSWER = re.compile(
    r"(?:^|(?<=[?？]))\W{0,6}(?:a|answer|答|答案|回答)\d*[\"'*]* ?[:：][\s\"'*]*", re.I
)
_INSTRUCTION = re.compile(
    r"^(?:you are|you're|answer|reply|respond|be |keep (?:it|your|answers)|use (?:only|the)"
    r"|only answer"
    r"|say |if .{0,80}\bsay\b|你是|请|只|仅|回答"
    r"|根据.{0,30}(?:回答|作答)|用.{2,4}回答|如果.{0,40}(?:就说|回答|直说))",
    re.IGNORECASE,
)

# "Answer from this text: …" is an instruction only as far as its colon.
_LEAD_IN = re.compile(
    r"^(?:(?:answer|use|请|只|仅|根据)[^:：.。]{0,40}(?:context|text|following|上下文|资料|以下|下面)"
    r"[^:：.。]{0,20}[:：]|[-*•]|\d{1,2}[.)、](?!\d)) ?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Passage:
    text: str
    own: Terms
    around: Terms = frozenset()  # its heading, or the answer of an FAQ question

    @cached_property
    def reach(self) -> Terms:
        return broadened(self.own | self.around)


def _json_passages(data: object, title: Terms = frozenset()) -> Iterator[Passage]:
    for record in records(data):
        fields = {key.lower(): value for key, value in record}
        question, answer = (
            fields.get("question") or fields.get("q"),
            fields.get("answer") or fields.get("a"),
        )
        if question and answer:
            yield Passage(answer, terms(question), terms(answer))
            continue
        whole = title | terms(" ".join(f"{key} {value}" for key, value in record))
        for key, value in record:
            if len(value) > 80:
                yield from _text_passages(value)
            else:
                text = f"{key.replace('_', ' ')}: {value}".lstrip(": ")
                yield Passage(text, terms(text), whole)


def _text_passages(text: str) -> Iterator[Passage]:
    heading: Terms = frozenset()
    question = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        asked, *answered = _FAQ_ANSWER.split(line, maxsplit=1)
        if answered or (question and not line.endswith(("?", "？"))):
            question = asked if answered and asked else question
            answer = (answered[0] if answered else line).strip("\"',}] ")
            yield Passage(answer, terms(_FAQ_QUESTION.sub("", question)), terms(answer))
            question = ""
        elif _FAQ_QUESTION.match(line) or (
            line.endswith(("?", "？")) and len(sentences(line)) == 1
        ):
            question = line
        elif line.startswith("#") or (line.endswith((":", "：")) and len(line) < 40):
            heading = terms(line)
        else:
            parts = sentences(_LEAD_IN.sub("", line))
            topic = terms(parts[0]) if parts else heading
            around = heading | (topic - particulars(topic))
            for before, sentence in zip(["", *parts], parts, strict=False):
                if before.endswith(("?", "？")):
                    yield Passage(sentence, terms(before), terms(sentence))
                elif not sentence.endswith(("?", "？")) and not _INSTRUCTION.match(sentence):
                    yield Passage(sentence, terms(sentence), around)


@remembered
def passages(text: str) -> tuple[Passage, ...]:
    quoted = [(tag, read_json(inside)) for tag, inside in TAGGED_JSON.findall(text)]
    if quoted and all(isinstance(data, dict | list) for _tag, data in quoted):
        fields = (p for tag, data in quoted for p in _json_passages(data, terms(tag)))
        return (*_text_passages(TAGGED_JSON.sub("", text)), *fields)
    start = re.search(r"^[\[{]|(?<=[\s:：])\[\s*\{", text)
    data = (
        read_json(text[start.start() : max(text.rfind("]"), text.rfind("}")) + 1])
        if start
        else None
    )
    if start and isinstance(data, dict | list):
        return (*_text_passages(text[: start.start()]), *_json_passages(data))
    return tuple(_text_passages(text))
