"""Step through a tool loop one message at a time, break an id, and read the 400."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from helpers.base.language import N_, _
from helpers.base.settings import forced_offline
from helpers.history.rules import first_refusal
from helpers.history.wire import to_wire
from helpers.model.clients import get_model, offline_model
from helpers.views.cards import cards_sheet
from helpers.views.labs import controls, samples
from helpers.views.labs.panels import Panel, cards, code, mishap, note, side_by_side, stack, titled

Loop = Callable[[Any, list[Any], list[BaseMessage]], Any]
Fault = Callable[[ToolMessage], list[BaseMessage]]
MOST_STEPS = 20


def _wrong_id(result: ToolMessage) -> list[BaseMessage]:
    return [result.model_copy(update={"tool_call_id": "call_wrong"})]


# What becomes of the first tool result.
_FAULTS: dict[str, Fault] = {
    N_("Nothing"): lambda result: [result],
    N_("Give a result the wrong id"): _wrong_id,
    N_("Leave a result out"): lambda result: [],
    N_("Send a result twice"): lambda result: [result, result],
}


def _agent_loop(model: Any, tools: list[Any], messages: list[BaseMessage]) -> Any:
    """LangChain's own loop; writing one by hand is an exercise."""
    from langchain.agents import create_agent

    agent: Any = create_agent(model, tools)
    return agent.invoke({"messages": messages}, {"recursion_limit": MOST_STEPS})


def _broken(run: list[BaseMessage], fault: Fault) -> list[BaseMessage]:
    for index, message in enumerate(run):
        if isinstance(message, ToolMessage):
            return [*run[:index], *fault(message), *run[index + 1 :]]
    return run


def _narration(message: BaseMessage) -> str:
    if isinstance(message, ToolMessage):
        return _("Your code ran the tool, and added its result under a call's id.")
    if isinstance(message, AIMessage) and (message.tool_calls or message.invalid_tool_calls):
        return _("The model asks for tools. It runs nothing: each call now needs a result.")
    if isinstance(message, AIMessage):
        return _("The model asks for no tool, so the loop ends.")
    return _("Your code adds this message to the list.")


def _response(messages: list[BaseMessage]) -> Panel:
    try:
        refusal = first_refusal({"model": "any", "messages": to_wire(messages)}, "openai")
    except Exception as error:
        return mishap(error)
    if refusal is None:
        return note("ok", "✓ HTTP 200", _("The provider accepts the list."))
    refused = note("error", f"✗ HTTP {refusal.status}", _("The provider refuses the list:"))
    return stack(refused, code(refusal.body))


class ToolLoopLab:
    def __init__(
        self, start: list[BaseMessage], tools: list[Any], loop: Loop | None, model: Any
    ) -> None:
        self.tools, self.loop, self.model = tools, loop, model
        asked = [i for i, message in enumerate(start) if isinstance(message, HumanMessage)]
        self.earlier = start[: asked[-1]] if asked else start
        self.run, self.notice = start, Panel()
        if asked and asked[-1] == len(start) - 1:  # otherwise it is a run already
            with forced_offline():
                self._run(start, offline_model())
        self.step = controls.slider(_("Message"), 0, 0, 0)
        self.fault = controls.choice(_("Break"), [(_(k), fault) for k, fault in _FAULTS.items()])
        question = start[asked[-1]].text if asked else ""
        self.asker = controls.Asker(_("Question"), question, _("Run the loop"), self.ask)
        self.screen = controls.Screen()
        controls.on_change(self.redraw, self.step)
        controls.on_change(self._show_fault, self.fault)

    def open(self) -> None:
        back = controls.button(_("← Back"), lambda: self._move(-1))
        forward = controls.button(_("Next →"), lambda: self._move(1))
        self._rewind()
        parts = [self.asker.widget, controls.row(back, forward, self.step, self.fault)]
        controls.present(_("Tool loop lab"), [*parts, self.screen.widget], self._picture(self.run))

    def _run(self, start: list[BaseMessage], model: Any) -> None:
        self.run, self.notice = start, Panel()
        loop = self.loop or _agent_loop
        try:
            result = loop(model, self.tools, list(start))
            if not result:
                raise TypeError(_("The function must return the list of messages."))
            self.run = samples.as_objects(result)
        except (Exception, SystemExit) as error:
            if self.loop and isinstance(error, NotImplementedError):
                self.loop = None
                self._run(start, model)
                meanwhile = note("info", _("Until then, LangChain's own loop runs here."))
                self.notice = stack(mishap(error, loop), meanwhile, self.notice)
            else:
                self.notice = mishap(error, self.loop)
            return
        if not any(isinstance(message, ToolMessage) for message in self.run):
            self.notice = note("info", _("The model called no tool, so there is nothing to break."))

    def ask(self, question: str) -> None:
        try:
            self._run([*self.earlier, HumanMessage(question)], self.model or get_model())
        except Exception as error:
            self.notice = mishap(error)
        self._rewind()

    def _move(self, by: int) -> None:
        self.step.value += by

    def _messages(self) -> list[BaseMessage]:
        return _broken(self.run, self.fault.value)

    def _go_to(self, position: int) -> None:
        self.step.max = max(len(self._messages()) - 1, 0)
        self.step.value = position
        self.redraw()

    def _rewind(self) -> None:
        self._go_to(len(self.earlier))

    def _show_fault(self) -> None:
        """Go to the last result, when the loop would send the list again."""
        last = (i for i, m in enumerate(self._messages()) if isinstance(m, ToolMessage))
        calls = (i for i, m in enumerate(self._messages()) if getattr(m, "tool_calls", None))
        self._go_to(max([*last, *calls], default=self.step.value))

    def redraw(self) -> None:
        self.screen.draw(self._picture(self._messages()[: self.step.value + 1]))

    def _picture(self, so_far: list[BaseMessage]) -> Panel:
        if not so_far:
            return note("info", _("Type a question to start."))
        story = note("info", f"#{len(so_far) - 1}", _narration(so_far[-1]))
        left = titled(_("The list so far"), cards(cards_sheet(so_far)))
        right = titled(_("If you sent it now"), _response(so_far))
        return stack(self.notice, story, side_by_side(left, right))


def tool_loop_lab(
    messages: object = None,
    tools: Sequence[Any] | None = None,
    loop: Loop | None = None,
    *,
    model: Any = None,
) -> None:
    """Step through a tool loop, break a result, and see what a provider answers.

    `messages` is a question, a history that ends in one, or a finished run. `loop` is your own
    `f(model, tools, messages)`. The first run is offline; `model` runs when you press the button.
    """
    try:
        start = samples.as_objects(samples.limits_question() if messages is None else messages)
        lab = ToolLoopLab(start, samples.sample_tools() if tools is None else [*tools], loop, model)
    except Exception as error:
        controls.present_instead(mishap(error))
    else:
        lab.open()
