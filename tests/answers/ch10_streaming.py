import json
import re
from contextlib import suppress
from itertools import accumulate, groupby

from langchain_core.exceptions import IncompleteStreamError
from langchain_core.messages import AIMessage, AIMessageChunk, message_chunk_to_message

from tests.answers.kit import right, wrong


def added(chunks):
    return sum(chunks, AIMessageChunk(""))


def whole(chunks):
    return message_chunk_to_message(added(chunks))


@right("screen_frames")
def frames_by_adding(parts):
    return [added(parts[: i + 1]).text for i, part in enumerate(parts) if part.text]


@wrong("screen_frames", says="only the newest piece")
def frames_of_pieces(chunks):
    return [chunk.text for chunk in chunks if chunk.text]


@wrong("screen_frames", says="neither adds a frame")
def frames_for_every_chunk(chunks):
    return list(accumulate(chunk.text for chunk in chunks))


@wrong("screen_frames", says="a space is text")
def frames_without_spaces(chunks):
    return list(accumulate(chunk.text for chunk in chunks if chunk.text.strip()))


@wrong("screen_frames", says="the text so far is")
def frames_with_added_spaces(chunks):
    return list(accumulate((c.text for c in chunks if c.text), lambda a, b: f"{a} {b}"))


@wrong("screen_frames", says="should be a string")
def frames_of_content(chunks):
    return list(accumulate(chunk.content for chunk in chunks if chunk.content))


def keeping(chunks, kept):
    for chunk in chunks:
        kept.append(chunk)
        if chunk.text:
            yield chunk.text


@right("relay_stream")
def relay_from_a_list(stream, write, finish=whole):
    kept = []
    try:
        yield from keeping(stream, kept)
    finally:
        if kept:
            write(finish(kept))


@wrong("relay_stream", says="never logged")
def relay_without_finally(chunks, log):
    kept = []
    yield from keeping(chunks, kept)
    log(whole(kept))


@wrong("relay_stream", says="type `AIMessageChunk`")
def relay_logging_a_chunk(chunks, log):
    return relay_from_a_list(chunks, log, added)


@wrong("relay_stream", says="add up to")
def relay_logging_text(chunks, log):
    return relay_from_a_list(chunks, log, lambda kept: AIMessage(added(kept).text))


@wrong("relay_stream", says="keeps a user waiting")
def relay_after_reading_all(chunks, log):
    yield from relay_from_a_list(list(chunks), log)


@wrong("relay_stream", says="your reader never got it")
def relay_swallowing(chunks, log):
    with suppress(ConnectionError):
        yield from relay_from_a_list(chunks, log)


@wrong("relay_stream", says="should be a generator")
def relay_as_a_list(chunks, log):
    return list(relay_from_a_list(chunks, log))


@wrong("relay_stream", says="calls to `log` is 2")
def relay_logging_each(chunks, log):
    for chunk in chunks:
        log(whole([chunk]))
        yield chunk.text


@wrong("relay_stream", says="does not go on from its `yield`")
def relay_keeping_too_late(chunks, log):
    kept = []
    try:
        for chunk in chunks:
            if chunk.text:
                yield chunk.text
            kept.append(chunk)
    finally:
        if kept:
            log(whole(kept))


def parsed(text):
    with suppress(ValueError):
        return json.loads(text)


def entry(part, args):
    return {"id": part["id"], "name": part["name"], "args": args}


def fragments(chunks):
    return [part for chunk in chunks for part in chunk.tool_call_chunks]


def grouped(parts):
    groups = [list(group) for _index, group in groupby(parts, lambda part: part["index"])]
    return [entry(group[0], parsed("".join(part["args"] for part in group))) for group in groups]


@right("strict_calls")
def calls_by_hand(chunks):
    return grouped(sorted(fragments(chunks), key=lambda part: part["index"]))


