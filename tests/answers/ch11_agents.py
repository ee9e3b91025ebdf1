from langchain.agents.middleware import wrap_model_call
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import HumanMessage, RemoveMessage, ToolMessage
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import Command

from tests.answers.kit import right, wrong


def config(thread_id):
    return {"configurable": {"thread_id": thread_id}}


def stored(agent, thread_id):
    return agent.get_state(config(thread_id)).values.get("messages", [])


def asked(agent, thread_id, messages):
    return agent.invoke({"messages": messages}, config(thread_id))["messages"]


@right("chat_turn")
def turn_by_length(bot, name, text):
    before = len(stored(bot, name))
    return asked(bot, name, text)[before + 1 :]


@right("chat_turn")
def turn_from_updates(agent, thread_id, question):
    steps = agent.stream({"messages": question}, config(thread_id), stream_mode="updates")
    return [m for step in steps for update in step.values() for m in update["messages"]]


@wrong("chat_turn", says="Return all of those")
def turn_answer_only(agent, thread_id, question):
    return asked(agent, thread_id, question)[-1:]


@wrong("chat_turn", says="holds more than")
def turn_by_text(agent, thread_id, question):
    messages = asked(agent, thread_id, question)
    return messages[[m.text for m in messages].index(question) + 1 :]


@wrong("chat_turn", says="Nothing was added")
def turn_in_one_thread(agent, thread_id, question):
    return turn_by_length(agent, "mei", question)


@wrong("chat_turn", says="already holds the earlier messages")
def turn_resending(agent, thread_id, question):
    history = [{"role": m.type, "content": m.text} for m in stored(agent, thread_id)]
    return asked(agent, thread_id, [*history, question])[-1:]


def turn_span(messages, message_id):
    ids = [m.id for m in messages]
    if message_id not in ids:
        return 0, 0
    starts = [i for i, m in enumerate(messages) if m.type == "human"] + [len(messages)]
    at = ids.index(message_id)
    return max(i for i in starts if i <= at), min(i for i in starts if i > at)


@right("forget_turn")
def forget_by_rewriting(history, wanted):
    start, end = turn_span(history, wanted)
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *history[:start], *history[end:]]


@wrong("forget_turn", says="changes nothing")
def forget_by_omission(messages, message_id):
    return forget_by_rewriting(messages, message_id)[1:]


@wrong("forget_turn", says="leaves it behind")
def forget_one_message(messages, message_id):
    return [RemoveMessage(id=m.id) for m in messages if m.id == message_id]


@wrong("forget_turn", says="Your update removes #2")
def forget_to_the_end(messages, message_id):
    start, end = turn_span(messages, message_id)
    return [RemoveMessage(id=m.id) for m in messages[start:] if end]


@wrong("forget_turn", says="plain string")
def forget_by_listing_ids(messages, message_id):
    start, end = turn_span(messages, message_id)
    return [m.id for m in messages[start:end]]


def this_turn(messages):
    return max(i for i, m in enumerate(messages) if m.type == "human")


def cleared(messages, end):
    return [
        ToolMessage("[cleared]", tool_call_id=m.tool_call_id) if m.type == "tool" and i < end else m
        for i, m in enumerate(messages)
    ]


@right("clear_old_results")
def clear_with_new_messages(req, send):
    return send(req.override(messages=cleared(req.messages, this_turn(req.messages))))


@wrong("clear_old_results", says="stored history has changed")
def clear_in_place(request, handler):
    for message in request.messages[: this_turn(request.messages)]:
        if message.type == "tool":
            message.content = "[cleared]"
    return handler(request)


@wrong("clear_old_results", says="the model needs it")
def clear_all_but_the_last(request, handler):
    return handler(request.override(messages=cleared(request.messages, len(request.messages) - 1)))


@wrong("clear_old_results", says="is a result from an earlier turn")
def clear_and_drop_the_copy(request, handler):
    request.override(messages=cleared(request.messages, this_turn(request.messages)))
    return handler(request)


@wrong("clear_old_results", says="keep every message")
def clear_by_trimming(request, handler):
    return handler(request.override(messages=request.messages[this_turn(request.messages) :]))


@wrong("clear_old_results", says="returned `None`")
def clear_without_return(request, handler):
    clear_with_new_messages(request, handler)


@wrong("clear_old_results", says="Call `handler` once")
def clear_without_sending(request, handler):
    return request.override(messages=cleared(request.messages, this_turn(request.messages)))


@wrong("clear_old_results", says="Take the line `@wrap_model_call` off")
@wrap_model_call
def clear_decorated(request, handler):
    return clear_with_new_messages(request, handler)


def missing(message, messages, status="error"):
    answered = [m.tool_call_id for m in messages if m.type == "tool"]
    ids = [call["id"] for call in getattr(message, "tool_calls", [])]
    return [ToolMessage("失败", tool_call_id=i, status=status) for i in ids if i not in answered]


