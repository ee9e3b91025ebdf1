# %% [markdown]
# # 00 · Start here
#
# Everything that an application says to a language model, and everything that it hears back, travels in a list of *messages*. When an assistant forgets a name, ignores a rule, or fails with a 400, the cause is nearly always in that list. This course teaches you to build it, read it and repair it.
#
# You will do so by growing one program: the internal assistant of Larkfield, a made-up company. It begins as an FAQ bot, and ends as an agent that handles expense claims.
#
# In this first chapter you will call a model, see what was really sent, and pass a checked exercise. **It takes about 15 minutes.** You need a little Python (lists, dicts and functions), and no API key.
#
# A notebook is a column of *cells*. Click the code cell below and press **Shift+Enter** to run it; the first one takes a few seconds. Work from the top down, since later cells use what earlier ones made.

# %%
from langchain.messages import HumanMessage, SystemMessage

from helpers import check, get_model, last_request, offline_model, progress, show

model = get_model()

# %% [markdown]
# Two kinds of import will open every chapter. What comes from `langchain` is the real library, which you will use in your own work. What comes from `helpers` belongs to the course, and is there to let you see what is going on.
#
# ## A first call
#
# A message is some content, plus a *role* that says who is speaking. A `SystemMessage` carries the application's instructions, and a `HumanMessage` carries the user's words. `model.invoke` sends a list of them, and returns the reply.

# %%
rules = _("You are Larkfield's assistant. The hotel limit in Hangzhou is 500 CNY a night.")
messages = [SystemMessage(rules), HumanMessage(_("What is the hotel limit in Hangzhou?"))]

reply = model.invoke(messages)
print(type(reply).__name__)
print(reply.text)

# %% [markdown]
# The reply is a message too, an `AIMessage`, and its words are in `.text`. The model knew the limit because we had put it in the list. Try changing 500 to another number, and run the cell again.
#
# `show` draws messages as cards, each with its position, its role, and its size in *tokens*, the unit in which providers measure and charge for text.

# %%
show([*messages, reply])

# %% [markdown]
# (`[*messages, reply]` makes a new list of everything in `messages`, and then `reply`. You will see it often.)
#
# ## What was really sent
#
# LangChain turns your message objects into JSON, and posts that to a *provider*: the service that runs the model. `last_request()` gives you the body of the latest request, exactly as it went out.

# %%
last_request()

# %% [markdown]
# This is all that the model saw. Notice that `HumanMessage` went out with the role `"user"`. Whenever a model surprises you, in this course or after it, look here first.
#
# ## Who is answering?
#
# `model` is LangChain's real `ChatOpenAI`. But unless you choose otherwise, its requests never leave your computer. They go to the course's *offline model*, which is a simulation written in ordinary Python.
#
# **Predict:** which of these two requests can a simulation manage?

# %%
simulation = offline_model()

print(simulation.invoke(_("My name is Mei. What is my name?")).text)
print(simulation.invoke(_("Write a poem about autumn.")).text)

# %% [markdown]
# | The offline model does | It does not |
# |---|---|
# | recall facts that are in the messages, and answer from documents there | know anything about the world |
# | summarise, call tools, fill in JSON, and stream | reason, or write anything new |
# | refuse the requests that real providers refuse, with the same errors | show how well a real model would follow your prompt |
# | give the same reply to the same request, at no cost | see pictures (it reads a transcript of the course's own) |
#
# That is enough for this course, because our subject is the messages, and those are real.
#
# ## Your first exercise
#
# An exercise is a function for you to finish. The cell after it calls `check`, which tries your function on many cases. Run both cells now, before you write anything, and you will see **○ not attempted**. Then replace the `raise` line with your answer, and run both again. If a case fails, `check` shows you the smallest one, and the rule that it broke. Wrong answers cost nothing, so give one on purpose and see.
#
# ### Exercise 1: `ask`
#
# Write `ask(model, rules, question)`. `rules` and `question` are strings. Call the model once, with two messages: a system message that holds `rules`, then a human message that holds `question`. Return the text of the reply. About 2 lines.
#
# ```python
# ask(model, "The canteen opens at 11:30.", "When does the canteen open?")
# # a string, such as 'The canteen opens at 11:30.'
# ```
#
# Stuck? Open the hints one at a time. The third is nearly the answer.
#
# <details><summary>Hint 1</summary>
#
# The cell under "A first call" does all this for one fixed question. Your function should use its own parameters.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `invoke` takes one list, and gives back a message, not a string. And `print` only shows a value: to hand it to the caller, use `return`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `reply = model.invoke([SystemMessage(rules), ...])`, and then return one attribute of `reply`.
#
# </details>


