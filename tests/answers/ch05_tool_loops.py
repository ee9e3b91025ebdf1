import json
from heapq import nlargest
from types import SimpleNamespace

from langchain_core.messages import ToolMessage

from tests.answers.kit import right, wrong


def previews(calls, pair="{}={!r}", between=", "):
    return [
        c["name"] + "(" + between.join(pair.format(*item) for item in c["args"].items()) + ")"
        for c in calls
    ]


@right("preview_calls")
def preview_by_format(message):
    return previews(message.tool_calls)


@wrong("preview_calls", says="one string for each call")
def preview_the_first(reply):
    return previews(reply.tool_calls[:1])


@wrong("preview_calls", says="the `repr` of the value")
def preview_without_quotes(reply):
    return previews(reply.tool_calls, pair="{}={}")


@wrong("preview_calls", says="a comma and a space")
def preview_cramped(reply):
    return previews(reply.tool_calls, between=",")


def call_ids(messages):
    return [call["id"] for m in messages for call in getattr(m, "tool_calls", [])]


@right("open_calls")
def open_by_crossing_off(messages):
    waiting = call_ids(messages)
    for message in messages:
        if message.type == "tool":
            waiting.remove(message.tool_call_id)
    return waiting


@wrong("open_calls", says="is not open")
def open_by_counting(messages):
    return call_ids(messages)[sum(m.type == "tool" for m in messages) :]


@wrong("open_calls", says="You missed")
def open_in_the_last_reply(messages):
    last = max(i for i, m in enumerate(messages) if m.type == "ai")
    return open_by_crossing_off(messages[last:])


@wrong("open_calls", says="in the order in which")
def open_sorted(messages):
    return sorted(open_by_crossing_off(messages))


def digest(rows, limit, keys=("status", "id", "amount")):
    top = nlargest(limit, rows, key=lambda row: row["amount"])
    return {"largest": [{key: row[key] for key in keys} for row in top], "total": len(rows)}


