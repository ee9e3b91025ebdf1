import re
from itertools import pairwise

from langchain_core.messages import get_buffer_string

from tests.answers.kit import right, wrong


@right("split_turns")
def turns_by_bounds(messages):
    bounds = [i for i, m in enumerate(messages) if m.type == "human"] + [len(messages)]
    return [messages[start:end] for start, end in pairwise(bounds)]


@wrong("split_turns", says="exactly one human message")
def turns_in_pairs(messages):
    return [messages[i : i + 2] for i in range(0, len(messages), 2)]


@wrong("split_turns", says="Is the last turn there?")
def turns_without_the_last(messages):
    return turns_by_bounds(messages)[:-1]


@wrong("split_turns", says="is empty")
def turns_from_an_empty_one(messages):
    return [[], *turns_by_bounds(messages)]


def flat(turns):
    return [message for turn in turns for message in turn]


def fold(model, summary, messages):
    return model.invoke(f"Summarise. {summary}\n{get_buffer_string(messages)}").text


@right("roll_summary")
def roll_by_turns(model, summary, messages, keep):
    turns = turns_by_bounds(messages)
    older = flat(turns[:-keep])
    return fold(model, summary, older) if older else summary, flat(turns[-keep:])


@wrong("roll_summary", says="never saw the previous summary")
def roll_from_nothing(model, summary, messages, keep):
    new, recent = roll_by_turns(model, None, messages, keep)
    return new or summary, recent


@wrong("roll_summary", says="more than two messages")
def roll_in_pairs(model, summary, messages, keep):
    older = messages[: -2 * keep]
    return fold(model, summary, older) if older else summary, messages[-2 * keep :]


@wrong("roll_summary", says="make no call")
def roll_always(model, summary, messages, keep):
    turns = turns_by_bounds(messages)
    return fold(model, summary, flat(turns[:-keep])), flat(turns[-keep:])


@wrong("roll_summary", says="both kept and summarised")
def roll_everything(model, summary, messages, keep):
    recent = flat(turns_by_bounds(messages)[-keep:])
    return summary if recent == messages else fold(model, summary, messages), recent


def tidied(found):
    return {key: re.sub(r"\s+", " ", value).strip() for key, value in found.items() if value}


@right("update_profile")
def profile_by_union(profile, found, allowed):
    return profile | {k: v for k, v in tidied(found).items() if k in allowed and v and len(v) <= 40}


@wrong("update_profile", says="says nothing about")
def profile_erased_by_none(profile, found, allowed):
    silent = {key: None for key, value in found.items() if value is None}
    return profile_by_union(profile, found, allowed) | silent


@wrong("update_profile", says="not in `allowed`")
def profile_with_any_key(profile, found, allowed):
    return profile_by_union(profile, found, list(found))


@wrong("update_profile", says="it should be stored")
def profile_never_corrected(profile, found, allowed):
    return profile_by_union(profile, found, allowed) | profile


@wrong("update_profile", says="it should be ignored")
def profile_cut_short(profile, found, allowed):
    return profile_by_union(profile, {k: v[:40] for k, v in tidied(found).items()}, allowed)


@right("pack_context")
def pack_by_dropping(system, summary, recent, budget, count):
    fixed, turns = [m for m in (system, summary) if m is not None], turns_by_bounds(recent)
    while turns and count(fixed + flat(turns)) > budget:
        turns.pop(0)
    if not turns:
        raise ValueError("no room")
    return fixed + flat(turns)


@wrong("pack_context", says="which fits the budget")
def pack_by_adding_counts(system, summary, recent, budget, count):
    return pack_by_dropping(system, summary, recent, budget, lambda ms: sum(count([m]) for m in ms))


@wrong("pack_context", says="Raise `ValueError`")
def pack_without_the_question(system, summary, recent, budget, count):
    try:
        return pack_by_dropping(system, summary, recent, budget, count)
    except ValueError:
        return [system]


@wrong("pack_context", says="and then `summary`")
def pack_summary_last(system, summary, recent, budget, count):
    packed = pack_by_dropping(system, summary, recent, budget, count)
    return [system, *packed[2:], summary] if summary else packed


@wrong("pack_context", says="with no gap")
def pack_skipping_a_long_turn(system, summary, recent, budget, count):
    pack_by_dropping(system, summary, recent, budget, count)
    fixed, kept = [m for m in (system, summary) if m], []
    for turn in reversed(turns_by_bounds(recent)):
        if count(fixed + turn + kept) <= budget:
            kept = turn + kept
    return fixed + kept


@wrong("pack_context", says="one item is of type `NoneType`")
def pack_with_none(system, summary, recent, budget, count):
    count([system, summary, *recent])
    return pack_by_dropping(system, summary, recent, budget, count)


@wrong("pack_context", says="never called `count`")
def pack_by_length(system, summary, recent, budget, count):
    return pack_by_dropping(system, summary, recent, budget, len)
