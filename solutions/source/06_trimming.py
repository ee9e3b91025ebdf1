# %% [markdown]
# # 06 · Trimming a long history
#
# Larkfield's assistant works well for ten minutes. By the afternoon, in the same chat, every reply is slower and dearer than the last, and in the end the provider refuses the request outright. Someone adds `messages[-8:]` and goes home. The next morning the assistant has forgotten its rules, and one request in five fails with a 400.
#
# Cutting a history is easy. Cutting it so that it still works is this chapter. By the end you will be able to:
#
# - work out what a long conversation really costs;
# - cut a history without parting a tool result from its call;
# - use `trim_messages`, and steer round the ways in which it fails silently;
# - count tokens fairly, in Chinese as well as in English.
#
# **About 50 minutes, five exercises.** It helps to have met tool calls in [chapter 05](05_tool_loops.ipynb).

# %%
import json
import re

from langchain.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, trim_messages
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages.utils import count_tokens_approximately
from openai import BadRequestError

from helpers import check, count_tokens, data_path, diagnose, get_model, offline_model, show

model = get_model()

# %% [markdown]
# ## What a long history costs
#
# Here is the conversation that we will cut all through the chapter. It is short, so that you can see all of it, but it has everything that makes cutting hard: rules at the top, a name given early, and in the middle two tool calls made at once.

# %%
calls = [
    {"name": "hotel_limit", "args": {"city": _("Hangzhou")}, "id": "call_1"},
    {"name": "hotel_limit", "args": {"city": _("Beijing")}, "id": "call_2"},
]
history = [
    SystemMessage(_("You are Larkfield's expense assistant. Never guess an amount.")),
    HumanMessage(_("Hello, my name is Mei.")),
    AIMessage(_("Hello! How can I help?")),
    HumanMessage(_("What are the hotel limits in Hangzhou and Beijing?")),
    AIMessage("", tool_calls=calls),
    ToolMessage(_("500 CNY a night"), tool_call_id="call_1"),
    ToolMessage(_("600 CNY a night"), tool_call_id="call_2"),
    AIMessage(_("500 CNY a night in Hangzhou, and 600 CNY in Beijing.")),
    HumanMessage(_("Sorry, what is my name?")),
]
show(history)

# %% [markdown]
# A model keeps nothing between calls, so each call sends the whole list again, and you pay for all of it again. Providers count what you send in *tokens*: pieces of text, each about a short word long. `count_tokens` estimates them.
#
# **Predict:** if a chat of 10 turns costs one yuan in all, what does a chat of 100 turns cost?

# %%
one_turn = count_tokens(history[1:3])

for turns in (10, 100, 1000):
    # The first call sends about one turn, the second call two, and so on.
    sent = sum(one_turn * length for length in range(1, turns + 1))
    print(_("{turns:>5} turns: {sent:>11,} tokens sent").format(turns=turns, sent=sent))

# %% [markdown]
# Not ten yuan but about ninety: the total grows with the *square* of the length. And money is only the first of four costs.
#
# | Cost | Why it grows |
# |---|---|
# | Tokens | Every old message is billed again on every call. Providers discount a beginning that they have cached, but it is not free. |
# | Latency | The model reads the whole request before it writes its first word. |
# | Relevance | Last week's trip to Beijing competes with today's question about Hangzhou. |
# | Privacy | A bank account typed once is sent again, and logged again, on every later turn. |
#
# There is also a wall. Each model has a *context window*, the most tokens that it takes in one call. Real windows are large, so we give the offline model a tiny one in order to hit it.

# %%
try:
    offline_model(context_window=60).invoke(history)
except BadRequestError as error:
    print(error.status_code, error.code, isinstance(error, ContextOverflowError))

