"""Reads a message in any form, however malformed, into the few things that a card shows."""

import json
import re
import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage
from pydantic import BaseModel

_ROLES = {"user": "human", "assistant": "ai"}
_MEDIA = {"image": "image", "image_url": "image", "input_image": "image", "video": "video"}
_MEDIA |= {"audio": "audio", "input_audio": "audio", "file": "file", "input_file": "file"}
_MEDIA |= {"document": "file", "text-plain": "file"}
_CALLS = ("tool_call", "tool_use", "tool_call_chunk", "invalid_tool_call")
_AUTOMATIC_ID = re.compile(r"lc_|run-|chatcmpl-|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")


@dataclass(frozen=True)
class Part:
    kind: str
    text: str
    detail: str = ""  # a call's id, or a file's name and MIME type
    data: str = ""  # base64


@dataclass(frozen=True)
class Card:
    role: str
    parts: tuple[Part, ...] = ()
    name: str = ""
    id: str = ""  # only one that somebody chose
    answers: str | None = None  # the id of the call that a tool result answers
    failed: bool = False
    chunk: bool = False

    @property
    def call_ids(self) -> tuple[str, ...]:
        return tuple(
            part.detail for part in self.parts if part.kind in ("call", "invalid", "fragment")
        )


def as_text(value: object, indent: int | None = None) -> str:
    """A string as it is, and anything else as JSON that is the same in every run."""
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, indent=indent, default=_stand_in)
    except (TypeError, ValueError, RecursionError):
        return reprlib.repr(value)


def _stand_in(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, BaseMessage):
        return {"type": value.type, "content": value.content}
    return re.sub(r" at 0x[0-9a-fA-F]+", "", str(value))


def fields_of(message: object) -> Mapping[str, Any]:
    match message:
        case BaseMessage():
            return vars(message)
        case str():
            return {"role": "human", "content": message}
        case {"type": kind, "data": Mapping() as data}:  # messages_to_dict
            return {"type": kind, **data}
        case {"lc": 1, "id": [*_path, str(name)], "kwargs": Mapping() as data}:  # dumpd
            return {"type": name.removesuffix("Message").lower(), **data}
        case Mapping() if not {"role", "type", "content"}.isdisjoint(message):
            return message
        case [str(role), content]:
            return {"role": role, "content": content}
        case BaseModel() if hasattr(message, "role"):  # the openai SDK's own reply
            return message.model_dump()
    return {"content": [{"type": None, "value": message}]}


def read_card(message: object) -> Card:
    fields = fields_of(message)
    kind = as_text(fields.get("role") or fields.get("type") or "?")
    chunk = kind.endswith("MessageChunk")
    role = kind.removesuffix("MessageChunk").lower() if chunk else kind
    identifier, answers = _word(fields.get("id")), fields.get("tool_call_id")
    return Card(
        role=_ROLES.get(role, role),
        parts=tuple(_parts(fields)),
        name=_word(fields.get("name")),
        id="" if _AUTOMATIC_ID.match(identifier) else identifier,
        answers=_word(answers) if role == "tool" else None,
        failed=fields.get("status") == "error",
        chunk=chunk,
    )


def _word(value: object) -> str:
    return "" if value is None else as_text(value)


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _parts(fields: Mapping[str, Any]) -> Iterator[Part]:
    extra = {**_mapping(fields.get("additional_kwargs")), **fields}
    if extra.get("reasoning_content"):
        yield Part("reasoning", as_text(extra["reasoning_content"]))
    # A chunk's `tool_calls` are guesses from half-written JSON: its fragments are what arrived.
    calls = [_call(call, "fragment") for call in _listed(fields.get("tool_call_chunks"))] or [
        *(_call(call, "call") for call in _listed(fields.get("tool_calls"))),
        *(_call(call, "invalid") for call in _listed(fields.get("invalid_tool_calls"))),
    ]
    for block in _listed(fields.get("content")):
        repeats_a_call = calls and _mapping(block).get("type") in _CALLS
        if not repeats_a_call and (part := _block(block)) != Part("text", ""):
            yield part
    if extra.get("refusal"):
        yield Part("refusal", as_text(extra["refusal"]))
    yield from calls
    if fields.get("artifact") is not None:
        yield Part("artifact", as_text(fields["artifact"]))


def _call(call: object, kind: str) -> Part:
    if not isinstance(call, Mapping):
        return Part("invalid", as_text(call))
    function = _mapping(call.get("function")) or call
    arguments = _word(function.get("arguments", function.get("args", function.get("input"))))
    name = _word(function.get("name"))
    text = f"{name} {arguments}".strip() if kind == "fragment" else f"{name}({arguments})"
    return Part(kind, text, _word(call.get("id")))


def _block(block: object) -> Part:
    match block:
        case str(text) | {"type": "text" | "input_text" | "output_text", "text": str(text)}:
            return Part("text", text)
        case {"reasoning": str(text)} | {"thinking": str(text)}:
            return Part("reasoning", text)
        case {"type": "reasoning", "summary": list(steps)}:
            return Part("reasoning", "\n".join(_word(_mapping(s).get("text")) for s in steps))
        case {"type": "refusal", "refusal": str(text)}:
            return Part("refusal", text)
        case {"type": str(kind)} if kind in _CALLS:
            return _call(block, "invalid" if kind == "invalid_tool_call" else "call")
        case {"type": str(kind)} if kind in _MEDIA:
            return _media(_mapping(block), kind)
        case {"type": None, "value": value}:
            return Part("other", as_text(value))
    return Part("other", as_text(block))


def _media(block: Mapping[str, Any], kind: str) -> Part:
    """Standard, OpenAI and Anthropic blocks keep the same facts under different keys."""
    inner = block.get(kind, block.get("source"))
    facts = {**_mapping(block.get("extras")), **block, **_mapping(inner)}

    def first(*keys: str) -> str:
        return next((as_text(facts[key]) for key in keys if facts.get(key)), "")

    mime, data = first("mime_type", "media_type", "format"), first("base64", "data")
    place = inner if isinstance(inner, str) else first("url", "file_data", "file_id", "text")
    if place.startswith("data:"):
        header, _comma, data = place.partition(",")
        mime, place = header.removeprefix("data:").removesuffix(";base64"), ""
    return Part(_MEDIA[kind], f"{first('filename')} {place}".strip(), mime, data)
