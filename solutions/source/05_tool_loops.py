# %% [markdown]
# # 05 · Tool calls, and the loop around them
#
# "Where is my expense claim?" No prompt can answer that. The answer is in Larkfield's finance database, and it changed five minutes ago. A model cannot query a database. What it can do is *ask you to*, and then read what you bring back. That exchange is made of messages, and it has the strictest rules in this course: get one id wrong, and the provider refuses the request.
#
# By the end of this chapter you will be able to:
#
# - turn a Python function into a tool, and read a model's request to call it;
# - send results back so that the provider accepts them, and read the 400 when it does not;
# - keep bulky data out of the model's way;
# - write the loop at the heart of every agent, so that it survives whatever goes wrong.
#
# **About 60 minutes, six exercises.** You should know the four message types of [chapter 02](02_message_types.ipynb).

# %%
import json

from langchain.messages import AIMessage, HumanMessage, ToolMessage
from langchain.tools import tool
from langchain_core.exceptions import ModelInvalidRequestError

from helpers import (
    check,
    ensure_tool_call,
    fake_model,
    get_model,
    last_request,
    offline_model,
    show,
)

model = get_model()

# %% [markdown]
# ## From a function to a tool
#
# A tool is an ordinary function with `@tool` written above it. The decorator reads the function's name, its docstring and the types of its parameters, and wraps it in an object that has an `invoke` method.

# %%
LIMITS = {_("Hangzhou"): 500, _("Beijing"): 600, _("Shanghai"): 650}


@tool
def hotel_limit(city: str) -> str:
    """Look up the hotel limit for a city."""
    return _("{city}: {amount} CNY a night").format(city=city, amount=LIMITS[city])


hotel_limit.invoke({"city": _("Hangzhou")})

# %% [markdown]
# `bind_tools` gives you a *new* model that offers those tools with every request; the old one is unchanged. Let us ask it something, and then look at what was really sent.
#
# (`ensure_tool_call` is a course helper. Should you run this chapter on a real model that ignores the tool, it says so and supplies a call, so that the next cells still work.)

# %%
with_tools = model.bind_tools([hotel_limit])
question = HumanMessage(_("What is the hotel limit in Hangzhou?"))
reply = ensure_tool_call(with_tools.invoke([question]))

print(json.dumps(last_request()["tools"], indent=2, ensure_ascii=False))

# %% [markdown]
# That is all that the model ever learns of your tool: a name, a description, and the shape of the arguments. It never sees the code. So the docstring is a prompt, and deserves the same care. The name has a rule of its own: ASCII letters, digits, `_` and `-` only, even if the description is in Chinese.
#
# ## The anatomy of a call
#
# **Predict:** the model has replied. Does `reply.text` hold the limit?

# %%
print("text:         ", repr(reply.text))
print("tool_calls:   ", reply.tool_calls)
print("finish_reason:", reply.response_metadata["finish_reason"])

# %% [markdown]
# It does not, and our function has not run. The model has stopped to make a request, which LangChain puts in the list `tool_calls`. Each call is a dict:
#
# | Key | Meaning |
# |---|---|
# | `name` | Which tool the model wants. |
# | `args` | The arguments, already parsed from JSON into a dict. |
# | `id` | A ticket number, made by the provider. The result must quote it. |
# | `type` | Always `"tool_call"`. |
#
# Some models say a few words beside their calls, and some say nothing. So to find out whether a model wants a tool, test `reply.tool_calls`, never the text. Whether the call is then run is entirely up to your code.
#
# ### Exercise 1 (warm-up): `preview_calls`
#
# While a tool runs, the chat window should show what is happening. Write `preview_calls(reply)`. It takes an `AIMessage` and returns a list with one string for each call, in order, written as the call would be in Python: the name, then in parentheses each argument as `key=value`, with `", "` between them. Write each value with `repr`. A reply with no calls gives `[]`. About 5 lines.
#
# ```python
# preview_calls(reply)   # ["hotel_limit(city='Hangzhou')"]
# # other calls might give "book_train(to='Wuhan', seats=2)" or "list_cities()"
# ```
#
# <details><summary>Hint 1</summary>
#
# A call is a dict, so write `call["name"]`, not `call.name`. A reply may hold several calls.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `call["args"].items()` gives the pairs. In an f-string, `{value!r}` means `repr(value)`, which puts quotes round text but not round numbers.
#
# </details>
# <details><summary>Hint 3</summary>
#
# For each call: `arguments = ", ".join(f"{key}={value!r}" for key, value in call["args"].items())`. Put the name and the parentheses round that, and collect the strings in a list.
#
# </details>


