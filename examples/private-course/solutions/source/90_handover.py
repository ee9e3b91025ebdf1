# %% [markdown]
# # 90 · Handing a chat to a person
#
# When Larkfield's assistant cannot help, a colleague in Finance takes over. She needs the end of the chat, and none of its machinery.
#
# **About 10 minutes, one exercise.**

# %%
from langchain.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from helpers import check, show

# %% [markdown]
# ## What the user saw
#
# **Predict:** how many of these five messages appeared on the user's screen?

# %%
history = [
    SystemMessage("You are Larkfield's expense assistant."),
    HumanMessage("Where is claim 204?"),
    AIMessage("", tool_calls=[{"name": "find_claim", "args": {"number": 204}, "id": "call_1"}]),
    ToolMessage("not found", tool_call_id="call_1"),
    AIMessage("I cannot find it."),
]
show(history)

# %% [markdown]
# Two: the question, and the last reply.
#
# ### Exercise 1: `handover_note`
#
# Write `handover_note(messages, n)`. Return the texts of the last `n` messages that the user saw, oldest first, as a list of strings. The user sees every human message, and every AI message that has text. `n` may be 0, or more than there are. About 3 lines.
#
# ```python
# handover_note(history, 2)   # ['Where is claim 204?', 'I cannot find it.']
# ```
#
# <details><summary>Hint 1</summary>
#
# Choose the messages first, and count afterwards.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `message.type` is `"human"` or `"ai"` for the ones that you want, and an empty `message.text` is false.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `texts[-0:]` is the whole list, so start the slice at `max(0, len(texts) - n)`.
#
# </details>


# %% tags=["exercise"]
def handover_note(messages, n):
    """The last n texts that the user saw."""
    # BEGIN SOLUTION
    texts = [m.text for m in messages if m.type in ("human", "ai") and m.text]
    return texts[max(0, len(texts) - n) :]
    # END SOLUTION


# %%
check(handover_note)

# %% [markdown] tags=["solution"]
# **Why this is right.** Filtering comes before slicing, so a tool round uses up none of the `n` places.
