"""Times `check` on every exercise's solution, and `msgcourse --help`.

python -m benchmarks.checks
"""

import json
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from helpers.base.outline import Chapter, chapters
from helpers.base.settings import UNATTENDED


def time_chapter(chapter: Chapter) -> dict[str, tuple[float, float]]:
    """In a new process, as in a learner's kernel: seconds for each check, first and repeated."""
    from helpers import check

    cells = json.loads(chapter.notebook(folder="solutions").read_bytes())["cells"]
    first, *rest = (cell for cell in cells if cell["cell_type"] == "code")
    namespace: dict[str, object] = {"__name__": "__main__"}
    for cell in (
        first,
        *(c for c in rest if {"given", "exercise"} & set(c["metadata"].get("tags", []))),
    ):
        exec("".join(cell["source"]), namespace)

    def seconds(name: str) -> float:
        began = time.perf_counter()
        verdict = check(namespace[name])
        verdict._repr_html_()
        assert verdict, verdict
        return time.perf_counter() - began

    return {name: (seconds(name), seconds(name)) for name in chapter.exercises}


def time_help() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "helpers.cli", "--help"], capture_output=True, check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    os.environ.update(UNATTENDED)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        times = {
            name: pair
            for found in pool.map(time_chapter, chapters())
            for name, pair in found.items()
        }
    for column, label in enumerate(("first check", "repeated check")):
        ranked = sorted(((pair[column] * 1000, name) for name, pair in times.items()), reverse=True)
        slowest = ", ".join(f"{name} {ms:.0f} ms" for ms, name in ranked[:4])
        median = statistics.median(ms for ms, _name in ranked)
        print(f"{label}: median {median:.1f} ms of {len(ranked)}; slowest: {slowest}")
    print(f"msgcourse --help: median {statistics.median(time_help() for _run in range(9)):.3f} s")
