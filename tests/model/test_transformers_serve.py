"""The live path against a server that we did not write: `pytest -m optin` on this file.

It installs PyTorch and transformers in an environment of its own and downloads a 270 MB model.
Set MSGCOURSE_LIVE_ENV to a folder to keep that environment between runs.
"""

import asyncio
import os
import subprocess
import sys
import time
import venv
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from helpers import ensure_tool_call, get_model, last_request
from helpers.model.checkup import check_provider
from helpers.model.server import listen
from tests.model.support import QUESTION, get_weather

pytestmark = pytest.mark.optin

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def transformers_command(tmp_path_factory):
    folder = Path(os.environ.get("MSGCOURSE_LIVE_ENV") or tmp_path_factory.mktemp("live"))
    scripts = folder / ("Scripts" if sys.platform == "win32" else "bin")
    if not scripts.is_dir():
        venv.create(folder, with_pip=True)
    for packages in (["torch==2.13.0"], ["transformers[serving]", "requests"]):
        subprocess.run([scripts / "python", "-m", "pip", "install", "-q", *packages], check=True)
    return scripts / "transformers"


@pytest.fixture(scope="module")
def server_url(transformers_command):
    with listen(0) as listener:
        port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [transformers_command, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    env = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with subprocess.Popen([*command, "--device", "cpu"], env=env) as process:
        try:
            deadline = time.monotonic() + 900
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx2.TransportError):
                    httpx2.get(f"{url}/health", trust_env=False)
                    break
                time.sleep(1)
            else:
                pytest.fail("`transformers serve` did not start.")
            yield f"{url}/v1"
        finally:
            process.kill()


@pytest.fixture
def model(choose, server_url):
    choose(BASE_URL=server_url, MODEL=MODEL, API_KEY="")
    return get_model(max_tokens=16, temperature=0, timeout=600)


def test_calls_and_streams(model):
    question = "What is the capital of France?"
    reply = model.invoke(question)
    assert "Paris" in reply.text and 0 < reply.usage_metadata["output_tokens"] <= 16
    assert last_request()["model"] == MODEL
    pieces = [chunk.text for chunk in model.stream(question) if chunk.text]
    assert len(pieces) > 2 and "".join(pieces) == reply.text
    assert asyncio.run(model.ainvoke(question)).text == reply.text


def test_a_cell_that_needs_a_call_explains_and_goes_on(model, capsys):
    reply = ensure_tool_call(model.bind_tools([get_weather]).invoke(QUESTION))
    assert reply.tool_calls[0]["args"] == {"city": "Paris"}
    assert "no usable tool call" in capsys.readouterr().out


def test_doctor_finds_that_it_answers_but_calls_no_tool(model):
    findings = list(check_provider())
    assert (True, "The model answers.") in findings
    assert any("supports tools" in line for ok, line in findings if not ok)
