import base64
import io
import json
import wave

import pytest
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, trim_messages
from PIL import Image

from helpers import count_tokens, data_path

MEASURED = json.loads(data_path("token_counts.json").read_text(encoding="utf-8"))


def attachment(kind, mime_type, data):
    block = {"type": kind, "mime_type": mime_type, "base64": base64.b64encode(data).decode()}
    return count_tokens(HumanMessage([block])) - count_tokens(HumanMessage(""))


@pytest.mark.parametrize("row", MEASURED, ids=lambda row: row["language"])
def test_within_15_percent_of_o200k_on_paragraphs_it_was_not_fitted_on(row):
    assert count_tokens(row["text"]) == pytest.approx(row["o200k"], rel=0.15)


def test_a_list_costs_the_sum_of_its_messages_in_any_form():
    assert count_tokens([]) == count_tokens("") == 0
    one = count_tokens(HumanMessage("出差报销"))
    assert one == count_tokens("出差报销") + 3
    assert count_tokens([("human", "出差报销"), {"role": "user", "content": "出差报销"}]) == 2 * one


def test_calls_count_and_artifacts_do_not():
    call = {"name": "search", "args": {"query": MEASURED[4]["text"]}, "id": "c1"}
    assert 5 < count_tokens(AIMessage([], tool_calls=[call])) - MEASURED[4]["o200k"] < 25
    assert count_tokens(ToolMessage("", tool_call_id="c1", artifact="word " * 999)) == 3


@pytest.mark.parametrize(
    ("size", "tokens"), [((64, 64), 255), ((1024, 1024), 765), ((2048, 4096), 1105)]
)
def test_an_image_costs_by_its_tiles(size, tokens):
    Image.new("1", size).save(file := io.BytesIO(), "PNG")
    assert attachment("image", "image/png", file.getvalue()) == tokens


def test_a_broken_image_costs_a_typical_one():
    assert attachment("image", "image/png", b"\x89PNG\r\n\x1a\n" + bytes(90_000)) == 765


def test_a_pdf_costs_by_its_pages_and_sound_by_its_length():
    page = Image.new("1", (10, 10))
    page.save(pdf := io.BytesIO(), "PDF", save_all=True, append_images=[page, page])
    assert attachment("file", "application/pdf", pdf.getvalue()) == 3_000
    with wave.open(sound := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, 16_000, 0, "NONE", ""))
        writer.writeframes(bytes(32_000 * 5))
    assert attachment("audio", "audio/wav", sound.getvalue()) == pytest.approx(50, abs=1)


def test_it_serves_langchain_as_a_token_counter():
    history = [HumanMessage(row["text"], id=str(n)) for n, row in enumerate(MEASURED)]
    budget = count_tokens(history[-3:])
    assert trim_messages(history, max_tokens=budget, token_counter=count_tokens) == history[-3:]
    middleware = SummarizationMiddleware(
        FakeListChatModel(responses=["Short."]),
        trigger=("tokens", count_tokens(history)),
        keep=("tokens", budget),
        token_counter=count_tokens,
    )
    assert middleware.before_model({"messages": history[1:]}, None) is None
    assert middleware.before_model({"messages": history}, None)["messages"][-3:] == history[-3:]
