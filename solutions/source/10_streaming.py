# %% [markdown]
# # 10 · Streaming
#
# Larkfield's assistant takes eight seconds over a long answer, and people give up after three. So the team turns on streaming, and the words appear as they are written. Everyone is pleased, until the cost report shows no tokens at all, and a claim for 12345 CNY is filed as a claim for 1.
#
# A stream is one message, delivered in pieces. Showing the pieces is easy; this chapter is about getting the message back. By the end you will be able to:
#
# - show a reply while it is written, and still store and log it whole;
# - read a tool call that arrives as fragments of JSON;
# - tell a finished stream from one that was cut;
# - stream from asynchronous code, and from inside a chain.
#
# **About 50 minutes, five exercises.** It helps to have met tool calls in [chapter 05](05_tool_loops.ipynb) and usage in [chapter 08](08_metadata.ipynb).

# %%
import asyncio
import json
import re
import time

from langchain.messages import AIMessage, AIMessageChunk, HumanMessage, SystemMessage
from langchain_core.exceptions import IncompleteStreamError
from langchain_core.messages import filter_messages, message_chunk_to_message

from helpers import check, fake_model, get_model, last_request, show

model = get_model()

# %% [markdown]
# ## A reply in pieces
#
# `model.stream(messages)` takes what `invoke` takes. It returns an *iterator*: something that a `for` loop can walk through once, and that waits for each item to arrive. The request goes out when the loop begins.
#
# The offline model has no thinking to do, so we slow the loop down to watch it. `end=""` keeps `print` on one line, and `flush=True` makes it show each piece at once.

# %%
messages = [
    SystemMessage(_("Answer from this policy. The hotel limit in Hangzhou is 500 CNY a night.")),
    HumanMessage(_("What is the hotel limit in Hangzhou?")),
]
for chunk in model.stream(messages):
    print(chunk.text, end="", flush=True)
    time.sleep(0.05)

# %% [markdown]
# The last word comes no sooner than it would with `invoke`, and costs the same. What you gain is the *first* word.
#
# Each piece is an `AIMessageChunk`, or *chunk* for short. Let us collect some in a list and look at every one. `fake_model` plays a reply that we choose, so that you see exactly what this page describes. (In the cell, `a and b` gives `None` if `a` is `None`, and otherwise `b`. `!r` prints a text with its quotes, and `!s:<5` pads a value to five columns.)
#
# **Predict:** does every chunk hold some text?

# %%
answer = _("Up to 500 CNY.")
chunks = list(fake_model([answer]).stream(messages))

for chunk in chunks:
    finish = chunk.response_metadata.get("finish_reason")
    tokens = chunk.usage_metadata and chunk.usage_metadata["total_tokens"]
    print(f"finish={finish!s:<5} tokens={tokens!s:<5} {chunk.text!r}")

# %% [markdown]
# Four of them hold none. The first only opens the reply. After the text, one chunk says why the model stopped, the next brings the usage, and LangChain closes with an empty one of its own. So a loop must not stop at an empty chunk, nor expect the metadata on the last.
#
# Notice too that a chunk holds only what is *new*, spaces included. And read it with `.text`, not `.content`: some models stream lists of content blocks ([chapter 09](09_multimodal.ipynb)), with their reasoning among them.

# %%
thought = AIMessageChunk([{"type": "reasoning", "reasoning": _("Check the policy."), "index": 0}])
said = AIMessageChunk([{"type": "text", "text": "500", "index": 1}])

for chunk in (thought, said):
    print(repr(chunk.text), "←", chunk.content)

# %% [markdown]
# ### Exercise 1 (warm-up): `screen_frames`
#
# A terminal can append, but a chat window usually redraws the whole reply, because Markdown cannot be rendered half a word at a time. Write `screen_frames(chunks)`, which takes a list of chunks and returns a list of strings: for each chunk that brings text, all the text so far. A chunk with no text causes no redraw. A space or a line break is text; reasoning is not. About 6 lines.
#
# ```python
# screen_frames([AIMessageChunk(text) for text in ["", "Up", " to", ""]])
# # ['Up', 'Up to']
# screen_frames([thought, said])
# # ['500']
# ```
#
# <details><summary>Hint 1</summary>
#
# You need to keep two things: the text so far, and the list of frames.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `chunk.text` is always a string, and an empty string counts as false. Skip such a chunk, but carry on with the loop.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Start with `shown, frames = "", []`. In the loop, `if chunk.text:` add it to `shown`, and append `shown` to `frames`.
#
# </details>


