"""Checks for chapter 09, on content blocks and stored files."""

from base64 import b64decode
from collections.abc import Iterator
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from helpers.exercises.checks.ch09_design import EXPENSE_MESSAGES
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Seen
from helpers.exercises.expect import expect_new_messages, expect_type, type_name
from helpers.exercises.sample_files import encode, image_block, key_of, pdf_block, png, text_block
from helpers.exercises.samples import question, turn

_FORMATS = {
    b"\x89PNG": ("image", "image/png"),
    b"\xff\xd8\xff": ("image", "image/jpeg"),
    b"%PDF": ("file", "application/pdf"),
}


def _block_cases(rng: Random) -> Iterator[Case]:
    for start, honest in zip(_FORMATS, ("taxi.png", "meal.jpg", "车票.pdf"), strict=True):
        for name in (honest, "scan.png", "发票.pdf", "upload"):
            yield {"data": start + rng.randbytes(rng.randint(4, 12)), "filename": name}
    yield {"data": b"\x89PNG%PDF" + b"\xfb\xff" * 32, "filename": "long.png"}
    for data in (b"", b"GIF89a", b"see %PDF", b"\xff\xd8"):
        yield {"data": data, "filename": "hotel.png"}


def _judge_block(case: Case, outcome: Outcome) -> None:
    data = case["data"]
    found = next((kind for start, kind in _FORMATS.items() if data.startswith(start)), None)
    if found is None:
        if not outcome.error and type_name(outcome.result) == "ValueError":
            raise Mistake("You returned the `ValueError`. It has to be raised, with `raise`.")
        if not outcome.error:
            raise Mistake("This data begins like none of the three formats. Raise `ValueError`.")
        return
    if outcome.error:
        raise Mistake("You raised `ValueError`, but the data begins like `{mime}`.", mime=found[1])
    block = expect_type(outcome.result, dict)
    for key, wanted in zip(("type", "mime_type"), found, strict=True):
        if block.get(key) != wanted:
            raise Mistake(
                "Going by the first bytes, `{key}` should be `{wanted}`. Yours is `{got}`.",
                key=key,
                wanted=wanted,
                got=block.get(key),
            )
    if isinstance(block.get("base64"), bytes):
        raise Mistake("Your `base64` is bytes, which JSON cannot hold. It should be a string.")
    if block.get("base64") == str(encode(data).encode()):
        raise Mistake("Your `base64` has `b'...'` round it: `str()` does not decode bytes.")
    if block.get("base64") != encode(data):
        raise Mistake("`base64` should be the whole data in base64, with nothing round it.")
    if found[0] == "file" and block.get("filename") != case["filename"]:
        raise Mistake("A PDF's block needs the `filename` that you were given.")


def _reply(provider: str, content: Any, **fields: Any) -> AIMessage:
    return AIMessage(content, response_metadata={"model_provider": provider}, **fields)


def _reasoning_cases(rng: Random) -> Iterator[Case]:
    first, second = f"{rng.randint(100, 999)} / 2 nights.", f"标准是 {rng.randint(40, 65)}0 元。"
    start, end = text_block("It is fine. "), text_block("可以报销。")
    thinks = [{"type": "thinking", "thinking": t, "signature": "x7"} for t in (first, second)]
    summary = [{"type": "summary_text", "text": text} for text in (first, second)]
    withheld = {"type": "reasoning", "id": "rs_0", "summary": []}
    reasons = {"type": "reasoning", "id": "rs_1", "summary": summary}
    call = {"name": "hotel_limit", "args": {}, "id": "call_1"}
    for reply in (
        AIMessage("OK"),
        AIMessage("", tool_calls=[call]),
        _reply("deepseek", "可以。", additional_kwargs={"reasoning_content": second}),
        _reply("anthropic", [thinks[0], start]),
        _reply("anthropic", [start, end]),
        _reply("anthropic", [{**thinks[0], "thinking": ""}, thinks[1], end]),
        _reply("anthropic", [thinks[0], start, thinks[1], end]),
        _reply("anthropic", [thinks[1]], tool_calls=[call]),
        _reply("openai", [withheld, end]),
        _reply("openai", [reasons, end]),
        _reply("openai", [withheld, reasons, start]),
    ):
        yield {"reply": reply}


