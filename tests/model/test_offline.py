import asyncio
import json
import os
import subprocess
import sys

import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, trim_messages
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

from helpers import count_tokens, ensure_tool_call, fake_model, last_request, offline_model
from helpers.model.provider import respond
from helpers.model.recorder import recording
from tests.model.support import QUESTION, get_weather, streamed, tool_round

LONG = "One, two, three. Four, five, six, seven, eight, nine and ten."


def test_every_way_of_calling_gives_the_same_reply():
    model = offline_model()
    reply = model.invoke("Hello")

    async def asynchronously():
        return [await model.ainvoke("Hello"), *[chunk async for chunk in model.astream("Hello")]]

    whole, *chunks = asyncio.run(asynchronously())
    assert isinstance(model, ChatOpenAI) and reply.text and len(chunks) > 4
    for other in (
        whole,
        sum(chunks[1:], chunks[0]),
        streamed(model, "Hello"),
        *model.batch(["Hello"] * 3),
    ):
        assert (other.text, other.usage_metadata) == (reply.text, reply.usage_metadata)
    assert reply.usage_metadata["input_tokens"] == count_tokens([HumanMessage("Hello")])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(min_size=1))
def test_streamed_fragments_add_up_to_any_text_and_arguments(text):
    reply = AIMessage(text, tool_calls=[{"name": "f", "args": {"a": text}, "id": "c"}])
    total = streamed(fake_model([reply]), "Hi")
    assert (total.text, total.tool_calls) == (text, reply.tool_calls)


def test_a_streamed_tool_round_matches_an_invoked_one():
    invoked, stream = tool_round(offline_model()), tool_round(offline_model(), streamed)
    assert invoked[1].tool_calls[0]["args"] == {"city": "Paris"}
    assert invoked[1].tool_calls == stream[1].tool_calls
    assert "sunny" in invoked[-1].text and invoked[-1].text == stream[-1].text


def test_a_question_asked_twice_gets_new_call_ids():
    first = tool_round(offline_model())
    again = offline_model().bind_tools([get_weather], tool_choice="any").invoke([*first, QUESTION])
    assert again.tool_calls[0]["id"] != first[1].tool_calls[0]["id"]


def test_an_agent_keeps_both_replies_to_identical_requests():
    @wrap_model_call
    def only_the_question(request, handler):
        return handler(request.override(messages=request.messages[-1:]))

    agent = create_agent(
        offline_model(), middleware=[only_the_question], checkpointer=InMemorySaver()
    )
    for _turn in range(2):
        state = agent.invoke({"messages": ["Hello"]}, {"configurable": {"thread_id": "1"}})
    assert [m.type for m in state["messages"]] == ["human", "ai", "human", "ai"]


@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
def test_structured_output(method):
    class Person(BaseModel):
        name: str

    model = offline_model().with_structured_output(Person, method=method)
    assert model.invoke("My name is Ada.") == Person(name="Ada")
    assert list(model.stream("My name is Ada."))[-1] == Person(name="Ada")


def test_a_refused_history_raises_the_librarys_own_error_and_is_recorded():
    with pytest.raises(ModelInvalidRequestError) as caught:
        offline_model().invoke([ToolMessage("x", tool_call_id="a")])
    assert isinstance(caught.value, openai.BadRequestError)
    assert caught.value.param == "messages.[0].role"
    assert last_request()["messages"] == [{"role": "tool", "content": "x", "tool_call_id": "a"}]


def test_the_context_window_counts_room_for_the_reply():
    size = count_tokens([HumanMessage(LONG)])
    assert offline_model(context_window=size).invoke(LONG).text
    with pytest.raises(openai.BadRequestError) as caught:
        offline_model(context_window=size, max_tokens=1).invoke(LONG)
    assert caught.value.code == "context_length_exceeded"


def test_max_tokens_stop_and_n():
    cut = fake_model([LONG], max_tokens=4).invoke("Count")
    assert LONG.startswith(cut.text) and 0 < len(cut.text) < 20
    assert (cut.response_metadata["finish_reason"], cut.usage_metadata["output_tokens"]) == (
        "length",
        4,
    )
    roomy = fake_model([LONG], max_tokens=400).invoke("Count")
    assert (roomy.text, roomy.response_metadata["finish_reason"]) == (LONG, "stop")
    assert fake_model([LONG]).invoke("Count", stop=["six", "."]).text == "One, two, three"
    assert len(offline_model(n=3).generate([[HumanMessage("Hi")]]).generations[0]) == 3


def test_max_tokens_cuts_a_calls_arguments_too():
    reply = fake_model([{"tool": "note", "args": {"text": LONG}}], max_tokens=8).invoke("Note it")
    assert not reply.tool_calls and reply.invalid_tool_calls[0]["args"].startswith('{"text"')


