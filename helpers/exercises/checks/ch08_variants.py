"""The check for chapter 08's A/B comparison."""

from collections.abc import Iterator
from math import isclose
from random import Random
from typing import Any

from helpers.base.language import N_
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_type

_COLUMNS = ["trace_id", "variant", "role", "model", "input_tokens", "output_tokens", "helpful"]
_MODELS = ("small", "large")
# Each trace is a variant, a number of calls and a rating.
_LOGS: list[list[tuple[str, int, int | None]]] = [
    [("A", 1, 1)],
    [("A", 1, 0)],
    [("A", 2, 1)],
    [("A", 1, 1), ("A", 1, 0)],
    [("A", 1, 1), ("A", 1, None)],
    [("A", 1, 1), ("B", 1, None)],
    [("B", 2, 1), ("C", 1, 1), ("B", 1, 1), ("C", 2, None), ("B", 2, 0)],
]


def _cases(rng: Random) -> Iterator[Case]:
    prices = {
        name: {"input": rng.randint(1, 4) * 5**n, "output": rng.randint(5, 9) * 5**n}
        for n, name in enumerate(_MODELS)
    }

    def case(traces: list[tuple[str, int, int | None]], prices: dict[str, Any]) -> Case:
        rows: list[list[object]] = []
        for number, (variant, calls, rating) in enumerate(traces):
            for n in range(calls):
                trace, model = [f"t{number}", variant], _MODELS[(number + n) % 2]
                usage = [rng.randint(200, 900), rng.randint(20, 99)]
                rows.append([*trace, "tool" if n else "human", None, None, None, None])
                rows.append([*trace, "ai", model, *usage, rating if n == calls - 1 else None])
        return {"columns": " ".join(_COLUMNS), "log": rows, "prices": prices}

    for traces in _LOGS:
        yield case(traces, prices)
    yield case([("A", 2, 1)], {"small": prices["small"]})


def _run(answer: Answer, case: Case, seen: Seen) -> Any:
    import pandas as pd

    numbers = dict.fromkeys(_COLUMNS[-3:], float)  # as `read_json` gives them
    log = pd.DataFrame(case["log"], columns=_COLUMNS).astype(numbers)
    given = log.copy()
    result = answer(given, case["prices"])
    seen["_log_changed"] = not given.equals(log)
    return result


def _judge(case: Case, outcome: Outcome) -> None:
    rows = [dict(zip(_COLUMNS, row, strict=True)) for row in case["log"]]
    calls = [row for row in rows if row["role"] == "ai"]
    if unpriced := [row["model"] for row in calls if row["model"] not in case["prices"]]:
        if not outcome.error:
            raise Mistake(
                "`{model}` has no price, so its calls would seem free. Raise `ValueError`.",
                model=unpriced[0],
            )
        return
    if outcome.error:
        raise Mistake(
            "Every call here has a price (only `ai` rows are calls), but you raised `ValueError`: "
            "{message}",
            message=outcome.error.message,
        )
    if outcome.seen["_log_changed"]:
        raise Mistake("Your function changed `log`, which the caller still needs. Work on a copy.")
    result, variants = expect_type(outcome.result, dict), sorted({row["variant"] for row in rows})
    if set(result) != set(variants):
        raise Mistake(
            "Your dict should have a key for every variant, rated or not: `{wanted}`. It "
            "has `{got}`.",
            wanted=variants,
            got=list(result),
        )
    for variant in variants:
        own = [row for row in calls if row["variant"] == variant]
        _expect_figure(variant, result[variant], own, case["prices"])


def _expect_figure(variant: str, got: Any, calls: list[Case], prices: dict[str, Any]) -> None:
    def cost(rows: list[Case]) -> float:
        sides = ("input", "output")
        return float(
            sum(r[f"{s}_tokens"] * prices[r["model"]][s] for r in rows for s in sides) / 1e6
        )

    ratings = {row["trace_id"]: row["helpful"] for row in calls}
    successes = sum(filter(None, ratings.values()))
    if not successes:
        if got is not None:
            raise Mistake(
                "No trace of `{variant}` was rated helpful, so its value should be `None`, "
                "not `{got}`.",
                variant=variant,
                got=got,
            )
        return
    rated = [row for row in calls if ratings[row["trace_id"]] is not None]
    spent = got * successes if isinstance(got, float) else -1
    if isclose(spent, cost(rated)):
        return
    slips = {
        N_("For `{variant}`, you included the cost of traces that nobody rated."): calls,
        N_(
            "For `{variant}`, you priced only the rows with a rating. A trace's earlier "
            "calls cost money too."
        ): [row for row in calls if row["helpful"] is not None],
        N_("For `{variant}`, you left out the unhelpful traces. They were paid for too."): [
            row for row in calls if ratings[row["trace_id"]]
        ],
    }
    for slip, counted in slips.items():
        if isclose(spent, cost(counted)):
            raise Mistake(slip, variant=variant)
    raise Mistake(
        "The rated traces of `{variant}` cost {cost} CNY in all, and the number of helpful ones "
        "is {successes}. That does not give your `{got}`.",
        variant=variant,
        cost=cost(rated),
        successes=successes,
        got=got,
    )


COST_PER_SUCCESS = Exercise("cost_per_success", _cases, _judge, _run, may_raise=("ValueError",))