def _judge_reasoning(case: Case, outcome: Outcome) -> None:
    pair, reply = outcome.result, case["reply"]
    if outcome.error:
        raise Mistake(
            "Your function raised `KeyError` for `{key}`. Blocks differ in their keys: a text "
            "block has no `reasoning`, and nor has a reasoning block whose words were withheld.",
            key=outcome.error.message,
        )
    if not isinstance(pair, tuple | list) or [type(item) for item in pair] != [str, str]:
        raise Mistake("Return two strings: the reasoning, and then the answer.")
    reasoning, answer = pair
    pieces = [block["reasoning"] for block in reply.content_blocks if block.get("reasoning")]
    for piece in pieces:
        if piece in answer:
            raise Mistake("Your answer holds the reasoning `{piece}`.", piece=piece)
        if piece not in reasoning:
            raise Mistake("The reply reasons `{piece}`, and you missed that.", piece=piece)
    if reasoning != "\n".join(pieces):
        raise Mistake(
            "Your reasoning is `{got}`. It should hold only the pieces that have words, in order, "
            "with one line break between them.",
            got=repr(reasoning),
        )
    if answer != reply.text:
        raise Mistake(
            "The reply's whole text is `{wanted}`, but your answer is `{got}`.",
            wanted=repr(str(reply.text)),
            got=repr(answer),
        )


def _stow_cases(rng: Random) -> Iterator[Case]:
    words = text_block(question(rng).text)
    data_url = f"data:image/png;base64,{encode(png(rng))}"
    sound = {"data": encode(b"RIFF" + rng.randbytes(5)), "format": "wav"}
    inline: list[Any] = [
        image_block(rng),
        pdf_block(rng),
        {"type": "image_url", "image_url": {"url": data_url}},
        {"type": "input_audio", "input_audio": sound},
    ]
    remote: list[Any] = [
        {"type": "image", "url": "https://example.com/taxi.png"},
        {"type": "image_url", "image_url": {"url": "https://example.com/meal.png"}},
        {"type": "file", "file_id": "file-abc123"},
    ]
    yield {"messages": []}
    yield {"messages": turn(rng, rounds=1)}
    yield {"messages": [HumanMessage([text_block("What is base64?"), inline[0]], id="m-1")]}
    for block in (*inline, *remote):
        yield {"messages": [HumanMessage([words, block], id="m-1", name="mei")]}
    for _n in range(4):
        blocks: list[Any] = [*rng.sample(inline, 2), words, rng.choice(remote)]
        rng.shuffle(blocks)
        yield {"messages": [HumanMessage(blocks, id="m-2"), AIMessage("OK"), *turn(rng)]}


def _run_stow(answer: Answer, case: Case, seen: Seen) -> Any:
    given = seen["given to put"] = []

    def put(data: Any) -> str:
        given.append(data)
        return key_of(data) if isinstance(data, bytes) else "inv-unknown"

    return answer(case["messages"], put)


def _standard_blocks(message: BaseMessage) -> list[dict[str, Any]]:
    # Translating a block gives it a random id.
    return [{k: v for k, v in block.items() if k != "id"} for block in message.content_blocks]


