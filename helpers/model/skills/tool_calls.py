"""The calls for this round. Each step is taken once a turn, so a tool loop always ends."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from helpers.model.skills import values
from helpers.model.skills.conversation import Call, Conversation, is_follow_up
from helpers.model.skills.dates import stated_today
from helpers.model.skills.entities import Entity, entities
from helpers.model.skills.evidence import Evidence, Source, background, returned, said
from helpers.model.skills.limits import UnfillableError
from helpers.model.skills.results import has_failed
from helpers.model.skills.schemas import Filler
from helpers.model.skills.tool_choice import Step, Tool, plan, relevance
from helpers.model.skills.words import is_question, terms

MOST_CALLS = 20
_USES_A_RESULT = re.compile(
    r"\b(?:result|that|it|there|their|his|her)\b|结果|那里|那边|当地|[他她]", re.I
)


@dataclass(frozen=True)
class Attempt:
    tool: Tool
    calls: list[Call]
    missing: list[str]


def _attempt(
    chat: Conversation, step: Step, *, alone: bool = True, history: bool = True
) -> Attempt:
    """Fill a step's arguments: one call, or one for each of several cities, ids or people."""
    tool = step.tool
    own = [said(step.text)]
    if step.text != chat.latest.text:
        own.append(said(chat.question, numbers=alone))
        own += [said(chat.latest.text, numbers=False)] * (chat.latest.text != chat.question)
    results = [returned(result) for result in reversed(chat.results) if not has_failed(result)]
    if results and _USES_A_RESULT.search(step.text) and not tool.acts:
        # "Divide that by 2": the result is the first operand.
        own = results[:1] + own if re.fullmatch(r"-?[\d.]+", results[0].text) else own
    sources = own + results + (background(chat) if history else [])
    vocabulary = tool.title | tool.purpose | tool.inputs
    evidence = Evidence(sources, chat.language, stated_today(chat.system), vocabulary)
    filler = Filler(tool.parameters)
    calls = [Call(tool.name, filler.fill(evidence))]
    if several := _several(filler, evidence, own):
        calls = []
        for entity in several[:MOST_CALLS]:
            pieces = re.split(r",(?!\d{3})| and |[，、和;；]", entity.sentence)
            piece = next((p for p in pieces if entity.text in p), "")
            first = [Source(piece)] if any(map(str.isdigit, piece.replace(entity.text, ""))) else []
            rest = [
                replace(s, pairs=[p for p in s.pairs if p[1] not in [e.text for e in several]])
                for s in sources
            ]
            narrowed = replace(evidence, sources=first + rest, used=set(several) - {entity})
            calls.append(Call(tool.name, Filler(tool.parameters).fill(narrowed)))
    # A lookup may try the first of an enum's values; an act never runs on a guess.
    enums = {
        field.name
        for field in filler.fields(tool.parameters)
        if "enum" in field.schema and field.kind != "city"
    }
    return Attempt(tool, calls, [name for name in filler.missing if tool.acts or name not in enums])


def _several(filler: Filler, evidence: Evidence, sources: list[Source]) -> list[Entity]:
    """The values for a field that takes one, when the request lists more."""
    fields = [field for field in filler.fields(filler.root) if field.type in ("string", "integer")]
    for field in fields:
        if field.kind in ("city", "id", "name", "other", "date", "email"):
            wanted = replace(field, name="name", schema={}) if field.kind == "other" else field
            found = next(filter(None, (values.candidates(wanted, s.text) for s in sources)), [])
            listed = [
                e
                for e in found
                if re.search(r"(?:,|\b(?:and|or|vs)\b|[，、和与跟]|还是)[^,]{0,12}$", e.before)
            ]
            only_one = sum(other.kind == field.kind for other in fields) == 1
            if only_one and found and found[0] in evidence.used:
                several = {
                    e.text: e
                    for e in [found[0], *listed]
                    if e is found[0] or e not in evidence.used
                }
                if len(several) > 1:
                    return list(several.values())
    return []


