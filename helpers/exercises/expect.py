"""Demands that many judges make. Each raises a `Mistake` that says what is wrong."""

from collections.abc import Sequence
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage

from helpers.exercises.exercise import Mistake, Outcome
from helpers.exercises.plain import Opaque
from helpers.history.diagnosis import diagnose

T = TypeVar("T")


def type_name(value: object) -> str:
    return value.type_name if isinstance(value, Opaque) else type(value).__name__


def expect_type(value: Any, kind: type[T]) -> T:
    """The result, which must be a `kind`. True and False do not count as numbers."""
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise Mistake(
            "Your function should return a value of type `{wanted}`, "
            "but it returned one of type `{got}`.",
            wanted=kind.__name__,
            got=type_name(value),
        )
    return value


def expect_messages(value: Any) -> list[BaseMessage]:
    """The result, which must be a flat list of message objects."""
    items = expect_type(value, list)
    for position, item in enumerate(items):
        if isinstance(item, list):
            raise Mistake(
                "Item {position} of your result is itself a list. "
                "`append` adds a list as one item; `extend` and `+` add its messages.",
                position=position,
            )
        if not isinstance(item, BaseMessage):
            raise Mistake(
                "Item {position} of your result is of type `{got}`; "
                "every item should be a message object.",
                position=position,
                got=type_name(item),
            )
    return items


def expect_new_messages(outcome: Outcome) -> list[BaseMessage]:
    """As `expect_messages`, for a statement that promises a new list."""
    if outcome.returned_input:
        raise Mistake(
            "You returned the very list that you were given, so adding to one would change the "
            "other. Return a new list, even when it holds the same messages."
        )
    return expect_messages(outcome.result)


def expect_accepted(messages: Sequence[Any], provider: str = "openai") -> None:
    """The provider must accept `messages` as a request."""
    for fault in diagnose(messages, provider).errors:
        raise Mistake(
            "A provider would refuse your result. {cause}", mark=fault.index, cause=fault.message
        )
