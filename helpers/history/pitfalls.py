"""Warnings."""

from typing import Any

from helpers.history.findings import Fault

BUDGET = 16_000


class Pitfalls:
    def __init__(self, budget: int | None) -> None:
        self.budget = budget

    def read(self, index: int, message: dict[str, Any]) -> list[Fault]:
        return []

    def finish(self) -> list[Fault]:
        return []
