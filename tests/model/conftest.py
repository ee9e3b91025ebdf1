from threading import Thread

import pytest

from helpers.model import choice
from helpers.model.tracing import set_tracing
from tests.model.support import KEY, Remote


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """An empty clone as the current folder, where .env is honoured."""
    root = tmp_path / "课程 clone"
    (root / "workspace" / ".msgcourse").mkdir(parents=True)
    monkeypatch.setattr(choice, "course_root", lambda: root)
    monkeypatch.delenv("MSGCOURSE_OFFLINE", raising=False)
    monkeypatch.chdir(root)
    yield root
    set_tracing(None)


@pytest.fixture
def remote():
    with Remote() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def choose(clone, remote):
    """Writes a .env that points a provider at the stand-in."""

    def write(provider="custom", **changes):
        settings = {"API_KEY": KEY, "MODEL": "some-model", "BASE_URL": remote.url} | changes
        lines = [f"{provider.upper()}_{name}={value}" for name, value in settings.items()]
        text = "\n".join([f"MSGCOURSE_PROVIDER={provider}", *lines, ""])
        (clone / ".env").write_text(text, encoding="utf-8")

    return write
