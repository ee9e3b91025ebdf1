"""The texts that a schema is filled from, and the search through them for one plain value."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from helpers.model.skills import choices, values
from helpers.model.skills.caching import remembered
from helpers.model.skills.conversation import Conversation, Message
from helpers.model.skills.dates import read_date
from helpers.model.skills.entities import Entity, currency_in, entities, number_in, unknown_spans
from helpers.model.skills.facts import known_facts
from helpers.model.skills.labels import pairs, read_json
from helpers.model.skills.limits import fits
from helpers.model.skills.values import Field
from helpers.model.skills.words import (
    Terms,
    has_chinese,
    is_known,
    is_question,
    language_of,
    particulars,
    terms,
    translated,
)

RECENT_RESULTS = 4
_POINTS_ELSEWHERE = re.compile(r"\bmy\b|我的|那里|那边")


@dataclass(frozen=True)
class Source:
    text: str = ""  # searched for values that carry no label
    pairs: list[tuple[str, str]] = field(default_factory=list)
    current: bool = True  # part of this turn; only such a source fills an optional field
    numbers: bool = True  # whether its unlabelled numbers may be taken


def said(text: str, *, current: bool = True, numbers: bool = True) -> Source:
    return Source(text, _stated(text), current, numbers)


@remembered
def _stated(text: str) -> list[tuple[str, str]]:
    if is_question(text) and not re.search(r"[,;:=，；：。.!！\n]|[?？].| and | but ", text):
        return []  # one clause, and it asks
    return pairs(text) + [(fact.label, fact.value) for fact in known_facts([Message("user", text)])]


def returned(result: Message, *, current: bool = True) -> Source:
    data, fields = read_json(result.text), pairs(result.text)
    # Data names its values; only a lone number is taken for a field of another name.
    numbers = [value for _label, value in fields if re.fullmatch(r"-?[\d.]+", value)]
    text = result.text if data is None else "".join(numbers[:1] * (len(numbers) == 1))
    if result.answers and not fields and len(text) < 30:
        fields = [(result.answers.name, text)]  # `get_location` returns a location
    return Source(text, fields, current)


def background(chat: Conversation) -> list[Source]:
    """What earlier turns offer, most telling first."""
    attached = {file.transcript for file in chat.latest.attachments}
    facts = [(fact.label, fact.value) for fact in known_facts(chat.earlier)]
    results = [message for message in chat.earlier if message.role == "tool"][-RECENT_RESULTS:]
    questions = [said(text, current=False, numbers=False) for text in chat.earlier_questions]
    profile = [Source(pairs=facts, current=False)]
    about_me = re.search(r"\b(?:my|I|me|here)\b|我|这里", chat.question)
    return [
        *(Source(pairs=pairs(text), current=text in attached) for text in chat.transcripts),
        *(profile + questions if about_me else questions + profile),
        *(Source(pairs=pairs(result.text), current=False) for result in reversed(results)),
    ]


@dataclass
class Evidence:
    sources: list[Source]
    language: str
    today: date | None = None
    # A tool's own words. When given, what is left of the request may be taken as an argument.
    vocabulary: Terms | None = None
    used: set[Entity] = field(default_factory=set)

    def find(self, wanted: Field, *, loosely: bool, required: bool) -> Any:
        """A value for the field, or None. Unless `loosely`, the text must tie it to the field."""
        sources = [source for source in self.sources if source.current or required]
        for source in sources if loosely else sources[:1]:
            value = self._convert(wanted, values.labelled(wanted, source.pairs))
            if value is None and source.text:
                value = self._unlabelled(wanted, source, loosely=loosely and required)
            if value is None and loosely and required and source is sources[0]:
                value = self._left_over(wanted, source.text)
            if value is not None:
                return value
        if loosely and required and wanted.kind in ("prose", "reason") and sources:
            whole = max(
                (source.text for source in sources[:2] if source.current), key=len, default=""
            )
            return self._convert(wanted, whole.strip()[:200] or None)
        return None

    def _unlabelled(self, wanted: Field, source: Source, *, loosely: bool) -> Any:
        if "enum" in wanted.schema and wanted.kind not in ("city", "currency"):
            options = (
                choices.mentioned(wanted.schema["enum"], source.text) if source.current else []
            )
            return next(iter(options), None)
        if wanted.type == "boolean":
            affirmed, denied = choices.affirmed_and_denied(source.text if source.current else "")
            own = wanted.terms - {"includ", "flag"}
            return False if own & denied else (True if own and own <= affirmed else None)
        unused = [e for e in values.candidates(wanted, source.text) if not self._is_used(e)]
        pointed = [entity for entity in unused if values.is_pointed_to(wanted, entity)]
        free = loosely and (source.numbers or wanted.kind != "number")
        for entity in pointed + unused * free:
            text = currency_in(entity.text) if entity.kind == "currency" else entity.text
            if (value := self._convert(wanted, text)) is not None:
                self.used.add(entity)
                return value
        if not source.current or wanted.type != "string":
            return None
        text = values.wording(wanted, source.text)
        if text is None and wanted.kind in ("other", "name", "reason"):
            text = values.after_its_name(wanted, source.text)
        if text is None and wanted.kind == "other" and loosely and self.vocabulary is None:
            text = values.kind_of_it(wanted, source.text)
        self.used.update(e for e in entities(source.text, "quote") if e.text == text)
        return self._convert(wanted, text)

    def _is_used(self, entity: Entity) -> bool:
        """Also when it was taken from a part of the same sentence."""
        return entity in self.used or any(
            other.text == entity.text and other.sentence != entity.sentence for other in self.used
        )

    def _left_over(self, wanted: Field, text: str) -> Any:
        """What nothing else in the request accounts for: a ticker, a title, a small town."""
        if self.vocabulary is None or wanted.type != "string" or "enum" in wanted.schema:
            return None
        if wanted.kind not in ("other", "name", "city"):
            return None
        spans = unknown_spans(text, self.vocabulary)
        if wanted.kind == "other":
            found = [
                e for kind in ("quote", "name", "id", "city") for e in entities(text, kind)
            ] + spans[::-1]
        else:
            found = [] if _POINTS_ELSEWHERE.search(text) else list(filter(_could_be_a_name, spans))
        taken = [entity.text for entity in self.used]
        for entity in found:
            if not any(entity.text in other for other in taken):
                self.used.add(entity)
                return self._convert(wanted, entity.text)
        return None

    def _convert(self, wanted: Field, text: str | None) -> Any:
        """The text as a value of the field's type, or None when the schema would not allow it."""
        if text is None or text == "null":
            return None
        if "enum" in wanted.schema:
            return next(iter(choices.mentioned(wanted.schema["enum"], text)), None)
        if wanted.type == "boolean":
            return not re.match(r"no|false|0|[否不无没]", text, re.IGNORECASE)
        if wanted.type != "string":
            number = number_in(text)
            if number is None or (wanted.type == "integer" and number != int(number)):
                return None
            number = int(number) if number == int(number) else number
            return number if fits(number, wanted.schema) else None
        if wanted.kind == "currency":
            text = currency_in(text) or text
        elif wanted.kind == "date" and (day := read_date(text, self.today)):
            text = day.isoformat() + "T00:00:00Z" * (wanted.schema.get("format") == "date-time")
        elif wanted.schema.get("format") in ("date", "date-time"):
            return None
        elif wanted.kind == "city":
            text = _as_the_schema_spells_it(text, wanted.description)
        return text if fits(text, wanted.schema) else None


