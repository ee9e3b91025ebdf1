import json
import shutil
from pathlib import Path

import pytest

from helpers.base.errors import CourseError
from helpers.workspace.commands import describe_update
from helpers.workspace.copies import Update, reset_chapters, update_copies
from helpers.workspace.state import STATE_FILE, find_workspace, preferred_language

CHAPTER = Path("06_trimming.ipynb")
OUTPUT = {"output_type": "stream", "name": "stdout", "text": "a reply that cost money"}
WORK = {
    "an answer": lambda book: book["cells"][1].update(source="return 42"),
    "a note": lambda book: book["cells"].append({**book["cells"][0], "id": "mine"}),
    "a deleted cell": lambda book: book["cells"].pop(),
    "an output": lambda book: book["cells"][1].update(outputs=[OUTPUT]),
    "a tag": lambda book: book["cells"][1]["metadata"].update(tags=["ask"]),
    "a pasted image": lambda book: book["cells"][0].update(attachments={"a.png": {}}),
}


def edit(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook)
    path.write_text(json.dumps(notebook, indent=4), encoding="utf-8", newline="\r\n")
    return path.read_bytes()


def test_first_start_copies_both_editions_and_no_scratch_notebook(release, workspace):
    notebooks = release("first") / "notebooks"
    shutil.copy(notebooks / CHAPTER, notebooks / "Untitled.ipynb")
    assert update_copies(workspace, "en") == Update([], [])
    names = ["00_start.ipynb", "06_trimming.ipynb", "glossary.md"]
    assert sorted(path.name for path in workspace.glob("[!.]*.*")) == names
    assert sorted(path.name for path in (workspace / "zh").iterdir()) == names


@pytest.mark.parametrize("work", WORK)
def test_an_update_leaves_work_alone_and_refreshes_the_rest(release, workspace, work):
    update_copies(workspace, "en")
    mine = edit(workspace / CHAPTER, WORK[work])
    assert update_copies(workspace, "en") == Update([], [])
    release("second")
    update = update_copies(workspace, "en")
    assert (update.held_back, len(update.refreshed)) == ([CHAPTER], 5)
    assert update_copies(workspace, "en") == Update([], [CHAPTER])
    assert (workspace / CHAPTER).read_bytes() == mine
    assert b"second" in (workspace / "zh" / CHAPTER).read_bytes()


def test_a_notebook_that_was_only_opened_and_saved_is_refreshed(release, workspace):
    def open_and_save(book):
        book["metadata"]["language_info"] = {"name": "python", "version": "3.13.1"}
        book["cells"][1].update(metadata={"trusted": True}, source="1\n2")

    update_copies(workspace, "en")
    edit(workspace / CHAPTER, open_and_save)
    release("second")
    assert CHAPTER in update_copies(workspace, "en").refreshed


@pytest.mark.parametrize(
    "content", [b"", b"{", b"[]", b'{"cells": [1]}', b"\xff\xfe\0", b"[" * 9999]
)
def test_a_damaged_notebook_is_kept(release, workspace, content):
    update_copies(workspace, "en")
    (workspace / CHAPTER).write_bytes(content)
    release("second")
    assert update_copies(workspace, "en").held_back == [CHAPTER]
    assert (workspace / CHAPTER).read_bytes() == content


@pytest.mark.parametrize("record", ["", "[]", '{"format": 1, "copies": 3}', '{"format": "x"}'])
def test_a_damaged_record_never_costs_work(workspace, record):
    update_copies(workspace, "en")
    mine = edit(workspace / CHAPTER, WORK["an answer"])
    (workspace / STATE_FILE).write_text(record, encoding="utf-8")
    assert update_copies(workspace, "en") == Update([], [CHAPTER])
    assert (workspace / CHAPTER).read_bytes() == mine


def test_a_record_from_a_later_release_is_refused(workspace):
    update_copies(workspace, "en")
    edit(workspace / STATE_FILE, lambda record: record.update(format=2))
    with pytest.raises(CourseError, match="newer release"):
        update_copies(workspace, "en")


def test_reset_keeps_every_earlier_version_and_ends_the_reminder(release, workspace):
    update_copies(workspace, "en")
    root, copy = release("second"), workspace / CHAPTER
    versions = []
    for work in ("an answer", "a note"):
        versions.append(edit(copy, WORK[work]))
        reset_chapters(workspace, ["6"], "en")
    assert [path.read_bytes() for path in sorted(workspace.glob("06*.old-*"))] == versions
    assert copy.read_bytes() == (root / "notebooks" / CHAPTER).read_bytes()
    assert reset_chapters(workspace, ["6"], "en") == {copy: None}
    edit(copy, WORK["an answer"])
    assert update_copies(workspace, "en").held_back == []


def test_the_reminder_gives_a_command_for_that_very_file(workspace):
    [line] = describe_update(Update([], ["zh" / CHAPTER]), workspace)
    assert line.endswith(f'python course.py reset 06_trimming --lang zh --dir "{workspace}"')


def test_unusable_folders_are_named(release, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CourseError, match="Cannot write in"):
        update_copies(tmp_path / "file/inside", "en")
    with pytest.raises(CourseError, match="originals"):
        update_copies(release("first") / "notebooks", "en")


def test_commands_find_the_workspace_they_are_run_in(workspace, tmp_path, monkeypatch):
    update_copies(workspace, "en")
    assert find_workspace() == tmp_path / "clone/workspace"
    assert find_workspace(Path("here")) == tmp_path / "here"
    monkeypatch.chdir(workspace / "zh")
    assert find_workspace() == workspace


@pytest.mark.parametrize(("system", "language"), [("zh_CN.UTF-8", "zh"), ("de_DE.UTF-8", "en")])
def test_the_language_is_the_system_s_until_one_is_chosen(workspace, monkeypatch, system, language):
    monkeypatch.setenv("LANG", system)
    assert preferred_language(workspace) == language
    other = "en" if language == "zh" else "zh"
    update_copies(workspace, other)
    assert preferred_language(workspace) == other
