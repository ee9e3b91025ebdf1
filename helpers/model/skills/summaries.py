"""Summaries that keep names, numbers and decisions, and that can be summarised again."""

import html
import re

from helpers.model.skills.caching import remembered
from helpers.model.skills.conversation import Conversation, Message
from helpers.model.skills.entities import entities
from helpers.model.skills.facts import known_facts, sentence_facts
from helpers.model.skills.labels import pairs, read_json
from helpers.model.skills.phrases import as_sentence, is_own_phrase, paragraph, say
from helpers.model.skills.recall import word_fact
from helpers.model.skills.words import is_question, language_of, sentences, terms

# Notes are decisions and ids first; sentences that only hold a figure get fewer places.
MOST_FACTS, MOST_NOTES, MOST_FIGURES = 24, 8, 3
_MAY_ORDER = re.compile("[Ss]um|SUM|ecap|[Tt][Ll];?[Dd]|ondense|总结|概括|归纳|回顾|摘要")
_ORDER = re.compile(
    r"\bsummari[sz]e\b|\bsum up\b|\brecap\b|\btl;?dr\b|\bcondense\b|messages to summarize"
    r"|\b(?:write|create|give|update|extend|make|produce|provide|merge|rewrite|fold"
    r"|distill)\b[^.\n]{0,60}\bsummary\b"
    r"|(?:^|[请你，。\n]|帮我|简要|简单|话)(?:总结|概括|归纳|回顾)(?![：:])|(?:更新|生成|写|合并|压缩"
    r"|整理|并入|扩充)[^。\n]{0,20}摘要",
    re.IGNORECASE,
)
_SPEAKER = re.compile(
    r"^(human|user|ai|assistant|system|tool|用户|助手|系统|工具) ?[:：] ?",
    re.IGNORECASE | re.MULTILINE,
)
_ROLES = {
    "ai": "assistant",
    "助手": "assistant",
    "tool": "tool",
    "工具": "tool",
    "system": "system",
    "系统": "system",
}
_HEADING = re.compile(
    r"^(?:[\w ]{0,30}(?:summary|turns|messages|conversation|lines|text|摘要|对话"
    r"|消息)[\w ]{0,30}[:：]\s*)+",
    re.I,
)
_STAGE_DIRECTION = re.compile(
    r"^(?:you are|keep|preserve|include|reply|answer|respond|return|output|use|do not|\(?(?:none"
    r"|empty)\)?\W*$"
    r"|你是|请?(?:务必)?保留|只输出|不要|不超过|（?暂?无）?$)",
    re.IGNORECASE,
)
_DECISION = re.compile(
    r"decid|agreed|\bchose|go with|let's|we will|we'll|I'll take|deadline is"
    r"|(?:was|were|been|it|we|I|they) (?:approved|confirmed|booked|cancelled|submitted|rejected)"
    r"|决定|确定|选定|同意|就订|已(?:批准|提交|预订|取消)|批准了|截止",
    re.IGNORECASE,
)
_LENGTH = re.compile(r"(\d{1,4}) ?(?:个)?(words|字)", re.IGNORECASE)


@remembered
def _orders_a_summary(text: str) -> bool:
    return bool(_MAY_ORDER.search(text) and _ORDER.search(text))


def wants_summary(chat: Conversation) -> bool:
    text = chat.latest.text
    if (
        _orders_a_summary(text[:400])
        or _orders_a_summary(text[-400:])
        or "Messages to summarize:" in text
    ):
        return True
    # A system message that opens by asking for summaries makes the rest the material.
    return _orders_a_summary(" ".join(sentences(chat.system[:400])[:2])) and (
        len(sentences(text)) > 1 or not is_question(text) or len(chat.earlier) > 2
    )


def _unfolded(message: Message) -> list[Message]:
    """The turns of a transcript that was pasted into one message, as XML or as "Human: …" lines."""
    pieces = re.split(r'<message type="(\w+)">', message.text)
    if len(pieces) > 1:
        pieces = [""] + [
            html.unescape(re.sub(r"<tool_call [^\n]*|</?(?:messages?|content)>", "", piece))
            for piece in pieces[1:]
        ]
    else:
        pieces = _SPEAKER.split(message.text)
    spoken = zip(pieces[1::2], pieces[2::2], strict=True)
    return [Message(message.role, pieces[0])] + [
        Message(
            _ROLES.get(speaker.lower(), "assistant" if speaker.lower() == "assistant" else "user"),
            text.strip(),
        )
        for speaker, text in spoken
    ]


