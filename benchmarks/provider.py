"""The offline provider's speed: a first cell, `invoke`, long histories, and `serve` beside llmock.

python benchmarks/provider.py [--llmock PATH]    # PATH: llmock's command, in a venv of its own
"""

import argparse
import asyncio
import itertools
import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx2
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI

from helpers import offline_model
from helpers.history.wire import to_wire
from helpers.model.chat import wiring
from helpers.model.provider import respond
from helpers.model.server import HOST, listen

LANGCHAIN = "from langchain_core.messages import HumanMessage; import langchain_openai.chat_models"
FIRST_CELL = "from helpers import check, get_model, last_request, show; model = get_model()"
TOOL = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "Get the weather in a city.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
    },
}
CLIENTS = 40
UNSEEN = itertools.count(100_000)
LOADS = {  # messages, unseen turns, options
    "a repeated request": (2, 0, {}),
    "a repeated request with a tool": (2, 0, {"tools": [TOOL]}),
    "a new question": (2, 1, {}),
    "a new question with a tool": (2, 1, {"tools": [TOOL]}),
    "a new question, streamed": (2, 1, {"stream": True}),
    "20 messages, the last new": (20, 1, {}),
    "20 messages, all new": (20, 10, {}),
    "200 messages, the last new": (200, 1, {}),
}


def history(size, new=1):
    """A synthetic chat whose last `new` turns no cache has seen; 1 is a chat as it goes on."""
    turns = size // 2
    messages = [SystemMessage("You are the company's assistant. Be brief.")]
    for turn in range(turns):
        number = next(UNSEEN) if turn >= turns - new else turn
        messages += [HumanMessage(f"My claim {number} is for a taxi."), AIMessage("Noted.")]
    return [*messages[:-2], HumanMessage(f"What is the weather in Paris on day {number}?")]


def request_body(size, new=1, **options):
    messages = to_wire(history(size, new))
    return json.dumps({"model": "gpt-4o", "messages": messages, **options}).encode()


def cpu_seconds(work, inputs):
    start = time.process_time()
    for item in inputs:
        work(item)
    return (time.process_time() - start) / len(inputs)


def report(label, ours, baseline, unit):
    print(f"{label:<52} {ours:9.2f} against {baseline:9.2f} {unit:<6} {ours / baseline:5.2f}x")


def first_cell():
    # A kernel has IPython loaded before any cell runs.
    timed = "import IPython, time; t = time.process_time(); {}; print(time.process_time() - t)"
    env = os.environ | {"MSGCOURSE_OFFLINE": "1"}

    def run(code):
        return float(subprocess.check_output([sys.executable, "-c", timed.format(code)], env=env))

    ours, baseline = zip(
        *[(run(f"{LANGCHAIN}; {FIRST_CELL}"), run(LANGCHAIN)) for _n in range(5)], strict=True
    )
    report("first cell / its LangChain imports", min(ours), min(baseline), "s")


def invoke():
    constant = respond(request_body(2)).body
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json=constant))
    pair = offline_model(), ChatOpenAI(**wiring(transport, "http://constant.invalid/v1"))
    for label, (size, new, options) in LOADS.items():
        if "stream" in options:
            continue
        models = [model.bind(**options) for model in pair]
        rounds = [
            [cpu_seconds(m.invoke, [history(size, new) for _n in range(30)]) for m in models]
            for _r in range(5)
        ]
        ours, baseline = (1000 * min(times) for times in zip(*rounds, strict=True))
        report(f"invoke / a constant: {label}", ours, baseline, "ms")
    print(f"making a model: {1000 * cpu_seconds(offline_model, ['openai'] * 200):.2f} ms")


def long_histories():
    large, small = (
        min(cpu_seconds(respond, [request_body(size, new=size)]) for _n in range(3))
        for size in (10_000, 1_000)
    )
    report("provider, 10,000 messages / 1,000", 1000 * large, 1000 * small, "ms")


@contextmanager
def running(command):
    with listen(0) as listener:
        port = listener.getsockname()[1]
    with subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection((HOST, port)):
                    break
                time.sleep(0.1)
            yield port
        finally:
            process.terminate()


async def requests_per_second(port, bodies):
    """Bare sockets, because an HTTP library would be slower than either server."""
    head = b"POST /v1/chat/completions HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer x\r\n"
    head += b"content-type: application/json\r\ncontent-length: %d\r\n\r\n"

    async def client(share):
        reader, writer = await asyncio.open_connection(HOST, port)
        for body in share:
            writer.write(head % len(body) + body)
            headers = await reader.readuntil(b"\r\n\r\n")
            assert headers.startswith(b"HTTP/1.1 200"), headers
            length = re.search(rb"content-length: (\d+)", headers)
            await (
                reader.readexactly(int(length[1])) if length else reader.readuntil(b"\r\n0\r\n\r\n")
            )
        writer.close()

    start = time.perf_counter()
    await asyncio.gather(*(client(bodies[n::CLIENTS]) for n in range(CLIENTS)))
    return len(bodies) / (time.perf_counter() - start)


def serve(llmock):
    theirs = [llmock, "serve", "--host", HOST, "--log-level", "warning"]
    with running([sys.executable, "-m", "helpers.cli", "serve"]) as ours, running(theirs) as peer:
        for label, (size, new, options) in LOADS.items():
            batches = [[request_body(size, new, **options) for _n in range(400)] for _r in range(3)]
            rounds = [
                [asyncio.run(requests_per_second(port, batch)) for port in (ours, peer)]
                for batch in batches
            ]
            report(
                f"serve / llmock: {label}",
                *map(max, zip(*rounds, strict=True)),
                "req/s",
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llmock")
    arguments = parser.parse_args()
    first_cell()
    invoke()
    long_histories()
    if arguments.llmock:
        serve(arguments.llmock)
