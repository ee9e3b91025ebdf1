"""Structured output: a JSON schema, or JSON in whatever shape the prompt describes."""

import re
from typing import Any

from helpers.model.skills.conversation import Conversation
from helpers.model.skills.dates import stated_today
from helpers.model.skills.evidence import Evidence, Source, background, returned, said
from helpers.model.skills.labels import pairs, read_json
from helpers.model.skills.phrases import is_own_phrase
from helpers.model.skills.schemas import Filler
from helpers.model.skills.words import terms

_ANSWER_FIELDS = ("answer", "reply", "response", "回答", "答案")
_ORDER = re.compile(
    r"^(?:please )?(?:extract|parse|classify|fill|read|请?(?:从.{0,20})?(?:提取|抽取"
    r"|解析))[^:：\n]{0,100}[:：]\s*",
    re.I,
)
_KEYS = re.compile(
    r"(?:\bkeys?|\bfields?|字段|键)(?: are|为|是|有|包括)?[:：]? ?([\w\"'`, 、，]{2,200})"
    r"|包含([\w、 ]{2,80}?)字段"
    r"|(?:JSON|json) ?(?:with|containing|格式)? ?(?:返回|输出|(?<=with )|(?<=ing )) ?"
    r"((?:[a-z_]{1,30}(?:,? and |, |、| ?和 ?)){1,12}[a-z_]+)"
)
_NUMERIC = terms("amount price age quantity budget limit tax night")


def fill_schema(chat: Conversation, schema: dict[str, Any], answer: str) -> Any:
    """`answer` is the reply in prose, for a schema that has a field for it."""
    sources = [
        *(returned(result) for result in reversed(chat.results)),
        said(_ORDER.sub("", chat.latest.text)),
        Source(pairs=[(name, answer) for name in _ANSWER_FIELDS]),
        *(
            Source(source.text, source.pairs, source.current or not source.text, source.numbers)
            for source in background(chat)
        ),
    ]
    attached = [file.transcript for file in chat.latest.attachments if file.transcript]
    sources[:0] = [Source(text, pairs(text), numbers=False) for text in attached]
    if not is_own_phrase(answer):
        sources.append(Source(answer, current=False))
    return Filler(schema).fill(Evidence(sources, chat.language, stated_today(chat.system)))


def free_json(chat: Conversation, answer: str) -> Any:
    """With the keys that the prompt lists or shows; else the labelled values; else the answer."""
    for prompt in (chat.latest.text[:4000], chat.system[:4000]):
        shown = read_json(prompt[prompt.find("{") : prompt.rfind("}") + 1])
        if isinstance(shown, dict) and "properties" in shown:
            return fill_schema(chat, shown, answer)
        keys = re.findall(r"[\"'](\w+)[\"'] ?:", prompt)
        if not keys and (match := _KEYS.search(prompt)):
            listed = re.findall(r"[^\W和]+", match[match.lastindex or 0])
            keys = [key for key in listed if key != "and"]
        if keys:
            types = {
                key: {"type": ["number" if terms(key) & _NUMERIC else "string", "null"]}
                for key in keys
            }
            return fill_schema(chat, {"properties": types, "required": list(types)}, answer)
    fields = said("\n".join([*chat.transcripts[:1], _ORDER.sub("", chat.latest.text)])).pairs
    return {label: value for label, value in fields if "json" not in label.lower()} or {
        "answer": answer
    }
