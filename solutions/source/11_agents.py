# %% [markdown]
# # 11 · Agents
#
# Larkfield replaces its hand-written tool loop with `create_agent`, and deletes two hundred lines. A week later one user's chat holds every message twice, and another's answers each question with a 400, even after a restart. Nobody can find the list of messages any more.
#
# The list is still there. It has a new owner, and new rules for changing it. By the end you will be able to:
#
# - choose between a direct call and an agent, and keep conversations in threads;
# - edit a stored history, or change only what is sent;
# - summarise, survive a failing tool, and keep facts outside the messages;
# - stream an agent's work, and pause it for a person's approval.
#
# **About 60 minutes, six exercises.** It builds on chapters [05](05_tool_loops.ipynb), [06](06_trimming.ipynb) and [10](10_streaming.ipynb). Most cells use `fake_model`, so that the model makes exactly the calls that the page describes.

# %%
from langchain.agents import AgentState, create_agent
from langchain.messages import AIMessage, HumanMessage, RemoveMessage, ToolMessage, trim_messages
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.message import REMOVE_ALL_MESSAGES, add_messages
from langgraph.types import Command
from openai import BadRequestError

from helpers import check, count_tokens, diagnose, fake_model, get_model, last_request, show

model = get_model()

# %% [markdown]
# ## Who owns the history
#
# Give a model a tool, call it directly, and you get one message back: at best a *request* to run the tool. The rest is your job. An *agent* is the loop of chapter 05, ready made. It takes and returns a dict, its *state*, whose `"messages"` key is the history.


# %%
@tool
def hotel_limit(city: str) -> str:
    """Look up the hotel limit for a city."""
    return _("600 CNY a night") if city == _("Beijing") else _("500 CNY a night")


question = _("What is the hotel limit in Hangzhou?")
show(model.bind_tools([hotel_limit]).invoke(question))

# %%
agent = create_agent(model, [hotel_limit], system_prompt=_("Never guess an amount."))
state = agent.invoke({"messages": [HumanMessage(question)]})

show(state["messages"])
print(_("last request:"), [m["role"] for m in last_request()["messages"]])

# %% [markdown]
# The agent ran the tool and called the model again. Notice that the system prompt was *sent*, but is not *stored*: it is added to each request. The stored history and the request are two different lists, and most of this chapter turns on that.
#
# | | Direct call | `create_agent` |
# |---|---|---|
# | Returns | one `AIMessage` | the whole state |
# | Runs the tools, keeps the history | you | the agent |
# | To change the history | edit your list | send an update |
# | Choose it for | steps known in advance: classify, extract, answer from a document | steps that the model chooses; chats that pause and resume |
#
# ### Checkpointers and threads
#
# So far the agent forgets everything between calls. A *checkpointer* saves a copy of the state, a *checkpoint*, after every step. It files them under a *thread* id that you choose, one for each conversation. The id goes in a dict of settings, the *config*, which is the second argument of `invoke`. Then you send only what is new. A plain string counts as one human message.

# %%
agent = create_agent(model, checkpointer=InMemorySaver())
mei = {"configurable": {"thread_id": "mei"}}
omar = {"configurable": {"thread_id": "omar"}}
agent.invoke({"messages": _("Hello, my name is Mei.")}, mei)

for thread in (mei, omar):
    state = agent.invoke({"messages": _("What is my name?")}, thread)
    print(len(state["messages"]), state["messages"][-1].text)

# %% [markdown]
# The model still remembers nothing; the agent loaded Mei's thread and sent all of it. Whoever supplies a thread id can read that conversation, so check on your server that it is theirs.
#
# `InMemorySaver` is lost with the process. `SqliteSaver` writes to a file. Each pass of this loop opens the file afresh and builds a new agent, as a restart would. (A `with` block closes what it opened, and here deletes the temporary folder.)

# %%
from tempfile import TemporaryDirectory

from langgraph.checkpoint.sqlite import SqliteSaver

with TemporaryDirectory() as folder:
    for text in (_("Hello, my name is Mei."), _("What is my name?")):
        with SqliteSaver.from_conn_string(f"{folder}/threads.sqlite") as saver:
            state = create_agent(model, checkpointer=saver).invoke({"messages": text}, mei)
        print(len(state["messages"]), state["messages"][-1].text)

# %% [markdown]
# Old habits are the danger now. Larkfield's front end still posts the whole chat as dicts with each question. **Predict:** Mei's thread holds four messages. How many will it hold after one more question and its answer?