@wrong("strict_calls", says="is a guess")
def calls_as_guessed(chunks):
    return [entry(call, call["args"]) for call in added(chunks).tool_calls]


@wrong("strict_calls", says="one for each `index`")
def calls_never_interleaved(chunks):
    return grouped(fragments(chunks))


@wrong("strict_calls", says="just the keys")
def calls_with_every_key(chunks):
    return [part | {"args": parsed(part["args"])} for part in added(chunks).tool_call_chunks]


@wrong("strict_calls", says="join to the valid JSON `{}`")
def calls_without_empty_arguments(chunks):
    return [call | {"args": call["args"] or None} for call in calls_by_hand(chunks)]


@wrong("strict_calls", says="is still text")
def calls_never_parsed(chunks):
    return [entry(part, part["args"]) for part in added(chunks).tool_call_chunks]


@wrong("strict_calls", says="in order of `index`")
def calls_newest_first(chunks):
    return calls_by_hand(chunks)[::-1]


STOPPED = ("length", "content_filter")


def retrying(model, messages, attempts, *, catch=IncompleteStreamError, early=STOPPED, make=whole):
    for _attempt in range(attempts):
        try:
            chunks = list(model.stream(messages))
        except catch:
            continue
        reasons = [r for chunk in chunks if (r := chunk.response_metadata.get("finish_reason"))]
        if set(early) & set(reasons):
            raise ValueError("too long")
        if reasons:
            return make(chunks)
    raise ConnectionError("cut")


@right("stream_whole")
def whole_from_lists(llm, history, tries):
    return retrying(llm, history, tries)


@wrong("stream_whole", says="ended with `401`, which is not a cut")
def whole_catching_everything(model, messages, attempts):
    return retrying(model, messages, attempts, catch=Exception)


@wrong("stream_whole", says="should get `ValueError`")
def whole_accepting_length(model, messages, attempts):
    return retrying(model, messages, attempts, early=["content_filter"])


@wrong("stream_whole", says="ended with `content_filter`")
def whole_accepting_a_filtered_reply(model, messages, attempts):
    return retrying(model, messages, attempts, early=["length"])


@wrong("stream_whole", says="still a chunk")
def whole_as_a_chunk(model, messages, attempts):
    return retrying(model, messages, attempts, make=added)


@wrong("stream_whole", says="more requests than `attempts`")
def whole_once_too_often(model, messages, attempts):
    return retrying(model, messages, attempts + 1)


@wrong("stream_whole", says="did not try again")
def whole_at_first_try(model, messages, attempts):
    return retrying(model, messages, 1)


@wrong("stream_whole", says="nothing from an earlier attempt")
def whole_beginning_twice(model, messages, attempts):
    kept = []

    class Keeping:
        def stream(self, messages):
            for chunk in model.stream(messages):
                kept.append(chunk)
                yield chunk

    return retrying(Keeping(), messages, attempts, make=lambda chunks: whole(kept))


def masked(text):
    return re.sub(r"\d{12,}", "****", text)


@right("mask_stream")
def mask_by_character(texts, finish=masked):
    digits = ""
    for text in texts:
        for character in text:
            if character.isdigit():
                digits += character
            else:
                yield masked(digits) + character
                digits = ""
    yield finish(digits)


@wrong("mask_stream", says="reached the screen")
def mask_each_piece(pieces):
    for piece in pieces:
        yield masked(piece)


@wrong("mask_stream", says="was safe to show")
def mask_at_the_end(pieces):
    yield masked("".join(pieces))


@wrong("mask_stream", says="was never yielded")
def mask_forgetting_the_end(pieces):
    return mask_by_character(pieces, lambda digits: "")


@wrong("mask_stream", says="reached the screen")
def mask_but_for_the_end(pieces):
    return mask_by_character(pieces, str)


@wrong("mask_stream", says="the masked text is")
def mask_amounts_too(pieces):
    return mask_by_character(pieces, lambda digits: "****" if digits else "")