# %% tags=["exercise"]
def preview_calls(reply):
    """One line for each tool call in an AI message."""
    # BEGIN SOLUTION
    lines = []
    for call in reply.tool_calls:
        arguments = ", ".join(f"{key}={value!r}" for key, value in call["args"].items())
        lines.append(f"{call['name']}({arguments})")
    return lines
    # END SOLUTION


# %%
check(preview_calls)

# %% [markdown] tags=["solution"]
# **Why this is right.** `tool_calls` is always a list, so one loop serves for no calls, one or many. `repr` shows the difference between the number `2` and the text `'2'`, which is just the kind of slip that you want to notice in a model's arguments.

# %% [markdown]
# ## One round, by hand
#
# Now it is our turn. We run the function, and wrap what it returns in a `ToolMessage` that quotes the call's id. Then we call the model again with *all three* messages, for the model remembers nothing, not even that it asked.

# %%
call = reply.tool_calls[0]
result = ToolMessage(hotel_limit.invoke(call["args"]), tool_call_id=call["id"])

messages = [question, reply, result]
messages.append(with_tools.invoke(messages))
show(messages)

# %% [markdown]
# Question, call, result, answer: one *round* of tool use takes two model calls and four messages.
#
# ```mermaid
# sequenceDiagram
#     participant M as Model
#     participant Y as Your code
#     participant T as Tool
#     Y->>M: human
#     M-->>Y: ai, with a call
#     Y->>T: the call's arguments
#     T-->>Y: a value
#     Y->>M: human, ai, tool
#     M-->>Y: ai, with the answer
# ```
#
# ## Reading the 400
#
# There are three classic ways to get this wrong: make up an id, forget to keep the AI message, or carry on without answering the call. Each earns an HTTP 400, "bad request", which you can catch as the `openai` package's `BadRequestError` or as LangChain's `ModelInvalidRequestError`. They are worth seeing once in peace, so that you know them when they turn up in a log.


# %%
def refusal(messages):
    try:
        offline_model().invoke(messages)
    except ModelInvalidRequestError as error:
        print(f"{error.body['param']}\n    {error.body['message']}\n")
    else:
        print(_("Accepted."))


refusal([question, reply, ToolMessage("500", tool_call_id="my_own_id")])
refusal([question, result])
refusal([question, reply, HumanMessage(_("Hello? Are you there?"))])

# %% [markdown]
# Read `param` first: `messages.[2]` is position 2 of your list, counted from 0. (A missing result has no position, so the third error names the call's id instead.) Then the text says which of the rules you broke.
#
# 1. **A result quotes the id of a call, unchanged.** The id is not yours to choose, shorten or tidy.
# 2. **A result follows the AI message that asked for it**, with nothing between them but other results.
# 3. **Every call gets exactly one result** before anyone says anything else.
#
# The third is the one that hurts. If an unanswered call gets into a stored history, it is sent again with every later turn, and that conversation never works again.
#
# ## Several calls at once
#
# Ask about two cities, and a model may make two calls in one message. **Predict:** if we answer only `tool_calls[0]`, as so many examples do, which rule do we break?

# %%
both = HumanMessage(_("What is the hotel limit in Hangzhou and in Beijing?"))
asks = offline_model().bind_tools([hotel_limit]).invoke([both])
first = ToolMessage("500", tool_call_id=asks.tool_calls[0]["id"])

show([both, asks, first])
refusal([both, asks, first])

# %% [markdown]
# The third, and the error names the id that is still waiting. Both calls go to the same tool, so only the ids tell them apart. That is what ids are for, and it is also why results may come back in any order.
#
# ### Exercise 2: `open_calls`
#
# When a server restarts in the middle of a round, you need to know what was left undone. Write `open_calls(messages)`. It returns the ids of all the calls, in the `tool_calls` of any `AIMessage` of the list, that no `ToolMessage` answers, in the order in which they were made. About 4 lines.
#
# ```python
# open_calls(messages)              # []
# open_calls([both, asks, first])   # [asks.tool_calls[1]["id"]]
# ```
#
# <details><summary>Hint 1</summary>
#
# Counting calls and results will not tell you *which* is missing, as results may come in any order. And the open call may be many turns back.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Go through the list twice: first collect the `tool_call_id` of every `ToolMessage` in a set, then go through the calls of every `AIMessage`. A message's own `.id` is a different thing.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}`. Then keep each `call["id"]` that is `not in answered`, in a list, because a set has no order.
#
# </details>


