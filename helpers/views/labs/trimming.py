"""Move a budget, watch messages drop and pairs break, and ask what the model still remembers."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, trim_messages

from helpers.base.language import _
from helpers.base.settings import forced_offline
from helpers.history.diagnosis import diagnose
from helpers.history.tokens import count_tokens
from helpers.model.clients import get_model
from helpers.views.cards import cards_sheet
from helpers.views.changes import changes_sheet
from helpers.views.labs import controls, samples
from helpers.views.labs.panels import Panel, cards, mishap, note, stack

Trim = Callable[[list[BaseMessage], int], Any]


@dataclass(frozen=True)
class Strategy:
    trim: Trim
    in_tokens: bool


def _slice(messages: list[BaseMessage], n: int) -> list[BaseMessage]:
    return messages[max(len(messages) - n, 0) :]


def _library(messages: list[BaseMessage], budget: int, **options: Any) -> Any:
    return trim_messages(messages, max_tokens=budget, token_counter=count_tokens, **options)


def _counts_tokens(trim: Trim) -> bool:
    try:
        limit = list(inspect.signature(trim).parameters)[1]
    except (IndexError, TypeError, ValueError):
        return False
    return "token" in limit or "budget" in limit


def _strategies(own: Trim | None) -> list[tuple[str, Strategy]]:
    found = [(_("The last n messages"), Strategy(_slice, False))]
    recipes: list[dict[str, Any]] = [
        {"include_system": True},
        {"include_system": True, "start_on": "human"},
        {"strategy": "first"},
    ]
    for options in recipes:
        written = ", ".join(f"{key}={value!r}" for key, value in options.items())
        found.append((f"trim_messages({written})", Strategy(partial(_library, **options), True)))
    if own is not None:
        label = _("Yours: {name}", name=getattr(own, "__name__", type(own).__name__))
        found.insert(0, (label, Strategy(own, _counts_tokens(own))))
    return found


class TrimmingLab:
    def __init__(
        self, messages: list[BaseMessage], own: Trim | None, question: str, model: Any
    ) -> None:
        self.messages, self.model = messages, model
        self.kept: list[BaseMessage] | None = None
        count, tokens = len(messages), count_tokens(messages)
        self.strategy = controls.choice(_("Strategy"), _strategies(own))
        self.length = controls.slider(_("Messages (n)"), count * 2 // 3 + 1, 0, count + 1)
        self.budget = controls.slider(_("Token budget"), tokens * 2 // 3, 0, tokens)
        self.asker = controls.Asker(_("Question"), question, _("Ask the model"), self.ask)
        self.answer, self.screen = controls.Screen(), controls.Screen()
        controls.on_change(self.redraw, self.strategy, self.length, self.budget)

    def open(self) -> None:
        settings = controls.row(self.strategy, self.length, self.budget)
        parts = [settings, self.asker.widget, self.answer.widget, self.screen.widget]
        picture = self.redraw()
        limit = self._limit()
        setting = note("info", self.strategy.label, f"{limit.description} = {limit.value}")
        controls.present(_("Trimming lab"), parts, stack(setting, picture))

    def _limit(self) -> Any:
        return self.budget if self.strategy.value.in_tokens else self.length

    def redraw(self) -> Panel:
        for control in (self.length, self.budget):
            control.layout.display = None if control is self._limit() else "none"
        picture = self._trim()
        self.answer.draw()
        self.screen.draw(picture)
        return picture

    def _trim(self) -> Panel:
        trim, self.kept = self.strategy.value.trim, None
        try:
            with forced_offline():  # a trimmer that summarises must not spend money on a drag
                result = trim([m.model_copy() for m in self.messages], self._limit().value)
            if not isinstance(result, list | tuple):
                return self._untrimmed(_not_a_list(result))
            self.kept = samples.as_objects(list(result))
        except (Exception, SystemExit) as error:
            return self._untrimmed(mishap(error, trim))
        changes = cards(changes_sheet(self.messages, self.kept))
        return stack(_verdict(self.kept), stack(changes, style="dense"))

    def _untrimmed(self, reason: Panel) -> Panel:
        return stack(reason, stack(cards(cards_sheet(self.messages)), style="dense"))

    def ask(self, question: str) -> None:
        if self.kept is None:
            self.answer.draw(note("info", _("Nothing was sent."), _("Choose another strategy.")))
            return
        try:
            reply = (self.model or get_model()).invoke([*self.kept, HumanMessage(question)])
            name = reply.response_metadata.get("model_name", "?")
            self.answer.draw(note("info", _("The model answers ({name}):", name=name), reply.text))
        except Exception as error:
            self.answer.draw(mishap(error))


def _not_a_list(result: object) -> Panel:
    got = _("It returned `{kind}`. Is a `return` missing?", kind=type(result).__name__)
    return note("warning", _("▲ The function must return a list of messages."), got)


def _verdict(kept: list[BaseMessage]) -> Panel:
    # Judged as it will be sent: with the next question after it.
    errors = diagnose([*kept, HumanMessage("?")]).errors
    if errors:
        place = "" if errors[0].index is None else f"#{errors[0].index}: "
        return note("error", _("✗ A provider would refuse this."), place + errors[0].message)
    return note("ok", _("✓ A provider would accept this."))


def trimming_lab(
    messages: object = None,
    trim: Trim | None = None,
    *,
    question: str | None = None,
    model: Any = None,
) -> None:
    """Trim a conversation with a slider, and ask the model what it still remembers.

    `trim` is your own `f(messages, n)`. If its second parameter is named like `budget` or
    `max_tokens`, the slider counts tokens. `model` is called only when you press the button.
    """
    if callable(messages) and trim is None:
        messages, trim = None, messages
    try:
        history = samples.trip_conversation() if messages is None else samples.as_objects(messages)
        lab = TrimmingLab(history, trim, question or _("What is my name?"), model)
    except Exception as error:
        controls.present_instead(mishap(error))
    else:
        lab.open()