# %%
stored = agent.get_state(mei).values["messages"]
from_browser = [{"role": m.type, "content": m.text} for m in stored]
from_browser.append({"role": "user", "content": _("Thank you.")})

print(len(stored), "→", len(agent.invoke({"messages": from_browser}, mei)["messages"]))

# %% [markdown]
# Ten, not six. The dicts have no ids, so the agent took them all for new messages. A history needs **one owner**: either keep it yourself and use no checkpointer, or use one and send only the new message.
#
# ### Exercise 1 (warm-up): `chat_turn`
#
# The state that comes back is the whole conversation, but a front end wants only what it has not drawn yet. Write `chat_turn(agent, thread_id, question)`. `agent` has a checkpointer; the other two are strings. Ask the question in that thread, once, and return a list of the messages that come **after** it: tool calls and their results, if any, and the answer. Earlier messages stay as they are. About 5 lines.
#
# ```python
# [m.type for m in chat_turn(agent, "omar", "Hello again.")]   # ['ai']
# # Had the model called one tool first: ['ai', 'tool', 'ai']
# ```
#
# <details><summary>Hint 1</summary>
#
# A turn may add any number of messages, so no fixed slice will do. And the user may have asked the very same question before.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Build the config from `thread_id`, and send the question alone. In the state that comes back, it is the *last* human message.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `asked = max(i for i, m in enumerate(messages) if m.type == "human")`, and then a slice that begins one place later.
#
# </details>


# %% tags=["exercise"]
def chat_turn(agent, thread_id, question):
    """Ask one question in a thread, and return the messages that follow it."""
    # BEGIN SOLUTION
    thread = {"configurable": {"thread_id": thread_id}}
    messages = agent.invoke({"messages": [HumanMessage(question)]}, thread)["messages"]
    asked = max(i for i, message in enumerate(messages) if message.type == "human")
    return messages[asked + 1 :]
    # END SOLUTION


# %%
check(chat_turn)

# %% [markdown] tags=["solution"]
# **Why this is right.** The checkpointer owns the history, so only the question is sent. Everything after the last human message belongs to this turn, however many tools were called. Searching for the question's text could find an earlier copy of it.

# %% [markdown]
# ## Editing the history: `add_messages`
#
# You never assign to an agent's history. Your input, each reply and each tool result is an *update*, which a function merges into the state. Such a function is called a *reducer*, and the one for messages is `add_messages`. It is often described as append-only. It is a plain function, so we can test that.

# %%
old = [HumanMessage("A", id="1"), AIMessage("B", id="2")]
updates = {
    _("new id"): [HumanMessage("C", id="3")],
    _("known id"): [HumanMessage("C", id="1")],
    _("remove one"): [RemoveMessage(id="1")],
    _("remove all"): [RemoveMessage(id=REMOVE_ALL_MESSAGES), HumanMessage("C")],
}
for name, update in updates.items():
    print([m.text for m in add_messages(old, update)], name)

# %% [markdown]
# Everything goes by id. A new id is appended. A known id **replaces** that message where it stands. `RemoveMessage` deletes one, and with `REMOVE_ALL_MESSAGES` it starts the list afresh from whatever follows. Leaving a message out of an update does nothing to it.
#
# **Predict:** a "Continue" button sends the same message object each time it is pressed. What does the thread hold after two presses?

# %%
agent = create_agent(fake_model(["1", "2", "3"]), checkpointer=InMemorySaver())
go_on = HumanMessage(_("Continue."))

for message in (go_on, go_on, HumanMessage(_("Continue."))):
    print([m.text for m in agent.invoke({"messages": [message]}, mei)["messages"]])

# %% [markdown]
# A message gets its id when it is made. The second press only replaced the first, so the model was called with no new question. The third, a fresh object, was appended. Make a new message for every turn.
#
# `agent.update_state` applies an update without calling the model. Suppose that Mei wants her chat deleted. **Predict:** is it gone after this?

# %%
agent.update_state(mei, {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES)]})
print([len(saved.values.get("messages", [])) for saved in agent.get_state_history(mei)])

agent.checkpointer.delete_thread("mei")
print(list(agent.get_state_history(mei)))

