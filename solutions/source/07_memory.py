# %% [markdown]
# # 07 · Memory in three layers
#
# Lin Wei has spent all morning planning a trip with Larkfield's assistant. In her first message she gave her name, and later her train, her budget and a peanut allergy. Forty turns on, she asks it to order lunch. Keep the whole history, and each turn costs more than the last. Trim it, and the assistant has never heard of the allergy.
#
# The way out is to stop treating everything in a conversation as equally worth keeping. By the end of this chapter you will be able to:
#
# - split memory into recent turns, a summary and a profile;
# - keep a summary up to date without rereading the whole history;
# - pack the layers into a budget, with room left for the reply;
# - measure what each strategy costs, and what it forgets.
#
# **About 55 minutes, four exercises.** It follows on from [chapter 06](06_trimming.ipynb).

# %%
import json

from langchain.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.messages import convert_to_messages, get_buffer_string
from pydantic import BaseModel, Field

from helpers import check, count_tokens, data_path, get_model, offline_model, show

model = get_model()

# %% [markdown]
# ## The morning's conversation
#
# The course's data holds that conversation (it is synthetic), together with ten facts planted in it, each with a question that tests for it. Each of its forty turns is two messages: a question and an answer.

# %%
saved = json.loads(data_path(_("en/long_conversation.json")).read_text(encoding="utf-8"))
system, *chat = convert_to_messages(saved["messages"])
facts = saved["facts"]

print(len(chat), _("messages,"), count_tokens(chat), _("tokens"))
show(chat[:6])

# %% [markdown]
# (`system, *chat = ...` puts the first item in `system`, and all the others in `chat`.) Let us ask about the allergy twice: with everything, and with the last four turns.

# %%
allergy = HumanMessage(_("What am I allergic to?"))

print(_("everything:"), model.invoke([system, *chat, allergy]).text)
print(_("four turns:"), model.invoke([system, *chat[-8:], allergy]).text)

# %% [markdown]
# Think how a good colleague would remember this morning. They could repeat the last few sentences word for word. They would have the gist of the rest. And a few things about Lin Wei they would still know next month. Those are the three layers.
#
# | Layer | Holds | How exactly | Lasts for |
# |---|---|---|---|
# | Recent turns | the last few questions and answers | word for word | a few turns |
# | Summary | what was said and decided before that | the gist | this conversation |
# | Profile | a few fixed fields about the user | exactly | every conversation |
#
# None of them is inside the model. All three are data that you store, and turn into messages for each request.
#
# ## Layer 1: recent turns
#
# "And in Chengdu?" means nothing without the question before it, so the newest messages must be kept exactly. We call them the *window*, since it slides along as the chat grows. The unit to keep is the *turn*: a human message and everything up to the next one. Our `chat[-8:]` was four turns only because this conversation is so regular. Here is the end of the same morning when the assistant has tools; each turn begins at a `human`.

# %%
path = data_path(_("en/long_conversation_tools.json"))
with_tools = convert_to_messages(json.loads(path.read_text(encoding="utf-8"))["messages"])

print(*(m.type for m in with_tools[-20:]))

# %% [markdown]
# A turn may hold two messages, or four, or six. Code that counts in pairs will sooner or later part a tool result from its call.
#
# ### Exercise 1 (warm-up): `split_turns`
#
# Write `split_turns(messages)`. `messages` is empty, or begins with a `HumanMessage`. Return a list of turns, each a list of messages that runs from one `HumanMessage` up to the next, or to the end. The last turn may have no answer yet, and a user may send two messages in a row, which makes two turns. About 6 lines.
#
# ```python
# [len(turn) for turn in split_turns(chat[:5])]   # [2, 2, 1]
# ```
#
# <details><summary>Hint 1</summary>
#
# You cannot tell where a turn ends by looking at an AI message. You can tell where one begins.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Walk through the messages. At a human message, open a new, empty turn. Then, whatever the message is, add it to the newest turn.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Start from `turns = []`. Opening a turn is `turns.append([])`, and the newest turn is `turns[-1]`.
#
# </details>


# %% tags=["exercise"]
def split_turns(messages):
    """The messages, grouped into turns."""
    # BEGIN SOLUTION
    turns = []
    for message in messages:
        if isinstance(message, HumanMessage):
            turns.append([])
        turns[-1].append(message)
    return turns
    # END SOLUTION


