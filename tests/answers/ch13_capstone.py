import json

from langchain_core.messages import AIMessageChunk, HumanMessage

from tests.answers.kit import right, wrong


def compact(fields):
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003C")


def admitted(message, read, dump=compact, caught=ValueError):
    def line(block):
        try:
            return f"<invoice>{dump(read(block))}</invoice>"
        except caught:
            return "<invoice>null</invoice>"

    files = [] if isinstance(message.content, str) else message.content
    lines = [message.text, *(line(block) for block in files if block["type"] != "text")]
    return message.model_copy(update={"content": "\n".join(filter(None, lines))})


@right("admit_message")
def admit_by_copy(upload, reader):
    return admitted(upload, reader)


@wrong("admit_message", says="could close the tag")
def admit_unescaped(message, read):
    return admitted(message, read, lambda fields: json.dumps(fields, ensure_ascii=False))


@wrong("admit_message", says="has become escapes")
def admit_as_ascii(message, read):
    return admitted(message, read, lambda fields: json.dumps(fields).replace("<", r"\u003c"))


@wrong("admit_message", says="is not JSON")
def admit_as_repr(message, read):
    return admitted(message, read, str)


@wrong("admit_message", says="Read as JSON")
def admit_dumping_twice(message, read):
    return admitted(message, read, lambda fields: compact(compact(fields)))


@wrong("admit_message", says="you hid it")
def admit_catching_all(message, read):
    return admitted(message, read, caught=Exception)


@wrong("admit_message", says="should keep the id")
def admit_anew(message, read):
    return HumanMessage(admitted(message, read).content)


def halves(recent, size=lambda turns: turns // 2):
    turns = []
    for message in recent:
        turns += [[]] * (message.type == "human")
        turns[-1].append(message)
    if len(turns) < 2:
        raise ValueError("too long")
    cut = sum(map(len, turns[: size(len(turns))]))
    return recent[:cut], recent[cut:]


def folded(summary, recent, fits, summarise, split=halves):
    if fits(summary, recent):
        return [summary, list(recent)]
    old, kept = split(recent)
    return folded(summarise(summary, old), kept, fits, summarise, split)


@right("fold_to_fit")
def fold_by_recursion(notes, messages, ok, condense):
    return folded(notes, messages, ok, condense)


@wrong("fold_to_fit", says="still did not fit")
def fold_once(summary, recent, fits, summarise):
    if fits(summary, recent):
        return summary, recent
    old, kept = halves(recent)
    return summarise(summary, old), kept


@wrong("fold_to_fit", says="should get the latest summary")
def fold_forgetting(summary, recent, fits, summarise):
    return folded(summary, recent, fits, lambda _summary, old: summarise(None, old))


@wrong("fold_to_fit", says="not half, rounded down")
def fold_one_by_one(summary, recent, fits, summarise):
    return folded(summary, recent, fits, summarise, lambda r: halves(r, lambda _turns: 1))


@wrong("fold_to_fit", says="oldest whole turns")
def fold_half_the_messages(summary, recent, fits, summarise):
    def split(messages):
        if len(messages) < 2:
            raise ValueError("too long")
        return messages[: len(messages) // 2], messages[len(messages) // 2 :]

    return folded(summary, recent, fits, summarise, split)


@wrong("fold_to_fit", says="Only the newest turn was left")
def fold_for_ever(summary, recent, fits, summarise):
    while not fits(summary, recent):
        starts = [n for n, message in enumerate(recent) if message.type == "human"]
        cut = starts[len(starts) // 2]
        summary, recent = summarise(summary, recent[:cut]), recent[cut:]
    return summary, recent


def streamed(agent, request, on_chunk):
    for mode, data in agent.stream({"messages": request}, stream_mode=["messages", "values"]):
        if mode == "values":
            state = data
        else:
            on_chunk(data[0])
    return state["messages"][len(request) :]


@right("stream_turn")
def stream_with_values(graph, messages, write):
    return streamed(
        graph, messages, lambda c: isinstance(c, AIMessageChunk) and c.text and write(c.text)
    )


@wrong("stream_turn", says="raw result reached")
def stream_every_step(agent, request, on_text):
    return streamed(agent, request, lambda chunk: chunk.text and on_text(chunk.text))


@wrong("stream_turn", says="no empty ones")
def stream_with_blanks(agent, request, on_text):
    return streamed(agent, request, lambda chunk: chunk.type != "tool" and on_text(chunk.text))


@wrong("stream_turn", says="all at once")
def stream_at_the_end(agent, request, on_text):
    new = agent.invoke({"messages": request})["messages"][len(request) :]
    on_text(new[-1].text)
    return new


@wrong("stream_turn", says="only after the tools had run")
def stream_gathered_first(agent, request, on_text):
    pieces = []
    new = stream_with_values(agent, request, pieces.append)
    for piece in pieces:
        on_text(piece)
    return new


@wrong("stream_turn", says="never called")
def stream_by_type(agent, request, on_text):
    return streamed(agent, request, lambda c: c.type == "ai" and c.text and on_text(c.text))


@wrong("stream_turn", says="exactly once")
def stream_then_invoke(agent, request, on_text):
    stream_with_values(agent, request, on_text)
    return agent.invoke({"messages": request})["messages"][len(request) :]


@wrong("stream_turn", says="The run added")
def stream_keeping_the_answer(agent, request, on_text):
    return stream_with_values(agent, request, on_text)[-1:]


@right("safe_turn")
def turn_with_finally(state, asked, fit, respond, log):
    new, status = [], "failed"
    try:
        summary, recent = fit(state["summary"], state["recent"] + [asked])
        new, status = respond(summary, recent), "ok"
        return {"recent": recent + new, "summary": summary}
    finally:
        log([asked, *new], status)


@wrong("safe_turn", says="the caller never heard")
def turn_swallowing(memory, question, fit, respond, log):
    try:
        return turn_with_finally(memory, question, fit, respond, log)
    except Exception:
        return dict(memory)


@wrong("safe_turn", says="the question alone, as failed")
def turn_logging_success(memory, question, fit, respond, log):
    return turn_with_finally(memory, question, fit, respond, lambda m, s: s == "ok" and log(m, s))


@wrong("safe_turn", says="logged in their own turns")
def turn_logging_all(memory, question, fit, respond, log):
    def log_all(messages, status):
        log(memory["recent"] + messages if status == "ok" else messages, status)

    return turn_with_finally(memory, question, fit, respond, log_all)


@wrong("safe_turn", says="but your memory has")
def turn_with_old_summary(memory, question, fit, respond, log):
    return turn_with_finally(memory, question, fit, respond, log) | {"summary": memory["summary"]}


@wrong("safe_turn", says="changed its input `memory`")
def turn_in_place(memory, question, fit, respond, log):
    memory.update(turn_with_finally(memory, question, fit, respond, log))
    return dict(memory)
