"""Values as plain JSON data and back: all that crosses between a learner's code and a judge."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from langchain_core import messages

TAG = "$"
_AUTOMATIC_ID = re.compile(r"lc_[0-9a-f-]{36}")
_SCALARS = frozenset({str, int, float, bool, type(None)})
_TEXT = frozenset({str})
_MESSAGE_CLASSES: dict[str, type[messages.BaseMessage]] = {
    name: getattr(messages, name)
    for role in ("System", "Human", "AI", "Tool", "Chat")
    for name in (f"{role}Message", f"{role}MessageChunk")
} | {"RemoveMessage": messages.RemoveMessage}
_MESSAGE_NAMES = {kind: name for name, kind in _MESSAGE_CLASSES.items()}
# Fields are left out while they hold these, which keeps cases small and quick to rebuild.
_DEFAULTS: dict[str, object] = {
    "additional_kwargs": {},
    "response_metadata": {},
    "name": None,
    "tool_calls": [],
    "invalid_tool_calls": [],
    "tool_call_chunks": [],
    "usage_metadata": None,
    "chunk_position": None,
    "artifact": None,
    "status": "success",
}
_NO_DEFAULT = object()


@dataclass(frozen=True, eq=False)
class Opaque:
    """An object with no plain form. Only its type's name is kept, and it equals nothing."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def to_plain(value: Any) -> Any:
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind in _MESSAGE_NAMES:  # the commonest case, ahead of the search for a base class
        return {TAG: _MESSAGE_NAMES[kind], "value": _message_fields(value)}
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    if isinstance(value, dict):
        return _mapping_to_plain(value)
    if name := next((_MESSAGE_NAMES[k] for k in kind.__mro__ if k in _MESSAGE_NAMES), None):
        return {TAG: name, "value": _message_fields(value)}
    for kinds, convert in _CONVERSIONS:
        if isinstance(value, kinds):
            return convert(value)
    return _tagged("opaque", kind.__name__)


def from_plain(data: Any) -> Any:
    """Rebuild a value. Only the types listed in this module can come out, whatever `data` says."""
    if type(data) is list:
        return [from_plain(item) for item in data]
    if type(data) is not dict:
        return data
    if TAG not in data:
        return {key: from_plain(item) for key, item in data.items()}
    tag, value = data[TAG], from_plain(data["value"])
    return _MESSAGE_CLASSES[tag](**value) if tag in _MESSAGE_CLASSES else _BUILDERS[tag](value)


def _tagged(tag: str, value: Any) -> dict[str, Any]:
    return {TAG: tag, "value": value}


def _mapping_to_plain(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    if TAG not in mapping and _TEXT.issuperset(map(type, mapping)):
        return {k: v if type(v) in _SCALARS else to_plain(v) for k, v in mapping.items()}
    return _tagged("dict", [[to_plain(key), to_plain(item)] for key, item in mapping.items()])


def _message_fields(message: messages.BaseMessage) -> dict[str, Any]:
    fields = {}
    for key, item in vars(message).items():
        default, kind = _DEFAULTS.get(key, _NO_DEFAULT), type(item)
        if key == "type" or (kind is type(default) and item == default):
            continue
        if (plain := item if kind in _SCALARS else to_plain(item)) != default:
            fields[key] = plain
    # `==` ignores automatic ids, and with them the same seed would not give the same data.
    if message.id and _AUTOMATIC_ID.fullmatch(message.id):
        del fields["id"]
    return fields


_CONVERSIONS: list[tuple[Any, Callable[[Any], Any]]] = [
    (str, str.__str__),  # `message.text` is a subclass of str
    (Integral, int),  # NumPy's numbers, from pandas
    (Real, float),
    (tuple, lambda value: _tagged("tuple", to_plain(list(value)))),
    ((set, frozenset), lambda value: _tagged("set", to_plain(sorted(value, key=repr)))),
    (bytes, lambda value: _tagged("bytes", b64encode(value).decode())),
    (datetime, lambda value: _tagged("datetime", value.isoformat())),
    (date, lambda value: _tagged("date", value.isoformat())),
    (Decimal, lambda value: _tagged("decimal", str(value))),
    (Mapping, _mapping_to_plain),
]
_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "dict": dict,
    "tuple": tuple,
    "set": set,
    "bytes": b64decode,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "decimal": Decimal,
    "opaque": Opaque,
}