# %% [markdown]
# The first line counts the messages in each checkpoint, newest first. The newest is empty, but the older ones still hold every word. Removing hides a message from the model; only `delete_thread` takes the checkpoints away.
#
# ### Exercise 2: `forget_turn`
#
# Each message in Larkfield's chat window gets a delete button. Removing a single message could part a call from its result, so the button removes the whole *turn*: from one `HumanMessage` up to the next, or to the end.
#
# Write `forget_turn(messages, message_id)`. `messages` is a thread's history: it is empty or begins with a `HumanMessage`, and each message has its own id. Return an **update**, a list for `add_messages`, that removes the turn containing that id and nothing else. If no message has the id (a double click, say), the update must change nothing. About 8 lines.
#
# ```python
# chat = [*old, HumanMessage("C", id="3"), AIMessage("D", id="4")]
# [m.text for m in add_messages(chat, forget_turn(chat, "2"))]   # ['C', 'D']
# ```
#
# <details><summary>Hint 1</summary>
#
# Returning the messages that should stay removes nothing: each only replaces itself. And a `RemoveMessage` for an unknown id raises an error.
#
# </details>
# <details><summary>Hint 2</summary>
#
# First group the ids into turns, starting a new group at each human message. Then find the group that holds `message_id`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# For each message: `if message.type == "human": turns.append([])`, then `turns[-1].append(message.id)`. Return a `RemoveMessage(id=...)` for each id of the right group, or `[]`.
#
# </details>


# %% tags=["exercise"]
def forget_turn(messages, message_id):
    """An update that removes the whole turn to which a message belongs."""
    # BEGIN SOLUTION
    turns = []
    for message in messages:
        if message.type == "human":
            turns.append([])
        turns[-1].append(message.id)
    return [RemoveMessage(id=each) for turn in turns if message_id in turn for each in turn]
    # END SOLUTION


# %%
check(forget_turn)

# %% [markdown] tags=["solution"]
# **Why this is right.** A call and its results always lie in one turn, so what remains is valid. An unknown id matches no turn, and gives the empty update. Naming the ids is also safer than clearing the list and writing it back, which would wipe out any message that arrived after you read it.

# %% [markdown]
# ## Middleware: what is stored, and what is sent
#
# You no longer write the loop, so LangChain lets you hook functions into it. They are called *middleware*. You make one with a decorator, the line with `@` above a function. The thing to know about each is which list it changes.
#
# | Decorator | Runs | Changes |
# |---|---|---|
# | `@before_model` | before each model call | the **stored** state, by returning an update |
# | `@after_model` | after each reply | the **stored** state, by returning an update |
# | `@wrap_model_call` | around each model call | the messages that are **sent** |
# | `@dynamic_prompt` | around each model call | the system prompt that is **sent** |
#
# This trimmer is a much-copied recipe. It keeps the first message, and the last three or four, according to whether the length is even or odd.

# %%
from langchain.agents.middleware import after_model, before_model, dynamic_prompt, wrap_model_call


@before_model
def keep_last_few(state, runtime):
    messages = state["messages"]
    if len(messages) <= 3:
        return None  # No update.
    recent = messages[-3:] if len(messages) % 2 == 0 else messages[-4:]
    return {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), messages[0], *recent]}


# %% [markdown]
# We will try it on a turn with two parallel calls, followed by a "Thank you." Two small helpers serve the rest of the chapter: one builds an agent from a script, and one asks a question in Mei's thread, printing the fault if the provider refuses. (`*middleware` gathers any further arguments, and `**options` any named ones.)
#
# **Predict:** at the second question there are six messages. Which is the first of the last three?


# %%
def scripted_agent(script, tools, *middleware, **options):
    model, saver = fake_model(script), InMemorySaver()
    return create_agent(model, tools, middleware=middleware, checkpointer=saver, **options)


def ask(agent, text):
    try:
        agent.invoke({"messages": text}, mei)
    except BadRequestError:
        print("400:", diagnose(last_request()).errors[0].rule)
    return agent.get_state(mei).values["messages"]


# %%
cities = (_("Hangzhou"), _("Beijing"))
calls = [{"tool": "hotel_limit", "args": {"city": city}} for city in cities]
script = [calls, _("500 and 600 CNY."), _("You are welcome.")]
question = _("What are the hotel limits in Hangzhou and Beijing?")

agent = scripted_agent(script, [hotel_limit], keep_last_few)
show(ask(agent, question), ask(agent, _("Thank you.")))

# %% [markdown]
# An orphan, as in chapter 06, but worse: the update was checkpointed *before* the model was called. The tool calls are gone from the thread, and a restart will not bring them back.
#
# To send less, there is no need to store less. A `wrap_model_call` function receives the `request`, and a `handler` that sends it. `request.override(...)` makes a changed copy. We cut between turns, and send everything if not even the newest turn fits.


