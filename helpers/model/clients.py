"""The models that lessons use: each is the real `ChatOpenAI` over a transport of ours."""

import os
import sys
from collections.abc import Iterable
from typing import Any

import httpx2
from langchain_openai import ChatOpenAI

from helpers.base.language import _
from helpers.base.settings import offline_forced
from helpers.model.chat import CourseChatOpenAI, ScriptedChatOpenAI, wiring
from helpers.model.choice import Choice, chosen_provider, find_env_file
from helpers.model.live import LiveTransport
from helpers.model.replies import OFFLINE_MODEL
from helpers.model.script import Script
from helpers.model.tracing import set_tracing
from helpers.model.transport import OfflineTransport

# What ChatOpenAI does for OpenAI's own API, and leaves off for any other URL.
_AS_ON_OPENAI = {"stream_usage": True, "require_finish_signal": True}
_CONNECTION_OPTIONS = {"api_key", "openai_api_key", "base_url", "openai_api_base", "openai_proxy"}
_CONNECTION_OPTIONS |= {"http_client", "http_async_client"}
_ALIASES = {"model_name": "model", "request_timeout": "timeout"}
_LIVE_TIMEOUT = httpx2.Timeout(300, connect=10)  # Seconds. A model on a laptop can be slow.

_announced = ""

set_tracing(None)  # Before any chain of the lesson runs.


def get_model(**options: Any) -> ChatOpenAI:
    """The real model that .env chooses, or else the offline one. `options` go to `ChatOpenAI`."""
    if misplaced := _CONNECTION_OPTIONS & options.keys():
        raise TypeError(
            _(
                "get_model() takes no `{name}`. Choose the provider in .env (see .env.example), "
                "or build your own ChatOpenAI(...).",
                name=min(misplaced),
            )
        )
    choice = None
    if not offline_forced():
        env = find_env_file()
        choice = chosen_provider(env)
        set_tracing(env)
    _announce(choice)
    return live_model(choice, **options) if choice else offline_model(**options)


def live_model(choice: Choice, **options: Any) -> ChatOpenAI:
    transport = LiveTransport(choice, options.get("default_headers") or ())
    defaults = {"model": choice.model, "timeout": _LIVE_TIMEOUT}
    return CourseChatOpenAI(**_merge(defaults, options), **wiring(transport, choice.base_url))


def offline_model(
    provider: str = "openai", *, context_window: int | None = None, **options: Any
) -> ChatOpenAI:
    """The offline model, whatever .env says. It refuses what `provider` refuses."""
    transport = OfflineTransport(provider, context_window)
    return CourseChatOpenAI(**_offline_options(transport, options))


def fake_model(
    replies: Iterable[Any],
    provider: str = "openai",
    *,
    context_window: int | None = None,
    **options: Any,
) -> ScriptedChatOpenAI:
    """A model that plays `replies` in order, and still refuses what `provider` refuses.

    "Hello."                                  text
    AIMessage(...)                            its text, calls, usage and finish_reason
    {"tool": "add", "args": {"a": 1}}         a call; a list of these makes parallel calls
    {"tool": "add", "args": '{"a": oops'}     a call with malformed arguments
    {"refusal": "I cannot help with that."}   a refusal
    429                                       that HTTP error
    {"status": 429, "code": ..., "message": ...}   the same, in your own words
    {"cut": reply, "after": "some text"}      a stream that drops there (by default, halfway)

    `model.requests` lists the bodies that it was sent.
    """
    transport = OfflineTransport(provider, context_window, Script(replies))
    model = ScriptedChatOpenAI(**_offline_options(transport, options))
    model._requests = transport.requests
    return model


def _offline_options(transport: OfflineTransport, options: dict[str, Any]) -> dict[str, Any]:
    defaults = {"model": OFFLINE_MODEL, "max_retries": 0}
    return _merge(defaults, options) | wiring(transport, "http://offline.invalid/v1")


def _merge(defaults: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    given = {_ALIASES.get(k, k): v for k, v in options.items() if k not in _CONNECTION_OPTIONS}
    return _AS_ON_OPENAI | defaults | given


def _announce(choice: Choice | None) -> None:
    """Tell a notebook which model answers: once, and again when that changes."""
    global _announced
    ipython = sys.modules.get("IPython")
    in_a_check = offline_forced() and os.environ.get("MSGCOURSE_OFFLINE") != "1"
    if ipython is None or ipython.get_ipython() is None or in_a_check:
        return
    if choice:
        line = _(
            "Answering: {model} at {host}, a real model chosen in .env.",
            model=choice.model,
            host=choice.host,
        )
    else:
        line = _("Answering: the offline model, a simulation that needs no key and no network.")
    if line != _announced:
        _announced = line
        print(line)
