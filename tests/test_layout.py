"""The shape of the package."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import helpers
from helpers.base.paths import PACKAGE

ORDER = [
    "base",
    "history",
    "model",
    "views",
    "exercises",
    "grading",
    "authoring",
    "workspace",
    "cli",
]
MODULES = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE]


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    for path in MODULES:
        allowed = ORDER[: ORDER.index(path.relative_to(PACKAGE).parts[0]) + 1]
        for name in imported(path):
            if found := re.match(r"helpers\.(\w+)", name):
                assert found[1] in allowed, f"{path} imports {name}"


def test_every_exported_name_loads_and_no_module_shares_one():
    assert all(callable(getattr(helpers, name)) for name in helpers.__all__)
    assert not {path.stem for path in MODULES} & set(helpers.__all__)


# Run as programs or loaded by name, so no import shows them.
NOT_IMPORTED = {"httptools", "ipykernel", "jupyterlab-language-pack-zh-cn", "nbval"}


def test_the_declared_dependencies_are_the_imported_ones():
    root = PACKAGE.parent
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    files = [*MODULES, *(root / "solutions" / "source").glob("*.py")]
    tops = {name.partition(".")[0] for path in files for name in imported(path)}
    homes = packages_distributions()
    used = {
        top: set(map(canonicalize_name, homes[top]))
        for top in tops - sys.stdlib_module_names - {"helpers"}
    }
    assert declared - set().union(*used.values()) == NOT_IMPORTED
    available = declared | set(project["optional-dependencies"]["launcher"])
    assert [top for top, names in used.items() if not names & available] == []
