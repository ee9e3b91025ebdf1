"""A virtual environment with the pinned packages and the course, brought to a working state."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.workspace.launcher.messages import message, say
from helpers.workspace.launcher.steps import Steps, locked

RECORDS = "course-setup"  # The launcher's own folder inside the environment.


def read_pins(root: Path) -> list[str]:
    """The lines of requirements.txt that name a package, without comments or `-e .`."""
    lines = (root / "requirements.txt").read_text(encoding="utf-8-sig").splitlines()
    return [line for line in map(str.strip, lines) if line[:1].isalnum()]


@dataclass(frozen=True)
class Environment:
    root: Path  # the clone
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def pip_install(self) -> list[object]:
        return [self.python, "-I", "-X", "utf8", "-m", "pip", "install"]

    def record(self, name: str) -> Path:
        return self.folder / RECORDS / name

    def recorded(self, name: str) -> str:
        path = self.record(name)
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def wanted(self) -> str:
        """A hash of all that an install depends on."""
        project = (self.root / "pyproject.toml").read_text(encoding="utf-8-sig")
        parts = [str(self.root), project, *read_pins(self.root)]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def runs(self, code: str) -> bool:
        try:
            done = subprocess.run([self.python, "-I", "-c", code], capture_output=True)
        except OSError:
            return False
        return done.returncode == 0

    def is_ready(self) -> bool:
        # The import fails if the Python underneath has since been removed or replaced.
        return self.recorded("installed") == self.wanted() and self.runs("import helpers.base")

    def prepare(self, upgrade: Sequence[str] = ()) -> None:
        """Install whatever is not there yet, then the newest release of each of `upgrade`."""
        if self.is_ready() and not upgrade:
            return
        known = (self.folder / "pyvenv.cfg").exists() or (self.folder / RECORDS).exists()
        if not known and any(self.folder.glob("*")):
            raise CourseError(message("foreign_folder", folder=self.folder))
        (self.folder / RECORDS).mkdir(parents=True, exist_ok=True)
        with locked(self.record("lock")) as lock:
            steps = Steps(self.record("install.log"), lock, self.record("damaged"))
            if not self.is_ready():
                self.install(steps)
            if upgrade:
                self.record("installed").unlink()
                steps.require("upgrade 升级", [*self.pip_install, "--upgrade", *upgrade])
                self.finish(steps)

    def install(self, steps: Steps) -> None:
        say("installing", folder=self.folder)
        self.record("installed").unlink(missing_ok=True)
        steps.log.unlink(missing_ok=True)
        sound = "import sys, pip; sys.exit(sys.version_info < (3, 11))"
        if steps.damaged.exists() or not self.runs(sound):
            self.create(steps)
        self.install_pins(steps)
        steps.damaged.unlink(missing_ok=True)
        # The build backend is among the pins, so this step needs no network.
        options = ["--no-index", "--no-deps", "--no-build-isolation", "--editable", self.root]
        steps.require("course 课程", [*self.pip_install, *options])
        relink = Path(__file__).with_name("relink.py")
        before = self.recorded("location") or self.folder
        steps.require("paths 路径", [self.python, "-I", relink, self.root, before])
        self.finish(steps)

    def finish(self, steps: Steps) -> None:
        steps.damaged.unlink(missing_ok=True)
        self.record("location").write_text(str(self.folder), encoding="utf-8")
        self.record("installed").write_text(self.wanted(), encoding="utf-8")

    def create(self, steps: Steps) -> None:
        steps.damaged.touch()
        for entry in self.folder.iterdir():
            if entry.is_symlink() or entry.is_file():
                entry.unlink()
            elif entry.name != RECORDS:
                shutil.rmtree(entry)
        # The base interpreter, because ours may have been in the folder just emptied.
        base = getattr(sys, "_base_executable", sys.executable)
        steps.require("venv", [base, "-I", "-m", "venv", "--without-pip", self.folder])
        # Debian ships Python without ensurepip, but pip can also install itself from its wheel.
        ways = [[self.python, "-I", "-m", "ensurepip", "--default-pip"]] + [
            [self.python, "-I", wheel / "pip", "install", "--no-index", wheel]
            for wheel in self.root.glob("wheels/pip-*.whl")
        ]
        if not any(steps.attempt("pip", way) for way in ways):
            raise CourseError(message("no_pip"))
        steps.damaged.unlink()

    def install_pins(self, steps: Steps) -> None:
        pins, wheels = read_pins(self.root), self.root / "wheels"
        self.record("pins.txt").write_text("\n".join(pins), encoding="utf-8")
        command = [*self.pip_install, "--no-deps", "--requirement", self.record("pins.txt")]
        if any(wheels.glob("*.whl")):
            offline = [*command, "--no-index", "--find-links", wheels.as_uri()]
            if steps.attempt("wheels/", offline, len(pins)):
                return
            if steps.damaged.exists():  # Every wheel was there, so the fault is another.
                raise steps.failure()
            say("wheels_fall_short")
        steps.require("packages 软件包", command, len(pins))
