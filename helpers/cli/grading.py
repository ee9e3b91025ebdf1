"""submit and grade."""

from pathlib import Path
from typing import Annotated

import typer

from helpers.cli.workspace import Folder, Language

commands = typer.Typer()

Chapters = Annotated[
    str, typer.Option(help="Such as 05,06. [default: every chapter that has an answer]")
]
PrivateCourse = Annotated[
    Path | None, typer.Option("--course", help="A teacher's folder of private chapters.")
]


def listed_chapters(chapters: str) -> list[str]:
    return chapters.replace(",", " ").replace("，", " ").split()


@commands.command()
def submit(
    name: Annotated[str, typer.Option(prompt="Name / 姓名", help="As your teacher knows it.")],
    student_id: Annotated[str, typer.Option("--id", prompt="Student id / 学号")],
    chapters: Chapters = "",
    folder: Folder = None,
    out: Annotated[
        Path | None, typer.Option(help="Where the zip goes. [default: your workspace]")
    ] = None,
    course: PrivateCourse = None,
    language: Language = None,
) -> None:
    """Run your saved notebooks, show the score to expect, and write one zip to hand in."""
    from helpers.grading import submitting
    from helpers.workspace.commands import locate

    workspace, _language = locate(folder, language)
    if not (folder or workspace.exists()):  # `start` was never run: the notebooks are here
        workspace = Path.cwd()
    submitting.submit(workspace, name, student_id, listed_chapters(chapters), course, out)


@commands.command()
def grade(
    path: Annotated[Path, typer.Argument(help="A notebook, a .py export, a folder or a zip.")],
    out: Annotated[Path, typer.Option(help="The folder for the results. Reuse it to regrade.")],
    chapters: Chapters = "",
    roster: Annotated[
        Path | None, typer.Option(help="A class list to fill in: CSV or xlsx.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The roster's column for the grades.")] = None,
    points: Annotated[Path | None, typer.Option(help="A TOML file of points per exercise.")] = None,
    course: PrivateCourse = None,
    language: Language = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run student code with all of your rights.")
    ] = False,
) -> None:
    """Grade submissions, and write grades, feedback pages and a class report."""
    from helpers.grading import classroom
    from helpers.workspace.commands import locate

    locate(None, language)
    classroom.grade(
        path,
        out,
        wanted=listed_chapters(chapters),
        course=course,
        points=points,
        roster=roster,
        column=column,
        sandbox=not no_sandbox,
    )
