"""start, reset, doctor, test, newest and wheels."""

from pathlib import Path
from typing import Annotated, Literal

import typer

commands = typer.Typer()

Folder = Annotated[
    Path | None, typer.Option("--dir", help="The folder for your notebooks. [default: workspace]")
]
Language = Annotated[
    Literal["en", "zh"] | None,
    typer.Option("--lang", help="[default: the one last used, or the system's]"),
]


@commands.command()
def start(
    folder: Folder = None,
    language: Language = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="If it is busy, a free one is taken.")
    ] = 8888,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Open the course in JupyterLab. Your edits are always kept."""
    from helpers.workspace import commands

    commands.start(folder, language, port, browser=not no_browser)


@commands.command()
def reset(
    chapter: Annotated[list[str], typer.Argument(help="Such as 06 or 06_trimming.")],
    folder: Folder = None,
    language: Language = None,
) -> None:
    """Bring a fresh copy of a chapter, and keep yours beside it."""
    from helpers.workspace import commands

    commands.reset(chapter, folder, language)


@commands.command()
def doctor(folder: Folder = None, language: Language = None) -> None:
    """Check the install and the chosen provider."""
    from helpers.workspace.commands import locate
    from helpers.workspace.doctor import examine

    workspace, _language = locate(folder, language)
    raise typer.Exit(0 if examine(workspace) else 1)


@commands.command()
def wheels(
    system: Annotated[
        list[str], typer.Option(help="windows, macos, macos-intel, linux or linux-arm. Repeatable.")
    ],
    python: Annotated[list[str], typer.Option(help="Such as 3.12. Repeatable.")],
) -> None:
    """Fill wheels/, to set up in a room with no internet."""
    from helpers.workspace.wheels import fill_wheels

    raise typer.Exit(0 if fill_wheels(system, python) else 1)


@commands.command()
def test(
    everything: Annotated[
        bool, typer.Option("--all", help="Add the Chinese notebooks, browser and install tests.")
    ] = False,
) -> None:
    """Run lint, types, pytest, and nbval on the English notebooks."""
    from helpers.authoring.testing import run_tests

    raise typer.Exit(0 if run_tests(everything) else 1)


@commands.command()
def newest() -> None:
    """List the cells whose claims change on the newest LangChain."""
    from helpers.workspace.newest import try_newest

    raise typer.Exit(0 if try_newest() else 1)