def _as_the_schema_spells_it(city: str, description: str) -> str:
    """A city stays as the user wrote it, unless the description names or shows a language."""
    examples = [entity.text for entity in entities(description, "city")]
    shown = language_of(examples[0]) if examples else None
    if shown == "en" or re.search("english|pinyin|英文|拼音", description, re.IGNORECASE):
        city = translated(city, "en")
    elif shown or re.search("chinese|中文", description, re.IGNORECASE):
        city = translated(city, "zh")
    return city.capitalize() if city.islower() and city.isalpha() and len(city) > 3 else city


def listed_places(text: str, vocabulary: Terms) -> list[Entity]:
    """Places in a list without capitals, where only the 和 or "and" shows that a word is one."""
    unknown = filter(_could_be_a_name, unknown_spans(text, vocabulary | particulars(terms(text))))
    joined = [
        e
        for e in unknown
        if e.before.endswith((*"和与跟、", " and "))
        or e.sentence.startswith((*"和与跟、", " and "), e.end)
    ]
    return sorted([*entities(text, "city"), *joined], key=lambda e: e.start) if joined else []


def _could_be_a_name(span: Entity) -> bool:
    """Chinese has no capitals, and English typed in lower case needs an "in" or an "of"."""
    if any(map(is_known, terms(span.text))):
        return False
    if has_chinese(span.text):
        return len(span.text) > 1
    return re.search(r" (?:in|of) $| in [a-z]+ and $", span.before) is not None
