"""A request's messages, in the form that the skills read."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from helpers.model.skills.attachments import Attachment, read_attachment
from helpers.model.skills.caching import remembered
from helpers.model.skills.entities import Entity, entities, places
from helpers.model.skills.labels import TAGGED_JSON, read_json
from helpers.model.skills.words import (
    has_chinese,
    is_question,
    language_of,
    particulars,
    sentences,
    terms,
    tokens,
)

# How far back a follow-up may reach for its topic.
RECENT_QUESTIONS = 8
_ROLES = {"developer": "system", "function": "tool"}
_LANGUAGE_ORDER = re.compile(
    r"\b(?:answer|reply|respond|write|speak|summari[sz]e)\b[\w ]{0,30}? in (?:simplified )?"
    r"(chinese|english)|\bin (chinese|english),? please|[用以](?:简体)?(中文|英文|英语)(?![名的])",
    re.IGNORECASE,
)
_NAMES_A_LANGUAGE = re.compile("hinese|nglish|中文|英[文语]")
_FOLLOW_UP = re.compile(
    r"^(?:(?:ok|okay|thanks)\W+)?(?:and|what about|how about|same for)\b|^那|^.{1,12}呢\W?$",
    re.IGNORECASE,
)
# Beside an invoice, this asks for its total.
_HOW_MUCH = re.compile(
    r"(?:how much(?: (?:is|was|did|do) (?:it|this|that|I|we)(?: spend| pay| cost| owe)?)?"
    r"|[我这]?[个张次]?(?:一共|总共)?(?:[花付]了|是)?多少钱?)\W*$",
    re.IGNORECASE,
)
_QUESTION_LABEL = re.compile(
    r"^(?:(?:user |current )?question|query|user|human|(?:用户的?|当前)?问题|用户|提问) ?[:：] ?",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


class Message(NamedTuple):
    role: str
    text: str
    attachments: tuple[Attachment, ...] = ()
    answers: Call | None = None  # for a tool result, the call that it answers


def _read_messages(raw: list[dict[str, Any]]) -> list[Message]:
    messages = []
    calls: dict[str, Call] = {}
    for item in raw:
        role, content = _ROLES.get(item["role"], item["role"]), item.get("content") or ""
        if len(item) == 2 and role != "tool" and isinstance(content, str) and content:
            messages.append(Message(role, content))
            continue
        for call in item.get("tool_calls") or ():
            function = call.get("function") or {}
            arguments = read_json(str(function.get("arguments")))
            calls[str(call.get("id"))] = Call(
                str(function.get("name")), arguments if isinstance(arguments, dict) else {}
            )
        attachments = []
        if isinstance(content, list):
            parts = [p if isinstance(p, dict) else {"text": p} for p in content]
            content = "\n".join(str(part["text"]) for part in parts if "text" in part)
            attachments = [read_attachment(part) for part in parts if "text" not in part]
        answers = (
            calls.get(item.get("tool_call_id", ""), Call("tool", {})) if role == "tool" else None
        )
        messages.append(Message(role, str(content), tuple(attachments), answers))
    return messages


@remembered
def is_follow_up(question: str) -> bool:
    """Whether it leans on the question before: "And in Shanghai?", 那上海呢？"""
    return _FOLLOW_UP.search(question) is not None


@remembered
def _question_in(text: str) -> str:
    """The question of a message that may also hold documents, or a whole prompt in one string."""
    labelled = _QUESTION_LABEL.split(text)
    if len(labelled) > 1:
        return labelled[-1].strip().partition("\n")[0]
    if is_question(own_words := TAGGED_JSON.sub("", text).strip()):
        text = own_words
    lines = text.strip().splitlines()
    if len(lines) > 2 or len(text) > 300:
        parts = sentences(text)
        for candidate in parts[-1:] + parts[:1] + parts[-2:-1]:
            if is_question(candidate):
                return candidate
    return text.strip()


@remembered
def _bare_values(question: str) -> tuple[Entity, ...]:
    """The values of a message that holds nothing else: "And in Shanghai?", "E1024"."""
    if len(question) > 80 or (len(tokens(question)) > 4 and not is_follow_up(question)):
        return ()
    if len(terms(question) - particulars(terms(question))) > 3:
        return ()
    new = places(question) or entities(question, "id", "money", "date", "name", "number")
    rest = terms(question).difference(*(terms(entity.text) for entity in new))
    if rest - {"id", "city"} or (
        not is_follow_up(question) and len(question) > sum(len(e.text) for e in new) + 12
    ):
        return ()
    return tuple(new)


def _with_values(previous: str, new: tuple[Entity, ...]) -> str:
    """The previous question, with the new values in place of its own."""
    is_place = bool(places(new[0].sentence))
    kinds = ("money", "number") if new[0].kind in ("money", "number") else (new[0].kind,)
    old = places(previous) if is_place else entities(previous, *kinds)
    value = ("、" if language_of(previous) == "zh" else " and ").join(e.text for e in new)
    if not old:
        return f"{previous.rstrip('.。?？')} {'in ' * is_place}{value}?"
    first, last = (old[-1] if re.search(r"\bfrom\b|从", previous) else old[0]), old[-1]
    last = last if last.sentence == first.sentence else first
    return previous.replace(first.sentence[first.start : last.end], value)


@remembered
def _language_order(text: str) -> str | None:
    if not _NAMES_A_LANGUAGE.search(text) or not (orders := _LANGUAGE_ORDER.findall(text)):
        return None
    return "zh" if "".join(orders[-1]).lower() in ("chinese", "中文") else "en"


class Conversation:
    def __init__(self, raw: list[dict[str, Any]]) -> None:
        self.messages = _read_messages(raw)
        users = [at for at, message in enumerate(self.messages) if message.role == "user"]
        self._users = users or [len(self.messages) - 1]
        self.latest = self.messages[self._users[-1]]
        self.earlier = self.messages[: self._users[-1]]
        self.results = [m for m in self.messages[self._users[-1] :] if m.role == "tool"]
        self.system = "\n".join(m.text for m in self.messages if m.role == "system")
        # A follow-up that only swaps a value is written in full.
        self.question = self._in_full(1)
        if _HOW_MUCH.match(self.question) and self.transcripts:
            self.question = "合计多少？" if has_chinese(self.question) else "What is the total?"

    def _in_full(self, turns_back: int) -> str:
        question = _question_in(self.messages[self._users[-turns_back]].text)
        if turns_back < min(len(self._users), RECENT_QUESTIONS):
            if new := _bare_values(question):
                return _with_values(self._in_full(turns_back + 1), new)
            if turns_back > 1 and len(question) < 20 and not terms(question):
                return self._in_full(turns_back + 1)  # a "thanks" does not change the topic
        return question

    @cached_property
    def earlier_questions(self) -> list[str]:
        """The few things that the user asked before, newest first."""
        return [self._in_full(n) for n in range(2, min(len(self._users), RECENT_QUESTIONS) + 1)]

    @property
    def previous_question(self) -> str:
        return self._in_full(2) if len(self._users) > 1 else ""

    @cached_property
    def ordered_language(self) -> str | None:
        """The language that the user, or else a system message, last asked for."""
        asked = [self.messages[at].text for at in reversed(self._users)]
        if not _NAMES_A_LANGUAGE.search("".join([*asked, self.system])):
            return None
        return next(filter(None, map(_language_order, (*asked, self.system))), None)

    @cached_property
    def language(self) -> str:
        spoken = self.ordered_language or language_of(self.question)
        others = () if spoken else (*self.earlier_questions, self.system)
        return spoken or next(filter(None, map(language_of, others)), "en")

    @cached_property
    def transcripts(self) -> list[str]:
        """What the course's files in the conversation say, newest first."""
        files = [file for message in reversed(self.messages) for file in message.attachments]
        return list(dict.fromkeys(filter(None, (file.transcript for file in files))))
