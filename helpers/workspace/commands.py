"""`start` and `reset`: what they do, and what they tell the learner."""

from collections.abc import Sequence
from pathlib import Path

from helpers.base.language import _, set_language
from helpers.workspace.copies import Update, first_chapter, reset_chapters, update_copies
from helpers.workspace.lab import run_lab
from helpers.workspace.state import command_line, find_workspace, preferred_language


def locate(folder: Path | None, language: str | None) -> tuple[Path, str]:
    """Settle the workspace and the language, and speak that language from here on."""
    workspace = find_workspace(folder)
    language = language or preferred_language(workspace)
    set_language(language)
    return workspace, language


def start(folder: Path | None, language: str | None, port: int, browser: bool) -> None:
    workspace, language = locate(folder, language)
    notebook = first_chapter(language)
    update = update_copies(workspace, language)
    print(_("Your notebooks are in {folder}", folder=workspace))
    for line in describe_update(update, workspace):
        print(line)
    run_lab(workspace, notebook, language, port, browser)


def describe_update(update: Update, workspace: Path) -> list[str]:
    lines = []
    if update.refreshed:
        names = ", ".join(place.as_posix() for place in update.refreshed)
        lines.append(_("Updated to the course's new version: {names}", names=names))
    for place in update.held_back:
        if place.suffix == ".ipynb":
            arguments = f"reset {place.stem} --lang {place.parent.name or 'en'}"
            if workspace != find_workspace():
                arguments += f' --dir "{workspace}"'
            mend = _("To get it, with yours kept beside it: {run}", run=command_line(arguments))
        else:
            mend = _("To get it, rename your copy and start again.")
        news = _(
            "{name} holds your work and stays as it is, but the course has a new version.",
            name=place.as_posix(),
        )
        lines.append(f"{news}\n  {mend}")
    return lines


def reset(wanted: Sequence[str], folder: Path | None, language: str | None) -> None:
    workspace, language = locate(folder, language)
    for fresh, old in reset_chapters(workspace, wanted, language).items():
        print(_("Fresh copy: {path}", path=fresh))
        if old:
            print(_("Your earlier work: {path}", path=old))
    print(_("If it is open in JupyterLab, choose File > Reload Notebook from Disk."))