def rewritten(messages, after):
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *(x for m in messages for x in [m, *after(m)])]


@right("mend_thread")
def mend_only_if_needed(history):
    update = rewritten(history, lambda m: missing(m, history)[::-1])
    return update if len(update) > len(history) + 1 else []


@wrong("mend_thread", says="not straight after")
def mend_by_appending(messages):
    return [result for m in messages for result in missing(m, messages)]


@wrong("mend_thread", says="loses, changes or reorders")
def mend_by_removing(messages):
    return [RemoveMessage(id=m.id) for m in messages if missing(m, messages)]


@wrong("mend_thread", says="no unanswered call is waiting")
def mend_every_call(messages):
    return rewritten(messages, lambda m: missing(m, []))


@wrong("mend_thread", says="still has no result")
def mend_the_first_call(messages):
    return rewritten(messages, lambda m: missing(m, messages)[:1])


@wrong("mend_thread", says='needs `status="error"`')
def mend_as_success(messages):
    return rewritten(messages, lambda m: missing(m, messages, "success"))


def expense(runtime, allowed, added, text):
    status = "success" if allowed else "error"
    result = ToolMessage(text, tool_call_id=runtime.tool_call_id, status=status)
    return Command(update={"expenses": added if allowed else [], "messages": [result]})


@right("add_expense")
def expense_in_one_update(cny, rt):
    limit = rt.state["limit"]
    return expense(rt, 0 < cny <= limit, [cny], f"金额{cny}元，上限{limit}元")


@wrong("add_expense", says="The reducer adds")
def expense_with_the_old_ones(amount, runtime):
    limit, expenses = runtime.state["limit"], [*runtime.state["expenses"], amount]
    return expense(runtime, 0 < amount <= limit, expenses, f"{amount} of {limit}")


@wrong("add_expense", says="needs the status `error`")
def expense_below_zero(amount, runtime):
    limit = runtime.state["limit"]
    return expense(runtime, amount <= limit, [amount], f"{amount} of {limit}")


@wrong("add_expense", says="needs the status `success`")
def expense_strictly_under(amount, runtime):
    limit = runtime.state["limit"]
    return expense(runtime, 0 < amount < limit, [amount], f"{amount} of {limit}")


@wrong("add_expense", says="does not mention")
def expense_unexplained(amount, runtime):
    return expense(runtime, 0 < amount <= runtime.state["limit"], [amount], f"{amount} CNY")


@wrong("add_expense", says="where a `Command` is needed")
def expense_in_place(amount, runtime):
    runtime.state["expenses"].append(amount)
    return f"Added {amount}."


@wrong("add_expense", says="lost at the next turn")
def expense_outside_the_update(amount, runtime):
    limit = runtime.state["limit"]
    if 0 < amount <= limit:
        runtime.state["expenses"].append(amount)
    return expense(runtime, 0 < amount <= limit, [], f"{amount} of {limit}")


@wrong("add_expense", says="Take the line `@tool` off")
@tool
def expense_decorated(amount: int, runtime: ToolRuntime):
    """Add one expense."""
    return expense_in_one_update(amount, runtime)


def decision(reason):
    return {"type": "approve"} if reason is None else {"type": "reject", "message": reason}


def approving(agent, thread, question, review, *, decide=decision, pauses=9):
    agent.invoke({"messages": [HumanMessage(question)]}, thread)
    for _pause in range(pauses):
        for waiting in agent.get_state(thread).interrupts:
            actions = waiting.value["action_requests"]
            decisions = [decide(review(action["name"], action["args"])) for action in actions]
            agent.invoke(Command(resume={"decisions": decisions}), thread)
    return agent.get_state(thread).values["messages"][-1].text


@right("run_with_approval")
def approval_from_the_checkpoint(bot, settings, text, judge):
    return approving(bot, settings, text, judge)


@wrong("run_with_approval", says="Nothing was added")
def approval_in_one_thread(agent, thread, question, review):
    return approving(agent, config("mei"), question, review)


@wrong("run_with_approval", says="Only `None` approves")
def approval_of_an_empty_reason(agent, thread, question, review):
    return approving(agent, thread, question, review, decide=lambda r: decision(r or None))


@wrong("run_with_approval", says="still paused")
def approval_once(agent, thread, question, review):
    return approving(agent, thread, question, review, pauses=1)


@wrong("run_with_approval", says="but it was paid")
def approval_of_everything(agent, thread, question, review):
    return approving(agent, thread, question, review, decide=lambda reason: decision(None))


@wrong("run_with_approval", says="was not told why")
def approval_without_reasons(agent, thread, question, review):
    return approving(agent, thread, question, review, decide=lambda r: decision(r and "No."))


@wrong("run_with_approval", says="each waiting action once")
def approval_asking_twice(agent, thread, question, review):
    return approving(agent, thread, question, lambda *action: review(*action) and review(*action))