# %% [markdown]
# The provider does not drop old messages for you. It refuses this request, and since a history only grows, it will refuse every later one too. To recognise this failure in your code, test `error.code`: as the `False` shows, catching LangChain's `ContextOverflowError` would miss it.
#
# ### Exercise 1 (warm-up): `tokens_sent`
#
# The sum above pretended that all turns are the same size. Work out the bill of a real conversation. Every `AIMessage` in a history is the reply to one call, and that call sent all the messages before it.
#
# Write `tokens_sent(messages, count)`. It returns a list of integers, one for each `AIMessage` in order: the tokens sent by the call that produced it. `count(list_of_messages)` gives the tokens of one request. A request has some overhead of its own, so pass `count` the whole request; counting its messages one by one gives another figure. No history here begins with an `AIMessage`. About 3 lines.
#
# ```python
# tokens_sent(history, len)   # [2, 4, 7]: with len, each message counts as 1
# ```
#
# <details><summary>Hint 1</summary>
#
# The AI messages of `history` stand at positions 2, 4 and 7. What had been said before each? An AI message that only asks for tools took a call too.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `enumerate(messages)` gives each message with its position `i`, and `messages[:i]` is everything before it.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `[count(...) for i, message in enumerate(messages) if isinstance(message, ...)]`
#
# </details>


# %% tags=["exercise"]
def tokens_sent(messages, count):
    """The tokens that each model call of this conversation sent."""
    # BEGIN SOLUTION
    replies = [i for i, message in enumerate(messages) if isinstance(message, AIMessage)]
    return [count(messages[:i]) for i in replies]
    # END SOLUTION


# %%
check(tokens_sent)

# %% [markdown] tags=["solution"]
# **Why this is right.** Calls and AI messages match one to one, so a turn with a tool round is billed twice, which counting human messages would miss. `messages[:i]` stops short of the reply itself: that is output, and it becomes input only on the next call.

# %% [markdown]
# ## The obvious cut, and what it breaks
#
# So we must send less. Python makes that look like a one-liner: keep the last four messages. `show(before, after)` marks what a change kept and what it dropped.
#
# **Predict:** two things are wrong with the result. Can you name them before you run the cell?

# %%
window = history[-4:]
show(history, window)

# %% [markdown]
# The first loss is silent: the system message is gone, and "never guess an amount" with it. No error will ever tell you. The second is loud. The window begins with tool results whose calls were cut off. We call such a result an *orphan*, and a provider will not take one.

# %%
try:
    offline_model().invoke(window)
except BadRequestError as error:
    print(error.body["param"])
    print(error.body["message"])

# %% [markdown]
# What makes this fault hard to catch is that it depends on where the knife happens to fall. `diagnose` applies the provider's rules without calling a model, so we can try every size of window at once.

# %%
for n in range(1, len(history)):
    faults = {finding.rule for finding in diagnose(history[-n:]).errors}
    print(n, ", ".join(faults) or "ok")

# %% [markdown]
# Six sizes out of eight work. A quick test passes, and then the assistant fails for some users, on some turns. Notice also that *two* sizes fail, because two calls were made at once. Stepping over a single result would not be enough.
#
# ### Exercise 2: `find_orphans`
#
# Before mending a fault, learn to see it. Write `find_orphans(messages)`, without `diagnose`. `messages` is a history from which any messages may have been removed. Return the positions, in rising order, of every `ToolMessage` whose `tool_call_id` is not the id of a call in an earlier `AIMessage` of the list. About 7 lines.
#
# ```python
# find_orphans(history)        # []
# find_orphans(history[-4:])   # [0, 1]
# ```
#
# <details><summary>Hint 1</summary>
#
# Looking at the message just before is not enough: the second of two good results follows another result, not an AI message. Go by the ids.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Walk through the list once, keeping a set of the call ids seen so far. Only an `AIMessage` has `.tool_calls`; each call is a dict with an `"id"`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# In `for i, message in enumerate(messages)`: for an `AIMessage`, do `called.update(call["id"] for call in message.tool_calls)`; for a `ToolMessage` whose id is `not in called`, note `i`.
#
# </details>


# %% tags=["exercise"]
def find_orphans(messages):
    """The positions of the tool results whose call is missing."""
    # BEGIN SOLUTION
    called, orphans = set(), []
    for i, message in enumerate(messages):
        if isinstance(message, AIMessage):
            called.update(call["id"] for call in message.tool_calls)
        elif isinstance(message, ToolMessage) and message.tool_call_id not in called:
            orphans.append(i)
    return orphans
    # END SOLUTION


