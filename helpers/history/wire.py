"""Any way of holding a conversation, as the dicts that reach a Chat Completions endpoint.

Nothing here imports LangChain or builds a message, so the same code serves live objects and
untrusted files. A test holds it equal to what `ChatOpenAI` sends.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from helpers.base.language import _
from helpers.history.blocks import sent_content

ROLES = {"human": "user", "ai": "assistant"}
CLASS_ENDINGS = ("Message", "MessageChunk")
WIRE_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


def as_messages(conversation: Any) -> list[Any]:
    """The items of a list, prompt value, agent state or request body; or a lone message."""
    if hasattr(conversation, "to_messages"):
        return list(conversation.to_messages())
    if hasattr(conversation, "format_messages"):
        raise TypeError(_("This is a template. Fill it first, with `.invoke({...})`."))
    # A checkpoint snapshot keeps the state in `values`, and a graph's output in `value`.
    for attribute in ("values", "value"):
        if isinstance(state := getattr(conversation, attribute, None), Mapping):
            return as_messages(state.get("messages", []))
    if isinstance(conversation, Mapping):
        return (
            as_messages(conversation["messages"]) if "messages" in conversation else [conversation]
        )
    if isinstance(conversation, str) or is_message_object(conversation):
        return [conversation]
    if isinstance(conversation, tuple) and is_pair(conversation):
        return [conversation]
    if isinstance(conversation, Iterable) and not isinstance(conversation, bytes):
        return list(conversation)
    raise TypeError(
        _(
            "Expected messages, a prompt value or an agent's state, but got {kind}.",
            kind=type(conversation).__name__,
        )
    )


def to_wire(conversation: Any) -> list[dict[str, Any]]:
    """Role dicts as they are; objects, tuples and stored forms as `ChatOpenAI` would send them."""
    return [message_to_wire(item) for item in as_messages(conversation)]


def is_message_object(item: Any) -> bool:
    return hasattr(item, "content") and hasattr(item, "additional_kwargs")


def message_to_wire(item: Any) -> Any:
    """One message's wire form. What is no message comes back as it is, for the rules to refuse."""
    if isinstance(item, dict):
        return item if "type" not in item else _from_stored(item)
    if is_message_object(item):
        return _from_fields(item.type, vars(item))
    if isinstance(item, str):
        return {"role": "user", "content": item}
    if isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str):
        return _from_fields(item[0], {"content": item[1]})
    if isinstance(item, Mapping):
        return message_to_wire(dict(item))
    if hasattr(item, "model_dump"):  # The openai SDK's own reply, appended to a history.
        return item.model_dump(exclude_unset=True)
    return item


def is_pair(items: Sequence[Any]) -> bool:
    """Whether these are a role and its content, as in `("human", "Hi")`."""
    return len(items) == 2 and isinstance(items[0], str) and items[0] in (*ROLES, *WIRE_ROLES)


def _from_stored(item: dict[str, Any]) -> dict[str, Any]:
    kind = item["type"]
    if not isinstance(kind, str):
        return item
    if kind == "constructor":  # dumpd: the class is only ever read as a name.
        path, fields = item.get("id"), item.get("kwargs")
        name = str(path[-1]) if isinstance(path, list) and path else ""
        if name.endswith(CLASS_ENDINGS) and isinstance(fields, dict):
            return _from_fields(str(fields.get("type", name)), fields)
        return item
    if "role" in item and kind not in ("chat", "ChatMessageChunk"):
        return item
    fields = item.get("data")  # messages_to_dict nests what model_dump leaves flat.
    return _from_fields(kind, fields if isinstance(fields, dict) else item)


def _from_fields(kind: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    if kind.endswith(CLASS_ENDINGS):
        kind = kind.rpartition("Message")[0].lower()
    extra = fields.get("additional_kwargs")
    extra = extra if isinstance(extra, dict) else {}
    role = fields.get("role") if kind == "chat" else ROLES.get(kind, kind)
    if kind == "system":
        role = extra.get("__openai_role__", role)
    content = fields.get("content")
    if isinstance(content, list):
        content = sent_content(content, kind)
    message = {"role": role, "content": content}
    if kind == "tool":
        if "tool_call_id" in fields:
            message["tool_call_id"] = fields["tool_call_id"]
        return message
    if (name := fields.get("name") or extra.get("name")) is not None:
        message["name"] = name
    if kind in ("ai", "assistant"):
        _add_calls(message, fields, extra)
        if isinstance(audio := extra.get("audio"), dict):
            message["audio"] = {"id": audio["id"]} if "id" in audio else audio
    return message


def _add_calls(message: dict[str, Any], fields: Mapping[str, Any], extra: dict[str, Any]) -> None:
    valid, invalid = fields.get("tool_calls") or [], fields.get("invalid_tool_calls") or []
    if not (isinstance(valid, list) and isinstance(invalid, list)):
        message["tool_calls"] = invalid if isinstance(valid, list) else valid
    elif valid or invalid:
        message["tool_calls"] = [_sent_call(call, parsed=True) for call in valid] + [
            _sent_call(call, parsed=False) for call in invalid
        ]
    elif isinstance(raw := extra.get("tool_calls"), list):
        message["tool_calls"] = [
            {key: call[key] for key in ("id", "type", "function") if key in call}
            if isinstance(call, dict)
            else call
            for call in raw
        ]
    elif "function_call" in extra:
        message["function_call"] = extra["function_call"]
    else:
        return
    message["content"] = message["content"] or None


def _sent_call(call: Any, *, parsed: bool) -> Any:
    if not isinstance(call, dict) or "function" in call:
        return call
    arguments = call.get("args")
    if parsed:
        arguments = json.dumps(arguments, ensure_ascii=False, default=str)
    function = {"name": call.get("name"), "arguments": arguments}
    return {"type": "function", "id": call.get("id"), "function": function}
