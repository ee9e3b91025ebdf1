"""The path to a real provider, against stand-ins on loopback."""

import asyncio
import json
import traceback

import openai
import pytest
from langchain_core.load import dumps
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from pydantic import BaseModel

from helpers import get_model, last_request
from helpers.base.settings import forced_offline
from helpers.model.checkup import check_provider
from helpers.model.server import listen
from tests.model.support import KEY, QUESTION, get_weather, serving, streamed, tool_round

HAND_WRITTEN = [
    HumanMessage(QUESTION),
    AIMessage("", tool_calls=[{"name": "get_weather", "args": {}, "id": "mine"}]),
    ToolMessage("It is sunny.", tool_call_id="mine"),
]


def failure(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}


def astreamed(model, messages):
    async def gather():
        first, *rest = [chunk async for chunk in model.astream(messages)]
        return sum(rest, first)

    return asyncio.run(gather())


def test_the_chosen_server_gets_its_key_and_nothing_from_the_environment(
    choose, remote, monkeypatch
):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "stray")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: stray")
    choose(BASE_URL=remote.url + "/chat/completions")
    assert get_model(max_tokens=50, default_headers={"X-Mine": "1"}).invoke("Hi").text
    [headers], [body] = remote.headers, remote.bodies
    assert (headers["authorization"], headers["x-mine"]) == (f"Bearer {KEY}", "1")
    assert "stray" not in str(headers)
    assert (body["model"], body["max_tokens"]) == ("some-model", 50) and last_request() == body


def test_an_option_cannot_send_the_key_elsewhere(choose, remote):
    choose()
    with pytest.raises(TypeError, match="base_url"):
        get_model(base_url=remote.url)


def test_a_model_made_earlier_is_answered_offline_inside_a_check(choose, remote):
    choose()
    model = get_model()
    with forced_offline():
        assert model.invoke("Hi").text == astreamed(model, "Hi").text == streamed(model, "Hi").text
    assert remote.connections == 0
    model.invoke("Hi")
    assert remote.connections == 1


@pytest.mark.parametrize("call", [lambda model, text: model.invoke(text), streamed, astreamed])
def test_no_key_shows_when_the_provider_echoes_it(choose, remote, call):
    choose()
    remote.refuse = lambda body: failure(401, f"Wrong key: {KEY}, or sk-synth****WXYZ.")
    model = get_model()
    with pytest.raises(openai.AuthenticationError) as caught:
        call(model, f"My key is {KEY}")
    error = caught.value
    shown = [error.body, dict(error.request.headers), error.response.text, last_request()]
    shown += [traceback.format_exception(error), model, dumps(model), model.root_client.api_key]
    assert "Wrong key" in str(error) and "WXYZ" not in repr(shown)


@pytest.mark.parametrize(
    ("setting", "profile"),
    [
        ("deepseek", "deepseek"),
        ("kimi", "kimi"),
        ("qwen", "qwen"),
        ("zhipu", "zhipu"),
        ("openai", "openai"),
        ("custom", "deepseek"),
        ("custom", "gemini"),
    ],
)
def test_tool_loops_run_unchanged_on_each_profile(choose, setting, profile):
    with serving(profile) as url:
        choose(setting, BASE_URL=url)
        assert "sunny" in tool_round(get_model())[-1].text
        for _event_loop in range(2):
            assert "sunny" in tool_round(get_model(), astreamed)[-1].text
        assert "sunny" in get_model().invoke(HAND_WRITTEN).text


@pytest.mark.parametrize("call", [lambda model, messages: model.invoke(messages), streamed])
def test_a_thinking_server_gets_its_own_reasoning_and_signature_back(choose, remote, call):
    choose()
    remote.provider = "deepseek"
    tool_round(get_model(), call)
    assert "call get_weather" in last_request()["messages"][1]["reasoning_content"]
    remote.provider = "gemini"
    tool_round(get_model(), call)
    signed = last_request()["messages"][1]["tool_calls"][0]["extra_content"]
    assert signed["google"]["thought_signature"] in remote.replies[-3]


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("thinking", "thinking cannot be disabled"),
        ("temperature", "invalid temperature: only 1 is allowed for this model"),
        ("tool_choice", "tool_choice 'required' is incompatible with thinking enabled"),
        ("max_tokens", "Unsupported parameter. Use 'max_completion_tokens' instead."),
    ],
)
def test_an_option_that_the_model_lacks_is_sent_only_once(choose, remote, option, complaint):
    choose("kimi")
    remote.refuse = lambda body: option in body and failure(400, complaint)
    for _cell in range(2):
        model = get_model(temperature=0, max_tokens=99).bind_tools([get_weather], tool_choice="any")
        assert model.invoke(QUESTION).tool_calls
    assert [option in body for body in remote.bodies] == [True, False, False]