def _steps(chat: Conversation, tools: list[Tool]) -> list[Step]:
    if steps := plan(tools, chat.question):
        return steps
    previous = "".join(chat.questions[-2:-1])
    was_asked = bool(chat.earlier) and chat.earlier[-1].text.startswith(("To use ", "要调用 "))
    if was_asked and not is_question(chat.latest.text):
        asked = next(filter(None, (plan(tools, q) for q in reversed(chat.questions[:-1]))), [])
        return [Step(step.tool, f"{chat.latest.text}\n{step.text}") for step in asked[-1:]]
    if is_follow_up(chat.question):
        lookups = [step.tool for step in plan(tools, previous) if not step.tool.acts]
        return [
            Step(tool, chat.question)
            for tool in lookups
            if terms(chat.question) & tool.inputs or tool.searches
        ]
    return []


def _supplier(chat: Conversation, blocked: Attempt, tools: list[Tool]) -> Attempt | None:
    """A lookup that can run now and may return what another tool lacks."""
    lacking = terms(" ".join(blocked.missing))
    for tool in tools:
        if not tool.acts and not tool.searches and not lacking <= tool.inputs:
            attempt = _attempt(chat, Step(tool, chat.question))
            promising = lacking <= tool.purpose | tool.title or relevance(tool, chat.question)
            takes_a_key = tool.inputs & {"id", "name"} and any(attempt.calls[0].arguments.values())
            if not attempt.missing and (promising or takes_a_key):
                return attempt
    return None


def next_calls(chat: Conversation, tools: list[Tool]) -> tuple[list[Call], Attempt | None]:
    """The calls to make now; when there are none, also a step that lacks an argument, if any."""
    made = Counter(result.answers.name for result in chat.results if result.answers)
    done = [result.answers for result in chat.results]
    steps, seen = _steps(chat, tools), Counter[str]()
    ready: list[Attempt] = []
    blocked: list[Attempt] = []
    for step in steps:
        seen[step.tool.name] += 1
        # "Check the limit, then submit": the act waits for what was asked before it.
        waits = bool(step.tool.acts and (blocked or any(not a.tool.acts for a in ready)))
        stopped = step.tool.acts and any(map(has_failed, chat.results))
        with suppress(UnfillableError):
            if not waits and not stopped and len(chat.results) < MOST_CALLS * 2:
                attempt = _attempt(chat, step, alone=len(steps) == 1, history=False)
                if attempt.missing or chat.transcripts:
                    unused = [
                        tool for tool in tools if tool is not step.tool and not made[tool.name]
                    ]
                    about_another = entities(step.text, "id", "name") and not step.tool.acts
                    if (
                        attempt.missing
                        and ready
                        and (about_another or _USES_A_RESULT.search(step.text))
                    ):
                        continue
                    full = _attempt(chat, step, alone=len(steps) == 1)
                    if not made[step.tool.name] and (full.missing or about_another):
                        full = _supplier(chat, attempt, unused) or full
                    attempt = full
                if (
                    made[attempt.tool.name] >= seen[step.tool.name] + len(attempt.calls) - 1
                    and attempt.tool is step.tool
                ):
                    continue
                (blocked if attempt.missing else ready).append(attempt)
    calls: list[Call] = []
    for call in (call for attempt in ready for call in attempt.calls):
        if call not in calls and call not in done:
            calls.append(call)
    return calls, next(iter(blocked), None)


def search_call(chat: Conversation, tools: list[Tool]) -> list[Call]:
    """A search tool takes any question that nothing else answers."""
    for tool in tools:
        if tool.searches and not tool.acts and not chat.results and is_question(chat.question):
            with suppress(UnfillableError):
                attempt = _attempt(chat, Step(tool, chat.question))
                if not attempt.missing:
                    return attempt.calls
    return []


def closing_tool(chat: Conversation, tools: list[Tool]) -> Tool:
    """The tool for a call that must be made: a schema for the final answer, or else the best fit."""
    called = {result.answers.name for result in chat.results if result.answers}
    return max(
        tools,
        key=lambda t: (
            t.name[:1].isupper(),
            t.name not in called,
            not t.acts,
            relevance(t, chat.question),
        ),
    )


def forced_calls(chat: Conversation, tool: Tool) -> list[Call]:
    return _attempt(chat, Step(tool, chat.question)).calls


def read_tools(body: dict[str, Any]) -> list[Tool]:
    functions = (tool.get("function") for tool in body.get("tools") or ())
    return [
        Tool(f["name"], str(f.get("description") or ""), f.get("parameters") or {})
        for f in functions
        if isinstance(f, dict)
    ]
