import nbformat
import pytest

from helpers.base import outline, paths


def write_lesson(path, text):
    about = {
        "chapter": path.stem,
        "exercises": [],
        "written": [],
        "titles": {"en": "T", "zh": "题"},
    }
    cells = [nbformat.v4.new_markdown_cell(text, id="a"), nbformat.v4.new_code_cell("1\n2", id="b")]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"msgcourse": about}), path)


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A two-chapter clone in place of the real one. Call it to publish another version."""
    root = tmp_path / "clone"

    def publish(text):
        for folder in (root / "notebooks", root / "notebooks/zh"):
            for name in ("00_start", "06_trimming"):
                write_lesson(folder / f"{name}.ipynb", text)
            (folder / "glossary.md").write_text(text, encoding="utf-8")
        (root / "course.py").touch()
        (root / "data").mkdir(exist_ok=True)
        outline.read_chapters.cache_clear()
        return root

    monkeypatch.setattr(paths, "PACKAGE", root / "helpers")
    monkeypatch.chdir(tmp_path)
    for name in ("MSGCOURSE_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    publish("first")
    return publish


@pytest.fixture
def workspace(release, tmp_path):
    return tmp_path / "my work 作业"
