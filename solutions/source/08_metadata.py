# %% [markdown]
# # 08 · Metadata, costs and logs
#
# Larkfield's assistant has been live for two weeks, and three questions arrive on one morning. Finance asks where the money went. An employee asks why Tuesday's answer stopped in mid-sentence. And your team asks whether the new, shorter prompt is any better. All that anyone saved is `reply.text`, which answers none of them.
#
# The answers were there, in the *metadata*: what a message carries besides its words. By the end of this chapter you will be able to:
#
# - read a reply's token usage, and price it correctly;
# - tell a finished answer from a cut or a refused one;
# - design a log that is useful and keeps nobody's secrets;
# - use it to find costs, replay a call and compare two prompts.
#
# **About 60 minutes, five exercises.** It helps to have met chains in [chapter 04](04_templates.ipynb) and tool calls in [chapter 05](05_tool_loops.ipynb). The little pandas that we need is explained as it comes.

# %%
import json
from datetime import UTC, datetime, timedelta, timezone

from langchain.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.callbacks import BaseCallbackHandler, get_usage_metadata_callback
from langchain_core.messages import convert_to_messages
from langchain_core.output_parsers import StrOutputParser

from helpers import check, count_tokens, data_path, fake_model, last_request, offline_model, show

model = offline_model()

# %% [markdown]
# ## What a message carries
#
# Providers differ in what they report, so this chapter uses the offline model throughout, and everyone sees the same fields. Here is one call, with a question that is labelled in every way we can think of.
#
# **Predict:** which of its three labels reach the provider?

# %%
rules = SystemMessage(_("The hotel limit in Beijing is 600 CNY per night."), id="rules-v1")
labels = {"id": "q-1", "name": "E1024", "response_metadata": {"channel": "web"}}
question = HumanMessage(_("What is the hotel limit in Beijing?"), **labels)

reply = model.invoke([rules, question])
last_request()["messages"][1]

# %% [markdown]
# Only `name`. It is part of what the model reads, so put nothing there that the provider should not have. `id` and `response_metadata` stay in your program, and cost no tokens. The reply comes with much more.

# %%
print("id:", reply.id)
for key in ("id", "model_name", "finish_reason"):
    print(f"response_metadata[{key!r}]:", reply.response_metadata[key][:13])
print("usage_metadata:", list(reply.usage_metadata))

# %% [markdown]
# | Field | Set by | Use it to |
# |---|---|---|
# | `id` | you, or else LangChain | find this message again: for a rating, an edit, a log |
# | `name` | you | tell speakers apart |
# | `response_metadata` | the provider, so its keys vary | learn which model answered, and why it stopped |
# | `usage_metadata` | the provider, in LangChain's standard keys | work out the bill |
#
# Notice the two ids. `reply.id` is LangChain's. The one in `response_metadata` (shortened here) is the provider's, and is the one that their support desk can look up. Likewise `model_name` is the model that really answered, which may be a dated version of the one that you asked for.
#
# ## Usage: the provider's own count
#
# Until now we have *estimated* tokens before a call. `usage_metadata` is what was counted after it. To see all its parts, we send a long conversation to the offline model in its DeepSeek manner, in which it reasons before it answers.

# %%
policy = data_path(_("en/policies.md")).read_text(encoding="utf-8")
saved = json.loads(data_path(_("en/long_conversation.json")).read_text(encoding="utf-8"))
long_chat = [SystemMessage(policy), *saved["messages"][1:], question]

usage = offline_model("deepseek").invoke(long_chat).usage_metadata
usage

# %% [markdown]
# *Input* is everything that you sent, not just the last question. *Output* is what the model produced, and each token of it usually costs several times as much. Two details affect the bill:
#
# - `cache_read`: input that the provider recognised as the beginning of an earlier request, and sells at a discount. (The offline model only imitates this.)
# - `reasoning`: output that the model spent on thinking. You pay for it, though it is not in `reply.text`.
#
# **Predict:** are the details extra, on top of the input and the output, or parts of them?

