"""`msgcourse serve`: the offline provider as an HTTP server on this computer only."""

import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response as HttpResponse
from starlette.routing import Route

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


def make_app(provider: str = "openai") -> Starlette:
    def endpoint(
        answer: Callable[[bytes, str], Response],
    ) -> Callable[[Request], Awaitable[HttpResponse]]:
        async def handle(request: Request) -> HttpResponse:
            body = await _read_body(request)
            if body is None:
                return _http(_TOO_LARGE)
            if len(body) <= _QUICK_BODY:
                return _http(answer(body, provider))
            return _http(await run_in_threadpool(answer, body, provider))

        return handle

    routes = [
        Route("/v1/chat/completions", endpoint(respond), methods=["POST"]),
        Route("/v1/responses", endpoint(respond_to_responses), methods=["POST"]),
        Route("/v1/models", _list_models),
        Route("/v1/models/{name:path}", _show_model),
    ]
    failures = dict.fromkeys((HTTPException, ClientDisconnect, Exception), _report_failure)
    return Starlette(routes=routes, exception_handlers=failures)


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


async def _list_models(request: Request) -> HttpResponse:
    return _http(Response(body={"object": "list", "data": [_model(OFFLINE_MODEL)]}))


async def _show_model(request: Request) -> HttpResponse:
    return _http(Response(body=_model(request.path_params["name"])))


async def _report_failure(request: Request, failure: Exception) -> HttpResponse:
    if not isinstance(failure, HTTPException):
        return _http(error(500, "The offline provider failed on this request."))
    message = (
        f"Invalid URL ({request.method} {request.url.path}). The offline provider answers "
        "POST /v1/chat/completions, POST /v1/responses and GET /v1/models."
    )
    return _http(error(failure.status_code, message, code="unknown_url"))


def _http(response: Response) -> HttpResponse:
    body = b"".join(response.parts())
    return HttpResponse(body, response.status, media_type=response.content_type)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port), backlog=1024)
    except OSError as failure:
        raise CourseError(
            _(
                "Cannot listen on port {port}: {reason}. Choose another with --port.",
                port=port,
                reason=failure.strerror,
            )
        ) from None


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
        make_server(make_app(provider)).run([listener])