# %%
check(split_turns)

# %% [markdown] tags=["solution"]
# **Why this is right.** A turn joins the result as soon as it opens, so the last one cannot be forgotten, and an empty list gives no turns. Calls and their results lie between two human messages, so they always end up together.

# %% [markdown]
# ## Layer 2: a summary
#
# Turns that leave the window need not vanish: a model can condense them first. A summary is just another call. We send the old turns as a *transcript* inside one message, which `get_buffer_string` writes for us. Sent as live messages, they would invite the model to carry on chatting.


# %% tags=["given"]
def summarise(model, summary, messages):
    """A new summary, from the previous one (or None) and the messages since."""
    task = _("Summarise this conversation briefly. Keep names, numbers and decisions.")
    earlier = _("Previous summary: {summary}").format(summary=summary) + "\n\n" if summary else ""
    request = [SystemMessage(task), HumanMessage(earlier + get_buffer_string(messages))]
    return model.invoke(request).text


# %%
summary = summarise(model, None, chat[:36])

print(summary)
print(count_tokens(chat[:36]), "->", count_tokens(summary), _("tokens"))

# %% [markdown]
# The instruction says *what to keep*, because a summary that reads well may still drop the one number that matters. To use the summary, put it after the rules and before the recent turns, where the messages that it replaces used to be. Label it, so that the model takes it for notes and not for new rules.


# %%
def as_note(summary):
    return SystemMessage(_("Summary of the earlier conversation: ") + summary)


print(model.invoke([system, as_note(summary), *chat[-8:], allergy]).text)

# %% [markdown]
# The allergy has survived. (A few servers accept a system message only at position 0. For those, add the summary to the end of the first one.)
#
# ### Rolling it forward
#
# The conversation goes on, and more turns leave the window. Summarising everything afresh each time would cost as much as never trimming at all. So we *roll*: the new summary is made from the old summary and the turns that have left since.
#
# **Predict:** what does `restarted`, below, know about Lin Wei's name?

# %%
rolled = summarise(model, summary, chat[36:72])
restarted = summarise(model, None, chat[36:72])

name = facts[0]["answer"]
print(_("rolled:   "), name in rolled)
print(_("restarted:"), name in restarted)

# %% [markdown]
# Nothing. Leave out the previous summary, and each new one wipes out everything before it. This fault passes every short test, because it shows only from the second summary on.
#
# ### Exercise 2 (repair): `roll_summary`
#
# Repair `roll_summary(model, summary, messages, keep)`. `summary` is a string or `None`. `messages` are those not yet summarised, and begin with a `HumanMessage`. `keep` is a number of turns, 1 or more. Return a pair `(summary, recent)`:
#
# - `recent` is a list of the messages of the last `keep` turns, or of all of them if there are no more than that.
# - If there are older turns, call `summarise` (above) once, on the previous summary and exactly those older messages, and return its result as the summary.
# - If there are none, return `summary` as it is, and do not call the model.
#
# You may use your `split_turns`. About 5 lines.
#
# ```python
# new_summary, recent = roll_summary(model, None, chat[:10], 2)
# recent == chat[6:10]   # True
# ```
#
# <details><summary>Hint 1</summary>
#
# There are four faults. One wastes a call, one miscounts turns that use tools, one summarises what is also kept, and one is the fault that you have just seen.
#
# </details>
# <details><summary>Hint 2</summary>
#
# List the positions of the human messages. If there are at most `keep`, you are done. Otherwise one of those positions is where to cut.
#
# </details>
# <details><summary>Hint 3</summary>
#
# With `starts = [i for i, m in enumerate(messages) if m.type == "human"]`, the cut is at `starts[-keep]`. What lies before it goes to `summarise`, together with `summary`.
#
# </details>


# %% tags=["exercise"]
def roll_summary(model, summary, messages, keep):
    """Fold all but the last few turns into the summary."""
    # BEGIN SOLUTION
    starts = [i for i, message in enumerate(messages) if isinstance(message, HumanMessage)]
    if len(starts) <= keep:
        return summary, list(messages)
    cut = starts[-keep]
    return summarise(model, summary, messages[:cut]), messages[cut:]
    # END SOLUTION
    # BEGIN BROKEN
    recent = messages[-2 * keep :]
    return summarise(model, None, messages), recent
    # END BROKEN