# %%
main = usage["input_tokens"] + usage["output_tokens"]
details = usage["input_token_details"]["cache_read"] + usage["output_token_details"]["reasoning"]

print(_("details on top:"), usage["total_tokens"] == main + details)
print(_("details within:"), usage["total_tokens"] == main)

# %% [markdown]
# They are parts. Add them on, and you count those tokens twice.
#
# Do not rely on any of this being present. A provider may leave the details out, and some replies have no usage at all: one that you wrote by hand, or a stream for which usage was not requested.

# %%
print(AIMessage("OK").usage_metadata)

for wanted in (False, True):
    chunks = offline_model(stream_usage=wanted).stream([rules, question])
    print(f"stream_usage={wanted}:", any(chunk.usage_metadata for chunk in chunks))

# %% [markdown]
# With your own `ChatOpenAI` and a custom `base_url`, `stream_usage` is off unless you turn it on ([chapter 10](10_streaming.ipynb)). Such a call still costs money, so missing usage means *unknown*, never zero.
#
# ### Exercise 1 (warm-up): `call_cost`
#
# Write `call_cost(reply, price)`. It returns the cost of the call that produced an `AIMessage`, in CNY and not rounded, or `None` if the message has no usage. `price` gives CNY per **million** tokens under three keys: `"cached"` for input read from the cache, `"input"` for all other input, and `"output"`. If `input_token_details`, or the `cache_read` in it, is missing, nothing was cached. About 7 lines.
#
# ```python
# price = {"input": 10, "cached": 1, "output": 40}
# counted = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
# call_cost(AIMessage("", usage_metadata=counted), price)   # 0.014
# counted["input_token_details"] = {"cache_read": 800}
# call_cost(AIMessage("", usage_metadata=counted), price)   # 0.0068
# call_cost(AIMessage(""), price)                           # None
# ```
#
# <details><summary>Hint 1</summary>
#
# Every token is billed once, at one of three prices. In the second example, how many input tokens pay the full price?
#
# </details>
# <details><summary>Hint 2</summary>
#
# Deal with `None` first. `some_dict.get(key, default)` survives a missing key, and you can use it twice in a row. Reasoning needs no code at all.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `cached = usage.get("input_token_details", {}).get("cache_read", 0)`. The full price applies to `usage["input_tokens"] - cached`. Divide the sum by `1_000_000`.
#
# </details>


# %% tags=["exercise"]
def call_cost(reply, price):
    """What the call behind this reply cost in CNY, or None if that is unknown."""
    # BEGIN SOLUTION
    usage = reply.usage_metadata
    if usage is None:
        return None
    cached = usage.get("input_token_details", {}).get("cache_read", 0)
    sent = (usage["input_tokens"] - cached) * price["input"] + cached * price["cached"]
    return (sent + usage["output_tokens"] * price["output"]) / 1_000_000
    # END SOLUTION


# %%
check(call_cost)

# %% [markdown] tags=["solution"]
# **Why this is right.** Cached tokens are part of the input, so they are taken out before the full price applies. Reasoning is part of the output and has the same price, so it is already paid for. Nothing is rounded, because most calls cost less than one fen: round the total, not its parts.

# %% [markdown]
# ### Counting calls whose replies you never see
#
# A chain that ends in `StrOutputParser` returns a string, and the usage is lost with the message. An agent may call the model five times for one answer. For these, LangChain has *callbacks*: objects that it notifies of each model call. This one adds up the usage of every call inside a `with` block, model by model.

# %%
small = offline_model(model="demo-small") | StrOutputParser()
large = offline_model(model="demo-large") | StrOutputParser()

with get_usage_metadata_callback() as meter:
    for chain in (small, small, large):
        chain.invoke([rules, question])

{name: used["total_tokens"] for name, used in meter.usage_metadata.items()}

