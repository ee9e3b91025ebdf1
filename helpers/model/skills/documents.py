"""Answers from the text in the context: policies, FAQ pairs, tool results, earlier remarks."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from helpers.model.skills.conversation import Conversation, Message, is_follow_up
from helpers.model.skills.entities import places
from helpers.model.skills.facts import known_facts
from helpers.model.skills.manners import hands_over
from helpers.model.skills.passages import Passage, passages
from helpers.model.skills.phrases import is_own_phrase, paragraph, say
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
    traces,
)

# The share of a question's terms that a passage must hold to be an answer, or to be worth quoting.
ANSWERS, COMES_CLOSE = 0.7, 0.5
_WANTS_A_NUMBER = re.compile(
    r"how (?:much|many|long|soon)|when|number|多少|多久|几|什么时候", re.IGNORECASE
)
_WANTS_A_PERSON = re.compile(r"\bwho\b|谁", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:it|that|there)\b|那里|它|这个")
_SECOND_QUESTION = re.compile(r",? and (?=how|wh|can |do |is )|(?<=[少天吗久])[，；？]")
# Words that a question often has and its answer often leaves out.
_LIGHT = terms(
    "expense company employee amount price limit travel day night city time deadline class name "
    "id cny annual"
)
_TOO_BROAD = terms("travel IT hr finance technical price")
_PEOPLE = terms("manager employee person customer seller department")


def _weight(term: str) -> float:
    # Chinese words that the lexicon lacks come as overlapping pairs, and so weigh less apiece.
    return 0.3 if term in _LIGHT else 0.7 if has_chinese(term) else 1.0


def best_passage(
    question: str, found: Sequence[Passage], hints: Terms = frozenset()
) -> tuple[int, float]:
    """Which passage fits best (the last of equals), and the share of the question that it holds."""
    asked = terms(question)
    reach = broadened(asked)
    held = {at: passage.reach for at, passage in enumerate(found) if reach & passage.reach}
    if not held:
        return -1, 0
    named = particulars(asked).union(*(terms(place.text) for place in places(question)))
    topic = asked - named or asked
    # "Lunch" is answered by a rule on meals.
    meanings = {
        t: broadened(frozenset([t])) - _TOO_BROAD | {t} if is_known(t) else {t} for t in topic
    }
    frequency = Counter(term for has in held.values() for term in has & asked)
    wording = set(question.lower().strip("?.").split())
    best = (0.0, 0.0, -1, 0.0)
    # A question of one light word that fits many passages has no one answer.
    vague = len(asked) == 1 and asked <= _LIGHT and len(held) > 2
    for at, has in held.items():
        passage, exact = found[at], named <= has
        names_another = particulars(has) and "other" not in has
        if not exact and (names_another or any(term.startswith("id:") for term in named - has)):
            continue
        matched = [term for term in topic if meanings[term] & has]
        share = math.fsum(map(_weight, matched)) / math.fsum(map(_weight, topic))
        share *= COMES_CLOSE if vague and not passage.own <= asked else 1
        rank = (
            3 * share
            + math.fsum(frequency[term] ** -0.5 + (term in passage.own) for term in asked & has)
            + 3 * (bool(named) and exact)
            + 2 * (not exact and {"other", "city"} <= has)
            + 0.6 * len(hints & has)
            + 0.3 * len(wording.intersection(w for w in passage.text.lower().split() if len(w) > 3))
            + 0.5 * bool(_WANTS_A_NUMBER.search(question) and re.search(r"\d", passage.text))
            + 0.7 * bool(_WANTS_A_PERSON.search(question) and passage.own & _PEOPLE)
            - 0.02 * len(passage.own)
        )
        best = max(best, (min(share, ANSWERS), rank, at, share))
    return best[2], best[3]


def _without(text: str, question: str) -> str:
    """Only the asking itself is removed: an FAQ in the same message may hold the same words."""
    before, _question, after = text.rpartition(question) if question else ("", "", text)
    return text.removeprefix(question) if text.startswith(question) else before + after


def _worth_reading(messages: list[Message], asked: Terms) -> list[Message]:
    """Searching for strings is far cheaper than reading, and most turns are on another matter."""
    everything = "\n".join([message.text for message in messages]).lower()
    if "\\u" in everything:  # JSON may hide any word in escapes
        return messages
    found = [trace for trace in traces(asked) if trace in everything]
    return [m for m in messages if any(map(m.text.lower().__contains__, found))] if found else []


def _sources(chat: Conversation, asked: Terms, *, own_words: bool) -> Iterator[tuple[str, Passage]]:
    """The passages that share a term with the question, each with the phrase that introduces it."""
    spoken = [m for m in chat.messages if (m.role == "assistant") == own_words]
    if not own_words and chat.latest.role == "user":
        rest = Message("user", _without(chat.latest.text, chat.question))
        spoken = [rest if message is chat.latest else message for message in spoken]
    for message in _worth_reading(spoken, asked):
        text, phrase = message.text, ""
        if own_words:
            text, phrase = "" if is_own_phrase(text) else text, "i_said"
        elif message.role == "user":
            phrase = "you_said" if len(text) < 200 and "\n" not in text else ""
        for passage in passages(text):
            if asked & passage.reach and not (phrase and is_question(passage.text)):
                yield phrase, passage
    for transcript in () if own_words else reversed(chat.transcripts):
        title = terms(transcript.partition("\n")[0])
        yield from (("transcript", Passage(p.text, p.own, title)) for p in passages(transcript)[1:])


def has_documents(chat: Conversation) -> bool:
    return any(
        len(found := passages(message.text)) > 1 or any(re.search(r"\d", p.text) for p in found)
        for message in chat.messages
        if message.role in ("system", "tool") or (message.role == "user" and "\n" in message.text)
    )


def _parts(question: str) -> list[str]:
    """A question that asks several things, or about several cities, as one question for each."""
    asked = [s for s in sentences(question) if is_question(s)][-4:] or [question[:600]]
    parts = [part for sentence in asked for part in _SECOND_QUESTION.split(sentence) if part]
    cities = [place.text for place in places(asked[0])]
    if len(parts) == 1 and 1 < len(cities) < 6 and not re.search(r"\bfrom\b|从|到", question):
        bare = re.sub("|".join(map(re.escape, cities)), "", parts[0])
        return [f"{bare} in {city}" for city in cities]
    return parts


def _hints(chat: Conversation) -> Terms:
    """What breaks a tie: the previous question for a follow-up, or where the user is going."""
    hints = terms(chat.question)
    if is_follow_up(chat.question) or _POINTS_BACK.search(chat.question):
        return hints | terms(chat.previous_question)
    if re.search(r"\b(?:my|I)\b|我", chat.question):
        stated = {fact.key: fact.value for fact in known_facts(chat.messages)}
        return hints | terms(stated.get(terms("destination")) or stated.get(terms("city")) or "")
    return hints


def _for_every_city(best: Passage, found: list[Passage]) -> list[Passage]:
    """A rule that differs by city is given for each, when the question names none."""

    def rule(passage: Passage) -> Terms:
        return passage.own - particulars(passage.own) - {"other", "city"}

    return (
        [passage for passage in found if rule(passage) == rule(best)][:8]
        if rule(best) != best.own
        else [best]
    )


def _quotes(
    chat: Conversation, sources: list[tuple[str, Passage]], least: float
) -> Iterator[tuple[str, str]]:
    hints, found = _hints(chat), [passage for _phrase, passage in sources]
    parts = _parts(chat.question)
    for part in parts:
        at, share = best_passage(part, found, hints - terms(part))
        if share < ANSWERS and len(halves := re.split(r" and |和|、", part)) == 2:
            # "The hotel limit and the meal allowance" is two questions, if both have an answer.
            both = [best_passage(half, found, hints - terms(half)) for half in halves]
            if all(half_share >= ANSWERS for _at, half_share in both):
                yield from ((sources[n][0], found[n].text) for n, _share in both)
                continue
        if share >= ANSWERS:
            foreign = language_of(found[at].text) not in (chat.language, None)
            for passage in [found[at]] if particulars(hints) else _for_every_city(found[at], found):
                yield sources[at][0] or "source_says" * foreign, passage.text
        elif share >= least and not sources[at][0]:
            yield "closest", found[at].text


def answer(chat: Conversation, *, exact_only: bool = False) -> str | None:
    if hands_over(chat):
        return None
    # The model's own earlier words count only when nothing else in the context answers.
    for own_words in (False, True) if len(chat.earlier) > 1 else (False,):
        sources = list(_sources(chat, broadened(terms(chat.question)), own_words=own_words))
        quoted: dict[str, list[str]] = {}
        for phrase, text in (
            _quotes(chat, sources, ANSWERS if exact_only else COMES_CLOSE) if sources else ()
        ):
            quoted.setdefault(phrase, []).append(text)
        if quoted:
            texts = {phrase: paragraph(found, chat.language) for phrase, found in quoted.items()}
            return paragraph(
                [say(p, chat.language, text=t) if p else t for p, t in texts.items()], chat.language
            )
        if any(not phrase for phrase, _passage in sources):
            break
    return None
