"""A worker that is a program of its own, for systems on which grading does not fork."""

import json
import os
import sys
from pathlib import Path

from helpers.grading.replay.stage import Stage


def main() -> None:
    orders = json.load(sys.stdin.buffer)
    log = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    stage, chapter = Stage(), orders["job"]["chapter"]
    stage.prepare(
        {
            "chapters": [pair for pair in orders["chapters"] if pair[1] == chapter],
            "cases": {chapter: orders["cases"][chapter]},
        }
    )
    stage.perform(orders["job"], log, Path.cwd())
    os._exit(0)  # A thread that an answer left running must not keep the process alive.


if __name__ == "__main__":
    main()
