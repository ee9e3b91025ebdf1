"""serve."""

from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    provider: Annotated[str, typer.Option(help="Whose rules to enforce.")] = "openai",
) -> None:
    """Serve the offline provider at http://127.0.0.1:PORT/v1."""
    from helpers.model import server

    server.serve(port, provider)
