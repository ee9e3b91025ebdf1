"""A real hub on loopback, over HTTPS, with three students whose accounts it adds and removes.

As root, on Linux, with npm and Chromium:  .venv/bin/python -m pytest -s -m optin tests/hub
"""

import csv
import io
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
import zipfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.lab import SETTINGS, Lab, chromium
from tests.install.support import RIGHT_ANSWER, copy_of_clone, run

pytestmark = pytest.mark.optin

TEACHER_KEY = "sk-made-up-for-this-test"
CHECK = "check(keep_recent)"


@dataclass(frozen=True)
class Hub:
    folder: Path
    clone: Path
    address: str
    passwords: dict[str, str]
    outsider: tuple[str, str]  # a real account of the machine that is not in the class


def free_ports(count):
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


@contextmanager
def accounts(folder, group, names):
    try:
        listing = run(folder / "add-students", *names, env={"COURSE_GROUP": group})
        yield dict(line.split(",") for line in listing.splitlines())
    finally:
        for name in names:
            subprocess.run(["userdel", "--force", name], capture_output=True)
        subprocess.run(["groupdel", group], capture_output=True)


@contextmanager
def running(folder, group):
    public, api, proxy = free_ports(3)
    self_signed = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    run("openssl", *self_signed, *files, cwd=folder / "private")
    command = [
        *("env", f"COURSE_GROUP={group}", f"OPENAI_API_KEY={TEACHER_KEY}", folder / "start"),
        f"--JupyterHub.bind_url=https://127.0.0.1:{public}",
        f"--JupyterHub.hub_port={api}",
        f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{proxy}",
    ]
    log = folder / "private/hub.log"
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            while b"is now running" not in log.read_bytes():
                assert process.poll() is None
                time.sleep(0.5)
            yield f"https://127.0.0.1:{public}"
        finally:
            process.terminate()
            process.wait()
            print(*log.read_text(encoding="utf-8").splitlines()[-25:], sep="\n")


@pytest.fixture(scope="module")
def hub():
    with tempfile.TemporaryDirectory(prefix="course-hub-") as scratch:
        Path(scratch).chmod(0o755)
        folder, clone = Path(scratch, "hub"), copy_of_clone(Path(scratch, "clone"))
        (clone / ".env").write_text(f"OPENAI_API_KEY={TEACHER_KEY}", encoding="utf-8")
        assert "Students could read" in run(clone / "hub/install", folder, expect=2)
        clone.chmod(0o700)
        run(clone / "hub/install", folder)
        shutil.copytree(
            SETTINGS["JUPYTER_CONFIG_PATH"], folder / "env/etc/jupyter", dirs_exist_ok=True
        )

        tag = f"test{secrets.token_hex(3)}"
        names = [f"{tag}-{name}" for name in ("ana", "bo", "chen")]
        with (
            accounts(folder, tag, names) as passwords,
            accounts(folder, f"{tag}-staff", [f"{tag}-guest"]) as outsiders,
            running(folder, tag) as address,
        ):
            yield Hub(folder, clone, address, passwords, *outsiders.items())


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def sign_in(browser, hub, name, password):
    lab = Lab(
        browser.new_page(ignore_https_errors=True),
        hub.address,
        hub.folder / "homes" / name / "workspace",
    )
    lab.page.goto(hub.address)
    lab.page.fill("#username_input", name)
    lab.page.fill("#password_input", password)
    lab.page.click("#login_submit")
    return lab


@pytest.fixture(scope="module")
def students(hub, browser):
    """Each has run chapter 06. The first has also solved an exercise and saved."""
    labs = {name: sign_in(browser, hub, name, word) for name, word in hub.passwords.items()}
    for lab in labs.values():
        lab.page.wait_for_url("**/lab/tree/00_start.ipynb")
        lab.wait_for_app()
        lab.open()
        lab.open("06_trimming.ipynb")
        lab.run_all()
        assert lab.errors() == []
    first = next(iter(labs.values()))
    first.replace_cell("def keep_recent(", RIGHT_ANSWER)
    first.run_cell(CHECK)
    expect(first.output(CHECK)).to_contain_text("cases passed")
    first.save()
    return labs


def test_memory_per_student(students):
    for name in students:
        own = [p for p in psutil.process_iter(["username"]) if p.info["username"] == name]
        megabytes = [p.memory_full_info().pss // 2**20 for p in own]
        print(f"\n{name}: {sum(megabytes)} MB; server and kernels: {megabytes}")
        assert 0 < sum(megabytes) < 600


def test_only_the_class_signs_in_and_only_with_its_passwords(hub, browser):
    for name, password in (hub.outsider, (min(hub.passwords), "not the password")):
        page = sign_in(browser, hub, name, password).page
        expect(page.locator(".login_error")).to_contain_text("Invalid username or password")


def test_a_student_sees_no_answers_key_or_classmate_and_has_a_memory_cap(hub, students):
    (classmate, other), (_name, lab) = list(students.items())[:2]
    private = [
        hub.clone / "solutions/06_trimming.ipynb",
        hub.clone / ".env",
        hub.folder / "private/jupyterhub_cookie_secret",
        other.workspace / "06_trimming.ipynb",
    ]
    assert all(path.is_file() for path in private)
    lab.replace_cell(
        CHECK,
        f"import os, helpers  # mine\n"
        f"print([os.access(path, os.R_OK) for path in {list(map(str, private))}])\n"
        f"print(os.access(helpers.__file__, os.W_OK), 'OPENAI_API_KEY' in os.environ, 'end')\n"
        f"bytearray(3 * 2**30)",
    )
    expect(lab.output("# mine")).to_contain_text("[False, False, False, False]")
    expect(lab.output("# mine")).to_contain_text("False False end")
    assert lab.errors() == ["MemoryError: "]
    page = lab.page.context.request.get(f"{hub.address}/user/{classmate}/lab")
    assert page.status in (403, 404)
    assert not list((hub.folder / "env").glob("lib/*/site-packages/helpers/**/solutions"))


def test_a_student_takes_their_work_home(students):
    lab = next(iter(students.values()))
    with lab.page.expect_download() as download:
        lab.command("filebrowser:download-archive-current-folder")
    with zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())) as archive:
        [name] = [n for n in archive.namelist() if Path(n).parts[1:] == ("06_trimming.ipynb",)]
        assert b"tail = tail[1:]" in archive.read(name)


def test_the_teacher_grades_the_workspaces(hub, students):
    out = hub.folder / "private/marks"
    grade = ("grade", hub.folder / "homes", "--out", out, "--chapters", "06")
    run(hub.folder / "env/bin/msgcourse", *grade, cwd=hub.folder)
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        marks = {row["student"]: row["keep_recent"] for row in csv.DictReader(file)}
    assert [marks[name] for name in students] == ["1", "0", "0"]


def test_add_students_refuses_odd_names_and_other_people_s_accounts(hub):
    assert "Nobody was added" in run(hub.folder / "add-students", "Li Lei", expect=2)
    assert "someone else's" in run(hub.folder / "add-students", "nobody", expect=2)
