"""OpenAI's Responses API, told in terms of Chat Completions.

`serve` needs it because `ChatOpenAI` switches to it unasked for some model names.
"""

import json
from collections.abc import Iterator

from helpers.model.provider import NOT_JSON, parse_body, respond
from helpers.model.replies import Json, Response, error
from helpers.model.streaming import fragments_of

_SAME_OPTIONS = ("model", "temperature", "top_p", "parallel_tool_calls")


def respond_to_responses(request: bytes, provider: str) -> Response:
    body = parse_body(request)
    if body is None:
        return NOT_JSON
    if body.get("previous_response_id") or body.get("conversation"):
        message = "The offline provider keeps no state: send the whole history as 'input'."
        return error(400, message, "previous_response_id", "previous_response_not_found")
    try:
        chat = _as_chat_request(body)
    except (LookupError, TypeError, AttributeError):
        message = "Expected 'input' to be text, or a list of messages, function calls and outputs."
        return error(400, message, "input", "invalid_value")
    answer = respond(json.dumps(chat).encode(), provider)
    if answer.status != 200 or answer.body is None:
        return answer
    result = _as_result(answer.body, body)
    if not body.get("stream"):
        return Response(body=result)
    events = ({**event, "sequence_number": n} for n, event in enumerate(_events(result)))
    return Response(chunks=tuple(events))


def _as_chat_request(body: Json) -> Json:
    chat: Json = {name: body.get(name) for name in _SAME_OPTIONS}
    chat["max_completion_tokens"] = body.get("max_output_tokens")
    items = body["input"]
    chat["messages"] = _messages(
        [{"role": "user", "content": items}] if isinstance(items, str) else items
    )
    if body.get("instructions"):
        chat["messages"].insert(0, {"role": "system", "content": body["instructions"]})
    if tools := [_nested(tool) for tool in body.get("tools") or () if tool["type"] == "function"]:
        choice = body.get("tool_choice")
        chat |= {
            "tools": tools,
            "tool_choice": _nested(choice) if isinstance(choice, dict) else choice,
        }
    if wanted := (body.get("text") or {}).get("format"):
        chat["response_format"] = _nested(wanted)
    return chat


def _nested(flat: Json) -> Json:
    """Chat Completions nests an object's fields under the name of its type."""
    return {"type": flat["type"], flat["type"]: {k: v for k, v in flat.items() if k != "type"}}


def _messages(items: list[Json]) -> list[Json]:
    messages: list[Json] = []
    for item in items:
        if item.get("type") == "function_call":
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            function = {"name": item["name"], "arguments": item["arguments"]}
            call = {"id": item["call_id"], "type": "function", "function": function}
            messages[-1].setdefault("tool_calls", []).append(call)
        elif item.get("type") == "function_call_output":
            content = _content(item["output"])
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": content})
        elif item.get("type") != "reasoning":
            messages.append({"role": item["role"], "content": _content(item["content"])})
    return messages


def _content(content: object) -> object:
    return [_part(part) for part in content] if isinstance(content, list) else content


def _part(part: Json) -> Json:
    match part["type"]:
        case "input_text" | "output_text":
            return {"type": "text", "text": part["text"]}
        case "input_image" if part.get("image_url"):
            return {"type": "image_url", "image_url": {"url": part["image_url"]}}
        case "input_image" | "input_file":
            return _nested({**part, "type": "file"})
    return part


def _as_result(completion: Json, body: Json) -> Json:
    choice, usage = completion["choices"][0], completion["usage"]
    message, seed = choice["message"], completion["id"].removeprefix("chatcmpl-")
    truncated = choice["finish_reason"] == "length"
    status = "incomplete" if truncated else "completed"
    output: list[Json] = []
    if message["content"] is not None or message["refusal"]:
        part: Json = {"type": "output_text", "text": message["content"], "annotations": []}
        if message["refusal"]:
            part = {"type": "refusal", "refusal": message["refusal"]}
        output.append(
            {"type": "message", "id": f"msg_{seed}", "role": "assistant", "content": [part]}
        )
    for call in message.get("tool_calls", ()):
        ids = {"id": f"fc_{call['id']}", "call_id": call["id"]}
        output.append({"type": "function_call", **ids, **call["function"]})
    return {
        "id": f"resp_{seed}",
        "object": "response",
        "created_at": completion["created"],
        "model": completion["model"],
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if truncated else None,
        "output": [{**item, "status": status} for item in output],
        "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
        "tool_choice": body.get("tool_choice") or "auto",
        "tools": body.get("tools") or [],
        "text": body.get("text"),
        "usage": {
            "input_tokens": usage["prompt_tokens"],
            "output_tokens": usage["completion_tokens"],
            "total_tokens": usage["total_tokens"],
            "input_tokens_details": {"cache_write_tokens": 0, **usage["prompt_tokens_details"]},
            "output_tokens_details": usage["completion_tokens_details"],
        },
    }


def _events(result: Json) -> Iterator[Json]:
    begun: Json = {**result, "status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": begun}
    for index, item in enumerate(result["output"]):
        calling = item["type"] == "function_call"
        empty = {
            **item,
            "status": "in_progress",
            **({"arguments": ""} if calling else {"content": []}),
        }
        place = {"output_index": index, "item_id": item["id"]}
        yield {"type": "response.output_item.added", "output_index": index, "item": empty}
        if calling:
            yield from _spell(
                "function_call_arguments", "arguments", item, {**place, "name": item["name"]}
            )
        else:
            part, place = item["content"][0], {**place, "content_index": 0}
            field = "refusal" if part["type"] == "refusal" else "text"
            yield {"type": "response.content_part.added", **place, "part": {**part, field: ""}}
            yield from _spell(part["type"], field, part, {**place, "logprobs": []})
            yield {"type": "response.content_part.done", **place, "part": part}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{result['status']}", "response": result}


def _spell(kind: str, field: str, holder: Json, place: Json) -> Iterator[Json]:
    for fragment in fragments_of(holder[field]):
        yield {"type": f"response.{kind}.delta", **place, "delta": fragment}
    yield {"type": f"response.{kind}.done", **place, field: holder[field]}