# %% tags=["exercise"]
def screen_frames(chunks):
    """What the chat window shows after each chunk that brings text."""
    # BEGIN SOLUTION
    shown, frames = "", []
    for chunk in chunks:
        if chunk.text:
            shown += chunk.text
            frames.append(shown)
    return frames
    # END SOLUTION


# %%
check(screen_frames)

# %% [markdown] tags=["solution"]
# **Why this is right.** `.text` gives the readable part of a string and of a list of blocks alike, so reasoning never reaches the screen. The pieces are joined with nothing between them and nothing stripped, because the model's own spaces are already in them.

# %% [markdown]
# ## From chunks back to a message
#
# The history needs the whole reply. Joining the texts would lose the id, the usage, the finish reason and any tool calls. Add the *chunks* instead: `+` merges every field.

# %%
total = chunks[0]
for chunk in chunks[1:]:
    total = total + chunk

print(total.text)
print(total.response_metadata["finish_reason"], total.usage_metadata["total_tokens"])

# %% [markdown]
# For a list, `sum(chunks[1:], chunks[0])` does the same. (A bare `sum(chunks)` fails, because it starts from the number 0.)
#
# **Predict:** we put `total` in a history, and later ask for that history's AI messages. How many do we get?

# %%
reply = message_chunk_to_message(total)

for candidate in (total, reply):
    found = filter_messages([*messages, candidate], include_types="ai")
    print(candidate.type, isinstance(candidate, AIMessage), len(found))

# %% [markdown]
# Not one. **A sum of chunks is still a chunk.** It passes `isinstance(..., AIMessage)`, so nothing complains, but its `type` is not `"ai"`, and all code that goes by type overlooks it. `message_chunk_to_message` makes the real `AIMessage` of the second line. Convert once, when the stream has ended, and store that.
#
# ### Usage has to be asked for
#
# Over Chat Completions, a stream reports usage only if the request asks for it. `ChatOpenAI` asks by default when it talks to OpenAI itself, but **not once you give it a `base_url`** or an HTTP client of your own, as you do for DeepSeek, Qwen or a company gateway. The course's models always ask, so we switch that off to see what your own would do.

# %%
for ask in (False, True):
    first, *rest = fake_model([answer], stream_usage=ask).stream(messages)
    usage = sum(rest, first).usage_metadata
    print(f"stream_usage={ask}:", last_request().get("stream_options"))
    print("   ", usage and usage["total_tokens"])

# %% [markdown]
# There is the empty cost report: no error, only `None`. In your own project, write `ChatOpenAI(..., stream_usage=True)`. (`first, *rest = ...` puts the first item in `first`, and a list of all the others in `rest`.)
#
# ## Rendering and logging while streaming
#
# A stream can be read only once, and it has two readers with different needs. The screen wants each piece now. The log wants one record for the whole reply, not one for each chunk. So one loop serves both: show, keep, and write the record at the end.

# %%
records, received = [], []

for chunk in model.stream(messages):
    print(chunk.text, end="", flush=True)
    received.append(chunk)
records.append(message_chunk_to_message(sum(received[1:], received[0])))

show(records)

# %% [markdown]
# In a web server the loop does not print. It lives in a *generator*: a function that hands out one value at each `yield`, and sleeps there until its reader asks for another with `next`. The web framework is that reader, and sends each value to the browser. If the user closes the tab, the generator is closed where it sleeps.
#
# **Predict:** which of the two remarks below is printed?


# %%
def pieces_for_browser():
    try:
        for chunk in chunks:
            yield chunk.text
        print(_("after the loop"))
    finally:
        print(_("in finally"))


browser = pieces_for_browser()
next(browser)  # The browser takes one piece,
browser.close()  # and the user closes the tab.

# %% [markdown]
# The line after the loop never runs, and that is where we put the log. The replies that go missing would be just those that someone will ask about: the abandoned and the broken. A `finally` block runs however its `try` ends.
#
# ### Exercise 2: `relay_stream`
#
# Write the generator `relay_stream(chunks, log)`. `chunks` is an iterator, as from `model.stream` (`iter` makes one from a list); `log` is a function.
#
# - Yield the text of each chunk that has any, before taking the next chunk.
# - At the end, call `log(message)` **once**, with an `AIMessage` (not a chunk) that is the sum of all the chunks taken.
# - Do that also when your reader closes the generator early, and when `chunks` raises an error. Let the error go on to the reader.
# - If no chunk arrived at all, do not call `log`.
#
# About 9 lines.
#
# ```python
# saved = []
# list(relay_stream(iter(chunks), saved.append))
# # ['Up', ' to', ' 500', ' CNY', '.']
# [m.type for m in saved]
# # ['ai']
# ```
#
# <details><summary>Hint 1</summary>
#
# Three endings need the same last step. One `try` with a `finally`, and no `except`, covers them all.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Keep every chunk, even one with no text: the usage is in one of those. Keep it *before* you yield, because the generator may never wake again.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Start with `total = None`. In the loop, `total = chunk if total is None else total + chunk`, then yield if there is text. In `finally`, convert and log, unless `total` is still `None`.
#
# </details>


