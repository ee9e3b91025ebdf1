"""What the provider says, before and after it is put in the shape of the Chat Completions API."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

Json = dict[str, Any]

OFFLINE_MODEL = "offline-model"

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


@dataclass(frozen=True)
class DraftCall:
    name: str
    arguments: str  # JSON text, or deliberately broken JSON in a script
    id: str | None = None


@dataclass(frozen=True)
class Draft:
    """An assistant turn. The provider works out whatever is left as None."""

    text: str | None = None
    calls: tuple[DraftCall, ...] = ()
    refusal: str | None = None
    reasoning: str | None = None
    finish_reason: str | None = None
    usage: Json | None = None
    cut_after: int | None = None  # the connection drops after this many characters
    salt: int = 0  # tells apart the ids of scripted replies to one and the same request

    @property
    def streamed_text(self) -> str:
        return "".join([self.text or "", self.refusal or "", *(c.arguments for c in self.calls)])


@dataclass(frozen=True)
class Response:
    """An HTTP response: one JSON `body`, or the `chunks` of a stream."""

    status: int = 200
    body: Json | None = None
    chunks: tuple[Json, ...] = ()
    cut: bool = False

    @property
    def content_type(self) -> str:
        return "text/event-stream" if self.body is None else "application/json"

    def parts(self) -> Iterator[bytes]:
        if self.body is not None:
            yield to_json(self.body)
            return
        for chunk in self.chunks:
            named = f"event: {chunk['type']}\n" if "type" in chunk else ""  # The Responses API
            yield b"%sdata: %s\n\n" % (named.encode(), to_json(chunk))
        if not self.cut:
            yield b"data: [DONE]\n\n"


def error(status: int, message: str, param: str | None = None, code: str | None = None) -> Response:
    """An error in OpenAI's shape. Like a provider's own, its text is always English."""
    kind = "server_error" if status >= 500 else _ERROR_TYPES.get(status, "invalid_request_error")
    details = {"message": message, "type": kind, "param": param, "code": code}
    return Response(status, {"error": details})
