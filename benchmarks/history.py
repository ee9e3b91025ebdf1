"""How fast `diagnose`, `count_tokens` and `msgcourse diagnose` are, and how they scale.

Run it as `python benchmarks/history.py`. Times are CPU seconds; it needs Linux or macOS.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from helpers import count_tokens, data_path, diagnose

PARAGRAPHS = json.loads(data_path("token_counts.json").read_text(encoding="utf-8"))


def conversation() -> Iterator[dict]:
    """An endless chat in both languages, with no two texts alike and a call every third turn."""
    chance = random.Random()
    for turn in range(sys.maxsize):
        question, answer = (chance.choice(PARAGRAPHS)["text"] for _ in range(2))
        yield {"role": "user", "content": f"{question[:80]} ({turn})"}
        if turn % 3 == 0:
            function = {"name": "find_claim", "arguments": json.dumps({"claim": turn})}
            call = {"id": f"call_{turn}", "type": "function", "function": function}
            yield {"role": "assistant", "content": None, "tool_calls": [call]}
            record = json.dumps({"claim": turn, "status": "approved", "amount": turn % 977})
            yield {"role": "tool", "tool_call_id": call["id"], "content": record}
        yield {"role": "assistant", "content": f"{answer} ({chance.random():.4f})"}


def write(path: Path, layout: str, size: int) -> None:
    messages = islice(conversation(), size)
    with path.open("w", encoding="utf-8") as file:
        if layout == "one request a line":  # Eight messages are three whole turns.
            messages = (
                {"messages": batch} for batch in iter(lambda m=messages: [*islice(m, 8)], [])
            )
        for number, value in enumerate(messages):
            if layout == "one list":
                file.write("," if number else "[")
            file.write(json.dumps(value, ensure_ascii=False) + "\n")
        file.write("]" if layout == "one list" else "")


def run_command(path: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "helpers.cli", "diagnose", str(path)]
    _pid, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2 ** (
        20 if sys.platform == "darwin" else 10
    )


def time_files(path: Path) -> None:
    write(path, "one list", 8)
    start_up = min(run_command(path)[0] for _ in range(3))
    print(f"msgcourse diagnose: start-up {start_up:.2f} s; beyond that (goal: 2 s for 100,000):")
    for layout in ("one list", "one message a line", "one request a line"):
        for size in (100_000,) if layout == "one list" else (100_000, 1_000_000):
            write(path, layout, size)
            seconds, megabytes = run_command(path)
            print(
                f"  {layout:20}{size:>10,} messages {seconds - start_up:6.2f} s {megabytes:5.0f} MB"
            )


def best_time(function: Callable, size: int) -> float:
    from langchain_core.messages import convert_to_messages

    times = []
    for _attempt in range(5):
        messages = convert_to_messages(islice(conversation(), size))  # Fresh, so never cached.
        start = time.process_time()
        function(messages)
        times.append(time.process_time() - start)
    return min(times)


def time_functions() -> None:
    # A budget that is never passed, or the short list would spend more of its time counting.
    functions = {"count_tokens": count_tokens, "diagnose": partial(diagnose, budget=10**9)}
    for name, function in functions.items():
        small, large = best_time(function, 1_000), best_time(function, 10_000)
        print(
            f"{name}: 1,000 messages {small * 1000:.0f} ms, "
            f"10,000 {large * 1000:.0f} ms, ratio {large / small:.1f} (linear: 10)"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        time_files(Path(folder) / "conversation.json")
    time_functions()
