"""Where the course's files are, in a clone or in an installed wheel, and where a learner's are."""

from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.language import _

PACKAGE = Path(__file__).resolve().parents[1]
STATE_FOLDER = ".msgcourse"


def course_root() -> Path:
    """The folder that holds notebooks/ and data/."""
    packaged = PACKAGE / "_course"
    return packaged if packaged.is_dir() else PACKAGE.parent


def clone_root(command: str) -> Path:
    """The root of the clone, for a command that needs the chapter sources."""
    root = course_root()
    if not (root / "solutions" / "source").is_dir():
        raise CourseError(
            _(
                "`{command}` needs a clone of the course, with its solutions/ folder.",
                command=command,
            )
        )
    return root


def edition(folder: Path, language: str) -> Path:
    """English files lie in the folder itself, other languages in a subfolder."""
    return folder if language == "en" else folder / language


def data_path(name: str) -> Path:
    """A file or folder under data/, wherever the notebook is."""
    data = course_root() / "data"
    path = data / name
    if not path.exists():
        raise FileNotFoundError(
            _(
                "There is no {name!r} in {folder}; its README.md lists the files.",
                name=name,
                folder=data,
            )
        )
    return path


def workspace_root() -> Path:
    """The learner's folder: the nearest one that holds course state, or else the notebook's own."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / STATE_FOLDER).is_dir():
            return folder
    return here.parent if here.name == "zh" else here
