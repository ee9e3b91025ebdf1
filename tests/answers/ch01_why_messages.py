from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from tests.answers.kit import right, wrong


@right("user_lines")
def lines_by_index(chat):
    return [(i, str(chat[i].text)) for i in range(len(chat)) if isinstance(chat[i], HumanMessage)]


@wrong("user_lines", says="no human message stands there")
def lines_numbered_after_filtering(messages):
    return list(enumerate(m.text for m in messages if m.type == "human"))


@wrong("user_lines", says="that is its `content`")
def lines_of_content(messages):
    return [(i, m.content) for i, m in enumerate(messages) if m.type == "human"]


@wrong("user_lines", says="You left out")
def lines_by_wire_role(messages):
    return [(i, m.text) for i, m in enumerate(messages) if m.type == "user"]


@right("next_turn")
def turn_on_a_copy(model, history, text):
    chat = history.copy()
    chat.append(HumanMessage(content=text))
    chat.append(model.invoke(chat))
    return chat


@wrong("next_turn", says="the whole history")
def turn_without_history(model, history, text):
    return [*history, HumanMessage(text), model.invoke(text)]


@wrong("next_turn", says="The next call needs both")
def turn_losing_the_question(model, history, text):
    return [*history, model.invoke([*history, HumanMessage(text)])]


@wrong("next_turn", says="loses its metadata")
def turn_rebuilding_the_reply(model, history, text):
    *request, reply = turn_on_a_copy(model, history, text)
    return [*request, AIMessage(reply.text)]


@wrong("next_turn", says="changed its input `history`")
def turn_in_place(model, history, text):
    history += turn_on_a_copy(model, history, text)[-2:]
    return history


@right("build_context")
def context_by_adding(rules, profile, history, policies, question):
    system = "\n".join(rules) + (f"\n{profile}" if profile else "")
    human = "".join("<policy>" + text + "</policy>\n" for text in policies) + question
    earlier = [m for m in history if not isinstance(m, SystemMessage)]
    return [SystemMessage(system), *earlier, HumanMessage(human)]


@wrong("build_context", says="the word `None`")
def context_with_none(rules, profile, *rest):
    return context_by_adding(rules, str(profile), *rest)


@wrong("build_context", says="count as one of your rules")
def context_with_policy_as_rule(rules, profile, history, policies, question):
    return context_by_adding(rules + policies, profile, history, [], question)


@wrong("build_context", says="a second system message")
def context_with_old_rules(rules, profile, history, policies, question):
    first, last = context_by_adding(rules, profile, [], policies, question)
    return [first, *history, last]


@wrong("build_context", says="an empty one counts")
def context_with_a_stray_line(rules, profile, history, policies, question):
    return context_by_adding(rules, profile, history, policies, "\n" + question)


@wrong("build_context", says="tool message is gone")
def context_of_two_speakers(rules, profile, history, *rest):
    spoken = [m for m in history if m.type in ("human", "ai")]
    return context_by_adding(rules, profile, spoken, *rest)


@wrong("user_lines", says="one position twice")
def lines_by_search(messages):
    return [(messages.index(m), m.text) for m in messages if m.type == "human"]


@wrong("user_lines", says="even one with no text")
def lines_with_words(messages):
    return [line for line in lines_by_index(messages) if line[1]]


@wrong("user_lines", says="is the string")
def lines_stripped(messages):
    return [(i, text.strip()) for i, text in lines_by_index(messages)]


@wrong("next_turn", says="the whole history")
def turn_with_a_window(model, history, text):
    return [*history, *turn_on_a_copy(model, history[-20:], text)[-2:]]


@wrong("next_turn", says="lost its roles")
def turn_sending_texts(model, history, text):
    return [*history, HumanMessage(text), model.invoke([*(m.text for m in history), text])]