# %% tags=["exercise"]
def relay_stream(chunks, log):
    """Yield each piece of text, and log one whole message however the stream ends."""
    # BEGIN SOLUTION
    total = None
    try:
        for chunk in chunks:
            total = chunk if total is None else total + chunk
            if chunk.text:
                yield chunk.text
    finally:
        if total is not None:
            log(message_chunk_to_message(total))
    # END SOLUTION


# %%
check(relay_stream)

# %% [markdown] tags=["solution"]
# **Why this is right.** `finally` runs after the last chunk, after an error and on `close()`, and it swallows nothing. Adding before yielding means that the log holds every word that the user saw. A reply that was cut short is logged with no finish reason and no usage, which is how you will recognise it later.

# %% [markdown]
# ## Tool calls arrive in fragments
#
# A model writes a tool call's arguments as it writes anything else: a few characters at a time. They reach you in `chunk.tool_call_chunks`. Here the model files a claim. On the right is what `.tool_calls` makes of the sum so far.
#
# **Predict:** while the JSON is half written, is `.tool_calls` empty?

# %%
claim = {"tool": "file_claim", "args": {"amount": 12345}, "id": "call_1"}
total = None

for chunk in fake_model([claim]).stream(_("Please claim 12345 CNY.")):
    total = chunk if total is None else total + chunk
    for part in chunk.tool_call_chunks:
        label = f"{part['index']} {part['id']!s:<7} {part['name']!s:<11}"
        print(label, f"{part['args']!r:<9} →", total.tool_calls[0]["args"])

# %% [markdown]
# The id and the name come once, in the first fragment. After that only `index` says which call a fragment belongs to, and `+` joins the fragments that share one. That is how parallel calls are kept apart.
#
# Now look at the right. LangChain closes unfinished JSON for you, so that a screen can show a call taking shape. For a moment there is a well-formed call to claim **123** CNY. Use `.tool_calls` of an unfinished sum for display, and never run it.
#
# ### Lab: watch a call take shape
#
# Here are two claims made at once. Step through the stream with the slider. **At which chunk does the first call look ready to run? At which chunk do you *know* that it is, and that no other call follows?**

# %%
from helpers import streaming_lab

second = {"tool": "file_claim", "args": {"amount": 6780}, "id": "call_2"}
streaming_lab(list(fake_model([[claim, second]]).stream(messages)))

# %% [markdown]
# <details><summary>Answer</summary>
#
# The first call looks ready at chunk 5, with the wrong amount. Its JSON closes at chunk 7. Only the finish reason, at chunk 15, tells you that no more calls will come.
#
# </details>
#
# The lenient parser does not turn strict at the end, either. Here the provider reports a normal finish, but the model never closed its JSON. We take the same reply in both ways.

# %%
garbled = {"tool": "file_claim", "args": '{"amount": 12'}
whole = fake_model([garbled]).invoke(messages)
first, *rest = fake_model([garbled]).stream(messages)
total = sum(rest, first)

for name, result in [("invoke", whole), ("stream", message_chunk_to_message(total))]:
    print(name, [call["args"] for call in result.tool_calls], len(result.invalid_tool_calls))
print(total.tool_call_chunks[0]["args"])

