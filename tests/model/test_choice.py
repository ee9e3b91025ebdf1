import os
import shutil
import sys
from types import SimpleNamespace

import pytest
from langsmith.utils import tracing_is_enabled

from helpers import get_model
from helpers.base.errors import CourseError
from helpers.base.paths import course_root
from helpers.base.settings import forced_offline
from helpers.model import clients
from helpers.model.choice import BASE_URLS, Choice, chosen_provider, find_env_file
from tests.model.support import KEY

DEEPSEEK = f"MSGCOURSE_PROVIDER=deepseek\nDEEPSEEK_API_KEY={KEY}\nDEEPSEEK_MODEL=flash\n"
CHOSEN = Choice("deepseek", "flash", BASE_URLS["deepseek"], KEY)


def chosen():
    return chosen_provider(find_env_file())


@pytest.mark.parametrize("folder", [".", "workspace", "workspace/zh", "notebooks/zh", "../mine/zh"])
def test_the_clones_env_is_found_from_any_notebook_folder(clone, monkeypatch, folder):
    (clone / ".env").write_text(DEEPSEEK, encoding="utf-8")
    (clone / folder).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(folder)
    assert chosen() == CHOSEN


def test_a_workspaces_own_env_comes_first(clone, monkeypatch):
    (clone / ".env").write_text("MSGCOURSE_PROVIDER=offline", encoding="utf-8")
    (clone / "workspace/.env").write_text(DEEPSEEK, encoding="utf-8")
    (clone / "workspace/zh").mkdir()
    monkeypatch.chdir("workspace/zh")
    assert chosen() == CHOSEN


def test_stray_keys_and_other_projects_files_switch_nothing_on(clone, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("MSGCOURSE_PROVIDER", "openai")
    (clone / ".env").write_text(f"OPENAI_API_KEY={KEY}\nOPENAI_MODEL=m", encoding="utf-8")
    (clone.parent / ".env").write_text(DEEPSEEK, encoding="utf-8")
    assert chosen() is None


def test_one_providers_key_never_serves_another(clone, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    text = DEEPSEEK + "MSGCOURSE_PROVIDER=ollama\nOLLAMA_MODEL=m\nCUSTOM_BASE_URL=http://localhost"
    (clone / ".env").write_text(text, encoding="utf-8")
    assert chosen() == Choice("ollama", "m", BASE_URLS["ollama"], "")


def test_the_example_is_offline_and_has_a_line_for_every_provider(clone):
    shutil.copy(course_root() / ".env.example", clone / ".env")
    assert chosen() is None
    assert {f"{name.upper()}_MODEL" for name in BASE_URLS} <= find_env_file().values.keys()


def test_a_file_as_notepad_saves_it(clone):
    text = f'MSGCOURSE_PROVIDER = DeepSeek\r\nDEEPSEEK_API_KEY=" {KEY}"\r\n'
    text += "DEEPSEEK_MODEL=flash # 快\r\n"
    (clone / ".env").write_bytes(text.encode("utf-8-sig"))
    assert chosen() == CHOSEN
    (clone / ".env").write_bytes(text.encode("utf-16"))
    with pytest.raises(CourseError, match="UTF-8"):
        chosen()


@pytest.mark.parametrize(
    "line",
    [
        f"MSGCOURSE_PROVIDER={KEY}",
        "DEEPSEEK_API_KEY=",
        f"DEEPSEEK_API_KEY=“{KEY}”",
        "DEEPSEEK_MODEL=",
        f"DEEPSEEK_MODEL={KEY}",
        f"DEEPSEEK_BASE_URL={KEY}",
        f"DEEPSEEK_BASE_URL=http://me:{KEY}@localhost/v1",
        f"DEEPSEEK_BASE_URL=http://localhost/v1?key={KEY}",
    ],
)
def test_a_mistake_names_its_setting_and_quotes_no_value(clone, line):
    (clone / ".env").write_text(DEEPSEEK + line, encoding="utf-8")
    with pytest.raises(CourseError, match=line.partition("=")[0]) as caught:
        chosen()
    assert KEY not in str(caught.value)
    with forced_offline():
        assert get_model().model_name == "offline-model"


def test_a_notebook_is_told_once_which_model_answers(choose, capsys, monkeypatch):
    def printed():
        get_model()
        return capsys.readouterr().out

    monkeypatch.setattr(clients, "_announced", "")
    assert printed() == ""
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=object))
    assert "offline model" in printed() and printed() == ""
    choose()
    assert "some-model at 127.0.0.1" in printed()
    with forced_offline():
        assert printed() == ""
    assert printed() == ""


def test_tracing_chosen_in_env_pauses_during_a_check(clone, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    (clone / ".env").write_text("MSGCOURSE_PROVIDER=\nLANGSMITH_TRACING=true", encoding="utf-8")
    get_model()
    assert tracing_is_enabled()
    with forced_offline():
        assert not tracing_is_enabled()