# %% tags=["exercise"]
def open_calls(messages):
    """The ids of the calls that have no result."""
    # BEGIN SOLUTION
    answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}
    calls = [call for m in messages if isinstance(m, AIMessage) for call in m.tool_calls]
    return [call["id"] for call in calls if call["id"] not in answered]
    # END SOLUTION


# %%
check(open_calls)

# %% [markdown] tags=["solution"]
# **Why this is right.** It matches by id alone, so it does not care in what order the results came, or how long ago. Walking the calls, and not subtracting one set from another, keeps them in order.

# %% [markdown]
# ## Long results: content and artifact
#
# A database hands back everything. Here are Mei's claims as the finance system returns them, with fields that no one asked about.

# %%
CLAIMS = [
    {
        "id": f"EX-{1000 + n}",
        "amount": 80 + 37 * n,
        "status": "pending" if n % 20 == 0 else "paid",
        "ledger": f"GL-6602-{n:04}",
        "updated_by": "batch-job-7",
    }
    for n in range(60)
]
print(len(json.dumps(CLAIMS)), _("characters"))

# %% [markdown]
# Whatever goes into a result's `content` is read by the model, paid for, and sent again on every later turn. Yet your own code may want every row, to draw a table. A `ToolMessage` has a place for each: `content` is for the model, and `artifact` is for you. A tool declared with `response_format="content_and_artifact"` returns the two as a pair.


# %%
@tool(response_format="content_and_artifact")
def find_claims(employee: str):
    """Find an employee's expense claims."""
    pending = [row["id"] for row in CLAIMS if row["status"] == "pending"]
    return _("{total} claims. Pending: {ids}").format(total=len(CLAIMS), ids=pending), CLAIMS


lookup = {"name": "find_claims", "args": {"employee": _("Mei")}, "id": "c1", "type": "tool_call"}
print(repr(find_claims.invoke(lookup["args"])))

# %% [markdown]
# The rows have vanished. Given only the *arguments*, `invoke` returns only the content. Give it the *whole call*, and it returns a finished `ToolMessage`, with the id copied and the artifact attached.

# %%
found = find_claims.invoke(lookup)
print(type(found).__name__, found.tool_call_id, len(found.artifact))

offline_model().invoke([HumanMessage(_("My claims?")), AIMessage("", tool_calls=[lookup]), found])
last_request()["messages"][-1]

# %% [markdown]
# So prefer `tool.invoke(call)` to building the message yourself. And see what reached the provider: role, content and id. The sixty rows stayed at home.
#
# ### Exercise 3: `digest_claims`
#
# Write the body of a better tool. `digest_claims(rows, limit)` takes a list of dicts like `CLAIMS`, and a `limit` of 0 or more. It returns a pair `(content, artifact)`:
#
# - `content` is a JSON **string** of an object with two keys. `"total"` is the number of rows. `"largest"` lists the `limit` rows with the highest `amount` (all of them, if there are fewer), highest first, each with only its `id`, `amount` and `status`. No two amounts are equal.
# - Chinese text in `content` stays readable. Escaped as `\u5f85`, one character costs several tokens.
# - `artifact` is all the rows, whole, in their original order. Do not change `rows`.
#
# About 5 lines.
#
# ```python
# content, artifact = digest_claims(CLAIMS, 1)
# content   # '{"total": 60, "largest": [{"id": "EX-1059", "amount": 2263, "status": "paid"}]}'
# ```
#
# <details><summary>Hint 1</summary>
#
# Why `"total"`? A model that is shown three rows, and not told that there are sixty, will tell the user that they have three claims. Count before you cut.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `sorted(rows, key=..., reverse=True)` makes a new list, whereas `rows.sort()` changes the caller's. Build a new small dict for each row that you keep.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `{key: row[key] for key in ("id", "amount", "status")}` trims one row. End with `return json.dumps({...}, ensure_ascii=False), rows`.
#
# </details>


# %% tags=["exercise"]
def digest_claims(rows, limit):
    """A short JSON digest for the model, and every row for the application."""
    # BEGIN SOLUTION
    top = sorted(rows, key=lambda row: row["amount"], reverse=True)[:limit]
    largest = [{key: row[key] for key in ("id", "amount", "status")} for row in top]
    return json.dumps({"total": len(rows), "largest": largest}, ensure_ascii=False), rows
    # END SOLUTION