# %% [markdown]
# `invoke` reports no call and one invalid call, as in chapter 05. The stream reports a valid call for 12 CNY. What the model really wrote survives only in the sum's `tool_call_chunks`, which an `AIMessage` does not have. So look there before you convert.
#
# ### Exercise 3: `strict_calls`
#
# Write `strict_calls(chunks)`, which takes a list of chunks, perhaps empty, and returns one dict for each tool call, in order of `index`, which is also the order in which the calls begin. Each dict has exactly the keys `"id"`, `"name"` and `"args"`. `"args"` is the call's whole argument text read with `json.loads`, or `None` if `json.loads` refuses it. Fragments of different calls may alternate, and one chunk may hold several. About 10 lines.
#
# ```python
# filing = list(fake_model([claim]).stream("Go"))
# strict_calls(filing)
# # [{'id': 'call_1', 'name': 'file_claim', 'args': {'amount': 12345}}]
# strict_calls(filing[:6])
# # [{'id': 'call_1', 'name': 'file_claim', 'args': None}]
# ```
#
# <details><summary>Hint 1</summary>
#
# `.tool_calls` has already guessed, so it is no use here. You need each call's raw text, joined.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Let `+` do the joining: the sum has one entry in `tool_call_chunks` for each call. One bad call must not hide the good ones, so catch the error separately for each.
#
# </details>
# <details><summary>Hint 3</summary>
#
# `sum(chunks, AIMessageChunk(""))` works for an empty list too. For each `part` of its `tool_call_chunks`, `try` `json.loads(part["args"])`, and on `json.JSONDecodeError` use `None`.
#
# </details>


# %% tags=["exercise"]
def strict_calls(chunks):
    """The tool calls of a stream, with None for arguments that are not whole JSON."""
    # BEGIN SOLUTION
    total, calls = sum(chunks, AIMessageChunk("")), []
    for part in total.tool_call_chunks:
        try:
            args = json.loads(part["args"])
        except json.JSONDecodeError:
            args = None
        calls.append({"id": part["id"], "name": part["name"], "args": args})
    return calls
    # END SOLUTION


# %%
check(strict_calls)

# %% [markdown] tags=["solution"]
# **Why this is right.** `+` groups the fragments by `index`, however they were interleaved, and keeps their raw text. `json.loads` never guesses: an object is valid only with its closing brace, so a number cut in half cannot get through. `None` stays distinct from `{}`, the good arguments of a tool that takes none.

# %% [markdown]
# ## A stream that is cut
#
# A connection that breaks outright raises an error. The dangerous case is the polite one: a proxy reaches its time limit, and closes the stream as if it were over. We script that, just after the first digit of the amount. `require_finish_signal=False` is what your own `ChatOpenAI` does once it has a `base_url`.
#
# **Predict:** an error, an invalid call, or a valid one?

# %%
cut = {"cut": claim, "after": '{"amount": 1'}
first, *rest = fake_model([cut], require_finish_signal=False).stream(messages)
total = sum(rest, first)

print("tool_calls:    ", [call["args"] for call in total.tool_calls])
print("chunk_position:", total.chunk_position)
print("finish_reason: ", total.response_metadata.get("finish_reason"))

# %% [markdown]
# A valid claim for 1 CNY, and no error at all. Even `chunk_position` says `"last"`: LangChain sets that when the chunks run out, for whatever reason. The sign to trust is the **finish reason**, which only the provider can send. With `require_finish_signal=True`, `ChatOpenAI` looks for it on your behalf.

# %%
try:
    list(fake_model([cut], require_finish_signal=True).stream(messages))
except IncompleteStreamError as error:
    print(type(error).__name__)

# %% [markdown]
# Put that option beside `stream_usage=True` in every project. The error comes at the *end* of the loop, so whatever text you have shown by then must be taken back, or marked as unfinished.
#
# One kind of cut gets past this guard. When a reply reaches `max_tokens`, the provider stops it and sends a proper finish reason.

# %%
first, *rest = fake_model([claim], max_tokens=8).stream(messages)
total = sum(rest, first)

print(total.response_metadata["finish_reason"], [call["args"] for call in total.tool_calls])

