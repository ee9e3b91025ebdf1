"""`wheels`: fill wheels/, from which the launcher installs in a room with no internet."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from subprocess import run

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.paths import course_root
from helpers.workspace.launcher.environment import read_pins
from helpers.workspace.state import has_launcher


@dataclass(frozen=True)
class System:
    name: str  # platform.system()
    machine: str  # platform.machine()
    tags: tuple[str, ...]  # the oldest release served; pip adds older macOS tags itself


def linux(machine: str) -> System:
    glibcs = [*(f"_2_{minor}" for minor in range(28, 4, -1)), "2014"]
    return System("Linux", machine, tuple(f"manylinux{glibc}_{machine}" for glibc in glibcs))


SYSTEMS = {
    "windows": System("Windows", "AMD64", ("win_amd64",)),
    "macos": System("Darwin", "arm64", ("macosx_13_0_arm64",)),
    "macos-intel": System("Darwin", "x86_64", ("macosx_13_0_x86_64",)),
    "linux": linux("x86_64"),
    "linux-arm": linux("aarch64"),
}


def pins_for(pins: Iterable[str], system: System, python: str) -> list[str]:
    """The pins that apply there. Left to itself, pip would judge markers by this machine."""
    windows = system.name == "Windows"
    there = {
        "os_name": "nt" if windows else "posix",
        "sys_platform": "win32" if windows else system.name.lower(),
        "platform_system": system.name,
        "platform_machine": system.machine,
        "python_version": python.rpartition(".")[0],
        "python_full_version": python,
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
    }
    return [
        f"{pin.name}{pin.specifier}"
        for pin in map(Requirement, pins)
        if pin.marker is None or pin.marker.evaluate(there)
    ]


def minor_version(text: str) -> str:
    try:
        version = Version(text)
    except InvalidVersion:
        version = Version("0")
    if version.major != 3 or version.minor < 11:
        raise CourseError(_("--python takes 3.11 or a later version, not {text!r}.", text=text))
    return f"3.{version.minor}"


def download(pins: Sequence[str], system: System, python: str, folder: Path) -> str | None:
    """Fetch what any release of that Python needs. Returns pip's complaint, if it has one."""
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    options += [f"--platform={tag}" for tag in system.tags]
    # pip itself is for a Python that comes without it, as Debian's does.
    late = [*pins_for(pins, system, f"{python}.99"), "pip"]
    early = [pin for pin in pins_for(pins, system, f"{python}.0") if pin not in late]
    for wanted in filter(None, (late, early)):
        command = [sys.executable, "-m", "pip", "download", *options, f"--dest={folder}"]
        command += [f"--python-version={python}.99", *wanted]
        done = run(command, capture_output=True, errors="replace")
        if done.returncode:
            return done.stderr.strip().rpartition("\n")[2]
    return None


def fill_wheels(systems: Sequence[str], pythons: Sequence[str]) -> bool:
    """True when every pair of system and Python is covered."""
    if not has_launcher():
        raise CourseError(_("`wheels` needs a clone of the course, or a handout."))
    if unknown := [name for name in systems if name not in SYSTEMS]:
        raise CourseError(
            _(
                "There is no system {name!r}. Choose from: {names}.",
                name=unknown[0],
                names=", ".join(SYSTEMS),
            )
        )
    pins, folder, complete = read_pins(course_root()), course_root() / "wheels", True
    for name, python in product(systems, map(minor_version, pythons)):
        print(f"{name}, Python {python}: ", end="", flush=True)
        complaint = download(pins, SYSTEMS[name], python, folder)
        print("ok" if complaint is None else f"FAIL {complaint}")
        complete &= complaint is None
    size = sum(wheel.stat().st_size for wheel in folder.glob("*.whl")) // 10**6
    print(_("{folder} holds {size} MB. Keep it beside course.py.", folder=folder, size=size))
    return complete
