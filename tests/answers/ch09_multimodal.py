import json
from base64 import b64decode, b64encode

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from tests.answers.kit import right, wrong

MIMES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"%PDF": "application/pdf"}


@right("make_block")
def block_by_table(content, name):
    for start, mime in MIMES.items():
        if content[: len(start)] == start:
            block = {"type": "image", "mime_type": mime, "base64": b64encode(content).decode()}
            return block | {"type": "file", "filename": name} if "pdf" in mime else block
    raise ValueError(name)


@wrong("make_block", says="is bytes")
def block_undecoded(data, filename):
    return block_by_table(data, filename) | {"base64": b64encode(data)}


@wrong("make_block", says="does not decode bytes")
def block_by_str(data, filename):
    return block_by_table(data, filename) | {"base64": str(b64encode(data))}


@wrong("make_block", says="with nothing round it")
def block_as_data_url(data, filename):
    block = block_by_table(data, filename)
    return block | {"base64": f"data:{block['mime_type']};base64,{block['base64']}"}


@wrong("make_block", says="has to be raised")
def block_returning_the_error(data, filename):
    return block_by_table(data, filename) if data.startswith(tuple(MIMES)) else ValueError()


@wrong("make_block", says="Going by the first bytes")
def block_by_name(data, filename):
    block = block_by_table(data, filename)
    return block | {"mime_type": "image/png"} if filename.endswith(".png") else block


@wrong("make_block", says="needs the `filename`")
def block_unnamed(data, filename):
    return {k: v for k, v in block_by_table(data, filename).items() if k != "filename"}


@wrong("make_block", says="none of the three formats")
def block_for_anything(data, filename):
    return block_by_table(data if data.startswith(tuple(MIMES)) else b"%PDF", filename)


@right("split_reasoning")
def reasoning_by_loop(message):
    found = {"reasoning": [], "text": []}
    for block in message.content_blocks:
        if block["type"] in found and block.get(block["type"]):
            found[block["type"]].append(block[block["type"]])
    return ["\n".join(found["reasoning"]), "".join(found["text"])]


@wrong("split_reasoning", says="you missed that")
def reasoning_first_only(reply):
    return reasoning_by_loop(reply)[0].split("\n")[0], reply.text


@wrong("split_reasoning", says="only the pieces that have words")
def reasoning_with_blanks(reply):
    blocks = [b for b in reply.content_blocks if b["type"] == "reasoning"]
    return "\n".join(b.get("reasoning", "") for b in blocks), reply.text


@wrong("split_reasoning", says="only the pieces that have words")
def reasoning_with_empty_words(reply):
    return "\n".join(b["reasoning"] for b in reply.content_blocks if "reasoning" in b), reply.text


@wrong("split_reasoning", says="words were withheld")
def reasoning_never_withheld(reply):
    blocks = [b for b in reply.content_blocks if b["type"] == "reasoning"]
    return "\n".join(b["reasoning"] for b in blocks if b["reasoning"]), reply.text


@wrong("split_reasoning", says="whole text is")
def reasoning_last_text(reply):
    texts = [b["text"] for b in reply.content_blocks if b["type"] == "text"]
    return reasoning_by_loop(reply)[0], texts[-1] if texts else ""


@wrong("split_reasoning", says="Your answer holds the reasoning")
def reasoning_leaked(reply):
    reasoning, answer = reasoning_by_loop(reply)
    return reasoning, reasoning + answer


def stowed(message, put, kinds=("image", "file", "audio"), decode=b64decode):
    if isinstance(message.content, str):
        return message.content
    return [
        {"type": "text", "text": f"[file: {put(decode(block['base64']))}]"}
        if "base64" in block and block["type"] in kinds
        else written
        for written, block in zip(message.content, message.content_blocks, strict=True)
    ]


def with_content(messages, content):
    return [m.model_copy(update={"content": content(m)}) for m in messages]


@right("stow_files")
def stow_keeping_spelling(history, save):
    return with_content(history, lambda m: stowed(m, save))


@wrong("stow_files", says="still carries")
def stow_images_only(messages, put):
    return with_content(messages, lambda m: stowed(m, put, kinds=("image",)))


@wrong("stow_files", says="takes the file's bytes")
def stow_the_text(messages, put):
    return with_content(messages, lambda m: stowed(m, put, decode=str))


@wrong("stow_files", says="never got its decoded bytes")
def stow_still_encoded(messages, put):
    return with_content(messages, lambda m: stowed(m, put, decode=str.encode))


