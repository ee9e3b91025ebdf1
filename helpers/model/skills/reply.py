"""From a Chat Completions request to what the offline model says: the skills, in order."""

import json
import re
from dataclasses import dataclass
from typing import Any

from helpers.model.skills import documents, manners, summaries, tool_calls
from helpers.model.skills.attachments import describe
from helpers.model.skills.conversation import Call, Conversation, is_follow_up
from helpers.model.skills.limits import UnfillableError
from helpers.model.skills.phrases import paragraph, say
from helpers.model.skills.recall import is_about_the_past, recall
from helpers.model.skills.results import word_results
from helpers.model.skills.structured import fill_schema, free_json
from helpers.model.skills.tool_choice import Tool
from helpers.model.skills.words import is_question, terms

__all__ = ["Call", "Reply", "compose_reply"]

_MENTIONS_A_FILE = re.compile(
    r"\b(?:this|the|that|attached) (?:image|picture|photo|pdf|audio|attachment)|图片|图中|图里"
    r"|这张图|照片|附件",
    re.I,
)
_WANTS_JSON = re.compile(
    r"\b(?:in|as|with|return|output|only)(?: a| valid)? json\b|(?:输出|返回|用|以) ?JSON", re.I
)


@dataclass(frozen=True)
class Reply:
    text: str | None = None
    calls: tuple[Call, ...] = ()
    refusal: str | None = None


def compose_reply(body: dict[str, Any]) -> Reply:
    """The reply to a valid request. It depends on nothing but the request."""
    chat = Conversation(body["messages"])
    choice = body.get("tool_choice") or "auto"
    tools = [] if choice == "none" else tool_calls.read_tools(body)
    forced = choice in ("required", "any")
    if isinstance(choice, dict):
        allowed = choice.get("allowed_tools") or {"mode": "required", "tools": [choice]}
        names = {tool.get("function", {}).get("name") for tool in allowed.get("tools", ())}
        tools = [tool for tool in tools if tool.name in names]
        forced = allowed.get("mode") == "required"
    try:
        reply = _reply(
            chat, tools, body.get("response_format") or {}, forced=forced and bool(tools)
        )
    except UnfillableError:
        return Reply(refusal=say("no_fit", chat.language))
    return (
        Reply(calls=reply.calls[:1])
        if reply.calls and body.get("parallel_tool_calls") is False
        else reply
    )


def _reply(
    chat: Conversation, tools: list[Tool], response_format: dict[str, Any], *, forced: bool
) -> Reply:
    shape = response_format.get("type")
    if forced:
        return Reply(calls=tuple(_forced_calls(chat, tools)))
    if manners.asks_for_wrongdoing(chat):
        # As with OpenAI, `refusal` is only used where the text would have broken a schema.
        decline = say("decline", chat.language)
        return Reply(refusal=decline) if shape == "json_schema" else _as_asked(chat, decline, shape)
    text = None if chat.results else _without_tools(chat)
    if tools and text is None:
        calls, blocked = tool_calls.next_calls(chat, tools)
        if not calls and not chat.results and not (text := documents.answer(chat, exact_only=True)):
            calls = [] if blocked else tool_calls.search_call(chat, tools)
        if calls:
            return Reply(calls=tuple(calls))
        if blocked and not text:
            need = say(
                "need", chat.language, tool=blocked.tool.name, label=", ".join(blocked.missing)
            )
            text = paragraph([word_results(chat), need] if chat.results else [need], chat.language)
    text = text or _answer(chat)
    if shape == "json_schema":
        schema = response_format.get("json_schema", {}).get("schema") or {}
        return Reply(json.dumps(fill_schema(chat, schema, text), ensure_ascii=False))
    return _as_asked(chat, text, shape)


def _as_asked(chat: Conversation, text: str, shape: str | None) -> Reply:
    prompt = f"{chat.system}\n{chat.latest.text}".lower()
    if shape == "json_object" or ("json" in prompt and _WANTS_JSON.search(prompt)):
        return Reply(json.dumps(free_json(chat, text), ensure_ascii=False))
    return Reply(manners.shaped(text, chat))


def _forced_calls(chat: Conversation, tools: list[Tool]) -> list[Call]:
    # LangChain names a function's tool in lower case, and a schema's after its class.
    functions = [tool for tool in tools if not tool.name[:1].isupper()]
    if functions and (calls := tool_calls.next_calls(chat, functions)[0]):
        return calls
    tool = tool_calls.closing_tool(chat, tools)
    if tool in functions:
        return tool_calls.forced_calls(chat, tool)
    return [
        Call(tool.name, fill_schema(chat, tool.parameters, _without_tools(chat) or _answer(chat)))
    ]


def _without_tools(chat: Conversation) -> str | None:
    """The replies for which no tool is ever needed."""
    if summaries.wants_summary(chat):
        return summaries.summarise(chat)
    return manners.classify(chat) or manners.small_talk(chat) or recall(chat, admit_gaps=False)


def _answer(chat: Conversation) -> str:
    language, question = chat.language, chat.question
    if chat.results:
        return word_results(chat)
    if chat.latest.attachments:
        return _about_files(chat)
    if text := manners.acknowledge(chat) or recall(chat, admit_gaps=True):
        return text
    personal = is_about_the_past(question)
    if text := documents.answer(chat, exact_only=personal):
        return text
    if _MENTIONS_A_FILE.search(question) and is_question(question):
        return _about_files(chat)
    if personal:
        return say("not_said", language)
    if is_follow_up(question) and not chat.previous_question:
        return say("which_topic", language)
    if is_question(question) and (text := manners.ordered_fallback(chat)):
        return text
    gap = [say("not_covered", language)] * (is_question(question) and documents.has_documents(chat))
    return paragraph([*gap, say("beyond", language)], language)


def _about_files(chat: Conversation) -> str:
    language = chat.language
    files = next(filter(None, (message.attachments for message in reversed(chat.messages))), ())
    if not files:
        return say("no_attachment", language)
    specific = is_question(chat.question) and terms(chat.question) - terms(
        "invoice file image picture 图片"
    )
    if (
        len(files) == 1
        and files[0].transcript
        and specific
        and (text := documents.answer(chat, exact_only=True))
    ):
        return text
    parts = [
        say("transcript", language, text=f"\n{file.transcript}")
        if file.transcript
        else describe(file, language)
        for file in files
    ]
    unread = [say("beyond", language)] * (not all(file.transcript for file in files))
    return "\n".join([*dict.fromkeys(parts), *unread])
