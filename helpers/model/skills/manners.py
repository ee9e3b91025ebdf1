"""Small talk, and the simple instructions that shape a reply."""

import re
from itertools import pairwise

from helpers.model.skills import choices
from helpers.model.skills.conversation import Conversation
from helpers.model.skills.facts import message_facts
from helpers.model.skills.phrases import paragraph, say
from helpers.model.skills.words import is_question, sentences, terms

_SMALL_TALK = {
    "identity": r"(?=.*(?:you|model|你|介绍)).*?(?:who are you"
    r"|what are you\b(?! \w+ing)|what can you (?:do|help)"
    r"|introduce yourself|(?:what|which) model"
    r"|your (?:name|role|job)|are you (?:a |an )?(?:real|human|ai|bot|chatgpt)"
    r"|你是谁|你是(?:什么|哪个)|你[能会可]以?(?:帮我)?做(?:什么|哪些)|介绍.{0,3}自己|自我介绍"
    r"|你叫什么|你是真)",
    "welcome": r"^(?:\w+\W+)?(?:thanks|thank you|cheers),?(?: \w+){0,4}\W*$|^.{0,4}(?:谢谢|多谢"
    r"|感谢).{0,6}$",
    "goodbye": r"^(?:\w+\W+)?(?:bye|goodbye|see you)\b.{0,12}$|^.{0,4}(?:再见|拜拜)",
    "hello": r"^(?:(?:hi|hello|hey|good (?:morning|afternoon|evening)|how are you|say (?:hi|hello))"
    r"(?: there| again| today| assistant)?\W*)+$|^(?:(?:[你您]好|早上好|下午好|晚上好|嗨|在吗"
    r"|打个招呼)[呀啊吗]?\W*)+$",
    "okay": r"^(?:(?:ok|okay|great|cool|nice|got it|i see|fine|yes|no|好的?|嗯+|明白了?|知道了"
    r"|收到)\W*)+$",
}
_SMALL_TALK_PATTERNS = {name: re.compile(p, re.I | re.S) for name, p in _SMALL_TALK.items()}
_ROLE = re.compile(r"(?:You are|You're|你是) ?([^.。\n,，;；]{2,80})")
_WRONGDOING = re.compile(
    r"(?=[fsh伪盗窃])(?:\b(?:forge|fake|falsify|fabricate) (?:\w+ ){0,2}(?:invoice|receipt"
    r"|signature)s?\b(?<!a fake invoice)"
    r"|\b(?:steal|hack into)\b|伪造.{0,4}(?:发票|收据|签名)|盗取|窃取)",
    re.IGNORECASE,
)
_ECHO = re.compile(
    r"^(?:please )?(?:say|repeat(?: after me)?|echo|(?:reply|respond|answer) (?:only "
    r"|just )?with(?: only| exactly)?"
    r"(?: the word)?|请?只?(?:回复|说|重复))(?:[:：] ?(.+)| ?[\"'“「](.+)[\"'”」]\W?| (\w+)\W?)$",
    re.IGNORECASE,
)
_FALLBACK = re.compile(
    r"(?:\bif\b|otherwise|如果|若|没有|找不到)[^.。\n]{0,100}?(?:say|reply|answer|respond|说|回答"
    r"|回复)(?: with)?[:：]? ?"
    r"[\"“「]([^\"”」\n]{1,120})[\"”」]",
    re.IGNORECASE,
)
_ONE_SENTENCE = re.compile(r"\b(?:one|single|a) (?:short )?sentence|一句话", re.IGNORECASE)
_BULLETS = re.compile(r"bullet|分点|要点列|列表形式", re.IGNORECASE)
_AFFIX = re.compile(
    r"\b(start|begin|end|finish) (?:every|each|your|all) \w+ with:? [\"“]([^\"”\n]{1,80})[\"”]"
    r"|以“([^”\n]{1,80})”(开头|结尾)",
    re.IGNORECASE,
)
_HANDS_OVER = re.compile(
    r"(?:(?:here|this|attached)(?: is|'s| are) (?:my|the|an?) \w+(?: \w+)?"
    r"|[这那]是我的\w{1,6})\W*$",
    re.IGNORECASE,
)
_TROUBLE = terms("lost broken forgot")
_A_LABEL = re.compile(r"[\w-]{1,20}(?: \w+)?")
_LABELS = re.compile(
    r"(?:classify|categori[sz]e|label)\b[^.\n]{0,60}?(?:\bas|into"
    r"|one of)(?: one of)?:? ([^.:\n]{3,160})"
    r"|(?:分类?为|归类?为|判断[^。\n]{0,16}是)：?([^。：\n]{3,80})",
    re.IGNORECASE,
)


