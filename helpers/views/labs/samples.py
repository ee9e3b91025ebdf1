"""The synthetic conversation and tools that a lab starts with when it is given none."""

import json
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.tools import StructuredTool

from helpers.base.language import _, get_language
from helpers.base.paths import data_path
from helpers.history.wire import as_messages


def as_objects(messages: object) -> list[BaseMessage]:
    return convert_to_messages(as_messages(messages))


def system_rules() -> SystemMessage:
    return SystemMessage(_("You are the company's expense assistant. Answer briefly."))


def limits_question() -> str:
    return _("What is the hotel limit in Hangzhou and in Beijing?")


def sample_tools() -> list[Any]:
    def get_hotel_limit(city: str) -> str:
        limits = json.loads(data_path(f"{get_language()}/limits.json").read_bytes())
        amount = limits["hotel_per_night"].get(city.title(), limits["hotel_per_night_elsewhere"])
        return _("{city}: {amount} yuan a night", city=city, amount=amount)

    description = _("Look up the hotel limit for a city.")
    return [StructuredTool.from_function(get_hotel_limit, description=description)]


def tool_turn() -> list[BaseMessage]:
    cities = [_("Hangzhou"), _("Beijing")]
    calls = [
        {"name": "get_hotel_limit", "args": {"city": city}, "id": f"call_{number}"}
        for number, city in enumerate(cities, 1)
    ]
    return [
        HumanMessage(limits_question()),
        AIMessage("", tool_calls=calls),
        *(sample_tools()[0].invoke({**call, "type": "tool_call"}) for call in calls),
        AIMessage(_("500 yuan a night in Hangzhou, and 600 in Beijing.")),
    ]


def trip_conversation() -> list[BaseMessage]:
    return [
        system_rules(),
        HumanMessage(_("My name is Lin Wei. I am planning a work trip.")),
        AIMessage(_("Happy to help. What do you need?")),
        *tool_turn(),
        HumanMessage(_("When must I hand in the claim?")),
        AIMessage(_("Within 30 days of your return.")),
        HumanMessage(_("Do I need the invoices?")),
        AIMessage(_("Yes, one for every expense.")),
    ]


def detailed_turn() -> list[BaseMessage]:
    """A turn that holds what some formats lose: ids, usage, an artifact and a status."""
    call = {"name": "get_hotel_limit", "args": {"city": _("Hangzhou")}, "id": "call_1"}
    usage = {"input_tokens": 52, "output_tokens": 18, "total_tokens": 70}
    return [
        HumanMessage(_("What is the hotel limit in Hangzhou?"), name="lin_wei", id="m1"),
        AIMessage("", tool_calls=[call], usage_metadata=usage, id="m2"),
        ToolMessage(
            _("The policy service timed out."),
            tool_call_id="call_1",
            status="error",
            artifact={"waited_seconds": 30},
            id="m3",
        ),
    ]
