"""Where "OpenAI-compatible" servers differ from OpenAI, and how a request is changed to suit.

Some changes follow from the provider's name. The others are made once a server has asked for them
in a 400, so they also serve a custom URL and are never forced on a server that does not need them.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from helpers.model.replies import Json

_THINKING_OFF: dict[str, Json] = {
    "deepseek": {"thinking": {"type": "disabled"}},
    "kimi": {"thinking": {"type": "disabled"}},
    "zhipu": {"thinking": {"type": "disabled"}},
    "qwen": {"enable_thinking": False},
}
# What Google documents for a call that Gemini did not make, such as a hand-written one.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Workarounds:
    """What is known about one server, and the reasoning that came with its tool calls."""

    def __init__(self, provider: str) -> None:
        self._defaults = dict(_THINKING_OFF.get(provider, {}))
        self._changes: list[Callable[[Json], None]] = []
        if provider != "openai":
            self._changes.append(_use_max_tokens)
        if provider == "zhipu":  # It documents no json_schema format.
            self._changes.append(_put_schema_in_prompt)
        self._reasoning: dict[str, str] = {}
        self._signatures: dict[str, Json] = {}

    def adapt(self, request: bytes) -> Json:
        body: Json = json.loads(request)
        if "reasoning_effort" not in body:
            body |= {name: value for name, value in self._defaults.items() if name not in body}
        for change in self._changes:
            change(body)
        return body

    def learn(self, refusal: str) -> None:
        """Make the change that a refusal asks for, if it asks for one, from now on."""
        remedies = {
            r"reasoning_content": self._replay_reasoning,
            r"thought.signature": self._replay_signatures,
            r"response_format.*(unavailable|not support|unsupported)": _put_schema_in_prompt,
            r"system message must be at the beginning": _merge_system_messages,
            r"use .{1,2}max_completion_tokens": _use_max_completion_tokens,
            r"temperature.*only.*(allowed|supported)": _drop_temperature,
            r"tool_choice.*(incompatible|not support)|not support.*tool_choice": _drop_tool_choice,
        }
        for complaint, change in remedies.items():
            if re.search(complaint, refusal, re.IGNORECASE):
                if change not in self._changes:
                    self._changes.append(change)
                return
        if "thinking" in refusal:  # A model that always thinks, or never does, has no such switch.
            self._defaults = {}

    def remember(self, response: bytes) -> None:
        """Keep what `ChatOpenAI` drops from a calling turn, in case the server wants it back."""
        if b'"tool_calls"' not in response:
            return
        streamed = [line[5:] for line in response.splitlines() if line.startswith(b"data:")]
        reasoning, ids = [], []
        for event in streamed or [response]:
            with suppress(ValueError, LookupError, TypeError):  # [DONE], or usage with no choice
                choice = json.loads(event)["choices"][0]
                turn = choice.get("message") or choice["delta"] or {}
                reasoning.append(turn.get("reasoning_content") or "")
                for call in turn.get("tool_calls") or ():
                    ids.append(call["id"])
                    if "extra_content" in call:
                        self._signatures[call["id"]] = call["extra_content"]
        self._reasoning |= dict.fromkeys(ids, "".join(reasoning))

    def _replay_reasoning(self, body: Json) -> None:
        for message in body["messages"]:
            if message["role"] == "assistant":
                first_call = (message.get("tool_calls") or [{"id": ""}])[0]
                message["reasoning_content"] = self._reasoning.get(first_call["id"]) or "(none)"

    def _replay_signatures(self, body: Json) -> None:
        for message in body["messages"]:
            for call in message.get("tool_calls", [])[:1]:
                call["extra_content"] = self._signatures.get(call["id"], _NO_SIGNATURE)


def _use_max_tokens(body: Json) -> None:
    """Many servers ignore the newer name silently, and bill for an unlimited reply."""
    if "max_completion_tokens" in body:
        body["max_tokens"] = body.pop("max_completion_tokens")


def _use_max_completion_tokens(body: Json) -> None:
    if "max_tokens" in body:
        body["max_completion_tokens"] = body.pop("max_tokens")


def _drop_temperature(body: Json) -> None:
    body.pop("temperature", None)


def _drop_tool_choice(body: Json) -> None:
    if body.get("tool_choice") != "none":
        body.pop("tool_choice", None)


def _put_schema_in_prompt(body: Json) -> None:
    if described := (body.get("response_format") or {}).get("json_schema"):
        schema = json.dumps(described.get("schema", {}), ensure_ascii=False)
        instruction = f"Reply with one JSON object that fits this JSON schema: {schema}"
        body["response_format"] = {"type": "json_object"}
        body["messages"].insert(0, {"role": "system", "content": instruction})
        _merge_system_messages(body)


def _merge_system_messages(body: Json) -> None:
    contents = [m["content"] for m in body["messages"] if m["role"] == "system"]
    texts = [c if isinstance(c, str) else "".join(p.get("text", "") for p in c) for c in contents]
    if texts:
        others = [m for m in body["messages"] if m["role"] != "system"]
        body["messages"] = [{"role": "system", "content": "\n\n".join(texts)}, *others]