def test_structured_output_on_a_server_with_no_json_schema(choose, remote):
    class Person(BaseModel):
        name: str

    choose("deepseek")
    unavailable = failure(400, "This response_format type is unavailable now")
    remote.refuse = lambda body: body["response_format"]["type"] == "json_schema" and unavailable
    assert get_model().with_structured_output(Person).invoke("My name is Ada.").name == "Ada"


def test_a_later_system_message_moves_to_the_front_where_it_must(choose, remote):
    choose()
    remote.provider = "vllm"
    get_model().invoke([SystemMessage("Rules."), "Hi", SystemMessage("Summary."), "And?"])
    assert [m["content"] for m in last_request()["messages"]] == [
        "Rules.\n\nSummary.",
        "Hi",
        "And?",
    ]


def test_a_broken_history_is_neither_mended_nor_sent_twice(choose, remote):
    choose()
    with pytest.raises(openai.BadRequestError):
        get_model().invoke(HAND_WRITTEN[-1:])
    assert len(remote.bodies) == 1


def problems():
    findings = list(check_provider())
    assert KEY not in str(findings)
    return [line for ok, line in findings if not ok]


def test_doctor_passes_a_working_provider_and_the_offline_model(choose, remote):
    assert problems() == [] and remote.connections == 0
    choose()
    assert problems() == [] and len(remote.bodies) == 3


@pytest.mark.parametrize("earlier", ["", "MSGCOURSE_PROVIDER=offline"])
def test_doctor_spots_a_file_saved_as_env_txt(clone, earlier):
    (clone / ".env").write_text(earlier, encoding="utf-8")
    (clone / "workspace/.env.txt").write_text("MSGCOURSE_PROVIDER=openai", encoding="utf-8")
    [line] = problems()
    assert ".env.txt" in line and "Rename" in line


def test_doctor_reads_the_env_of_the_folder_it_runs_in(clone, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("MSGCOURSE_PROVIDER=kimi", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    [(ok, line)] = check_provider(clone / "workspace")
    assert not ok and "KIMI_API_KEY" in line


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        (failure(401, f"Incorrect API key provided: {KEY}"), "CUSTOM_API_KEY"),
        (failure(404, "The model `x` does not exist.", "model_not_found"), "no such model"),
        (failure(400, "Model Not Exist"), "no such model"),
        (failure(429, "You exceeded your current quota.", "insufficient_quota"), "Top it up"),
        (failure(402, "Insufficient Balance"), "Top it up"),
        (failure(429, "余额不足，请充值。"), "Top it up"),
        (failure(429, "Rate limit reached. Add a payment method at /billing."), "Wait a minute"),
        (failure(403, "Country not supported"), "region"),
        ((404, "<h1>Not Found</h1>"), "CUSTOM_BASE_URL"),
        ((200, "<h1>Welcome</h1>"), "CUSTOM_BASE_URL"),
        ((200, {"hello": "world"}), "CUSTOM_BASE_URL"),
        ((503, "Busy"), "Try again later"),
    ],
)
def test_doctor_names_the_remedy(choose, remote, refusal, remedy):
    choose()
    remote.refuse = lambda body: refusal
    [line] = problems()
    assert remedy in line


def test_doctor_explains_a_server_that_is_not_running(choose):
    with listen(0) as listener:
        choose(BASE_URL=f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
    [line] = problems()
    assert "did not answer" in line


@pytest.mark.parametrize(
    ("feature", "remedy"), [("tools", "supports tools"), ("image_url", "vision")]
)
def test_doctor_explains_missing_support(choose, remote, feature, remedy):
    choose()
    remote.refuse = lambda body: f'"{feature}"' in json.dumps(body) and failure(400, "Unsupported")
    [line] = problems()
    assert remedy in line
