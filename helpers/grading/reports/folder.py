"""The results folder: its seed, and new results that replace the old only once all are ready."""

import json
import secrets
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import _

FORMAT = 1
SEED = "seed.json"
_INDEX = ".written.json"  # what the last run wrote, so that nothing else is ever removed
_RESULTS = ("grades.csv", "grades.xlsx", "files.csv", "report.html", "feedback")


def new_seed() -> str:
    return secrets.token_hex(16)


def saved_seed(out: Path) -> str:
    """The seed of an earlier run into this folder, or else a new one, saved for the next."""
    path = out / SEED
    with _writing(out):
        out.mkdir(mode=0o700, parents=True, exist_ok=True)  # Students may share the machine.
        if not path.exists():
            if not (out / _INDEX).exists() and any((out / name).exists() for name in _RESULTS):
                raise CourseError(
                    _(
                        "Grading would replace files in {folder}. Choose another with --out.",
                        folder=out,
                    )
                )
            write_whole(path, json.dumps({"format": FORMAT, "seed": new_seed()}).encode())
            path.chmod(0o600)
        try:
            return str(json.loads(path.read_bytes())["seed"])
        except (ValueError, LookupError, TypeError):
            raise CourseError(
                _("{path} is damaged. Restore it, or delete it to grade on new cases.", path=path)
            ) from None


def publish(out: Path, files: Iterable[tuple[str, bytes]]) -> None:
    with _writing(out):
        staging, names = Path(tempfile.mkdtemp(prefix=".new-", dir=out)), []
        try:
            for name, content in files:
                (staging / name).parent.mkdir(exist_ok=True)
                (staging / name).write_bytes(content)
                names.append(name)
            for path in filter(Path.exists, (out / name for name in names)):
                path.open("ab").close()  # Excel locks a file that it shows: find out beforehand.
            with _uninterrupted():
                stale = set(_written_before(out)) - set(names)
                for name in stale:
                    (out / name).unlink(missing_ok=True)
                write_whole(out / _INDEX, json.dumps({"format": FORMAT, "files": names}).encode())
                for name in names:
                    (out / name).parent.mkdir(exist_ok=True)
                    (staging / name).replace(out / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _written_before(out: Path) -> list[str]:
    try:
        names = json.loads((out / _INDEX).read_bytes())["files"]
        return [name for name in names if (out / name).resolve().is_relative_to(out.resolve())]
    except (OSError, ValueError, LookupError, TypeError):
        return []


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CourseError(
            _(
                "Cannot write in {folder} ({cause}). Close its files, or use another --out.",
                folder=out,
                cause=error,
            )
        ) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    in_main = threading.current_thread() is threading.main_thread()
    kinds = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {kind: signal.signal(kind, signal.SIG_IGN) for kind in kinds}
    try:
        yield
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)
