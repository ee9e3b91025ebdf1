"""submit and grade."""

import typer

commands = typer.Typer()
