"""The shape of the package."""

import ast
import re
import subprocess
import sys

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


def test_the_launcher_needs_only_the_standard_library():
    code = "import helpers.workspace.launcher.main"
    assert subprocess.run([sys.executable, "-S", "-c", code], cwd=PACKAGE.parent).returncode == 0
