"""Short ways to put a request to the offline model's skills."""

import base64
import json

from langchain_core.utils.function_calling import convert_to_openai_tool

from helpers import data_path
from helpers.model.skills.reply import compose_reply


def user(content):
    return {"role": "user", "content": content}


def system(content):
    return {"role": "system", "content": content}


def read(name):
    return data_path(name).read_text(encoding="utf-8")


def with_image(question, content):
    url = "data:image/png;base64," + base64.b64encode(content).decode()
    return [{"type": "text", "text": question}, {"type": "image_url", "image_url": {"url": url}}]


def converse(*turns, functions=(), **options):
    """Say each turn and run the tools it calls. Gives the last turn's rounds of calls and reply."""
    by_name = {function.__name__: function for function in functions}
    body = {"messages": [], "tools": [convert_to_openai_tool(f) for f in functions], **options}
    messages = body["messages"]
    for turn in turns:
        messages.append(turn if isinstance(turn, dict) else user(turn))
        if isinstance(turn, dict):
            continue
        rounds = []
        while (reply := compose_reply(body)).calls:
            rounds.append([(call.name, call.arguments) for call in reply.calls])
            assert len(rounds) < 8, "the tool loop does not end"
            for call in reply.calls:
                function = {"name": call.name, "arguments": json.dumps(call.arguments)}
                key, result = f"call_{len(messages)}", by_name[call.name](**call.arguments)
                text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
                messages.append(
                    {"role": "assistant", "tool_calls": [{"id": key, "function": function}]}
                )
                messages.append({"role": "tool", "tool_call_id": key, "content": text})
        messages.append({"role": "assistant", "content": reply.text})
    return rounds, reply.text


def ask(*turns, **options):
    return converse(*turns, **options)[1]


def admits_ignorance(reply):
    return reply.startswith(("I don't know", "我不知道"))