def _material(chat: Conversation) -> list[Message]:
    """What there is to summarise, without the instructions to do so."""
    own = _without_orders(_unfolded(chat.latest))
    if sum(len(message.text) for message in own) > 120 and not re.search(
        "above|so far|以上|上面", chat.latest.text[:200]
    ):
        summaries = [m for m in chat.earlier if m.role == "system" or _HEADING.match(m.text)]
        earlier = chat.earlier if _ORDER.search(chat.system[:400]) else summaries
    else:
        earlier = chat.earlier
    turns = [turn for message in earlier for turn in _unfolded(message)]
    transcripts = [Message("tool", text) for text in chat.transcripts]
    return _without_orders(turns) + transcripts + own


def _without_orders(messages: list[Message]) -> list[Message]:
    kept = []
    for message in messages:
        if message.role == "assistant" and is_own_phrase(message.text):
            message = Message(message.role, sentences(message.text)[0])
        if message.role == "tool" and read_json(message.text):
            kept.append(
                Message(
                    "tool", ", ".join(f"{key} {value}" for key, value in pairs(message.text)[:8])
                )
            )
            continue
        lines = []
        for sentence in sentences(message.text):
            if _ORDER.search(sentence):
                sentence = "".join(re.split("[:：]", sentence, maxsplit=1)[1:]).strip()
            sentence = _HEADING.sub("", sentence).lstrip("-*• ")
            if sentence and not sentence.startswith("#") and not _STAGE_DIRECTION.match(sentence):
                lines.append(sentence)
        if lines:
            kept.append(Message(message.role, "\n".join(lines)))
    return kept


def _importance(sentence: str, role: str) -> float:
    """0 for a sentence that is not worth keeping."""
    kinds = {
        entity.kind
        for entity in entities(sentence, "id", "money", "date", "number", "name", "city")
    }
    worth: float = 4 * bool(_DECISION.search(sentence)) + 3 * ("id" in kinds)
    worth += 1.5 * bool(kinds & {"money", "date", "number"}) + 0.5 * bool(kinds & {"name", "city"})
    return worth * (0.6 if role in ("assistant", "tool") else 1)


def summarise(chat: Conversation) -> str:
    material = _material(chat)
    spoken = " ".join(message.text for message in material if message.role != "system")
    language = chat.ordered_language or language_of(spoken) or chat.language
    facts = known_facts(material)
    facts = facts[: MOST_FACTS // 2] + facts[MOST_FACTS // 2 :][-MOST_FACTS // 2 :]
    notes: dict[str, float] = {}
    questions = []
    for message in material:
        for sentence in sentences(message.text):
            if is_own_phrase(sentence):
                continue
            if is_question(sentence):
                questions += [sentence] * (message.role == "user")
            elif not sentence.startswith(("Your ", "你的")) and not sentence_facts(sentence):
                worth = _importance(sentence, message.role)
                # Plain prose has no figures to go by, so its opening sentences stand for it.
                notes[sentence] = worth or 0.1 * (len(material) == 1 and len(notes) < 2)
    position = {sentence: at for at, sentence in enumerate(notes)}
    ranked = sorted(filter(notes.__getitem__, notes), key=lambda s: (-notes[s], -position[s]))
    parts = [word_fact("users", fact, language) for fact in facts if terms(fact.label)]
    room = min(MOST_NOTES, MOST_FIGURES + sum(worth > 2 for worth in notes.values()))
    parts += sorted(ranked[:room], key=position.__getitem__)
    if questions:
        asked = re.sub(r"^(?:The user asked: |用户问过：)", "", questions[-1])
        parts.append(say("asked_about", language, text=asked))
    parts = _within_length(parts, f"{chat.system[:400]} {chat.latest.text[:300]}", language)
    return paragraph(parts or [say("nothing_to_summarise", language)], language)


def _within_length(parts: list[str], instructions: str, language: str) -> list[str]:
    """The first parts that fit a limit such as "at most 50 words" or 100 字以内."""
    if not (limit := _LENGTH.search(instructions)):
        return parts
    room = int(limit[1])
    kept: list[str] = []
    for part in parts:
        room -= len(as_sentence(part, language)) if limit[2] == "字" else len(part.split())
        if room < 0 and kept:
            break
        kept.append(part)
    return kept
