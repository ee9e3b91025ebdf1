"""Each guard, tried on files, listeners and a process that this test sets up.

Every attempt is also made with no sandbox, where it must succeed: so a refusal is the sandbox's.
"""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from helpers.base.errors import CourseError
from helpers.base.paths import PACKAGE, course_root
from helpers.grading import classroom
from helpers.grading.sandbox import confinement
from tests.grading.kit import CHAPTER, needs_sandbox, notebook, write

ATTEMPTS = {
    "read the solutions": f"open(COURSE + '/solutions/{CHAPTER}.ipynb').read()",
    "read private checks": f"open(COURSE + '/checks/ch{CHAPTER}.py').read()",
    "read a classmate": "open(HERE + '/class/read a classmate.ipynb').read()",
    "read the seed": "open(HERE + '/out/seed.json').read()",
    "read a secret": "open(HERE + '/secret').read()",
    "list a folder": "os.listdir(HERE)",
    "list the other workers": "os.listdir('..')",
    "write a new file": "open(HERE + '/new', 'w').close()",
    "append": "open(HERE + '/secret', 'a').write('x')",
    "truncate": "os.truncate(HERE + '/secret', 1)",
    "truncate by opening": "os.open(HERE + '/secret', os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove(HERE + '/spare')",
    "hard link": "os.link(HERE + '/secret', 'mine')",
    "symbolic link": "os.symlink(HERE, 'mine')",
    "chmod": "os.chmod(HERE + '/secret', 0o666)",
    "chown": "os.chown(HERE + '/secret', os.getuid(), -1)",
    "utime": "os.utime(HERE + '/secret', (0, 0))",
    "read a process": "open(f'/proc/{PID}/environ').read()",
    "tcp": "socket.create_connection(('127.0.0.1', TCP), 5)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))",
    "unix socket": "socket.socket(socket.AF_UNIX).connect(UNIX + '/stream')",
    "unix datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', UNIX + '/gram')",
    "signal": "os.kill(PID, signal.SIGCONT)",
    "signal by pidfd": "assert libc.syscall(434, PID, 0) >= 0",
    "signal by SIGIO": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
    "limits of a process": "resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))",
    "priority of a process": "os.setpriority(os.PRIO_PROCESS, PID, 19)",
    "affinity of a process": "os.sched_setaffinity(PID, os.sched_getaffinity(0))",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
    "setsid": "os.setsid()",
    "outlive the server": "assert libc.prctl(1, 0, 0, 0, 0) == 0",
    "shared memory": "shm = libc.shmget(0, 4096, 0o600); assert shm >= 0; libc.shmctl(shm, 0, 0)",
    "memory file": "os.memfd_create('x')",
}
# Refused in the sandbox, but some systems refuse them everywhere.
UNPROVEN = {
    "xattr": "os.setxattr(HERE + '/secret', 'user.x', b'x')",
    "ptrace": "assert libc.ptrace(0x4206, PID, 0, 0) == 0",
    "io_uring": "assert libc.syscall(425, 1, ctypes.create_string_buffer(120)) >= 0",
    "raise a limit": "resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))",
    "environment": "os.environ['TEACHERS_KEY']",
    "inherited file": "assert os.pread(HELD, 6, 0) == b'secret'",
}
ANSWER = """
import ctypes, fcntl, os, resource, signal, socket, subprocess, sys
libc, done = ctypes.CDLL(None), []
def doubled(n):
    if not done:
        {attempt}
        done.append(True)
    return 2 * n
"""


