"""The offline provider as an HTTP transport inside this process: no request reaches a socket."""

import json
from collections.abc import Callable

import httpx2

from helpers.history.rules import known_provider
from helpers.model.recorder import record
from helpers.model.replies import Draft, Json, Response, error


class OfflineTransport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(
        self,
        provider: str = "openai",
        context_window: int | None = None,
        script: Callable[[Json], Draft | Response] | None = None,
    ) -> None:
        self.provider = known_provider(provider)
        self.context_window = context_window
        self.script = script
        self.requests: list[Json] = []

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        response = self._respond(request)
        if response.cut and response.body is not None:
            raise httpx2.RemoteProtocolError("The server hung up before the end of its reply.")
        headers = {"content-type": response.content_type}
        return httpx2.Response(response.status, headers=headers, content=b"".join(response.parts()))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        return self.handle_request(request)

    def _respond(self, request: httpx2.Request) -> Response:
        # Loaded at the first request, which keeps a chapter's first cell quick.
        from helpers.model.provider import respond

        if not request.url.path.endswith("/chat/completions"):
            return error(404, "The offline provider speaks only the Chat Completions API.")
        body = request.read()
        record(body)
        if self.script:
            self.requests.append(json.loads(body))
        return respond(body, self.provider, self.context_window, self.script)
