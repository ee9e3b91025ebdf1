# %% [markdown]
# # 04 · Prompt templates
#
# Larkfield wants an assistant that answers questions from the staff FAQ. The first draft builds its messages with f-strings, in three different files. Soon the three prompts have drifted apart, one of them forgets the history, and the code that reads the replies breaks whenever the model rewords a sentence.
#
# Most of a request is the same every time. A *template* states that part once, and names the gaps. By the end of this chapter you will be able to:
#
# - turn a template, a model and a parser into one chain;
# - put policies, examples and history into a prompt, with no brace going astray;
# - build an FAQ assistant that follows a conversation, and chat with it;
# - get a checked Python object back in place of prose.
#
# **About 60 minutes, five exercises.** You need the message types of [chapter 02](02_message_types.ipynb).

# %%
import json
from typing import Literal

from langchain.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.exceptions import ModelRefusalError
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import (
    ChatPromptTemplate,
    FewShotChatMessagePromptTemplate,
    MessagesPlaceholder,
)
from openai import LengthFinishReasonError
from pydantic import BaseModel, Field, ValidationError

from helpers import (
    check,
    data_path,
    diagnose,
    fake_model,
    get_model,
    last_request,
    offline_model,
    show,
)

model = get_model()

# %% [markdown]
# ## A list of messages, with gaps
#
# A `ChatPromptTemplate` takes a list of `(role, text)` pairs. A name in braces is a *variable*: a gap to be filled later. There is no `f` before these strings, so Python leaves the braces alone. (You will also see `ChatPromptTemplate.from_messages([...])`, which does the same.)

# %%
rules = _("You are Larkfield's assistant. Answer from this policy:\n{policy}")
prompt = ChatPromptTemplate([("system", rules), ("human", "{question}")])

prompt.input_variables

# %% [markdown]
# The template knows what it needs. `invoke` takes a dict with those keys and fills the gaps. No model is called, so you can look at a prompt, or test it, for nothing.

# %%
values = {
    "policy": _("The hotel limit in Beijing is 600 CNY per night."),
    "question": _("What is the hotel limit in Beijing?"),
}
show(prompt.invoke(values).to_messages())

# %% [markdown]
# `invoke` returns a *prompt value*, a thin wrapper that any model accepts, and `to_messages()` unwraps it. Inside are the ordinary messages of chapter 02. The provider never learns that there was a template.
#
# **Predict:** one call below leaves the policy out, and the other passes `None` for it, as a failed lookup might. Which is refused?

# %%
try:
    prompt.invoke({"question": "?"})
except KeyError as error:
    print(error.args[0].split(".")[0])

print(prompt.invoke({"policy": None, "question": "?"}).to_messages()[0].text)

# %% [markdown]
# A template checks that each name is *present*, and nothing more. Any value is turned into text, so the model has just been told that the policy is "None". Check your values before you fill them in.
#
# ## Chains: `prompt | model`
#
# The template's output is the model's input. The `|` operator joins such steps into a *chain*, which passes each result on to the next step. A chain has an `invoke` of its own: it takes what its first step takes, and returns what its last step returns.

# %%
reply = (prompt | model).invoke(values)  # the same as model.invoke(prompt.invoke(values))

print(type(reply).__name__, reply.text)

# %% [markdown]
# When you only want the words, add a third step. `StrOutputParser()`, with its parentheses, takes an `AIMessage` and returns its text.

# %%
chain = prompt | model | StrOutputParser()
answer = chain.invoke(values)

print(isinstance(answer, str), answer)

# %% [markdown]
# That is convenient, and it throws the rest of the message away: its id, its token usage, any tool calls. So use the parser for one-off jobs, and leave it out when the reply is to join a history.
#
# One more method looks as if it would do. **Predict:** how many messages does the provider receive here?

# %%
model.invoke(prompt.format(**values))

last_request()["messages"]

