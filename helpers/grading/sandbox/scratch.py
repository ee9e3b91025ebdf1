"""Measures and removes a worker's folder, however its code has arranged it."""

import os
import stat
import uuid
from contextlib import suppress
from pathlib import Path

from helpers.grading.sandbox.limits import Limits


def overfull(folder: Path, limits: Limits) -> bool:
    """A folder that cannot be measured, being closed or nested too deep, counts as full."""
    pending, files, size = [str(folder)], 0, 0
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                    if files > limits.files or size > limits.disk:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # The worker is still running, and has just removed it.
        except OSError:
            return True
    return False


def remove(folder: Path) -> None:
    """Inner folders move to the top first: `rmtree` fails on thousands of levels."""
    pending = [folder]
    while pending:
        current = pending.pop()
        with suppress(OSError):
            for path in list(current.iterdir()):
                if stat.S_ISDIR(path.lstat().st_mode):
                    path.chmod(0o700)
                    pending.append(path.rename(folder / uuid.uuid4().hex))
                else:
                    path.unlink()
            if current != folder:
                current.rmdir()
    with suppress(OSError):
        folder.rmdir()
