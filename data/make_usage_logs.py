"""Write two weeks of made-up usage, the same in both languages: python data/make_usage_logs.py"""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

DATA = Path(__file__).parent
TRACES = 120
DEPARTMENTS = {"Finance": "财务部", "Sales": "销售部", "Engineering": "研发部", "Legal": "法务部"}
# Variant A has a long system prompt and B a short one; B is cheaper and a little less helpful.
SYSTEM_TOKENS = {"A": 420, "B": 150}
HELPFUL_SHARE = {"A": 0.85, "B": 0.75}
AI_FIELDS = ("model", "input_tokens", "output_tokens", "latency_ms", "finish_reason", "helpful")


def trace(number: int, dice: random.Random) -> Iterator[dict[str, object]]:
    """One question and all that it caused."""
    variant = "AB"[number % 2]
    model = dice.choice(("demo-small", "demo-small", "demo-large"))
    department = dice.choice(list(DEPARTMENTS))
    clock = datetime(2026, 3, 2, 1, tzinfo=UTC)
    clock += timedelta(days=number * 14 // TRACES, minutes=number % 9 * 55 + dice.randrange(50))
    roles = ["system", "human", *["ai", "tool"] * dice.choice((0, 0, 1, 1, 2)), "ai"]
    context = 0
    for position, role in enumerate(roles, 1):
        last = position == len(roles)
        sizes = {"human": (12, 60), "tool": (30, 160), "ai": (40, 220) if last else (18, 40)}
        token = SYSTEM_TOKENS[variant] if role == "system" else dice.randint(*sizes[role])
        if role == "tool" and dice.random() < 0.05:
            token *= 30  # a raw dump, for the learner to find
        reply: dict[str, object] = dict.fromkeys(AI_FIELDS)
        if role == "ai":
            latency = 250 + context // 4 + token * (14 if model == "demo-large" else 6)
            clock += timedelta(milliseconds=latency)
            finish = ("length" if token > 210 else "stop") if last else "tool_calls"
            helpful = dice.random() < HELPFUL_SHARE[variant] if last else None
            reply = dict(
                zip(AI_FIELDS, (model, context, token, latency, finish, helpful), strict=True)
            )
        context += token
        yield {
            "message_id": f"msg-{number:03}-{position}",
            "trace_id": f"trace-{number:03}",
            "role": role,
            "token": token,
            "created_at": clock.isoformat(timespec="seconds"),
            "variant": variant,
            "department": department,
            **reply,
        }


def main() -> None:
    dice = random.Random(8)
    rows = [row for number in range(TRACES) for row in trace(number, dice)]
    rows.sort(key=lambda row: str(row["created_at"]))
    chinese = [row | {"department": DEPARTMENTS[str(row["department"])]} for row in rows]
    for language, edition in (("en", rows), ("zh", chinese)):
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in edition)
        (DATA / language / "usage_log.jsonl").write_text(lines, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
