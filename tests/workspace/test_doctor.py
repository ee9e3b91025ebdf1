import shutil

import pytest

from helpers.workspace import doctor


def test_a_sound_install_passes_and_names_the_model(workspace, capsys):
    assert doctor.examine(workspace)
    assert "offline" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("requirement", "complaint"),
    [("absent-package", "absent-package is not installed"), ("typer>=999", "needs typer>=999")],
)
def test_a_wrong_package_is_named(workspace, monkeypatch, capsys, requirement, complaint):
    monkeypatch.setattr(doctor.metadata, "requires", lambda name: [requirement])
    assert not doctor.examine(workspace)
    report = capsys.readouterr().out
    assert complaint in report
    assert "Delete the .venv folder" in report


def test_a_package_that_does_not_load_is_named(workspace, monkeypatch, capsys):
    monkeypatch.setattr(doctor, "MODULES", ["pandas.absent"])
    assert not doctor.examine(workspace)
    assert "pandas.absent does not load" in capsys.readouterr().out


def test_missing_lessons_and_a_shadowing_file_are_named(release, workspace, capsys):
    shutil.rmtree(release("first") / "notebooks")
    workspace.mkdir()
    (workspace / "helpers.py").touch()
    assert not doctor.examine(workspace)
    report = capsys.readouterr().out
    assert "missing or damaged" in report
    assert "helpers.py hides the library" in report
