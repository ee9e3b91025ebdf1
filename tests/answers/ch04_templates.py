from enum import StrEnum
from typing import Literal

from langchain_core.exceptions import ModelRefusalError
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from openai import LengthFinishReasonError
from pydantic import ValidationError, create_model

from tests.answers.kit import right, wrong

DRAFT = ("human", "<draft>{draft}</draft>")
QUESTION = ("human", "{question}")
FORMAT = '{"answer": "..."}'


@right("rewrite_chain")
def rewrite_with_a_function(llm):
    return (
        ChatPromptTemplate.from_messages([("system", "{tone}!"), DRAFT]) | llm | (lambda m: m.text)
    )


@wrong("rewrite_chain", says="of type `AIMessage`")
def rewrite_without_parser(model):
    return ChatPromptTemplate([("system", "{tone}"), DRAFT]) | model


@wrong("rewrite_chain", says="includes `model`")
def rewrite_without_model(model):
    return ChatPromptTemplate([("system", "{tone}"), DRAFT])


@wrong("rewrite_chain", says="exactly `'<draft>")
def rewrite_without_tags(model):
    return ChatPromptTemplate([("system", "{tone}"), ("human", "{draft}")]) | model


@wrong("rewrite_chain", says="The draft is in the system message")
def rewrite_with_draft_as_rules(model):
    return ChatPromptTemplate([("system", "{tone} {draft}"), DRAFT]) | model | StrOutputParser()


@wrong("rewrite_chain", says="`{tone}`, unfilled")
def rewrite_with_finished_rules(model):
    return ChatPromptTemplate([SystemMessage("{tone}"), DRAFT]) | model | StrOutputParser()


@right("policy_prompt")
def policy_as_a_message(text):
    return ChatPromptTemplate([SystemMessage(text + FORMAT), QUESTION])


@right("policy_prompt")
def policy_escaped(policy):
    escaped = (policy + FORMAT).replace("{", "{{").replace("}", "}}")
    return ChatPromptTemplate([("system", escaped), QUESTION])


@wrong("policy_prompt", says="also asks for `policy`")
def policy_left_open(policy):
    return ChatPromptTemplate([("system", "{policy} {" + FORMAT + "}"), QUESTION])


@wrong("policy_prompt", says="no `question` variable")
def policy_with_finished_question(policy):
    return ChatPromptTemplate([SystemMessage(policy + FORMAT), HumanMessage("{question}")])


@wrong("policy_prompt", says="with double braces")
def policy_doubled_needlessly(policy):
    return ChatPromptTemplate([SystemMessage(policy + " {" + FORMAT + "}"), QUESTION])


@wrong("policy_prompt", says="character for character")
def policy_without_braces(policy):
    return policy_as_a_message(policy.replace("{", "(").replace("}", ")"))


@wrong("policy_prompt", says="character for character")
def policy_stripped(policy):
    return policy_as_a_message(policy.strip())


def with_examples(tickets, chosen, reply=AIMessage):
    shots = [m for t in chosen for m in (HumanMessage(t["text"]), reply(t["topic"]))]
    topics = SystemMessage(str({t["topic"] for t in tickets}))
    return ChatPromptTemplate([topics, *shots, QUESTION])


def firsts(tickets, n):
    return [
        t for i, t in enumerate(tickets) if sum(e["topic"] == t["topic"] for e in tickets[:i]) < n
    ]


@right("routing_prompt")
def routing_with_messages(tickets, n):
    return with_examples(tickets, firsts(tickets, n))


@wrong("routing_prompt", says="The number of examples")
def routing_by_slice(tickets, n):
    return with_examples(tickets, tickets[:n])


@wrong("routing_prompt", says="its first tickets")
def routing_from_the_end(tickets, n):
    return with_examples(tickets, firsts(tickets[::-1], n)[::-1])


@wrong("routing_prompt", says="keep the order")
def routing_by_topic(tickets, n):
    return with_examples(tickets, sorted(firsts(tickets, n), key=lambda t: t["topic"]))


