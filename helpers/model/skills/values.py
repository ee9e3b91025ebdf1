"""Finding the value of one field, such as `city` or `amount`, in one text."""

import re
from functools import lru_cache
from typing import Any

from helpers.model.skills.entities import Entity, entities, expression_in, places
from helpers.model.skills.words import (
    Terms,
    broadened,
    clauses,
    is_question,
    sentences,
    terms,
    tokens,
)

# A text field's kind, by the words of its name or else of its description. The first match wins.
_KINDS = (
    ("other", "topic"),
    ("email", "email"),
    ("phone", "phone"),
    ("language", "language lang"),
    ("url", "url uri link"),
    ("currency", "currency"),
    ("date", "date day deadline birthday"),
    ("time", "time"),
    ("id", "id sku"),
    ("city", "city destination origin place"),
    ("expression", "calculate expr formula"),
    ("query", "query question q keyword keywords input prompt 问题 关键词"),
    ("reason", "reason"),
    ("prose", "text content body message note summary description title sentence issue 内容 描述"),
    (
        "name",
        "name employee person customer manager seller company user username recipient author who",
    ),
)
_KIND_WORDS = [(kind, frozenset(words.split())) for kind, words in _KINDS]
_ENTITY_KINDS = {"number": ("money", "number"), "name": ("name",), "id": ("id",)}
_SOURCE = frozenset({"from", "origin", "start", "base"})
_TARGET = frozenset({"to", "destination", "end", "target", "arrival"})
_AFTER_FROM = re.compile(r"(?:\bfrom|从|由) ?$", re.IGNORECASE)
_AFTER_TO = re.compile(r"(?:\b(?:to|into|until)|[到去至往成给飞]) ?$", re.IGNORECASE)
_MONEY = terms("amount price budget limit expense salary balance")
_OWNERS = terms(
    "employee expense invoice order customer ticket flight train product project room contract"
)
_PROSE = re.compile(
    r"(?:[:：](?!\d)|\bsaying\b|\bthat says\b|\bthat\b|\babout\b|内容是|[说]|提醒我"
    r"|\bremind me to\b) ?(.{2,})",
    re.I,
)
SEARCH_ORDER = re.compile(
    r"^(?:please )?(?:search(?: the web| online)?(?: for)?|google) "
    r"|^请?(?:帮我)?(?:上网)?搜[索搜]?(?:一?下)? ?",
    re.IGNORECASE,
)
_THING = re.compile(
    r"^(?:The )?([^,，:：]{2,40}?) ?(?:costs|sells for|的?售价|的?价格)"
    r"|\b(?:to|attend\w*|at) (?:an?|the) ([\w ]{2,40}?)(?: (?:on|at|in|with)\b|\.|$)"
    r"|参加([^，。]{2,20})"
)
_TITLE = re.compile(
    r"(?:\b(?:subject|titled?)(?: is)?|[主标]题[是为]?)[:： ]*(.+?)(?: saying| and |[,，。]|内容|$)"
)
_REASON = re.compile(
    r"(?:\bbecause(?: of)?|\bfor(?! \d)|因为|用于) ?([^,，。;；]{2,})", re.IGNORECASE
)


class Field:
    def __init__(self, name: str, schema: dict[str, Any], json_type: str) -> None:
        self.name, self.schema, self.type = name, schema, json_type
        self.description = str(schema.get("description", ""))
        self.terms = terms(name)
        self.words = self.terms.union(name.lower().split("_"))
        if json_type in ("number", "integer") and "id" not in self.terms:
            self.kind = "number"
        else:
            described = self.description[:80]
            self.kind = _text_kind(self.words, str(schema.get("format", ""))[:20], described)


@lru_cache(maxsize=1024)
def _text_kind(name: Terms, text_format: str, description: str) -> str:
    described = terms(re.split(r"[,，(（.。]| of | to | for ", description)[0])
    if {"id", "name"} <= described:  # "A ticker or a name"
        described = frozenset()
    for words in (frozenset(text_format.split("-")), name, described):
        for kind, signs in _KIND_WORDS:
            # A product's name is not a person's.
            if words & signs and not (kind == "name" and words & {"product", "file", "project"}):
                return kind
    return "city" if name in ({"from"}, {"to"}) else "other"


def labelled(field: Field, pairs: list[tuple[str, str]]) -> str | None:
    """The value whose label fits the field best; the last one of equals."""
    best: tuple[float, str | None] = (0, None)
    own, described = field.terms - {"cny"}, terms(field.description)
    for label, value in pairs:
        key = terms(label) - {"cny"}
        if label.lower().replace(" ", "_") == field.name.lower():
            fit = 4.0
        elif not key or not own:
            continue
        elif key == own:
            fit = 3
        elif own - {"name"} == key - {"name"} or (
            key == {"name"} and own <= {"employee", "name", "person", "full"}
        ):
            fit = 2.5
        elif (own < key and own != {"name"}) or (key < own and key - {"name", "date", "amount"}):
            fit = 2 - 0.1 * len(key ^ own) - ("tax" in key - own)
        elif key <= described and key - {"name", "id"} and not key & _OWNERS:
            fit = 1
        elif field.kind == "date" and key == {"date"} and not field.words & (_SOURCE | _TARGET):
            fit = 0.5
        else:
            continue
        if fit >= best[0]:
            best = (fit, value)
    return best[1]