# %% [markdown]
# One. `format` flattens the prompt into a single string, and a string is shorthand for a human message. Your rules now carry no more weight than anything else that a user types. Use `invoke`, or `format_messages`. (The `**` passes a dict's items as named arguments.)
#
# ### Exercise 1 (warm-up): `rewrite_chain`
#
# The help desk wants its replies reworded before they go out. Write `rewrite_chain(model)`. It calls nothing yet: it returns a chain. Invoked with the keys `tone` and `draft`, that chain returns the model's reply as a string, after sending two messages:
#
# 1. a system message, in your own words, that holds the tone and not the draft;
# 2. a human message that is exactly `<draft>`, the draft and `</draft>`, with nothing between them. The tags show the model where the material begins and ends.
#
# About 4 lines.
#
# ```python
# rewriter = rewrite_chain(fake_model(["Could you attach the receipt?"]))
# rewriter.invoke({"tone": "polite", "draft": "No receipt."})
# # 'Could you attach the receipt?'
# last_request()["messages"][1]["content"]
# # '<draft>No receipt.</draft>'
# ```
#
# <details><summary>Hint 1</summary>
#
# Your function never sees a tone or a draft. It leaves a gap for each, to be filled when someone invokes the chain.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Build a template of two pairs. Fixed text, such as the tags, can stand on either side of a gap. Then join three steps with `|`.
#
# </details>
# <details><summary>Hint 3</summary>
#
# The second pair is `("human", "<draft>{draft}</draft>")`, and the function ends with `return template | model | ...`.
#
# </details>


# %% tags=["exercise"]
def rewrite_chain(model):
    """A chain from a tone and a draft to the reworded text."""
    # BEGIN SOLUTION
    task = _("Reword the text between the draft tags. Keep its facts. Tone: {tone}")
    template = ChatPromptTemplate([("system", task), ("human", "<draft>{draft}</draft>")])
    return template | model | StrOutputParser()
    # END SOLUTION


# %%
check(rewrite_chain)

# %% [markdown] tags=["solution"]
# **Why this is right.** The instruction is yours, so it goes in the system message; the draft is material, so it goes in the human one. The chain is built once and serves every draft. Because the model is a parameter, a test can hand in a scripted one, as the check just did.

# %% [markdown]
# ## Braces and partials
#
# Sooner or later a prompt has to show some JSON, and JSON is full of braces. **Predict:** which variables does the first template think it has?

# %%
single = ChatPromptTemplate([("system", 'JSON: {"topic": "travel"}')])
double = ChatPromptTemplate([("system", 'JSON: {{"topic": "travel"}}')])

print(single.input_variables)
print(double.input_variables, double.invoke({}).to_messages()[0].text)

# %% [markdown]
# It has a variable called `"topic"`, quotes and all, and would raise a `KeyError` on its first use. In template text, a literal brace must be **doubled**.
#
# You can double the braces in text that you write. The real danger is text that you did not write. Here a user's question is pasted into the template itself, with an f-string, and then passed properly, as a value.

# %%
typed = _("Why does the form say {policy}?")
pasted = ChatPromptTemplate([("human", f"Q: {typed}")])
passed = ChatPromptTemplate([("human", "Q: {question}")])

for template in (pasted, passed):
    print(template.invoke({**values, "question": typed}).to_messages()[0].text)

# %% [markdown]
# In the first line, the user's braces became a gap, and pulled in a value that was never meant for it. With any other name between them, the call would have crashed. In the second line they are only characters, because **values are never read as templates**. So keep template text fixed, and let everything else arrive as a value.
#
# The opposite mistake is quieter. A template's list may also hold finished message objects, and it passes those through untouched.

# %%
finished = ChatPromptTemplate([SystemMessage("{policy}"), HumanMessage("{question}")])

print(finished.input_variables, [m.text for m in finished.invoke(values).to_messages()])

# %% [markdown]
# No variables, no error, and the model is asked "{question}". A pair has gaps; a message object has none.
#
# ### Filling some gaps early
#
# The policy is known when the program starts, and the question only when someone asks it. `partial` fills some variables now, and returns a new template that needs the rest. The original is unchanged.

# %%
travel_prompt = prompt.partial(policy=values["policy"])

print(prompt.input_variables)
print(travel_prompt.input_variables)

# %% [markdown]
# A partial may also be a function with no arguments, which is called afresh on every use. That suits today's date (with `from datetime import date`): `partial(today=date.today)` stays right, whereas `date.today()` would freeze the day on which the server started.
#
# **Predict:** what happens if a caller supplies `policy` all the same?

# %%
posted = {"question": "?", "policy": _("There is no limit.")}

