"""What the user has said about themselves, in their own words or in a summary or profile."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

from helpers.model.skills.caching import remembered
from helpers.model.skills.conversation import Message
from helpers.model.skills.entities import entities, places
from helpers.model.skills.labels import sentence_pairs
from helpers.model.skills.words import (
    CODE,
    HAN,
    Terms,
    clauses,
    has_chinese,
    is_known,
    is_question,
    sentences,
    terms,
    tokens,
)

_NAME = r"(?-i:[A-ZÀ-Þ][a-zß-ÿ'-]+(?: [A-ZÀ-Þ][a-zß-ÿ'-]+){0,2})"
_TEAMS = (
    "finance|sales|marketing|engineering|legal|hr|human resources|(?-i:IT)|support|operations"
    "|research|design|product|accounting|procurement|r&d"
)
_NOW = r"(?:现在|目前|其实|已经|一直|平时|是|也|比较|更|最|很|刚)*"
# The label, then a pattern whose last group is the value. An empty label is the first group.
_STATEMENTS = (
    ("name", rf"\b(?:I am(?: called)?|call me) ({_NAME})(?!\w)"),
    ("name", rf"(?:我|^)(?:的?名字)?{_NOW}叫(?:做|我)? ?({HAN}{{2,4}}|{_NAME})$"),
    ("name", rf"我{_NOW}(?:叫|是.{{2,12}}的) ?({HAN}{{2,3}}|{_NAME})$"),
    ("name", rf"^({_NAME}) here$"),
    ("name", rf"叫我({HAN}{{2,3}}?)(?:就[行好]|吧)"),
    ("budget", r"预算[是为有]?([一二两三四五六七八九十][零一二三四五六七八九十百千万]+[元块]?)"),
    ("name", rf"我是 ?({HAN}{{2,4}}|{_NAME})$"),
    ("", r"\bmy ([\w' -]{1,40}?) (?:is|are|was|will be|(?:has )?(?:changed|gone up|went up"
         r"|been \w+) to) (?:now |actually |still |called |\w+ed to )?(.+)"),
    ("", r"\b(?:change|update|set|raise|lower|correct) my ([\w' -]{1,40}?) to (.+)"),
    ("", rf"我(?:的|们的?|(?=[最这]|工号|预算|名字))(.{{1,12}}?){_NOW}"
         r"(?:[改变调换提降][整高低]?[成为到]了?|是|为|叫) ?(.+)"),
    ("employee id", rf"(?:(?:employee|staff) (?:id|number)|工号)(?: is|是|为)? ?({CODE}|\d+)"),
    ("budget", r"(?:(?:^(?:the |and )?|\b(?:I|we|my|our|with a)\b.{0,30})budget(?: of| is"
               r"| to)?(?: now)?|预算\D{0,4}?) ?"
               r"((?:[$¥￥]|CNY )?\d[\d,.]* ?(?:[万千]?[元块]|万|k\b|million|CNY|yuan|RMB|USD"
               r"|dollars)?)"),
    ("department", r"\bI\b.{0,60}? (?:in|from|on|to|joined) the ([\w& ]{2,24}?) "
                   r"(?:department|team)"),
    ("department", rf"\bI (?:am|\w* ?work|moved|transferred)\b.{{0,40}}?\b(?:in|from"
                   rf"|to) ({_TEAMS})\b"),
    ("department", rf"(?:我|^){_NOW}(?:在|是|来自|[调转][到去]了?)(?:.{{2,6}}的)?(.{{2,8}}?"
                   rf"(?:部门?|团队))"),
    ("company", rf"\bI work (?:at|for) ({_NAME})"),
    ("company", r"我在(.{2,10}?(?:公司|科技|集团|银行))"),
    ("manager", rf"\bI report to ({_NAME})"),
    ("age", r"(?:\bI am |我(?:今年)? ?)(\d{1,3}) ?(?:years old|岁)"),
    ("job", r"\bI (?:am|work as) an? (?!bit|little)((?:\w+ ){0,2}\w+(?:er|or|ist|ant|ent|yst"
            r"|se))\b"),
    ("job", r"我是一?[名位](.{2,10})"),
    ("diet", r"(?:\bI am (?:a )?|我是?)(vegetarian|vegan|素食者|吃素)"),
    ("allergy", r"\bI am allergic to (.+)"),
    ("allergy", r"(?:我|^)对(.{1,12})过敏"),
    ("preference", r"\bI (?:\w+ly |always |now )?(?:prefer|like|love|enjoy) (.+)"),
    ("preference", rf"(?:我|^)(?:出差时?)?{_NOW}(?:喜欢|偏好|偏爱|习惯)(?![^是]*的[^是]*是"
                   rf"|是)(.+)"),
)  # fmt: skip
_PLACES = {
    "destination": re.compile(
        r"\b(?:I|we)\b.{0,24}\b(?:go|travel|fly|head|trip|visit)|(?:我|^下).{0,10}(?:去"
        r"|到.{2,5}出差)|^改?去.{2,4}$"
    ),
    "city": re.compile(
        r"\bI (?:\w+ )?(?:live|work|based|moved|relocated|am in|am .{0,40}(?:from|based))\b"
        r"|^based in"
        rf"|(?:我|^){_NOW}(?:住在|在|来自|常驻|[搬调]到)|我是.{{2,14}}[的人]"
    ),
}
_LOWERCASE_NAME = re.compile(
    r"^(?:hi|hello|hey)\W+(?:there\W+)?i(?:'m| am) ([a-z]+)(?:[.,!]|$)", re.I
)
_CORRECTION = re.compile(
    r"(?:make (?:that|it)|change (?:that|it) to|I meant|it should be|^it(?: is|'s)(?: now"
    r"| actually)?(?= (?-i:[A-Z\d]))|^改[成为]|^应该是) ?(.+)",
    re.IGNORECASE,
)
_SECOND_THOUGHT = re.compile(
    r"(?:\W*(?:actually|no|sorry|wait|不对|其实|[说记写搞]错了|抱歉|不好意思))+"
    r"\W*(?:it'?s |it is |是)(\w{1,12})\W*$",
    re.IGNORECASE,
)
_NO_CORRECTION = terms("fine good bad wrong right true late")
_QUOTED_DOCUMENT = re.compile(
    r"</?(?:invoice|receipt|doc|polic|ocr|faq|source|email|发票|资料)\w*>"
)
_FIRST_PERSON = (
    (r"\b(?:[Tt]he )?[Uu]ser['’]s\b", "my"),
    (r"\b(?:[Ii]['’]m|i am|(?:[Tt]he u|U)ser is(?: named)?)\b", "I am"),
    (r"\b(?:[Tt]he u|U)ser (\w+?)s\b", r"I \1"),
    (r"\b[Tt]he user\b|\bi\b", "I"),
    (
        r"(?:^This is|(?<=[oiy], )this is|^You are (?:helping|assisting|(?:talk|speak)ing (?:to"
        r"|with))) (?=[A-Z])",
        "I am ",
    ),
    (r"我家?[养有]了?一?[只个条位](\w{1,4}?)，?(?:[它他她]|名字?)?叫", r"我的\1叫"),
    (r"name['’]s\b", "name is"),
    (r"用户(?:名(?=叫))?", "我"),
)
_IN_A_SUMMARY = (
    (
        r"(?:^|(?<=: ))(?!The )([A-Z][a-z]+ [A-Z][a-z]+)(?: \(([^),]*)(?:, ([^)]*))?\))?"
        r" (?=is (?:plan|based|from|trav|going|in |an? )|works |lives )",
        r"I am \1 from \2 in \3, she ",
    ),
    (r"\b(?:[Hh]is|[Hh]er|[Tt]heir)\b", "my"),
    (rf"\b(?:[Hh]e|[Ss]he)(?: is)\b|^(?=[A-Z]){_NAME} is(?= based| from| trav| going)", "I am"),
    (r"(?:\b[Hh]e|\b[Ss]he|^|(?<=and)) ?(work|live|prefer|like|report)s\b", r" I \1"),
    (r"(?<!其)[他她]", "我"),
)
_GREETED = re.compile(
    rf"(?:Nice to meet you|Hello|Hi), ({_NAME})|(?:很高兴认识你|你好)，({HAN}{{2,3}})[。！]"
)
_MAY_HOLD_A_FACT = re.compile(
    r"\b(?:i|my|me|user|this is|that|it|budget|employee|here)\b|[我去:：=]|用户|工号"
    r"|预算|改[成为]",
    re.I,
)
_NOT_THE_USERS = re.compile(
    r"^\W*(?:q|a|question|answer|ai|assistant|问|答|问题|回答|助手)\d* ?[:：\"]", re.I
)
_NO_VALUE = re.compile(r"(?:not|no longer|to|that|it|this|you)\b|不|没|你|这", re.IGNORECASE)
_TAIL = re.compile(r" (?:now|instead|by the way|though|from now on)$| (?:not|because) .*|[了啦哦]$")
_ABOUT_THE_USER = re.compile(
    r"summary|profile|so far|earlier|摘要|画像|档案|用户信息|用户资料|此前", re.I
)


@dataclass(frozen=True)
class Fact:
    label: str
    value: str

    @cached_property
    def key(self) -> Terms:
        """A later fact with the same key corrects this one. One may like several things."""
        key = terms(self.label)
        if key in ({"preference"}, {"allergy"}):
            return key.union([t.term for t in tokens(self.value) if t.term][-1:])
        return key


@cache
def _patterns(*, chinese: bool) -> list[tuple[str, re.Pattern[str]]]:
    """Compiled on first use, and without the patterns that need 我 when there is no Chinese."""
    wanted = [(label, p) for label, p in _STATEMENTS if chinese or "我" not in p or "I am" in p]
    return [(label, re.compile(pattern, re.IGNORECASE)) for label, pattern in wanted]


def _is_a_name(value: str) -> bool:
    """A name follows "I am" in "I am Lin", but not in "I am Chinese" or 我是新人."""
    if not value.isascii() and entities(value, "name"):
        return True
    return value[0] < "\u4e00" and not all(not t.term or is_known(t.term) for t in tokens(value))


def _clause_facts(clause: str) -> Iterator[Fact]:
    for label, pattern in _patterns(chinese=has_chinese(clause)):
        if not (match := pattern.search(clause)):
            continue
        value = _TAIL.sub("", match[match.lastindex or 0].strip(" .,!。！\"'"))
        label = label or match[1]
        if terms(label) == {"name"}:
            value = re.split(r" (?:and|from|in|at) ", value)[0]
        elif label == "department" and (cities := entities(value, "city")):
            value = value[cities[0].end :].strip()
        doubtful = label == "name" and not re.search("叫|call", clause) and not _is_a_name(value)
        if value and terms(label) and not doubtful and not _NO_VALUE.match(value):
            yield Fact(label, value)
    for label, pattern in _PLACES.items():
        if pattern.search(clause) and not re.search(r"\bnot\b|n't|不", clause):
            found = [p for p in places(clause) if not re.fullmatch(_TEAMS, p.text, re.IGNORECASE)]
            if found := [
                p
                for p in found
                if p.kind == "city" or p.text.lower() + " team" not in clause.lower()
            ]:
                yield Fact(label, found[-1].text)
                break
            if match := re.search(rf"(?:住在|常驻|搬到了?)({HAN}{{2,6}}?)了?[。！]?$", clause):
                yield Fact(label, match[1])
    if match := _CORRECTION.search(clause):
        yield Fact("", match[1].strip(" .!。！"))


@lru_cache(maxsize=4096)
def sentence_facts(sentence: str, in_summary: bool = False) -> tuple[Fact, ...]:
    if not (in_summary or _MAY_HOLD_A_FACT.search(sentence)) or _NOT_THE_USERS.match(sentence):
        return ()
    found = [
        Fact(re.sub(r"^user[ _]|^用户", "", label, flags=re.IGNORECASE), value)
        for label, value in sentence_pairs(sentence)
        if len(value) < 60 and not is_question(value) and 0 < len(terms(label) - {"summary"}) < 4
    ]
    for pattern, replacement in _FIRST_PERSON + _IN_A_SUMMARY * in_summary:
        sentence = re.sub(pattern, replacement, sentence)
    for clause in clauses(sentence):
        if not is_question(clause) and not re.match(r"if\b|如果|假如", clause, re.IGNORECASE):
            found += _clause_facts(clause.rstrip(".!。！"))
    return tuple(found)


def message_facts(message: Message) -> list[Fact]:
    if message.role == "tool":
        return []
    return (_repeated_facts if message.role == "assistant" else _stated_facts)(message.text)


@remembered
def _stated_facts(text: str) -> list[Fact]:
    if (match := _SECOND_THOUGHT.match(text[:80])) and terms(match[1]) - _NO_CORRECTION:
        return [Fact("", match[1])]
    text = "\n".join(_QUOTED_DOCUMENT.split(text)[::2])  # an invoice's city is not the user's
    in_summary = _ABOUT_THE_USER.search(text) is not None
    found = [fact for sentence in sentences(text) for fact in sentence_facts(sentence, in_summary)]
    if (match := _LOWERCASE_NAME.match(text)) and not match[1].endswith(("ing", "ed")):
        found += [Fact("name", match[1])] * _is_a_name(match[1])
    return found


@remembered
def _repeated_facts(reply: str) -> list[Fact]:
    """A fact that the assistant repeated is still in the history, whatever else was trimmed."""
    names = (match[1] or match[2] for match in _GREETED.finditer(reply))
    found = [Fact("name", name) for name in names if _is_a_name(name)]
    for sentence in sentences(reply):
        if sentence.startswith(("Your ", "你的", "你叫", "The user's ", "用户的")):
            found += sentence_facts(re.sub("^你", "我", sentence.replace("Your ", "my ", 1)))
    return found


def known_facts(messages: Iterable[Message]) -> list[Fact]:
    """The facts that hold at the end, oldest first: a later statement replaces an earlier one."""
    stated: dict[Terms, Fact] = {}
    repeated: dict[Terms, Fact] = {}
    for message in messages:
        facts = repeated if message.role == "assistant" else stated
        for fact in message_facts(message):
            if not fact.label:
                last = next(reversed(facts.values()), None)
                if not last or not _may_replace(last.value, fact.value):
                    continue
                fact = replace(last, value=fact.value)
            facts.pop(fact.key, None)
            facts[fact.key] = fact
    return [fact for key, fact in repeated.items() if key not in stated] + list(stated.values())


def _may_replace(old: str, new: str) -> bool:
    """A correction that names no fact must be the same kind of value as the last one."""
    return bool(_kinds(old) & _kinds(new)) or not _kinds(old) | _kinds(new)


def _kinds(value: str) -> set[str]:
    found = entities(value, "money", "number", "city", "id", "date", "name", "email", "phone")
    return {"number" if entity.kind == "money" else entity.kind for entity in found}