# %%
check(digest_claims)

# %% [markdown] tags=["solution"]
# **Why this is right.** The content has a bounded size however many rows there are, and admits to what it leaves out. Naming the fields to *keep* means that a column added to the database next year, a bank account say, cannot leak to the provider. Nothing is lost, because the artifact has it all.

# %% [markdown]
# ### Exercise 4 (repair): `answer_calls`
#
# The function below came from a tutorial, and works in the tutorial. Repair it.
#
# `answer_calls(reply, tools)` takes an `AIMessage` and a list of tools. It returns a list with one `ToolMessage` for each call, in the order of the calls, each with its call's id, its tool's content and, if the tool gives one, its artifact. In this exercise every call is a good one, but there may be none. About 2 lines.
#
# ```python
# [m.content for m in answer_calls(asks, [find_claims, hotel_limit])]
# # ['Hangzhou: 500 CNY a night', 'Beijing: 600 CNY a night']
# ```
#
# <details><summary>Hint 1</summary>
#
# There are four faults. How many calls does it answer? Which tool does it run? Whose id does it quote? What happens to an artifact?
#
# </details>
# <details><summary>Hint 2</summary>
#
# Every tool has a `.name`, so a dict from names to tools finds the right one. One change to what you pass to `invoke` mends the last two faults together.
#
# </details>
# <details><summary>Hint 3</summary>
#
# With `by_name = {t.name: t for t in tools}`, the result of one call is `by_name[call["name"]].invoke(call)`.
#
# </details>


# %% tags=["exercise"]
def answer_calls(reply, tools):
    """A result for each call in an AI message."""
    # BEGIN SOLUTION
    by_name = {t.name: t for t in tools}
    return [by_name[call["name"]].invoke(call) for call in reply.tool_calls]
    # END SOLUTION
    # BEGIN BROKEN
    if not reply.tool_calls:
        return []
    call = reply.tool_calls[0]
    content = tools[0].invoke(call["args"])
    return [ToolMessage(content, tool_call_id=reply.id)]
    # END BROKEN


# %%
check(answer_calls)

# %% [markdown] tags=["solution"]
# **Why this is right.** It answers every call, finds each tool by the name that the model gave, and lets `invoke(call)` build the message. The broken version quoted `reply.id`, the id of the *message*; a result must quote the id of the *call*.

# %% [markdown]
# ## When a call goes wrong
#
# A call is text that a model wrote, so treat it as you would a form filled in by a stranger. The model may name a tool that you do not have, or leave out an argument. And a sound call may meet a tool that fails.

# %%
toolbox = {"hotel_limit": hotel_limit}
bad_calls = [("book_flight", {}), ("hotel_limit", {}), ("hotel_limit", {"city": _("Atlantis")})]

for name, args in bad_calls:
    try:
        toolbox[name].invoke(args)
    except Exception as error:
        print(f"{name}({args}) -> {type(error).__name__}")

# %% [markdown]
# Let any of these exceptions escape, and the call stays unanswered: rule 3 again. The way out is that *a failure is a result too*. Answer the call with `status="error"`, and a few words on what happened. The model can then try other arguments, or tell the user.

# %%
sorry = ToolMessage(
    _("Error: the policy service is down. Try again in a minute."),
    tool_call_id=call["id"],
    status="error",
)
print(offline_model().invoke([question, reply, sorry]).text)
last_request()["messages"][-1]

# %% [markdown]
# Notice that `status` was not sent. It is there for your own code and logs; in this wire format the model learns of the failure only from the content. So the content must say it, and must not be empty. Keep it short, too: a whole traceback wastes tokens, and may hold a password.
#
# ### Exercise 5: `safe_result`
#
# Write `safe_result(call, tools)`, which answers one call and never lets a tool's exception escape. It returns a `ToolMessage` with the call's id:
#
# - if all goes well, the tool's own result, with its artifact if it has one;
# - if no tool has the call's name: `status="error"`, and content that lists the names of all the tools that do exist;
# - if the tool raises any `Exception`: `status="error"`, and content that holds both the name of the exception's class and its message.
#
# About 9 lines.
#
# ```python
# safe_result(lookup, [hotel_limit]).content   # such as 'Error: no such tool. Use: hotel_limit'
# ```
#
# <details><summary>Hint 1</summary>
#
# Look the name up first, and only then run the tool inside `try`. If one `except KeyError` covers both steps, a `KeyError` from inside a tool is reported as an unknown tool.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `str(error)` can be empty, as it is for `TimeoutError()`. That is why the class is wanted too: `type(error).__name__`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Both failures end the same way: `ToolMessage(problem, tool_call_id=call["id"], status="error")`. For the first, build `problem` with `", ".join(by_name)`; for the second, inside `except Exception as error:`.
#
# </details>


