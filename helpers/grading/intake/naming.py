"""What the name of a file or folder says about whose it is."""

import re
import unicodedata
from dataclasses import dataclass

_SUFFIX = re.compile(r"(\.(ipynb|py|zip|json|txt|pdf|docx?|html?|rar|7z))+$", re.I)
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(file|onlinetext)(_.*)?", re.S)
_CANVAS = re.compile(r"(?P<name>[^\s_]+)(?P<late>_LATE)?_(?P<id>\d+)_(?P<order>\d+)_.+", re.S)
_ID = r"(?P<id>[A-Za-z]{0,4}\d{5,}[A-Za-z\d]{0,8})"
_NUMBERED = re.compile(_ID + r"[-_ ]+(?P<name>[^\W\d_].*?)( ?\(\d+\)|[-_ ]\d.*)?", re.S)
_DATE = re.compile(r"20[2-9]\d_?(0[1-9]|1[0-2])[0-3]\d_\d*")
_BACKUP = re.compile(r"\.old-(\d+)\.ipynb$")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*#%\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)


@dataclass(frozen=True)
class Owner:
    # "canvas" and "moodle" (the site's own ids), "number" (学号-姓名), "typed" (into submit),
    # "folder" or "file".
    source: str
    name: str
    id: str = ""
    order: int = 0  # Canvas numbers uploads as they arrive
    late: bool = False


def site_owner(name: str) -> Owner | None:
    if found := _MOODLE.fullmatch(name):
        return Owner("moodle", found["name"], found["id"])
    if (found := _CANVAS.fullmatch(name)) and not _is_dated(found):
        return Owner(
            "canvas", found["name"], found["id"], int(found["order"][:30]), bool(found["late"])
        )
    if found := _NUMBERED.fullmatch(stem(name)):
        return Owner("number", found["name"], found["id"])
    return None


def _is_dated(found: re.Match[str]) -> bool:
    """`hw_2027_1015_alice.ipynb` and `hw_2027_01_bob.ipynb` only look like Canvas."""
    numbers = f"{found['id']}_{found['order']}"
    return found["order"].startswith("0") or bool(_DATE.fullmatch(f"{numbers}_"))


def stem(name: str) -> str:
    return _SUFFIX.sub("", name) or name


def backup_number(name: str) -> int:
    """`reset` keeps the old notebook as NAME.old-N.ipynb. Any other file gives 0."""
    found = _BACKUP.search(name)
    return int(found[1][:9]) if found else 0


def name_key(name: str) -> str:
    """Equal for one name with other capitals, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def file_name(text: str) -> str:
    """A name that every system can store, whatever a student called themselves."""
    safe = _UNSAFE.sub("_", text).encode()[:150].decode(errors="ignore").strip(" .")
    return f"_{safe}" if not safe or _DEVICE.fullmatch(safe) else safe


def submission_name(name: str, student_id: str) -> str:
    return file_name(f"{student_id}-{name}")
