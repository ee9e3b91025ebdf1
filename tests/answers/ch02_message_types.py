import json
import re

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from tests.answers.kit import right, wrong


@right("replace_rules")
def rules_by_position(history, text):
    kept = [m for i, m in enumerate(history) if i or m.type != "system"]
    return [SystemMessage(content=text, id="rules"), *kept]


@wrong("replace_rules", says="two sets")
def rules_in_front(messages, rules):
    return [SystemMessage(rules), *messages]


@wrong("replace_rules", says="it was not a system message")
def rules_over_anything(messages, rules):
    return [SystemMessage(rules), *messages[1:]]


@wrong("replace_rules", says="It is a note")
def rules_without_notes(messages, rules):
    return [SystemMessage(rules), *(m for m in messages if m.type != "system")]


@wrong("replace_rules", says="should begin with a `SystemMessage`")
def rules_from_the_user(messages, rules):
    return [HumanMessage(rules), *rules_by_position(messages, rules)[1:]]


@right("signed_question")
def signed_by_loop(text, author, message_id):
    for mark in "<|\\/>":
        author = author.replace(mark, " ")
    return HumanMessage(text, name="_".join(author.split()) or None, id=message_id)


def signer(name_of):
    return lambda text, author, message_id: HumanMessage(text, name=name_of(author), id=message_id)


for says, name_of in [
    ("still holds", lambda author: "_".join(author.replace("/", " ").split()) or None),
    ("should be `None`", lambda author: "_".join(re.findall(r"[^\s<|\\/>]+", author))),
    ("should stay as it is", lambda author: "_".join(re.findall(r"[A-Za-z]+", author)) or None),
    ("Add one `_`", lambda author: re.sub(r"[\s<|\\/>]", "", author) or None),
]:
    wrong("signed_question", says=says)(signer(name_of))


@wrong("signed_question", says="`id` should be")
def signed_without_id(text, author, message_id):
    return signed_by_loop(text, author, None)


def this_turn(messages):
    asked = [i for i, m in enumerate(messages) if m.type == "human"]
    return messages[asked[-1] :] if asked else messages


def answers(messages):
    return [m for m in messages if m.type == "ai" and m.text and not m.tool_calls]


@right("final_answer")
def final_going_forwards(messages):
    return next((m.text for m in answers(this_turn(messages))[::-1]), None)


@wrong("final_answer", says="list of content blocks")
def final_content(messages):
    return next((m.content for m in answers(this_turn(messages))[::-1]), None)


@wrong("final_answer", says="has spoken again")
def final_of_any_turn(messages):
    return next((m.text for m in answers(messages)[::-1]), None)


@wrong("final_answer", says="also calls a tool")
def final_aside(messages):
    return next((m.text for m in this_turn(messages)[::-1] if m.type == "ai" and m.text), None)


@wrong("final_answer", says="a newer answer")
def final_first(messages):
    return next((m.text for m in answers(this_turn(messages))), None)


@wrong("final_answer", says="You returned `None`")
def final_by_wire_role(messages):
    return next((m.text for m in messages if m.type == "assistant"), None)


def amender(types=("ai",), **changes):
    def amend(messages, message_id, text):
        if not any(m.id == message_id and m.type in types for m in messages):
            raise ValueError(message_id)
        update = {"content": text, "name": "reviewer", **changes}
        return [m.model_copy(update=update) if m.id == message_id else m for m in messages]

    return amend


NO_RECORD = {"usage_metadata": None, "response_metadata": {}}
right("amend_answer")(amender(**NO_RECORD))
wrong("amend_answer", says="still has `usage_metadata`")(amender())
wrong("amend_answer", says="still has `response_metadata`")(amender(usage_metadata=None))
wrong("amend_answer", says="tool calls")(amender(**NO_RECORD, tool_calls=[]))
wrong("amend_answer", says="lost the id")(amender(**NO_RECORD, id=None))
wrong("amend_answer", says="raise `ValueError`")(amender(("ai", "human"), **NO_RECORD))


@wrong("amend_answer", says="changed its input")
def amend_in_place(messages, message_id, text):
    for i, m in enumerate(messages):
        if m.id == message_id and m.type == "ai":
            messages[i] = AIMessage(text, id=m.id, name="reviewer", tool_calls=m.tool_calls)
            return list(messages)
    raise ValueError(message_id)


def readable(data):
    return json.dumps(data, ensure_ascii=False, indent=1)


def looker(write=readable, error="Error 404: {}", status="error", keep=dict, whole=False):
    def result(call, contract):
        number, labels = call["args"]["number"], {"tool_call_id": call["id"], "name": call["name"]}
        if not (record := contract.get(number)):
            return ToolMessage(error.format(number), status=status, **labels)
        brief = record if whole else {"text": record["text"], "title": record["title"]}
        return ToolMessage(write(brief), artifact=keep(record), **labels)

    return lambda reply, contract: [result(call, contract) for call in reply.tool_calls]


right("answer_lookups")(looker())
wrong("answer_lookups", says="not valid JSON")(looker(write=dict))
wrong("answer_lookups", says="escapes")(looker(write=json.dumps))
wrong("answer_lookups", says="and nothing else")(looker(whole=True))
wrong("answer_lookups", says="reads only the content")(looker(error=""))
wrong("answer_lookups", says="says that the call succeeded")(looker(status="success"))
wrong("answer_lookups", says="whole record")(looker(keep=lambda record: None))


@wrong("answer_lookups", says="Every call needs one result")
def lookups_that_succeed(reply, contract):
    return [m for m in looker()(reply, contract) if m.status == "success"]
