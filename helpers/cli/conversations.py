"""diagnose."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from helpers.base.errors import CourseError

commands = typer.Typer()


@commands.command()
def diagnose(
    file: Annotated[Path, typer.Argument(help="JSON or JSON Lines: messages or request bodies.")],
    provider: Annotated[
        str,
        typer.Option(help="openai, deepseek, qwen, kimi, zhipu, vllm, anthropic or gemini."),
    ] = "openai",
    model: Annotated[str | None, typer.Option(help="For rules that depend on the model.")] = None,
    budget: Annotated[
        int | None, typer.Option(min=1, help="Warn past this many tokens.  [default: 16000]")
    ] = None,
    context_window: Annotated[
        int | None, typer.Option(min=1, help="Report an error past this many tokens.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    lang: Annotated[str | None, typer.Option(help="en or zh.")] = None,
) -> None:
    """Check saved conversations. Exits 0 with no errors, 1 with errors, 2 if unreadable."""
    from helpers.base.language import get_language, set_language
    from helpers.history.file_report import FileDiagnosis, write_json, write_text
    from helpers.history.pitfalls import BUDGET
    from helpers.history.rules import known_provider

    try:
        set_language(lang or get_language())
        provider = known_provider(provider)
    except ValueError as error:
        raise CourseError(str(error)) from None
    diagnosis = FileDiagnosis(
        file, provider, model, budget=budget or BUDGET, context_window=context_window
    )
    (write_json if as_json else write_text)(diagnosis, sys.stdout)
    raise typer.Exit(1 if diagnosis.totals["error"] else 0)
