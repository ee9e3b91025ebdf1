"""Talk to an assistant, beside the context that each turn really sent."""

from typing import Any
from uuid import uuid4

from langchain_core.messages import BaseMessage, HumanMessage

from helpers.base.language import _
from helpers.model.clients import get_model
from helpers.model.recorder import recording
from helpers.views.cards import cards_sheet
from helpers.views.labs import controls, samples
from helpers.views.labs.assistants import take_turn
from helpers.views.labs.attachments import Attachments
from helpers.views.labs.panels import Panel, cards, mishap, note, scrolling, side_by_side, titled


def _plain_assistant(messages: list[BaseMessage]) -> BaseMessage:
    return get_model().invoke([samples.system_rules(), *messages])


def _example() -> Panel:
    """For the still view. Opening the lab must not call the learner's assistant."""
    sent = samples.trip_conversation()[:3]
    chat = titled(_("Chat (an example)"), cards(cards_sheet(sent[1:])))
    return side_by_side(chat, titled(_("What was sent"), cards(cards_sheet(sent[:2]))))


class ChatLab:
    def __init__(self, assistant: Any, attachments: bool) -> None:
        self.assistant = assistant
        self.history: list[BaseMessage] = []
        self.turns, self.thread = 0, str(uuid4())
        self.notice, self.screen = controls.Screen(), controls.Screen()
        self.asker = controls.Asker(_("You"), "", _("Send"), self.send)
        self.asker.box.placeholder = _("Type a message and press Enter")
        self.attachments = Attachments(self.notice.draw) if attachments else None
        self.request = controls.choice(_("Context of"), [])
        self.requests: list[dict[str, Any] | None] = []
        controls.on_change(self.redraw, self.request)

    def open(self) -> None:
        restart = controls.button(_("New chat"), self.restart)
        files = [self.attachments.widget] if self.attachments else []
        parts = [self.asker.widget, controls.row(*files, self.request, restart)]
        parts += [self.notice.widget, self.screen.widget]
        self.redraw()
        controls.present(_("Chat lab"), parts, _example())

    def restart(self) -> None:
        self.history, self.turns, self.thread = [], 0, str(uuid4())
        self.request.options, self.requests = [], []
        self.notice.draw()
        self.redraw()

    def send(self, text: str) -> None:
        blocks = self.attachments.blocks() if self.attachments else []
        question = HumanMessage([{"type": "text", "text": text}, *blocks] if blocks else text)
        with recording() as sent:
            try:
                added = take_turn(self.assistant, [*self.history, question], self.thread)
            except (Exception, SystemExit) as error:
                # The text stays in its box, and the refused request can be read.
                self.notice.draw(mishap(error, self.assistant))
                self._remember(sent, _("Failed turn"))
                return
        self.history += [question, *added]
        self.turns += 1
        self.asker.box.value = ""
        if self.attachments:
            self.attachments.clear()
        answered = added and not getattr(added[-1], "tool_calls", None)
        self.notice.draw(Panel() if answered else note("info", _("The turn ended with no answer.")))
        self._remember([*sent] or [None], _("Turn {n}", n=self.turns))

    def _remember(self, sent: list[Any], turn: str) -> None:
        labels = [label for label, _index in self.request.options]
        for number in range(1, len(sent) + 1):
            labels.append(_("{turn}, request {n}", turn=turn, n=number) if sent[1:] else turn)
        self.requests += sent
        self.request.options = [(label, index) for index, label in enumerate(labels)]
        self.request.index = len(labels) - 1 if labels else None
        self.redraw()

    def redraw(self) -> None:
        chat = note("info", _("No messages yet."), _("Tell it your name, and ask for it later."))
        if self.history:
            chat = scrolling(cards(cards_sheet(self.history)), from_end=True)
        picture = side_by_side(titled(_("Chat"), chat), titled(_("What was sent"), self._context()))
        self.screen.draw(picture)

    def _context(self) -> Panel:
        if self.request.value is None:
            return note("info", _("Nothing yet."), _("Each request to the model appears here."))
        body = self.requests[self.request.value]
        if body is None:
            why = _("This turn called no model from `get_model`, `offline_model` or `fake_model`.")
            return note("info", _("No request was seen."), why)
        return scrolling(cards(cards_sheet(body)))


def chat_lab(assistant: Any = None, attachments: bool = False) -> None:
    """Chat with your assistant, and see the context that each turn sent.

    `assistant` is an agent, a model, a chain, or a function from the messages so far (ending in
    the new `HumanMessage`) to a string, an `AIMessage` or the list of new messages. It is called
    only when you send. With `attachments`, a message can carry an invoice or an upload.
    """
    ChatLab(_plain_assistant if assistant is None else assistant, attachments).open()
