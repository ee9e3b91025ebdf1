"""Notice what a conversation says twice: its own history, or rules in the user's turns."""

from collections.abc import Hashable

from helpers.history.findings import Fault, fault
from helpers.history.instructions import size, standing_rules
from helpers.history.recent import Recent

# In UTF-8 bytes. People do say "yes" twice, and get "Done." twice.
SHORT, LONG = 16, 60


class Doubling:
    """Follows runs of messages that replay an earlier run, and reports each stretch once."""

    def __init__(self) -> None:
        self.seen = Recent()
        self.previous: Hashable = None
        self.previous_text = ""
        self.opening: int | None = None  # The first human message.
        self.start = self.origin = self.length = self.size = 0  # The run so far.
        self.reported = False

    def read(self, index: int, role: str, text: str, details: Hashable) -> Fault | None:
        key, before, before_text = (role, text, details), self.previous, self.previous_text
        self.previous, self.previous_text = key, text
        if self.opening is None and role == "user":
            self.opening = index
        # Neighbours are looked up together, since one message alone may well recur.
        first = self.seen.earlier((before, key), index)
        if role in ("system", "developer") and text:
            if (same := self.seen.earlier(key, index)) is not None:
                return self._once(index, same)
        elif key == before and role != "tool" and size(text) >= SHORT:
            return self._once(index, index - 1)
        if first is None:
            # The first message of a replay is new beside its neighbour, but ends no stretch.
            self.reported, self.length = self.reported and self.length > 0, 0
            return None
        if not self.length or first != self.origin + self.length:
            self.start, self.origin = index - 1, first - 1
            self.length, self.size = 1, size(before_text)
        self.length += 1
        self.size += size(text)
        from_the_top = self.opening is not None and self.origin <= self.opening
        back_to_back = self.origin + self.length == self.start
        if self.size >= (SHORT if from_the_top else LONG) and (
            from_the_top or back_to_back or self.length >= 4
        ):
            return self._once(self.start, self.origin)
        return None

    def _once(self, index: int, first: int) -> Fault | None:
        already, self.reported = self.reported, True
        self.length = self.length or 1
        return None if already else fault("doubled_history", index, first=first)


class RepeatedRules:
    """Reports, once, rules that ride along with the user's questions turn after turn."""

    def __init__(self) -> None:
        self.seen = Recent()
        self.reminded = False
        self.reported = False

    def read(self, index: int, role: str, text: str) -> Fault | None:
        if self.reported or not (rules := standing_rules(text)):
            return None
        origins = {rule: self.seen.earlier(rule, index) for rule in rules}
        repeated = {rule: first for rule, first in origins.items() if first not in (None, index)}
        # A message said again in full is a retry or a doubled history, not a habit.
        if self.seen.earlier((role, text), index) is not None or role != "user" or not repeated:
            return None
        found = fault("repeated_rules", index, first=next(iter(repeated.values())))
        # One short reminder is ordinary talk.
        self.reported = self.reminded or sum(map(size, repeated)) >= LONG
        self.reminded = True
        return found if self.reported else None