def candidates(field: Field, text: str) -> list[Entity]:
    """The entities of the field's kind, less those that the text gives another meaning."""
    if field.name in ("to", "from", "recipient") and (emails := entities(text, "email")):
        return emails
    has_direction = field.kind in ("city", "other") and field.words & (_SOURCE | _TARGET)
    if has_direction and not entities(text, "city") and (found := entities(text, "currency")):
        return found
    if field.kind == "city":
        return places(text)
    if field.kind in ("other", "query", "reason", "prose", "expression", "language"):
        return []
    found = entities(text, *_ENTITY_KINDS.get(field.kind, (field.kind,)))
    if field.kind == "id":
        found = found or [e for e in entities(text, "number") if e.label & (field.terms | {"id"})]
        owners = field.terms & _OWNERS
        return [e for e in found if not owners or not (_owner(e) - owners)]
    if field.kind == "name":
        return [e for e in found if not re.search(r"\b(?:in|near) $", e.before)]
    if field.kind == "number" and field.terms & _MONEY:
        return [
            e for e in found if e.kind == "money" or not e.unit & terms("day night person age hour")
        ]
    return found


def _owner(entity: Entity) -> Terms:
    """What the words just before an id say that it identifies."""
    named = [t.term for t in tokens(entity.before[-20:]) if t.term and t.term != "id"]
    close = not re.search(r"\b(?:for|of|by|to)\s+$|[给为]\s?$", entity.before)
    return frozenset(named[-1:]) & _OWNERS if close else frozenset()


def is_pointed_to(field: Field, entity: Entity) -> bool:
    """Whether the words around an entity tie it to this field rather than another of its kind."""
    if field.words & _SOURCE:
        return _AFTER_FROM.search(entity.before) is not None
    if field.words & _TARGET:
        return _AFTER_TO.search(entity.before) is not None
    own = field.terms or terms(field.description)
    if field.kind == "number":
        units = entity.unit | ({"night", "day"} if entity.unit & {"night", "day"} else set())
        if own & units or (entity.kind == "money" and own & _MONEY):
            return True
        counted = "quantity" in own and entity.kind == "number"
        return counted or (bool(own & entity.label) and not entity.unit & terms("day night person"))
    if field.kind == "id":
        return bool(own & _owner(entity)) or entity.text[0].lower() == field.name[:1].lower()
    if field.kind == "name":
        return bool(own & entity.label) or (
            "seller" in own and entity.before.endswith(("at ", "from "))
        )
    return True


def wording(field: Field, text: str) -> str | None:
    """The value of a field that takes free text."""
    text = text.strip()[:2000]
    quoted = [entity.text for entity in entities(text, "quote")]
    if field.kind == "expression":
        return expression_in(text)
    if field.kind == "language":
        joint = r"\bfrom |从" if field.words & _SOURCE else r"\b(?:into|to|in) |[成为]"
        named = re.findall(rf"(?:{joint})([A-Z][a-z]+|\w{{1,4}}?[文语])", text)
        return str(named[-1]) if named else None
    if field.kind == "query":
        return quoted[0] if quoted else SEARCH_ORDER.sub("", text) or text
    if field.kind == "reason" and (reasons := _REASON.findall(text)):
        return str(reasons[-1]).strip(" .")
    if field.kind == "prose":
        if "title" in field.terms and not quoted and (titled := _TITLE.search(text)):
            return titled[1]
        match = _PROSE.search(text)
        if quoted and ("title" in field.terms or not match or quoted[-1] in match[1]):
            return quoted[0 if "title" in field.terms else -1]
        return match[1].strip() if match else None
    return None


def thing_named(fields: list[Field], text: str) -> str | None:
    """Beside a price or a list of people, `name` is a product's or an event's, not a person's."""
    of_a_thing = any(
        field.terms == {"price"} or (field.type == "array" and "person" in field.terms)
        for field in fields
    )
    match = _THING.search(text[:600]) if of_a_thing else None
    return match[match.lastindex or 0] if match else None


def kind_of_it(field: Field, text: str) -> str | None:
    """A word for one kind of what the field names: "sunny" for `conditions`."""
    for sentence in sentences(text):
        for token in tokens(sentence):
            hinted = broadened(frozenset([token.term])) - {token.term}
            if hinted & field.terms and token.term != "temperature":
                return sentence[token.start : token.end]
    return None


def after_its_name(field: Field, text: str) -> str | None:
    """The words that follow the field's name: "Apollo" in "the project is Apollo"."""
    for sentence in sentences(text):
        for clause in clauses(sentence):
            for token in tokens(clause):
                if token.term in field.terms and (
                    match := re.match(
                        r"(?: is| was|是|为|叫) ?(.{1,60}?)[.。]?$", clause[token.end :]
                    )
                ):
                    return None if is_question(match[1]) else match[1]
    return None