# %% [markdown]
# Two calls to one model and one to the other, kept apart because their prices differ. The meter can only add what is reported, so a call with no usage is silently left out.
#
# You can write a callback of your own: extend `BaseCallbackHandler`, and define a method for each event that interests you. Pass it in the `config` of a call, together with any `metadata` that says what the call is for.


# %%
class Witness(BaseCallbackHandler):
    def on_chat_model_start(self, serialized, messages, *, metadata, **other):
        print(_("callback saw:"), metadata["trace_id"], [m.type for m in messages[0]])


small.invoke([rules, question], config={"callbacks": [Witness()], "metadata": {"trace_id": "t-1"}})
print(_("provider saw it:"), "t-1" in json.dumps(last_request()))

# %% [markdown]
# The config follows the call through every step of a chain, and is not sent to the provider. That makes a callback a good place from which to write a log.
#
# ## Why did it stop?
#
# Now for the answer that ended in mid-sentence. `max_tokens` limits the length of a reply. **Predict:** does a reply that hits the limit raise an error?

# %%
for provider in ("openai", "deepseek"):
    cut = offline_model(provider, max_tokens=8).invoke([rules, question])
    print(
        repr(cut.text),
        cut.response_metadata["finish_reason"],
        cut.usage_metadata["output_token_details"],
    )

# %% [markdown]
# No. It looks like any other reply, and only its *finish reason*, `"length"`, gives it away. The first text is cut short, and may even end inside a number. The second is empty: the model spent its whole allowance on reasoning, and you pay for that too.
#
# So is `"stop"` the sign of a good answer? Here are five scripted endings. Beside the provider's word we print `normalized_finish_reason`, LangChain's translation of it into terms that do not depend on the provider.

# %%
lookup = [{"name": "hotel_limit", "args": {}, "id": "call_1"}]
endings = {
    "answer": "600 CNY.",
    "tool call": AIMessage("", tool_calls=lookup),
    "forced call": AIMessage("", tool_calls=lookup, response_metadata={"finish_reason": "stop"}),
    "filtered": AIMessage("", response_metadata={"finish_reason": "content_filter"}),
    "refusal": {"refusal": _("I cannot help with that.")},
}
replies = {label: fake_model([ending]).invoke("?") for label, ending in endings.items()}

# %%
for label, message in replies.items():
    notes = message.response_metadata
    raw, normalized = notes["finish_reason"], notes["normalized_finish_reason"]
    print(f"{label:<12} {raw:<15} {normalized:<15} {message.text!r}")

replies["refusal"].additional_kwargs

# %% [markdown]
# The provider says `"stop"` for three of them, and only one is an answer. When `tool_choice` forces a particular tool, OpenAI ends the call with `"stop"`. And a *refusal* has an empty text, with its explanation in `additional_kwargs`, where provider-specific extras go. `"content_filter"` is different again: the provider's filter, not the model, withheld the reply.
#
# The normalised reason sees through all this, so prefer it where it exists. But messages that were stored by older versions, or written by hand, do not have it, which is why the next exercise works from the provider's own reason. And a model that declines in ordinary prose leaves no mark in the metadata at all.
#
# ### Exercise 2 (repair): `reply_status`
#
# The dashboard says that nearly every reply is an answer, and users disagree. Repair `reply_status(reply)`. It takes an `AIMessage`, whose metadata may lack any key, and returns the **first** of these that applies:
#
# | Status | When |
# |---|---|
# | `"refused"` | `additional_kwargs` has a non-empty `"refusal"`, or the `finish_reason` is `"content_filter"` |
# | `"cut"` | the `finish_reason` is `"length"` |
# | `"tools"` | it has `tool_calls` or `invalid_tool_calls` |
# | `"answer"` | the `finish_reason` is `"stop"`, and its text is more than whitespace |
# | `"unknown"` | anything else |
#
# ```python
# [reply_status(m) for m in replies.values()]
# # ['answer', 'tools', 'tools', 'refused', 'refused']
# reply_status(cut)
# # 'cut'
# reply_status(AIMessage("Hello"))
# # 'unknown': nothing says that it is complete
# ```
#
# <details><summary>Hint 1</summary>
#
# Delete the `raise NotImplementedError` line and run the check. Then read the code against the table, row by row: both the conditions and their order matter.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Read the metadata with `.get`. An ordinary reply has `"refusal": None`, so test the value and not the key. To find calls, look at the message itself, not at its finish reason.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Write four `if`s in the table's order, then `return "unknown"`. The fourth is `if reason == "stop" and reply.text.strip():`.
#
# </details>


