"""Where the learner's workspace is, and what the course remembers about it."""

import json
import locale
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import LANGUAGES, _
from helpers.base.paths import STATE_FOLDER, course_root

FORMAT = 1
STATE_FILE = Path(STATE_FOLDER, "workspace.json")


@dataclass(frozen=True)
class State:
    language: str | None = None
    # By path in the workspace: the fingerprint of the file as it was handed out.
    copies: dict[str, str] = field(default_factory=dict)


def has_launcher() -> bool:
    return (course_root() / "course.py").is_file()


def command_line(arguments: str) -> str:
    """A command as this user would type it."""
    return f"{'python course.py' if has_launcher() else 'msgcourse'} {arguments}"


def find_workspace(chosen: Path | None = None) -> Path:
    """The chosen folder, else the workspace we stand in, else the usual workspace/."""
    if chosen:
        return chosen.expanduser().resolve()
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / STATE_FILE).is_file():
            return folder
    return (course_root() if has_launcher() else here) / "workspace"


def read_state(workspace: Path) -> State:
    """A lost or damaged record is harmless: without one, no file is ever replaced."""
    try:
        saved = json.loads((workspace / STATE_FILE).read_bytes())
        too_new = saved["format"] > FORMAT
        language = saved.get("language")
        state = State(language if language in LANGUAGES else None, dict(saved.get("copies", {})))
    except (OSError, ValueError, KeyError, TypeError):
        return State()
    if too_new:
        raise CourseError(
            _(
                "{folder} was made by a newer release of the course. Update this one.",
                folder=workspace,
            )
        )
    return state


def write_state(workspace: Path, state: State) -> None:
    text = json.dumps({"format": FORMAT, **asdict(state)}, indent=1)
    write_whole(workspace / STATE_FILE, text.encode())


def preferred_language(workspace: Path) -> str:
    """MSGCOURSE_LANG, else the language last used in this workspace, else the system's."""
    names = (
        os.environ.get("MSGCOURSE_LANG"),
        read_state(workspace).language,
        *(os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")),
        locale.setlocale(locale.LC_CTYPE),  # Windows: "Chinese (Simplified)_China.936"
    )
    name = next(filter(None, names), "en")
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"