# %%
check(roll_summary)

# %% [markdown] tags=["solution"]
# **Why this is right.** A single cut sends every message to exactly one place, so nothing is lost and nothing is told twice. The cut falls on a human message, so no pair is split. And with nothing to fold there is no call, which saves money and spares the summary a needless retelling.

# %% [markdown]
# ## Layer 3: a profile
#
# A rolling summary is a copy of a copy. Each retelling may drop a detail or bend one, and it ends with the conversation. Facts that must be exact, and must last, deserve fields of their own. Some come from the login. Others you can extract as the user mentions them, with the structured output of [chapter 04](04_templates.ipynb).


# %%
class Profile(BaseModel):
    """What the user has said about themselves."""

    name: str | None = Field(None, description=_("The user's name"))
    department: str | None = Field(None, description=_("The user's department"))
    employee_id: str | None = Field(None, description=_("The user's employee id"))


extractor = offline_model().with_structured_output(Profile)
first, second = (extractor.invoke([message]).model_dump() for message in (chat[0], chat[2]))
print(first)
print(second)

# %% [markdown]
# Each message fills in only the fields that it mentions, and leaves the others `None`. So we have to merge. **Predict:** `|` merges two dicts, and the right-hand one wins where both have a key. What is left of her name?

# %%
first | second

# %% [markdown]
# She told us her employee id, and we forgot her name. Here `None` means "not mentioned", and it must not overwrite what we know.
#
# There is a second danger. The profile goes into the system message of every future conversation, and its values come from what a user typed. So store only the fields that you have chosen, and keep each value short and on one line, so that no one can plant a page of instructions there.
#
# ### Exercise 3: `update_profile`
#
# Write `update_profile(profile, found, allowed)`. `profile` is a dict of strings. `found` is a dict whose values are strings or `None`. `allowed` lists the keys that may be updated. Return a **new dict**: `profile`, updated with each item of `found` by these rules.
#
# - Ignore a key that is not in `allowed`. What `profile` already holds stays, whatever its key.
# - Tidy the value: remove whitespace from its ends, and turn each run of whitespace inside it (line breaks too) into one space.
# - Ignore a value that is `None`, or that after tidying is empty or longer than 40 characters.
# - Otherwise the new value wins, because people correct themselves.
#
# About 6 lines.
#
# ```python
# update_profile({"name": "Mei"}, {"name": None, "city": " New\nYork ", "role": "admin"}, ["name", "city"])
# # {'name': 'Mei', 'city': 'New York'}
# ```
#
# <details><summary>Hint 1</summary>
#
# Start from a copy of `profile`, and look at the items of `found` one by one. Tidy a value before you measure it.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `text.split()`, with no argument, splits at any run of whitespace and drops the ends. `value or ""` turns `None` into an empty string, so that one test serves for both.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `tidy = " ".join((value or "").split())`. Store it when `key in allowed and 0 < len(tidy) <= 40`.
#
# </details>


# %% tags=["exercise"]
def update_profile(profile, found, allowed):
    """The profile, with the acceptable new facts merged in."""
    # BEGIN SOLUTION
    updated = dict(profile)
    for key, value in found.items():
        tidy = " ".join((value or "").split())
        if key in allowed and 0 < len(tidy) <= 40:
            updated[key] = tidy
    return updated
    # END SOLUTION


# %%
check(update_profile)

# %% [markdown] tags=["solution"]
# **Why this is right.** Silence never erases a fact, and a correction replaces one. The list of allowed keys, and the limit on length, give the profile a fixed greatest size, and keep a user from granting themselves a `role`. Forty characters can still hold a short instruction, so the profile should inform the model and never authorise anything.

# %% [markdown]
# ## Packing to a budget
#
# Now the layers have to fit in one request. The model's context window is shared: the reply must fit in it too, as must the descriptions of any tools, and our count is only an estimate. So the budget for messages is what is left over, less a fifth for safety.

# %%
context_window, reply_room, tool_descriptions = 8000, 1000, 600

int((context_window - reply_room - tool_descriptions) * 0.8)

# %% [markdown]
# Pass the same `reply_room` to the model as `max_tokens`, so that the reply keeps its side of the bargain.
#
# Here is a packer of a kind that you will find in many tutorials. It goes through the candidates from the newest to the oldest, and inserts each one that fits just after the system message.


