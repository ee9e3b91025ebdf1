import io
import json
import subprocess
import sys
import tracemalloc

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import convert_to_messages, messages_to_dict
from langchain_core.prompt_values import ChatPromptValue

from helpers.base.errors import CourseError
from helpers.history import recent, saved
from helpers.history.file_report import FileDiagnosis, write_json
from tests.history.builders import call, calling, offer, reply, result, user

BROKEN = [user("余额？"), calling(), result("c2")]
OBJECTS = convert_to_messages(BROKEN)
ERRORS = [("unanswered_call", 1), ("wrong_call_id", 2)]


def lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / "对话 1.json"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def report(path):
    write_json(FileDiagnosis(path, "openai", None), out := io.StringIO())
    return json.loads(out.getvalue())


def errors(path, *keys):
    rows = sorted(report(path)["errors"], key=lambda row: (row["conversation"], row["index"]))
    return [tuple(row[key] for key in keys or ("rule", "index")) for row in rows]


@pytest.mark.parametrize(
    "messages",
    [BROKEN, messages_to_dict(OBJECTS), [m.model_dump() for m in OBJECTS], dumpd(OBJECTS)],
    ids=["wire", "messages_to_dict", "model_dump", "dumpd"],
)
def test_every_form_in_every_layout_gives_the_same_errors(save, messages):
    for text in [
        json.dumps(messages),
        "\n" + json.dumps(messages, indent=2),
        json.dumps({"model": "m", "messages": messages}, indent=1),
        lines([{"custom_id": "1", "body": {"messages": messages}}]),
        lines(messages),
        "\ufeff" + lines(messages).replace("\n", "\r\n\r\n"),
        "\n".join(json.dumps(message, indent=2) for message in messages),
        json.dumps(dumpd(ChatPromptValue(messages=OBJECTS))),
    ]:
        assert errors(save(text)) == ERRORS


def test_findings_name_their_conversation_and_line(save):
    where = ("conversation", "line", "index")
    many = [[user()], {"messages": [user()], "tools": [offer("a b")]}, [result()]]
    assert errors(save(lines(many)), *where) == [(2, 2, None), (3, 3, 0)]
    assert errors(save(json.dumps(many)), *where) == [(2, 1, None), (3, 1, 0)]
    assert errors(save(lines(BROKEN).replace("\n", "\n\n")), *where) == [(1, 3, 1), (1, 5, 2)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "is empty"),
        (lines([user(), reply()]) + "{'role': 'user'}\n", "line 3: not valid JSON at column 2"),
        (lines([user()]) + '{"role": "user",\n' + lines([user()]), "line 2: the JSON ends"),
        ('[\n{"role": "user"}\n{"role": "user"}\n]', "line 3: not valid JSON"),
        (lines([reply(), user("余额")]).encode("gbk"), "line 2: this is not UTF-8"),
        (lines([user()]).encode("utf-16"), "line 1: this is not UTF-8"),
        ('{"type": "module"}', "line 1: expected a message"),
        ("[1, 2]", "line 1: expected a message"),
        ("[" * 100_000, "nested too deeply"),
        ("9" * 5_000, "digits"),
    ],
    ids=range(10),
)
def test_a_broken_file_gets_its_line_and_cause(save, content, cause):
    with pytest.raises(CourseError, match=cause):
        report(save(content))


def test_one_value_has_a_size_limit_but_json_lines_has_none(save, monkeypatch):
    monkeypatch.setattr(saved, "MAX_BYTES", 200)
    assert report(save(lines([user()] * 50)))["messages"] == 50
    for indent in (None, 2):
        with pytest.raises(CourseError, match="save it as JSON Lines"):
            report(save(json.dumps([user()] * 50, indent=indent)))


def test_a_class_named_in_a_file_is_only_a_name(save):
    other = {"lc": 1, "type": "constructor", "id": ["app", "system"], "kwargs": {"content": "Hi"}}
    assert errors(save(lines([other]))) == [("missing_field", 0)]


def test_memory_does_not_grow_with_one_long_conversation(save, monkeypatch):
    monkeypatch.setattr(recent, "REMEMBERED", 50)

    def peak(turns):
        turn = ([user(f"Q{n}"), calling(call(f"c{n}")), result(f"x{n}")] for n in range(turns))
        path = save("".join(map(lines, turn)))
        tracemalloc.start()
        count = sum(1 for _ in FileDiagnosis(path, "anthropic", None, budget=None))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count == 2 * turns
        return size

    assert peak(1_500) < peak(150) + 200_000  # The ring of line numbers is still filling.


def command(*arguments):
    run = [sys.executable, "-X", "importtime", "-m", "helpers.cli", "diagnose", *arguments]
    return subprocess.run(run, capture_output=True, encoding="utf-8", check=False)


def test_the_command_exits_0_1_or_2_and_never_imports_langchain(save):
    clean = command(save(lines([user("Call 13800138000")])), "--json")
    assert (clean.returncode, json.loads(clean.stdout)["warnings"][0]["index"]) == (0, 0)
    path = save(json.dumps(dumpd(OBJECTS)))
    refused = command(path, "--lang", "zh", "--provider", "Kimi")
    assert refused.returncode == 1
    assert "kimi 会拒绝" in refused.stdout
    assert " langchain" not in refused.stderr
    for unusable in (command(path.parent / "absent"), command(path, "--provider", "nobody")):
        assert (unusable.returncode, unusable.stdout) == (2, "")
        assert "Traceback" not in unusable.stderr