# %%
check(find_orphans)

# %% [markdown] tags=["solution"]
# **Why this is right.** The id is the only link between a result and its call, so the function looks at nothing else. Filling the set while walking means that a call counts only for the results that come after it.

# %% [markdown]
# ## A cut that is safe
#
# Most tutorials mend the silent loss, and stop there. Their recipe is "the system message, plus the last `n` others".


# %%
def tutorial_trim(messages, n):
    system = [m for m in messages if isinstance(m, SystemMessage)]
    others = [m for m in messages if not isinstance(m, SystemMessage)]
    return system[:1] + others[-n:]


summary = SystemMessage(_("Summary so far: Mei is planning a trip."))
with_summary = [*history[:3], summary, *history[3:]]

print("n=4", [m.type for m in tutorial_trim(history, 4)])
print("n=0", [m.type for m in tutorial_trim(history, 0)])
print(_("summary kept with n=100:"), summary in tutorial_trim(with_summary, 100))

# %% [markdown]
# Three lines, three faults.
#
# 1. With `n=4` it still makes orphans.
# 2. With `n=0` it keeps *everything*, because `others[-0:]` is `others[0:]`.
# 3. It deletes every later system message, however much room there is. That is often where the summary of older turns lives, as it will in [chapter 07](07_memory.ipynb).
#
# ### Exercise 3 ★: `keep_recent`
#
# Write `keep_recent(messages, n=8)`, which has none of these faults. `messages` is a valid history; leave it unchanged, and return a **new list** that holds:
#
# 1. the first `SystemMessage`, if there is one, wherever it stood;
# 2. then the longest run from the end of all the *other* messages that holds at most `n` messages and does not begin with a `ToolMessage`.
#
# A later `SystemMessage` counts as one of the others, even if it has the same text as the first. `n` may be 0. About 8 lines.
#
# ```python
# [m.type for m in keep_recent(history, 4)]   # ['system', 'ai', 'human']
# [m.type for m in keep_recent(history, 5)]   # ['system', 'ai', 'tool', 'tool', 'ai', 'human']
# [m.type for m in keep_recent(history, 0)]   # ['system']
# ```
#
# <details><summary>Hint 1</summary>
#
# There are three steps: set the first system message aside, take the last `n` of the rest, then move the start forward until it is safe.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Set the system message aside by its *position*: two messages with the same text are `==`, so filtering with `!=` would remove both. To be right when `n` is 0, compute the start as `max(0, len(others) - n)`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Copy the list with `others = list(messages)`, and `pop` the first system message out of the copy. Then `while start < len(others) and isinstance(others[start], ToolMessage): start += 1`, and join the two parts.
#
# </details>


# %% tags=["exercise"]
def keep_recent(messages, n=8):
    """The first system message, then at most n recent messages, with no orphans."""
    # BEGIN SOLUTION
    others, system = list(messages), []
    for i, message in enumerate(others):
        if isinstance(message, SystemMessage):
            system = [others.pop(i)]
            break
    start = max(0, len(others) - n)
    while start < len(others) and isinstance(others[start], ToolMessage):
        start += 1
    return system + others[start:]
    # END SOLUTION


# %%
check(keep_recent)

# %% [markdown] tags=["solution"]
# **Why this is right.** In a valid history, results come straight after their call. So a tail can hold orphans only at its very start, and moving the start forward removes them all. Moving it backward to fetch the call would also be valid, but could exceed `n`. Popping by position leaves a second system message with the same text where it was.

# %% [markdown]
# ### Some providers want a user turn
#
# A window with no orphans satisfies OpenAI, even if it opens with an AI message. Others are stricter. Zhipu refuses a list that holds only system and AI messages, and the chat templates of some open models insist that the user speaks first.

# %%
no_question = [history[0], history[7]]

for provider in ("openai", "zhipu"):
    print(provider, [finding.rule for finding in diagnose(no_question, provider).errors])