# %% tags=["exercise"]
def reply_status(reply):
    """How a reply ended: refused, cut, tools, answer or unknown."""
    # BEGIN SOLUTION
    reason = reply.response_metadata.get("finish_reason")
    if reply.additional_kwargs.get("refusal") or reason == "content_filter":
        return "refused"
    if reason == "length":
        return "cut"
    if reply.tool_calls or reply.invalid_tool_calls:
        return "tools"
    if reason == "stop" and reply.text.strip():
        return "answer"
    return "unknown"
    # END SOLUTION
    # BEGIN BROKEN
    reason = reply.response_metadata["finish_reason"]
    if reason == "tool_calls":
        return "tools"
    if reason == "content_filter":
        return "refused"
    if reason == "length" and not reply.text:
        return "cut"
    return "answer"
    # END BROKEN


# %%
check(reply_status)

# %% [markdown] tags=["solution"]
# **Why this is right.** The original took every reply for an answer unless it knew better; this version asks for evidence, so a reason that it has never met is `"unknown"`. `"cut"` comes before `"tools"` because a call that was cut off may have lost part of its arguments, and should not be run.

# %% [markdown]
# ## Designing a log
#
# Metadata lives only as long as the message object. To answer next month's questions you must write it down now, in a *log*: one small record for each message. Design it backwards from the questions.
#
# | Question | Field |
# |---|---|
# | Which message is this complaint about? | `message_id` |
# | What else happened for that request? | `trace_id` |
# | Who was speaking? | `role` |
# | What is filling our prompts? | `token` |
# | When? | `created_at` |
#
# A *trace* is one user question and all that it caused: model calls, tool results and the answer. Messages carry neither a trace id nor a time, so your program supplies both. Times need care.

# %%
beijing = timezone(timedelta(hours=8))
first = datetime(2026, 3, 3, 7, 30, tzinfo=beijing)
second = datetime(2026, 3, 3, 1, 0, tzinfo=UTC)  # 90 minutes later, on another server

print(_("in order, as times:"), first < second)
print(_("in order, as text: "), first.isoformat() < second.isoformat())
print(first.astimezone(UTC).isoformat())

# %% [markdown]
# JSON has no type for times, so a log holds them as text, and text from two time zones sorts wrongly. Convert to UTC first. (In a real program, the time is `datetime.now(UTC)`.)
#
# Ids need care as well. And it is tempting to skip the design and log `model_dump()`. **Predict:** what is wrong with this record?

# %%
[posted] = convert_to_messages(
    [{"role": "user", "content": _("Pay it to card 6222 0000 1234 5678.")}]
)

posted.model_dump()

