"""Keeps a lesson running when a real model answers in words where a tool call was needed."""

from langchain_core.messages import AIMessage

from helpers.base.language import _
from helpers.model.clients import offline_model
from helpers.model.recorder import last_request


def ensure_tool_call(reply: AIMessage) -> AIMessage:
    """`reply` if it calls a tool. If not, say so and return the offline model's call instead."""
    if reply.tool_calls:
        return reply
    request = last_request()
    if not request.get("tools"):
        print(_("The model made no tool call: it was offered no tools. Use `model.bind_tools`."))
        return reply
    print(
        _(
            "The model made no usable tool call. A model may choose not to, and small ones often "
            "cannot. So that the next cells run, the offline model's call stands in for its reply."
        )
    )
    named = isinstance(request.get("tool_choice"), dict)
    choice = request["tool_choice"] if named else "required"
    return offline_model().invoke(request["messages"], tools=request["tools"], tool_choice=choice)
