"""The values that a text holds: cities, people, ids, dates, amounts and the like."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from helpers.model.skills import lexicon
from helpers.model.skills.dates import DATE, TIME
from helpers.model.skills.words import CODE, HAN, Terms, is_known, sentences, terms, tokens

_CURRENCY_CODES = {
    spelling: code
    for code, spellings in lexicon.CURRENCIES.items()
    for spelling in spellings.split()
}
_CURRENCY = "|".join(
    rf"(?<![a-z]){word}(?![a-z])" if word.isascii() and word.isalpha() else re.escape(word)
    for word in sorted(_CURRENCY_CODES, key=len, reverse=True)
)
_NUMBER_WORDS = lexicon.NUMBER_WORDS.split()
_DIGITS = dict(zip("零一二三四五六七八九两", (*range(10), 2), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000}
_NUMBER = (
    r"(?:(?<![\w)])-)?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?(?:k\b| ?[万千])?"
    rf"|\b(?:{'|'.join(_NUMBER_WORDS)})\b"
    r"|(?!一[间个张份件台])[一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,8}"
    r"(?=[天晚人位元块张件台间岁次加减乘除本杯份]|小时|分钟|美元|欧元|个)"
)
_OPERAND = r"\(* ?\d[\d.]{0,18} ?\)*"
_EXPRESSION = re.compile(rf"{_OPERAND}(?: ?(?:\*\*|[-+*/%]) ?{_OPERAND}){{1,30}}")
_OPERATORS = {
    "+": "plus|加上?",
    "-": "minus|减去?",
    "*": "times|multiplied by|乘以?|[×x]",
    "/": "divided by|除以|÷",
}
_MAY_CALCULATE = re.compile(rf"[\d)）] ?(?:[-+*/%]|{'|'.join(_OPERATORS.values())})")
# The first kind that matches wins, so the digits of a date or an id are never read as a number.
_KINDS = {
    "email": r"(?<![A-Za-z0-9._+-])[A-Za-z0-9._+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
    "url": r"https?://[!#-+\--~]*[A-Za-z0-9/]",
    "date": DATE,
    "time": TIME,
    "phone": r"(?<!\d)(?:1[3-9]\d[ -]?\d{4}[ -]?\d{4}|\+\d[\d -]{7,16}\d|\(?\d{3}(?:-"
    r"|\) ?)\d{3,4}-\d{4})(?!\d)",
    "money": rf"(?:{_CURRENCY}) ?(?=\d)(?:{_NUMBER})|(?:{_NUMBER}) ?(?:{_CURRENCY})",
    "id": rf"{CODE}|(?<=#)\d{{2,20}}|(?<![\d.,])\d{{8,24}}(?![\d.])",
    "number": _NUMBER,
}
_VALUE = re.compile("|".join(f"(?P<{k}>{v})" for k, v in _KINDS.items()), re.IGNORECASE)
_A_NUMBER = re.compile(_NUMBER, re.IGNORECASE)
_A_CURRENCY = re.compile(_CURRENCY, re.IGNORECASE)
_QUOTED = re.compile(r'["“「《]([^"”」》]{1,300})["”」》]|(?<!\w)[\'‘]([^\'’]{1,300})[\'’](?!\w)')
_CAPITALISED = re.compile(r"(?<![A-Za-z'’])[A-ZÀ-Þ][A-Za-zß-ÿ]+(?: [A-ZÀ-Þ][a-zß-ÿ]+){0,3}")
# A sentence's first word is capitalised anyway, so what follows must show that it is a name.
_AFTER_A_SUBJECT = re.compile(
    r"['’,]|[.?]?$| (?:is|was|has|and|from|\w+ed|lives|works|spent|paid|took)\b"
)
_NOT_IN_A_NAME = "今昨住发想已正将买花报订"
_CHINESE_NAME = re.compile(rf"(?=([{lexicon.SURNAMES}小老]{HAN}{{1,2}}))")


@dataclass(frozen=True)
class Entity:
    kind: str  # a key of _KINDS, or city, currency, quote, name
    text: str
    sentence: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def before(self) -> str:
        return self.sentence[max(0, self.start - 40) : self.start]

    @property
    def unit(self) -> Terms:
        """The term that follows: "nights" in "3 nights"."""
        after = [t for t in tokens(self.sentence) if self.end <= t.start <= self.end + 1]
        return frozenset(token.term for token in after if token.term)

    @property
    def label(self) -> Terms:
        """The terms that lead up to it: "budget" in "a budget of 500"."""
        return terms(re.split(r"[,;，；\d]", self.before)[-1][-24:])


def number_in(text: str) -> float | None:
    """The first number in a text: 1,200.50, 5k, three, 两, 三千五百."""
    match = _A_NUMBER.search(text) or _A_NUMBER.match(text + "元")
    if not match:
        return None
    written = match[0].lower().replace(",", "")
    if written in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(written)
    if written[0] not in _DIGITS and written[0] != "十":
        return float(written.rstrip("k万千 ")) * _POWERS.get(written[-1], 1)
    total = digit = 0
    for character in written:
        if character in _DIGITS:
            digit = _DIGITS[character]
        elif character == "万":
            total, digit = (total + digit) * 10_000, 0
        else:
            total, digit = total + (digit or 1) * _POWERS[character], 0
    # 三千五 is 3,500: a last digit counts one place below the power before it.
    return total + digit * (_POWERS.get(written[-2:-1], 10) // 10)


def currency_in(text: str) -> str | None:
    match = _A_CURRENCY.search(text)
    return _CURRENCY_CODES.get(match[0].lower()) if match else None


def expression_in(text: str) -> str | None:
    """Arithmetic, with spoken operators turned into symbols."""
    if not _MAY_CALCULATE.search(text[:1000]):
        return None
    text = (
        re.sub(rf"{DATE}|(?<![0-9)] )(?=[A-Za-z]{{2}}|[A-Z]){CODE}", "", text[:1000])
        .replace("（", "(")
        .replace("）", ")")
    )
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    for symbol, spoken in _OPERATORS.items():
        text = re.sub(rf"(?<=[\d)]) ?(?:{spoken}) ?(?=[\d(])", f" {symbol} ", text)
    match = _EXPRESSION.search(text)
    return match[0].strip(" .") if match else None


def _names(sentence: str) -> Iterator[tuple[int, int]]:
    """Where the proper names are: capitalised or surname-led words that the lexicon lacks."""
    found = tokens(sentence)
    if all(not t.term or is_known(t.term) for t in found):
        return
    known = {at for t in found if not t.term or is_known(t.term) for at in range(t.start, t.end)}
    for match in _CAPITALISED.finditer(sentence):
        start, end = match.span()
        if start == 0 and (0 in known or " " not in match[0]):
            if 0 not in known and _AFTER_A_SUBJECT.match(sentence, end):
                yield start, end
            start = sentence.find(" ", 0, end) + 1 or end
        if any(at not in known and sentence[at] != " " for at in range(start, end)):
            yield start, end
    for match in _CHINESE_NAME.finditer(sentence):
        start, end = match.span(1)
        end -= end - start == 3 and (end - 1 in known or sentence[end - 1] in _NOT_IN_A_NAME)
        follows_a_word = start - 1 in known or not re.match(HAN, sentence[start - 1 : start])
        if follows_a_word and start + 1 not in known:
            yield start, end


def _value_spans(sentence: str) -> list[tuple[str, int, int]]:
    return [(str(match.lastgroup), *match.span()) for match in _VALUE.finditer(sentence)]


def _name_spans(sentence: str) -> list[tuple[str, int, int]]:
    if not (found := list(_names(sentence))):
        return []
    values = [e for family in ("value", "currency") for e in _scan(family, sentence)]
    return [("name", a, b) for a, b in found if not any(e.start <= a < e.end for e in values)]


_SCANNERS: dict[str, Callable[[str], list[tuple[str, int, int]]]] = {
    "value": _value_spans,
    "name": _name_spans,
    "currency": lambda s: [("currency", *m.span()) for m in _A_CURRENCY.finditer(s)],
    "quote": lambda s: [("quote", *m.span(m.lastindex or 0)) for m in _QUOTED.finditer(s)],
    "city": lambda s: [("city", t.start, t.end) for t in tokens(s) if t.term.startswith("city:")],
}


@lru_cache(maxsize=4096)
def _scan(family: str, sentence: str) -> tuple[Entity, ...]:
    spans = _SCANNERS[family](sentence)
    return tuple(Entity(kind, sentence[start:end], sentence, start) for kind, start, end in spans)


def entities(text: str, *kinds: str) -> list[Entity]:
    """The entities of the given kinds, in the order of the text."""
    families = dict.fromkeys("value" if kind in _KINDS else kind for kind in kinds)
    found: list[Entity] = []
    for sentence in sentences(text):
        own = [e for family in families for e in _scan(family, sentence) if e.kind in kinds]
        found += sorted(own, key=lambda entity: entity.start)
    return found


def places(text: str) -> list[Entity]:
    """Known cities, and names that stand where a place would: "in Reykjavik and Oslo"."""
    found: list[Entity] = []
    for entity in entities(text, "city", "name"):
        listed = bool(found) and re.search(r"(?:,| and| or) $", entity.before)
        placed = re.search(r"\b(?:in|to|from|near) $", entity.before)
        if entity.kind == "city" or listed or placed:
            found.append(entity)
    return found


def unknown_spans(text: str, known: Terms) -> list[Entity]:
    """Runs of words that are neither fillers nor in `known`: what a request is about."""
    found = []
    for sentence in sentences(text):
        runs: list[list[int]] = []
        for token in tokens(sentence):
            if not token.term or token.term in known:
                continue
            if runs and not sentence[runs[-1][1] : token.start].strip(" -_./"):
                runs[-1][1] = token.end
            else:
                runs.append([token.start, token.end])
        found += [Entity("words", sentence[start:end], sentence, start) for start, end in runs]
    return found