@wrong("routing_prompt", says="should contain")
def routing_with_shown_topics(tickets, n):
    return with_examples(firsts(tickets, n), firsts(tickets, n))


@wrong("routing_prompt", says="followed by an AI message")
def routing_in_one_voice(tickets, n):
    return with_examples(tickets, firsts(tickets, n), HumanMessage)


def ask(model, faq, earlier, question):
    rules = " ".join(text for entry in faq for text in entry.values())
    return model.invoke([SystemMessage(rules), *earlier, question])


def last(history, count):
    return history[max(0, len(history) - count) :]


@right("faq_assistant")
def faq_by_hand(llm, entries, chat, text, turns=3):
    return [*chat, HumanMessage(text), ask(llm, entries, last(chat, 2 * turns), text)]


@wrong("faq_assistant", says="With `turns=0`")
def faq_minus_zero(model, faq, history, question, turns=3):
    return [*history, HumanMessage(question), ask(model, faq, history[-2 * turns :], question)]


@wrong("faq_assistant", says="two for each turn")
def faq_counting_messages(model, faq, history, question, turns=3):
    return [*history, HumanMessage(question), ask(model, faq, last(history, turns), question)]


@wrong("faq_assistant", says="Send the newest turns")
def faq_with_oldest_turns(model, faq, history, question, turns=3):
    return [*history, HumanMessage(question), ask(model, faq, history[: 2 * turns], question)]


@wrong("faq_assistant", says="sent twice")
def faq_asking_twice(model, faq, history, question, turns=3):
    chat = [*history, HumanMessage(question)]
    return [*chat, ask(model, faq, chat, question)]


@wrong("faq_assistant", says="the whole of `history`")
def faq_storing_the_window(model, faq, history, question, turns=3):
    return faq_by_hand(model, faq, last(history, 2 * turns), question, turns)


@wrong("faq_assistant", says="the model's own `AIMessage`")
def faq_with_rebuilt_reply(*args):
    *chat, reply = faq_by_hand(*args)
    return [*chat, AIMessage(reply.text)]


@wrong("faq_assistant", says="backslashes added")
def faq_as_a_printed_list(model, faq, *rest):
    return faq_by_hand(model, [{"all": str(faq)}], *rest)


class Kind(StrEnum):
    ANNUAL = "annual"
    SICK = "sick"
    UNPAID = "unpaid"


KINDS = Literal["annual", "sick", "unpaid"]
UNUSABLE = (ValidationError, ModelRefusalError, LengthFinishReasonError)


def read(model, text, kind=KINDS, days=int | None, catch=UNUSABLE, span=range(1, 31), **options):
    schema = create_model("Leave", kind=(kind, ...), days=(days, ...))
    try:
        leave = model.with_structured_output(schema, **options).invoke([("system", "Read."), text])
    except catch:
        return None
    return dict(leave) if leave and leave.days in (None, *span) else None


@right("read_leave")
def leave_with_an_enum(llm, words):
    return read(llm, words, kind=Kind)


@right("read_leave")
def leave_as_a_tool(model, text):
    return read(model, text, method="function_calling")


@wrong("read_leave", says="hid it")
def leave_catching_everything(model, text):
    return read(model, text, catch=Exception)


@wrong("read_leave", says="raises `OpenAIRefusalError`")
def leave_without_refusals(model, text):
    return read(model, text, catch=(ValidationError, LengthFinishReasonError))


@wrong("read_leave", says="make a number up")
def leave_with_required_days(model, text):
    return read(model, text, days=int)


@wrong("read_leave", says="the three values")
def leave_of_any_kind(model, text):
    return read(model, text, kind=str)


@wrong("read_leave", says="is unusable")
def leave_of_no_days(model, text):
    return read(model, text, span=range(31))


@wrong("read_leave", says="is a good one")
def leave_under_thirty(model, text):
    return read(model, text, span=range(1, 30))


@wrong("read_leave", says="should be an `int`")
def leave_in_fractions(model, text):
    return read(model, text, days=float | None)


@wrong("read_leave", says="Only `days` may be")
def leave_of_no_kind(model, text):
    return read(model, text, kind=KINDS | None)
