"""`test`: lint, types, stale notebooks, pytest and nbval."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from helpers.base.language import LANGUAGES, _
from helpers.base.paths import clone_root, edition
from helpers.base.settings import UNATTENDED

# loadscope keeps a notebook's cells, or a module's tests, in one worker and in order.
PYTEST = ("pytest", "-q", "-n", "logical", "--maxprocesses", "4", "--dist", "loadscope")
NBVAL = {
    "solutions": ("--nbval", "--nbval-sanitize-with", "tests/nbval.cfg"),  # Outputs must match.
    "notebooks": ("--nbval-lax",),  # Cells must run.
}


@dataclass(frozen=True)
class Stage:
    name: str
    arguments: tuple[str, ...]  # for `python -m`
    background: bool = False


def nbval_arguments(root: Path, folder: str, languages: tuple[str, ...]) -> tuple[str, ...]:
    """One notebook per chapter source, and none of the scratch ones that may lie beside them."""
    sources = sorted((root / "solutions" / "source").glob("[0-9]*.py"))
    notebooks = [
        (edition(Path(folder), language) / f"{source.stem}.ipynb").as_posix()
        for language in languages
        for source in sources
    ]
    return (*PYTEST, *NBVAL[folder], "--nbval-current-env", *(notebooks or [folder]))


def stages(root: Path, everything: bool) -> list[Stage]:
    languages = LANGUAGES if everything else ("en",)
    slow = Stage("browser, install", (*PYTEST, "-m", "(browser or install) and not optin"))
    return [
        Stage("mypy", ("mypy",), background=True),  # It uses one core, for long.
        Stage("ruff check", ("ruff", "check", ".")),
        Stage("ruff format", ("ruff", "format", "--check", ".")),
        Stage("build --check", ("helpers.cli", "build", "--check")),
        Stage("pytest", (*PYTEST, "-m", "not (browser or install or optin)")),
        *(Stage(f"nbval {name}/", nbval_arguments(root, name, languages)) for name in NBVAL),
        *([slow] if everything else []),
    ]


def run_stage(stage: Stage, root: Path) -> tuple[bool, float, str]:
    """Whether it passed, its seconds, and any output that was held back."""
    began = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-m", *stage.arguments],
        cwd=root,
        env={**os.environ, **UNATTENDED, "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE if stage.background else None,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    return done.returncode == 0, time.monotonic() - began, done.stdout or ""


def run_stages(planned: list[Stage], root: Path) -> bool:
    """Run every stage, even after a failure, and sum up. True when all passed."""
    results = {}
    with ThreadPoolExecutor() as pool:
        running = {s: pool.submit(run_stage, s, root) for s in planned if s.background}
        for stage in sorted(planned, key=lambda stage: stage.background):
            print(f"\n== {stage.name}", flush=True)
            result = running[stage].result() if stage.background else run_stage(stage, root)
            passed, seconds, output = result
            print(output, end="")
            results[stage.name] = passed, seconds
    print()
    for name, (passed, seconds) in results.items():
        print(f"{'ok' if passed else 'FAIL':5} {name:18} {seconds:4.0f} s")
    failed = [name for name, (passed, _seconds) in results.items() if not passed]
    print(_("Failed: {names}", names=", ".join(failed)) if failed else _("All checks passed."))
    return not failed


def run_tests(everything: bool) -> bool:
    root = clone_root("test")
    return run_stages(stages(root, everything), root)
