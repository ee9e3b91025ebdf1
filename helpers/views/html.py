"""Templates and the stylesheet that every view shares. Text is escaped unless it is `Markup`."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from helpers.base.language import get_language

TEMPLATES = Path(__file__).with_name("templates")


def lines(text: object) -> Markup:
    """Escaped text whose line breaks survive without a stylesheet."""
    return escape(text).replace("\n", Markup("<br>"))


def prose(text: str) -> Markup:
    """Escaped text, with `backticks` as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(lines(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES, encoding="utf-8"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(lines=lines, prose=prose)
    return environment


def render(template_name: str, /, **values: object) -> Markup:
    return Markup(_environment().get_template(template_name).render(values))


@cache
def _rules() -> list[tuple[frozenset[str], str]]:
    """Each rule of the stylesheet on one line, with the classes that its selector needs."""
    sheet = re.sub(r"(?s)/\*.*?\*/", "", (TEMPLATES / "views.css").read_text(encoding="utf-8"))
    return [
        (
            frozenset(re.findall(r"\.([\w-]+)", selector)),
            selector.strip() + re.sub(r"\s*([{};:,])\s*", r"\1", body).replace(";}", "}"),
        )
        for selector, body in re.findall(r"([^{}]+)(\{[^{}]*\})", sheet)
    ]


def styled(fragment: str) -> str:
    """A fragment of HTML with the rules that it uses, so that saved notebooks stay small."""
    used = {"mc", *" ".join(re.findall(r'class="([^"]*)"', fragment)).split()}
    css = "".join(rule for needed, rule in _rules() if needed <= used)
    # Without the two "ignore" classes, MathJax 3 and 2 would read "$5 and $6" as a formula.
    return f'<div class="mc mathjax_ignore tex2jax_ignore"><style>{css}</style>{fragment}</div>'


def page(title: str, fragment: str) -> str:
    """A whole HTML file that follows the reader's light or dark setting and loads nothing."""
    body = Markup(styled(fragment))
    return str(render("page.html", title=title, body=body, language=get_language()))
