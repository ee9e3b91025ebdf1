"""Replay a stream at any pace, and watch text and tool-call JSON assemble."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import ipywidgets as widgets
from langchain_core.messages import AIMessageChunk, BaseMessage, HumanMessage
from langchain_core.messages.ai import add_ai_message_chunks

from helpers.base.language import N_, _
from helpers.history.wire import as_messages
from helpers.model.clients import fake_model, get_model, offline_model
from helpers.views.cards import cards_sheet
from helpers.views.labs import controls, samples
from helpers.views.labs.panels import Panel, cards, code, mishap, note, side_by_side, stack, titled
from helpers.views.layout import Run, Sheet, legible

_PACES = {N_("Steady"): 300, N_("Slow"): 1000, N_("Fast"): 80}  # milliseconds a chunk


@dataclass(frozen=True, eq=False)
class Recording:
    chunks: list[AIMessageChunk]
    notice: Panel


def _record(model: Any, messages: list[BaseMessage], tools: Sequence[Any]) -> Recording:
    """Keeps what arrived before a failure, because a cut stream is worth replaying."""
    chunks: list[AIMessageChunk] = []
    try:
        for chunk in (model.bind_tools(tools) if tools else model).stream(messages):
            chunks.append(chunk)
    except Exception as error:
        return Recording(chunks, mishap(error))
    return Recording(chunks, Panel())


def _sample_recordings() -> list[tuple[str, Recording]]:
    question, *_middle, answer = samples.tool_turn()
    return [
        (_("A text answer"), _record(fake_model([answer.text]), [question], ())),
        (_("Tool calls"), _record(offline_model(), [question], samples.sample_tools())),
    ]


def _one_card(chunk: AIMessageChunk, position: str) -> Panel:
    row = cards_sheet([chunk]).runs[0].rows[0]
    return cards(Sheet(runs=(Run((replace(row, position=position),)),)))


def _picture(recording: Recording, position: int) -> Panel:
    chunks = recording.chunks[: position + 1]
    if not chunks:
        return stack(recording.notice, note("info", _("No chunk arrived.")))
    newest, total = chunks[-1], add_ai_message_chunks(*chunks)
    fields = {
        "content": newest.content,
        "tool_call_chunks": newest.tool_call_chunks,
        "finish_reason": newest.response_metadata.get("finish_reason"),
        "usage_metadata": newest.usage_metadata,
        "chunk_position": newest.chunk_position,
    }
    arrived = code({key: value for key, value in fields.items() if value or key == "content"})
    right = [_one_card(total, f"#0…#{position}")]
    if total.tool_call_chunks:
        parsed = "\n".join(f"{call['name']}: {call['args']}" for call in total.tool_calls)
        right.append(titled(_("What .tool_calls makes of it"), code(parsed or "[]")))
    if finish := total.response_metadata.get("finish_reason"):
        right.append(note("ok", _("✓ Finished."), f"`finish_reason={finish!r}`"))
    else:
        right.append(note("info", _("… Not finished."), _("No finish reason has arrived yet.")))
    title = _("Chunk #{n} ({count} in all)", n=position, count=len(recording.chunks))
    columns = side_by_side(titled(title, arrived), titled(_("The sum so far"), *right))
    return stack(recording.notice, columns)


class StreamingLab:
    def __init__(self, messages: object, tools: Sequence[Any] | None, model: Any) -> None:
        self.model, self.tools = model, tools or ()
        self.earlier: list[BaseMessage] = []
        given = [] if messages is None else as_messages(messages)
        question = samples.limits_question()
        if given and all(isinstance(item, AIMessageChunk) for item in given):
            recordings = [(_("Your chunks"), Recording(given, Panel()))]
        elif given or tools:
            history = samples.as_objects(given or question)
            ends_in_question = isinstance(history[-1], HumanMessage)
            self.earlier = history[:-1] if ends_in_question else history
            question = history[-1].text if ends_in_question else ""
            recordings = [(_("Your messages"), _record(offline_model(), history, self.tools))]
        else:
            self.tools, recordings = samples.sample_tools(), _sample_recordings()
        self.recording = controls.choice(_("Stream"), recordings)
        self.pace = controls.choice(_("Pace"), [(_(name), ms) for name, ms in _PACES.items()])
        self.position = controls.slider(_("Chunk"), 0, 0, 0)
        # The browser keeps the time, so no thread outlives the lab. Its own buttons have no words.
        self.clock = widgets.Play(interval=self.pace.value, layout={"display": "none"})
        self.play = controls.button(_("▶ Play"), self._toggle)
        self.asker = controls.Asker(_("Question"), question, _("Record a stream"), self.ask)
        self.screen = controls.Screen()

    def open(self) -> None:
        widgets.jslink((self.clock, "value"), (self.position, "value"))
        widgets.dlink((self.pace, "value"), (self.clock, "interval"))
        self.clock.observe(self._relabel, "playing")
        controls.on_change(self.redraw, self.position)
        controls.on_change(self._rewind, self.recording)
        self._rewind()
        choices = controls.row(self.recording, self.pace)
        player = controls.row(self.play, self.position, self.clock)
        parts = [self.asker.widget, choices, player, self.screen.widget]
        halfway = _picture(self.recording.value, len(self.recording.value.chunks) // 2)
        controls.present(_("Streaming lab"), parts, halfway)

    def _toggle(self) -> None:
        self.clock.playing = not self.clock.playing

    def _relabel(self, _change: object) -> None:
        self.play.description = _("❚❚ Pause") if self.clock.playing else _("▶ Play")

    def _rewind(self) -> None:
        self.clock.playing = False
        self.position.value = self.clock.value = 0
        self.position.max = self.clock.max = max(len(self.recording.value.chunks) - 1, 0)
        self.redraw()

    def redraw(self) -> None:
        try:
            self.screen.draw(_picture(self.recording.value, self.position.value))
        except Exception as error:  # chunks from two replies may not add up
            self.screen.draw(mishap(error))

    def ask(self, question: str) -> None:
        try:
            messages = [*self.earlier, HumanMessage(question)]
            recording = _record(self.model or get_model(), messages, self.tools)
        except Exception as error:
            recording = Recording([], mishap(error))
        label = f"{len(self.recording.options) + 1}. {legible(question, 40)}"
        self.recording.options = [*self.recording.options, (label, recording)]
        self.recording.value = recording


def streaming_lab(
    messages: object = None, tools: Sequence[Any] | None = None, *, model: Any = None
) -> None:
    """Replay a stream chunk by chunk, beside the sum so far.

    `messages` is a question, a history, or chunks that you recorded. The first stream is offline;
    `model` streams when you press the button.
    """
    try:
        StreamingLab(messages, tools, model).open()
    except Exception as error:
        controls.present_instead(mishap(error))
