"""The rules that one message, or one request option, can break by itself.

Any JSON at all may arrive, so no value is used before its type is known.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from helpers.base.language import N_
from helpers.history.findings import Fault, clip, fault
from helpers.history.wire import WIRE_ROLES

MAX_CALL_ID = 64
FUNCTION_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
MESSAGE_NAME = re.compile(r"[^\s<|\\/>]+")
IMAGE_URL = re.compile(r"https?://\S|data:", re.IGNORECASE)

TYPE_NAMES: dict[type, str] = {
    type(None): N_("null"),
    bool: N_("a boolean"),
    int: N_("an integer"),
    float: N_("a decimal number"),
    str: N_("a string"),
    list: N_("an array"),
    dict: N_("an object"),
}
TEXT_OR_PARTS = N_("one of a string or array of objects")
PARTS_BY_ROLE = {
    "user": ("text", "image_url", "input_audio", "file"),
    "assistant": ("text", "refusal"),
}
VIDEO_PROVIDERS = ("qwen", "kimi", "zhipu", "vllm")
OPTION_TYPES: dict[str, tuple[type, ...]] = {
    "model": (str,),
    "tools": (list,),
    "tool_choice": (str, dict),
    "parallel_tool_calls": (bool,),
    "response_format": (dict,),
    "stream": (bool,),
    "stream_options": (dict,),
    "stop": (str, list),
    "temperature": (float, int),
    "top_p": (float, int),
    "n": (int,),
    "seed": (int,),
    "max_tokens": (int,),
    "max_completion_tokens": (int,),
}


def type_name(value: Any) -> str:
    return TYPE_NAMES.get(type(value)) or type(value).__name__


def wrong_type(index: int | None, at: str, expected: str, value: Any) -> Fault:
    return fault("wrong_type", index, at=at, expected=expected, got=type_name(value))


def bad_field(index: int | None, at: str, expected: type, value: Any) -> Fault:
    """The fault for a required field that is absent or of another type."""
    if value is None:
        return fault("missing_field", index, at=at)
    return wrong_type(index, at, TYPE_NAMES[expected], value)


def _bad_choice(index: int | None, at: str, allowed: tuple[str, ...], value: Any) -> Fault:
    if not isinstance(value, str):
        return bad_field(index, at, str, value)
    return fault("wrong_value", index, at=at, value=clip(value), allowed=_listed(allowed))


def _listed(words: tuple[str, ...]) -> str:
    return ", ".join(map(repr, words))


def is_plain_text(message: dict[str, Any]) -> bool:
    """Only a role and a string, as most messages are: no shape rule can fault it."""
    return (
        len(message) == 2
        and isinstance(message.get("content"), str)
        and message.get("role") in ("user", "assistant", "system")
    )


def message_faults(index: int, message: dict[str, Any], provider: str) -> Iterator[Fault]:
    role, content = message.get("role"), message.get("content")
    calls, name = message.get("tool_calls"), message.get("name")
    if not isinstance(role, str):
        yield bad_field(index, f"messages[{index}].role", str, role)
        return
    if role not in WIRE_ROLES:
        yield fault("unknown_role", index, at=f"messages[{index}].role", role=clip(role))
        role = "user"  # So that its parts are not blamed for the same mistake.
    if not isinstance(content, str):
        yield from _content_faults(index, message, role, provider)
    if name is not None or role == "function":
        at = f"messages[{index}].name"
        if not isinstance(name, str):
            yield bad_field(index, at, str, name)
        elif not MESSAGE_NAME.fullmatch(name):
            yield fault("invalid_name", index, at=at)
    if calls is not None:
        yield from _call_faults(index, calls)
    if role == "tool" and not isinstance(call_id := message.get("tool_call_id"), str):
        at = f"messages[{index}].tool_call_id"
        yield (
            fault("missing_call_id", index)
            if call_id is None
            else bad_field(index, at, str, call_id)
        )


def _content_faults(
    index: int, message: dict[str, Any], role: str, provider: str
) -> Iterator[Fault]:
    content, at = message.get("content"), f"messages[{index}].content"
    if content is None:
        stand_ins = ("tool_calls", "function_call", "audio", "refusal")
        if role != "function" and not (role == "assistant" and any(map(message.get, stand_ins))):
            yield fault("null_content", index)
    elif not isinstance(content, list):
        yield wrong_type(index, at, TEXT_OR_PARTS, content)
    elif not content:
        yield fault("empty_content_list", index)
    else:
        for number, part in enumerate(content):
            if found := _part_fault(index, f"{at}[{number}]", part, role, provider):
                yield found


def _part_fault(index: int, at: str, part: Any, role: str, provider: str) -> Fault | None:
    if not isinstance(part, dict):
        return wrong_type(index, at, TYPE_NAMES[dict], part)
    kind = part.get("type")
    if not isinstance(kind, str):
        return bad_field(index, f"{at}.type", str, kind)
    if kind == "image_url":
        return _image_fault(index, f"{at}.image_url", part.get(kind), role, provider)
    allowed = PARTS_BY_ROLE.get(role, ("text",))
    if role == "user" and provider in VIDEO_PROVIDERS:
        allowed += ("video_url",)
    if kind not in allowed:
        if kind in (*PARTS_BY_ROLE["user"], "refusal"):  # A real type, under the wrong role.
            return _bad_choice(index, f"{at}.type", allowed, kind)
        words = {"kind": clip(kind), "role": role, "allowed": _listed(allowed)}
        return fault("unknown_part", index, at=f"{at}.type", **words)
    expected = str if kind in ("text", "refusal") else dict
    if not isinstance(part.get(kind), expected):
        return bad_field(index, f"{at}.{kind}", expected, part.get(kind))
    for key, value in part[kind].items() if expected is dict and kind != "video_url" else ():
        if value is not None and not isinstance(value, str):
            return bad_field(index, f"{at}.{kind}.{clip(key)}", str, value)
    return None


def _image_fault(index: int, at: str, image: Any, role: str, provider: str) -> Fault | None:
    if role not in ("user", "tool"):
        return fault("misplaced_image", index, role=role)
    if not isinstance(image, dict):
        return fault("image_url_not_object", index, at=at, got=type_name(image))
    url = image.get("url")
    if not isinstance(url, str):
        return bad_field(index, f"{at}.url", str, url)
    # These providers also read addresses in their own storage, such as oss:// and ms://.
    own_storage = provider in VIDEO_PROVIDERS and "://" in url[:12]
    if not (IMAGE_URL.match(url) or own_storage):
        return fault("invalid_image_url", index, at=f"{at}.url")
    return fault("image_in_tool_result", index) if role == "tool" else None


def _call_faults(index: int, calls: Any) -> Iterator[Fault]:
    if not isinstance(calls, list):
        yield bad_field(index, f"messages[{index}].tool_calls", list, calls)
        return
    if not calls:
        yield fault("empty_tool_calls", index, at=f"messages[{index}].tool_calls")
    for number, call in enumerate(calls):
        at = f"messages[{index}].tool_calls[{number}]"
        yield from _function_faults(index, at, call)
        if not isinstance(call, dict):
            continue
        if not isinstance(call_id := call.get("id"), str):
            yield bad_field(index, f"{at}.id", str, call_id)
        elif (length := len(call_id)) > MAX_CALL_ID:
            yield fault("call_id_too_long", index, at=f"{at}.id", length=length, limit=MAX_CALL_ID)
        function = call.get("function")
        if isinstance(function, dict) and not isinstance(value := function.get("arguments"), str):
            at = f"{at}.function.arguments"
            yield fault("arguments_not_string", index, at=at, got=type_name(value))


def _function_faults(index: int | None, at: str, entry: Any) -> Iterator[Fault]:
    """A call, a tool on offer and a forced choice share one shape: a type and a named function."""
    if not isinstance(entry, dict):
        yield wrong_type(index, at, TYPE_NAMES[dict], entry)
    elif entry.get("type") != "function":
        yield _bad_choice(index, f"{at}.type", ("function",), entry.get("type"))
    elif not isinstance(function := entry.get("function"), dict):
        yield bad_field(index, f"{at}.function", dict, function)
    elif not isinstance(name := function.get("name"), str):
        yield bad_field(index, f"{at}.function.name", str, name)
    elif not FUNCTION_NAME.fullmatch(name):
        yield fault("invalid_function_name", index, at=f"{at}.function.name", name=clip(name))


def option_faults(options: Mapping[str, Any]) -> Iterator[Fault]:
    """Faults in a request outside its messages."""
    given = {key: value for key in OPTION_TYPES if (value := options.get(key)) is not None}
    for key, value in list(given.items()):
        if type(value) not in OPTION_TYPES[key]:
            yield bad_field(None, key, OPTION_TYPES[key][0], given.pop(key))
    if isinstance(stops := given.get("stop"), list):
        for number, stop in enumerate(stops):
            if not isinstance(stop, str):
                yield wrong_type(None, f"stop[{number}]", TYPE_NAMES[str], stop)
    offered = []
    for number, tool in enumerate(given.get("tools", ())):
        if faults := list(_function_faults(None, f"tools[{number}]", tool)):
            yield from faults
        else:
            offered.append(tool["function"]["name"])
            at = f"tools[{number}].function"
            yield from _optional_fields(at, tool["function"], description=str, parameters=dict)
    if "tool_choice" in given:
        yield from _choice_faults(given["tool_choice"], offered)
    if "response_format" in given:
        yield from _format_faults(given["response_format"])


def _optional_fields(at: str, holder: dict[str, Any], **types: type) -> Iterator[Fault]:
    for key, expected in types.items():
        if (value := holder.get(key)) is not None and not isinstance(value, expected):
            yield bad_field(None, f"{at}.{key}", expected, value)


def _choice_faults(choice: Any, offered: list[str]) -> Iterator[Fault]:
    at, modes = "tool_choice", ("none", "auto", "required")
    if isinstance(choice, str):
        if choice not in modes:
            yield _bad_choice(None, at, modes, choice)
        elif not offered:
            reason = "'tool_choice' is only allowed when 'tools' are specified."
            yield fault("unknown_tool_choice", None, at=at, reason=reason)
    elif faults := list(_function_faults(None, at, choice)):
        yield from faults
    elif (name := choice["function"]["name"]) not in offered:
        reason = f"no function named '{name}' was specified in the 'tools' parameter."
        yield fault("unknown_tool_choice", None, at=at, reason=reason)


def _format_faults(wanted: dict[str, Any]) -> Iterator[Fault]:
    kinds, at = ("text", "json_object", "json_schema"), "response_format.json_schema"
    if wanted.get("type") not in kinds:
        yield _bad_choice(None, "response_format.type", kinds, wanted.get("type"))
    elif wanted["type"] == "json_schema":
        if isinstance(described := wanted.get("json_schema"), dict):
            yield from _optional_fields(at, described, name=str, schema=dict)
        else:
            yield bad_field(None, at, dict, described)