# %% tags=["exercise"]
def safe_result(call, tools):
    """The result of one call; a failure becomes a result with status="error"."""
    # BEGIN SOLUTION
    by_name = {t.name: t for t in tools}
    if call["name"] not in by_name:
        problem = _("Error: no such tool. Use: ") + ", ".join(by_name)
    else:
        try:
            return by_name[call["name"]].invoke(call)
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
    return ToolMessage(problem, tool_call_id=call["id"], status="error")
    # END SOLUTION


# %%
check(safe_result)

# %% [markdown] tags=["solution"]
# **Why this is right.** Every path ends in a `ToolMessage` with the call's id, so the history stays valid, and each error tells the model enough to do better. `except Exception` is broad on purpose, yet still lets Ctrl-C stop the program. If your own tools' exceptions can hold secrets, log the message and send the model the class alone.

# %% [markdown]
# ### Calls that are not even JSON
#
# One more failure hides better than the rest. A model writes its arguments as JSON text, and sometimes that text is broken. We cannot wait for a model to slip, so we use `fake_model`, which plays the replies that we script.
#
# **Predict:** how many calls are in `garbled.tool_calls`?

# %%
garbled = fake_model([{"tool": "hotel_limit", "args": '{"city": Hangzhou}'}]).invoke([question])

print("tool_calls:        ", garbled.tool_calls)
print("invalid_tool_calls:", [(c["name"], c["args"], c["id"]) for c in garbled.invalid_tool_calls])
refusal([question, garbled, HumanMessage(_("Well?"))])

# %% [markdown]
# None. LangChain could not parse the arguments, so it filed the call under `invalid_tool_calls`, where `args` is still the raw text. A loop that looks only at `tool_calls` takes this empty reply for the final answer. But the broken call goes back to the provider with the rest of the history, and the *next* turn fails. It has an id, so it needs a result like any other.

# %%
broken = garbled.invalid_tool_calls[0]
note = ToolMessage(
    _("Error: the arguments are not JSON."), tool_call_id=broken["id"], status="error"
)

refusal([question, garbled, note])

# %% [markdown]
# ## The loop
#
# One round is not always enough. To answer "is my hotel within the limit?", a model must first look up the trip, and only then knows which city to ask about. Here is such a run, scripted so that you can see its shape.


# %%
@tool
def find_trip(employee: str) -> str:
    """Find an employee's latest business trip."""
    return _("Beijing, hotel 640 CNY a night")


planner = fake_model(
    [
        {"tool": "find_trip", "args": {"employee": _("Mei")}},
        {"tool": "hotel_limit", "args": {"city": _("Beijing")}},
        _("Your hotel is 40 CNY a night over the Beijing limit."),
    ]
)
run = [HumanMessage(_("I am Mei. Is my hotel within the limit?"))]
for needed in (find_trip, hotel_limit):
    run.append(planner.invoke(run))
    run.append(needed.invoke(run[-1].tool_calls[0]))
show([*run, planner.invoke(run)])

# %% [markdown]
# We cheated: we knew that there would be two rounds, and which tool each would need. Real code knows neither. It calls the model, answers whatever was asked, and goes round again until a reply asks for nothing. And since a confused model can ask for ever, at your expense, it needs a limit.
#
# ### Exercise 6 ★ (challenge): `run_tool_loop`
#
# Write `run_tool_loop(model, tools, messages, max_rounds=5)`. It binds the tools, and calls the model until it stops asking for them.
#
# - Return a **new list**: `messages`, then every `AIMessage` and `ToolMessage` in order. Leave `messages` unchanged.
# - Every call gets its own result, with its artifact if the tool gives one.
# - An unknown tool, a tool that raises, and each entry of `invalid_tool_calls` (answered after the valid calls) get a result with `status="error"` and non-empty content, and the loop goes on.
# - Call the model at most `max_rounds` times (1 or more). If the last of those replies still asks for tools, raise `RuntimeError` without running them.
#
# You may use your `safe_result`; with it, this is about 14 lines. The check lends your loop three tools and a scripted model; if a case fails, it shows you the `script`.
#
# ```python
# [m.type for m in run_tool_loop(offline_model(), [hotel_limit], [both])]
# # ['human', 'ai', 'tool', 'tool', 'ai']
# ```
#
# <details><summary>Hint 1</summary>
#
# Each time round: call the model on the history so far, and add its reply. Then there are three ways on: it asked for nothing, or it asked and no rounds are left, or it asked and you answer.
#
# </details>
# <details><summary>Hint 2</summary>
#
# "Asked for nothing" means that *both* `tool_calls` and `invalid_tool_calls` are empty. Test for the last round before you run any tool: a tool may pay out money, and the model would never hear that it had.
#
# </details>
# <details><summary>Hint 3</summary>
#
# ```python
# bound, history = model.bind_tools(tools), list(messages)
# for round_number in range(1, max_rounds + 1):
#     reply = bound.invoke(history)
#     history.append(reply)
#     # return history if it asked for nothing
#     # raise RuntimeError if round_number == max_rounds
#     # add a result for each valid call, then one for each invalid call
# ```
#
# </details>