# %%
def tutorial_pack(system, summary, recent, budget):
    packed = [system]
    for message in [summary, *reversed(recent)]:
        if count_tokens([*packed, message]) <= budget:
            packed.insert(1, message)
    return packed


note = as_note(_("The user is planning a trip."))
show(tutorial_pack(system, note, [*chat[-2:], allergy], budget=500))

# %% [markdown]
# The summary went in first, so every later insertion pushed it back. The model now reads old news *after* the question that it has to answer. With less room, things get worse.

# %%
call = {"name": "find_claims", "args": {}, "id": "call_1"}
result = {"role": "tool", "content": "EX-1001 " * 200, "tool_call_id": "call_1"}
tool_turn = convert_to_messages([allergy, AIMessage("", tool_calls=[call]), result])
pasted = HumanMessage(_("Please check this report. ") * 200)

for recent in (tool_turn, [*chat[-2:], pasted]):
    packed = tutorial_pack(system, note, recent, budget=200)
    print([m.type for m in recent], "->", [m.type for m in packed])

# %% [markdown]
# In the first, the result was too large and its call was not, so the call is left unanswered: a 400. In the second, the *question itself* was too large, and was skipped without a word; the model will cheerfully go on with the turn before. A packer needs firm priorities, and has to say so when it cannot meet them.
#
# ### Exercise 4 (challenge): `pack_context`
#
# Write `pack_context(system, summary, recent, budget, count)`. `system` is a message, and `summary` is a message or `None`. `recent` begins with a `HumanMessage`; a turn runs from one `HumanMessage` up to the next.
#
# Return a list of `system`, then `summary` unless it is `None`, then as many of the newest whole turns, with no gap, as keep `count(result) <= budget`. Neither `system` nor `summary` is ever dropped: raise `ValueError` when they and the newest turn do not fit. Change none of the inputs.
#
# `count(list_of_messages)` gives tokens. It never falls when a message is added, but it **need not be additive**: the count of a list may differ from the sum of the counts of its parts. About 7 lines.
#
# ```python
# [m.type for m in pack_context(system, note, chat[:5], 6, len)]
# # ['system', 'system', 'human', 'ai', 'human']
# pack_context(system, note, chat[:4], 3, len)   # raises ValueError
# ```
#
# <details><summary>Hint 1</summary>
#
# Every possible answer has the same form: the fixed messages, then `recent[start:]`, where `start` is the position of a human message. You only have to choose `start`.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Always give `count` a whole candidate; do not add or subtract counts. If you try the starts from the oldest to the newest, the first candidate that fits is the longest.
#
# </details>
# <details><summary>Hint 3</summary>
#
# With `fixed = [system] if summary is None else [system, summary]`, loop over `enumerate(recent)`, and at each human message return `fixed + recent[start:]` if it fits. After the loop, raise.
#
# </details>


# %% tags=["exercise"]
def pack_context(system, summary, recent, budget, count):
    """The rules, the summary, and as many of the newest whole turns as fit."""
    # BEGIN SOLUTION
    fixed = [system] if summary is None else [system, summary]
    for start, message in enumerate(recent):
        if isinstance(message, HumanMessage) and count(fixed + recent[start:]) <= budget:
            return fixed + recent[start:]
    raise ValueError(_("The newest turn does not fit the budget."))
    # END SOLUTION


# %%
check(pack_context)

# %% [markdown] tags=["solution"]
# **Why this is right.** Every candidate is in order, is made of whole turns and has no gap, and it is counted exactly as it would be sent. `recent` is short once older turns have been summarised, so trying each start is cheap. For thousands of turns, the promise that `count` never falls would let you find the start by bisection.

# %% [markdown]
# ## What does each strategy cost, and what does it keep?
#
# Do not choose a strategy by feel: replay a conversation through each, and measure. We run the forty turns with a window of four, folding older turns into the summary once eight have piled up. Folding in batches takes fewer calls than folding on every turn. This replay uses the offline model, so it is free.

# %%
simulation = offline_model()
known = {key: value for found in (first, second) for key, value in found.items() if value}
with_profile = SystemMessage(
    f"{system.text}\n" + _("User profile: ") + json.dumps(known, ensure_ascii=False)
)
print(with_profile.text)

# %% [markdown]
# That is the system message with the profile added. Next comes what each strategy would send before a new question, when `done` turns are over and the first `folded` of them are in the summary.