# %% [markdown]
# Two things. A message made from a dict has no id, so nothing can ever refer to it: give it one as it arrives. And the card number is now in the log, which is copied to dashboards, read by many people and kept for years.
#
# So use two stores. The **log** holds ids and numbers. The **archive** holds the messages themselves, by id, with few readers and a date for deletion.
#
# ### Exercise 3 ★: `log_records`
#
# Design the log's format. Write `log_records(messages, trace_id, now)`, which returns a list with one dict for each message, in order. Every record has these five keys:
#
# | Key | Value |
# |---|---|
# | `message_id` | the message's `id`. If a message has none, raise `ValueError` |
# | `trace_id` | as given |
# | `role` | the message's `type`, such as `"human"` |
# | `token` | its size: the reported `output_tokens` of an `AIMessage` that has usage, otherwise `count_tokens([message])` |
# | `created_at` | `now`, a `datetime` with a time zone, converted to UTC and written with `isoformat()` |
#
# The rest is your design. Add any keys that you like, within three rules:
#
# 1. **It can be billed.** The record of a reply that has usage also holds its input tokens, as a number, and its `model_name`, under keys of your choice. A reply with no usage may have no metadata at all.
# 2. **It keeps no secrets.** No record holds a message's text, a tool call's arguments or an artifact, even in part.
# 3. **It can be stored.** `json.dumps` accepts it.
#
# About 15 lines.
#
# ```python
# log_records([question], "t-1", first)
# # [{'message_id': 'q-1', 'trace_id': 't-1', 'role': 'human', 'token': ...,
# #   'created_at': '2026-03-02T23:30:00+00:00', ...}]
# log_records([posted], "t-1", first)   # raises ValueError
# ```
#
# <details><summary>Hint 1</summary>
#
# Build the five keys for every message, and add more for replies. Think back to this morning's three questions: what else would you be glad to have saved?
#
# </details>
# <details><summary>Hint 2</summary>
#
# Only an `AIMessage` has `usage_metadata`; `getattr(message, "usage_metadata", None)` works on any message. Copy single values, never a whole `model_dump()` or `tool_calls`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `"token": usage["output_tokens"] if usage else count_tokens([message])`. Then, `if usage:`, add `usage["input_tokens"]` and `message.response_metadata.get("model_name")` to the record.
#
# </details>


# %% tags=["exercise"]
def log_records(messages, trace_id, now):
    """One record for each message: ids and numbers, and no content."""
    # BEGIN SOLUTION
    records = []
    for position, message in enumerate(messages):
        if not message.id:
            raise ValueError(_("A message needs an id before it can be logged."))
        usage = getattr(message, "usage_metadata", None) or {}
        records.append(
            {
                "message_id": message.id,
                "trace_id": trace_id,
                "role": message.type,
                "token": usage["output_tokens"] if usage else count_tokens([message]),
                "created_at": now.astimezone(UTC).isoformat(),
                "format": 1,
                "position": position,
                "estimated": not usage,
                "input_tokens": usage.get("input_tokens"),
                "cached_tokens": usage.get("input_token_details", {}).get("cache_read"),
                "model": message.response_metadata.get("model_name"),
                "finish_reason": message.response_metadata.get("finish_reason"),
            }
        )
    return records
    # END SOLUTION


# %%
check(log_records)

# %% [markdown] tags=["solution"]
# **Why this is right.** Every value is picked by name, so nothing private can slip in when messages gain new fields. A missing id is an error, because an id invented here would match nothing in the archive. Every record has the same keys, with `None` for what is unknown, so the log loads straight into a table.

# %% [markdown] tags=["written"]
# **Explain your design**, in four to six sentences. Which keys did you add, and what question does each answer? Why is the sum of `token` not the bill? How would you investigate a complaint, when the log holds no text?
#
# *Double-click this cell, and write here.*

# %% [markdown] tags=["solution"]
# **A model answer.** I added `model`, `input_tokens` and `cached_tokens` to price each call, and stored no cost, so that a wrong price can be corrected later. `finish_reason` finds cut replies, `position` orders messages that share a time, `estimated` keeps guesses apart from reported counts, and `format` lets the design change. The sum of `token` is not the bill, because it counts each message once, while every call sends the earlier ones again, and input and output have different prices. For a complaint, I would go from its `message_id` to the `trace_id`, read the trace's sizes and finish reasons, and only then ask for those messages from the archive. When the archive is erased, the figures remain.

# %% [markdown]
# ## Reading the log with pandas
#
# Here are two weeks of such a log, with one JSON record on each line. The records and the prices are synthetic, and nothing in them was cached. pandas reads the file into a *DataFrame*: a table with a row for each record.

# %% tags=["given"]
import pandas as pd

# %%
log = pd.read_json(data_path(_("en/usage_log.jsonl")), lines=True)
prices = json.loads(data_path("prices.json").read_text(encoding="utf-8"))["per_million_tokens"]

