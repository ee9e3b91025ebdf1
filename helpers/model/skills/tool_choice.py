"""Which tools a request asks for, judged by their names, descriptions and schemas."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from helpers.model.skills import lexicon
from helpers.model.skills.caching import remembered
from helpers.model.skills.choices import affirmed_and_denied
from helpers.model.skills.entities import expression_in
from helpers.model.skills.facts import sentence_facts
from helpers.model.skills.words import (
    Terms,
    broadened,
    clauses,
    is_known,
    is_question,
    particulars,
    sentences,
    terms,
    tokens,
)

MOST_PIECES = 40
# The relevance that a first tool needs, a further one, and a look-up beside an act.
_FIRST_FIT, _FURTHER_FIT, _CLEAR_FIT = 0.6, 1.2, 2.4
# A tool that changes something is called only when the user asks for that very act.
_ACTS = terms(
    "submit create book send cancel delete update save approve reject transfer remind reset pay"
)
_SIMILAR_ACTS = (
    terms("submit create book add"),
    terms("cancel delete"),
    terms("save create add remind"),
)
_ASKS_HOW = re.compile(
    r"\bhow (?:do|can|to|should|long|soon)\b|^(?:who|when|what|which|why|was|has|did|is|are|should"
    r"|can i|may i|do i)\b"
    r"|怎么|如何|谁|了[吗没]|已经?.{0,3}过了|多久|什么时候|能.{0,12}吗|是否",
    re.IGNORECASE,
)
_NOUN_AS_ORDER = re.compile(
    r"(?:^|please |to |you )(?:file|log|open|put in|place|order|claim|reimburse|email|request"
    r"|set)\b"
    r"|(?:帮我|我[要想]|请|给我)(?:报销|请)|[发寄].{0,3}邮件|开.{0,4}工单|请.{1,4}假|remind me to",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"(?:the|it|today)\b[\w' ]{0,30} (?:is|was) (?:\w+ )?(?:nice|lovely|great|good|bad|awful)\b"
    r"[\w ]*(?:, thank[\w ]*)?\W*$"
    r"|[^\W请帮把译析]{0,12}(?:[真太很挺][好热冷差棒]|不错)[了啊的]?\W*$",
    re.IGNORECASE,
)
_ASKS_FOR_HELP = re.compile(r"\b(?:can|could|would|will) you\b|帮我|麻烦", re.IGNORECASE)
# Words of so many requests and descriptions that one of them alone points to no tool.
_COMMON = terms(
    "city date day name id time amount limit category employee company price person unit cny "
    "night annual"
)
_JOINT = re.compile(
    r"((?:,(?!\d{3})|[;；，、]| and\b| then\b| also\b|和|以及|并且?|然后|再(?!见)|顺便"
    r"|还有(?![多几]))+ ?)",
    re.IGNORECASE,
)
# Wordings that ask for an idea without naming it.
_IMPLIED = re.compile(
    r"(?=[stprw的谁])(?:(?P<add>\b(?:sum|total) of\b|的和)|(?P<multiply>\bproduct of\b)"
    r"|(?P<remind>remind me to)|(?P<employee>\bwho\b|谁))"
)
_CURRENCIES = frozenset(map(str.lower, lexicon.CURRENCIES))
_SYMBOLS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]

    @cached_property
    def title(self) -> Terms:
        return terms(re.sub(r"(?<=[a-z])2(?=[a-z])|\d+$", " ", self.name))

    @cached_property
    def purpose(self) -> Terms:
        text = re.split(r"\n\s*(?:Args|Parameters|参数)[:：]", self.description)[0]
        return terms(text) - particulars(terms(text))

    @cached_property
    def inputs(self) -> Terms:
        properties = self.parameters.get("properties")
        fields = properties.items() if isinstance(properties, dict) else ()
        return terms(
            " ".join(f"{name} {s.get('enum', '')}" for name, s in fields if isinstance(s, dict))
        )

    @cached_property
    def acts(self) -> Terms:
        """What it does to the world: the verb that opens its name, or else its description."""
        verb = re.split(r"[_\-.]|(?<=[a-z])(?=[A-Z])", self.name)[0]
        if verb.lower() in (
            "file",
            "open",
            "log",
            "add",
            "set",
            "make",
            "place",
            "request",
        ) and self.title - {"add"}:
            return terms("submit create add save") | self.title & _ACTS
        if terms(verb) and not terms(verb) & _ACTS:
            verb = self.description.partition(" ")[0][
                : 2 if not self.description[:1].isascii() else 20
            ]
        return terms(verb) & _ACTS

    @property
    def searches(self) -> bool:
        return bool(
            re.search(
                "search|retriev|faq|polic|knowledge|docs|搜索|检索",
                f"{self.name} {self.description}",
                re.I,
            )
        )


@dataclass(frozen=True)
class Step:
    tool: Tool
    text: str  # the part of the request that asks for it


@remembered
def _asked(text: str) -> Terms:
    asked = terms(text)
    if expression := expression_in(text) if any(map(str.isdigit, text)) else None:
        asked |= {
            "calculate",
            *(word for symbol, word in _SYMBOLS.items() if symbol in expression[1:]),
        }
    asked |= {str(match.lastgroup) for match in _IMPLIED.finditer(text.lower())}
    if asked & _ACTS and is_question(text) and any(term.startswith("id:") for term in asked):
        asked |= {"status"}  # "Was C-1 approved?"
    if len(asked & _CURRENCIES) + ("$" in text) > 1:
        asked |= {"convert", "currency"}
    return asked


def _is_ordered(tool: Tool, text: str) -> bool:
    affirmed = affirmed_and_denied(text)[0]
    if _NOUN_AS_ORDER.search(text):
        affirmed |= {"send" if re.search("email|邮件", text, re.IGNORECASE) else "submit"}
    accepted = tool.acts.union(*(group for group in _SIMILAR_ACTS if group & tool.acts))
    only_asks = _ASKS_HOW.search(text) and not _ASKS_FOR_HELP.search(text)
    return bool(affirmed & accepted) and not only_asks


def relevance(tool: Tool, text: str) -> float:
    """How well a tool fits a text; 0 for not at all."""
    asked = _asked(text)
    hinted = broadened(asked)
    if tool.acts and not _is_ordered(tool, text):
        return 0
    named = tool.title & hinted
    matched = named | (tool.purpose & hinted)
    whole_name = bool(named) and named == tool.title
    unexplained = {
        t for t in asked - matched - tool.inputs - _COMMON if is_known(t) and ":" not in t
    }
    unexplained -= {term for term in unexplained if broadened(frozenset([term])) & matched}
    if (
        not matched - _COMMON - {"expense", "travel"}
        and not whole_name
        and (unexplained or not (named or len(matched) > 1))
    ):
        return 0
    if (
        tool.acts
        and tool.title - _ACTS - {"set"}
        and not matched - _ACTS
        and (unexplained or not tool.acts & asked)
    ):
        return 0
    if unexplained & _ACTS and not (tool.acts or whole_name or tool.searches or len(named) > 1):
        return 0  # "How do I book a hotel?" is no question for `get_hotel_limit`
    weights = (
        (0.3 if term in _COMMON else 1)
        * (1 if term in asked else 0.7)
        * (1 if is_known(term) or term in named else 0.6)
        for term in sorted(matched)
    )
    coverage = len(named) / len(tool.title) if named else 0
    return sum(weights) + 1.5 * coverage + 0.1 * len(tool.inputs & hinted) + bool(tool.acts)


def _requests(question: str) -> list[str]:
    """The sentences that ask for something, leaving out what users say about themselves."""
    kept = []
    for sentence in sentences(question)[-MOST_PIECES:]:
        if not is_question(sentence) and _REMARK.match(sentence):
            continue
        parts = clauses(sentence)
        telling = [
            part
            for part in parts
            if not is_question(part) and sentence_facts(part) and not terms(part) & _ACTS
        ]
        telling = [
            part for part in telling if not re.search(r"[:：=]|查|\b(?:check|find|look)", part)
        ]
        if len(telling) < len(parts):
            for part in telling:
                sentence = sentence.replace(part, "")
            kept.append(sentence)
    return kept


def _pieces(sentence: str) -> list[tuple[str, str]]:
    """A sentence cut at each "and" or comma, as (joint, piece); "Rome and Oslo" stays whole."""
    parts = ["", *_JOINT.split(sentence)][: 2 * MOST_PIECES]
    found: list[tuple[str, str]] = []
    for joint, piece in zip(parts[::2], parts[1::2], strict=True):
        around = tokens(found[-1][1])[-1:] + tokens(piece)[:1] if found else ()
        if (
            len(around) == 2
            and len({t.term.partition(":")[:2] for t in around}) == 1
            and ":" in around[0].term
        ):
            found[-1] = (found[-1][0], found[-1][1] + joint + piece)
        else:
            found.append((joint, piece))
    return found


def _begins_a_step(tool: Tool, piece: str, steps: list[Step]) -> bool:
    score = relevance(tool, piece)
    if not steps:
        return score >= _FIRST_FIT
    # What follows an act is likelier to be its details than a new request.
    if steps[-1].tool.acts and not tool.acts and not is_question(piece):
        return score >= _CLEAR_FIT and not terms(piece) & steps[-1].tool.inputs
    return score >= _FURTHER_FIT


def plan(tools: list[Tool], question: str) -> list[Step]:
    """One step for each thing that is asked, in the order of the question."""
    steps: list[Step] = []
    lead = ""
    for joint, piece in (piece for sentence in _requests(question) for piece in _pieces(sentence)):
        tool = max(tools, key=partial(relevance, text=piece)) if len(tools) > 1 else tools[0]
        if _begins_a_step(tool, piece, steps):
            unexplained = _asked(piece) - tool.title - tool.purpose - tool.inputs
            steps += [
                Step(t, piece) for t in tools if not t.acts and t.title and t.title <= unexplained
            ]
            steps.append(Step(tool, (lead + joint + piece if lead else piece).strip()))
            lead = ""
        elif steps:
            steps[-1] = Step(steps[-1].tool, steps[-1].text + (joint or " ") + piece)
        else:
            lead += (joint or " ") + piece
    if not any(step.tool.acts for step in steps):
        return steps
    # "The hotel bill came to 480, please submit it" does not ask for a hotel look-up too.
    return [
        s
        for s in steps
        if s.tool.acts or is_question(s.text) or relevance(s.tool, s.text) >= _CLEAR_FIT
    ]
