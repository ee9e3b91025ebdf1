import asyncio
import http.client
import json
import os
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import openai
import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_openai import ChatOpenAI
from openai.types import Model
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from helpers.base.errors import CourseError
from helpers.model import server
from tests.model.support import QUESTION, get_weather, serving, streamed, tool_round

TOOL = convert_to_openai_tool(get_weather)
ASK = [{"role": "user", "content": QUESTION}]


@pytest.fixture(scope="module")
def client():
    with serving() as url, httpx2.Client(base_url=url, trust_env=False) as client:
        yield client


def events(response):
    assert response.headers["content-type"].startswith("text/event-stream")
    *data, last = [line[6:] for line in response.text.split("\n") if line.startswith("data: ")]
    assert last == "[DONE]"
    return [json.loads(item) for item in data]


@pytest.mark.parametrize("options", [{}, {"tools": [TOOL]}, {"n": 2, "max_tokens": 3}])
def test_chat_responses_fit_the_sdks_types(client, options):
    body = {"model": "any-name", "messages": ASK, **options}
    whole = ChatCompletion.model_validate(client.post("chat/completions", json=body).json())
    body |= {"stream": True, "stream_options": {"include_usage": True}}
    chunks = [
        ChatCompletionChunk.model_validate(e)
        for e in events(client.post("chat/completions", json=body))
    ]
    assert whole.model == "any-name" and chunks[-1].usage == whole.usage
    assert chunks[-2].choices[0].finish_reason == whole.choices[0].finish_reason


@pytest.mark.parametrize(
    "options", [{}, {"tools": [{"type": "function", "strict": False, **TOOL["function"]}]}]
)
def test_responses_api_replies_fit_the_sdks_types(client, options):
    body = {"model": "m", "input": QUESTION, "instructions": "Be brief.", **options}
    whole = Response.model_validate(client.post("responses", json=body).json())
    stream = events(client.post("responses", json=body | {"stream": True}))
    assert TypeAdapter(list[ResponseStreamEvent]).validate_python(stream)[-1].response == whole
    assert whole.output[0].type == ("function_call" if options else "message")


def test_models(client):
    assert [Model.model_validate(m).id for m in client.get("models").json()["data"]] == [
        "offline-model"
    ]
    assert Model.model_validate(client.get("models/org/name").json()).id == "org/name"


@pytest.mark.parametrize("name", ["gpt-4o-mini", "o3", "gpt-5-pro", "gpt-5-codex"])
def test_chat_openai_works_whatever_model_it_names(client, name):
    class Person(BaseModel):
        name: str

    model = ChatOpenAI(
        model=name, base_url=str(client.base_url), api_key="dummy", http_client=client
    )
    assert "sunny" in tool_round(model)[-1].text
    *history, answer = tool_round(model, streamed)
    assert "sunny" in answer.text
    assert model.with_structured_output(Person).invoke("My name is Ada.").name == "Ada"
    with pytest.raises(openai.BadRequestError):
        model.invoke(history[-1:])


def test_forty_streams_at_once_each_get_their_own_reply(client):
    async def converse():
        async with httpx2.AsyncClient(trust_env=False) as http:
            sdk = openai.AsyncOpenAI(
                base_url=client.base_url, api_key="x", http_client=http, max_retries=0
            )
            calls = (
                sdk.chat.completions.create(model=f"m{n}", messages=ASK, stream=True)
                for n in range(40)
            )
            return [[chunk async for chunk in stream] for stream in await asyncio.gather(*calls)]

    last_chunks = [chunks[-1] for chunks in asyncio.run(converse())]
    assert [(c.model, c.choices[0].finish_reason) for c in last_chunks] == [
        (f"m{n}", "stop") for n in range(40)
    ]


@pytest.mark.parametrize("path", ["chat/completions", "responses"])
@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b'{"model": "m"',
        b"\xff\xfe",
        b"[" * 5000,
        b'{"model": "m"}',
        b'{"model": "m", "messages": [1], "input": [1]}',
        b'{"model": "m", "messages": [{"role": []}], "input": [{"role": []}]}',
        b'{"model": "m", "messages": [{"role": "user", "content": ""}],"input":"","tools":[1]}',
    ],
    ids=range(9),
)
def test_a_malformed_body_gets_a_400(client, path, content):
    response = client.post(path, content=content)
    assert (response.status_code, response.json()["error"]["type"]) == (
        400,
        "invalid_request_error",
    )


def test_an_oversized_body_is_refused_before_it_is_read(client, monkeypatch):
    connection = http.client.HTTPConnection(urlsplit(str(client.base_url)).netloc, timeout=10)
    connection.request("POST", "/v1/chat/completions", headers={"content-length": str(10**10)})
    assert json.load(connection.getresponse())["error"]["code"] == "request_too_large"
    connection.close()
    monkeypatch.setattr(server, "MAX_BODY", 100)
    assert client.post("chat/completions", content=iter([b" " * 80] * 2)).status_code == 413


def test_other_urls_get_openai_shaped_errors(client):
    for response, status in ((client.post("embeddings"), 404), (client.get("responses"), 405)):
        assert (response.status_code, response.json()["error"]["code"]) == (status, "unknown_url")


def test_a_busy_port_is_explained(client):
    with pytest.raises(CourseError, match="--port"):
        server.serve(client.base_url.port, "openai")


def test_the_command_serves_the_chosen_providers_rules():
    command = [sys.executable, "-m", "helpers.cli", "serve", "--port", "0", "--provider", "qwen"]
    env = os.environ | {"MSGCOURSE_LANG": "en"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=env) as process:
        try:
            url = process.stdout.readline().split()[-1] + "/chat/completions"
            bodies = [
                {"model": "m", "messages": [{"role": role, "content": "Hi"}, *ASK]}
                for role in ("system", "developer")
            ]
            assert url.startswith("http://127.0.0.1:")
            assert [
                httpx2.post(url, json=body, trust_env=False).status_code for body in bodies
            ] == [200, 400]
        finally:
            process.terminate()


def test_a_connection_sends_small_packets_at_once():
    with server.listen(0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _address = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
