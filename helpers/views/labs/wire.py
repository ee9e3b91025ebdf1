"""One conversation as objects, as sent and as stored, with its diagnosis for each provider."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from langchain_core._api import LangChainBetaWarning
from langchain_core.load import dumpd, load
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    convert_to_messages,
    convert_to_openai_messages,
    messages_from_dict,
    messages_to_dict,
)

from helpers.base.language import N_, _
from helpers.history.diagnosis import Report, diagnose
from helpers.history.rules import PROVIDERS
from helpers.history.wire import as_messages, to_wire
from helpers.views.findings import report_sheet
from helpers.views.labs import controls, samples
from helpers.views.labs.panels import (
    Panel,
    cards,
    code,
    mishap,
    note,
    scrolling,
    side_by_side,
    stack,
    table,
    titled,
)
from helpers.views.reading import as_text

MOST_PRINTED = 50  # messages


@dataclass(frozen=True)
class Form:
    write: Callable[[list[Any]], Any]
    read: Callable[[Any], list[BaseMessage]] | None = None


def _objects(messages: list[Any]) -> str:
    def written(message: BaseMessage) -> str:
        filled = {k: v for k, v in message if k == "content" or (v and k != "type")}
        fields = "".join(f"  {key}={value!r},\n" for key, value in filled.items())
        return f"{type(message).__name__}(\n{fields})"

    return "\n".join(map(written, convert_to_messages(messages)))


def _load(stored: object) -> Any:
    with warnings.catch_warnings(action="ignore", category=LangChainBetaWarning):
        return load(stored, allowed_objects="messages")


_FORMS = {
    N_("As sent"): Form(to_wire, convert_to_messages),
    N_("As objects"): Form(_objects),
    "convert_to_openai_messages": Form(convert_to_openai_messages, convert_to_messages),
    "model_dump": Form(
        lambda messages: [message.model_dump() for message in convert_to_messages(messages)],
        convert_to_messages,
    ),
    "messages_to_dict": Form(
        lambda messages: messages_to_dict(convert_to_messages(messages)), messages_from_dict
    ),
    "dumpd": Form(
        lambda messages: dumpd(convert_to_messages(messages)),
        _load,
    ),
}


def _losses(messages: list[Any], stored: object, form: Form) -> Panel:
    """Found by reading the stored form back, so it stays true when LangChain changes."""
    if form.read is None:
        return Panel()
    try:
        pairs = list(zip(convert_to_messages(messages), form.read(stored), strict=True))
    except Exception:
        return note("warning", _("▲ This does not read back as the same messages."))
    lost = {key for old, new in pairs for key, value in old if value != getattr(new, key, None)}
    if lost:
        fields = ", ".join(f"`{key}`" for key in sorted(lost))
        return note("warning", _("▲ Lost or changed when read back:"), fields)
    return note("ok", _("✓ Reads back with nothing lost."))


def _stored(messages: list[Any], form: Form) -> Panel:
    shown = messages[:MOST_PRINTED]
    try:
        stored = form.write(shown)
    except Exception as error:
        return mishap(error)
    text = re.sub(r"([A-Za-z0-9+/]{40})[A-Za-z0-9+/]{160,}=*", r"\1…", as_text(stored, indent=2))
    cut = note("info", _("Only the first {n} messages are printed.", n=MOST_PRINTED))
    parts = [_losses(shown, stored, form), cut if len(shown) < len(messages) else Panel()]
    return stack(*parts, scrolling(code(text)))


def _mark(report: Report) -> str:
    if report.errors:
        return _("✗ refuses")
    return _("▲ warns") if report.warnings else _("✓ accepts")


def _examples() -> list[tuple[str, list[Any]]]:
    question, call, result = samples.detailed_turn()
    late_rules = [
        samples.system_rules(),
        question,
        AIMessage(""),
        SystemMessage(_("From now on, give amounts in yuan.")),
        HumanMessage(samples.limits_question()),
    ]
    return [
        (_("A tool call that failed"), [question, call, result]),
        (_("A result without its call"), [question, result]),
        (_("An empty reply and a late rule"), late_rules),
    ]


class WireLab:
    def __init__(self, examples: list[tuple[str, list[Any]]]) -> None:
        self.conversations = [messages for _label, messages in examples]
        self.example = controls.choice(
            _("Conversation"), [(label, index) for index, (label, _m) in enumerate(examples)]
        )
        self.form = controls.choice(_("Form"), [(_(name), form) for name, form in _FORMS.items()])
        self.provider = controls.choice(_("Provider"), [(name, name) for name in PROVIDERS])
        self.screen = controls.Screen()
        self._reports = cache(self._diagnose)
        controls.on_change(self.redraw, self.example, self.form, self.provider)

    def open(self) -> None:
        choices = [self.example] if len(self.conversations) > 1 else []
        parts = [controls.row(*choices, self.provider, self.form), self.screen.widget]
        controls.present(_("Wire lab"), parts, self.redraw())

    def _diagnose(self, example: int) -> dict[str, Report]:
        return {name: diagnose(self.conversations[example], name) for name in PROVIDERS}

    def redraw(self) -> Panel:
        messages = self.conversations[self.example.value]
        reports = self._reports(self.example.value)
        diagnosis = scrolling(cards(report_sheet(reports[self.provider.value])))
        picture = stack(
            scrolling(table([*reports], [*map(_mark, reports.values())])),
            side_by_side(
                titled(_("Diagnosis"), diagnosis),
                titled(self.form.label, _stored(messages, self.form.value)),
            ),
        )
        self.screen.draw(picture)
        return picture


def wire_lab(messages: object = None) -> None:
    """Inspect a conversation as objects, as sent and as stored, and diagnose it per provider."""
    try:
        WireLab(_examples() if messages is None else [("", as_messages(messages))]).open()
    except Exception as error:
        controls.present_instead(mishap(error))
