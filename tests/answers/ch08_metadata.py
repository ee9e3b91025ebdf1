from collections import defaultdict
from datetime import UTC

from langchain_core.messages import convert_to_messages

from helpers import count_tokens
from tests.answers.kit import right, wrong


def detail(reply, side, key):
    return reply.usage_metadata.get(f"{side}_token_details", {}).get(key, 0)


@right("call_cost")
def cost_with_a_discount(message, rates):
    if usage := message.usage_metadata:
        full = sum(usage[f"{side}_tokens"] / 1e6 * rates[side] for side in ("input", "output"))
        return (
            full - detail(message, "input", "cache_read") * (rates["input"] - rates["cached"]) / 1e6
        )
    return None


def cost_plus(reply, price, side, key):
    cost = cost_with_a_discount(reply, price)
    return cost and cost + detail(reply, side, key) * price[side] / 1e6


@wrong("call_cost", says="cached tokens twice")
def cost_with_cache_on_top(reply, price):
    return cost_plus(reply, price, "input", "cache_read")


@wrong("call_cost", says="reasoning twice")
def cost_with_reasoning_on_top(reply, price):
    return cost_plus(reply, price, "output", "reasoning")


@wrong("call_cost", says="at the full price.")
def cost_without_discount(reply, price):
    return cost_with_a_discount(reply, price | {"cached": price["input"]})


@wrong("call_cost", says="cost is unknown")
def cost_of_nothing(reply, price):
    return cost_with_a_discount(reply, price) or 0


@wrong("call_cost", says="unrounded")
def cost_in_fen(reply, price):
    cost = cost_with_a_discount(reply, price)
    return cost and round(cost, 2)


@wrong("call_cost", says="unrounded")
def cost_to_six_places(reply, price):
    cost = cost_with_a_discount(reply, price)
    return cost and round(cost, 6)


@wrong("call_cost", says="for a million tokens")
def cost_undivided(reply, price):
    cost = cost_with_a_discount(reply, price)
    return cost and cost * 1e6


def status(m, **changed):
    reason = m.response_metadata.get("finish_reason")
    tests = {
        "refused": m.additional_kwargs.get("refusal") or reason == "content_filter",
        "cut": reason == "length",
        "tools": m.tool_calls + m.invalid_tool_calls,
        "answer": reason == "stop" and m.text.split(),
    }
    return next((name for name, holds in (tests | changed).items() if holds), "unknown")


@right("reply_status")
def status_by_table(message):
    return status(message)


@wrong("reply_status", says="no calls and no refusal")
def status_by_refusal_key(reply):
    return "refused" if "refusal" in reply.additional_kwargs else status(reply)


@wrong("reply_status", says="hit the token limit")
def status_with_tools_first(reply):
    return "tools" if reply.tool_calls else status(reply)


@wrong("reply_status", says="asks for a tool")
def status_of_valid_calls(reply):
    return status(reply, tools=reply.tool_calls)


@wrong("reply_status", says="No finish reason says")
def status_by_text(reply):
    return status(reply, answer=reply.text.strip())


@wrong("reply_status", says="the message holds none")
def status_by_finish_reason(reply):
    asked = reply.response_metadata.get("finish_reason") == "tool_calls"
    return "tools" if asked else status(reply)


def record(m, trace, now):
    if m.id is None:
        raise ValueError("no id")
    usage = m.usage_metadata if m.type == "ai" else None
    return {
        "message_id": m.id,
        "trace_id": trace,
        "role": m.type,
        "token": usage["output_tokens"] if usage else count_tokens([m]),
        "created_at": now.astimezone(UTC).isoformat(),
        "call": {"usage": usage, **m.response_metadata},
        "tools": [(c["name"], c["id"]) for c in getattr(m, "tool_calls", [])],
    }


@right("log_records")
def log_nested(history, trace, time):
    return [record(m, trace, time) for m in history]


def log_with(says, change):
    @wrong("log_records", says=says)
    def log_changed(messages, trace_id, now):
        return [record(m, trace_id, now) | change(m, now) for m in messages]


