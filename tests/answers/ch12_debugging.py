import json
import re
from collections import Counter

from langchain_core.messages import HumanMessage, SystemMessage, convert_to_messages

from tests.answers.kit import right, wrong


def size(content):
    if isinstance(content, list):
        return sum(len(part.get("text", "")) for part in content)
    return len(content or "")


def totals(body, measure=size):
    sizes = Counter()
    for message in body["messages"]:
        sizes[message["role"]] += measure(message["content"])
    return sizes


@right("size_by_role")
def sizes_in_a_counter(request):
    return totals(request)


@wrong("size_by_role", says="just one of its messages")
def sizes_of_the_last(body):
    return {m["role"]: size(m["content"]) for m in body["messages"]}


@wrong("size_by_role", says="Its content is a list here")
def sizes_counting_parts(body):
    return totals(body, lambda content: len(content or ""))


@wrong("size_by_role", says="`None` has no characters")
def sizes_of_the_word_none(body):
    return totals(body, lambda content: size("None" if content is None else content))


@wrong("size_by_role", says="even if that is 0")
def sizes_without_zero(body):
    return +totals(body)


@wrong("size_by_role", says="No message in this request")
def sizes_of_every_role(body):
    return {"system": 0, **totals(body)}


def hoisted(messages, *, fewest=2, end=-1, order=list, among=None, edit=None, own=True):
    above = [m.text.split("\n")[:end] for m in messages if m.type == "human"]
    if len(above) < fewest:
        return messages[:]
    shared = set.intersection(*map(set, above[:among]))
    rules = order(line for line in above[0] if line in shared)
    if not rules:
        return messages[:]

    def strip(message):
        text = f"\n{message.text}"
        for rule in rules:
            text = text.replace(f"\n{rule}\n", "\n")
        return message.model_copy(update={"content": text[1:]})

    system = [m.text for m in messages if m.type == "system" and own]
    rest = [(edit or strip)(m) if m.type == "human" else m for m in messages if m.type != "system"]
    return [SystemMessage("\n".join(system + rules)), *rest]


@right("hoist_rules")
def hoist_by_sets(history):
    return hoisted(history)


@wrong("hoist_rules", says="Nothing should change")
def hoist_from_one_message(messages):
    return hoisted(messages, fewest=1)


@wrong("hoist_rules", says="does not stand above the question")
def hoist_the_question(messages):
    return hoisted(messages, end=None)


@wrong("hoist_rules", says="in the order of the first")
def hoist_sorted(messages):
    return hoisted(messages, order=sorted)


@wrong("hoist_rules", says="its own lines")
def hoist_over_the_system_message(messages):
    return hoisted(messages, own=False)


@wrong("hoist_rules", says="still stands above")
def hoist_without_removing(messages):
    return hoisted(messages, edit=lambda message: message)


@wrong("hoist_rules", says="`name` or `id` has changed")
def hoist_into_new_messages(messages):
    return [HumanMessage(m.text) if m.type == "human" else m for m in hoisted(messages)]


@wrong("hoist_rules", says="is damaged")
def hoist_keeping_only_questions(messages):
    return hoisted(messages, edit=lambda m: m.model_copy(update={"content": m.text[-3:]}))


@wrong("hoist_rules", says="is damaged")
def hoist_by_replacing(messages):
    texts = [m.text for m in messages if m.type == "human"]
    rules = [line for line in "".join(texts[:1]).split("\n")[:-1] if all(line in t for t in texts)]
    pattern = "|".join(re.escape(f"{rule}\n") for rule in rules)
    return hoisted(
        messages, edit=lambda m: m.model_copy(update={"content": re.sub(pattern, "", m.text)})
    )


@right("unseen_questions")
def unseen_by_popping(thread, page):
    typed = [m for m in convert_to_messages(page) if m.type == "human"]
    for message in thread:
        if message.type == "human":
            typed.pop(0)
    return typed


@wrong("unseen_questions", says="The same words were said before")
def unseen_by_text(stored, posted):
    known = [m.content for m in stored]
    return [m for m in convert_to_messages(posted) if m.content not in known]


@wrong("unseen_questions", says="You dropped")
def unseen_by_length(stored, posted):
    return convert_to_messages(posted[len(stored) :])


@wrong("unseen_questions", says="does not have yet")
def unseen_never(stored, posted):
    return []


@wrong("unseen_questions", says="would be doubled")
def unseen_all(stored, posted):
    return [m for m in convert_to_messages(posted) if m.type == "human"]


