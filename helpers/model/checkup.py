"""`doctor`'s look at the chosen provider: three small requests, and a remedy for each failure."""

from collections.abc import Iterator
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.settings import offline_forced
from helpers.model.choice import SWITCH, chosen_provider, env_folders, find_env_file

Finding = tuple[bool, str]

_MISNAMED = (".env.txt", "env.txt", "env")


def check_provider(folder: Path | None = None) -> Iterator[Finding]:
    """Whether each part of the set-up works, as a notebook in `folder` would find it."""
    folder = (folder or Path("workspace")).resolve()
    elsewhere = Path.cwd() not in env_folders(folder)
    if elsewhere and any(Path(name).is_file() for name in (".env", *_MISNAMED)):
        folder = None  # Run in another notebook folder, it is asked about that folder's file.
    try:
        env = find_env_file(folder)
        choice = chosen_provider(env)
    except CourseError as mistake:
        yield False, str(mistake)
        return
    if choice is None:
        yield from _unread_files(folder, found=env is not None)
    if env is None or choice is None or offline_forced():
        yield True, _("Lessons use the offline model. To use a real one, see .env.example.")
        return
    yield (
        True,
        _("{path} chooses {model} at {host}.", path=env.path, model=choice.model, host=choice.host),
    )
    from helpers.model.probes import probe  # LangChain is slow to import.

    yield from probe(choice)


def _unread_files(start: Path | None, found: bool) -> Iterator[Finding]:
    for folder in env_folders(start):
        for path in (folder / name for name in _MISNAMED):
            if path.is_file():
                yield (
                    False,
                    _(
                        "{path} is not read: the name must be exactly .env. Rename it (Windows "
                        "hides the .txt until you turn on View > File name extensions).",
                        path=path,
                    ),
                )
        if not found and (folder / ".env").is_file():
            yield (
                True,
                _(
                    "{path} is not used: it cannot be read, or has no {name} line.",
                    path=folder / ".env",
                    name=SWITCH,
                ),
            )