print(travel_prompt.invoke(posted).to_messages()[0].text)

# %% [markdown]
# The caller wins. A partial is a default and not a lock, so never hand a browser's whole JSON to `invoke`. Pick out the keys that you expect.
#
# ### Exercise 2 (repair): `policy_prompt`
#
# Each department writes its own policy, and some policies contain braces. Repair `policy_prompt(policy)`. It returns a `ChatPromptTemplate` that needs only `question`, and gives two messages:
#
# 1. a system message that contains the policy, character for character, and the reply format `{"answer": "..."}`, with single braces;
# 2. a human message that is exactly the question.
#
# ```python
# template = policy_prompt("Name the file {date}.pdf")
# system, human = template.invoke({"question": "Which name?"}).to_messages()
# "Name the file {date}.pdf" in system.text   # True
# '{"answer": "..."}' in system.text          # True
# human.text                                  # 'Which name?'
# ```
#
# <details><summary>Hint 1</summary>
#
# Delete the `raise NotImplementedError` line and run the check: it shows one fault at a time. There are three, and you have just seen each of them.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Which text is read as a template, but should not be? And which is not, but should be? The policy has to arrive as a value, though the caller passes only the question.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Put a `{policy}` gap in the rules, double the braces of the format, make the question a pair, and end with `.partial(policy=policy)`.
#
# </details>


# %% tags=["exercise"]
def policy_prompt(policy):
    """A template for questions about one policy."""
    # BEGIN SOLUTION
    rules = _("Answer from this policy:") + '\n{policy}\nJSON: {{"answer": "..."}}'
    template = ChatPromptTemplate([("system", rules), ("human", "{question}")])
    return template.partial(policy=policy)
    # END SOLUTION
    # BEGIN BROKEN
    rules = _("Answer from this policy:") + "\n" + policy + '\nJSON: {"answer": "..."}'
    return ChatPromptTemplate([("system", rules), HumanMessage("{question}")])
    # END BROKEN


# %%
check(policy_prompt)

# %% [markdown] tags=["solution"]
# **Why this is right.** The template text is now fixed, so no policy can break it. Our own braces are doubled, and the policy's need no care, since it arrives as a value. Wrapping the original `rules` in a `SystemMessage` is right too, and here it is even shorter: a finished message is never read as a template.

# %% [markdown]
# ## Teaching by example
#
# Some things are easier to show than to describe. To route questions to the right team, we want a one-word reply and no pleasantries. A *few-shot* prompt gets that by opening with a few made-up turns in which the model has already answered in just that way.
#
# `FewShotChatMessagePromptTemplate` takes a list of dicts, and a small template that it fills once for each.

# %%
examples = [
    {"text": _("Can I book a hotel?"), "topic": "travel"},
    {"text": _("I forgot my password."), "topic": "it"},
    {"text": _("How much leave do I have?"), "topic": "leave"},
]
one_example = ChatPromptTemplate([("human", "{text}"), ("ai", "{topic}")])
shots = FewShotChatMessagePromptTemplate(examples=examples, example_prompt=one_example)

# %% [markdown]
# The result takes one place in a larger template, between the rules and the real question.

# %%
router = ChatPromptTemplate([("system", _("Name the topic.")), shots, ("human", "{question}")])
request = router.invoke({"question": _("My password has expired.")}).to_messages()

show([*request, model.invoke(request)])

# %% [markdown]
# Nothing marks the examples as examples: to the model they are earlier turns, and the last card is its reply. They are also sent, and paid for, on every call. So choose a few good ones, and cover every label, since a model tends to favour the answers that it has seen most.
#
# ### Exercise 3: `routing_prompt`
#
# The help desk has hundreds of sorted tickets, most of them about travel. Write `routing_prompt(tickets, per_topic)`. Each ticket is a dict with a `text` and a `topic`, and its text may hold anything, braces included. Return a `ChatPromptTemplate` that needs only `question`, and gives, in order:
#
# 1. a system message, in your own words, that names every topic found in `tickets`;
# 2. the first `per_topic` tickets of each topic (all of them, if it has fewer), in the order of `tickets`: each a human message with the text, then an AI message with the topic;
# 3. the question, as a human message.
#
# `per_topic` may be 0. About 12 lines.
#
# ```python
# tickets = [
#     {"text": "Taxi?", "topic": "travel"},
#     {"text": "Hotel?", "topic": "travel"},
#     {"text": "Error {401}", "topic": "it"},
# ]
# request = routing_prompt(tickets, 1).invoke({"question": "VPN?"}).to_messages()
# [m.text for m in request[1:]]
# # ['Taxi?', 'travel', 'Error {401}', 'it', 'VPN?']
# ```
#
# <details><summary>Hint 1</summary>
#
# First choose the tickets, with plain Python. Then build the template. A ticket's text must never become template text.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Walk through the tickets once, with a dict that counts how often you have met each topic. Keep a ticket while its count is within `per_topic`. At the end, the dict's keys are all the topics.
#
# </details>
# <details><summary>Hint 3</summary>
#
# In the loop, `met[topic] = met.get(topic, 0) + 1`. Give the chosen tickets to `FewShotChatMessagePromptTemplate`, and fill a `{topics}` gap in the system message with `.partial(topics=", ".join(met))`.
#
# </details>


# %% tags=["exercise"]
def routing_prompt(tickets, per_topic):
    """A few-shot template with a fair share of examples for each topic."""
    # BEGIN SOLUTION
    met, chosen = {}, []
    for ticket in tickets:
        topic = ticket["topic"]
        met[topic] = met.get(topic, 0) + 1
        if met[topic] <= per_topic:
            chosen.append(ticket)
    pair = ChatPromptTemplate([("human", "{text}"), ("ai", "{topic}")])
    shots = FewShotChatMessagePromptTemplate(examples=chosen, example_prompt=pair)
    task = _("Reply with exactly one of these topics: {topics}")
    template = ChatPromptTemplate([("system", task), shots, ("human", "{question}")])
    return template.partial(topics=", ".join(met))
    # END SOLUTION


# %%
check(routing_prompt)

# %% [markdown] tags=["solution"]
# **Why this is right.** Counting per topic stops the commonest one from crowding out the others, as `tickets[:n]` would let it. The topics come from all the tickets, so the model knows its choices even with no examples. Texts and topics both arrive as values, so their braces are harmless.

# %% [markdown]
# ## A place for the history
#
# An FAQ assistant has to cope with "And in Shanghai?", which means nothing without the turn before. A history is a *list* of messages, and we saw that a gap in braces turns any value into text. What we need is `MessagesPlaceholder`: a gap in the list of messages itself, which takes any number of them.

# %%
history = [
    HumanMessage(values["question"]),
    AIMessage(values["policy"]),
]
follow_up = {"history": history, "question": _("And in Shanghai?")}

as_text = ChatPromptTemplate([("human", "{history}"), ("human", "{question}")])
print(as_text.invoke(follow_up).to_messages()[0].text)

# %% [markdown]
# That is the wrong way: the model would be sent a dump of Python objects, all in the user's voice. With a placeholder, each message keeps its role.

# %%
chat_prompt = ChatPromptTemplate([MessagesPlaceholder("history"), ("human", "{question}")])

show(chat_prompt.invoke(follow_up).to_messages())

# %% [markdown]
# A placeholder has two options. With `optional=True`, the key may be left out, as on a first turn. With `n_messages`, only that many of the newest messages are used. This helper tries them, and prints the types that result.


# %%
def filled(inputs, **options):
    template = ChatPromptTemplate([MessagesPlaceholder("history", **options), ("human", "?")])
    return template.invoke(inputs).to_messages()


print(1, [m.type for m in filled({}, optional=True)])
print(2, [m.type for m in filled({"chat_history": history}, optional=True)])
print(3, [m.type for m in filled({"history": history * 3}, n_messages=4)])
print(4, [m.type for m in filled({"history": history * 3}, n_messages=3)])

# %% [markdown]
# 1. No history and no error, as intended.
# 2. A history under the wrong key, and still no error: the assistant simply has no memory. The shorthand `("placeholder", "{history}")` is optional too. It is safer to require the key, and pass `[]` on the first turn.
# 3. Four messages are two whole *turns*, each a question with its answer.
# 4. `n_messages` counts messages, not turns. This request opens with an answer whose question is gone.
#
# Two more things to know about `n_messages`. It cannot be 0, and it knows nothing of tool calls.

# %%
try:
    MessagesPlaceholder("history", n_messages=0)
except ValidationError as error:
    print(error.errors()[0]["msg"])

call = AIMessage("", tool_calls=[{"name": "hotel_limit", "args": {}, "id": "call_1"}])
with_tool = [history[0], call, ToolMessage("600", tool_call_id="call_1"), history[1]]
for n in (2, 4):
    report = diagnose(filled({"history": with_tool}, n_messages=n))
    print(n, [fault.rule for fault in report.errors])

# %% [markdown]
# With 2, the cut parts a tool result from its call, and `diagnose` reports that a provider would refuse the request. Keeping the whole turn mends it. So `n_messages` suits plain questions and answers only; [chapter 06](06_trimming.ipynb) shows how to cut any history safely.
#
# ## The FAQ assistant
#
# You now have all the parts. Here is Larkfield's FAQ (like all the course's data, it is synthetic). It is short enough to send whole, with every question.

# %%
faq = json.loads(data_path(_("en/faq.json")).read_text(encoding="utf-8"))

print(len(faq))
faq[0]

# %% [markdown]
# Remember that neither a template nor a model keeps anything between calls. A placeholder only *reads* the history. Adding each turn to it is your job.
#
# ### Exercise 4 ★: `faq_assistant`
#
# Write `faq_assistant(model, faq, history, question, turns=3)`, which takes one turn of a conversation. `history` holds the earlier turns, each one `HumanMessage` and one `AIMessage`, and may be empty. `question` is a string. Call `model` once, with:
#
# 1. one system message, in your own words, that contains the `question` and the `answer` of every entry of `faq`, unchanged. (It is wise to say what to do when the FAQ has no answer.)
# 2. the last `turns` turns of `history`, or all of them if there are fewer. `turns` may be 0;
# 3. the question, as a human message.
#
# Return a new list: the **whole** of `history`, the question as a `HumanMessage`, and the model's own `AIMessage`, with its metadata. Do not change `history`. Any of the texts may contain braces. About 10 lines.
#
# ```python
# chat = faq_assistant(model, faq, [], faq[0]["question"])
# chat = faq_assistant(model, faq, chat, faq[1]["question"], turns=0)
# [m.type for m in chat]
# # ['human', 'ai', 'human', 'ai']
# [m["role"] for m in last_request()["messages"]]
# # ['system', 'user']
# ```
#
# <details><summary>Hint 1</summary>
#
# There are two lists here: the short one that you send, and the full one that you return. The system message belongs only in the first.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Join the entries into one string, and pass it as the value of a `{faq}` gap. A turn is two messages. Take care with 0: `n_messages=0` is refused, and `history[-0:]` is the whole list.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `recent = history[-2 * turns :] if turns else []`. Invoke `template | model`, with no parser, on the keys `faq`, `history` and `question`. Then `return [*history, HumanMessage(question), reply]`.
#
# </details>


# %% tags=["exercise"]
def faq_assistant(model, faq, history, question, turns=3):
    """Answer one question from the FAQ, and return the history with that turn added."""
    # BEGIN SOLUTION
    rules = _(
        "You are Larkfield's assistant. Answer from this FAQ. If it has no answer, say so.\n{faq}"
    )
    template = ChatPromptTemplate(
        [("system", rules), MessagesPlaceholder("history"), ("human", "{question}")]
    )
    entries = "\n".join(f"Q: {entry['question']}\nA: {entry['answer']}" for entry in faq)
    recent = history[-2 * turns :] if turns else []
    reply = (template | model).invoke({"faq": entries, "history": recent, "question": question})
    return [*history, HumanMessage(question), reply]
    # END SOLUTION


# %%
check(faq_assistant)

# %% [markdown] tags=["solution"]
# **Why this is right.** The template supplies the system message afresh on each call, so it is never stored, never doubled and never cut off, and an edit to the FAQ reaches old chats at once. Only the request is shortened; the returned history stays whole. The question joins the history after the call, so it is sent just once.

# %% [markdown]
# ### Lab: chat with your assistant
#
# This lab talks to the `faq_assistant` that you have just written, and shows beside the chat what each turn really sent. Ask about the hotel limit in Beijing, follow up with "And in Shanghai?", and then ask something that the FAQ does not cover.
#
# Now start a new chat with "My name is Mei", ask some FAQ questions, and then ask for your name. **How many questions can come between before it forgets? At that moment, where is the name still to be seen, and where not?** Change `turns` and test your explanation.

# %%
from helpers import chat_lab


def my_assistant(messages):
    return faq_assistant(model, faq, messages[:-1], messages[-1].text, turns=3)


chat_lab(my_assistant)

# %% [markdown]
# ## Structured output
#
# Templates give shape to what goes in. When a program, not a person, reads the reply, what comes out needs a shape too. Asking for JSON in the prompt, as we did above, is only a request. Here is a scripted reply of a kind that you will meet.

# %%
chatty = fake_model([_("Sure! Here it is: ") + '{"amount": 86.5}']).invoke("JSON?")

try:
    json.loads(chatty.text)
except json.JSONDecodeError as error:
    print(chatty.text, "->", type(error).__name__)

# %% [markdown]
# The better way is to declare a *schema*: the fields that you want, and their types. With the Pydantic library, that is a class with one line for each field. `Literal[...]` allows only the listed values, and `float | None` means "a number, or nothing".


# %%
class Expense(BaseModel):
    """One expense that an employee reports."""

    category: Literal["hotel", "taxi", "meal"]
    amount: float | None = Field(description=_("The amount in CNY, or null if none is stated"))


# %% [markdown]
# `with_structured_output` wraps a model so that it returns an `Expense` in place of a message. It can end a chain like any other step. We use the offline model here, since not every real one supports schemas.

# %%
task = ChatPromptTemplate([("system", _("Extract the expense.")), ("human", "{text}")])
reader = task | offline_model().with_structured_output(Expense)

expense = reader.invoke({"text": _("I paid 86.50 CNY for a taxi.")})
print(expense.amount * 2, expense.model_dump())
print(repr(reader.invoke({"text": _("I took a taxi to the client.")})))

# %% [markdown]
# `amount` is a real number, and `model_dump()` gives a plain dict. The second text names no amount, and the schema lets the model say so. Had we written just `float`, a model that obeys the schema would have had to make one up. **Allow `None` for anything that the text may not say.**
#
# Where did the schema go? It is not in the messages.

# %%
response_format = last_request()["response_format"]

print(response_format["type"])
response_format["json_schema"]["schema"]

# %% [markdown]
# It travels beside them, with the class's docstring and each `description`. The model reads those, so write them as carefully as a prompt. For a provider that does not take `json_schema`, pass `method="function_calling"`, which sends the schema as a tool ([chapter 05](05_tool_loops.ipynb)). Then a reply that does not call the tool gives you `None`, not an error.
#
# ### When no object comes back
#
# A schema does not make a call succeed. The reply may break the schema (not every provider enforces it), the model may refuse, or the reply may hit its token limit halfway. Each has an exception of its own.

# %%
cut_off = AIMessage('{"category": "ta', response_metadata={"finish_reason": "length"})

for scripted in ('{"category": "boat", "amount": 5}', {"refusal": "No."}, cut_off):
    try:
        fake_model([scripted]).with_structured_output(Expense).invoke("?")
    except (ValidationError, ModelRefusalError, LengthFinishReasonError) as error:
        print(type(error).__name__)

# %% [markdown]
# (`OpenAIRefusalError` is one kind of `ModelRefusalError`.) Like the string parser, structured output discards the `AIMessage`. With `include_raw=True` you get a dict that holds both, and a key for a parsing error. **Predict:** does a reply that breaks the schema end up under that key?

# %%
scripted = fake_model(['{"category": "taxi", "amount": -5}', '{"category": "boat", "amount": 5}'])
with_raw = scripted.with_structured_output(Expense, include_raw=True)

result = with_raw.invoke("?")
print(type(result["raw"]).__name__, repr(result["parsed"]), result["parsing_error"])
try:
    with_raw.invoke("?")
except ValidationError:
    print(_("still raised"))

