"""start, reset, doctor and test."""

import typer

commands = typer.Typer()
