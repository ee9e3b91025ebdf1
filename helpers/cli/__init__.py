"""The `msgcourse` command: argument parsing only. Each command imports its work when it runs."""

import io
import sys

import typer

from helpers.base.errors import CourseError
from helpers.cli import authoring, conversations, grading, publishing, serving, workspace

app = typer.Typer(
    help="A course on LangChain messages. With no command, it starts the course.",
    add_completion=False,
    rich_markup_mode=None,  # Rich's help would double the time that --help takes.
    pretty_exceptions_enable=False,  # Its tracebacks can print variables, and so keys.
)
for group in (workspace, conversations, serving, grading, publishing, authoring):
    app.add_typer(group.commands)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments.insert(0, "start")
    try:
        app(arguments, prog_name="msgcourse")
    except CourseError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
