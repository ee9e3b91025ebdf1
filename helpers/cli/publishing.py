"""handout and slides."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from helpers.base.errors import CourseError
from helpers.cli.grading import PrivateCourse, listed_chapters

commands = typer.Typer()

Chapters = Annotated[str, typer.Option(help="Such as 05,06. [default: all]")]


@commands.command()
def handout(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    chapters: Chapters = "",
    course: PrivateCourse = None,
    gradescope: Annotated[
        bool, typer.Option("--gradescope", help="Also write OUT-autograder.zip, beside the folder.")
    ] = False,
    points: Annotated[
        Path | None, typer.Option(help="For Gradescope: a TOML file of points per exercise.")
    ] = None,
    no_sandbox: Annotated[
        bool,
        typer.Option("--no-sandbox", help="For Gradescope: grade even where there is no sandbox."),
    ] = False,
) -> None:
    """Write a copy of the course for students, with no answers."""
    from helpers.authoring.gradescope import Autograder
    from helpers.authoring.handouts import write_handout
    from helpers.base.language import _
    from helpers.workspace.commands import locate

    locate(None, None)
    if (points or no_sandbox) and not gradescope:
        raise CourseError(_("--points and --no-sandbox go with --gradescope."))
    autograder = Autograder(points, require_sandbox=not no_sandbox) if gradescope else None
    for line in write_handout(out, listed_chapters(chapters), course, autograder):
        print(line)


@commands.command()
def slides(
    out: Annotated[Path, typer.Option(help="The folder for the decks.")],
    chapters: Chapters = "",
    lang: Annotated[Literal["en", "zh"] | None, typer.Option(help="[default: both]")] = None,
    course: PrivateCourse = None,
) -> None:
    """Write a deck of slides for each chapter. Each is one file, and needs no network."""
    from helpers.authoring.decks import write_decks
    from helpers.base.language import _
    from helpers.workspace.commands import locate

    locate(None, None)
    for index in write_decks(out, listed_chapters(chapters), lang, course):
        print(_("Open this in a browser: {path}", path=index))
