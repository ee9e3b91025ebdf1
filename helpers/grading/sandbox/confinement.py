"""Shuts a freshly forked worker in. No layer needs privileges or user namespaces."""

import ctypes
import mimetypes
import os
import site
import struct
import sys
import sysconfig
from functools import cache
from pathlib import Path

from helpers.base.paths import PACKAGE, course_root
from helpers.grading.sandbox import landlock, seccomp
from helpers.grading.sandbox.kernel import call, prctl
from helpers.grading.sandbox.limits import Limits
from helpers.grading.sandbox.syscalls import MACHINES

_NO_NEW_PRIVILEGES = 38
_CAPABILITY_VERSION, _READ_ANY_FILE = 0x20080522, 1 << 2
_SYSTEM_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom"),
    *("/usr/share/zoneinfo", "/etc/localtime", "/etc/os-release", "/etc/debian_version"),
)


def available() -> bool:
    if sys.platform != "linux" or sys.maxsize < 2**32:
        return False
    return os.uname().machine in MACHINES and landlock.version() > 0


@cache
def readable_paths() -> tuple[Path, ...]:
    """Python, its libraries, helpers/ and data/: never the clone that may lie around them."""
    places = [
        *_SYSTEM_FILES,
        *mimetypes.knownfiles,
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *(folder for folder in sys.path if Path(folder).name == "site-packages"),
        *site.getsitepackages(),
        Path(sys.base_prefix, "lib"),
        PACKAGE,
        course_root() / "data",
    ]
    return tuple({Path(place).resolve() for place in places if os.access(place, os.R_OK)})


def set_limits(limits: Limits) -> None:
    """The kernel's own limits, which hold between two looks by the watcher."""
    import resource

    mapped = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, wanted in (
        (resource.RLIMIT_AS, mapped + limits.address_space),
        (resource.RLIMIT_CPU, int(2 * limits.processor_seconds) + 1),
        (resource.RLIMIT_FSIZE, limits.file_size),
        (resource.RLIMIT_NOFILE, limits.open_files),
        (resource.RLIMIT_SIGPENDING, 64),
        (resource.RLIMIT_CORE, 1),  # unlike 0, this also keeps a crash from a core-dump handler
    ):
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def confine(scratch: Path) -> None:
    prctl(_NO_NEW_PRIVILEGES, 1)
    _drop_capabilities()
    landlock.restrict(readable_paths(), scratch)
    seccomp.restrict()


def _drop_capabilities() -> None:
    """Root keeps only the right to read others' files, for a Python in someone's home folder.

    Landlock still decides which files those are.
    """
    header, held = struct.pack("Ii", _CAPABILITY_VERSION, 0), ctypes.create_string_buffer(24)
    call("capget", header, ctypes.addressof(held))
    kept = struct.unpack_from("I", held)[0] & _READ_ANY_FILE
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
