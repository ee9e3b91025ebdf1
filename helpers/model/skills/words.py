"""Text as sentences, clauses and terms. A term is the same for synonyms, in either language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from helpers.model.skills import lexicon
from helpers.model.skills.caching import remembered

# Any letter beyond Latin-1. The range of Chinese characters itself is slow to compile.
HAN = r"[^\W\x00-\xff]"
# Longer "sentences" are cut, which bounds what any pattern or cache can cost.
LONGEST_SENTENCE = 600
CODE = r"(?<![A-Za-z0-9])[A-Za-z]{1,8}[-_]?\d[0-9A-Za-z]{0,24}(?:-[0-9A-Z]{1,12}){0,4}"
Terms = frozenset[str]

_WORD = re.compile(rf"({CODE})|({HAN}+)|(?i:xi'an)|[A-Z]?[a-zß-ÿ]+|[A-Z]+(?![a-z])")
# A verb such as 打车 may have words inside it: 打了一次车.
_SPLITTING = "打吃请开下生"
_SPLIT_VERB = re.compile(f"([{_SPLITTING}])(?:[了过]?[一两三几]?[次个顿趟场]|[了过])(.)")
_HAN = re.compile("[\u4e00-\u9fff]")
_LATIN = re.compile(r"(?<![\w-])[A-Za-z]+(?![\w-])")
_SENTENCE_END = re.compile(
    r"(?<=[。！？])(?![”」])|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|No|no)\.)(?<!e\.g\.)\s+|\n"
)
_CLAUSE_END = re.compile(r"[;；，]|,(?!\d{3})(?! \d{4}\b)| (?:and|but) (?=(?:I|i|my|the user)\b)")
_ASKING = re.compile(
    r"[?？]\W{0,3}$|[吗呢]\W{0,3}$|什么|多少|多久|怎[么样]|如何|哪|谁|是否|能否|啥|(.)不\1|有没有"
    r"|几[天点号个岁晚]|^\W{0,3}(?:(?:and|so|also|please) |\w+, )?(?:what|which|who|where|when"
    r"|why|how"
    r"|tell me(?! a )|remind me(?! to)|explain|(?:do|does|did|is|are|can|could|should|may) (?:i"
    r"|we|you"
    r"|the|my))\b"
    r"|^请?(?:告诉我|介绍)",
    re.IGNORECASE,
)


class Token(NamedTuple):
    term: str  # empty for a filler; "city:…" and "id:…" name one particular thing
    start: int
    end: int


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    word = word.lower()
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and word[-1] == word[-2]:
        word = word[:-1]
    return word.removesuffix("e") if len(word) > 3 else word


def _learn(words: Iterable[str], *meaning: str) -> None:
    for word in words:
        _MEANINGS[word.lower()] = meaning
        stem = "-".join(map(_stem, word.split("-")))
        # "times" and "time" share a stem, which goes to the shorter word.
        if len(word) < _STEMS.get(stem, (99, ()))[0] or not any(_STEMS[stem][1]):
            _STEMS[stem] = (len(word), meaning)


_MEANINGS: dict[str, tuple[str, ...]] = {}
_STEMS: dict[str, tuple[int, tuple[str, ...]]] = {}
_CHINESE: dict[str, str] = {}
_BROADER: dict[str, list[str]] = {}
_learn(lexicon.FILLERS.split(), "")
for _line in lexicon.IDEAS.strip().splitlines():
    _synonyms, _hints = (part.split() for part in _line.partition(">")[::2])
    _learn(_synonyms, _synonyms[0])
    _CHINESE[_synonyms[0]] = next(word for word in _synonyms if not word.isascii())
    _BROADER[_synonyms[0]] = _hints
_names = lexicon.CITIES.split()
for _english, _chinese in zip(_names[::2], _names[1::2], strict=True):
    _learn((_english, _chinese), _city := "city:" + _english.replace("-", " "))
    _CHINESE[_city] = _chinese
for _code, _spellings in lexicon.CURRENCIES.items():
    _learn(_spellings.split(), _code.lower())
for _word, _ideas in lexicon.COMPOUNDS.items():
    _learn([_word], *_ideas.split())
_PHRASE_OPENERS = {stem.partition("-")[0] for stem in _STEMS if "-" in stem}
_COMPOUND_NAMES = {
    frozenset(ideas.split()): word
    for word, ideas in lexicon.COMPOUNDS.items()
    if " " in ideas and not word.isascii()
}


def is_known(term: str) -> bool:
    return term in _CHINESE


def has_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


@remembered
def language_of(text: str) -> str | None:
    """The language code, or None for a text with no words, such as a bare id."""
    sample = text[:300] + text[-300:]
    chinese, english = len(_HAN.findall(sample)), len(_LATIN.findall(sample))
    if not chinese and not english:
        return None
    return "zh" if chinese >= english else "en"


@remembered
def sentences(text: str) -> tuple[str, ...]:
    return tuple(
        piece
        for whole in _SENTENCE_END.split(text)
        for start in range(0, len(whole), LONGEST_SENTENCE)
        if (piece := whole[start : start + LONGEST_SENTENCE].strip())
    )


def clauses(sentence: str) -> list[str]:
    return [clause for part in _CLAUSE_END.split(sentence) if (clause := part.strip())]


@remembered
def is_question(sentence: str) -> bool:
    return _ASKING.search(sentence) is not None


def _chinese_tokens(run: str, offset: int) -> Iterator[Token]:
    """Longest known word first; what lies between known words is read in overlapping pairs."""
    at = unknown_from = 0
    while at <= len(run):
        word = next((w for n in (5, 4, 3, 2, 1) if (w := run[at : at + n]) in _MEANINGS), "")
        meaning = _MEANINGS.get(word, ())
        if len(word) < 2 and (split := _SPLIT_VERB.match(run, at)):
            whole = _MEANINGS.get(split[1] + split[2])
            word, meaning = (split[0], whole) if whole else (word, meaning)
        if word or at == len(run):
            for start in range(unknown_from, max(at - 1, min(at, unknown_from + 1))):
                end = min(start + 2, at)
                yield Token(run[start:end], offset + start, offset + end)
            for term in meaning:
                yield Token(term, offset + at, offset + at + len(word))
            unknown_from = at + len(word)
        at += len(word) or 1


@lru_cache(maxsize=4096)
def tokens(sentence: str) -> tuple[Token, ...]:
    found: list[Token] = []
    previous, previous_end = "", -9
    for match in _WORD.finditer(sentence):
        word, (start, end) = match[0], match.span()
        if match.lastindex == 1:
            found.append(Token("id:" + word.upper(), start, end))
        elif match.lastindex == 2:
            found += _chinese_tokens(word, start)
        elif word == "IT":
            found.append(Token("it", start, end))
        else:
            stem = _stem(word)
            joined = previous in _PHRASE_OPENERS and start - previous_end == 1
            if joined and (phrase := _STEMS.get(f"{previous}-{stem}")):
                found[-1] = Token(phrase[1][0], found[-1].start, end)
            else:
                for term in _MEANINGS.get(word.lower()) or _STEMS.get(stem, (0, (stem,)))[1]:
                    found.append(Token(term, start, end))
            previous, previous_end = stem, end
    return tuple(found)


@remembered
def terms(text: str) -> Terms:
    pieces = sentences(text) if len(text) > LONGEST_SENTENCE else (text,)
    return frozenset([token.term for piece in pieces for token in tokens(piece) if token.term])


def broadened(found: Terms) -> Terms:
    """With the ideas that the terms hint at: a taxi is transport, an umbrella means weather."""
    return found.union(*(_BROADER.get(term, ()) for term in found))


@cache
def _roots() -> dict[str, set[str]]:
    """For each idea, a piece of every word that means it or hints at it."""
    roots = defaultdict(set)
    for word, meaning in _MEANINGS.items():
        for term in broadened(frozenset(meaning)):
            roots[term].add(max(map(_root, word.split("-")), key=len))
            if len(word) == 2 and word[0] in _SPLITTING:
                roots[term].add(word[0])
    return dict(roots)


def _root(word: str) -> str:
    return _stem(word).removesuffix("y")


def traces(wanted: Terms) -> set[str]:
    """Strings of which a text, in lower case, must hold one if it is to bear on these terms."""
    spelled = (term.removeprefix("id:").lower().removesuffix("y") for term in wanted)
    return set(spelled).union(*(_roots().get(term, ()) for term in wanted))


def particulars(found: Terms) -> Terms:
    """The cities and ids among the terms."""
    return frozenset(term for term in found if ":" in term)


def translated(label: str, language: str) -> str:
    """A label or a city in the given language if the lexicon has all its words, else as it is."""
    label = label.replace("_", " ")
    found = [token.term for token in tokens(label[:LONGEST_SENTENCE])]
    if has_chinese(label) == (language == "zh") or not found or not all(map(is_known, found)):
        return label
    if language == "en":
        return " ".join(term.removeprefix("city:") for term in found)
    return _COMPOUND_NAMES.get(frozenset(found)) or "".join(_CHINESE[term] for term in found)
