"""The offline provider: one function from a Chat Completions request to its response."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256

from pydantic_core import from_json, to_json

from helpers.history.dialects import Dialects
from helpers.history.rule_table import RULES
from helpers.history.rules import CONTEXT_WINDOW, first_refusal
from helpers.model.parameters import parameter_error
from helpers.model.replies import Draft, DraftCall, Json, Response, error
from helpers.model.streaming import chunks_of
from helpers.model.usage import prompt_tokens, reply_limit, usage_of, within_limits

CREATED = 1_767_225_600  # A fixed time, so that the same request gives the same bytes.
NOT_JSON = error(400, "The request body is not a JSON object, or is nested too deeply.")
_WORTH_KEEPING = 32 * 2**10  # bytes of request
_CAN_THINK = ("deepseek", "kimi")


def parse_body(request: bytes) -> Json | None:
    try:
        body = from_json(request, allow_inf_nan=False)  # It also refuses more than 200 levels.
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def simulate(body: Json) -> Draft:
    from helpers.model.skills.reply import compose_reply  # A scripted model never needs it.

    reply = compose_reply(body)
    calls = (DraftCall(c.name, json.dumps(c.arguments, ensure_ascii=False)) for c in reply.calls)
    return Draft(reply.text, tuple(calls), reply.refusal)


@lru_cache(maxsize=512)
def _simulate_once(request: bytes) -> Draft:
    """A reply depends on the request alone, and a class sends the same few again and again."""
    return simulate(from_json(request))


def respond(
    request: bytes,
    provider: str = "openai",
    context_window: int | None = None,
    script: Callable[[Json], Draft | Response] | None = None,
) -> Response:
    """Refuse the request as `provider` would, or answer it from `script` or the skills."""
    body = parse_body(request)
    if body is None:
        return NOT_JSON
    if refusal := first_refusal(body, provider, context_window=None):
        return Response(refusal.status, refusal.body)
    prompt = prompt_tokens(body)
    if mistake := parameter_error(body) or _overflow(
        body, prompt, context_window or CONTEXT_WINDOW
    ):
        return mistake
    if script:
        draft = script(body)
    else:
        draft = _simulate_once(request) if len(request) <= _WORTH_KEEPING else simulate(body)
    if isinstance(draft, Response):
        return draft
    draft = within_limits(_with_reasoning(draft, body, provider), body)
    completion = _completion(body, draft, provider, prompt)
    cut = draft.cut_after is not None
    if not body.get("stream"):
        return Response(body=completion, cut=cut)
    include_usage = bool((body.get("stream_options") or {}).get("include_usage"))
    return Response(chunks=tuple(chunks_of(completion, include_usage, draft.cut_after)), cut=cut)


def _overflow(body: Json, prompt: int, window: int) -> Response | None:
    room = reply_limit(body) or 0
    if prompt + room <= window:
        return None
    rule = RULES["context_length_exceeded"]
    message = rule.refusal.format(limit=window, tokens=prompt)
    reserved = f" You also reserved {room} tokens for the completion." if room else ""
    return error(400, message + reserved, rule.param, rule.code)


def _with_reasoning(draft: Draft, body: Json, provider: str) -> Draft:
    if provider not in _CAN_THINK or draft.reasoning or not Dialects(body).thinking:
        return draft
    names = ", ".join(call.name for call in draft.calls)
    plan = f"call {names}" if names else "answer from the conversation"
    return replace(draft, reasoning=f"(Simulated reasoning.) I should {plan}.")


def _completion(body: Json, draft: Draft, provider: str, prompt: int) -> Json:
    # The history is in the seed, so a question asked again later gets new call ids.
    seed = _digest(to_json([body["messages"], draft.streamed_text, draft.salt]).decode())
    choices = [
        {
            "index": index,
            "message": _message(draft, provider, f"{seed}/{index}"),
            "finish_reason": draft.finish_reason or ("tool_calls" if draft.calls else "stop"),
            "logprobs": None,
        }
        for index in range(body.get("n") or 1)
    ]
    return {
        "id": f"chatcmpl-{seed}",
        "object": "chat.completion",
        "created": CREATED,
        "model": body["model"],
        "system_fingerprint": "offline_simulation",
        "choices": choices,
        "usage": draft.usage or usage_of(body, draft, prompt),
    }


def _message(draft: Draft, provider: str, seed: str) -> Json:
    message: Json = {"role": "assistant", "content": draft.text, "refusal": draft.refusal}
    if draft.reasoning:
        message["reasoning_content"] = draft.reasoning
    if draft.calls:
        message["tool_calls"] = [
            {
                "id": call.id or f"call_{_digest(f'{seed}/{index}')[:12]}",
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
            }
            for index, call in enumerate(draft.calls)
        ]
        if provider == "gemini":  # Of parallel calls, Gemini signs only the first.
            signature = {"google": {"thought_signature": _digest(seed)}}
            message["tool_calls"][0]["extra_content"] = signature
    return message


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
