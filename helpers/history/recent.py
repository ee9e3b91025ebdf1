"""A memory that stays the same size however long the conversation is."""

from collections.abc import Hashable

REMEMBERED = 20_000


class Recent:
    """Where each key was first seen, for at least the last `REMEMBERED` different keys."""

    def __init__(self) -> None:
        self.newer: dict[int, int] = {}
        self.older: dict[int, int] = {}

    def earlier(self, key: Hashable, index: int) -> int | None:
        """The position where `key` was seen before, or None after noting it at `index`."""
        digest = hash(key)  # Keeping the key itself would keep whole messages alive.
        first = self.newer.get(digest, self.older.get(digest))
        if len(self.newer) >= REMEMBERED:
            self.older, self.newer = self.newer, {}
        self.newer[digest] = index if first is None else first
        return first
