import json
import warnings
from itertools import groupby

from langchain_core.load import dumpd, load
from langchain_core.messages import (
    convert_to_messages,
    convert_to_openai_messages,
    merge_message_runs,
    message_to_dict,
    messages_from_dict,
)

from tests.answers.kit import right, wrong


def visible(messages):
    return [m for m in messages if m.type in ("human", "ai") and m.text]


def bubbles(messages):
    return [
        {"content": m.text, "role": convert_to_openai_messages(m)["role"], "id": m.id}
        for m in messages
    ]


@right("to_bubbles")
def bubbles_by_converting(history):
    return bubbles(visible(history))


@wrong("to_bubbles", says="must stay on the server")
def bubbles_for_all(messages):
    return bubbles(m for m in messages if m.text)


@wrong("to_bubbles", says="has no text")
def empty_bubbles(messages):
    return bubbles(m for m in messages if m.type in ("human", "ai"))


@wrong("to_bubbles", says="but no bubble")
def bubbles_without_asides(messages):
    return bubbles(m for m in visible(messages) if not getattr(m, "tool_calls", None))


@wrong("to_bubbles", says="by the role `user`")
def bubbles_by_type(messages):
    return [{"id": m.id, "role": m.type, "content": m.text} for m in visible(messages)]


@wrong("to_bubbles", says="as one string")
def bubbles_with_blocks(messages):
    return [{**bubbles([m])[0], "content": m.content} for m in visible(messages)]


def valid(item, kinds=str):
    return (
        isinstance(item, dict)
        and item.get("role") in ("user", "assistant")
        and isinstance(item.get("content"), kinds)
    )


@right("from_browser")
def browser_by_pairs(items, kinds=str):
    if not all(valid(item, kinds) for item in items):
        raise ValueError("refused")
    return convert_to_messages([(item["role"], item["content"]) for item in items])


@wrong("from_browser", says="is not a dict")
def browser_skipping(items):
    return browser_by_pairs([item for item in items if valid(item)])


@wrong("from_browser", says="Another key")
def browser_with_whole_dicts(items):
    browser_by_pairs(items)
    return convert_to_messages(items)


@wrong("from_browser", says="no string as its content")
def browser_with_blocks(items):
    return browser_by_pairs(items, (str, list))


@wrong("from_browser", says="every item is valid")
def browser_refusing_other_keys(items):
    if any(valid(item) and len(item) > 2 for item in items):
        raise ValueError("unknown key")
    return browser_by_pairs(items)


@right("to_jsonl")
def jsonl_by_pydantic(messages):
    return "".join(m.model_dump_json() + "\n" for m in messages)


def writer(to_dict, **options):
    options = {"ensure_ascii": False, "default": str, **options}
    return lambda messages: "".join(json.dumps(to_dict(m), **options) + "\n" for m in messages)


right("to_jsonl")(writer(dict))
wrong("to_jsonl", says="differs in: `id`")(writer(convert_to_openai_messages))
wrong("to_jsonl", says="differs in: `artifact`")(writer(dumpd))
wrong("to_jsonl", says="that `convert_to_messages` reads")(writer(message_to_dict))
wrong("to_jsonl", says="escapes")(writer(dict, ensure_ascii=True))
wrong("to_jsonl", says="exactly one line")(writer(dict, indent=2))


@wrong("to_jsonl", says="glued")
def jsonl_by_join(messages):
    return "\n".join(m.model_dump_json() for m in messages)


def by_keys(row):
    if "lc" in row:
        with warnings.catch_warnings(action="ignore"):
            return load(row, allowed_objects="messages")
    return (messages_from_dict if "data" in row else convert_to_messages)([row])[0]


def reader(read=by_keys, split=lambda text: text.split("\n"), start=1, strict=True):
    def read_archive(text):
        rows = []
        for number, line in enumerate(split(text), start):
            try:
                rows += [json.loads(line)] if line.strip() else []
            except ValueError:
                if strict:
                    raise ValueError(f"line {number}: 已损坏") from None
        return [read(row) for row in rows]

    return read_archive


def through_roles(row):
    return by_keys(convert_to_openai_messages(by_keys(row), include_id=True))


right("read_archive")(reader())
wrong("read_archive", says="U+2028")(reader(split=str.splitlines))
wrong("read_archive", says="counting from 1")(reader(start=0))
wrong("read_archive", says="with blank lines")(reader(split=lambda t: filter(None, t.split("\n"))))
wrong("read_archive", says="passed over it")(reader(strict=False))
wrong("read_archive", says="one of the four formats")(reader(lambda r: convert_to_messages([r])[0]))
wrong("read_archive", says="differs from what was stored")(reader(through_roles))


def speaker(message):
    return (message.name,) if message.type == "human" else message.id


def merger(key=speaker, keep=("name", "id"), source=0, separator="\n"):
    def merge(run):
        [merged] = merge_message_runs(run, chunk_separator=separator)
        return merged.model_copy(update={field: getattr(run[source], field) for field in keep})

    return lambda messages: [merge(list(run)) for _key, run in groupby(messages, key)]


right("merge_by_speaker")(merger())
wrong("merge_by_speaker", says="outside its run")(merger(key=lambda m: m.type))
wrong("merge_by_speaker", says="not a human message")(merger(key=lambda m: (m.type, m.name)))
wrong("merge_by_speaker", says="the `name` of the first")(merger(keep=()))
wrong("merge_by_speaker", says="the `id` of the first")(merger(source=-1))
wrong("merge_by_speaker", says="a line for each")(merger(separator=" "))


def loading_anything(row):
    with warnings.catch_warnings(action="ignore"):
        return load(row) if "lc" in row else by_keys(row)


wrong("read_archive", says="planted prompt template")(reader(loading_anything))
wrong("read_archive", says="with blank lines")(reader(split=lambda t: t.strip().split("\n")))


@wrong("to_bubbles", says="unchanged")
def bubbles_stripped(messages):
    return [{**b, "content": b["content"].strip()} for b in bubbles_by_converting(messages)]


@wrong("from_browser", says="which is not allowed")
def browser_with_a_default_role(items):
    return browser_by_pairs(
        [{**i, "role": "user"} if isinstance(i, dict) and i.get("role") == "" else i for i in items]
    )
