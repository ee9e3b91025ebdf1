"""Times all of `grade`, with sandbox and feedback, beside nbgrader and otter. Linux only.

python benchmarks/grading.py --chapter 06 --sizes 100 1000 --peers FOLDER

The peers are installed into FOLDER on first use. Without --peers, only `grade` is timed.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from grading_class import write_class
from grading_peers import RUNNERS, clocks, environment, since

from helpers.base.outline import chapters, pick_names


def grade(folder: Path, out: Path, watch_memory: bool = False) -> tuple[float, float, float]:
    """Seconds on the clock and of processor time, and the peak of the summed PSS in MB."""
    command = [sys.executable, "-m", "helpers.cli", "grade", folder, "--out", out]
    start, peak = clocks(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while watch_memory and process.poll() is None:
        total = 0
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    total += member.memory_full_info().pss
        peak = max(peak, total)
        time.sleep(0.02)
    if process.wait():
        sys.exit(f"grade failed on {folder}")
    return *since(start), peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chapter", default="06")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--sample", type=int, default=20, help="submissions for each peer")
    options = parser.parse_args()
    by_name = {chapter.name: chapter for chapter in chapters()}
    chapter = by_name[pick_names([options.chapter], list(by_name))[0]]
    with tempfile.TemporaryDirectory() as temporary:
        scratch, times, processor, classes = Path(temporary), {}, {}, {}
        for size in options.sizes:
            folder, out = scratch / f"class{size}", scratch / f"out{size}"
            classes[size] = write_class(chapter, folder, size)
            # Reading PSS slows what is measured, so memory has a run of its own.
            memory = grade(folder, out, watch_memory=True)[2]
            times[size], processor[size], _peak = grade(folder, out)
            print(
                f"grade, {chapter.name}, {size} submissions: {times[size]:.2f} s "
                f"({times[size] / size:.4f} each; processor {processor[size]:.1f} s), "
                f"{memory:.0f} MB, "
                f"{times[size] / times[options.sizes[0]]:.1f}x the first",
                flush=True,
            )
        size = options.sizes[0]
        seed = json.loads((scratch / f"out{size}/seed.json").read_bytes())["seed"]
        with (scratch / f"out{size}/grades.csv").open(encoding="utf-8-sig") as file:
            ours = {row["student"]: float(row["total"]) for row in csv.DictReader(file)}
        for peer, run in RUNNERS.items() if options.peers else ():
            sample, env = classes[size][: options.sample], environment(options.peers, peer)
            run(chapter, sample[:2], seed, scratch / f"{peer}-warm-up", env)
            (seconds, used), totals = run(chapter, sample, seed, scratch / peer, env)
            same = sum(totals.get(path.stem) == ours[path.stem] for path in sample)
            each = seconds / len(sample)
            print(
                f"{peer}, {len(sample)} submissions: {each:.2f} s each, same total for {same}; "
                f"grade is {each / (times[size] / size):.1f}x as fast "
                f"({used / len(sample) / (processor[size] / size):.1f}x by processor time)",
                flush=True,
            )


if __name__ == "__main__":
    main()
