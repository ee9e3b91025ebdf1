"""Streams for the cases of chapter 10."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random
from typing import Any

from langchain_core.messages import AIMessageChunk
from langchain_core.messages.ai import UsageMetadata
from langchain_core.messages.tool import ToolCallChunk, tool_call_chunk

from helpers.exercises.exercise import Mistake
from helpers.exercises.expect import type_name
from helpers.exercises.samples import call, turn


def split(rng: Random, text: str, cuts: int) -> list[str]:
    places = sorted(rng.sample(range(1, len(text)), min(cuts, len(text) - 1)))
    return [text[start:end] for start, end in pairwise([0, *places, len(text)])]


def text_chunks(*texts: str) -> list[AIMessageChunk]:
    return [AIMessageChunk(content=text) for text in texts]


def block_chunk(kind: str, text: str, index: int) -> AIMessageChunk:
    return AIMessageChunk(content=[{"type": kind, kind: text, "index": index}])


def text_stream(rng: Random) -> list[AIMessageChunk]:
    """As a provider sends it: an empty opening, the text, the finish reason and the usage."""
    tokens = rng.randint(10, 99)
    usage = UsageMetadata(input_tokens=tokens, output_tokens=9, total_tokens=tokens + 9)
    return [
        *text_chunks("", *split(rng, turn(rng)[-1].text, rng.randint(1, 3))),
        AIMessageChunk(content="", response_metadata={"finish_reason": "stop"}),
        AIMessageChunk(content="", usage_metadata=usage),
    ]


def fragments(rng: Random, index: int, arguments: str) -> list[ToolCallChunk]:
    name = rng.choice(("file_claim", "hotel_limit"))
    opening = tool_call_chunk(name=name, args="", id=call(rng)["id"], index=index)
    texts = split(rng, arguments, 1) if arguments else []
    return [opening, *(tool_call_chunk(args=text, index=index) for text in texts)]


def carrying(groups: Iterable[Sequence[ToolCallChunk | None]]) -> list[AIMessageChunk]:
    return [
        AIMessageChunk(content="", tool_call_chunks=list(filter(None, group))) for group in groups
    ]


def expect_strings(items: Sequence[Any]) -> None:
    for item in items:
        if not isinstance(item, str):
            raise Mistake(
                "Every piece of text should be a string, but one is of type `{got}`.",
                got=type_name(item),
            )
