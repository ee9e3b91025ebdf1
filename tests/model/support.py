"""Tools and loopback servers that the model tests share."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from langchain_core.messages import HumanMessage
from langchain_core.tools import tool

from helpers.model.provider import respond
from helpers.model.server import listen, make_app, make_server

KEY = "sk-synthetic0123456789abcdefWXYZ"
QUESTION = "What is the weather in Paris?"


@tool
def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return f"It is sunny in {city}."


def tool_round(model, call=lambda model, messages: model.invoke(messages)):
    """A question, the model's call, its result and the answer."""
    model = model.bind_tools([get_weather])
    messages = [HumanMessage(QUESTION)]
    messages.append(call(model, messages))
    messages += [get_weather.invoke(c) for c in messages[-1].tool_calls]
    return [*messages, call(model, messages)]


def streamed(model, messages):
    first, *rest = model.stream(messages)
    return sum(rest, first)


@contextmanager
def serving(provider="openai"):
    """The course's own server; gives its base URL."""
    server = make_server(make_app(provider))
    with listen(0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


class Remote(ThreadingHTTPServer):
    """A stand-in for a real provider. `refuse(body)` may return a status and a payload."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.provider = "openai"
        self.refuse = lambda body: None
        self.headers, self.bodies, self.replies = [], [], []
        self.connections = 0

    def verify_request(self, request, address):
        self.connections += 1
        return True


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["content-length"]))
        self.server.headers.append({k.lower(): v for k, v in self.headers.items()})
        self.server.bodies.append(json.loads(request))
        if refusal := self.server.refuse(self.server.bodies[-1]):
            status, payload = refusal
            kind = "text/html" if isinstance(payload, str) else "application/json"
            content = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        else:
            response = respond(request, self.server.provider)
            status, kind, content = (
                response.status,
                response.content_type,
                b"".join(response.parts()),
            )
        self.server.replies.append(content.decode())
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass
