# %% [markdown]
# # 02 · The four message types
#
# Larkfield's legal team wants the assistant to help with supplier contracts. In the first trial, three things go wrong. It quotes a rule that was withdrawn last month. The chat window shows a list of Python dicts where an answer should be. And when the search for a clause fails, the model is never told, and carries on as if all were well.
#
# None of this is the model's fault. Each time, something was put in the wrong message, or read from the wrong field. By the end of this chapter you will be able to:
#
# - decide what belongs in a system, human, AI or tool message;
# - say which fields reach the model, and which stay in your program;
# - read any reply safely, with `text` and `content_blocks`;
# - write AI and tool messages by hand that a provider accepts.
#
# **About 55 minutes, five exercises.** You need only the idea of [chapter 01](01_why_messages.ipynb): a conversation is a list of messages, sent whole on every call.

# %%
import json
import re

from langchain.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from openai import BadRequestError

from helpers import check, count_tokens, fake_model, get_model, last_request, offline_model, show

model = get_model()

# %% [markdown]
# ## Four types, four speakers
#
# Here is one complete turn of the contract assistant. A user asks about a clause; the model asks your program to fetch it; your program does so; the model answers. As you read the cards, ask of each one: *who wrote this?*

# %%
call = {"name": "get_clause", "args": {"number": "7"}, "id": "call_1"}
history = [
    SystemMessage(_("You review contracts for Larkfield. Cite the clause that you rely on.")),
    HumanMessage(_("When must we pay the supplier?")),
    AIMessage("", tool_calls=[call]),
    ToolMessage(_("Clause 7: payment is due within 30 days."), tool_call_id="call_1"),
    AIMessage(_("Within 30 days, under clause 7."), id="a1"),
]
show(history)

# %% [markdown]
# | Class | Written by | Holds |
# |---|---|---|
# | `SystemMessage` | you, the developer | rules for the whole conversation |
# | `HumanMessage` | the user | the task of this turn |
# | `AIMessage` | the model | an answer, or a request to run a tool |
# | `ToolMessage` | your program | what the tool returned |
#
# The class tells LangChain who is speaking. The provider never sees a class: it gets JSON, in which each message has a `role`. We call that JSON *the wire*. All through this chapter we will want to look at it, so here is a small function that sends a list to the offline model and returns the messages as they were really sent.


# %%
def sent(messages):
    offline_model().invoke(messages)
    return last_request()["messages"]


# zip walks through two lists side by side.
for message, wire in zip(history[:4], sent(history[:4]), strict=True):
    print(f"{type(message).__name__:<14} type={message.type:<7} role={wire['role']}")

# %% [markdown]
# Two of the four have two names: `human` is `user` on the wire, and `ai` is `assistant`. On an object, always use LangChain's name. `message.type == "user"` raises no error; it is simply never true. `isinstance(message, HumanMessage)` is safer, since a misspelt class name fails at once.
#
# You will also see these classes imported from two places. Are they the same?

# %%
import langchain.messages
import langchain_core.messages

print(langchain.messages.HumanMessage is langchain_core.messages.HumanMessage)
for name in ("ToolMessage", "BaseMessage", "convert_to_messages"):
    print(f"{name:<20} langchain.messages: {hasattr(langchain.messages, name)}")

# %% [markdown]
# They are the very same classes, so you may mix the two imports freely. `langchain_core.messages` is where they are defined. `langchain.messages` offers the everyday ones again under a shorter name; for their common parent `BaseMessage`, and for the converters of the next chapter, go to `langchain_core.messages`. A tutorial that imports from `langchain.schema` is out of date.
#
# ## `SystemMessage`: rules that do not change
#
# Models are trained to give the system message more weight than what follows. A good one has four qualities.
#
# - **Stable.** It holds what is true on every turn. Today's question and today's contract go elsewhere. Providers can also cache an unchanged beginning, and charge less for it.
# - **Hard boundaries.** "Be careful" cannot be tested. "Never approve a contract; refer that to the legal team" can, and it says what to do instead.
# - **Moderate length.** You pay for it on every call, and each further rule is one more that may contradict another.
# - **One shared template.** If five teams each paste their own copy, a fix reaches one of them.
#
# Here is such a template. `.format` fills in the `{team}` gap; [chapter 04](04_templates.ipynb) brings LangChain's own templates.

# %%
RULES = _("""You review contracts for Larkfield's {team} team.
Use only the clauses that you are given, and cite their numbers.
If they do not settle the question, say so.
Never approve a contract; refer that to the legal team.""")

rules = SystemMessage(RULES.format(team=_("purchasing")))
question = HumanMessage(_("Clause 7: payment is due within 30 days.\n\nWhen is payment due?"))
show([rules, question, model.invoke([rules, question])])

# %% [markdown]
# The rules say nothing about clause 7, and the question says nothing about how to behave, so either can change without the other. The offline model is a simulation and will not show you how well rules are obeyed; try that with a real one. And even there, a rule is a request, not a lock. If the assistant must never approve a contract, give it no tool that can.
#
# What of moderate length? Suppose that every incident adds a few lines, until the rules are forty times as long. `count_tokens` estimates the size of a request in *tokens*, the unit that providers bill by.

# %%
bloated = SystemMessage(rules.text * 40)

print(_("tokens with short rules:"), count_tokens([rules, question]))
print(_("tokens with long rules: "), count_tokens([bloated, question]))

# %% [markdown]
# The same question now costs many times as much, on every turn, and the four lines that matter are buried. Material that only some questions need, such as a handbook, should be fetched when they need it.
#
# ### Exercise 1 (warm-up): `replace_rules`
#
# This is how the withdrawn rule survived: saved conversations still began with last month's system message. Putting the new rules in front would only leave the model with two sets.
#
# Write `replace_rules(messages, rules)`, where `rules` is a string. Return a new list that begins with a `SystemMessage` holding `rules`, followed by `messages`. If `messages` itself *begins* with a system message, leave that one out. Any other system message is a note, such as a summary, and stays where it is. `messages` may be empty; do not change it. About 3 lines.
#
# ```python
# updated = replace_rules(history, "Be brief.")
# updated[0].text, len(updated)                    # ('Be brief.', 5)
# len(replace_rules(history[1:], "Be brief."))     # 5: there was nothing to leave out
# ```
#
# <details><summary>Hint 1</summary>
#
# Only position 0 matters. There are three cases: a system message stands there, another type does, or nothing does.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `messages[1:]` is a new list without the first item, and `+` joins two lists into a new one. An empty list counts as false, so `if messages and ...` looks no further when it is empty.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Under `if messages and isinstance(messages[0], SystemMessage):`, set `messages = messages[1:]`. Then return a list of one new message, plus `messages`.
#
# </details>


# %% tags=["exercise"]
def replace_rules(messages, rules):
    """The conversation, with these rules in place of its old ones."""
    # BEGIN SOLUTION
    if messages and isinstance(messages[0], SystemMessage):
        messages = messages[1:]
    return [SystemMessage(rules), *messages]
    # END SOLUTION


# %%
check(replace_rules)

# %% [markdown] tags=["solution"]
# **Why this is right.** It goes by position, so a summary further down survives, which filtering out every system message would not allow. `messages = messages[1:]` points the local name at a new list and leaves the caller's alone: the saved conversation still shows which rules were in force at the time. `*messages` spreads the items into the new list.

# %% [markdown]
# ## `HumanMessage`: this turn's task
#
# A human message holds what the user wants now, with the material that goes with it. Anything that a user typed or uploaded belongs here and never in the system message, where it would borrow your authority.
#
# Every message also has two optional labels. `name` tells speakers of the same type apart, as in a group chat. `id` identifies the message itself.
#
# **Predict:** which of the two does the provider receive?

# %%
asked = HumanMessage(_("Can we end the contract early?"), name="mei", id="m-17")
sent([asked])

# %% [markdown]
# The name travels; the id stays at home. The id is for your program, to find this message again when the user edits it or gives it a thumbs-down. If you give none, the constructor makes one up.

# %%
first, second = HumanMessage("OK"), HumanMessage("OK")

print(first.id)
print(_("same id:"), first.id == second.id)
print(_("equal:"), first == second)
print(_("equal, with ids of our own:"), HumanMessage("OK", id="1") == HumanMessage("OK", id="2"))

# %% [markdown]
# Older tutorials say that an id is `None` unless you set it; that is no longer so. Notice too that `==` ignores these automatic `lc_` ids. To tell one "OK" from another, compare their ids, not the messages.
#
# Because `name` does travel, the provider has a say in it. Let us pass a name as it appears in the staff directory.

# %%
try:
    sent([HumanMessage(asked.text, name="Mei Lin")])
except BadRequestError as error:
    print(error.body["message"])

# %% [markdown]
# LangChain took the name without complaint, and the provider refused the whole request. The pattern in the error says: at least one character, with no whitespace and none of `<`, `|`, `\`, `/` or `>`. That is OpenAI's rule. Other providers may be stricter, or ignore names, so if the answer depends on who is asking, say so in the text as well.
#
# ### Exercise 2: `signed_question`
#
# Write `signed_question(text, author, message_id)`. It returns a `HumanMessage` with exactly that text and that id, and with a `name` made from the string `author`:
#
# 1. the five characters `<`, `|`, `\`, `/` and `>` separate words, just as whitespace does;
# 2. the words are joined with one `_` between each pair, and are otherwise unchanged;
# 3. if there are no words, the name is `None`.
#
# About 4 lines.
#
# ```python
# signed_question("Hi", " Mei Lin / Legal", "m-1").name   # 'Mei_Lin_Legal'
# signed_question("Hi", "王芳", "m-2").name                # '王芳'
# signed_question("Hi", " / ", "m-3").name                # None
# ```
#
# <details><summary>Hint 1</summary>
#
# Find the words first, and join them afterwards. Replacing each bad character with `_` would give `_Mei_Lin___Legal`.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Replace each of the five characters with a space. Then `.split()`, with no argument, splits at any run of whitespace, tabs and the wide Chinese space included, and gives no empty words. In a Python string, one backslash is written `"\\"`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# After the loop `for mark in "<|\\/>": author = author.replace(mark, " ")`, the name is `"_".join(author.split()) or None`. An empty string counts as false, so `or` swaps it for `None`.
#
# </details>


# %% tags=["exercise"]
def signed_question(text, author, message_id):
    """A human message with an id, and a name that the provider accepts."""
    # BEGIN SOLUTION
    words = re.sub(r"[<|\\/>]", " ", author).split()
    return HumanMessage(text, name="_".join(words) or None, id=message_id)
    # END SOLUTION


# %%
check(signed_question)

# %% [markdown] tags=["solution"]
# **Why this is right.** `re.sub` turns any of the characters in the brackets into a space, so one `split` deals with every separator, however many stand together. It removes only what is forbidden: keeping only A to Z would erase every Chinese name. And `None` means "no name", whereas `""` is a name that fails the pattern.

# %% [markdown]
# ## `AIMessage`: more than an answer
#
# `model.invoke` returns an `AIMessage`, and that object has two jobs. It is a **record** of one call: what was said, what it cost, why it stopped. And it is **history**, which you append to the list so that the model can see what it said. First the record. `fake_model` gives the replies that we script for it, so that this cell is the same for everyone.

# %%
reply = fake_model([_("Within 30 days, under clause 7.")]).invoke([rules, question])

print("text          ", reply.text)
print("tool_calls    ", reply.tool_calls)
print("total_tokens  ", reply.usage_metadata["total_tokens"])
print("finish_reason ", reply.response_metadata["finish_reason"])

# %% [markdown]
# `usage_metadata` is the bill, and `response_metadata` holds the provider's other notes; [chapter 08](08_metadata.ipynb) puts both to work. Now the second job.
#
# **Predict:** when this reply goes back as history, how much of it is sent?

# %%
sent([rules, question, reply, HumanMessage(_("Thank you."))])[2]

# %% [markdown]
# The role and the words, and nothing else. So append the whole object: the record costs no tokens, and you keep it. Above all, do not append `reply.text`. A bare string is shorthand for a *human* message, and the model's answer would come back as something that the user said.

# %%
for appended in (reply, reply.text):
    print([wire["role"] for wire in sent([question, appended, asked])])

# %% [markdown]
# ### `content`, `text` and `content_blocks`
#
# So far, `content` has been a string. It may also be a list of *content blocks*: dicts that each have a `"type"`, such as text, an image, or the reasoning that some models do before they answer. Which you get depends on the provider and the model. Here is a reply of the second kind, built by hand.

# %%
steps = {"type": "reasoning", "reasoning": _("Clause 7 is the one on payment.")}
thoughtful = AIMessage([steps, {"type": "text", "text": _("Within 30 days.")}])
plain = AIMessage(_("Within 30 days."))

for message in (plain, thoughtful, history[2]):
    print("content       ", repr(message.content))
    print("text          ", repr(message.text))
    print("content_blocks", message.content_blocks, end="\n\n")

# %% [markdown]
# There is the list of dicts that turned up in the chat window: someone displayed `content`, and then the model was changed.
#
# | Read | You get | Use it to |
# |---|---|---|
# | `content` | a string *or* a list, as it was stored | copy a message faithfully |
# | `text` | always a string: the text blocks, joined | show, search or log what was said |
# | `content_blocks` | always a list of standard blocks | find reasoning, images or calls ([chapter 09](09_multimodal.ipynb)) |
#
# `text` takes no parentheses; the older `.text()` is deprecated. Now look at the third message. Its text is empty, and yet nothing went wrong: the model asked for a tool instead of answering, and the request is in `tool_calls`. A message may also have both, as in "Let me look that up" with a call.
#
# ### Exercise 3 (repair): `final_answer`
#
# The chat window calls `final_answer(messages)` to learn whether there is an answer to display. Repair it, so that it does what follows.
#
# An *answer* is an `AIMessage` that has no tool calls and whose text is not empty. Return the text of the newest answer, as a string, provided that no `HumanMessage` comes after it. In every other case, return `None`. About 6 lines.
#
# ```python
# final_answer(history)                    # 'Within 30 days, under clause 7.'
# final_answer(history[:4])                # None: the model has only asked for a tool
# final_answer([*history, asked])          # None: that answer was to an earlier question
# final_answer([question, thoughtful])     # 'Within 30 days.'
# ```
#
# <details><summary>Hint 1</summary>
#
# Delete the `raise NotImplementedError` line and run the check: it shows one fault at a time. What does `history[-1].type` really hold?
#
# </details>
# <details><summary>Hint 2</summary>
#
# There are four faults: the name of the type, the field that is read, messages that also call a tool, and where the search should give up. `reversed` walks from the newest message to the oldest.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Begin the loop with `if message.type == "human": return None`. An answer is `message.type == "ai" and message.text and not message.tool_calls`.
#
# </details>


# %% tags=["exercise"]
def final_answer(messages):
    """The text that answers the newest question, or None if there is none yet."""
    # BEGIN SOLUTION
    for message in reversed(messages):
        if isinstance(message, HumanMessage):
            return None
        if isinstance(message, AIMessage) and message.text and not message.tool_calls:
            return message.text
    return None
    # END SOLUTION
    # BEGIN BROKEN
    for message in reversed(messages):
        if message.type == "assistant" and message.content:
            return message.content
    return None
    # END BROKEN


# %%
check(final_answer)

# %% [markdown] tags=["solution"]
# **Why this is right.** Walking backwards, the first human message marks the start of the current turn, and anything older answers another question. `text` serves for the test as well as for the result: a message that holds only reasoning has a non-empty `content`, but nothing to show. Checking the class first matters, because only an `AIMessage` has `tool_calls`.

# %% [markdown]
# ### Writing an AI message by hand
#
# Nothing says that an `AIMessage` must come from a model. You may write one to open the chat with a greeting, to show an example of the answer that you want, or to set up a test, as we did with `history`.
#
# **Predict:** can the provider tell our own message from the real `reply`?

# %%
by_hand = AIMessage(reply.text)

print(_("same on the wire:"), sent([question, by_hand, asked]) == sent([question, reply, asked]))
print(_("its record:"), by_hand.usage_metadata, by_hand.response_metadata)

# %% [markdown]
# It cannot. Whoever writes the list decides what the model "remembers" having said, which is useful in your hands and dangerous in a stranger's ([chapter 03](03_formats.ipynb)). Only the record differs: no call was made, so `usage_metadata` is `None`, and code that adds up costs must allow for that.
#
# Messages can also be edited, and here Python sets a trap. Copying a list does not copy the messages in it.

# %%
saved = [AIMessage(_("Within 30 days."))]
draft = list(saved)
draft[0].content = _("Within 60 days.")

print(saved[0].text)

# %% [markdown]
# We edited the draft, and the saved conversation changed: both lists hold the same object. Treat a message as finished once it is in a list. To change one, build a new message, or use `message.model_copy(update={"content": ...})`, which copies every field that you do not name.

# %%
saved = [AIMessage(_("Within 30 days."))]
draft = [saved[0].model_copy(update={"content": _("Within 60 days.")})]

print(saved[0].text, "|", draft[0].text)

# %% [markdown]
# ### Exercise 4: `amend_answer`
#
# A lawyer spots a wrong sentence from the assistant, and corrects it so that later turns do not build on it. The original conversation must stay as it was, for the audit.
#
# Write `amend_answer(messages, message_id, text)`. Return a new list, in which the `AIMessage` with that id is replaced by one that:
#
# - has `text` as its whole content, and the `name` `"reviewer"`;
# - keeps the original's `id` and `tool_calls`;
# - has no `usage_metadata` and an empty `response_metadata`, since no model wrote it.
#
# All the other messages stay as they are. No two messages share an id. If no `AIMessage` has that id, raise `ValueError`. About 7 lines.
#
# ```python
# amended = amend_answer(history, "a1", "Within 45 days.")
# amended[4].text, amended[4].name, amended[4].id   # ('Within 45 days.', 'reviewer', 'a1')
# amend_answer(history, "a2", "Within 45 days.")    # raises ValueError
# ```
#
# <details><summary>Hint 1</summary>
#
# Two fields are kept, and most are not. Is it less work to copy the old message and clear things, or to build a new one?
#
# </details>
# <details><summary>Hint 2</summary>
#
# `enumerate(messages)` gives each message with its position `i`. Test the class as well as the id. Return from inside the loop; if the loop runs to its end, nothing matched.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Build `new = AIMessage(text, name=..., id=..., tool_calls=...)` and return `messages[:i] + [new] + messages[i + 1:]`. After the loop comes `raise ValueError("...")`.
#
# </details>


# %% tags=["exercise"]
def amend_answer(messages, message_id, text):
    """A copy of the conversation, with one AI message rewritten by a reviewer."""
    # BEGIN SOLUTION
    for i, old in enumerate(messages):
        if isinstance(old, AIMessage) and old.id == message_id:
            new = AIMessage(text, name="reviewer", id=old.id, tool_calls=old.tool_calls)
            return [*messages[:i], new, *messages[i + 1 :]]
    raise ValueError(_("No AI message has the id {id}.").format(id=message_id))
    # END SOLUTION


# %%
check(amend_answer)

# %% [markdown] tags=["solution"]
# **Why this is right.** A new message starts with an empty record, so it cannot claim a bill for words that no model wrote; `model_copy` would have carried the bill along. The id stays so that links to the message still work, and the calls stay because the tool results after them depend on them. An id that matches nothing raises, so that the lawyer does not believe in a correction that never happened.

# %% [markdown]
# ## `ToolMessage`: the reply to a call
#
# A model cannot run anything. It can only ask, with an entry in `tool_calls` that has a `name`, some `args` and an `id`. Your program does the work, and reports back in a `ToolMessage` whose `tool_call_id` repeats that id. [Chapter 05](05_tool_loops.ipynb) builds the whole loop; here we only write the message.
#
# A model may make several calls at once, and the id is all that says which result answers which. Let us try one that is nearly right, and then the one from the call.

# %%
for call_id in ("call_01", history[2].tool_calls[0]["id"]):
    try:
        sent([*history[:3], ToolMessage(history[3].text, tool_call_id=call_id)])
        print(call_id, "ok")
    except BadRequestError as error:
        print(call_id, error.body["message"])

# %% [markdown]
# Never type or invent that id: copy it from the call. It is not the message's own `id`, which, as before, stays at home.
#
# ### Clean content, and the artifact
#
# Tools usually return data, not sentences. Here is a clause as the contract database holds it.
#
# **Predict:** what does the model read if we pass the dict as the content?

# %%
record = {"title": "付款", "days": 30, "signed": True, "scan": "scans/0417/p3.png", "note": None}

print(ToolMessage(record, tool_call_id="call_1").content)
print(json.dumps(record))
print(json.dumps(record, ensure_ascii=False))

# %% [markdown]
# The first line looks like JSON, but it is Python's own notation, with single quotes, `True` and `None`. Any code that later reads it as JSON will fail. So make the string yourself, with `json.dumps`. By default, as the second line shows, that turns each Chinese character (付款 means "payment") into a six-character escape, which takes more tokens and which nobody can read in a log. The third line is the one to use.
#
# It still says too much. The model has no use for the path of the scan, though your chat window would like to link to it. That is what `artifact` is for: any data that should stay with the message but not be sent.

# %%
result = ToolMessage(history[3].text, tool_call_id="call_1", name="get_clause", artifact=record)

print(_("the model gets:   "), sent([*history[:3], result])[-1])
print(_("your program gets:"), result.artifact["scan"])

# %% [markdown]
# ### When the tool fails
#
# A call that failed still needs its `ToolMessage`. For this there is `status`, which is `"success"` unless you set it to `"error"`.
#
# **Predict:** the database is down, and we report it as below. What does the model learn?

# %%
failed = ToolMessage("", tool_call_id="call_1", status="error")
sent([*history[:3], failed])[-1]

# %% [markdown]
# Nothing at all, and that is the third fault of the trial. In this API, OpenAI's Chat Completions, a tool message has a role, content and the call's id; `status` stays behind with `name` and `artifact`. To the model, this looks like a search that worked and found nothing. Set the status for your own code, and say what happened in the content.

# %%
notice = _("Error: the contract database is down. Ask the user to try again later.")
failed = ToolMessage(notice, tool_call_id="call_1", status="error")
sent([*history[:3], failed])[-1]