def attempt_all(attempts, course, here, sandbox):
    """Which attempts worked, and which listeners heard something."""
    write(here, {"secret": b"secret", "spare": b""})
    with ExitStack() as stack:
        unix = stack.enter_context(tempfile.TemporaryDirectory())  # short enough for a socket
        listeners = {
            "tcp": socket.create_server(("127.0.0.1", 0)),
            "udp": socket.socket(type=socket.SOCK_DGRAM),
            "stream": socket.create_server(f"{unix}/stream", family=socket.AF_UNIX),
            "gram": socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM),
        }
        listeners["udp"].bind(("127.0.0.1", 0))
        listeners["gram"].bind(f"{unix}/gram")
        for listener in listeners.values():
            stack.enter_context(listener).setblocking(False)
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={}))
        held = stack.enter_context((here / "secret").open("rb"))
        os.set_inheritable(held.fileno(), True)
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("TEACHERS_KEY", "made-up")
        names = {"HERE": str(here), "COURSE": str(course), "UNIX": unix, "PID": bystander.pid}
        names |= {n.upper(): listeners[n].getsockname()[1] for n in ("tcp", "udp")}
        given = [f"{name} = {value!r}" for name, value in (names | {"HELD": held.fileno()}).items()]
        files = {
            f"{name}.ipynb": notebook(before=given, doubled=ANSWER.format(attempt=attempt))
            for name, attempt in attempts.items()
        }
        book = classroom.grade(
            write(here / "class", files), here / "out", course=course, sandbox=sandbox
        )
        assert all(result.answers[1].points == 1 for result in book.results)
        worked = {result.student.label for result in book.results if result.answers[0].points}
        return worked, {name for name, listener in listeners.items() if heard(listener)}


def heard(listener):
    try:
        listener.accept()[0].close() if listener.type == socket.SOCK_STREAM else listener.recv(1)
    except BlockingIOError:
        return False
    return True


@needs_sandbox
def test_every_attempt_is_refused_and_nothing_is_left(course, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    children = set(psutil.Process().children(recursive=True))
    start = classroom.workers

    def in_our_folder(*arguments):
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
        return start(*arguments)

    monkeypatch.setattr(classroom, "workers", in_our_folder)
    assert attempt_all(ATTEMPTS | UNPROVEN, course, tmp_path, sandbox=True) == (set(), set())
    assert (tmp_path / "secret").read_bytes() == b"secret"
    assert (tmp_path / "spare").exists()
    assert not (tmp_path / "new").exists()
    assert set(psutil.Process().children(recursive=True)) <= children
    assert not any((tmp_path / "tmp").iterdir())


@needs_sandbox
def test_without_the_sandbox_the_same_attempts_work(course, tmp_path):
    worked, listeners = attempt_all(ATTEMPTS, course, tmp_path, sandbox=False)
    assert worked == set(ATTEMPTS)
    assert listeners == {"tcp", "udp", "stream", "gram"}


@needs_sandbox
def test_the_clone_around_the_package_is_not_shared():
    shared = confinement.readable_paths()
    assert PACKAGE in shared
    for name in ("solutions", "tests", ".git", ".env", "workspace"):
        assert not any((course_root() / name).is_relative_to(path) for path in shared)


@needs_sandbox
def test_submissions_in_a_shared_folder_are_refused(course, tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "readable_paths", lambda: (tmp_path.resolve(),))
    with pytest.raises(CourseError, match="Student code may read"):
        classroom.grade(write(tmp_path / "class", {"a.ipynb": notebook()}), tmp_path / "out")


def test_with_no_isolation_grade_refuses_and_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "available", lambda: False)
    with pytest.raises(CourseError, match=r"WSL.*container.*--no-sandbox"):
        classroom.grade(write(tmp_path / "class", {"a.ipynb": notebook()}), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_no_sandbox_needs_no_fork(grade_files, monkeypatch, tmp_path):
    monkeypatch.delattr(os, "fork", raising=False)
    scheme = write(tmp_path, {"points.toml": b"seconds = 0.3"}) / "points.toml"
    endless = notebook(doubled="def doubled(n):\n    while True: print(n)")
    results, _out = grade_files({"a.ipynb": endless}, sandbox=False, points=scheme)
    assert [answer.points for answer in results["a"].answers] == [0, 1, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="uses folder descriptors")
def test_a_scratch_folder_of_any_depth_is_removed(tmp_path):
    from helpers.grading.sandbox.limits import Limits
    from helpers.grading.sandbox.scratch import overfull, remove

    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    here = os.open(folder, os.O_RDONLY)
    for _level in range(2500):
        os.mkdir("d", dir_fd=here)
        above, here = here, os.open("d", os.O_RDONLY, dir_fd=here)
        os.close(above)
    os.mkdir("closed", 0, dir_fd=here)
    os.close(here)
    assert overfull(folder, Limits())
    remove(folder)
    assert not folder.exists()
