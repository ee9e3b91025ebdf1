"""Scripted replies and faults for `fake_model`, whose docstring lists the forms."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from http import HTTPStatus
from threading import Lock
from typing import Any

from langchain_core.messages import AIMessage
from openai import OpenAIError

from helpers.base.language import _
from helpers.model.replies import Draft, DraftCall, Json, Response, error

_ERROR_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}


class ScriptError(OpenAIError):
    """A mistake in a script. The SDK would report other kinds as a connection error."""


class Script:
    """Hands out the next reply for each request that the provider accepts."""

    def __init__(self, replies: Iterable[Any]) -> None:
        if isinstance(replies, str | AIMessage | Mapping | int):
            replies = [replies]
        steps = map(_step, replies)
        # A list shows its mistakes at once; any other iterable may be endless.
        self._steps = iter(list(steps)) if isinstance(replies, Sequence) else steps
        self._used = 0
        self._lock = Lock()

    def __call__(self, body: Json) -> Draft | Response:
        with self._lock:
            step = next(self._steps, None)
            if step is None:
                raise ScriptError(
                    _(
                        "This fake_model has used all its scripted replies ({count}) and was "
                        "called again. Make a new one, add a reply, or look for a loop that "
                        "does not stop.",
                        count=self._used,
                    )
                )
            self._used += 1
            return replace(step, salt=self._used) if isinstance(step, Draft) else step


def _step(reply: Any) -> Draft | Response:
    match reply:
        case int():
            return _step({"status": reply})
        case {"status": int(status)} if status >= 400 and status in list(HTTPStatus):
            message = reply.get("message", f"{HTTPStatus(status).phrase} (a scripted fault).")
            return error(status, message, code=reply.get("code", _ERROR_CODES.get(status)))
        case {"cut": whole}:
            draft = _draft(whole)
            return replace(draft, cut_after=_cut_position(draft.streamed_text, reply.get("after")))
    return _draft(reply)


def _cut_position(text: str, after: str | int | None) -> int:
    if not isinstance(after, str):
        return len(text) // 2 if after is None else max(after, 0)
    if after not in text:
        raise ScriptError(
            _("Cannot cut after {after!r}: it is not in {text!r}.", after=after, text=text)
        )
    return text.index(after) + len(after)


def _draft(reply: Any) -> Draft:
    match reply:
        case str():
            return Draft(reply)
        case AIMessage():
            return _from_message(reply)
        case {"refusal": str(refusal)}:
            return Draft(refusal=refusal)
        case {"tool": str()}:
            return _draft([reply])
        case [_, *_] if all(isinstance(call, Mapping) and "tool" in call for call in reply):
            return Draft(calls=tuple(_call(call["tool"], call) for call in reply))
    raise ScriptError(
        _("fake_model cannot play {reply!r}. help(fake_model) lists the forms.", reply=reply)
    )


def _call(name: str | None, call: Mapping[str, Any]) -> DraftCall:
    args = call.get("args") or {}
    arguments = args if isinstance(args, str) else json.dumps(args, ensure_ascii=False)
    return DraftCall(name or "", arguments, call.get("id"))


def _from_message(message: AIMessage) -> Draft:
    calls: list[Mapping[str, Any]] = [*message.tool_calls, *message.invalid_tool_calls]
    refusal = message.additional_kwargs.get("refusal")
    return Draft(
        text=str(message.text) or (None if calls or refusal else ""),
        calls=tuple(_call(call["name"], call) for call in calls),
        refusal=refusal,
        reasoning=message.additional_kwargs.get("reasoning_content"),
        finish_reason=message.response_metadata.get("finish_reason"),
        usage=_wire_usage(message.usage_metadata) if message.usage_metadata else None,
    )


def _wire_usage(usage: Mapping[str, Any]) -> Json:
    cached = usage.get("input_token_details", {}).get("cache_read", 0)
    reasoning = usage.get("output_token_details", {}).get("reasoning", 0)
    return {
        "prompt_tokens": usage["input_tokens"],
        "completion_tokens": usage["output_tokens"],
        "total_tokens": usage["total_tokens"],
        "prompt_tokens_details": {"cached_tokens": cached},
        "completion_tokens_details": {"reasoning_tokens": reasoning},
    }
