"""Starts workers, by forking a warm server or as new programs, and returns what each one logged."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import psutil

from helpers.base.paths import PACKAGE
from helpers.base.settings import UNATTENDED
from helpers.grading.sandbox.limits import Limits
from helpers.grading.sandbox.scratch import remove
from helpers.grading.sandbox.watcher import Stop, Worker, watch

Json = dict[str, Any]
_ENVIRONMENT = UNATTENDED | {
    "PYTHONHASHSEED": "0",  # the same order of sets at every regrade
    "PYTHONBREAKPOINT": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the address space
    "OPENBLAS_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
}
_NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH")


class WorkerError(Exception):
    """The grader's own machinery failed, before any student code ran."""


class Launcher(ABC):
    def __init__(self) -> None:
        self.closed = False
        self._root = Path(tempfile.mkdtemp(prefix="msgcourse-")).resolve()
        self._complaints = self._file()

    @abstractmethod
    def prepare(self, preparation: Json) -> None:
        """Have `Stage.prepare` run before every later job."""

    @abstractmethod
    def _started(
        self, job: Json, log: IO[bytes], scratch: Path, limits: Limits
    ) -> AbstractContextManager[Worker]: ...

    def run(self, job: Json, limits: Limits) -> tuple[bytes, Stop | None]:
        scratch = Path(tempfile.mkdtemp(dir=self._root))
        try:
            with self._file() as log:
                with self._started(job, log, scratch, limits) as worker:
                    stop = watch(worker, limits)
                log.seek(0)
                logged = log.read(limits.file_size)
        finally:
            remove(scratch)
        if not logged or self.closed:
            raise self._failure()
        return logged, stop

    def close(self) -> None:
        self.closed = True
        self._complaints.close()
        remove(self._root)

    def _failure(self) -> WorkerError:
        if self.closed:
            return WorkerError()
        self._complaints.seek(0)
        return WorkerError(self._complaints.read().decode(errors="replace")[-2000:].strip())

    def _file(self, content: Json | None = None) -> IO[bytes]:
        file = tempfile.TemporaryFile(dir=self._root)  # noqa: SIM115
        if content is not None:
            file.write(json.dumps(content).encode())
            file.seek(0)
        return file

    def _python(self, module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        """A Python that finds the same packages, and knows nothing of the teacher's environment."""
        installed = [p for p in sys.path if Path(p).name in ("site-packages", "dist-packages")]
        home = str(PACKAGE.parent)
        environment = _ENVIRONMENT | {n: os.environ[n] for n in _NEEDED_TO_START if n in os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(dict.fromkeys([home, *installed]))
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TEMP"), str(options["cwd"]))
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}", *arguments]
        return subprocess.Popen(
            command, env=environment, stderr=self._complaints, start_new_session=True, **options
        )


class Forking(Launcher):
    def __init__(self, confined: bool) -> None:
        super().__init__()
        self._confined = confined
        self._lock = threading.Lock()
        # The server reaps a worker only when told to, so its pid is never another process's.
        self._killed: list[int] = []
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = self._python(
                *("server", str(theirs.fileno()), str(self._root)),
                cwd=self._root,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )

    def prepare(self, preparation: Json) -> None:
        with self._file(preparation) as file:
            self._order({}, [file.fileno()])

    def _order(self, order: Json, files: list[int]) -> int:
        with self._lock:
            reap, self._killed = self._killed, []
            text = json.dumps(order | {"reap": reap, "confined": self._confined})
            try:
                socket.send_fds(self._control, [text.encode()], files)
                return int(self._control.recv(32)) if order else 0
            except (OSError, ValueError):
                raise self._failure() from None

    @contextmanager
    def _started(
        self, job: Json, log: IO[bytes], scratch: Path, limits: Limits
    ) -> Iterator[Worker]:
        ours, theirs = os.pipe()
        with os.fdopen(ours, "rb"):
            with os.fdopen(theirs, "wb"), self._file(job) as file:
                order = {"scratch": str(scratch), "limits": asdict(limits)}
                pid = self._order(order, [file.fileno(), log.fileno(), theirs])
            alive = select.poll()
            alive.register(ours, select.POLLHUP)
            try:
                yield Worker(pid, log, scratch, lambda wait: bool(alive.poll(1000 * wait)))
            finally:
                if self._server.poll() is not None:
                    raise self._failure()
                with suppress(ProcessLookupError):
                    if not self.closed:
                        os.kill(pid, signal.SIGKILL)
                alive.poll(5000)
                with self._lock:
                    self._killed.append(pid)

    def close(self) -> None:
        self.closed = True
        with closing(self._control), suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        try:
            self._server.wait(1)
        except subprocess.TimeoutExpired:  # still importing; any workers die with it
            self._server.kill()
            self._server.wait()
        super().close()


class Spawning(Launcher):
    """Needs no `fork`, and confines nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._preparation: Json = {}

    def prepare(self, preparation: Json) -> None:
        self._preparation = self._preparation | preparation

    @contextmanager
    def _started(
        self, job: Json, log: IO[bytes], scratch: Path, limits: Limits
    ) -> Iterator[Worker]:
        with self._file(self._preparation | {"job": job}) as orders:
            program = self._python("solo", cwd=scratch, stdin=orders, stdout=log)
        ends_within = self._waiter(program)
        try:
            # Importing the course's libraries is not the student's time.
            while not ends_within(0.02) and not os.fstat(log.fileno()).st_size:
                pass
            # On Windows a venv's python.exe only starts the real one.
            real = _descendants(program)[:1] if sys.platform == "win32" else []
            yield Worker(real[0].pid if real else program.pid, log, scratch, ends_within)
        finally:
            for child in _descendants(program):
                with suppress(psutil.Error):
                    child.kill()
            program.kill()
            program.wait()

    def _waiter(self, program: subprocess.Popen[bytes]) -> Callable[[float], bool]:
        def ends_within(seconds: float) -> bool:
            with suppress(subprocess.TimeoutExpired):
                program.wait(seconds)
            return self.closed or program.returncode is not None

        return ends_within


def _descendants(program: subprocess.Popen[bytes]) -> list[psutil.Process]:
    with suppress(psutil.Error):
        if program.poll() is None:
            found = psutil.Process(program.pid).children(recursive=True)
            return [process for process in found if process.name() != "conhost.exe"]
    return []


def start_launcher(confined: bool) -> Launcher:
    return Forking(confined) if sys.platform == "linux" and hasattr(os, "fork") else Spawning()
