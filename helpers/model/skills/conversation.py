"""A request's messages, in the form that the skills read."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from helpers.model.skills.attachments import Attachment, read_attachment
from helpers.model.skills.entities import entities, places
from helpers.model.skills.labels import read_json
from helpers.model.skills.words import is_question, language_of, particulars, sentences, terms

# How far back a follow-up may reach for its topic.
RECENT_QUESTIONS = 8
_ROLES = {"developer": "system", "function": "tool"}
_LANGUAGE_ORDER = re.compile(
    r"\b(?:answer|reply|respond|write|speak|summari[sz]e)\b[\w ]{0,30}? in (?:simplified )?"
    r"(chinese|english)|\bin (chinese|english),? please|[用以](?:简体)?(中文|英文|英语)(?![名的])",
    re.IGNORECASE,
)
_FOLLOW_UP = re.compile(
    r"^(?:(?:ok|okay|thanks)\W+)?(?:and|what about|how about|same for)\b|^那|^.{1,12}呢\W?$",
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


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    attachments: tuple[Attachment, ...] = ()
    answers: Call | None = None  # for a tool result, the call that it answers


def _read_messages(raw: list[dict[str, Any]]) -> list[Message]:
    messages = []
    calls: dict[str, Call] = {}
    for item in raw:
        for call in item.get("tool_calls") or ():
            function = call.get("function") or {}
            arguments = read_json(str(function.get("arguments")))
            calls[str(call.get("id"))] = Call(
                str(function.get("name")), arguments if isinstance(arguments, dict) else {}
            )
        content, attachments = item.get("content") or "", []
        if isinstance(content, list):
            parts = [p if isinstance(p, dict) else {"text": p} for p in content]
            content = "\n".join(str(part["text"]) for part in parts if "text" in part)
            attachments = [read_attachment(part) for part in parts if "text" not in part]
        role = _ROLES.get(item["role"], item["role"])
        answers = calls.get(str(item.get("tool_call_id")), Call("tool", {}))
        messages.append(
            Message(role, str(content), tuple(attachments), answers if role == "tool" else None)
        )
    return messages


def is_follow_up(question: str) -> bool:
    """Whether it leans on the question before: "And in Shanghai?", 那上海呢？"""
    return _FOLLOW_UP.search(question) is not None


def _question_in(text: str) -> str:
    """The question of a message that may also hold documents, or a whole prompt in one string."""
    labelled = _QUESTION_LABEL.split(text)
    if len(labelled) > 1:
        return labelled[-1].strip().partition("\n")[0]
    lines = text.strip().splitlines()
    if len(lines) > 2 or len(text) > 300:
        parts = sentences(text)
        for candidate in parts[-1:] + parts[:1] + parts[-2:-1]:
            if is_question(candidate):
                return candidate
    return text.strip()


def _in_full(question: str, previous: str) -> str:
    """A question that only swaps or supplies a value, as the previous question with that value."""
    if not previous or len(question) > 80:
        return question
    new = places(question) or entities(question, "id", "money", "date", "name", "number")
    rest = terms(question).difference(*(terms(entity.text) for entity in new))
    if not new or rest - particulars(rest) - {"id", "city"}:
        return question
    if not is_follow_up(question) and len(question) > sum(len(e.text) for e in new) + 12:
        return question
    old = places(previous) if places(question) else entities(previous, new[0].kind)
    value = ("、" if language_of(previous) == "zh" else " and ").join(e.text for e in new)
    if not old:
        return f"{previous.rstrip('.。?？')} {'in ' * bool(places(question))}{value}?"
    swapped = [old[-1]] if re.search(r"\bfrom\b|从", previous) else old
    first, last = swapped[0], swapped[-1]
    last = last if last.sentence == first.sentence else first
    return previous.replace(first.sentence[first.start : last.end], value)


class Conversation:
    def __init__(self, raw: list[dict[str, Any]]) -> None:
        self.messages = _read_messages(raw)
        users = [at for at, message in enumerate(self.messages) if message.role == "user"]
        self._users = users or [len(self.messages) - 1]
        self.latest = self.messages[self._users[-1]]
        self.earlier = self.messages[: self._users[-1]]
        self.results = [m for m in self.messages[self._users[-1] :] if m.role == "tool"]
        self.system = "\n".join(m.text for m in self.messages if m.role == "system")

    @cached_property
    def questions(self) -> list[str]:
        """The last few things the user asked, oldest first, with follow-ups written in full."""
        found: list[str] = []
        for at in self._users[-RECENT_QUESTIONS:]:
            found.append(_in_full(_question_in(self.messages[at].text), found[-1] if found else ""))
        return found

    @property
    def question(self) -> str:
        return self.questions[-1]

    @cached_property
    def ordered_language(self) -> str | None:
        """The language that the user, or else a system message, last asked for."""
        asked = [self.messages[at].text for at in self._users[-RECENT_QUESTIONS:]]
        for text in (*reversed(asked), self.system):
            if orders := _LANGUAGE_ORDER.findall(text):
                return "zh" if "".join(orders[-1]).lower() in ("chinese", "中文") else "en"
        return None

    @cached_property
    def language(self) -> str:
        spoken = (language_of(text) for text in (*reversed(self.questions), self.system))
        return self.ordered_language or next(filter(None, spoken), "en")

    @cached_property
    def transcripts(self) -> list[str]:
        """What the course's files in the conversation say, newest first."""
        files = (file for message in reversed(self.messages) for file in message.attachments)
        return list(dict.fromkeys(filter(None, (file.transcript for file in files))))
