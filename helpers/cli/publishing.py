"""handout and slides."""

import typer

commands = typer.Typer()