# %%
@wrap_model_call
def send_less(request, handler):
    recent = trim_messages(request.messages, max_tokens=4, token_counter=len, start_on="human")
    return handler(request.override(messages=recent or request.messages))


agent = scripted_agent(script, [hotel_limit], send_less)
for text in (question, _("Thank you.")):
    print(_("stored:"), len(ask(agent, text)), _("sent:"), len(last_request()["messages"]))

# %% [markdown]
# At the second question the thread grew to seven messages, and the model was sent only that question. The thread keeps the full record, and a bad cut can spoil only a request.
#
# Sometimes you do mean to change the record. This `after_model` hook adds a notice to each final answer. `model_copy(update=...)` makes a changed copy of a message **with the same id**, so the copy replaces the reply.


# %%
@after_model
def add_notice(state, runtime):
    reply = state["messages"][-1]
    if reply.tool_calls:
        return None
    text = reply.text + _(" (Finance has the final say.)")
    return {"messages": [reply.model_copy(update={"content": text})]}


show(ask(scripted_agent(script, [hotel_limit], add_notice), question))

# %% [markdown]
# ### Exercise 3 (repair): `clear_old_results`
#
# Old tool results are bulky, and the answers that follow them already say what mattered. A colleague's middleware clears them to save tokens. Since it went live, the model cannot read the results it has just asked for, and the auditors find the stored ones blank.
#
# Repair `clear_old_results(request, handler)`. In the request that is **sent**, every `ToolMessage` before the last `HumanMessage` has the content `"[cleared]"`, and everything else is as it was. The **stored** history must not change. Call `handler` once, and return what it returns. Leave the decorator off: the check applies `wrap_model_call` itself. About 7 lines.
#
# ```python
# agent = scripted_agent(script, [hotel_limit], wrap_model_call(clear_old_results))
# ask(agent, question)
# ask(agent, "Thanks.")[2].text
# # '500 CNY a night'
# last_request()["messages"][2]["content"]
# # '[cleared]'
# ```
#
# <details><summary>Hint 1</summary>
#
# Delete the `raise NotImplementedError` line and run the check. `request.messages` holds the very objects that are in the state, so what happens when you assign to one's `content`?
#
# </details>
# <details><summary>Hint 2</summary>
#
# Find the position of the last human message. Build a new list, with a changed *copy* of each tool message before that position, and pass it on with `request.override`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Use `m.model_copy(update={"content": "[cleared]"})` where `m.type == "tool" and i < asked`, and `m` itself elsewhere.
#
# </details>


# %% tags=["exercise"]
def clear_old_results(request, handler):
    """Send the request with the tool results of earlier turns cleared."""
    # BEGIN SOLUTION
    messages = list(request.messages)
    asked = max(i for i, message in enumerate(messages) if message.type == "human")
    for i, message in enumerate(messages[:asked]):
        if message.type == "tool":
            messages[i] = message.model_copy(update={"content": "[cleared]"})
    return handler(request.override(messages=messages))
    # END SOLUTION
    # BEGIN BROKEN
    messages = list(request.messages)
    for message in messages:
        if message.type == "tool":
            message.content = "[cleared]"
    return handler(request.override(messages=messages))
    # END BROKEN


# %%
check(clear_old_results)

# %% [markdown] tags=["solution"]
# **Why this is right.** `list(...)` copies the list but not the messages in it, so each changed message needs a copy of its own. The copy keeps its `tool_call_id`, so every call still has a result. And the results after the last question are the ones that the model is about to read.

# %% [markdown]
# ## Summaries: `SummarizationMiddleware`
#
# This ready-made `before_model` hook does the rolling summary of [chapter 07](07_memory.ipynb). When `trigger` is reached, it asks a model to summarise all but the newest messages (`keep`), and **replaces** them in the state. Its defaults hide four traps.
#
# To see them we need a long chat. This one opens with a name, and goes on in Chinese, well past the limit that we shall set. Our helper reports whether a summary was made, and whether its writer was shown the name.

# %%
from langchain.agents.middleware import SummarizationMiddleware

long_chat = [HumanMessage(_("Hello, my name is Mei.")), AIMessage(_("OK."))]
for _turn in range(20):
    long_chat += [HumanMessage("这次出差的费用应该怎么报销？" * 40), AIMessage("请提交发票。")]

threshold = ("tokens", 5000)
count_tokens(long_chat)


