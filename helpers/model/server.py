"""`msgcourse serve`: the offline provider as an HTTP server on this computer only."""

import gc
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response as HttpResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.history.rules import known_provider
from helpers.model.provider import CREATED, respond
from helpers.model.replies import OFFLINE_MODEL, Json, Response, error
from helpers.model.responses_api import respond_to_responses

HOST = "127.0.0.1"
MAX_BODY = 32 * 2**20
_QUICK_BODY = 16 * 2**10  # A larger request goes to a thread, so that it holds up no other client.
_TOO_LARGE = error(
    413, f"The request is larger than {MAX_BODY >> 20} MB.", code="request_too_large"
)
_FAILED = error(500, "The offline provider failed on this request.")
_ANSWERS: dict[str, Callable[[bytes, str], Response]] = {
    "/v1/chat/completions": respond,
    "/v1/responses": respond_to_responses,
}


def make_app(provider: str = "openai") -> ASGIApp:
    """Four routes need no router or middleware, which would cost as much as a short reply."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await _route(Request(scope, receive), provider)
        except ClientDisconnect:
            return
        except Exception:
            await _http(_FAILED)(scope, receive, send)
            raise  # for uvicorn to log
        await _http(response)(scope, receive, send)

    return app


async def _route(request: Request, provider: str) -> Response:
    method, path = request.method, request.scope["path"].removesuffix("/")
    answer = _ANSWERS.get(path)
    if answer and method == "POST":
        body = await _read_body(request)
        if body is None:
            return _TOO_LARGE
        if len(body) <= _QUICK_BODY:
            return answer(body, provider)
        return await run_in_threadpool(answer, body, provider)
    about_models = f"{path}/".startswith("/v1/models/")
    if about_models and method in ("GET", "HEAD"):
        name = path[len("/v1/models/") :]
        listing = {"object": "list", "data": [_model(OFFLINE_MODEL)]}
        return Response(body=_model(name) if name else listing)
    message = (
        f"Invalid URL ({method} {path}). The offline provider answers "
        "POST /v1/chat/completions, POST /v1/responses and GET /v1/models."
    )
    return error(405 if answer or about_models else 404, message, code="unknown_url")


async def _read_body(request: Request) -> bytes | None:
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        return None
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY:
            return None
    return bytes(body)


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": CREATED, "owned_by": "msgcourse"}


def _http(response: Response) -> HttpResponse:
    body = b"".join(response.parts())
    return HttpResponse(body, response.status, media_type=response.content_type)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port), backlog=1024)
    except OSError as failure:
        raise CourseError(
            _(
                "Cannot listen on port {port}: {reason}. Choose another with --port.",
                port=port,
                reason=failure.strerror,
            )
        ) from None
    # Connections inherit this. Without it, each body waits 40 ms for its headers' acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(app: Callable[..., Awaitable[None]]) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
        )
    )


def serve(port: int, provider: str) -> None:
    try:
        provider = known_provider(provider)
    except ValueError as unknown:
        raise CourseError(str(unknown)) from None
    with listen(port) as listener, suppress(KeyboardInterrupt):
        url = f"http://{HOST}:{listener.getsockname()[1]}/v1"
        print(
            _(
                "The offline provider, with the rules of {provider}, is at {url}\n"
                "Set OPENAI_BASE_URL to that, and OPENAI_API_KEY to any word. Ctrl+C stops it.",
                provider=provider,
                url=url,
            ),
            flush=True,
        )
        # What is loaded by now stays for good, so the collector need not walk it again and again.
        gc.freeze()
        gc.set_threshold(20_000)
        make_server(make_app(provider)).run([listener])