@wrong("stow_files", says="lost its `id`")
def stow_in_new_messages(messages, put):
    return [m if stowed(m, put) == m.content else HumanMessage(stowed(m, put)) for m in messages]


@wrong("stow_files", says="no data to stow, but it changed")
def stow_rebuilding_all(messages, put):
    return with_content(stow_keeping_spelling(messages, put), lambda m: m.content_blocks)


@wrong("stow_files", says="carried no data, so it should stay")
def stow_by_searching_the_text(messages, put):
    def content(message):
        blocks = stowed(message, put)
        if isinstance(blocks, str):
            return blocks
        return [{"type": "text", "text": "[file]"} if "base64" in str(b) else b for b in blocks]

    return with_content(messages, content)


@right("read_stored")
def stored_by_choice(key, who, files):
    record = files.get(key, {})
    copy = "redacted" if who["role"] == "finance" else None
    if data := record.get("original" if record.get("owner") == who["id"] else copy):
        return data
    raise PermissionError(f"{who['id']} cannot open {key}")


@wrong("read_stored", says="does not own it")
def stored_falling_back(key, user, records):
    if key in records and user["role"] == "finance" and not records[key]["redacted"]:
        return records[key]["original"]
    return stored_by_choice(key, user, records)


@wrong("read_stored", says="owns the file")
def stored_role_first(key, user, records):
    return stored_by_choice(key, user | {"id": ""} if user["role"] == "finance" else user, records)


@wrong("read_stored", says="reveals that the file exists")
def stored_telling(key, user, records):
    if key not in records:
        raise PermissionError("no such file")
    return stored_by_choice(key, user, records)


@wrong("read_stored", says="No rule lets")
def stored_for_managers(key, user, records):
    return stored_by_choice(key, user | {"role": "finance"}, records)


@wrong("read_stored", says="No rule lets")
def stored_missing_copy(key, user, records):
    if key in records and user["role"] == "finance" and records[key]["owner"] != user["id"]:
        return records[key]["redacted"]
    return stored_by_choice(key, user, records)


@wrong("read_stored", says="does not own it")
def stored_by_part_of_the_id(key, user, records):
    if key in records and user["id"] in records[key]["owner"]:
        return records[key]["original"]
    return stored_by_choice(key, user, records)


@right("expense_messages")
def claim_with_two_tools(asked, invoice, result):
    url = f"data:image/png;base64,{invoice['image']['base64']}"
    picture = [{"type": "image_url", "image_url": {"url": url}}] * invoice["doubtful"]
    read = {"name": "read_invoice", "args": {"key": invoice["key"]}, "id": "a"}
    policy = {"name": "check_policy", "args": dict(invoice["fields"]), "id": "b"}
    verdict = json.dumps({"verdict": result["verdict"]})
    return [
        SystemMessage("Be brief."),
        HumanMessage([{"type": "text", "text": f"Question: {asked}"}, *picture]),
        AIMessage("", tool_calls=[read]),
        ToolMessage(json.dumps(invoice["fields"]), tool_call_id="a", artifact=[invoice["ocr"]]),
        AIMessage("", tool_calls=[policy]),
        ToolMessage(verdict, tool_call_id="b", artifact=json.dumps(result)),
    ]


def claim_but(position, question, invoice, result, **update):
    messages = claim_with_two_tools(question, invoice, result)
    messages[position] = messages[position].model_copy(update=update)
    return messages


@wrong("expense_messages", says="sends the `ocr` text")
def claim_sending_ocr(question, invoice, result):
    return claim_but(3, question, invoice, result, content=invoice["ocr"])


@wrong("expense_messages", says="`report` text is kept nowhere")
def claim_without_report(question, invoice, result):
    return claim_but(5, question, invoice, result, artifact=None)


@wrong("expense_messages", says="holds the image's data")
def claim_keeping_everything(question, invoice, result):
    return claim_but(3, question, invoice, result, artifact=invoice)


@wrong("expense_messages", says="shows the image as an image")
def claim_never_looking(question, invoice, result):
    return claim_but(1, question, invoice, result, content=question)


@wrong("expense_messages", says="belongs to this one claim")
def claim_in_the_rules(question, invoice, result):
    return claim_but(0, question, invoice, result, content=f"Check {invoice['fields']}")


@wrong("expense_messages", says="A provider would refuse")
def claim_with_wrong_id(question, invoice, result):
    return claim_but(5, question, invoice, result, tool_call_id="c")


@wrong("expense_messages", says="should end with the result")
def claim_already_answered(question, invoice, result):
    return [*claim_with_two_tools(question, invoice, result), AIMessage("Yes.")]
