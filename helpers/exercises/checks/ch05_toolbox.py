"""The tools that chapter 05's checks lend to an answer, and what a result of each must be."""

from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any

from langchain_core.messages import ToolMessage
from langchain_core.messages.tool import ToolCall

from helpers.exercises.exercise import Mistake
from helpers.exercises.samples import CITIES, NAMES, call

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

TOOL_NAMES = ["hotel_limit", "find_claims", "exchange_rate"]
ran: list[str] = []  # the tools that have run since `lend`
_LIMITS = {city: 400 + 30 * position for position, city in enumerate(CITIES)}


def hotel_limit(city: str) -> str:
    """Look up the hotel limit for a city."""
    ran.append("hotel_limit")
    return f"{_LIMITS[city]} CNY"


def find_claims(employee: str) -> tuple[str, list[dict[str, str]]]:
    """Find an employee's expense claims."""
    ran.append("find_claims")
    return f"{employee}: 1 claim", [{"id": "EX-1", "employee": employee}]


def exchange_rate(currency: str) -> str:
    """Ask a service that is always down."""
    ran.append("exchange_rate")
    raise TimeoutError


@cache
def _tools() -> dict[str, "BaseTool"]:
    from langchain_core.tools import tool

    with_artifact = tool(find_claims, response_format="content_and_artifact")
    return {t.name: t for t in (tool(hotel_limit), with_artifact, tool(exchange_rate))}


def lend(names: list[str]) -> list["BaseTool"]:
    ran.clear()
    return [_tools()[name] for name in names]


def good_call(rng: Random, name: str | None = None) -> ToolCall:
    if (name or rng.choice(TOOL_NAMES[:2])) == "hotel_limit":
        return call(rng)
    return call(rng, "find_claims", employee=rng.choice(NAMES))


def bad_calls(rng: Random) -> list[ToolCall]:
    """An unknown tool, a KeyError, an exception with no message, and a missing argument."""
    return [
        call(rng, "book_flight"),
        call(rng, city=f"Atlantis {rng.randint(1, 99)}"),
        call(rng, "exchange_rate", currency="EUR"),
        call(rng, town="Wuhan"),
    ]


def true_result(asked: ToolCall) -> tuple[str, Any] | Exception | None:
    """The call's content and artifact, or what it raises, or None when there is no such tool."""
    try:
        match asked["name"]:
            case "hotel_limit":
                return hotel_limit(**asked["args"]), None
            case "find_claims":
                return find_claims(**asked["args"])
            case "exchange_rate":
                return exchange_rate(**asked["args"]), None
    except (KeyError, TimeoutError, TypeError) as error:
        return error
    finally:
        ran.clear()
    return None


def expect_result(result: Any, asked: Any, mark: int | None = None) -> None:
    """`result` must answer the call `asked`: with the tool's own output, or else with an error."""
    name = asked["name"]
    if not isinstance(result, ToolMessage):
        raise Mistake("The call to `{name}` needs a `ToolMessage` here.", mark=mark, name=name)
    if result.tool_call_id != asked["id"]:
        raise Mistake(
            "This result should quote the id of its call, `{wanted}`, but it quotes `{got}`.",
            mark=mark,
            wanted=asked["id"],
            got=result.tool_call_id,
        )
    truth = None if isinstance(asked["args"], str) else true_result(asked)
    if not isinstance(truth, tuple):
        if result.status != "error":
            raise Mistake(
                'The call to `{name}` cannot succeed, so its result needs `status="error"`.',
                mark=mark,
                name=name,
            )
        if not result.text.strip():
            raise Mistake(
                "This error result is empty, so the model cannot tell what went wrong. "
                "An exception's message can be empty.",
                mark=mark,
            )
    elif "tool_call_id=" in result.text:
        raise Mistake(
            "This result's content is a whole `ToolMessage`, turned into text. Given the whole "
            "call, `invoke` returns a finished message: do not wrap it in another.",
            mark=mark,
        )
    elif result.content != truth[0] or result.status != "success":
        raise Mistake(
            "The call to `{name}` succeeds, with the content `{wanted}`. Your result says "
            "otherwise.",
            mark=mark,
            name=name,
            wanted=truth[0],
        )
    elif result.artifact != truth[1]:
        raise Mistake(
            "The result of `{name}` does not carry the tool's artifact. "
            "What `invoke` returns depends on what you give it.",
            mark=mark,
            name=name,
        )
