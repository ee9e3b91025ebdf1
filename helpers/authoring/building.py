"""`build`: writes notebooks/ and solutions/ from the chapter sources, or says which are stale."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat

from helpers.authoring import catalogs
from helpers.authoring.editions import Edition, to_bytes
from helpers.authoring.execution import execute
from helpers.authoring.source import Source, read_source, source_paths
from helpers.authoring.translation import texts
from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import LANGUAGES, PACKAGE_CATALOG
from helpers.base.outline import pick_names, read_chapters
from helpers.base.paths import PACKAGE, clone_root, course_root, edition


def course_folder(private_course: Path | None) -> Path:
    root = private_course.resolve() if private_course else clone_root("build")
    if not source_paths(root):
        raise CourseError(
            f"There is no chapter source, NN_name.py, in {root / 'solutions' / 'source'}."
        )
    return root


def build(root: Path, wanted: Sequence[str] = (), language: str | None = None) -> Iterator[Path]:
    """Write the notebooks of the `wanted` chapters, or of all; yield each solution when done."""
    sources = _sources(root, wanted)
    _refuse(_clashes(root, sources))
    if language != "en":
        _refuse(_translation_problems(root, sources))
    editions = [e for s in sources for e in _editions(root, s) if language in (None, e.language)]
    # Student notebooks come first: `check` and `progress` read the outline from them.
    for each in editions:
        write_whole(_target(root, "notebooks", each), to_bytes(each.notebook(solved=False)))
    unrun = [each.notebook(solved=True) for each in editions]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda notebook: execute(notebook, root), unrun)
        for each, notebook in zip(editions, runs, strict=True):
            write_whole(_target(root, "solutions", each), to_bytes(notebook))
            yield _target(root, "solutions", each)


def verify(root: Path, wanted: Sequence[str] = ()) -> None:
    """Fail unless notebooks and translations match their sources. Nothing is executed."""
    sources = _sources(root, wanted)
    problems = _clashes(root, sources) + _translation_problems(root, sources)
    expected = set()
    for each in (e for source in sources for e in _editions(root, source)):
        for folder in ("notebooks", "solutions"):
            path = _target(root, folder, each)
            expected.add(path)
            if not _is_current(path, each, solved=folder == "solutions"):
                problems.append(f"{path.relative_to(root).as_posix()} is stale: run `build`.")
    if not wanted:
        built = {
            p
            for f in ("notebooks", "solutions")
            for code in LANGUAGES
            for p in edition(root / f, code).glob("[0-9][0-9]_*.ipynb")
        }
        problems += [
            f"{p.relative_to(root).as_posix()} has no source." for p in sorted(built - expected)
        ]
        if root == course_root():
            problems += catalogs.catalog_problems(PACKAGE_CATALOG, _package_texts())
    _refuse(problems)


def update_catalogs(root: Path, wanted: Sequence[str] = ()) -> None:
    for source in _sources(root, wanted):
        catalogs.update_catalog(catalogs.chapter_catalog(source.path), texts(source))
    if root == course_root() and not wanted:
        catalogs.update_catalog(PACKAGE_CATALOG, _package_texts())


def _package_texts() -> list[str]:
    return catalogs.code_texts(sorted(PACKAGE.rglob("*.py")))


def _sources(root: Path, wanted: Sequence[str]) -> list[Source]:
    paths = {path.stem: path for path in source_paths(root)}
    return [read_source(paths[name]) for name in pick_names(wanted or paths, list(paths))]


def _is_translated(root: Path, source: Source) -> bool:
    """A private chapter may have one edition only."""
    return root == course_root() or catalogs.chapter_catalog(source.path).exists()


def _editions(root: Path, source: Source) -> list[Edition]:
    by_language: dict[str, dict[str, str]] = {"en": {}}
    if _is_translated(root, source):
        by_language["zh"] = catalogs.translations(catalogs.chapter_catalog(source.path))
    return [Edition(source, by_language, language) for language in by_language]


def _target(root: Path, folder: str, each: Edition) -> Path:
    return edition(root / folder, each.language) / f"{each.source.name}.ipynb"


def _translation_problems(root: Path, sources: list[Source]) -> list[str]:
    return [
        problem
        for source in sources
        if _is_translated(root, source)
        for problem in catalogs.catalog_problems(
            catalogs.chapter_catalog(source.path), texts(source)
        )
    ]


def _clashes(root: Path, sources: list[Source]) -> list[str]:
    """A function's name identifies its exercise, and a number its chapter, across the course."""
    built = {(c.root, c.name): list(c.exercises) for c in read_chapters(course_root())}
    exercises = built | {(root, source.name): source.exercises() for source in sources}
    names = Counter(name for listed in exercises.values() for name in listed)
    names.update(f"{chapter[:2]}_…" for _root, chapter in exercises)
    return [
        f"The name {name} is used twice in the course."
        for name, count in names.items()
        if count > 1
    ]


def _is_current(path: Path, each: Edition, *, solved: bool) -> bool:
    if not path.exists():
        return False
    saved = nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    if solved:
        for cell in (cell for cell in saved.cells if cell.cell_type == "code"):
            if cell.execution_count is None:
                return False
            cell.update(execution_count=None, outputs=[])
    return bool(saved == each.notebook(solved=solved))


def _refuse(problems: list[str]) -> None:
    if problems:
        raise CourseError("\n".join(problems))
