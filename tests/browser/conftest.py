import pytest

from tests.browser.lab import open_course


@pytest.fixture
def lab(tmp_path):
    """JupyterLab on a new workspace, in English. `lab.set_language("zh")` switches the menus."""
    with open_course(tmp_path / "my course 课程") as opened:
        yield opened
    assert opened.outside_requests == []
