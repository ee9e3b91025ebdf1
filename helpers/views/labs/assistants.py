"""One turn with whatever a learner calls their assistant: a function, a chain or an agent."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, message_chunk_to_message
from langchain_core.messages.ai import add_ai_message_chunks

from helpers.base.language import _
from helpers.views.labs.samples import as_objects


def take_turn(assistant: Any, history: list[BaseMessage], thread: str) -> list[BaseMessage]:
    """The messages that the assistant adds after the last one of `history`."""
    reply = _call(assistant, list(history), thread)
    if inspect.isawaitable(reply) or isinstance(reply, AsyncIterator):
        # The kernel's own event loop is already running in this thread.
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(asyncio.run, _awaited(reply)).result()
    if isinstance(reply, Iterator):
        reply = _joined(list(reply))
    if isinstance(reply, str):
        return [AIMessage(reply)]
    if not isinstance(reply, BaseMessage | list | tuple | Mapping):
        raise TypeError(
            _(
                "An assistant returns a string, an `AIMessage` or a list of messages, "
                "and this one returned `{kind}`.",
                kind=type(reply).__name__,
            )
        )
    return _new_among(as_objects(reply), history)


def _call(assistant: Any, history: list[BaseMessage], thread: str) -> Any:
    if hasattr(assistant, "checkpointer"):  # an agent, which with one owns the history
        unseen = history[-1:] if assistant.checkpointer else history
        return assistant.invoke({"messages": unseen}, {"configurable": {"thread_id": thread}})
    if not hasattr(assistant, "invoke"):
        return assistant(history)
    prompt = getattr(assistant, "first", None)
    if not hasattr(prompt, "input_variables"):
        return assistant.invoke(history)
    return assistant.invoke(_prompt_values(prompt, history))


def _prompt_values(prompt: Any, history: list[BaseMessage]) -> dict[str, object]:
    """A chain's placeholder gets the history, and its one text variable gets the question."""
    slots = [
        m.variable_name for m in getattr(prompt, "messages", ()) if hasattr(m, "variable_name")
    ]
    texts = [name for name in prompt.input_variables if name not in slots]
    if len(slots) > 1 or len(texts) > 1:
        raise TypeError(_("This chain has several inputs. Wrap it in a function of the messages."))
    earlier = history[:-1] if texts else history
    return {**dict.fromkeys(slots, earlier), **dict.fromkeys(texts, history[-1].text)}


async def _awaited(reply: Any) -> Any:
    if isinstance(reply, AsyncIterator):
        return _joined([piece async for piece in reply])
    return await reply


def _joined(pieces: list[Any]) -> object:
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if all(isinstance(piece, AIMessageChunk) for piece in pieces):
        return message_chunk_to_message(add_ai_message_chunks(*pieces))
    return pieces


def _new_among(returned: list[BaseMessage], history: list[BaseMessage]) -> list[BaseMessage]:
    """Agents and loops hand back the whole list, perhaps trimmed or rewritten."""
    for index in reversed(range(len(returned))):
        if returned[index].id == history[-1].id or returned[index].type == "human":
            return returned[index + 1 :]
    return returned