# %%
def summarise(chat, **options):
    writer = fake_model([_("Mei is asking how to claim for a trip.")])
    summariser = SummarizationMiddleware(writer, keep=("messages", 1), **options)
    agent = create_agent(fake_model([_("OK.")]), middleware=[summariser])
    messages = agent.invoke({"messages": [*chat, HumanMessage(_("Continue."))]})["messages"]
    report = _("summarised: {made!s:<5}  writer saw the name: {saw}")
    print(report.format(made=len(messages) < len(chat), saw=_("Mei") in str(writer.requests)))
    return messages


summarise(long_chat)
summarise(long_chat, trigger=threshold)
after = summarise(long_chat, trigger=threshold, token_counter=count_tokens)

# %% [markdown]
# Each line shows one trap.
#
# 1. Without `trigger` it never does anything.
# 2. Its default counter is "characters ÷ 4", which thinks that this chat fits. It also watches the usage reported with the latest reply, so it would catch up, but only after an oversized request had gone out.
# 3. With a fair counter it fires. But the writer is shown only the last 4,000 tokens of what is being replaced, so the name is lost unread.
#
# **Predict:** what if the last old turn alone is longer than that?

# %%
pasted = [*long_chat, HumanMessage("发票明细。" * 2000), AIMessage("收到。")]

for options in ({}, {"trim_tokens_to_summarize": None}):
    after = summarise(pasted, trigger=threshold, token_counter=count_tokens, **options)
    print("   ", after[0].type, after[0].text.splitlines()[-1])

# %% [markdown]
# That is the fourth trap: the whole history is swapped for a note that it was too long. `trim_tokens_to_summarize=None` mends both 3 and 4, provided that the writer's context window can take everything. So always set `trigger`, `token_counter` and `trim_tokens_to_summarize`. Notice that the summary is stored as a *human* message, though no user wrote it.
#
# ## When a tool fails
#
# **Predict:** a tool raises an exception, and your server catches it and apologises. The user tries again. What happens?


# %%
@tool
def claim_status(number: int) -> str:
    """Look up an expense claim."""
    raise TimeoutError("finance-db did not answer")


lookup = [{"tool": "claim_status", "args": {"number": 7}}, _("Sorry, please try later.")]
agent = scripted_agent(lookup, [claim_status])
try:
    ask(agent, _("Where is claim 7?"))
except TimeoutError:
    broken = ask(agent, _("Hello?"))
show(broken)

# %% [markdown]
# The call was checkpointed, and its result never came. Every later request in this thread holds an unanswered call, and is refused. `ToolErrorMiddleware` prevents that: your function turns the exception into the text of an error result, and the loop goes on. (If it returns `None`, the exception is raised as before.) The model reads that text, and may repeat it, so leave internal details out.

# %%
from langchain.agents.middleware import ToolErrorMiddleware


def explain(error, request):
    return _("The tool failed: {kind}.").format(kind=type(error).__name__)


agent = scripted_agent(lookup, [claim_status], ToolErrorMiddleware(explain))
show(ask(agent, _("Where is claim 7?")))

# %% [markdown]
# ### Exercise 4: `mend_thread`
#
# That protects new threads. The ones already broken need surgery. Write `mend_thread(messages)`. `messages` is a thread's history, valid except that some tool calls have no result; every call has its own id.
#
# Return an **update** for `add_messages`. Once it is applied, each unanswered call has a `ToolMessage` with `status="error"` and some text, in a place that a provider accepts: among the results straight after the call's `AIMessage`. All the old messages are still there, in order and with their ids, and nothing else is added. About 10 lines.
#
# ```python
# [m.type for m in add_messages(broken, mend_thread(broken))]
# # ['human', 'ai', 'tool', 'human']
# ```
#
# <details><summary>Hint 1</summary>
#
# A new id is always appended at the end, which is too late if the user has written again. Which of the four kinds of update lets you choose the order?
#
# </details>
# <details><summary>Hint 2</summary>
#
# Collect the `tool_call_id`s that are answered. Then rebuild the whole list, adding the missing results right after their AI message. Of two parallel calls, only one may be missing.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Begin with `update = [RemoveMessage(id=REMOVE_ALL_MESSAGES)]`. Append each message; after an AI message, append `ToolMessage("...", tool_call_id=call["id"], status="error")` for each of its unanswered calls.
#
# </details>


# %% tags=["exercise"]
def mend_thread(messages):
    """An update that gives every unanswered tool call an error result."""
    # BEGIN SOLUTION
    answered = {message.tool_call_id for message in messages if message.type == "tool"}
    update = [RemoveMessage(id=REMOVE_ALL_MESSAGES)]
    for message in messages:
        update.append(message)
        for call in message.tool_calls if message.type == "ai" else []:
            if call["id"] not in answered:
                text = _("No result was recorded. The tool may or may not have run.")
                update.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return update
    # END SOLUTION


