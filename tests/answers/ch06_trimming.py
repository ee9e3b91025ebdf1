import re
from itertools import dropwhile

from langchain_core.messages import trim_messages

from tests.answers.kit import right, wrong


@right("tokens_sent")
def bill_as_it_grows(history, counter):
    said, bill = [], []
    for message in history:
        if message.type == "ai":
            bill.append(counter(said))
        said.append(message)
    return bill


@wrong("tokens_sent", says="includes that reply")
def bill_with_the_reply(messages, count):
    return [count(messages[: i + 1]) for i, m in enumerate(messages) if m.type == "ai"]


@wrong("tokens_sent", says="one for each `AIMessage`")
def bill_per_question(messages, count):
    return [count(messages[: i + 1]) for i, m in enumerate(messages) if m.type == "human"]


@wrong("tokens_sent", says="one by one")
def bill_by_adding(messages, count):
    return [sum(count([m]) for m in messages[:i]) for i, m in enumerate(messages) if m.type == "ai"]


@wrong("tokens_sent", says="sent every message before it")
def bill_the_last_message(messages, count):
    return [count([messages[i - 1]]) for i, m in enumerate(messages) if m.type == "ai"]


@right("find_orphans")
def orphans_by_search(messages):
    def ids(earlier):
        return [call["id"] for m in earlier for call in getattr(m, "tool_calls", [])]

    return [
        i
        for i, m in enumerate(messages)
        if m.type == "tool" and m.tool_call_id not in ids(messages[:i])
    ]


@wrong("find_orphans", says="You missed")
def orphans_by_neighbour(messages):
    return [
        i
        for i, m in enumerate(messages)
        if m.type == "tool" and (i == 0 or messages[i - 1].type != "ai")
    ]


@wrong("find_orphans", says="it is no orphan")
def orphans_by_first_call(messages):
    called = {m.tool_calls[0]["id"] for m in messages if m.type == "ai" and m.tool_calls}
    return [i for i, m in enumerate(messages) if m.type == "tool" and m.tool_call_id not in called]


@wrong("find_orphans", says="You missed")
def only_leading_orphans(messages):
    return [i for i in range(len(messages)) if all(m.type == "tool" for m in messages[: i + 1])]


@wrong("find_orphans", says="Positions start at 0")
def orphans_from_one(messages):
    return [i + 1 for i in orphans_by_search(messages)]


def split_system(messages):
    first = next((i for i, m in enumerate(messages) if m.type == "system"), len(messages))
    return messages[first : first + 1], messages[:first] + messages[first + 1 :]


def last(messages, n):
    return messages[-n:] if n else []


def without_orphans(messages):
    return list(dropwhile(lambda m: m.type == "tool", messages))


@right("keep_recent")
def recent_by_dropwhile(messages, n=8):
    system, others = split_system(messages)
    return system + without_orphans(last(others, n))


@wrong("keep_recent", says="whose call was cut off")
def recent_with_orphans(messages, n=8):
    system, others = split_system(messages)
    return system + last(others, n)


@wrong("keep_recent", says="whose call was cut off")
def recent_skipping_one_result(messages, n=8):
    system, others = split_system(messages)
    tail = last(others, n)
    return system + (tail[1:] if tail and tail[0].type == "tool" else tail)


@wrong("keep_recent", says="With `n=0`, you may keep at most 0")
def recent_minus_zero(messages, n=8):
    system, others = split_system(messages)
    return system + without_orphans(others[-n:])


@wrong("keep_recent", says="should begin with the first system message")
def recent_without_rules(messages, n=8):
    return without_orphans(last(messages, n))


@wrong("keep_recent", says="A later system message is missing")
def recent_by_equality(messages, n=8):
    system, _others = split_system(messages)
    return system + without_orphans(last([m for m in messages if m not in system], n))


@wrong("keep_recent", says="a longer run also fits")
def recent_whole_turns(messages, n=8):
    system, others = split_system(messages)
    return system + list(dropwhile(lambda m: m.type != "human", last(others, n)))


