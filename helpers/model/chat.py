"""`ChatOpenAI`, counting tokens with the course's estimate where it would download a vocabulary."""

from collections.abc import Sequence
from typing import Any

import httpx2
from langchain_core.messages import BaseMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_openai import ChatOpenAI

from helpers.history.tokens import count_text, count_tokens, count_tools
from helpers.model.replies import Json


class CourseChatOpenAI(ChatOpenAI):
    def get_token_ids(self, text: str) -> list[int]:
        """With no vocabulary the ids are placeholders: only their number means something."""
        if self.custom_get_token_ids is not None:
            return self.custom_get_token_ids(text)
        return list(range(count_text(text)))

    def get_num_tokens_from_messages(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[Any] | None = None,
        *,
        allow_fetching_images: bool = True,
    ) -> int:
        schemas = [convert_to_openai_tool(tool) for tool in tools or ()]
        return count_tokens(messages) + count_tools(schemas)


class ScriptedChatOpenAI(CourseChatOpenAI):
    _requests: list[Json]

    @property
    def requests(self) -> list[Json]:
        """The body of every request that this model was sent, refused ones included."""
        return self._requests


def wiring(transport: Any, base_url: str) -> dict[str, Any]:
    """Options that send every request through `transport`, whatever the environment holds."""
    return {
        "base_url": base_url,
        "api_key": "not-a-key",  # The live transport adds the real one as a request leaves.
        "openai_proxy": None,
        "http_client": httpx2.Client(transport=transport, trust_env=False),
        "http_async_client": httpx2.AsyncClient(transport=transport, trust_env=False),
        "http_socket_options": (),  # Unused here, and with a proxy set they cause a warning.
        "use_responses_api": False,
    }