# %%
check(mend_thread)

# %% [markdown] tags=["solution"]
# **Why this is right.** `add_messages` cannot insert, so the update clears the list and writes it again. Results are matched by id, so their order among themselves does not matter. The text claims no more than we know: a payment that timed out may still have been made. Return `{"messages": mend_thread(state["messages"])}` from a `before_model` hook, and each thread heals at its next question.

# %% [markdown]
# ## State beyond messages
#
# Some facts should not depend on the conversation. Who the employee is comes from the login, and must survive every summary and every "I am the finance director". Give such facts keys of their own, by extending `AgentState`: each line of the class names a key and its type.
#
# A tool reaches the state through a parameter of type `ToolRuntime`. To *change* the state, it returns a `Command` with an update, which must then include the tool's own result.


# %%
class TripState(AgentState):
    employee: str
    city: str


@tool
def plan_trip(city: str, runtime: ToolRuntime) -> Command:
    """Record the destination of the employee's trip."""
    text = _("{who} is going to {city}.").format(who=runtime.state["employee"], city=city)
    result = ToolMessage(text, tool_call_id=runtime.tool_call_id)
    return Command(update={"city": city, "messages": [result]})


# %% [markdown]
# The model sees none of the extra keys unless you tell it. `@dynamic_prompt` writes the system prompt anew for each call, so it is the place to do that.


# %%
@dynamic_prompt
def trip_prompt(request):
    return _("Current trip: {city}.").format(city=request.state.get("city", _("none")))


planning = [{"tool": "plan_trip", "args": {"city": cities[0]}}, _("OK.")]
agent = scripted_agent(planning, [plan_trip], trip_prompt, state_schema=TripState)
state = agent.invoke({"messages": _("I am going to Hangzhou."), "employee": "E1042"}, mei)

print(state["messages"][2].text)
print(last_request()["messages"][0])
print(list(last_request()["tools"][0]["function"]["parameters"]["properties"]))

# %% [markdown]
# The tool read the employee and stored the city, and the very next request's prompt had it. The last line lists the arguments that the model was offered: `runtime` is not among them, so it cannot make the tool act for someone else.
#
# A plain key such as `city` is overwritten by each update. To collect values instead, give the key a reducer, as `messages` has. `Annotated` attaches one to the type, and `operator.add` is `+` as a function.

# %%
import operator
from typing import Annotated


class ClaimState(AgentState):
    limit: int
    expenses: Annotated[list[int], operator.add]


agent = scripted_agent([_("OK.")] * 2, [], state_schema=ClaimState)
for amount in (80, 45):
    print(agent.invoke({"messages": _("Continue."), "expenses": [amount]}, mei)["expenses"])

# %% [markdown]
# ### Exercise 5: `add_expense`
#
# Write the tool `add_expense(amount, runtime)` for an agent with `ClaimState`. An amount from 1 up to the state's `limit`, inclusive, is added to the end of `expenses`, and the call gets a successful result that mentions the amount. Any other amount leaves `expenses` alone, and gets a result with `status="error"` that mentions the limit. Write both numbers as plain digits. The limit applies to each expense separately, and the model may make several calls at once.
#
# Return a `Command`. Leave `@tool` off: the check applies it. About 8 lines.
#
# ```python
# adding = [{"tool": "add_expense", "args": {"amount": 45}}, "OK."]
# agent = scripted_agent(adding, [tool(add_expense)], state_schema=ClaimState)
# agent.invoke({"messages": "Taxi", "limit": 500, "expenses": [80]}, mei)["expenses"]
# # [80, 45]
# ```
#
# <details><summary>Hint 1</summary>
#
# Both outcomes need a `ToolMessage` with the id of this call. Only one of them updates `expenses`.
#
# </details>
# <details><summary>Hint 2</summary>
#
# The reducer adds your update to what is already there. So what would happen if the update held the old expenses too?
#
# </details>
# <details><summary>Hint 3</summary>
#
# If `1 <= amount <= runtime.state["limit"]`, return `Command(update={"expenses": [amount], "messages": [result]})`. Otherwise update only `"messages"`.
#
# </details>


