"""`doctor`: checks the install and the chosen provider, and says how to mend what is wrong."""

import os
import platform
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement

from helpers.base.language import _
from helpers.base.outline import chapters
from helpers.base.paths import course_root
from helpers.workspace.state import has_launcher

Finding = tuple[bool, str]

DISTRIBUTION = "langchain-messages-course"
# The versions of these decide what the lessons print.
TAUGHT = ("langchain", "langchain-core", "langchain-openai", "langgraph")
# Importing these loads the compiled parts, which is where a damaged install shows.
MODULES = ("langchain_openai", "langchain.agents", "jupyterlab", "ipykernel.kernelapp", "pandas")


def reinstall_advice() -> str:
    if has_launcher():
        return _("Delete the .venv folder and run `python course.py` again. Your work is kept.")
    return _("Install the course again in a new virtual environment. Your work is kept.")


def check_packages() -> Iterator[Finding]:
    faults = []
    for needed in map(Requirement, metadata.requires(DISTRIBUTION) or ()):
        if needed.marker and not needed.marker.evaluate({"extra": ""}):
            continue
        try:
            version = metadata.version(needed.name)
        except metadata.PackageNotFoundError:
            faults.append(_("{name} is not installed.", name=needed.name))
            continue
        if not needed.specifier.contains(version, prereleases=True):
            faults.append(
                _("The course needs {needed}, but found {version}.", needed=needed, version=version)
            )
    for module in () if faults else MODULES:
        try:
            import_module(module)
        except Exception as error:
            faults.append(_("{name} does not load: {cause}", name=module, cause=repr(error)))
    if faults:
        yield False, "\n      ".join([*faults, reinstall_advice()])
    else:
        yield True, ", ".join(f"{name} {metadata.version(name)}" for name in TAUGHT)


def check_lessons() -> Iterator[Finding]:
    try:
        found = chapters()
    except (ValueError, KeyError):
        found = ()
    if found and (course_root() / "data").is_dir():
        yield True, _("Chapters: {count}, in {folder}", count=len(found), folder=course_root())
    else:
        text = _(
            "notebooks/ or data/ in {folder} is missing or damaged. Get the course again.",
            folder=course_root(),
        )
        yield False, text


def check_workspace(workspace: Path) -> Iterator[Finding]:
    nearest = next(folder for folder in (workspace, *workspace.parents) if folder.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        yield True, _("Workspace: {folder}", folder=workspace)
    else:
        yield False, _("Cannot write in {folder}. Choose another with --dir.", folder=workspace)
    # A notebook's folder comes first on its import path.
    taken = {"helpers", "langchain", "langchain_core", "openai", *sys.stdlib_module_names}
    for script in sorted([*workspace.glob("*.py"), *workspace.glob("zh/*.py")]):
        if script.stem in taken:
            yield False, _("{path} hides the library of the same name. Rename it.", path=script)


def findings(workspace: Path) -> Iterator[Finding]:
    yield True, f"Python {platform.python_version()}: {sys.executable}"
    packages = list(check_packages())
    yield from packages
    yield from check_lessons()
    yield from check_workspace(workspace)
    if all(ok for ok, _line in packages):
        from helpers.model.checkup import check_provider

        yield from check_provider(workspace)


def examine(workspace: Path) -> bool:
    """Print each finding as it comes. True when all is well."""
    healthy = True
    for ok, line in findings(workspace):
        print("ok   " if ok else "FAIL ", line, flush=True)
        healthy &= ok
    print(_("Everything works.") if healthy else _("Mend the lines marked FAIL, then try again."))
    return healthy
