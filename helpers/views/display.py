"""`show`: cards in a notebook, and plain text anywhere else."""

import sys
from collections.abc import Mapping

from helpers.views.cards import cards_sheet, sheet_html, sheet_text
from helpers.views.changes import changes_sheet
from helpers.views.html import styled


def show(messages: object, after: object = ...) -> None:
    """Draw messages as cards. `show(before, after)` marks what a change kept and dropped.

    Takes message objects, dicts, tuples, one message, chunks, a prompt value, an agent's state
    or a request body.
    """
    sheet = cards_sheet(messages) if after is ... else changes_sheet(messages, after)
    publish({"text/html": styled(sheet_html(sheet)), "text/plain": sheet_text(sheet)})


def publish(bundle: Mapping[str, object]) -> None:
    """Display a MIME bundle in IPython, and print its plain text elsewhere."""
    ipython = sys.modules.get("IPython")  # a script does not pay for importing it
    if ipython and ipython.get_ipython():
        from IPython.display import display

        display(dict(bundle), raw=True)
    else:
        # A Windows pipe may not be able to encode Chinese or arrows.
        encoding = sys.stdout.encoding or "utf-8"
        print(str(bundle["text/plain"]).encode(encoding, "replace").decode(encoding))
