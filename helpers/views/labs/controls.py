"""The widgets that labs share, and how a lab appears in a notebook."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets

from helpers.base.language import _
from helpers.views.display import publish
from helpers.views.html import styled
from helpers.views.labs.panels import Panel, note, stack, titled

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_WHOLE_LABEL = {"description_width": "initial"}
# ipywidgets draws a dropdown's arrow in black, which the dark theme swallows.
_GREY_ARROWS = (
    '<style>.mc-lab{--jp-widgets-dropdown-arrow:url("data:image/svg+xml,'
    "%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 18 18'%3E"
    "%3Cpath d='M5 7l4 4 4-4' fill='none' stroke='gray' stroke-width='2'/%3E%3C/svg%3E\")}</style>"
)


class Screen:
    """An area that a lab redraws. Unlike `Output`, it adds nothing to the cell's outputs."""

    def __init__(self) -> None:
        self.widget = widgets.HTML(layout={"margin": "0"})

    def draw(self, *panels: Panel) -> None:
        self.widget.value = styled(stack(*panels).html) if panels else ""


def choice(label: str, options: Sequence[tuple[str, object]]) -> Any:
    layout = {"width": "auto", "max_width": "98%"}
    return widgets.Dropdown(description=label, options=options, style=_WHOLE_LABEL, layout=layout)


def slider(label: str, value: int, low: int, high: int) -> Any:
    layout = {"flex": "1 1 20em"}
    return widgets.IntSlider(value, low, high, description=label, style=_WHOLE_LABEL, layout=layout)


def button(label: str, action: Callable[[], None], primary: bool = False) -> Any:
    style = "primary" if primary else ""
    made = widgets.Button(description=label, button_style=style, layout={"width": "auto"})
    made.on_click(lambda _button: action())
    return made


def row(*children: Any) -> Any:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "grid_gap": "2px 10px"})


def on_change(action: Callable[[], object], *controls: Any) -> None:
    for control in controls:
        control.observe(lambda _change: action(), "value")


class Asker:
    """A line of text and its button: the only way that a lab reaches a real model."""

    def __init__(self, label: str, text: str, verb: str, action: Callable[[str], None]) -> None:
        self.box = widgets.Text(
            text,
            description=label,
            continuous_update=False,
            style=_WHOLE_LABEL,
            layout={"flex": "1 1 20em"},
        )
        self.button = button(verb, self._press, primary=True)
        self.widget = row(self.box, self.button)
        self._action = action
        self._busy = threading.Lock()
        self._enter: threading.Timer | None = None
        self.box.on_msg(self._on_enter)
        on_change(self._on_text, self.box)

    def _on_enter(self, _box: object, message: dict[str, Any], _buffers: object) -> None:
        # The browser reports Enter first, and the text after it, but only if the text changed.
        if message.get("event") == "submit" and not self._enter:
            self._enter = threading.Timer(0.25, self._on_text)
            self._enter.start()

    def _on_text(self) -> None:
        enter, self._enter = self._enter, None
        if enter:
            enter.cancel()
            self._press()

    def _press(self) -> None:
        if self.box.value.strip() and not self._busy.locked():
            with self._waiting():
                self._action(self.box.value.strip())

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        # Relabelled and not disabled, which would take the keyboard focus away.
        verb, self.button.description = self.button.description, _("Waiting…")
        try:
            with self._busy:
                yield
        finally:
            self.button.description = verb


def present(title: str, parts: Sequence[Any], still: Panel) -> None:
    """Display the lab, with `still` for wherever widgets cannot run."""
    layout = {
        "max_width": "860px",
        "padding": "4px 14px 10px",
        "border": "1px solid var(--jp-border-color2, #8884)",
    }
    heading = Screen()
    heading.draw(titled(title))
    heading.widget.value += _GREY_ARROWS
    box = widgets.VBox([heading.widget, *parts], layout=layout).add_class("mc-lab")
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    hint = _("This is a still picture. Run the cell in JupyterLab to use the controls.")
    picture = stack(note("info", title, hint), still)
    publish({WIDGET_VIEW: view, "text/html": styled(picture.html), "text/plain": picture.text})


def present_instead(panel: Panel) -> None:
    publish({"text/html": styled(panel.html), "text/plain": panel.text})
