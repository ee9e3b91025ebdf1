"""The calls for this round. Each step is taken once a turn, so a tool loop always ends."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_json

from helpers.model.skills import values
from helpers.model.skills.caching import remembered
from helpers.model.skills.conversation import Call, Conversation, is_follow_up
from helpers.model.skills.dates import stated_today
from helpers.model.skills.entities import Entity, entities
from helpers.model.skills.evidence import (
    Evidence,
    Source,
    background,
    listed_places,
    returned,
    said,
)
from helpers.model.skills.limits import UnfillableError
from helpers.model.skills.results import has_failed
from helpers.model.skills.schemas import Filler
from helpers.model.skills.tool_choice import Step, Tool, plan, relevance
from helpers.model.skills.words import is_question, terms

MOST_CALLS = 20
# A look-up of one of these records may well return one of those fields.
_RECORDS = terms("employee customer order profile account contact")
_IN_A_RECORD = terms("city department manager email phone employee customer id level")
_LISTS = re.compile(r"[,，、和与跟]|还是|\b(?:and|or|vs)\b")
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
    if any(_LISTS.search(s.text) for s in own) and (several := _several(filler, evidence, own)):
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
    fields = filler.fields(tool.parameters) if filler.missing and not tool.acts else ()
    guessable = {field.name for field in fields if "enum" in field.schema and field.kind != "city"}
    return Attempt(tool, calls, [name for name in filler.missing if name not in guessable])


def _several(filler: Filler, evidence: Evidence, sources: list[Source]) -> list[Entity]:
    """The values for a field that takes one, when the request lists more."""
    fields = [field for field in filler.fields(filler.root) if field.type in ("string", "integer")]
    for field in fields:
        if field.kind in ("city", "id", "name", "other", "date", "email"):
            wanted = values.Field("name", {}, "string") if field.kind == "other" else field
            found = next(filter(None, (values.candidates(wanted, s.text) for s in sources)), [])
            if field.kind == "city":
                found = listed_places(sources[0].text, evidence.vocabulary or frozenset()) or found
            listed = [e for e in found if _LISTS.search(e.before[-28:])]
            only_one = sum(other.kind == field.kind for other in fields) == 1
            if only_one and found and not evidence.used.isdisjoint(found):
                several = {
                    e.text: e
                    for e in [found[0], *listed]
                    if e is found[0] or e not in evidence.used or field.kind == "city"
                }
                if len(several) > 1:
                    return list(several.values())
    return []


def _steps(chat: Conversation, tools: list[Tool]) -> list[Step]:
    if steps := plan(tools, chat.question):
        return steps
    previous = chat.previous_question
    was_asked = bool(chat.earlier) and chat.earlier[-1].text.startswith(("To use ", "要调用 "))
    if was_asked and not is_question(chat.latest.text):
        asked = next(filter(None, (plan(tools, q) for q in chat.earlier_questions)), [])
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
            takes_a_key = (
                lacking <= _IN_A_RECORD and tool.inputs & {"id", "name"} and tool.title & _RECORDS
            )
            if not attempt.missing and (promising or takes_a_key):
                return attempt
    return None


def _resolved(
    chat: Conversation, step: Step, others: list[Tool], *, alone: bool, busy: bool
) -> Attempt | None:
    """A step filled as well as it can be now; None when it should wait for this round's results."""
    attempt = _attempt(chat, step, alone=alone, history=False)
    if not attempt.missing and not chat.transcripts:
        return attempt
    # The city "where E1024 works" must not be taken from what the user said about themselves.
    about_another = bool(entities(step.text, "id", "name")) and not step.tool.acts
    if attempt.missing and busy and (about_another or _USES_A_RESULT.search(step.text)):
        return None
    with_history = _attempt(chat, step, alone=alone)
    if attempt.missing and (with_history.missing or about_another):
        return _supplier(chat, attempt, others) or with_history
    return with_history


def next_calls(chat: Conversation, tools: list[Tool]) -> tuple[list[Call], Attempt | None]:
    """The calls to make now, and a step that lacks an argument, if there is one."""
    done = [result.answers for result in chat.results if result.answers]
    made, seen = Counter(call.name for call in done), Counter[str]()
    steps = _steps(chat, tools) if len(done) < 2 * MOST_CALLS else []
    calls: list[Call] = []
    blocked: Attempt | None = None
    looking = False
    for step in steps:
        name = step.tool.name
        # "Check the limit, then submit": an act waits for the look-ups before it, and for success.
        if step.tool.acts and (looking or blocked or any(map(has_failed, chat.results))):
            continue
        others = [] if made[name] else [t for t in tools if t is not step.tool and not made[t.name]]
        with suppress(UnfillableError):
            attempt = _resolved(chat, step, others, alone=len(steps) == 1, busy=bool(calls))
            seen[name] += len(attempt.calls) if attempt else 1
            if not attempt or made[name] >= seen[name]:
                continue
            if attempt.missing:
                blocked = blocked or attempt
                continue
            calls += (call for call in attempt.calls if call not in done and call not in calls)
            looking |= bool(calls) and not attempt.tool.acts
    return calls, blocked


def search_call(chat: Conversation, tools: list[Tool]) -> list[Call]:
    """A search tool takes any question that nothing else answers."""
    wanted = is_question(chat.question) or values.SEARCH_ORDER.match(chat.question)
    for tool in tools:
        if wanted and tool.searches and not tool.acts and not chat.results:
            with suppress(UnfillableError):
                attempt = _attempt(chat, Step(tool, chat.question))
                asked = terms(" ".join(map(str, attempt.calls[0].arguments.values())))
                if not attempt.missing and asked & terms(chat.question):
                    return attempt.calls
    return []


def closing_tool(chat: Conversation, tools: list[Tool]) -> Tool:
    """The tool for a call that must be made: a schema for the final answer, or the best fit."""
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
        _tool(to_json(function).decode()) for function in functions if isinstance(function, dict)
    ]


@remembered
def _tool(definition: str) -> Tool:
    function = json.loads(definition)
    return Tool(
        function["name"], str(function.get("description") or ""), function.get("parameters") or {}
    )