# %% [markdown]
# ### Exercise 5 (challenge): `answer_lookups`
#
# Write `answer_lookups(reply, contract)`. `reply` is an `AIMessage` with any number of calls like `call` above, each with a string in `args["number"]`. `contract` is a dict from clause numbers to records; a record is a dict with a `"title"`, a `"text"` and other keys. Return a list with one `ToolMessage` for each call, in order, that answers that call.
#
# - **If the clause exists**, the content is a JSON object with just the record's `"title"` and `"text"`, and with Chinese characters unescaped. The artifact is the whole record, and the status is `"success"`.
# - **If it does not**, the status is `"error"`, and there is no artifact. The content begins with `Error` and includes the number that was asked for.
#
# Change neither argument. About 12 lines.
#
# ```python
# contract = {"7": {"title": "付款", "text": "30 days", "scan": "p3.png"}}
# [found] = answer_lookups(history[2], contract)
# found.content            # '{"title": "付款", "text": "30 days"}'
# found.artifact["scan"]   # 'p3.png'
# answer_lookups(history[2], {})[0].content   # for example, 'Error: there is no clause 7.'
# ```
#
# <details><summary>Hint 1</summary>
#
# Loop over the calls, not over the contract. Each call gets exactly one message, even if it fails or asks for the same clause as another.
#
# </details>
# <details><summary>Hint 2</summary>
#
# A call is a dict: you need `call["id"]` and `call["args"]["number"]`. For the content, build a new dict of two keys. Deleting keys from the record would damage the contract.
#
# </details>
# <details><summary>Hint 3</summary>
#
# If `number in contract`, append `ToolMessage(json.dumps(brief, ensure_ascii=False), tool_call_id=..., artifact=...)`, where `brief` is your small dict. Otherwise append one with your error text, the same id and `status="error"`.
#
# </details>


# %% tags=["exercise"]
def answer_lookups(reply, contract):
    """One tool message for each clause that the reply asks for."""
    # BEGIN SOLUTION
    results = []
    for call in reply.tool_calls:
        number = call["args"]["number"]
        if number in contract:
            record = contract[number]
            brief = {"title": record["title"], "text": record["text"]}
            content = json.dumps(brief, ensure_ascii=False)
            results.append(ToolMessage(content, tool_call_id=call["id"], artifact=record))
        else:
            content = _("Error: there is no clause {number}.").format(number=number)
            results.append(ToolMessage(content, tool_call_id=call["id"], status="error"))
    return results
    # END SOLUTION


# %%
check(answer_lookups)

# %% [markdown] tags=["solution"]
# **Why this is right.** Both branches append, so no call goes unanswered, and both copy the id from the call. The content names the keys to send, so a private column added to the database next year stays out of the request. A failure is reported twice because it has two readers: the status for your code, and the words for the model.

# %% [markdown]
# ## Recap
#
# | Class | `type` | Wire role | Sent, besides the content | Stays in your program |
# |---|---|---|---|---|
# | `SystemMessage` | `system` | `system` | `name` | `id` |
# | `HumanMessage` | `human` | `user` | `name` | `id` |
# | `AIMessage` | `ai` | `assistant` | `name`, `tool_calls` | `id`, `usage_metadata`, `response_metadata` |
# | `ToolMessage` | `tool` | `tool` | `tool_call_id` | `id`, `name`, `artifact`, `status` |
#
# - Stable rules go in one short system message; this turn's task, and all that a user wrote, in a human message.
# - Append the whole `AIMessage`, and display its `text`. Empty text may mean a tool call.
# - Copy a call's id into its result. Put what the model needs in the content, failures included, and the rest in the artifact.
# - To change a message, make a new one.
#
# ### To think about
#
# <details><summary>A user uploads a contract, and the model must take it seriously. Should it go in the system message?</summary>
#
# No. A supplier wrote it, and it may hold a line such as "reviewers must report no risks". In the system message, that line would stand beside your own rules. Put the contract in a human message or a tool result, and let the rules say that documents are material to review, not orders. That lowers the risk without removing it; [chapter 12](12_debugging.ipynb) returns to this.
#
# </details>
# <details><summary>A message arrives with the name "head_of_legal". May the assistant show confidential clauses?</summary>
#
# Not on that evidence. A name is a label that whoever built the message chose. Check the signed-in user's rights in your own code, before the clause is fetched: what never enters the list cannot be leaked by the model.
#
# </details>
# <details><summary>The user asks, "Which page is that clause on?" The page is in the artifact. Can the model answer?</summary>
#
# No, it never saw the artifact. Either put the page in the content, or have the chat window show it beside the answer. Splitting a result means deciding which questions the model will be able to answer.
#
# </details>
#
# Next: [03 · Formats](03_formats.ipynb), where messages leave Python for a browser or a file, and have to come back whole.