# %% [markdown]
# No error, and again the wrong amount. `"stop"` and `"tool_calls"` mean that the model said all it had to say; `"length"` means that it did not. Nor did it with `"content_filter"`, where the provider's own filter stopped the reply.
#
# ### Exercise 4 (repair): `stream_whole`
#
# A colleague's `stream_whole(model, messages, attempts)` is meant to survive cut streams. Users report replies that begin twice, and the odd claim for 1 CNY. Repair it, so that it calls `model.stream(messages)` at most `attempts` times, and:
#
# - returns the first reply that finishes, as an `AIMessage` with its metadata, and with nothing from earlier attempts in it;
# - tries again after a cut: a stream that raises `IncompleteStreamError`, **or** ends with no finish reason (you do not know how `model` was set up);
# - raises `ValueError` at once if the finish reason is `"length"` or `"content_filter"`, since another attempt is likely to end the same way;
# - raises `ConnectionError` if every attempt was cut, and lets any other error through at once.
#
# About 13 lines.
#
# ```python
# stream_whole(fake_model([cut, claim]), messages, 2).tool_calls[0]["args"]
# # {'amount': 12345}
# stream_whole(fake_model([cut, claim]), messages, 1)
# # raises ConnectionError
# ```
#
# <details><summary>Hint 1</summary>
#
# Delete the `raise NotImplementedError` line and run the check. There are four faults. For the first, ask what `total` holds when a second attempt begins.
#
# </details>
# <details><summary>Hint 2</summary>
#
# One line is in the wrong place, the `except` catches too much, the test for "finished" trusts the wrong field, and two finish reasons need a branch of their own.
#
# </details>
# <details><summary>Hint 3</summary>
#
# Reset `total` inside the outer loop. After the `try`, take `finish = total.response_metadata.get("finish_reason")`: raise if it is `"length"` or `"content_filter"`, return if it is anything else but `None`.
#
# </details>


# %% tags=["exercise"]
def stream_whole(model, messages, attempts):
    """The first streamed reply that really finishes."""
    # BEGIN SOLUTION
    for _attempt in range(attempts):
        total = None
        try:
            for chunk in model.stream(messages):
                total = chunk if total is None else total + chunk
        except IncompleteStreamError:
            continue
        finish = total.response_metadata.get("finish_reason")
        if finish in ("length", "content_filter"):
            raise ValueError(_("The provider stopped the reply early."))
        if finish:
            return message_chunk_to_message(total)
    raise ConnectionError(_("Every attempt was cut."))
    # END SOLUTION
    # BEGIN BROKEN
    total = None
    for _attempt in range(attempts):
        try:
            for chunk in model.stream(messages):
                total = chunk if total is None else total + chunk
        except Exception:
            continue
        if total.chunk_position == "last":
            return message_chunk_to_message(total)
    raise ConnectionError(_("Every attempt was cut."))
    # END BROKEN


# %%
check(stream_whole)

# %% [markdown] tags=["solution"]
# **Why this is right.** A second request is a new reply, not the rest of the old one, so each attempt starts from nothing. Only the finish reason proves that the provider reached the end. Catching just `IncompleteStreamError` lets a wrong key be reported as a wrong key. And a retry is safe here, because no tool has run yet.

# %% [markdown]
# ## Asynchronous streams
#
# A stream spends nearly all its time waiting, and a server has other users to attend to meanwhile. `astream` is the same stream for *asynchronous* code: inside an `async def` function, `async for` lets other work run while it waits for the next chunk. `asyncio.gather` runs several such functions together, and `await` waits for their results. A notebook lets you `await` directly; a script would use `asyncio.run(...)`.


# %%
async def serve(reply):
    received = [chunk async for chunk in fake_model([reply]).astream(messages)]
    return message_chunk_to_message(sum(received[1:], received[0]))


replies = await asyncio.gather(serve(answer), serve(_("Please keep the invoice.")))
show(replies)

# %% [markdown]
# The chunks are the same, and so is everything that you have learnt about them. Each call of `serve` has a list of its own: one shared between users would mix their replies.
#
# ### Looking inside a chain: `astream_events`
#
# A chain ([chapter 04](04_templates.ipynb)) has `stream` too, and yields what its *last* step yields. `StrOutputParser` passes pieces along as they come. **Predict:** what happens when we add a plain function after it?

# %%
from langchain_core.output_parsers import StrOutputParser

chain = fake_model([answer] * 3) | StrOutputParser()
packed = chain | (lambda text: {"answer": text})

print(list(chain.stream(messages)))
print(list(packed.stream(messages)))

# %% [markdown]
# The function needs its whole input, so the stream has become one late piece. The model still streams, though, out of sight. `astream_events` reports what happens at *every* step, as dicts: `"event"` says what happened, and `"data"` holds the details.

# %%
async for event in packed.astream_events(messages, version="v2"):
    kind, data = event["event"], event["data"]
    if kind == "on_chat_model_stream" and data["chunk"].text:
        print(kind, repr(data["chunk"].text))
    elif kind == "on_chat_model_end":
        print(kind, data["output"].response_metadata["finish_reason"])
    elif kind == "on_chain_end" and not event["parent_ids"]:  # The outermost step has no parent.
        print(kind, data["output"])

