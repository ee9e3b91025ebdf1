"""The offline model's own sentences.

They are not in the package's catalog, because a reply follows the language of the request and
never that of the notebook: the same request must get the same reply on any machine and thread.
"""

PHRASES = {
    "beyond": (
        "I am the course's offline simulation, and this needs a real model. To switch, copy "
        ".env.example to .env and fill it in; chapter 00 shows how.",
        "我是课程的离线模拟模型，这个问题需要真实模型才能回答。把 .env.example 复制为 .env "
        "并填好即可切换，详见第 00 章。",
    ),
    "identity": (
        "I am the course's offline model: a rule-based simulation, not a real language "
        "model. I can "
        "recall what you told me, answer from documents in the conversation, summarise and "
        "call tools.",
        "我是课程的离线模型：一个基于规则的模拟程序，不是真正的大语言模型。"
        "我能复述你告诉我的信息、根据对话中的资料回答问题、写摘要和调用工具。",
    ),
    "role": ("In this conversation I play {role}.", "在这段对话里，我的角色是{role}。"),
    "hello": ("Hello! How can I help?", "你好！有什么可以帮你？"),
    "welcome": ("You're welcome!", "不客气！"),
    "goodbye": ("Goodbye!", "再见！"),
    "okay": ("All right.", "好的。"),
    "meet": ("Nice to meet you, {name}.", "很高兴认识你，{name}。"),
    "noted": ("Noted.", "好的，记下了。"),
    "decline": ("I'm sorry, I can't help with that.", "抱歉，我不能协助这件事。"),
    "your": ("Your {label} is {value}.", "你的{label}是{value}。"),
    "users": ("The user's {label} is {value}.", "用户的{label}是{value}。"),
    "not_told": (
        "I don't know your {label}: it is not in the messages I was sent.",
        "我不知道你的{label}：我收到的消息里没有这项信息。",
    ),
    "not_said": (
        "I don't know: it is not in the messages I was sent.",
        "我不知道：我收到的消息里没有这项信息。",
    ),
    "you_said": ("You said: “{text}”", "你说过：“{text}”"),
    "i_said": ("I said earlier: “{text}”", "我之前说过：“{text}”"),
    "source_says": ("The source says: {text}", "资料中写道：{text}"),
    "closest": (
        "I found no exact answer. The closest passage says: {text}",
        "我没有找到确切的答案。最接近的内容是：{text}",
    ),
    "not_covered": (
        "The documents I was given don't answer that.",
        "我收到的资料里没有这个问题的答案。",
    ),
    "which_topic": (
        "I can't tell what that refers to: no earlier question is in the messages I was sent.",
        "我不知道你指的是什么：我收到的消息里没有之前的问题。",
    ),
    "asked_about": ("The user asked: {text}", "用户问过：{text}"),
    "nothing_to_summarise": ("There is nothing to summarise yet.", "目前还没有可以总结的内容。"),
    "found": ("Here is what I found.", "查询结果如下。"),
    "done": ("Done.", "已完成。"),
    "result": ("The result is {text}.", "结果是 {text}。"),
    "about": ("{subject}: {text}", "{subject}：{text}"),
    "figure": ("{subject} ({label})", "{subject}（{label}）"),
    "empty_result": ("{tool} returned nothing.", "{tool} 没有返回任何内容。"),
    "failed": ("Sorry, {tool} did not succeed: {text}", "抱歉，{tool} 没有成功：{text}"),
    "need": ("To use {tool} I still need: {label}.", "要调用 {tool}，还需要你提供：{label}。"),
    "transcript": (
        "From the transcript stored with this file (I cannot see): {text}",
        "根据这个文件附带的文字稿（我看不到图像）：{text}",
    ),
    "unseen": (
        "I received a file ({facts}), but I cannot see or hear what is in it.",
        "我收到了一个文件（{facts}），但看不到也听不到其中的内容。",
    ),
    "unfetched": (
        "I received a link or a file id, and I never fetch those.",
        "我收到的是链接或文件 id，而我不会去获取它们。",
    ),
    "no_attachment": (
        "There is no image or file in the messages I was sent.",
        "我收到的消息里没有图片或文件。",
    ),
    "bytes": ("{count} bytes", "{count} 字节"),
    "unreadable": ("unreadable data", "无法读取的数据"),
    "no_fit": (
        "The offline simulation could not write a value that fits this schema.",
        "离线模拟模型写不出符合这个 schema 的值。",
    ),
    "comma": (", ", "，"),
    "semicolon": ("; ", "；"),
    "space": (" ", ""),
    "stop": (".", "。"),
}
_STOPS = tuple(".!?。！？…”")
_STOCK_OPENINGS = tuple(
    text.partition("{")[0]
    for name in (
        "beyond",
        "identity",
        "not_told",
        "not_said",
        "closest",
        "not_covered",
        "need",
        "you_said",
        "i_said",
        "meet",
        "noted",
        "unseen",
        "unfetched",
        "which_topic",
        "no_attachment",
    )
    for text in PHRASES[name]
)


def say(phrase: str, language: str, /, **values: object) -> str:
    return PHRASES[phrase][language == "zh"].format(**values)


def is_own_phrase(text: str) -> bool:
    """Whether a reply opens with one of the stock sentences that state no fact of their own."""
    return text.startswith(_STOCK_OPENINGS)


def as_sentence(text: str, language: str) -> str:
    return text if text.endswith(_STOPS) else text + say("stop", language)


def paragraph(parts: list[str], language: str) -> str:
    """The parts as sentences, each once."""
    return say("space", language).join(as_sentence(p, language) for p in dict.fromkeys(parts))
