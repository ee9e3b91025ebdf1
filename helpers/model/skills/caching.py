"""A history is sent again with every turn, so what was read from a text is worth keeping."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

Result = TypeVar("Result")
SHORT, LONG = 1_000, 50_000


def remembered(read: Callable[[str], Result]) -> Callable[[str], Result]:
    """Cache many short texts, a few long ones and no huge one, so that memory stays bounded."""
    short, long = lru_cache(maxsize=4096)(read), lru_cache(maxsize=16)(read)

    @wraps(read)
    def cached(text: str) -> Result:
        if len(text) <= SHORT:
            return short(text)
        return long(text) if len(text) <= LONG else read(text)

    return cached
