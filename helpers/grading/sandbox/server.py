"""The fork server: imports the libraries once, then forks a worker for each notebook.

It is a new program with an empty environment, and never reads a submission or the seed. It hands a
job to its worker as an open file, so no worker inherits a trace of the teacher or of a classmate.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from helpers.grading.sandbox import confinement, seccomp
from helpers.grading.sandbox.kernel import prctl
from helpers.grading.sandbox.limits import Limits
from helpers.grading.sandbox.scratch import remove

_DIE_WITH_PARENT = 1
_JOB, _LOG, _ALIVE = range(3)


def serve(control: socket.socket, root: Path) -> NoReturn:
    """Obey the grader until it hangs up or dies, then leave no process and no file."""
    gc.disable()  # Imports make little garbage, and collecting would slow them.
    from helpers.grading.replay.stage import Stage

    stage, workers = Stage(), set[int]()
    try:
        while True:
            text, files, _flags, _address = socket.recv_fds(control, 1 << 16, 3)
            if not text:
                break
            order = json.loads(text)
            for pid in order.get("reap", ()):
                os.waitpid(pid, 0)
                workers.remove(pid)
            if "scratch" in order:
                if (pid := os.fork()) == 0:
                    _become_worker(stage, order, files, control)
                workers.add(pid)
                control.send(str(pid).encode())
            else:
                with os.fdopen(files[0], "rb", closefd=False) as file:
                    stage.prepare(json.load(file))
                if order["confined"]:
                    confinement.readable_paths()
                    seccomp.compiled()
                gc.freeze()  # A worker's collector then leaves shared pages uncopied.
            for descriptor in files:
                os.close(descriptor)
    except ConnectionError:
        pass
    finally:
        for pid in workers:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        remove(root)
    os._exit(0)


def _become_worker(
    stage: Any, order: dict[str, Any], files: list[int], control: socket.socket
) -> NoReturn:
    try:
        control.close()
        prctl(_DIE_WITH_PARENT, signal.SIGKILL)
        with suppress(OSError):  # If the machine does run short of memory, this goes first.
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        scratch = Path(order["scratch"])
        confinement.set_limits(Limits(**order["limits"]))
        if order["confined"]:
            confinement.confine(scratch)
        with os.fdopen(files[_JOB], "rb") as file:
            job = json.load(file)
        stage.perform(job, files[_LOG], scratch)
        os.close(files[_ALIVE])  # The grader need not wait while the memory is given back.
    except BaseException as error:
        print(repr(error), file=sys.stderr, flush=True)
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