# %% tags=["exercise"]
def run_tool_loop(model, tools, messages, max_rounds=5):
    """Call the model and its tools in turn, until it has an answer."""
    # BEGIN SOLUTION
    by_name = {t.name: t for t in tools}
    bound, history = model.bind_tools(tools), list(messages)

    def failure(call, problem):
        return ToolMessage(f"Error: {problem}", tool_call_id=call["id"], status="error")

    def answer(call):
        if call["name"] not in by_name:
            return failure(call, _("no such tool"))
        try:
            return by_name[call["name"]].invoke(call)
        except Exception as error:
            return failure(call, repr(error))

    for round_number in range(1, max_rounds + 1):
        reply = bound.invoke(history)
        history.append(reply)
        if not reply.tool_calls and not reply.invalid_tool_calls:
            return history
        if round_number < max_rounds:
            history += [answer(call) for call in reply.tool_calls]
            history += [failure(call, _("invalid JSON")) for call in reply.invalid_tool_calls]
    raise RuntimeError(_("The model still wants tools, and no rounds are left."))
    # END SOLUTION


# %%
check(run_tool_loop)

# %% [markdown] tags=["solution"]
# **Why this is right.** Before each model call, every earlier call has exactly one result, so no request can be refused. The only `return` follows a reply that asks for nothing, so the list is safe to store and continue. Working on a copy means that a `RuntimeError` leaves the caller's history valid. (`answer` does the job of `safe_result`; it is written out so that this cell stands alone.)

# %% [markdown]
# ### Lab: step through a run
#
# Step through the run one message at a time. **After which steps would the provider accept the history, and after which not?** Then break an id, and find its position in the 400. To watch your own loop, run `tool_loop_lab(both, [hotel_limit], loop=run_tool_loop)`.

# %%
from helpers import tool_loop_lab

tool_loop_lab(both, [hotel_limit])

# %% [markdown]
# ## Recap
#
# - A model never runs a tool. It returns an `AIMessage` with `tool_calls`, and your code decides what to do.
# - Keep that AI message, and follow it with exactly one `ToolMessage` for each call, quoting the call's id unchanged.
# - `tool.invoke(call)` copies the id and keeps the artifact; `tool.invoke(call["args"])` does neither.
# - `content` is for the model, so keep it short. `artifact` and `status` are for you, and are not sent.
# - A failure is a result too. That includes each of `invalid_tool_calls`.
# - Loop until a reply asks for nothing, with a limit. `create_agent`, in [chapter 11](11_agents.ipynb), is built round this same loop.
#
# ### To think about
#
# <details><summary>The model calls <code>find_claims(employee="Omar")</code>, but the user is Mei. Whose job is it to stop that?</summary>
#
# Yours. The arguments come from the model, and the model does what the conversation talks it into. Take the user's identity from the login, never from an argument, and check permissions inside the tool.
#
# </details>
# <details><summary>The user presses Stop while a tool is running. What should you store?</summary>
#
# Either drop the AI message that made the calls, or answer each open call with an error result such as "cancelled by the user". If the tool may already have done something, choose the second, so that the model knows. Never store the call alone.
#
# </details>
# <details><summary>Why raise at the limit, and not simply return the history so far?</summary>
#
# That history ends in unanswered calls. The caller would take it for a success and store it, and the failure would appear one turn later, far from its cause.
#
# </details>
#
# Next: [06 · Trimming](06_trimming.ipynb), where these pairs make a long history hard to cut.
