"""Make sure that .venv is ready, then hand over to `msgcourse`."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.workspace.launcher.environment import Environment
from helpers.workspace.launcher.messages import say


def launch(root: Path, arguments: list[str]) -> int:
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    # These would let another project's packages stand in for the course's.
    for name in ("PYTHONPATH", "PYTHONHOME"):
        os.environ.pop(name, None)
    environment = Environment(root, root / ".venv")
    try:
        environment.prepare()
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except CourseError as error:
        print(error, file=sys.stderr)
        return 2
    except OSError as error:
        say("system_error", cause=error)
        return 2
    # -P: a helpers.py in the user's folder must not be mistaken for the course.
    command = [str(environment.python), "-P", "-m", "helpers.cli", *arguments]
    if os.name == "posix":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches both, and is the command's to answer.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call(command)
