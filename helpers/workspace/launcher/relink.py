"""Mend the paths that an environment stores. The launcher runs this inside it, as a script."""

import os
import sys
import sysconfig
from importlib.metadata import distributions, entry_points
from pathlib import Path


def link_course(root: Path) -> None:
    """Point to the clone by a relative path.

    Before 3.13, Python reads a .pth file in the system's encoding, which garbles an
    absolute path with Chinese in it on Windows.
    """
    packages = Path(sysconfig.get_path("purelib")).resolve()
    for course in distributions(name="langchain-messages-course", path=[str(packages)]):
        for file in course.files or ():
            if file.suffix == ".pth":
                (packages / file).write_text(os.path.relpath(root, packages), encoding="utf-8")


def follow_move(before: str) -> None:
    """After the clone was moved or copied, `pip`, `jupyter` and `activate` name the old place."""
    from distlib.scripts import ScriptMaker

    scripts = Path(sysconfig.get_path("scripts"))
    maker = ScriptMaker(None, str(scripts))
    maker.clobber, maker.variants = True, {""}
    maker.make_multiple([f"{e.name} = {e.value}" for e in entry_points(group="console_scripts")])
    for script in scripts.glob("activate*"):
        script.write_bytes(
            script.read_bytes().replace(os.fsencode(before), os.fsencode(sys.prefix))
        )


if __name__ == "__main__":
    link_course(Path(sys.argv[1]))
    if sys.argv[2] != sys.prefix:
        follow_move(sys.argv[2])