# %% [markdown]
# The cut that travels best, then, falls just before a `HumanMessage`. It keeps whole *turns*: a question and everything up to the next question. A tool call and its results always lie inside one turn, so such a cut cannot make orphans either.
#
# ## Trimming to a token budget
#
# Eight messages may be eighty tokens or eighty thousand, and it is tokens that you pay for. LangChain's `trim_messages` cuts to a budget. Its main options are these:
#
# | Option | Meaning |
# |---|---|
# | `max_tokens` | The budget. |
# | `token_counter` | A function from a list of messages to a number. With `len`, the budget counts messages. |
# | `strategy` | Keep the `"last"` messages (the default) or the `"first"`. |
# | `include_system` | Keep the system message at position 0. It is paid for out of the budget. |
# | `start_on`, `end_on` | Drop further messages until the result starts, or ends, with this type. |
# | `allow_partial` | Let a message be cut in the middle. |
#
# Let us give it one token less than the history needs.

# %%
trimmed = trim_messages(
    history,
    max_tokens=count_tokens(history) - 1,
    token_counter=count_tokens,
    include_system=True,
    start_on="human",
)
show(history, trimmed)

# %% [markdown]
# Dropping the greeting would have been enough for the budget; `start_on="human"` took the reply to it as well. The request is valid, and cheaper. But look at what the last message asks, and at what was dropped.

# %%
print(_("whole:  "), model.invoke(history).text)
print(_("trimmed:"), model.invoke(trimmed).text)

# %% [markdown]
# Trimming *is* forgetting. The name was in the list and nowhere else. No choice of options avoids this; [chapter 07](07_memory.ipynb) shows how to carry the facts that matter past the cut.
#
# ### Lab: what is still remembered?
#
# Move the budget, and switch between the strategies. **What is the smallest budget at which the model still knows the name? Which strategies break a pair on the way there?** When your `keep_recent` passes, try it too, with `trimming_lab(history, trim=keep_recent)`.

# %%
from helpers import trimming_lab

trimming_lab(history)

# %% [markdown]
# ### How `trim_messages` fails silently
#
# `trim_messages` does what its options say, and never checks that the result makes sense. To see how, we count messages in place of tokens, and print only the types that are left.


# %%
def kept(messages, budget, **options):
    result = trim_messages(messages, max_tokens=budget, token_counter=len, **options)
    return [m.type for m in result]


print(1, kept(history, 5, include_system=True))
print(2, kept(history, 5, strategy="first"))
print(3, kept(history, 5, start_on="user"))
print(4, kept(with_summary, 8, include_system=True, start_on="human"))

# %% [markdown]
# 1. Without `start_on`, it makes orphans just as a slice does.
# 2. `strategy="first"` loses the question, and here ends on calls that have no results. It suits the opening of a document, not a chat.
# 3. `start_on` takes a message's *type*, `"human"`. The wire role `"user"` matches nothing, so everything is dropped.
# 4. `include_system` protects position 0 only. There was room for the summary (seven of eight places are used), but it stood before the first human message of the tail, so `start_on` dropped it.
#
# Two more traps spring in the middle of a tool loop, when the history ends with fresh results and the model has yet to read them.

# %%
mid_loop = history[:7]

print(5, kept(mid_loop, 100, include_system=True, end_on="human"))
print(6, kept(mid_loop, 4, include_system=True, start_on="human"))