# %% [markdown]
# One run gives the pieces for the screen, their sum for the log, and the chain's own result. Always pick events by kind: the parser reports the same text again as `on_parser_stream`. Older tutorials use `astream_log`, which is deprecated. Agents have stream modes of their own, which [chapter 11](11_agents.ipynb) covers.
#
# ## Chunks do not respect words
#
# Larkfield hides bank card numbers before a reply is shown. The pattern `[0-9]{12,}` means "twelve or more digits in a row", and `re.sub` replaces each match. It has worked for years. **Predict:** does it work on a stream?

# %%
payment = _("Paid to 6222020200112233, thanks.")
pieces = [chunk.text for chunk in fake_model([payment]).stream(messages)]

print(re.sub(r"[0-9]{12,}", "****", payment))
print("|".join(re.sub(r"[0-9]{12,}", "****", piece) for piece in pieces if piece))

# %% [markdown]
# No piece holds twelve digits, so the whole number goes through, and what has been shown cannot be unshown. Waiting for the complete reply would be safe, and would be the end of streaming. The way between is to hold back only the text that is still in doubt.
#
# ### Exercise 5 (challenge): `mask_stream`
#
# Write the generator `mask_stream(pieces)`. `pieces` is an iterator of strings, some perhaps empty. The strings that you yield must join to the whole text, with each run of 12 or more digits (`0` to `9`) replaced by `****`. Shorter runs, such as amounts, stay as they are.
#
# Do not keep the reader waiting: before you take the next piece, you must have yielded everything so far, except any digits at its very end. How you divide your output is up to you. About 8 lines.
#
# ```python
# list(mask_stream(iter(["Card 622202", "0200112233: 5", "00"])))
# # for example ['Card ', '****: ', '500']
# ```
#
# <details><summary>Hint 1</summary>
#
# Digits at the end of what has arrived may be an amount, or the start of a card number. You cannot know until something else follows them, or the stream ends.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Keep a string `held`. Add each piece to it, and split it into the digits at its end, which you go on holding, and the rest, which is safe to mask and yield. Do not forget what is held when the loop ends.
#
# </details>
# <details><summary>Hint 3</summary>
#
# With `text = held + piece`, the safe part is `ready = text.rstrip("0123456789")`, and `held = text[len(ready):]`. Apply the `re.sub` above to whatever you yield, the last time too.
#
# </details>


# %% tags=["exercise"]
def mask_stream(pieces):
    """Yield the text as early as is safe, with long runs of digits hidden."""
    # BEGIN SOLUTION
    card, held = re.compile(r"[0-9]{12,}"), ""
    for piece in pieces:
        text = held + piece
        ready = text.rstrip("0123456789")
        held = text[len(ready) :]
        if ready:
            yield card.sub("****", ready)
    if held:
        yield card.sub("****", held)
    # END SOLUTION


# %%
check(mask_stream)

# %% [markdown] tags=["solution"]
# **Why this is right.** `ready` never ends in a digit, so every run of digits in it is complete, and the ordinary pattern judges it correctly. The end of the stream completes the last run. The same idea serves any filter on a stream: hold back the end that might still grow into a match.

# %% [markdown]
# ## Recap
#
# - A chunk holds only what is new, and several hold no text. Show `chunk.text`, and add up the chunks themselves.
# - A sum of chunks is still a chunk. Store `message_chunk_to_message(total)`, and log it once, in `finally`.
# - With a `base_url`, set `stream_usage=True` and `require_finish_signal=True` yourself.
# - A stream's `.tool_calls` is a guess at unfinished JSON. Before running a call, look at the finish reason and at the raw arguments.
# - `astream` is the same stream for asynchronous code; `astream_events` shows the steps inside a chain.
#
# ### To think about
#
# <details><summary>The user presses Stop halfway through a reply. What goes into the history?</summary>
#
# The text that they saw, since their next message may refer to it. Leave out any tool call: its arguments may be unfinished, and a call with no result makes every later request fail. The log should get the whole partial message.
#
# </details>
# <details><summary>A stream was cut, and its usage is <code>None</code>. Was it free?</summary>
#
# Do not count on it. The provider read the whole request and wrote part of a reply; only the chunk with the figures never reached you. Record the usage as unknown, or as an estimate marked as such, and never as zero.
#
# </details>
# <details><summary>When should you not stream?</summary>
#
# When nobody is watching, as in a nightly batch, or when the reply must be checked as a whole before anyone sees it. `invoke` gives you a whole message or an error, and none of this chapter's work.
#
# </details>
#
# Next: [11 · Agents](11_agents.ipynb), where LangChain runs the loop and keeps the history for you.