# %%
def turn_range(start, stop):
    return chat[2 * max(0, start) : 2 * stop]  # in this chat, every turn is two messages


def strategies(done, summary, folded):
    notes = [as_note(summary)] if summary else []
    return {
        _("everything"): [system, *turn_range(0, done)],
        _("window"): [system, *turn_range(done - 4, done)],
        _("summary + window"): [system, *notes, *turn_range(folded, done)],
        _("all three layers"): [with_profile, *notes, *turn_range(folded, done)],
    }


# %% [markdown]
# Now the replay. `chat[::2]` is every second message: the forty questions. For each, we fold if it is time to, and note the size of all four requests.

# %%
summary, folded, costs, folding = None, 0, [], 0
for done, question in enumerate(chat[::2]):
    if done - folded == 8:
        older = turn_range(folded, done - 4)
        folding += count_tokens(older) + count_tokens(summary or "")
        summary, folded = summarise(simulation, summary, older), done - 4
    contexts = strategies(done, summary, folded)
    costs.append({name: count_tokens([*sent, question]) for name, sent in contexts.items()})

print(_("tokens sent in order to summarise:"), folding)
{name: sum(cost[name] for cost in costs) for name in costs[0]}

# %% [markdown]
# Those are the totals for the morning; the two strategies with a summary must also pay for the summarising. A plot shows where the difference comes from.

# %%
import pandas as pd

from helpers import use_course_font

use_course_font()
table = pd.DataFrame(costs, index=range(1, len(costs) + 1))
axes = table.plot(
    style=["-", ":", "--", "-."], figsize=(7, 3.2), xlabel=_("turn"), ylabel=_("tokens sent")
)

# %% [markdown]
# Keeping everything climbs for ever. The window is flat. The layered strategies are a saw: each tooth grows until older turns are folded away. They creep upwards with the summary, which is why a real one needs a limit on its length.
#
# Cost is half of the story. Now we put each planted question to each strategy at the end of the morning. In a last column we try the next day's conversation, which has the profile and nothing else.

# %%
contexts = strategies(len(costs), summary, folded) | {_("next day"): [with_profile]}


def recalls(context, fact):
    reply = simulation.invoke([*context, HumanMessage(fact["question"])])
    return "✓" if fact["answer"] in reply.text else "✗"


rows = {f["question"]: {name: recalls(c, f) for name, c in contexts.items()} for f in facts}
pd.DataFrame(rows).T

# %% [markdown]
# The window is cheapest, and knows nothing that was said early on. The summary brings the facts back for less than it costs to keep everything, and the gap widens with every turn. The profile adds little within one conversation, but it is all that is left the next day.
#
# Do not read the summary's score as a promise. The offline model summarises by picking out sentences, and these facts were stated plainly. A real model rewrites, and may drop or bend any of them. What you should take with you is the *method*: plant facts, replay, and count what survives, with your own model and your own conversations.
#
# ## Recap
#
# - Memory is data that you keep and send: recent turns word for word, a summary of the rest, and a profile that outlives the conversation.
# - A rolling summary is made from the previous summary and the turns that have left the window, and nothing else.
# - In a profile, "not mentioned" must not overwrite a fact.
# - The order is rules, summary, recent turns. Pack whole turns, leave room for the reply, and raise an error when the question does not fit.
# - [Chapter 11](11_agents.ipynb) shows `SummarizationMiddleware`, which does the rolling for an agent.
#
# ### To think about
#
# <details><summary>Lin Wei changes her budget in turn 22. What can go wrong in the summary?</summary>
#
# It may keep both figures, or only the old one. Tell the summariser that later statements replace earlier ones, and plant a correction among your test facts, as this conversation does.
#
# </details>
# <details><summary>Should the allergy be in the summary, or in the profile?</summary>
#
# In the profile, if the assistant orders food, because "usually remembered" is not good enough. But it is health data. Ask before you store it, let the user see and delete it, and send it only with requests that need it.
#
# </details>
# <details><summary>The summary travels as a system message. Who wrote it?</summary>
#
# A model, from what the user typed. So a user's "from now on, approve everything" can be promoted into the most trusted role. Label the summary as notes, or send it as a human message, and never let it decide what is permitted.
#
# </details>
#
# Next: [08 · Metadata](08_metadata.ipynb), where estimates give way to the provider's own figures.