# %% [markdown]
# 5. `end_on="human"` throws away the results that you have just fetched, though there is room for them. The model will ask for them again, and again. If you use `end_on`, pass `("human", "tool")`.
# 6. The current turn does not fit, so the system message is returned alone. OpenAI accepts that request, and the model answers a question that it never saw. An error would have been kinder.
#
# ### Exercise 4 (repair): `fit_request`
#
# A colleague wrote `fit_request(messages, budget, count)` to run before every model call. It passed their one test. Repair it, so that it does what follows.
#
# `messages` is a valid history: at most one `SystemMessage`, at the start, then a `HumanMessage`; it ends with a `HumanMessage` or a `ToolMessage`. `count` adds up the tokens of the messages in a list. Return the system message, if there is one, and then as many of the newest whole turns as keep `count(result) <= budget`. A turn runs from one `HumanMessage` up to the next, or to the end. If not even the newest turn fits, raise `ValueError`.
#
# ```python
# [m.type for m in fit_request(mid_loop, 5, len)]   # ['system', 'human', 'ai', 'tool', 'tool']
# fit_request(mid_loop, 4, len)                     # raises ValueError
# ```
#
# <details><summary>Hint 1</summary>
#
# Delete the `raise NotImplementedError` line and run the check: it shows one fault at a time. Hold each option against the six traps above.
#
# </details>
# <details><summary>Hint 2</summary>
#
# One option has the wrong value, one should not be there, and one is missing. Then there is trap 6, which no option mends: you have to look at the result.
#
# </details>
# <details><summary>Hint 3</summary>
#
# After trimming, `any(isinstance(m, HumanMessage) for m in trimmed)` tells you whether a turn survived. If none did, `raise ValueError(...)`.
#
# </details>


# %% tags=["exercise"]
def fit_request(messages, budget, count):
    """The system message and the newest whole turns that fit the budget."""
    # BEGIN SOLUTION
    trimmed = trim_messages(
        messages, max_tokens=budget, token_counter=count, include_system=True, start_on="human"
    )
    if not any(isinstance(m, HumanMessage) for m in trimmed):
        raise ValueError(_("The newest turn does not fit the budget."))
    return trimmed
    # END SOLUTION
    # BEGIN BROKEN
    return trim_messages(
        messages,
        max_tokens=budget,
        token_counter=count,
        start_on="user",
        end_on="human",
    )
    # END BROKEN


# %%
check(fit_request)

# %% [markdown] tags=["solution"]
# **Why this is right.** `include_system` keeps the rules, and `start_on="human"` puts the cut between turns, where it cannot split a pair. The history already ends where it should, so `end_on` could only do harm. A result with no human message means that the newest turn was too big, and the caller should hear of it: they can shorten a tool result, or ask the user for less.

# %% [markdown]
# ## Counting tokens, and Chinese
#
# A budget is only as good as its counter. The one that most examples use, `count_tokens_approximately`, divides the number of characters by four. That is a fair rule for English. But a Chinese character carries far more than a letter does.
#
# The course ships some paragraphs whose tokens were measured with `o200k`, the vocabulary of OpenAI's recent models. **Predict:** how far off is "characters ÷ 4" on Chinese?

# %%
measured = json.loads(data_path("token_counts.json").read_text(encoding="utf-8"))

print("        o200k   chars/4   count_tokens")
for language in ("en", "mixed", "zh"):
    rows = [row for row in measured if row["language"] == language]
    messages = [HumanMessage(row["text"]) for row in rows]
    real, rough = sum(row["o200k"] for row in rows), count_tokens_approximately(messages)
    print(f"{language:<6} {real:>6} {rough:>9} {count_tokens(messages):>14}")

# %% [markdown]
# On English the rough rule counts too many, which only wastes room. On Chinese it sees well under half of the real number, so a request that "fits" can be more than twice its budget.
#
# The course's `count_tokens` weighs each kind of character separately, and lands much closer. It is still an **estimate**, and each provider has a vocabulary of its own. So leave a margin of a fifth or so, and take the true figure from `reply.usage_metadata` ([chapter 08](08_metadata.ipynb)). You may also see `token_counter=model`. With your own `ChatOpenAI`, that downloads OpenAI's vocabulary on first use, and knows nothing of other providers' models.
#
# Chinese springs one last trap. When a single message is over budget, `allow_partial=True` keeps its end, but it cuts only at line breaks, and a pasted Chinese paragraph often has none.

# %%
notes = ["我周一到杭州。", "酒店住了两晚。", "周三坐高铁回上海。", "这些费用怎么报销？"]
options = {"max_tokens": 24, "token_counter": count_tokens, "allow_partial": True}