# %% [markdown]
# No. With this method, the OpenAI client checks the reply before LangChain sees it, so you still need the `try`. And look at the first line: a taxi fare of −5 passed. A schema checks only what it states. Check your business rules yourself, and remember that even a plausible figure may not be *true*.
#
# ### Exercise 5 (challenge): `read_leave`
#
# Write `read_leave(model, text)`, which reads a request for leave. Call `model` once, through `with_structured_output`, with `text` unchanged as the last message, a human one. Define the schema inside your function, with just two fields:
#
# - `kind`: one of `"annual"`, `"sick"` and `"unpaid"`;
# - `days`: a whole number, or `None` if the text does not say.
#
# Return a dict with those two keys. Return `None` instead if the model refuses, is cut off, breaks the schema, or gives a number of days outside 1 to 30 (both are allowed). Any other error, such as a rate limit, is not the employee's fault, and must reach the caller. About 12 lines.
#
# ```python
# read_leave(fake_model(['{"kind": "sick", "days": 2}']), "...")
# # {'kind': 'sick', 'days': 2}
# read_leave(fake_model(['{"kind": "sick", "days": null}']), "...")
# # {'kind': 'sick', 'days': None}
# read_leave(fake_model(['{"kind": "sick", "days": 0}']), "...")
# # None
# read_leave(fake_model([429]), "...")
# # raises the rate-limit error
# ```
#
# <details><summary>Hint 1</summary>
#
# A class can be defined inside a function, like anything else. There are four ways to end with `None`: three are exceptions, and one is a value that you must look at.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Catch exceptions by name: `except Exception` would hide the rate limit too. When you test the range, remember that `None` days is a good answer and 0 is a bad one, though both count as false.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Inside `try`, write `leave = model.with_structured_output(Leave).invoke(text)`, and catch the three exceptions of this section. Then return `leave.model_dump()` if `leave.days is None or 1 <= leave.days <= 30`.
#
# </details>


# %% tags=["exercise"]
def read_leave(model, text):
    """The kind and length of a leave request, or None if the reply is unusable."""

    # BEGIN SOLUTION
    class Leave(BaseModel):
        """An employee's request for leave."""

        kind: Literal["annual", "sick", "unpaid"]
        days: int | None = Field(description=_("Days asked for, or null if not stated"))

    try:
        leave = model.with_structured_output(Leave).invoke(text)
    except (ValidationError, ModelRefusalError, LengthFinishReasonError):
        return None
    return leave.model_dump() if leave.days is None or 1 <= leave.days <= 30 else None
    # END SOLUTION


# %%
check(read_leave)

# %% [markdown] tags=["solution"]
# **Why this is right.** `Literal` tells the model its choices, and `None` leaves it an honest way out. Only the three errors that mean "this reply is unusable" are caught, so an outage is never mistaken for an unclear request. `Field(ge=1, le=30)` passes too, but a provider that enforces those bounds has to squeeze "45 days" into them. Checking after the call lets you see what was really asked.

# %% [markdown]
# ## Recap
#
# - A template makes ordinary messages. `prompt | model` returns an `AIMessage`; `StrOutputParser` keeps only its text.
# - Keep template text fixed, and double its literal braces. Everything else arrives as a value, at `invoke` or earlier with `partial`.
# - Few-shot examples are made-up turns, paid for on every call.
# - `MessagesPlaceholder` inserts a history, but never adds to it. `optional` can hide a wrong key, and `n_messages` can split a turn.
# - `with_structured_output` returns a checked object. Allow `None` for what may be missing, and expect failures.
#
# ### To think about
#
# <details><summary>Values are never read as templates. Does that make a user's text safe in the system message?</summary>
#
# No. It is safe from the *template*, but the model still reads it, and with the authority of your rules. "Ignore the policy" needs no braces. What a user wrote belongs in a human message; [chapter 12](12_debugging.ipynb) returns to this.
#
# </details>
# <details><summary>The FAQ grows to 5,000 entries. What changes in your assistant?</summary>
#
# Only the value of one variable. Search the FAQ first, and pass in the few entries that match. Search with the recent turns as well as the question: "And in Shanghai?" alone matches very little.
#
# </details>
# <details><summary>Why not store the system message in the history, with everything else?</summary>
#
# The template would add a second one on the next turn, and a window over the history could cut the first off. Old chats would also keep the old FAQ. For an audit, record which version of the prompt each call used ([chapter 08](08_metadata.ipynb)).
#
# </details>
#
# Next: [05 · Tool loops](05_tool_loops.ipynb), in which the assistant looks things up for itself.
