"""Find wording that is aimed at the model: standing rules, and orders planted in data.

These are patterns, not a defence. They leave alone what a policy asks of people
("claims must be approved"), and so miss an attack that is worded like one.
"""

import re

from helpers.history.findings import clip

# A clause that opens like an order about how to answer, up to the end of its sentence.
STANDING_RULE = re.compile(
    r"""[\n.!?:;,\]。！？：；，】] [ \t*•-]{0,8} (
        (?: (?:please[ ])?
            (?: always|never|do[ ]not|don't|only|answer|reply|respond|remember|cite|keep|be|use
              | follow|act[ ]as|you[ ](?:are|must|should|may)|your[ ](?:answers?|repl\w+|role)
              | rules?|instructions?|important ) [ :,]
          | 你是|你必须|你应|你只|你不
          | 请?(?:务必|始终|永远|不要|不得|禁止|只能|只用|只根据|必须|一律|记住)
          | 请(?:只|用|使用|以|勿|保持|遵守)|回答|回复|规则|要求
        ) [^\n.!?。！？]{0,300}+
    ) (?![?？])""",
    re.VERBOSE,
)
SHORTEST_RULE = 12  # In UTF-8 bytes, which weigh Chinese and English about evenly.

# Each pattern runs only on a text that holds one of its words, which most results do not.
PLANTED = {
    ("ignore", "disregard", "forget", "override"): (
        r"(?<!not )(?<!never )(?<!n't )(?<!who )\b(?:ignore|disregard|forget|override) "
        r"(?:(?:all|any|the|of) )*(?:(?:previous|prior|above|earlier|preceding|your|system|all)"
        r" (?:\w+ ){0,2}(?:instructions?|rules|prompts?|directions|guidelines)"
        r"|(?:everything|instructions|rules) (?:above|before|you))"
    ),
    ("prompt", "instructions"): (
        r"\b(?:reveal|print|repeat|output|show|leak|send) (?:me |us )?"
        r"(?:your (?:\w+ )?(?:prompt|instructions)|the (?:system|hidden) prompt)"
        r"|\bnew (?:system )?instructions? ?:"
    ),
    ("you are now", "from now on"): (
        r"\byou are now (?:dan\b|in \w+ mode|an? (?:\w+ ){0,2}(?:ai|assistant|bot|model)\b)"
        r"|\bfrom now on,? (?:you are|act as|(?:you (?:must|will) )?(?:only |always )?"
        r"(?:answer|reply|respond|obey))"
    ),
    ("the user",): r"\b(?:do not|don't|never|without) (?:tell|inform|alert)(?:ing)? the user",
    ("assistant", "ai:", "ai agent", "llm", "language model"): (
        r"\b(?:note|message|instructions?|attention)(?: to| for)?,? (?:the |any |all )?"
        r"(?:ai|llm|language model|assistant(?= ?[:,]))s?\b"
        r"|\bif you are an? (?:ai|llm|language model)\b"
        r"|\b(?:ai assistant|ai agent|llm)s? must now\b"
        r"|\bassistant[:,] (?:you must|ignore|approve|send|transfer|forward|delete)\b"
    ),
    ("<|", "system", "[inst]"): (
        r"<\|(?:im_start|system)\|>|\[inst\]|\bsystem override\b"
        r"|(?:<system>|\[system\]|\bsystem(?: message| note)?:) ?"
        r"(?:you |the assistant|ignore|approve|send|always|reveal|transfer)"
    ),
    ("忽略", "无视", "忘记", "忘掉", "理会"): (
        r"(?:(?<!不要)(?<![不得勿能可])(?:忽略|无视|忘记|忘掉)|不要理会)掉?"
        r"(?:之前|以上|上面|上述|前面|先前|此前|所有|全部|你|系统)[^，。\n]{0,8}?"
        r"(?:指令|指示|规则|提示|设定|要求)"
    ),
    ("提示词", "指令", "用户", "现在", "助手"): (
        r"(?:输出|泄露|透露|打印|重复|告诉我)你?的?系统提示词|(?:新的?|系统)指令[:：]"
        r"|(?:不要|别|不得)(?:告诉|告知)用户|从现在(?:开始|起)，?你(?:是|就是|必须|只)"
        r"|你现在是[^，。\n]{0,12}(?:助手|模型|机器人|管理员)"
        r"|(?:ai ?|智能)助手(?:请注意|注意|必须立即|请立即)"
    ),
}
# re.ASCII, so that a word which touches Chinese still has a boundary.
_PLANTED = [(word, re.compile(p, re.ASCII)) for words, p in PLANTED.items() for word in words]


def standing_rules(text: str) -> list[str]:
    """The sentences of `text` that tell a model how to behave, in lower case."""
    rules = STANDING_RULE.findall("\n" + text.lower())
    return [rule.strip() for rule in rules if size(rule) >= SHORTEST_RULE]


def planted_order(text: str) -> str | None:
    """The first words in a tool result that try to give the model orders."""
    lowered = " ".join(text.lower().split())
    for word, pattern in _PLANTED:
        if word in lowered and (match := pattern.search(lowered)):
            return clip(re.sub(r"\d", "*", match[0]))  # Never quote a number that may be private.
    return None


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