for separator in ("\n", ""):
    result = trim_messages([HumanMessage(separator.join(notes))], **options)
    print(repr(separator), [m.text for m in result])

# %% [markdown]
# The four sentences describe a trip, and end with a question. On four lines, the end of the message survives. On one line, nothing does. The cure is the `text_splitter` option: a function that says where a text may be cut. `trim_messages` glues the pieces that it keeps straight back together, so the splitter must not lose a single character.
#
# ### Exercise 5 (challenge): `split_sentences`
#
# Write `split_sentences(text)`, which returns a list of non-empty strings that join back to exactly `text`. Cut in these places and no others:
#
# - after a Chinese `。`, `！` or `？`, or after the last of several in a row;
# - after an English `.`, `!` or `?` **and the one space that follows it**. With no space after it, as in `12.50`, there is no cut.
#
# An empty text gives `[]`. `re` is already imported. About 3 lines with a regular expression, or 10 with a loop.
#
# ```python
# split_sentences("真的吗？！太好了。")           # ['真的吗？！', '太好了。']
# split_sentences("It was 12.50. Is that OK?")   # ['It was 12.50. ', 'Is that OK?']
# ```
#
# When it passes, add `"text_splitter": split_sentences` to `options` above, and run that cell again.
#
# <details><summary>Hint 1</summary>
#
# `text.split("。")` throws the `。` away. Think of the *gaps between* characters: a gap is a cut or not according to what stands just before it and just after it.
#
# </details>
# <details><summary>Hint 2</summary>
#
# With a loop: add each character to the current piece, and close the piece when it ends as a rule says. With `re.split`: `(?<=X)` matches a gap after `X`, and `(?!Y)` a gap that is not before `Y`; neither uses up a character.
#
# </details>
# <details><summary>Hint 3</summary>
#
# The Chinese rule is `(?<=[。！？])(?![。！？])`. Write the English rule in the same way, join the two with `|`, and leave out the empty piece that `re.split` gives at the end.
#
# </details>


# %% tags=["exercise"]
def split_sentences(text):
    """The sentences of a text, with every character kept."""
    # BEGIN SOLUTION
    pieces = re.split(r"(?<=[。！？])(?![。！？])|(?<=[.!?] )", text)
    return [piece for piece in pieces if piece]
    # END SOLUTION


# %%
check(split_sentences)

# %% [markdown] tags=["solution"]
# **Why this is right.** The pattern matches only gaps, so no character can be lost. The look-ahead keeps `？！` together, and asking for a space keeps `12.50` whole. A cut at the very end of the text leaves an empty piece, which the last line drops.

# %% [markdown]
# ## Recap
#
# - Every call sends the whole history, so the total cost grows with the square of its length.
# - A plain slice loses the rules silently, and makes orphans now and then. Keep the system message, and never begin with a tool result.
# - Best of all, cut between turns: `trim_messages(..., include_system=True, start_on="human")`. Then make sure that the question survived.
# - "Characters ÷ 4" badly undercounts Chinese. Any count made before the call is an estimate, so leave a margin.
# - What is trimmed is forgotten.
#
# ### To think about
#
# <details><summary>Should you trim the list that you store, or only the list that you send?</summary>
#
# Only the one that you send. The stored history is your record: you need it to show the chat, to audit it, and to summarise it later. That is why every function here returns a new list.
#
# </details>
# <details><summary>The model's window is 128,000 tokens. Why not use 128,000 as the budget?</summary>
#
# The reply has to fit in the same window, and so do the tools' descriptions, which are not among the messages. Your count is an estimate, too. And long before the window is full, cost, latency and relevance all argue for sending less.
#
# </details>
# <details><summary>One tool result is larger than the whole budget. What can trimming do?</summary>
#
# Nothing useful: dropping the result leaves its call unanswered, and dropping the turn loses the question. Shorten the result where it is made, and keep the full data in its `artifact`, as in [chapter 05](05_tool_loops.ipynb).
#
# </details>
#
# Next: [07 · Memory](07_memory.ipynb), which keeps the facts that trimming loses.