print(prices)
log[["message_id", "trace_id", "role", "token", "created_at", "model", "input_tokens"]].head(3)

# %% [markdown]
# `NaN` is how pandas shows a missing value: only `ai` rows stand for a call, so only they have a model and usage.
#
# ### Where did the money go?
#
# `log[condition]` keeps the rows that meet a condition. `.map` looks each value of a column up in a dict, and arithmetic on columns works row by row. Together they price every call.

# %%
calls = log[log["role"] == "ai"].copy()
per_input = calls["model"].map({name: price["input"] for name, price in prices.items()})
per_output = calls["model"].map({name: price["output"] for name, price in prices.items()})
calls["cost"] = (calls["input_tokens"] * per_input + calls["output_tokens"] * per_output) / 1e6

calls.groupby("model")["cost"].agg(["count", "sum"]).round(3)

# %% [markdown]
# `groupby` gathers the rows that share a value, and `agg` sums up each group. The large model makes fewer calls, and accounts for most of the money. Put `"department"` in place of `"model"`, and Finance has its answer.
#
# **Predict:** next month someone adds a model, and forgets the price list. What happens to the total?

# %%
costs = pd.Series(["demo-small", "demo-new"]).map({"demo-small": 0.5})

print(costs.tolist(), _("total:"), costs.sum(), _("any missing:"), costs.isna().any())

# %% [markdown]
# The unknown model's price is `NaN`, and `sum` skips it without a word, so the new model seems to be free. Ask `isna()` before you trust a total.
#
# ### Following a trace
#
# A user does not experience calls, but whole questions. So we make a second table, with one row for each trace. Each argument of `agg` names a new column, and says which column it comes from, and how. `helpful` is the user's rating, 1 or 0, and stands on a trace's last row.

# %%
traces = calls.groupby("trace_id").agg(
    variant=("variant", "first"),
    model=("model", "first"),
    cost=("cost", "sum"),
    ending=("finish_reason", "last"),
    helpful=("helpful", "last"),
)
print(traces["ending"].value_counts().to_dict())
traces.nlargest(3, "cost")

# %% [markdown]
# One answer in ten ended on `"length"`, so Tuesday's complaint was no accident: `max_tokens` is too low. And a few traces cost far more than the rest. Let us open the costliest. `cumsum` gives a running total, from which we get the size of all that came before each message.

# %%
costliest = log[log["trace_id"] == traces["cost"].idxmax()].copy()
costliest["before"] = costliest["token"].cumsum() - costliest["token"]

costliest[["message_id", "role", "token", "before", "input_tokens", "latency_ms"]]

# %% [markdown]
# There is the culprit: one huge tool result, which the next call had to read. We found it without seeing a word of anyone's chat. Notice too that on `ai` rows, `before` matches `input_tokens`: each call sent everything above it. (In a real log the match is rough, since sizes are estimates and tool descriptions count as input too.)
#
# ### Replaying a call
#
# Numbers show *where* to look. To learn *why* an answer was bad, or whether a fix works, *replay* the call: fetch its messages from the archive, and send them again with one thing changed. Here is a tiny archive, and the call that was cut off earlier, replayed with more room.

# %%
archive = {message.id: message.model_dump() for message in (rules, question)}
request = convert_to_messages([archive["rules-v1"], archive["q-1"]])

show([*request, offline_model(max_tokens=100).invoke(request)])

