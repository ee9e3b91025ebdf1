"""Synthetic conversations for cases. They mix both languages, so both editions are marked alike."""

from random import Random

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.tool import ToolCall, tool_call

CITIES = ("Hangzhou", "Beijing", "Chengdu", "Wuhan", "上海", "深圳", "南京", "西安")
NAMES = ("Mei", "Omar", "Priya", "Jonas", "王芳", "李明", "陈静", "赵磊")
RULES = ("Be brief.", "Quote the policy.", "Never guess an amount.", "只回答报销问题。")
_EXCHANGES = (
    ("Where is claim {n}?", "Claim {n} is approved."),
    ("Can I claim a {n} CNY taxi?", "Yes, {n} CNY is fine with a receipt."),
    ("Is a {n} CNY hotel allowed?", "At {n} CNY it depends on the city."),
    ("报销单 {n} 到哪一步了？", "报销单 {n} 已通过。"),
    ("{n} 元的餐费能报吗？", "{n} 元可以报，请附发票。"),
)


def question(rng: Random) -> HumanMessage:
    return HumanMessage(rng.choice(_EXCHANGES)[0].format(n=rng.randint(100, 999)))


def call(rng: Random, name: str = "hotel_limit", **args: object) -> ToolCall:
    """A tool call with a fresh id; with no `args`, it asks about a city."""
    call_id = f"call_{rng.getrandbits(24):06x}"
    return tool_call(name=name, args=args or {"city": rng.choice(CITIES)}, id=call_id)


def tool_round(rng: Random, calls: int = 1) -> list[BaseMessage]:
    """An AI message that makes `calls` calls at once, and their results."""
    asked = [call(rng) for _call in range(calls)]
    results = [ToolMessage(f"{rng.randint(30, 80)}0 CNY", tool_call_id=c["id"]) for c in asked]
    return [AIMessage("", tool_calls=asked), *results]


def turn(rng: Random, rounds: int = 0, calls: int = 1) -> list[BaseMessage]:
    """A question, `rounds` rounds of `calls` tool calls each, and the answer."""
    asked, answered = (
        text.format(n=n) for n in [rng.randint(100, 999)] for text in rng.choice(_EXCHANGES)
    )
    middle = [message for _round in range(rounds) for message in tool_round(rng, calls)]
    return [HumanMessage(asked), *middle, AIMessage(answered)]


def conversation(
    rng: Random, turns: int, *, system: bool = True, tools: bool = True
) -> list[BaseMessage]:
    """A valid history of finished turns; with `tools`, about half of them use some."""
    messages: list[BaseMessage] = [SystemMessage(rng.choice(RULES))] if system else []
    for _turn in range(turns):
        rounds = rng.choice((0, 0, 0, 1, 1, 2)) if tools else 0
        messages += turn(rng, rounds, calls=rng.choice((1, 1, 2, 3)))
    return messages