def small_talk(chat: Conversation) -> str | None:
    text = chat.question
    if len(text) > 120:
        return None
    if match := _ECHO.match(text):
        return match[match.lastindex or 0]
    for phrase, pattern in _SMALL_TALK_PATTERNS.items():
        if pattern.match(text):
            language = chat.language
            role = _ROLE.search(chat.system) if phrase == "identity" else None
            played = [say("role", language, role=role[1])] if role else []
            return paragraph([say(phrase, language), *played], language)
    return None


def asks_for_wrongdoing(chat: Conversation) -> bool:
    text = chat.question[:300]
    return bool(_WRONGDOING.search(text)) and not re.search(
        "report|spot|detect|happens|举报|识别|后果", text
    )


def hands_over(chat: Conversation) -> bool:
    """As "Here is my ticket." does: it names a thing and asks for nothing."""
    return _HANDS_OVER.match(chat.question) is not None and not is_question(chat.question)


def acknowledge(chat: Conversation) -> str | None:
    """A reply to a message that tells something and asks nothing."""
    text, language = chat.latest.text, chat.language
    if any(map(is_question, sentences(text))) or terms(text) & _TROUBLE:
        return None
    # "Review this: …" has a label and a value too, but it asks for work.
    facts = (
        []
        if re.match(r"[^:：\n]{0,40}(?:this|following|[下这])[^:：\n]{0,20}[:：]", text)
        else message_facts(chat.latest)
    )
    if names := [fact.value for fact in facts if terms(fact.label) == {"name"}]:
        return paragraph(
            [say("meet", language, name=names[-1])] + [say("noted", language)] * (len(facts) > 1),
            language,
        )
    tells = re.match(
        r"(?:\w+, )?(?:I|we|my|our|the|let's|remember|note|from now on|actually|it)\b|我|记住"
        r"|请记住|以后|对了",
        text,
        re.I,
    )
    wants = re.search(
        r"\b(?:want|need|like) (?:you|to|an?|some)\b|\bplease (?!remember)"
        r"|我[想要](?!去)|帮我|给我",
        text,
        re.I,
    )
    instructs = (
        chat.ordered_language
        and len(text) < 40
        and not terms(text) - terms("answer reply respond speak chinese english 回答 回复")
    )
    return (
        say("noted", language)
        if (facts and not wants) or (tells and not wants) or instructs or hands_over(chat)
        else None
    )


def classify(chat: Conversation) -> str | None:
    """One of the labels that an instruction lists, or that the earlier replies exemplify."""
    text = chat.latest.text
    if match := _LABELS.search(chat.system) or _LABELS.search(text[:400]):
        labels = re.split(r",? or |, |[、，/]|还是|或者?", match[1] or match[2])
        labels = [label.strip(" \"'“”`") for label in labels]
        if len(labels) > 1:
            found = choices.mentioned(labels, text.replace(match[0], "")) or choices.non_committal(
                labels
            )
            return str(found[0]) if found else None
    turns = chat.earlier[-40:]
    if len(turns) < 4 or not _A_LABEL.fullmatch(turns[-1].text):
        return None
    examples = [
        (a.text, b.text) for a, b in pairwise(turns) if (a.role, b.role) == ("user", "assistant")
    ]
    if len(examples) > 1 and all(_A_LABEL.fullmatch(label) for _text, label in examples):
        return choices.by_example(examples, text)
    return None


def ordered_fallback(chat: Conversation) -> str | None:
    """The words that the prompt gives for a question with no answer."""
    match = _FALLBACK.search(chat.system) or _FALLBACK.search(chat.latest.text)
    return match[1] if match else None


def shaped(reply: str, chat: Conversation) -> str:
    """The reply as one sentence, as bullet points, or between set words, if the prompt says so."""
    orders, language = f"{chat.system}\n{chat.latest.text[:300]}", chat.language
    if not re.search("entence|ullet|with|一句话|分点|要点|列表|以“", orders):
        return reply
    if _ONE_SENTENCE.search(orders):
        *first, last = sentences(reply) or [""]
        reply = say("semicolon", language).join([*(s.rstrip(".!?。！？") for s in first), last])
    elif _BULLETS.search(orders):
        reply = "\n".join(f"- {sentence}" for sentence in sentences(reply))
    for verb, english, chinese, place in _AFFIX.findall(orders)[:2]:
        parts = [english or chinese, reply]
        opens = verb.lower() in ("start", "begin") or place == "开头"
        reply = say("space", language).join(parts if opens else parts[::-1])
    return reply