@wrong("unseen_questions", says="Return only `HumanMessage`s")
def unseen_last(stored, posted):
    return unseen_by_popping(stored, posted) or convert_to_messages(posted[-1:])


def reads(message, show=str):
    return " ".join([message.text, *(show(c["args"]) for c in getattr(message, "tool_calls", []))])


def traced(fact, stored, sent, read=reads, fold=str.casefold):
    def holds(texts):
        return fold(fact) in fold("\n".join(texts))

    if holds(map(read, sent)):
        return "sent"
    if holds(map(read, stored)):
        return "trimmed"
    return "artifact" if holds(str(getattr(m, "artifact", "")) for m in stored) else "never_said"


@right("trace_fact")
def trace_by_joining(words, thread, request):
    return traced(words, thread, request)


@wrong("trace_fact", says="ids do not count")
def trace_by_printing(fact, stored, sent):
    return traced(fact, stored, sent, read=str)


@wrong("trace_fact", says="in the `args` of a")
def trace_text_only(fact, stored, sent):
    return traced(fact, stored, sent, read=lambda m: m.text)


@wrong("trace_fact", says="in the `args` of a")
def trace_with_escaped_chinese(fact, stored, sent):
    return traced(fact, stored, sent, read=lambda m: reads(m, json.dumps))


@wrong("trace_fact", says="upper and lower case")
def trace_exactly(fact, stored, sent):
    return traced(fact, stored, sent, fold=str)


@wrong("trace_fact", says="though never stored")
def trace_stored_first(fact, stored, sent):
    return traced(fact, stored, [m for m in sent if m in stored])


@wrong("trace_fact", says="an artifact is never sent")
def trace_reading_artifacts(fact, stored, sent):
    found = traced(fact, stored, sent)
    return "sent" if found == "artifact" else found


@wrong("trace_fact", says="ids do not count")
def trace_whole_calls(fact, stored, sent):
    return traced(fact, stored, sent, read=lambda m: f"{m.text} {getattr(m, 'tool_calls', '')}")


@wrong("trace_fact", says="an image's URL")
def trace_raw_content(fact, stored, sent):
    return traced(fact, stored, sent, read=lambda m: f"{m.content} {reads(m)}")


PHONE = r"(?<![0-9])1[3-9][0-9]{9}(?![0-9])"


def aliased(messages, pattern=PHONE, *, calls=True, blocks=("text",), forget=False):
    numbers = []

    def alias(match):
        if match[0] not in numbers or forget:
            numbers.append(match[0])
        return f"[PHONE_{len(numbers) if forget else numbers.index(match[0]) + 1}]"

    def mask(value):
        return json.loads(re.sub(pattern, alias, json.dumps(value, ensure_ascii=False)))

    def masked(message):
        content = message.content
        if isinstance(content, str):
            update = {"content": mask(content)}
        else:
            update = {"content": [mask(b) if b["type"] in blocks else b for b in content]}
        if calls and message.type == "ai":
            update["tool_calls"] = [c | {"args": mask(c["args"])} for c in message.tool_calls]
        return message.model_copy(update=update)

    result = [masked(message) for message in reversed(messages)][::-1]
    return result, {f"[PHONE_{n}]": number for n, number in enumerate(numbers, 1)}


@right("alias_phones")
def aliases_from_the_end(history):
    return aliased(history)


@wrong("alias_phones", says="no word boundary")
def aliases_with_word_boundaries(messages):
    return aliased(messages, r"\b1[3-9]\d{9}\b")


@wrong("alias_phones", says="no phone number to replace")
def aliases_inside_invoices(messages):
    return aliased(messages, r"1[3-9]\d{9}")


@wrong("alias_phones", says="no phone number to replace")
def aliases_in_urls(messages):
    return aliased(messages, blocks=("text", "image_url"))


@wrong("alias_phones", says="still in the `args`")
def aliases_without_calls(messages):
    return aliased(messages, calls=False)


@wrong("alias_phones", says="still in a text block")
def aliases_without_blocks(messages):
    return aliased(messages, blocks=())


@wrong("alias_phones", says="exactly one alias")
def aliases_for_each_mention(messages):
    return aliased(messages, forget=True)


@wrong("alias_phones", says="keys of your dict")
def aliases_the_wrong_way_round(messages):
    result, table = aliased(messages)
    return result, {number: alias for alias, number in table.items()}


@wrong("alias_phones", says="should stay as it is")
def aliases_without_names(messages):
    result, table = aliased(messages)
    return [m.model_copy(update={"name": None}) for m in result], table
