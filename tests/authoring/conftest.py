import sys

import pytest

from tests.authoring.classroom import copy_of_example
from tests.install.support import run


@pytest.fixture(scope="session")
def private(tmp_path_factory):
    """The example chapter, copied out of the clone and built, as its README says."""
    folder = copy_of_example(tmp_path_factory.mktemp("teacher") / "my course")
    run(sys.executable, "-m", "helpers.cli", "build", "--course", folder)
    return folder


@pytest.fixture
def msgcourse(monkeypatch, capsys):
    """Runs a command in this process, and returns what it printed."""
    from helpers.cli import main

    def command(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["msgcourse", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = "".join(capsys.readouterr())
        assert ending.value.code == expect, printed
        return printed

    return command
