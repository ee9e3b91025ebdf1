from langchain_core.messages import HumanMessage, SystemMessage

from tests.answers.kit import right, wrong


@right("ask")
def ask_with_tuples(llm, system, user):
    return llm.invoke([("system", system), ("user", user)]).content


@wrong("ask", says="only its text")
def ask_for_the_message(model, rules, question):
    return model.invoke([("system", rules), ("user", question)])


@wrong("ask", says="The roles that you sent were: user")
def ask_in_one_string(model, rules, question):
    return model.invoke(f"{rules}\n{question}").text


@wrong("ask", says="the parameter `rules`")
def ask_with_quoted_names(model, rules, question):
    return ask_with_tuples(model, "rules", "question")


@wrong("ask", says="`return` missing")
def ask_and_print(model, rules, question):
    print(ask_with_tuples(model, rules, question))


@wrong("ask", says="takes one list")
def ask_without_a_list(model, rules, question):
    return model.invoke(SystemMessage(rules), HumanMessage(question)).text