def dumps(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@right("digest_claims")
def digest_compactly(rows, limit):
    return dumps(digest(rows, limit)), [dict(row) for row in rows]


@wrong("digest_claims", says="a string of JSON")
def digest_as_repr(rows, limit):
    return str(digest(rows, limit)), rows


@wrong("digest_claims", says="escape codes")
def digest_escaped(rows, limit):
    return json.dumps(digest(rows, limit)), rows


@wrong("digest_claims", says="should count all the rows")
def digest_after_cutting(rows, limit):
    return dumps(digest(rows[:limit], limit)), rows


@wrong("digest_claims", says="and no more")
def digest_whole_rows(rows, limit):
    return dumps(digest(rows, limit, ("id", "amount", "status", "ledger"))), rows


@wrong("digest_claims", says="original order")
def digest_with_sorted_artifact(rows, limit):
    return dumps(digest(rows, limit)), sorted(rows, key=lambda row: -row["amount"])


def named(tools, call):
    return {tool.name: tool for tool in tools}[call["name"]]


@right("answer_calls")
def answer_by_search(reply, tools):
    return [t.invoke(call) for call in reply.tool_calls for t in tools if t.name == call["name"]]


@wrong("answer_calls", says="Every call needs its own result")
def answer_the_first(reply, tools):
    return answer_by_search(reply, tools)[:1]


@wrong("answer_calls", says="artifact")
def answer_from_args(reply, tools):
    return [
        ToolMessage(named(tools, c).invoke(c["args"]), tool_call_id=c["id"])
        for c in reply.tool_calls
    ]


@wrong("answer_calls", says="but it quotes `msg_1`")
def answer_with_the_message_id(reply, tools):
    return [named(tools, c).invoke(c | {"id": reply.id}) for c in reply.tool_calls]


@wrong("answer_calls", says="the tool that it names")
def answer_with_the_first_tool(reply, tools):
    return [tools[0].invoke(call) for call in reply.tool_calls]


def failure(call, text, status="error"):
    return ToolMessage(text, tool_call_id=call["id"], status=status)


def attempt(call, tools, catch=Exception, words="{0.__class__.__name__} {0}", status="error"):
    names = [tool.name for tool in tools]
    if call["name"] not in names:
        return failure(call, f"Choose from {names}", status)
    try:
        return named(tools, call).invoke(call)
    except catch as error:
        return failure(call, words.format(error), status)


@right("safe_result")
def safe_by_format(call, tools):
    return attempt(call, tools)


@wrong("safe_result", says="escaped from your function")
def safe_from_key_errors(call, tools):
    return attempt(call, tools, catch=KeyError)


@wrong("safe_result", says='needs `status="error"`')
def safe_without_status(call, tools):
    return attempt(call, tools, status="success")


@wrong("safe_result", says="class and its message")
def safe_but_vague(call, tools):
    return attempt(call, tools, words="The tool failed.")


@wrong("safe_result", says="tell the model which there are")
def safe_in_one_try(call, tools):
    try:
        return named(tools, call).invoke(call)
    except Exception as error:
        return failure(call, f"{type(error).__name__}: {error}")


def loop(model, tools, messages, max_rounds, answer=attempt, invalid=True, eager=False):
    history = list(messages)
    for left in reversed(range(max_rounds)):
        reply = model.invoke(history)
        garbled = reply.invalid_tool_calls if invalid else []
        history = [*history, reply]
        if not reply.tool_calls and not garbled:
            return history
        if left or eager:
            history += [answer(call, tools) for call in reply.tool_calls]
            history += [failure(call, call["error"]) for call in garbled]
    raise RuntimeError


@right("run_tool_loop")
def loop_counting_down(model, tools, messages, max_rounds=5):
    return loop(model.bind_tools(tools), tools, messages, max_rounds)


@wrong("run_tool_loop", says="did not offer the tools")
def loop_unbound(model, tools, messages, max_rounds=5):
    model.bind_tools(tools)
    return loop(model, tools, messages, max_rounds)


@wrong("run_tool_loop", says="`invalid_tool_calls`")
def loop_blind_to_invalid(model, tools, messages, max_rounds=5):
    return loop(model.bind_tools(tools), tools, messages, max_rounds, invalid=False)


@wrong("run_tool_loop", says="uses up the last round")
def loop_running_the_last_calls(model, tools, messages, max_rounds=5):
    return loop(model.bind_tools(tools), tools, messages, max_rounds, eager=True)


@wrong("run_tool_loop", says="You called the model 2 times")
def loop_one_round_over(model, tools, messages, max_rounds=5):
    return loop(model.bind_tools(tools), tools, messages, max_rounds + 1)


@wrong("run_tool_loop", says="escaped from your loop")
def loop_unguarded(model, tools, messages, max_rounds=5):
    return loop(
        model.bind_tools(tools), tools, messages, max_rounds, lambda c, t: named(t, c).invoke(c)
    )


@wrong("run_tool_loop", says="error result is empty")
def loop_with_empty_errors(model, tools, messages, max_rounds=5):
    return loop(
        model.bind_tools(tools), tools, messages, max_rounds, lambda c, t: attempt(c, t, words="{}")
    )


@wrong("run_tool_loop", says="The provider refused")
def loop_with_own_ids(model, tools, messages, max_rounds=5):
    return loop(
        model.bind_tools(tools),
        tools,
        messages,
        max_rounds,
        lambda c, t: attempt(c | {"id": "1"}, t),
    )


@wrong("answer_calls", says="do not wrap it")
def answer_wrapped_twice(reply, tools):
    return [ToolMessage(m, tool_call_id=m.tool_call_id) for m in answer_by_search(reply, tools)]


@wrong("safe_result", says="more than once")
def safe_after_a_trial_run(call, tools):
    attempt(call, tools)
    return attempt(call, tools)


@wrong("safe_result", says="Neither `str` nor `repr`")
def safe_by_repr(call, tools):
    return attempt(call, tools, words="{!r}")


@wrong("run_tool_loop", says="but yours were [1, 1]")
def loop_resending_the_question(model, tools, messages, max_rounds=5):
    bound = model.bind_tools(tools)
    forgetful = SimpleNamespace(invoke=lambda _history: bound.invoke(messages))
    return loop(forgetful, tools, messages, max_rounds)
