"""Work a lab's controls by their labels, with no browser."""

import html
import re
from unittest import mock

import ipywidgets as widgets

from helpers.views.labs import controls


def _walk(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from _walk(child)


class Opened:
    def __init__(self, lab, *arguments, **options):
        boxes = []

        def box(*children, real=widgets.VBox, **traits):
            boxes.append(real(*children, **traits))
            return boxes[-1]

        with (
            mock.patch.object(controls, "publish") as publish,
            mock.patch.object(widgets, "VBox", box),
        ):
            assert lab(*arguments, **options) is None
        publish.assert_called_once()
        (self.bundle,) = publish.call_args.args
        self.widgets = [widget for root in boxes for widget in _walk(root)]

    def __getitem__(self, label):
        return next(w for w in self.widgets if getattr(w, "description", "") == label)

    @property
    def text(self):
        shown = " ".join(w.value for w in self.widgets if isinstance(w, widgets.HTML))
        return html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", "", shown))

    def say(self, text):
        self["You"].value = text
        self["Send"].click()