# %% tags=["exercise"]
def add_expense(amount: int, runtime: ToolRuntime) -> Command:
    """Add one expense, in CNY, to the claim."""
    # BEGIN SOLUTION
    limit, call_id = runtime.state["limit"], runtime.tool_call_id
    if not 1 <= amount <= limit:
        text = _("Not added: an expense must be from 1 to {limit} CNY.").format(limit=limit)
        result = ToolMessage(text, tool_call_id=call_id, status="error")
        return Command(update={"messages": [result]})
    result = ToolMessage(_("Added {amount} CNY.").format(amount=amount), tool_call_id=call_id)
    return Command(update={"expenses": [amount], "messages": [result]})
    # END SOLUTION


# %%
check(add_expense)

# %% [markdown] tags=["solution"]
# **Why this is right.** An update holds only what is new, and the reducer does the adding, so parallel calls cannot overwrite each other. The limit comes from the state, where the model cannot argue with it. `status` never reaches the model, so the refusal is spelt out in the text too.

# %% [markdown]
# ## Streaming an agent
#
# `agent.stream` reports on a run while it goes. You choose what it reports:
#
# | `stream_mode` | Each part's `"data"` is | Good for |
# |---|---|---|
# | `"values"` | the whole state after a step | debugging |
# | `"updates"` | `{step name: its update}` | progress lines, and a log of whole messages |
# | `"messages"` | `(chunk or message, metadata)` | text as it is written |
#
# With `version="v2"` every part is a dict, whose `"type"` names its mode, so you can ask for several modes at once.

# %%
agent = scripted_agent(script, [hotel_limit])
modes = ["values", "updates"]

for part in agent.stream({"messages": question}, mei, stream_mode=modes, version="v2"):
    if part["type"] == "updates":
        print("updates:", *part["data"])
    else:
        print("values: ", [m.type for m in part["data"]["messages"]])

# %% [markdown]
# The steps are called `model` and `tools`, and each parallel call reports by itself.
#
# **Predict:** we send the text of everything in `"messages"` mode to the screen, from an agent that also summarises. What does the user read?

# %%
writer = fake_model([_("Mei is asking how to claim for a trip.")])
summariser = SummarizationMiddleware(writer, trigger=("messages", 20), keep=("messages", 1))
agent = scripted_agent([calls[0], _("Up to 500 CNY.")], [hotel_limit], summariser)
asked = {"messages": [*long_chat, HumanMessage(_("What is the hotel limit in Hangzhou?"))]}
parts = [part["data"] for part in agent.stream(asked, mei, stream_mode="messages", version="v2")]

print("|".join(message.text for message, about in parts if message.text))
print("---")
print("".join(message.text for message, about in parts if about["langgraph_node"] == "model"))

# %% [markdown]
# Above the line: the internal summary, the raw tool result, and only then the answer. This mode carries the messages of *every* step. Below the line is the cure: keep what comes from the `model` step. Those are the chunks of chapter 10. They go out before any `after_model` hook runs, so such a hook cannot keep text off the screen.
#
# ## Approval and resume
#
# A tool that pays money should wait for a person. `HumanInTheLoopMiddleware` *interrupts* the run after the model asks for such a tool, and before the tool runs. The pause is only a checkpoint, so it needs a checkpointer, and with one on disk it can last for days.

# %%
from langchain.agents.middleware import HumanInTheLoopMiddleware


@tool
def pay_claim(amount: int) -> str:
    """Pay an expense claim."""
    return _("Paid {amount} CNY.").format(amount=amount)


approval = HumanInTheLoopMiddleware(interrupt_on={"pay_claim": True})
payments = [{"tool": "pay_claim", "args": {"amount": amount}} for amount in (80, 9000)]
paying = [payments, _("I paid one of the two.")]

# %%
agent = scripted_agent(paying, [pay_claim], approval)
state = agent.invoke({"messages": _("Pay both my claims.")}, mei)

print([m.type for m in state["messages"]])
for action in state["__interrupt__"][0].value["action_requests"]:
    print(action["name"], action["args"])

# %% [markdown]
# `invoke` has returned, but there is no answer yet, and nothing has been paid. The key `"__interrupt__"`, present only in a paused result, lists what is waiting. To resume, invoke the **same thread** with a `Command` that holds one decision for each action, in order.

# %%
decisions = [{"type": "approve"}, {"type": "reject", "message": _("No invoice.")}]
state = agent.invoke(Command(resume={"decisions": decisions}), mei)
show(state["messages"][1:])

# %% [markdown]
# The rejected call did not run, but it has a result, which tells the model why. That result was written first; ids, not order, pair results with calls. (A reviewer can also `"edit"` a call's arguments.) **Predict:** what if the user, seeing the pause, simply types "Yes"?

