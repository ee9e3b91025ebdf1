"""diagnose."""

import typer

commands = typer.Typer()
