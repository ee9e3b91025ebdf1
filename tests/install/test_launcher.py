"""course.py with real venv and pip, on a project small enough to install many times."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from helpers.base.errors import CourseError
from helpers.base.paths import course_root
from helpers.workspace.launcher.environment import Environment, read_pins
from helpers.workspace.launcher.steps import Steps
from tests.install.support import run

pytestmark = pytest.mark.install

BACKEND = re.compile(r"(distlib|editables|hatchling|packaging|pathspec|pluggy|tomlkit|trove-\w+)==")
PROJECT = """
build-system = { requires = ["hatchling"], build-backend = "hatchling.build" }
project = { name = "langchain-messages-course", version = "1" }
tool.hatch.build.targets.wheel.packages = ["helpers"]
"""
COMMAND = """
import json, os, sys
print(json.dumps({"cwd": os.getcwd(), "arguments": sys.argv[1:], "file": __file__}))
sys.exit(7 if "fail" in sys.argv else 0)
"""
SETTING_UP = "Setting up the course"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    root = tmp_path_factory.mktemp("template")
    shutil.copy(course_root() / "course.py", root)
    for package in ("base", "workspace"):
        shutil.copytree(course_root() / "helpers" / package, root / "helpers" / package)
    pins = [pin for pin in read_pins(course_root()) if BACKEND.match(pin)]
    files = {
        "helpers/__init__.py": "",
        "helpers/cli.py": COMMAND,
        "pyproject.toml": PROJECT,
        "requirements.txt": "\n".join([*pins, "-e .\n"]),
    }
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    run(sys.executable, "-m", "pip", "download", "--no-deps", "-d", root / "wheels", "pip", *pins)
    return root


@pytest.fixture
def clone(template, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    return shutil.copytree(template, tmp_path / "my 课程 (1)")


def launch(clone, *arguments, **options):
    return run(sys.executable, clone / "course.py", *arguments, **options)


def begin(clone):
    return subprocess.Popen(
        [sys.executable, clone / "course.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
    )


def handed_over(output):
    return json.loads(output.splitlines()[-1])


def test_it_installs_once_and_hands_over_folder_arguments_and_exit_code(clone, tmp_path):
    (tmp_path / "helpers.py").write_text("raise SystemExit('the wrong one')", encoding="utf-8")
    assert SETTING_UP in launch(clone)
    again = launch(clone, "fail", "a b/作业.json", cwd=tmp_path, expect=7)
    assert json.loads(again)["arguments"] == ["fail", "a b/作业.json"]
    assert json.loads(again)["cwd"] == str(tmp_path)
    assert all(path.read_bytes().isascii() for path in clone.glob(".venv/**/*course*.pth"))


def test_a_moved_clone_mends_itself_with_nothing_to_download(clone):
    launch(clone)
    shutil.rmtree(clone / "wheels")
    moved = clone.rename(clone.with_name("renamed 新"))
    assert handed_over(launch(moved))["file"] == str(moved / "helpers/cli.py")
    pip = Environment(moved, moved / ".venv").python.with_name("pip")
    assert str(moved) in run(pip, "--version")


def test_a_failed_install_says_why_and_the_next_run_recovers(clone):
    requirements = clone / "requirements.txt"
    sound = requirements.read_bytes()
    launch(clone)
    requirements.write_bytes(sound + b"absent-package==1.0\n")
    output = launch(clone, expect=2)
    assert all(text in output for text in ("absent-package", "Set-up failed", "安装失败"))
    assert "Traceback" not in output
    requirements.write_bytes(sound)
    assert handed_over(launch(clone))["arguments"] == []


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_install_cut_short_is_made_again(clone, how):
    with begin(clone) as launcher:
        while not any(
            clone.glob(".venv/lib/*/site-packages/distlib")
        ):  # The first pin is going in.
            assert launcher.poll() is None
            time.sleep(0.01)
        os.killpg(launcher.pid, getattr(signal, how))
        output = launcher.communicate()[0]
    assert "Traceback" not in output
    assert ("Set-up was stopped" in output) == (how == "SIGINT")
    (clone / ".venv/half-written").touch()
    assert handed_over(launch(clone))["arguments"] == []
    assert not (clone / ".venv/half-written").exists()


def test_two_launchers_at_once_install_once(clone):
    outputs = [launcher.communicate()[0] for launcher in [begin(clone), begin(clone)]]
    assert [handed_over(output)["arguments"] for output in outputs] == [[], []]
    assert "".join(outputs).count(SETTING_UP) == 1


def test_without_ensurepip_it_takes_pip_from_wheels_or_says_what_to_install(clone, monkeypatch):
    attempt = Steps.attempt

    def as_on_debian(steps, label, command, packages=0):
        return "ensurepip" not in command and attempt(steps, label, command, packages)

    monkeypatch.setattr(Steps, "attempt", as_on_debian)
    environment = Environment(clone, clone / ".venv")
    (clone / "wheels").rename(clone / "aside")
    with pytest.raises(CourseError, match=r"apt install python3\.\d+-venv"):
        environment.prepare()
    (clone / "aside").rename(clone / "wheels")
    environment.prepare()
    assert environment.is_ready()
    environment.python.unlink()  # As when the Python underneath is removed.
    environment.prepare()
    assert environment.is_ready()