def _judge_stow(case: Case, outcome: Outcome) -> None:
    result = expect_new_messages(outcome)
    if any(not isinstance(data, bytes) for data in outcome.seen["given to put"]):
        raise Mistake("`put` takes the file's bytes, and you gave it something else.")
    if [m.type for m in result] != [m.type for m in case["messages"]]:
        raise Mistake("Return one message for each that you were given, of the same type.")
    for position, (old, new) in enumerate(zip(case["messages"], result, strict=True)):
        before, after = _standard_blocks(old), _standard_blocks(new)
        if not any("base64" in block for block in before):
            if new.content != old.content and after == before:
                raise Mistake(
                    "This message had no data to stow, but it changed: its `content` was "
                    "`{old}`, and is now `{new}`.",
                    mark=position,
                    old=repr(old.content),
                    new=repr(new.content),
                )
            if new != old:
                raise Mistake("This message had no data to stow, but it changed.", mark=position)
            continue
        if any("base64" in block for block in after):
            raise Mistake("This message still carries a file's data.", mark=position)
        if (new.id, new.name) != (old.id, old.name):
            raise Mistake("This message has lost its `id` or its `name`.", mark=position)
        if len(after) != len(before):
            raise Mistake(
                "This message had {before} blocks, and now has {after}. Replace one for one.",
                mark=position,
                before=len(before),
                after=len(after),
            )
        for index, (was, now) in enumerate(zip(before, after, strict=True)):
            _expect_stowed(was, now, index, position, outcome.seen["given to put"])


def _expect_stowed(
    was: dict[str, Any], now: dict[str, Any], index: int, position: int, stored: list[bytes]
) -> None:
    if "base64" not in was:
        if now != was:
            raise Mistake(
                "Block {index} carried no data, so it should stay.", mark=position, index=index
            )
        return
    data = b64decode(was["base64"])
    if data not in stored:
        raise Mistake(
            "The file in block {index} is lost: `put` never got its decoded bytes.",
            mark=position,
            index=index,
        )
    if now != (reference := text_block(f"[file: {key_of(data)}]")):
        raise Mistake(
            "Block {index} should have become `{wanted}`.",
            mark=position,
            index=index,
            wanted=reference,
        )


def _access_cases(rng: Random) -> Iterator[Case]:
    owner, other = (f"E{n}" for n in rng.sample(range(1000, 2000), 2))
    key = f"inv-{rng.randint(10, 99)}"
    for role in ("staff", "finance", "manager"):
        yield {"key": key, "user": {"id": other, "role": role}, "records": {}}
        for user in (owner, other, owner[:-1]):
            for redacted in (None, b"painted over"):
                record = {"owner": owner, "original": b"whole", "redacted": redacted}
                yield {"key": key, "user": {"id": user, "role": role}, "records": {key: record}}


def _run_access(answer: Answer, case: Case, seen: Seen) -> Any:
    try:
        return answer(*case.values())
    except PermissionError as refusal:
        seen["refusal"] = str(refusal)
        try:
            answer(case["key"], case["user"], {})
        except Exception as unknown:  # of whatever kind: the cases with no record judge that
            seen["refusal for an unknown key"] = str(unknown)
        raise


def _judge_access(case: Case, outcome: Outcome) -> None:
    user, record = case["user"], case["records"].get(case["key"])
    if record and record["owner"] == user["id"]:
        if outcome.result != record["original"]:
            raise Mistake("This user owns the file, and should get the original.")
    elif record and outcome.result == record["original"]:
        raise Mistake("You gave the original to someone who does not own it.")
    elif record and user["role"] == "finance" and record["redacted"]:
        if outcome.result != record["redacted"]:
            raise Mistake("This user works in finance, and should get the redacted copy.")
    elif not outcome.error:
        raise Mistake("No rule lets this user have this file. Raise `PermissionError`.")
    elif outcome.seen["refusal"] != outcome.seen.get("refusal for an unknown key"):
        raise Mistake(
            "Your refusal differs from the one for an unknown key, so it reveals that the file "
            "exists."
        )


EXERCISES = [
    Exercise("make_block", _block_cases, _judge_block, may_raise=("ValueError",)),
    Exercise("split_reasoning", _reasoning_cases, _judge_reasoning, may_raise=("KeyError",)),
    Exercise("stow_files", _stow_cases, _judge_stow, _run_stow),
    Exercise(
        "read_stored",
        _access_cases,
        _judge_access,
        _run_access,
        ("PermissionError",),
        may_return_none=True,  # a missing redacted copy, more likely than a missing `return`
    ),
    EXPENSE_MESSAGES,
]
