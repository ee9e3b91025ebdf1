"""A learner's progress, in SQLite so that two kernels can write at once."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from helpers.base.language import _
from helpers.base.paths import STATE_FOLDER, workspace_root

FORMAT_VERSION = 1
_FILE = Path(STATE_FOLDER) / "progress.sqlite"
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS progress (
        exercise TEXT PRIMARY KEY, passes_now INTEGER NOT NULL, ever_passed INTEGER NOT NULL
    );
    PRAGMA user_version = {FORMAT_VERSION};
"""
_RECORD = """
    INSERT INTO progress VALUES (:name, :passed, :passed) ON CONFLICT (exercise)
    DO UPDATE SET passes_now = :passed, ever_passed = max(ever_passed, :passed)
"""


@dataclass(frozen=True)
class Standing:
    passes_now: bool
    ever_passed: bool


def record(exercise: str, status: str) -> None:
    """Note an attempt. A stub is none, so running a fresh copy of a chapter erases nothing."""
    if status != "not_attempted":
        with _forgiving(), _database(workspace_root()) as database, database:
            database.execute(_RECORD, {"name": exercise, "passed": status == "passed"})


def read_standings(workspace: Path | None = None) -> dict[str, Standing]:
    """Every exercise that was attempted in `workspace`, by default the current one."""
    workspace = workspace or workspace_root()
    if _in_memory() or (workspace / _FILE).exists():
        with _forgiving(), _database(workspace) as database:
            rows = database.execute("SELECT exercise, passes_now, ever_passed FROM progress")
            return {name: Standing(bool(now), bool(ever)) for name, now, ever in rows}
    return {}


def _in_memory() -> bool:
    return os.environ.get("MSGCOURSE_PROGRESS") == ":memory:"


@cache
def _memory_database() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.executescript(_SCHEMA)
    return database


@contextmanager
def _database(workspace: Path) -> Iterator[sqlite3.Connection]:
    if _in_memory():
        yield _memory_database()
        return
    (workspace / STATE_FOLDER).mkdir(exist_ok=True)
    with closing(sqlite3.connect(workspace / _FILE, timeout=10)) as database:
        if database.execute("PRAGMA user_version").fetchone() == (0,):
            database.executescript(_SCHEMA)
        yield database


@contextmanager
def _forgiving() -> Iterator[None]:
    """A progress file that cannot be used must not keep a learner from their verdict."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        problem = _(
            "Your progress file, {path}, cannot be used: {error}. Your notebooks are not affected. "
            "If it is damaged, delete it and run your checks again.",
            path=_FILE,
            error=error,
        )
        print(problem, file=sys.stderr)
