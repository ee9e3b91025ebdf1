"""A seccomp filter that refuses every system call that is not listed.

It covers what Landlock leaves open: sockets of every kind, new processes, signals, ptrace, IPC,
io_uring, the modes, owners, times and attributes of files, and other processes' limits.
"""

import ctypes
import errno
import os
import struct
from functools import cache

from helpers.grading.sandbox.kernel import prctl
from helpers.grading.sandbox.syscalls import ALLOWED, GUARDED, MACHINES

_LOAD, _AND, _IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in the kernel's seccomp_data
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_SET_SECCOMP, _FILTER_MODE = 22, 2
_WHOLE = 0xFFFFFFFF
_THREAD, _NEW_NAMESPACES = 0x10000, 0x7E020000
_ACCESS_MODE_AND_TRUNCATE = 0o1003
# Before Linux 6.2, Landlock misses a file being emptied by an open that is not for writing.
_OPEN_MODES = (0o0, 0o1, 0o2, 0o1001, 0o1002)
# By call: an argument's position, the bits of it that matter, and the values that they may have.
_CONDITIONS = {
    "open": (1, _ACCESS_MODE_AND_TRUNCATE, _OPEN_MODES),
    "openat": (2, _ACCESS_MODE_AND_TRUNCATE, _OPEN_MODES),
    "clone": (0, _THREAD | _NEW_NAMESPACES, (_THREAD,)),
    # Copies, flags and locks. F_SETOWN is left out: it would send SIGIO to another process.
    "fcntl": (1, _WHOLE, (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030)),
    # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
    "ioctl": (1, _WHOLE, (0x541B, 0x5421, 0x5450, 0x5451)),
    "madvise": (2, _WHOLE, (0, 1, 2, 3, 4, 8, 14, 15)),
    # asyncio needs a pair of streams. A pair of datagram sockets could send to any address.
    "socketpair": (1, 0xF, (1,)),
    "prlimit64": (0, _WHOLE, (0,)),
}


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _when(number: int | None, steps: list[bytes]) -> bytes:
    return b"" if number is None else b"".join([_step(_IF_EQUAL, number, 0, len(steps)), *steps])


def _only(position: int, mask: int, values: tuple[int, ...]) -> list[bytes]:
    tests = [_step(_IF_EQUAL, value, len(values) - n) for n, value in enumerate(values)]
    load = [_step(_LOAD, _ARGUMENTS + 8 * position), _step(_AND, mask)]
    return [*load, *tests, _step(_RETURN, _FAIL_WITH | errno.EPERM), _step(_RETURN, _ALLOW)]


@cache
def compiled() -> bytes:
    column, architecture = MACHINES[os.uname().machine]
    rules = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, architecture, 1),
        _step(_RETURN, _FAIL_WITH | errno.EPERM),
        _step(_LOAD, _NUMBER),
        # Its flags are out of a filter's sight; told that it is missing, the C library uses clone.
        _when(GUARDED["clone3"][column], [_step(_RETURN, _FAIL_WITH | errno.ENOSYS)]),
        *(_when(numbers[column], [_step(_RETURN, _ALLOW)]) for numbers in ALLOWED.values()),
        *(_when(GUARDED[name][column], _only(*rule)) for name, rule in _CONDITIONS.items()),
        _step(_RETURN, _FAIL_WITH | errno.EPERM),
    ]
    return b"".join(rules)


def restrict() -> None:
    rules = compiled()
    program = ctypes.create_string_buffer(rules)
    prctl(_SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(rules) // 8, ctypes.addressof(program)))