@wrong("keep_recent", says="twice")
def recent_with_rules_twice(messages, n=8):
    return split_system(messages)[0] + without_orphans(last(messages, n))


@wrong("keep_recent", says="the very list")
def recent_same_list(messages, n=8):
    kept = recent_by_dropwhile(messages, n)
    return messages if kept == messages else kept


@wrong("keep_recent", says="changed its input `messages`")
def recent_in_place(messages, n=8):
    messages[:] = recent_by_dropwhile(messages, n)
    return list(messages)


@right("fit_request")
def fit_by_hand(messages, budget, count):
    system, others = split_system(messages)
    for i, message in enumerate(others):
        if message.type == "human" and count(system + others[i:]) <= budget:
            return system + others[i:]
    raise ValueError("too long")


def guarded(messages, budget, count, **options):
    fit_by_hand(messages, budget, count)
    return trim_messages(messages, max_tokens=budget, token_counter=count, **options)


@wrong("fit_request", says="Raise `ValueError`")
def fit_unguarded(messages, budget, count):
    return trim_messages(
        messages, max_tokens=budget, token_counter=count, include_system=True, start_on="human"
    )


@wrong("fit_request", says="The system message is gone")
def fit_without_rules(messages, budget, count):
    return guarded(messages, budget, count, start_on="human")


@wrong("fit_request", says="The newest message is gone")
def fit_ending_on_human(messages, budget, count):
    return guarded(messages, budget, count, include_system=True, start_on="human", end_on="human")


@wrong("fit_request", says="should begin with a `HumanMessage`")
def fit_anywhere(messages, budget, count):
    return guarded(messages, budget, count, include_system=True)


@wrong("fit_request", says="which fits the budget")
def fit_strictly_under(messages, budget, count):
    return fit_by_hand(messages, budget - 1, count)


@right("split_sentences")
def sentences_by_loop(text):
    pieces = [""]
    for character in text:
        chinese_end = pieces[-1].endswith(tuple("。！？")) and character not in "。！？"
        if chinese_end or pieces[-1].endswith((". ", "! ", "? ")):
            pieces.append("")
        pieces[-1] += character
    return pieces if text else []


@wrong("split_sentences", says="Punctuation and spaces must stay")
def sentences_without_marks(text):
    return [piece for piece in re.split(r"[。！？]|[.!?] ", text) if piece]


@wrong("split_sentences", says="none should be empty")
def sentences_with_empty_end(text):
    return re.split(r"(?<=[。！？])(?![。！？])|(?<=[.!?] )", text)


@wrong("split_sentences", says="neither rule allows it")
def sentences_after_every_mark(text):
    return [piece for piece in re.split(r"(?<=[。！？.!?])", text) if piece]


@wrong("split_sentences", says="did not cut there")
def sentences_in_chinese_only(text):
    return [piece for piece in re.split(r"(?<=[。！？])(?![。！？])", text) if piece]


@wrong("split_sentences", says="neither rule allows it")
def sentences_at_any_whitespace(text):
    return [piece for piece in re.split(r"(?<=[。！？])(?![。！？])|(?<=[.!?]\s)", text) if piece]


@wrong("tokens_sent", says="as `index` does")
def bill_by_search(messages, count):
    return [count(messages[: messages.index(m)]) for m in messages if m.type == "ai"]


@wrong("tokens_sent", says="never called `count`")
def bill_by_length(messages, count):
    return bill_as_it_grows(messages, len)


@wrong("tokens_sent", says="got a single message")
def bill_without_lists(messages, count):
    return [count(m) for m in messages if m.type == "ai"]


def half_repaired(**options):
    def fit_request(messages, budget, count):
        kept = trim_messages(
            messages, max_tokens=budget, token_counter=count, start_on="human", **options
        )
        if not any(m.type == "human" for m in kept):
            raise ValueError("too long")
        return kept

    return fit_request


wrong("fit_request", says="The system message is gone")(half_repaired())
wrong("fit_request", says="The newest message is gone")(
    half_repaired(include_system=True, end_on="human")
)
