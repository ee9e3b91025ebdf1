"""Run one step of the set-up: its output goes to a log, and a line of progress to the screen."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from helpers.base.errors import CourseError
from helpers.workspace.launcher.messages import message, say

# A user's pip settings apply, for the sake of mirrors, but `user = true` fails in a venv.
PIP_SETTINGS = {"PIP_USER": "0", "PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
FOUND = re.compile(r"(?:Collecting |.* already satisfied: |Processing [^(]*[\\/])([\w.-]+)")
UNPACKING = "Installing collected packages"


@contextmanager
def locked(path: Path) -> Iterator[IO[bytes]]:
    """One set-up at a time. The system frees the lock however its holder ends."""
    with path.open("a+b") as file:
        if not try_lock(file):
            say("waiting")
            while not try_lock(file):
                time.sleep(0.2)
        yield file


def try_lock(file: IO[bytes]) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


@contextmanager
def ticking(status: Callable[[], str]) -> Iterator[None]:
    """Keep a status and the elapsed time on screen: pip is silent for a long while."""
    done, began, terminal = threading.Event(), time.monotonic(), sys.stderr.isatty()

    def draw() -> None:
        line = f"  {time.monotonic() - began:3.0f}s  {status()}"
        sys.stderr.write(f"\r{line[:64]:64}" if terminal else f"{line}\n")
        sys.stderr.flush()

    def keep_drawing() -> None:
        draw()
        while not done.wait(0.25 if terminal else 10):
            draw()

    thread = threading.Thread(target=keep_drawing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        if terminal:
            sys.stderr.write("\n")


@dataclass(frozen=True)
class Steps:
    log: Path
    lock: IO[bytes]
    damaged: Path  # This file exists while packages may be half written.

    def attempt(self, label: str, command: Sequence[object], packages: int = 0) -> bool:
        status, found = label, 0
        with (
            self.log.open("a", encoding="utf-8") as log,
            ticking(lambda: status),
            subprocess.Popen(
                [str(word) for word in command],
                env={**os.environ, **PIP_SETTINGS},
                stdin=self.lock,  # If we are killed, the lock lasts as long as pip does.
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            ) as process,
        ):
            assert process.stdout
            try:
                for line in process.stdout:
                    print(line, end="", file=log, flush=True)
                    if line.startswith(UNPACKING):
                        self.damaged.touch()
                        status = f"{label}: installing 安装中"
                    elif packages and (package := FOUND.match(line)):
                        found = min(found + 1, packages)
                        status = f"{label}: {found}/{packages} {package[1]}"
            except BaseException:
                process.kill()
                raise
        return process.returncode == 0

    def require(self, label: str, command: Sequence[object], packages: int = 0) -> None:
        if not self.attempt(label, command, packages):
            raise self.failure()

    def failure(self) -> CourseError:
        lines = self.log.read_text(encoding="utf-8").splitlines()
        ending = [f"  | {line[:300]}" for line in lines[-5:]]
        return CourseError("\n".join([*ending, message("failed", log=self.log)]))
