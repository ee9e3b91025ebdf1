"""Answers from the text in the context: policies, FAQ pairs, tool results, earlier remarks."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from helpers.model.skills.conversation import Conversation, is_follow_up
from helpers.model.skills.entities import places
from helpers.model.skills.facts import known_facts
from helpers.model.skills.labels import read_json, records
from helpers.model.skills.phrases import PHRASES, paragraph, say
from helpers.model.skills.words import (
    Terms,
    broadened,
    has_chinese,
    is_known,
    is_question,
    language_of,
    particulars,
    sentences,
    terms,
)

# The share of a question's terms that a passage must hold to be an answer, or to be worth quoting.
ANSWERS, COMES_CLOSE = 0.7, 0.5
_FAQ_QUESTION = re.compile(r"^\W*(?:q|question|问|问题)\d*[\"'*]* ?[:：][\s\"'*]*", re.IGNORECASE)
_FAQ_ANSWER = re.compile(
    r"(?:^|(?<=[?？]))\W{0,6}(?:a|answer|答|答案|回答)\d*[\"'*]* ?[:：][\s\"'*]*", re.I
)
_INSTRUCTION = re.compile(
    r"^(?:you are|you're|answer|reply|respond|be |keep (?:it|your|answers)|use (?:only|the)|only answer"
    r"|say |if .{0,80}\bsay\b|你是|请|只|仅|回答|根据|用.{2,4}回答|如果.{0,40}(?:就说|回答|直说))",
    re.IGNORECASE,
)
_WANTS_A_NUMBER = re.compile(
    r"how (?:much|many|long|soon)|when|多少|多久|几|什么时候", re.IGNORECASE
)
_OWN_PHRASES = tuple(
    text.partition("{")[0]
    for name in (
        "beyond",
        "identity",
        "not_told",
        "not_said",
        "closest",
        "not_covered",
        "need",
        "you_said",
        "i_said",
    )
    for text in PHRASES[name]
)
# Words that a question often has and its answer often leaves out.
_LIGHT = terms(
    "expense company employee amount price limit travel day night city time deadline class name id cny"
)


@dataclass(frozen=True)
class Passage:
    text: str
    own: Terms
    around: Terms = frozenset()  # its heading, or the answer of an FAQ question


def _json_passages(data: object) -> Iterator[Passage]:
    for record in records(data):
        fields = {key.lower(): value for key, value in record}
        question, answer = (
            fields.get("question") or fields.get("q"),
            fields.get("answer") or fields.get("a"),
        )
        if question and answer:
            yield Passage(answer, terms(question), terms(answer))
            continue
        whole = terms(" ".join(f"{key} {value}" for key, value in record))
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
            parts = sentences(re.sub(r"^(?:[-*•]|\d{1,2}[.)、](?!\d)) ?", "", line))
            topic = terms(parts[0]) if parts else heading
            around = heading | (topic - particulars(topic))
            for before, sentence in zip(["", *parts], parts, strict=False):
                if before.endswith(("?", "？")):
                    yield Passage(sentence, terms(before), terms(sentence))
                elif not sentence.endswith(("?", "？")) and not _INSTRUCTION.match(sentence):
                    yield Passage(sentence, terms(sentence), around)


@lru_cache(maxsize=32)
def passages(text: str) -> tuple[Passage, ...]:
    start = re.search(r"^[\[{]|(?<=[\s:：])\[\s*\{", text)
    data = (
        read_json(text[start.start() : max(text.rfind("]"), text.rfind("}")) + 1])
        if start
        else None
    )
    if start and isinstance(data, dict | list):
        return (*_text_passages(text[: start.start()]), *_json_passages(data))
    return tuple(_text_passages(text))


def best_passage(
    question: str, found: list[Passage], hints: Terms = frozenset()
) -> tuple[int, float]:
    """Which passage fits best (the last of equals), and the share of the question that it holds."""
    asked = terms(question)
    named = particulars(asked).union(*(terms(place.text) for place in places(question)))
    topic = asked - named or asked
    held = [broadened(passage.own | passage.around) for passage in found]
    frequency = Counter(term for passage in held for term in passage & (asked | hints))
    # Chinese words that the lexicon lacks come as overlapping pairs, and so weigh less apiece.
    weights = {
        term: 0.3 if term in _LIGHT else (0.3 * len(term) if has_chinese(term) else 1.0)
        for term in topic
    }
    wants_number = _WANTS_A_NUMBER.search(question) is not None
    best = (0.0, 0.0, -1, 0.0)
    for at, (passage, has) in enumerate(zip(found, held, strict=True)):
        hinted = {
            term
            for term in topic - has
            if is_known(term)
            and broadened(frozenset([term])) & has - {"travel", "it", "hr", "finance", "technical"}
        }
        share = math.fsum(weights[term] for term in topic & has | hinted) / (
            math.fsum(weights.values()) or 1
        )
        if not topic & has and not hinted:
            continue
        exact = named <= has
        names_a_city = any(term.startswith("city:") for term in has)
        if not exact and any(term.startswith("id:") for term in named - has):
            continue
        if not exact and names_a_city and "other" not in has:
            continue
        rarity = math.fsum(
            (1 + (term in passage.own)) / frequency[term] ** 0.5 for term in asked & has
        )
        rank = (
            rarity
            + 3 * (bool(named) and exact)
            + 2 * (not exact and {"other", "city"} <= has)
            + 0.8 * len(hints & has)
            + 0.5 * (wants_number and any(map(str.isdigit, passage.text)))
            - 0.02 * len(passage.own)
        )
        best = max(best, (min(share, ANSWERS), rank + 3 * share, at, share))
    return best[2], best[3]


def _sources(chat: Conversation) -> Iterator[tuple[str, Passage]]:
    """Every passage with the phrase that introduces it; of equal passages the last one wins."""
    for message in chat.messages:
        if message.role == "assistant" and not message.text.startswith(_OWN_PHRASES):
            yield from (("i_said", passage) for passage in passages(message.text))
    for message in chat.messages:
        if message.role == "assistant":
            continue
        text = message.text.replace(chat.question, "") if message is chat.latest else message.text
        remark = message.role == "user" and len(text) < 200 and "\n" not in text
        for passage in passages(text):
            if not (remark and is_question(passage.text)):
                yield ("you_said" if remark else "", passage)
    for transcript in reversed(chat.transcripts):
        title = terms(transcript.partition("\n")[0])
        yield from (("transcript", Passage(p.text, p.own, title)) for p in passages(transcript))


def has_documents(chat: Conversation) -> bool:
    return any(
        len(passages(message.text)) > 1 or any(map(str.isdigit, message.text))
        for message in chat.messages
        if message.role in ("system", "tool") or (message.role == "user" and "\n" in message.text)
    )


def _parts(question: str) -> list[str]:
    """A question that asks several things, or about several cities, as one question for each."""
    asked = [s for s in sentences(question) if is_question(s)][-4:] or [question]
    parts = [
        p
        for s in asked
        for p in re.split(
            r",? and (?=how|what|wh|can|do|is)|[，；](?=.*(?:多少|几|吗))(?<=[少天吗久].)", s
        )
    ]
    cities = [place.text for place in places(question)]
    if len(parts) > 1:
        return parts
    if 1 < len(cities) < 6 and not re.search(r"\bfrom\b|从|到", question):
        bare = re.sub("|".join(map(re.escape, cities)), "", parts[0])
        return [f"{bare} in {city}" for city in cities]
    return parts


def answer(chat: Conversation, *, exact_only: bool = False) -> str | None:
    sources = list(_sources(chat))
    if not sources:
        return None
    language = chat.language
    hints = terms(chat.question)
    if is_follow_up(chat.question) or re.search(
        r"\b(?:it|that|there)\b|那里|它|这个", chat.question
    ):
        hints |= terms("".join(chat.questions[-2:-1]))
    elif re.search(r"\b(?:my|I)\b|我", chat.question):
        whereabouts = {fact.key: fact.value for fact in known_facts(chat.messages)}
        hints |= terms(
            whereabouts.get(terms("destination")) or whereabouts.get(terms("city")) or ""
        )
    answers = []
    for part in _parts(chat.question):
        # The model's own earlier words count only when nothing else in the context answers.
        for pool in ([s for s in sources if s[0] != "i_said"], sources):
            at, share = best_passage(part, [p for _phrase, p in pool], hints - terms(part))
            if share >= ANSWERS:
                break
        if share < (ANSWERS if exact_only else COMES_CLOSE):
            continue
        phrase, passage = pool[at]
        if share < ANSWERS:
            if (
                phrase in ("i_said", "you_said")
                or len(terms(part) & (passage.own | passage.around)) < 2
            ):
                continue
            phrase = "closest"
        elif not phrase and language_of(passage.text) not in (language, None):
            phrase = "source_says"
        answers.append(say(phrase, language, text=passage.text) if phrase else passage.text)
    return paragraph(answers, language) if answers else None
