"""build."""

from pathlib import Path
from typing import Annotated, Literal

import typer

commands = typer.Typer()


@commands.command()
def build(
    chapters: Annotated[
        list[str] | None, typer.Argument(help="Such as 05 06. Default: all.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Run nothing; fail if anything is stale.")
    ] = False,
    catalogs: Annotated[
        bool, typer.Option("--catalogs", help="Only add new text to the .po files.")
    ] = False,
    lang: Annotated[
        Literal["en", "zh"] | None, typer.Option(help="One edition only, while drafting.")
    ] = None,
    course: Annotated[Path | None, typer.Option(help="A folder of private chapters.")] = None,
) -> None:
    """Rebuild notebooks/ and solutions/ from the chapter sources."""
    from helpers.authoring import building

    root, wanted = building.course_folder(course), chapters or []
    if check:
        building.verify(root, wanted)
        print("The notebooks and translations are up to date.")
    elif catalogs:
        building.update_catalogs(root, wanted)
        print("Now translate the empty and fuzzy entries of the .po files.")
    else:
        for path in building.build(root, wanted, lang):
            print(f"Built {path.relative_to(root).as_posix()}", flush=True)