# %% [markdown]
# The answer is whole. A real model may word it differently each time, so replay a few times before you conclude anything. And replay only the *model* call, with the tool results that were recorded: running the tools again could pay a claim twice.
#
# We picked those two ids by hand. The log can tell us which they are.
#
# ### Exercise 4: `replay_request`
#
# Write `replay_request(records, archive, reply_id)`. It returns, as a list of message objects, the request that produced the AI message `reply_id`: all the messages of the same trace that were logged before it.
#
# `records` is a list of log dicts, in the order in which they were written, with traces interleaved. `archive` maps a message's id to its `model_dump()`. `reply_id` belongs to exactly one trace. Real logs are untidy:
#
# - a record may have been written twice. Only its first appearance in its trace counts;
# - a system message is shared, so its id turns up in many traces;
# - a message may have been erased from the archive. If the request needs it, raise `KeyError`.
#
# About 8 lines.
#
# ```python
# rows = [("t-0", "rules-v1"), ("t-1", "rules-v1"), ("t-1", "q-1"), ("t-1", "q-1"), ("t-1", "a-1")]
# records = [{"trace_id": trace, "message_id": message_id} for trace, message_id in rows]
# [m.id for m in replay_request(records, archive, "a-1")]   # ['rules-v1', 'q-1']
# ```
#
# <details><summary>Hint 1</summary>
#
# Work with ids for as long as you can: find the trace, list its ids without repeats, and cut that list. Open the archive last.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Keep only the trace's records *before* you drop repeats, or another trace will take the system message. Do not sort: ids are random, and times can be equal.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `list(dict.fromkeys(ids))` drops repeats and keeps the order. `ids[: ids.index(reply_id)]` is the request, and `archive[i]` raises `KeyError` by itself.
#
# </details>


# %% tags=["exercise"]
def replay_request(records, archive, reply_id):
    """The messages that were sent to get this reply."""
    # BEGIN SOLUTION
    trace_id = next(r["trace_id"] for r in records if r["message_id"] == reply_id)
    ids = list(dict.fromkeys(r["message_id"] for r in records if r["trace_id"] == trace_id))
    return convert_to_messages([archive[i] for i in ids[: ids.index(reply_id)]])
    # END SOLUTION


# %%
check(replay_request)

# %% [markdown] tags=["solution"]
# **Why this is right.** The trace id separates users who were chatting at the same moment, and the order of writing gives the order of the request. Stopping before the reply leaves out what did not exist yet. An erased message is an error, because a request with a hole in it is a different request, and replaying it would prove nothing.

# %% [markdown]
# ### Comparing two prompts
#
# For these two weeks, half of the questions got prompt A, which is long, and half got the shorter prompt B. That is an *A/B test*, and the log's `variant` says which was which. A few huge traces would distort an average, so we compare the *median*: the cost of the middle trace, here per thousand questions.
#
# **Predict:** which variant is cheaper?

# %%
(traces.groupby("variant")["cost"].median() * 1000).round(2).to_dict()

# %% [markdown]
# The *shorter* prompt looks more expensive! Before you report that, ask what else differs between the two groups.

# %%
by_model = traces.groupby(["model", "variant"])["cost"].agg(["count", "median"])
by_model["median"] *= 1000

by_model.round(2)

# %% [markdown]
# On each model, B is cheaper. It merely happened to get more of the questions that went to the large model, and that outweighed the prompt. Compare like with like, which you can do only if the log recorded the model.
#
# Cost is half of the question. Were the answers as good? `sem`, the *standard error*, says roughly how far a mean would move by chance if we ran the test again.

# %%
traces.groupby("variant")["helpful"].agg(["count", "sum", "mean", "sem"]).round(3)

