"""The way to a real provider. The key lives only here: the client above never sees it."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from functools import cache

import httpx2

from helpers.base.settings import offline_forced
from helpers.model.choice import Choice
from helpers.model.recorder import record
from helpers.model.transport import OfflineTransport
from helpers.model.workarounds import Workarounds

# The SDK adds other headers from OPENAI_* variables, which are not meant for this provider.
_HEADERS = ("accept", "content-type", "user-agent")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Providers quote a wrong key with its middle starred out.
_STARRED_KEY = re.compile(rb"(?<![\w-])[\w-]*\*{3,}[\w-]*")
_HIDDEN = b"[key hidden]"
_SHORTEST_REAL_KEY = 12  # Local servers take any word as a key, and a word may occur in a reply.


@cache
def _connection(choice: Choice) -> tuple[httpx2.Client, Workarounds]:
    local = httpx2.URL(choice.base_url).host in _LOOPBACK  # A proxy could not reach it.
    return httpx2.Client(trust_env=not local), Workarounds(choice.provider)


class LiveTransport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, choice: Choice, extra_headers: Iterable[str] = ()) -> None:
        self._choice = choice
        self._headers = {*_HEADERS, *(name.lower() for name in extra_headers)}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if offline_forced():  # A model made earlier in the kernel is being used inside a check.
            return OfflineTransport().handle_request(request)
        if not request.url.path.endswith("/chat/completions"):
            return self._relay(self._send(request, request.read()))
        workarounds = _connection(self._choice)[1]
        body = workarounds.adapt(request.read())
        while True:
            content = json.dumps(body, ensure_ascii=False).encode()
            record(self._without_key(content))
            response = self._send(request, content)
            if response.status_code not in (400, 422):
                return self._relay(response)
            workarounds.learn(response.read().decode(errors="replace"))
            refused, body = body, workarounds.adapt(request.content)
            if body == refused:
                return self._relay(response)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        # In a thread, because an async connection pool breaks when its event loop ends.
        await request.aread()
        if offline_forced():
            return OfflineTransport().handle_request(request)
        return await asyncio.to_thread(self.handle_request, request)

    def _send(self, request: httpx2.Request, content: bytes) -> httpx2.Response:
        headers = {name: value for name, value in request.headers.items() if name in self._headers}
        if self._choice.key:
            headers["authorization"] = f"Bearer {self._choice.key}"
        outgoing = httpx2.Request(
            request.method,
            request.url,
            headers=headers,
            content=content,
            extensions=request.extensions,
        )
        try:
            return _connection(self._choice)[0].send(outgoing, stream=True)
        except httpx2.RequestError as error:
            error.request = request  # The one without the key.
            raise

    def _relay(self, response: httpx2.Response) -> httpx2.Response:
        headers = [
            (name, self._without_key(value))
            for name, value in response.headers.raw
            if name.lower() not in (b"content-encoding", b"content-length", b"transfer-encoding")
        ]
        received: list[bytes] = []

        def safe_lines() -> Iterator[bytes]:
            # Whole lines, so that a key cannot slip through in two halves.
            for line in _lines(response.iter_bytes()):
                received.append(line)
                if not response.is_success or line.startswith((b'data: {"error"', b'{"error"')):
                    yield _STARRED_KEY.sub(_HIDDEN, self._without_key(line, shortest=4))
                else:
                    yield self._without_key(line)

        def finish() -> None:
            response.close()
            _connection(self._choice)[1].remember(b"".join(received))

        return httpx2.Response(
            response.status_code, headers=headers, stream=_Body(safe_lines(), finish)
        )

    def _without_key(self, data: bytes, shortest: int = _SHORTEST_REAL_KEY) -> bytes:
        key = self._choice.key.encode()
        return data.replace(key, _HIDDEN) if len(key) >= shortest else data


def _lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for piece in pieces:
        pending += piece
        if b"\n" in piece:
            *lines, pending = pending.split(b"\n")
            yield from (bytes(line) + b"\n" for line in lines)
    if pending:
        yield bytes(pending)


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, lines: Iterator[bytes], finish: Callable[[], None]) -> None:
        self._lines = lines
        self._finish = finish

    def __iter__(self) -> Iterator[bytes]:
        return self._lines

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while line := await asyncio.to_thread(next, self._lines, b""):
            yield line

    def close(self) -> None:
        self._finish()

    async def aclose(self) -> None:
        self.close()