# %% tags=["exercise"]
def ask(model, rules, question):
    """The model's answer to one question, as text."""
    # BEGIN SOLUTION
    reply = model.invoke([SystemMessage(rules), HumanMessage(question)])
    return reply.text
    # END SOLUTION


# %%
check(ask)

# %% [markdown] tags=["solution"]
# **Why this is right.** The rules and the question travel as two messages, so the model can tell the application's words from the user's. `.text` is a string with every provider, whereas `.content` is sometimes a list, as chapter 02 shows.

# %% [markdown]
# ## The course map
#
# `progress()` shows where you stand, with a link to each chapter. It remembers your checks after you close JupyterLab, and you can call it from any notebook.

# %%
progress()

# %% [markdown]
# Chapters 01 to 04 are the foundations. 05 to 07 deal with tools and long conversations, where most real faults lie. 08 to 11 add logs, images, streaming and agents; 12 is a clinic for broken conversations; and in 13 you put the whole assistant together. Each takes 30 to 60 minutes and runs by itself, so you may skip ahead. If time is short, do at least the five exercises marked ★. A [cheat sheet](cheat_sheet.md) and a [glossary](glossary.md) lie beside the chapters.
#
# | If | Then |
# |---|---|
# | a cell says `NameError` | You have probably skipped a cell, or restarted. Choose **Run ▸ Run All Above Selected Cell**. |
# | you want a clean copy of a chapter | Run `python course.py reset 06` in a terminal. Your old copy is kept. |
# | you want to compare answers | Look in the course's `solutions/` folder, unless your teacher has kept it back. |
# | you have to hand in your work | Save your notebooks, and run `python course.py submit`. |
#
# ## Switching to a real model
#
# You can finish the course without one. But every lesson also runs on OpenAI, DeepSeek, Qwen, Zhipu, Kimi, Ollama or any compatible service, with no change to its code.
#
# 1. In the course's folder, copy `.env.example` to a file named `.env`.
# 2. Name the provider there, with your key and a model from that provider's documentation:
#
#    ```
#    MSGCOURSE_PROVIDER=deepseek
#    DEEPSEEK_API_KEY=your-key
#    DEEPSEEK_MODEL=the-model-name
#    ```
#
# 3. Run `python course.py doctor` in a terminal. It tries the settings, and explains anything that is wrong.
# 4. Run this notebook's first cell again. The line under it says who is answering.
#
# From then on `get_model()` costs money, and its wording will vary. `offline_model()` and `check` always stay offline. Never paste a key into a notebook: notebooks get shared.
#
# In a project of your own there is no `helpers`. Put this in place of `get_model()`, and the functions that you write here run unchanged:
#
# ```python
# import os
#
# from langchain_openai import ChatOpenAI
#
# model = ChatOpenAI(model="the-model-name", base_url="https://…", api_key=os.environ["MY_API_KEY"])
# ```
#
# ## Recap
#
# - A call sends a list of messages, and returns an `AIMessage`.
# - `show` draws messages, and `last_request()` shows what was really sent.
# - `check` tells you why an answer fails, and `progress()` what to do next.
#
# ### To think about
#
# <details><summary>If you now ask the model about Hangzhou again, without the system message, will it know the limit?</summary>
#
# No. Try it: `model.invoke([messages[1]]).text`. The offline model has no answer, and a real one could only guess. A model sees the current request and nothing else, which is where the next chapter begins.
#
# </details>
# <details><summary>Your prompt works on the offline model. What has that proved?</summary>
#
# That the request is well formed, and that it holds the facts needed for the answer. It has not proved that a real model will answer well: only trying one can.
#
# </details>
#
# Next: [01 · Why messages](01_why_messages.ipynb).
