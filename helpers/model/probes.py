"""Three small requests to a real provider (text, a tool, an image), and what a failure means."""

import base64
import io
import re
from collections.abc import Iterator

import openai
from langchain_core.messages import HumanMessage
from PIL import Image

from helpers.base.language import N_, _
from helpers.model.choice import Choice
from helpers.model.clients import live_model

_TOOL = {
    "name": "get_weather",
    "description": "Get the weather in a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
    },
}
_QUOTA = N_(
    "The account's quota or balance is used up. Top it up, or set MSGCOURSE_PROVIDER=offline."
)
_BUSY = N_("The provider is limiting the rate of requests. Wait a minute and try again.")
_KEY = N_("The provider refused the key. Check {key}: it must come from this provider and region.")
_MODEL = N_("The provider offers this account no such model. Check {model} against its model list.")
_DENIED = N_("The provider denies access. Check that {key} may use this model from your region.")
_URL = N_("Nothing at that address speaks the chat API. Check {url}; it often ends in /v1.")
_UNREACHABLE = N_(
    "The server did not answer. Check {url}, your network and proxy, and that the server is up."
)
_DOWN = N_("The provider's server failed. Try again later.")
_OTHER = N_("The provider refused a plain request. Check {model} and {url}.")

# Providers agree on neither statuses nor words, so both are tried: the first match wins.
_REMEDIES = (
    (
        r"^402|^4.*(insufficient|balance|arrearage|exceeded your current quota|余额|欠费)",
        _QUOTA,
    ),
    (r"^429", _BUSY),
    (r"^401|^400.*api.?key", _KEY),
    (
        r"^4.*(model.*(not.?found|not.?exist)|模型不存在"
        r"|(invalid|unknown|supported( api)?|no such|not found the) model)",
        _MODEL,
    ),
    (r"^403", _DENIED),
    (r"^(3|404|405)", _URL),
    (r"^5", _DOWN),
)


def probe(choice: Choice) -> Iterator[tuple[bool, str]]:
    model = live_model(choice, max_retries=0, max_tokens=512)
    failures = (
        openai.APIError,
        ValueError,
        LookupError,
        TypeError,
    )  # The last three: not a chat API
    try:
        model.invoke("Reply with the word OK.")
    except failures as failure:
        yield False, _explain(failure, choice)
        return
    yield True, _("The model answers.")

    question = "What is the weather in Paris? Use the tool."
    no_tools = _(
        "The model made no tool call. Lessons on tools and agents need one that supports tools: "
        "choose another in {model}.",
        model=choice.setting("MODEL"),
    )
    try:
        called = bool(model.bind_tools([_TOOL]).invoke(question).tool_calls)
        yield called, _("The model calls tools.") if called else no_tools
    except failures as failure:
        yield False, _explain(failure, choice, lacking=no_tools)

    no_vision = _(
        "The model does not accept images. Chapters 09 and 13 need one with vision: choose "
        "another in {model}, or use the offline model there.",
        model=choice.setting("MODEL"),
    )
    try:
        model.invoke([_picture()])
        yield True, _("The model accepts images.")
    except failures as failure:
        yield False, _explain(failure, choice, lacking=no_vision)


def _picture() -> HumanMessage:
    png = io.BytesIO()
    Image.new("RGB", (64, 64), "red").save(png, "PNG")
    url = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    question = {"type": "text", "text": "What colour is this? One word."}
    return HumanMessage([question, {"type": "image_url", "image_url": {"url": url}}])


def _explain(failure: Exception, choice: Choice, lacking: str | None = None) -> str:
    """`lacking` is what a refusal means once a plain request has worked."""
    names = {
        "key": choice.setting("API_KEY"),
        "model": choice.setting("MODEL"),
        "url": choice.setting("BASE_URL"),
    }
    if isinstance(failure, openai.APIConnectionError):
        return _(_UNREACHABLE, **names)
    if not isinstance(failure, openai.APIStatusError):
        return lacking or _(_URL, **names)
    body = failure.body
    said = " ".join(
        str(body.get("message", body) if isinstance(body, dict) else body or "").split()
    )[:200]
    evidence = f"{failure.status_code} {failure.code} {said}"
    remedy = next((r for pattern, r in _REMEDIES if re.search(pattern, evidence, re.I)), _OTHER)
    advice = lacking if lacking and remedy not in (_QUOTA, _BUSY) else _(remedy, **names)
    return f"{advice} (HTTP {failure.status_code}: {said})"