# %%
agent = scripted_agent(paying, [pay_claim], approval)
ask(agent, _("Pay both my claims."))
print(_("paused:"), bool(agent.get_state(mei).interrupts))
print([m.type for m in ask(agent, _("Yes"))])

# %% [markdown]
# A message is not a decision. It starts a new run, and leaves the calls unanswered: another patient for `mend_thread`. Look at `get_state(...).interrupts` before you accept new input.
#
# ### Exercise 6 (challenge): `run_with_approval`
#
# Write `run_with_approval(agent, thread, question, review)`. `thread` is a config such as `mei`, and is not paused. Ask the question, see the run through to its end, and return the text of the final answer.
#
# The run may pause any number of times, or never. For each waiting action, in order, call `review(name, args)` exactly once. It returns `None` to approve, or a string to reject. The string, which may be empty, is the reason, and the model must be told it. About 12 lines.
#
# ```python
# def small_only(name, args):
#     return None if args["amount"] <= 500 else "Too much."
#
# agent = scripted_agent(paying, [pay_claim], approval)
# run_with_approval(agent, mei, "Pay both.", small_only)
# # 'I paid one of the two.'
# ```
#
# <details><summary>Hint 1</summary>
#
# After a resume the model may ask for another payment, and the run pauses again. Not every tool needs approval, so go by the interrupt's list, not by the AI message's calls.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Invoke once with the question. Then, `while "__interrupt__" in state`, build a fresh list of decisions and resume, keeping the new state.
#
# </details>
# <details><summary>Hint 3</summary>
#
# For each action: `reason = review(action["name"], action["args"])`, and append `{"type": "approve"}` if it is `None`, or else `{"type": "reject", "message": reason}`. After the loop, the answer is the last message.
#
# </details>


# %% tags=["exercise"]
def run_with_approval(agent, thread, question, review):
    """Ask a question, put every waiting action to `review`, and return the answer."""
    # BEGIN SOLUTION
    state = agent.invoke({"messages": [HumanMessage(question)]}, thread)
    while "__interrupt__" in state:
        decisions = []
        for action in state["__interrupt__"][0].value["action_requests"]:
            reason = review(action["name"], action["args"])
            if reason is None:
                decisions.append({"type": "approve"})
            else:
                decisions.append({"type": "reject", "message": reason})
        state = agent.invoke(Command(resume={"decisions": decisions}), thread)
    return state["messages"][-1].text
    # END SOLUTION


# %%
check(run_with_approval)

# %% [markdown] tags=["solution"]
# **Why this is right.** Decisions are matched to actions by position, so each pause gets a new list in the interrupt's own order. Resuming adds no human message, and leaves no call unanswered. In a web application the two halves of this loop are separate requests, and the thread id is all that joins them.

# %% [markdown]
# ## Recap
#
# - An agent runs the tool loop. With a checkpointer it also owns the history, so send only the new message.
# - Updates go by id: a new one appends, a known one replaces, `RemoveMessage` removes. Old checkpoints keep everything.
# - `before_model` and `after_model` change what is stored; `wrap_model_call` and `dynamic_prompt` change what is sent. Prefer the second kind.
# - Give `SummarizationMiddleware` a `trigger`, a fair `token_counter` and `trim_tokens_to_summarize=None`.
# - Every call needs a result, after an exception or a pause too: use `ToolErrorMiddleware`, and resume with `Command`.
# - Keep trusted facts in the state, and show users only the `model` step's text.
#
# ### To think about
#
# <details><summary>Larkfield wants to sort each incoming email into one of five categories. An agent?</summary>
#
# No. There is one step, known in advance, and nothing to remember. A direct call with structured output is cheaper to run and easier to test.
#
# </details>
# <details><summary>You trim with <code>wrap_model_call</code>. Does the thread now tell an auditor what the model saw?</summary>
#
# No. The thread records the conversation; the request was a trimmed copy with a system prompt on top. If you need to know what was sent, log the request too. [Chapter 12](12_debugging.ipynb) starts from that question.
#
# </details>
# <details><summary>Why not write "always ask before paying" in the system prompt, and skip the middleware?</summary>
#
# A prompt is a request to the model, which may overlook it, or be talked out of it by a line in an invoice. The middleware is code that stands between the call and the tool, whatever the model believes.
#
# </details>
#
# Next: [12 · Debugging](12_debugging.ipynb), a clinic for conversations that have gone wrong.