def test_only_a_long_earlier_request_counts_as_cached():
    def cached(messages):
        return offline_model().invoke(messages).usage_metadata["input_token_details"]["cache_read"]

    first = [HumanMessage(LONG * 100)]
    assert cached(first) == cached(["Hi", AIMessage("Hello"), *first]) == 0
    assert 0 <= count_tokens(first) - cached([*first, AIMessage("Yes."), "And?"]) < 140


@pytest.mark.parametrize("provider", ["deepseek", "kimi"])
def test_thinking_providers_bill_reasoning_and_want_it_back(provider):
    usage = offline_model(provider).invoke("Hi").usage_metadata
    assert usage["output_token_details"]["reasoning"] > 0
    with pytest.raises(openai.BadRequestError, match="reasoning_content"):
        tool_round(offline_model(provider))
    plain = offline_model(provider, extra_body={"thinking": {"type": "disabled"}})
    assert tool_round(plain)[-1].usage_metadata["output_token_details"]["reasoning"] == 0


def test_an_unknown_provider_is_named_at_once():
    with pytest.raises(ValueError, match="deepseek"):
        offline_model("deep-seek-x")


@pytest.mark.parametrize(
    ("change", "param"),
    [
        ({"model": None}, "model"),
        ({"messages": "Hi"}, "messages"),
        ({"n": 0}, "n"),
        ({"n": True}, "n"),
        ({"temperature": 3}, "temperature"),
        ({"stop": [1]}, "stop[0]"),
        ({"tool_choice": "required"}, "tool_choice"),
        ({"stream_options": {"include_usage": True}}, "stream_options"),
        ({"response_format": {"type": "json_schema"}}, "response_format.json_schema"),
    ],
)
def test_a_bad_option_is_named(change, param):
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]} | change
    response = respond(json.dumps(body).encode())
    assert (response.status, response.body["error"]["param"]) == (400, param)


def test_token_methods_use_the_courses_estimate():
    model, messages = offline_model(), [HumanMessage(LONG), AIMessage("好的"), HumanMessage("Hi")]
    sent = model.bind_tools([get_weather]).invoke(messages).usage_metadata["input_tokens"]
    assert model.get_num_tokens_from_messages(messages, [get_weather]) == sent
    assert 10 < model.get_num_tokens(LONG) < 25
    assert (
        trim_messages(messages, max_tokens=count_tokens(messages[1:]), token_counter=model)
        == messages[1:]
    )


def test_recording_gathers_requests_from_other_threads_until_it_ends():
    with recording() as bodies:
        offline_model().batch(["a", "b"])
    offline_model().invoke("c")
    assert sorted(body["messages"][0]["content"] for body in bodies) == ["a", "b"]


def test_ensure_tool_call_stands_in_only_when_there_is_no_call(capsys):
    model = fake_model(["I like Paris.", {"tool": "other"}]).bind_tools([get_weather])
    assert ensure_tool_call(model.invoke(QUESTION)).tool_calls[0]["args"] == {"city": "Paris"}
    assert "no usable tool call" in capsys.readouterr().out
    reply = model.invoke(QUESTION)
    assert ensure_tool_call(reply) is reply and not capsys.readouterr().out


NO_SOCKET = """
import asyncio, os, sys
def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print(event, arguments, flush=True)
        os._exit(3)
sys.addaudithook(forbid)
from helpers import get_model
from langchain.agents import create_agent
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tracers.langchain import wait_for_all_tracers
prompt = ChatPromptTemplate([("human", "{q}")])
prompt.invoke({"q": "Hi"})
model = get_model(model="gpt-5-codex")
(prompt | model).invoke({"q": "Hi"})
asyncio.run(create_agent(model).ainvoke({"messages": ["Hi"]}))
model.get_num_tokens("Hi")
wait_for_all_tracers()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="asyncio itself connects a socket pair there")
def test_no_socket_opens_whatever_the_environment_holds(remote, tmp_path):
    urls = "OPENAI_BASE_URL OPENAI_API_BASE OPENAI_PROXY ALL_PROXY LANGSMITH_ENDPOINT"
    urls += " LANGSMITH_GATEWAY"
    words = "OPENAI_API_KEY LANGSMITH_API_KEY LANGSMITH_TRACING LANGCHAIN_TRACING"
    words += " LANGCHAIN_TRACING_V2"
    env = (
        os.environ | dict.fromkeys(urls.split(), remote.url) | dict.fromkeys(words.split(), "true")
    )
    env.pop("MSGCOURSE_OFFLINE", None)
    (tmp_path / ".env").write_text("MSGCOURSE_PROVIDER=offline", encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-c", NO_SOCKET], env=env, cwd=tmp_path, capture_output=True
    )
    assert (run.returncode, run.stdout, run.stderr, remote.connections) == (0, b"", b"", 0)