# %% [markdown]
# A leads by five points, but that is three ratings, and about the size of either standard error. The honest report is that B is cheaper on each model, and that this test is too small to say which is more helpful.
#
# ### Exercise 5 (challenge): `cost_per_success`
#
# A cheap answer that helps nobody is no saving. Write `cost_per_success(log, prices)`, which joins cost and quality in one figure. `log` is a DataFrame like ours, and you need its columns `trace_id`, `variant`, `role`, `model`, `input_tokens`, `output_tokens` and `helpful`. `prices` is like ours too. Do not change either.
#
# Return a dict with a key for every variant in the log. Its value is the total cost, in CNY and not rounded, of that variant's **rated** traces, divided by the number of them that were helpful; or `None`, if none was helpful.
#
# - A trace may have several calls, to different models. Its rating, if any, is on its last row.
# - Unlike ours, this log has traces that nobody rated. Leave them out, cost and all.
# - If any call in the log used a model that is not in `prices`, raise `ValueError`.
#
# Use pandas, or a plain loop over `log.to_dict("records")`. About 15 lines.
#
# ```python
# # Variant A: traces that cost 0.02 (helpful), 0.04 (not helpful) and 0.50 (not rated) give 0.06.
# cost_per_success(log, prices)   # on our log, about {'A': 0.0083, 'B': 0.0077}
# ```
#
# <details><summary>Hint 1</summary>
#
# Go in three steps: from calls to traces to variants. Dropping the *rows* that have no rating would drop a rated trace's earlier calls.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Price the `ai` rows as above, on a copy, and look for `NaN`. Make one row for each trace. Then `for variant, group in traces.groupby("variant"):` visits every variant, even one that has no ratings.
#
# </details>
# <details><summary>Hint 3</summary>
#
# In that loop, `rated = group.dropna(subset="helpful")` and `successes = rated["helpful"].sum()`. Divide `rated["cost"].sum()` by it, unless it is 0.
#
# </details>


# %% tags=["exercise"]
def cost_per_success(log, prices):
    """For each variant, what one helpful answer cost."""
    # BEGIN SOLUTION
    calls = log[log["role"] == "ai"].copy()
    unpriced = set(calls["model"]) - set(prices)
    if unpriced:
        raise ValueError(_("No price for {models}.").format(models=unpriced))
    calls["cost"] = 0.0
    for side in ("input", "output"):
        rate = calls["model"].map({name: price[side] for name, price in prices.items()})
        calls["cost"] += calls[f"{side}_tokens"] * rate / 1e6
    traces = calls.groupby(["variant", "trace_id"]).agg({"cost": "sum", "helpful": "last"})
    result = {}
    for variant, group in traces.groupby("variant"):
        rated = group.dropna(subset="helpful")
        successes = rated["helpful"].sum()
        result[variant] = float(rated["cost"].sum() / successes) if successes else None
    return result
    # END SOLUTION


# %%
check(cost_per_success)

# %% [markdown] tags=["solution"]
# **Why this is right.** Costs are added up by trace before anything is dropped, so tool rounds are paid for. Unhelpful traces stay in the cost, which is the point of the measure. Unrated ones leave both sides of the division: keeping their cost would treat silence as failure. The warning above still holds, so run it on one model's rows at a time before you choose a prompt.

# %% [markdown]
# ## Recap
#
# - Keep the whole `AIMessage`. Its id, usage and response metadata cost no tokens, and are your record of the call.
# - Cached and reasoning tokens are parts of the input and the output. Missing usage is unknown, not zero. A callback counts the calls that a chain hides.
# - A cut or refused reply raises no error, and `"stop"` does not always mean an answer.
# - Log ids and numbers, with a trace id and a time in UTC. Keep the words in a separate archive.
# - Bill by call, compare by trace, and compare like with like.
#
# ### To think about
#
# <details><summary>In a long chat, each request holds earlier turns, perhaps trimmed. What must the log add?</summary>
#
# A `conversation_id` that ties the traces together, and, on each reply's record, the ids of the messages that were really sent. Replay then reads that list. Log each reply only once: if old replies are logged again with every turn, their usage is billed again in your reports.
#
# </details>
# <details><summary>A call times out, so there is no reply. What does your log show?</summary>
#
# Nothing, if it records only messages, and so the worst requests are missing from every average. Write a record for the failure too, with its trace id and the type of the error. A callback's `on_llm_error` is the place for it.
#
# </details>
# <details><summary>The log holds no text. Is it free of personal data?</summary>
#
# Not necessarily. An employee id in `name`, or a small department together with a time, still points to a person. Log such fields only if a question needs them, and give the log a date for deletion too.
#
# </details>
#
# Next: [09 · Images, files and other content blocks](09_multimodal.ipynb), in which a message carries an invoice as well as words.
