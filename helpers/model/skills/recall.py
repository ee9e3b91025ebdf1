"""Questions about the user, and about the conversation itself."""

import re
from itertools import dropwhile

from helpers.model.skills.conversation import Conversation, is_follow_up
from helpers.model.skills.entities import entities
from helpers.model.skills.facts import Fact, known_facts
from helpers.model.skills.phrases import paragraph, say
from helpers.model.skills.words import (
    Terms,
    is_known,
    is_question,
    sentences,
    terms,
    tokens,
    translated,
)

_PERSONAL = re.compile(r"\b(?:my|i|me|our)\b|我", re.IGNORECASE)
_ABOUT_A_RULE = re.compile(
    r"\b(?:can|could|should|may|must) (?:i|we)\b|\bhow (?:do|to|long|soon)\b|\bneed\b"
    r"|怎么|如何|可以|能(?!告诉)|应该|需要|帮我",
    re.IGNORECASE,
)
_PARTS = re.compile(r",|\band\b|[，、和]|还有(?=我)|以及", re.IGNORECASE)
# Questions that ask for a fact without naming it.
_IMPLIED = (
    (r"who am i|call me|我是谁|叫什么名?字?(?<=我叫什么)", ("name",)),
    (r"where.* (?:go|travel|fly|head)|(?:which|what) city.* (?:go|travel|fly"
     r"|visit)|去哪", ("destination",)),
    (r"where.* work|在哪[里儿]?(?:工作|上班)", ("city", "department", "company")),
    (r"where.* (?:i|my office)\b|city.* i\b|住在?哪|哪[里儿]人|来自哪|在哪[里儿]?\W*$"
     r"|哪[个座]城市", ("city",)),
    (r"what do i do\b(?! if| when| with| about)|做什么工作|做什么的", ("job",)),
    (r"do i like\W*$", ("preference",)),
    (r"i report to", ("manager",)),
    (r"how old|几岁", ("age",)),
)  # fmt: skip
# Only the user can say these, so no document is searched for them.
_PROFILE = terms(
    "name city department employee id budget manager company job age birthday email phone "
    "preference allergy diet destination colour seat project level"
)
_EVERYTHING = re.compile(
    r"(?:know|remember) about me|关于我|对我.{0,4}了解|我的(?:个人)?(?:信息|资料)", re.I
)
_EARLIER_TURN = re.compile(
    r"what (?:did|have) i (?:just |first )?(?:ask|say|said|asked|tell)(?: you)?(?: \w+){0,2}\W*$"
    r"|my (?:first|last|previous) (?:question|message)"
    r"|我.{0,4}[问说][了的过]?(?:你)?是?什么|(?:第一|上一)[个条句](?:问题|消息|话)",
    re.IGNORECASE,
)


def _told_by(fact: Fact) -> Terms:
    """A flight that "is on Friday" has a date too."""
    kinds = {entity.kind for entity in entities(fact.value, "date", "time")}
    return fact.key | terms(fact.value) | kinds


def _matches(asked: Terms, facts: list[Fact]) -> list[Fact]:
    if exact := [fact for fact in facts if terms(fact.label) == asked]:
        return exact
    if asked == {"name"}:  # a dog's name is not the user's
        return []
    wider = [fact for fact in facts if asked & fact.key and asked <= _told_by(fact)]
    spare = {"name", "travel", "amount", "category", "id", "address"}
    return (
        wider or [fact for fact in facts if fact.key - spare and asked - spare == fact.key - spare]
    )[-1:]


def _asked_for(part: str) -> tuple[list[Terms], str]:
    """The keys that would answer one part of a question, and the words that name what it wants."""
    for pattern, labels in _IMPLIED:
        if re.search(pattern, part, re.IGNORECASE):
            return [terms(label) for label in labels], labels[0]
    part = re.sub(r"\b(do i) like\b", r"\1 prefer", part, flags=re.IGNORECASE)
    named = [token for token in tokens(part) if token.term]
    if not named:
        return [], ""
    label = "name" if terms(part) == {"name"} else part[named[0].start : named[-1].end]
    if len(named) == 1 and is_known(named[0].term) and not re.search("my |的", part, re.IGNORECASE):
        label = named[0].term  # a noun: "allergy" for "What am I allergic to?"
    return [terms(part)], label


def recall(chat: Conversation, *, admit_gaps: bool) -> str | None:
    """Answer a question about the user. With `admit_gaps`, also when the history lacks the fact."""
    if not _PERSONAL.search(chat.question) and not is_follow_up(chat.question):
        return None
    language = chat.language
    asking = [
        s for s in sentences(chat.question)[-3:] if is_question(s) or s.lower().startswith("say my")
    ]
    question = ", ".join(asking)
    carried = is_follow_up(question) and _PERSONAL.search(chat.previous_question)
    if not (_PERSONAL.search(question) or carried) or _ABOUT_A_RULE.search(question):
        return None
    if _EARLIER_TURN.search(question):
        said = [message.text for message in chat.earlier if message.role == "user"]
        first = re.search("first|第一|最[初早]|一?开始", question)
        text = said[0 if first else -1][:300] if said else None
        return say("you_said", language, text=text) if text else say("not_said", language)
    facts = known_facts(chat.messages)
    if _EVERYTHING.search(question):
        return paragraph(
            [_word(f, language) for f in facts[-20:]] or [say("not_said", language)], language
        )
    answers = []
    # An aside before the question, such as "By the way,", asks for nothing.
    parts = dropwhile(
        lambda p: not (is_question(p.strip()) or _PERSONAL.search(p)), _PARTS.split(question)
    )
    for part in list(parts) or [question]:
        keys, label = _asked_for(part)
        if found := [fact for key in keys for fact in _matches(key, facts)]:
            answers += [_word(fact, language) for fact in found[-10:]]
        elif keys and admit_gaps and (keys[0] <= _PROFILE or answers):
            answers.append(say("not_told", language, label=translated(label, language)))
        elif keys:
            return None
    return paragraph(answers, language) if answers else None


def is_about_the_past(question: str) -> bool:
    """Whether only the conversation could answer, as with "What did we pick?"."""
    pattern = (
        r"\b(?:is|was|are|'s) (?:my|our)\b|\b(?:did|am|was) (?:i|we)\b|我们?的"
        r"|我们?.{0,6}(?:决定|选|说过|提到)"
    )
    return bool(re.search(pattern, question, re.IGNORECASE)) and not _ABOUT_A_RULE.search(question)


def _word(fact: Fact, language: str) -> str:
    return word_fact("your", fact, language)


def word_fact(phrase: str, fact: Fact, language: str) -> str:
    spaced = language == "zh" and fact.value[0].isascii()
    label = translated(fact.label, language)
    return say(phrase, language, label=label, value=" " * spaced + fact.value).replace(
        "的最", "最", 1
    )