log_with("gives away", lambda m, now: {"preview": m.text[:10]})
log_with("gives away", lambda m, now: {"preview": m.text[:5] + "..."})
log_with("9558-", lambda m, now: {"broken": getattr(m, "invalid_tool_calls", None)})
log_with("ZHAO-", lambda m, now: {"calls": getattr(m, "tool_calls", None)})
log_with("6222-", lambda m, now: {"data": str(getattr(m, "artifact", None))})
log_with("cannot be billed", lambda m, now: {"call": None})
log_with("cannot store", lambda m, now: {"created_at": now})
log_with("`created_at` should be", lambda m, now: {"created_at": now.isoformat()})
log_with("The provider reported", lambda m, now: {"token": count_tokens([m])})


@wrong("log_records", says="Raise `ValueError`")
def log_skipping(messages, trace_id, now):
    return [record(m, trace_id, now) for m in messages if m.id]


@right("replay_request")
def replay_in_one_pass(rows, store, wanted):
    traces = defaultdict(list)
    for row in rows:
        ids = traces[row["trace_id"]]
        if row["message_id"] == wanted:
            break
        if row["message_id"] not in ids:
            ids.append(row["message_id"])
    return convert_to_messages(store[name] for name in ids)


@wrong("replay_request", says="another trace")
def replay_everyone(records, archive, reply_id):
    return replay_in_one_pass([r | {"trace_id": ""} for r in records], archive, reply_id)


@wrong("replay_request", says="you left it out")
def replay_unique_everywhere(records, archive, reply_id):
    first = {r["message_id"]: r for r in reversed(records)}
    return replay_in_one_pass([r for r in records if r in first.values()], archive, reply_id)


@wrong("replay_request", says="has been erased")
def replay_with_holes(records, archive, reply_id):
    kept = [r for r in records if r["message_id"] in archive]
    return replay_in_one_pass(kept, archive, reply_id)


@wrong("replay_request", says="did not exist yet")
def replay_with_the_reply(records, archive, reply_id):
    return convert_to_messages([*replay_in_one_pass(records, archive, reply_id), archive[reply_id]])


@wrong("replay_request", says="twice")
def replay_with_repeats(records, archive, reply_id):
    ids = [r["message_id"] for r in records]
    return convert_to_messages([archive[name] for name in ids[: ids.index(reply_id)]])


@wrong("replay_request", says="came after the reply")
def replay_opening_the_archive_first(records, archive, reply_id):
    fetched = {r["message_id"]: archive[r["message_id"]] for r in records}
    return replay_in_one_pass(records, fetched, reply_id)


def per_success(log, prices, counts):
    calls = [row for row in log.to_dict("records") if row["role"] == "ai"]
    ratings = {row["trace_id"]: row["helpful"] for row in calls}
    spent, helped = defaultdict(float), defaultdict(int)
    for row in calls:
        if not (price := prices.get(row["model"])):
            raise ValueError(row["model"])
        cost = row["input_tokens"] * price["input"] + row["output_tokens"] * price["output"]
        spent[row["variant"]] += cost / 1e6 * counts(row["helpful"], ratings[row["trace_id"]])
        helped[row["variant"]] += row["helpful"] == 1
    return {name: spent[name] / helped[name] if helped[name] else None for name in spent}


@right("cost_per_success")
def success_by_loop(table, rates):
    return per_success(table, rates, lambda row, trace: trace in (0, 1))


@wrong("cost_per_success", says="nobody rated")
def success_with_unrated(log, prices):
    return per_success(log, prices, lambda row, trace: True)


@wrong("cost_per_success", says="earlier calls")
def success_of_last_calls(log, prices):
    return per_success(log, prices, lambda row, trace: row in (0, 1))


@wrong("cost_per_success", says="unhelpful traces")
def success_of_successes(log, prices):
    return per_success(log, prices, lambda row, trace: trace == 1)


@wrong("cost_per_success", says="would seem free")
def success_with_free_models(log, prices):
    return success_by_loop(log, {"large": {"input": 0, "output": 0}} | prices)


@wrong("cost_per_success", says="changed `log`")
def success_in_place(log, prices):
    log["cost"] = 0
    return success_by_loop(log, prices)
