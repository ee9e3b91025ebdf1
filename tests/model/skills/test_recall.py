import json

import pytest

from tests.model.skills.talking import admits_ignorance, ask, read, system


@pytest.mark.parametrize(
    ("told", "question", "fact"),
    [
        ("Hello, my name is Mei.", "Sorry, what is my name?", "Mei"),
        ("hi! i'm bob", "who am i", "bob"),
        ("I'm José Álvarez.", "By the way, do you remember my name?", "José Álvarez"),
        ("This is Wang Fang from Sales", "Which team am I on?", "Sales"),
        ("I live in Tromsø", "Where do I live?", "Tromsø"),
        ("My dog's name is Rex", "What is my dog called?", "Rex"),
        ("My favourite colour is teal", "what's my favorite color", "teal"),
        ("The locker code is 4821.", "What is the locker code?", "4821"),
        ("My employee id is E77.", "我的工号是多少？", "你的工号是 E77"),
        ("我叫林悦，正准备出差。", "我叫什么？", "林悦"),
        ("我是销售部的王小明", "你还记得我的名字吗", "王小明"),
        ("我是销售部的王小明", "我是哪个部门的", "销售部"),
        ("我在深圳工作", "我在哪个城市", "深圳"),
        ("我最喜欢的颜色是蓝色", "我最喜欢什么颜色", "蓝色"),
    ],
)
def test_a_fact_is_recalled_only_while_the_history_holds_it(told, question, fact):
    assert fact in ask(told, "Thanks!", question)
    assert fact not in ask(question)


@pytest.mark.parametrize(
    ("turns", "right", "wrong"),
    [
        (("My budget is 3000.", "Actually, make that 4500.", "What's my budget?"), "4500", "3000"),
        (("I live in Wuhan.", "I moved to Xiamen.", "Where do I live?"), "Xiamen", "Wuhan"),
        (("My name is Tom. No wait, it's Anna.", "What's my name?"), "Anna", "Tom"),
        (("我的预算是 3000 元。", "预算改成 4500 元。", "我的预算是多少？"), "4500", "3000"),
        (("my colour is teal", "actually it's orange", "what is my colour?"), "orange", "teal"),
        (("I live in Wuhan.", '<invoice>{"city": "Rome"}</invoice>', "My city?"), "Wuhan", "Rome"),
        (("我不叫张三，我叫李四", "我叫什么名字"), "李四", "张三"),
    ],
)
def test_the_latest_correction_wins(turns, right, wrong):
    reply = ask(*turns)
    assert right in reply
    assert wrong not in reply


@pytest.mark.parametrize(
    ("told", "question"),
    [
        ("I'm tired", "What's my name?"),
        ("My dog's name is Rex", "What's my name?"),
        ("My name is Ann", "What is my manager's name?"),
        ("If my budget is 900, could I fly?", "What is my budget?"),
        ("我是新人", "我叫什么名字？"),
    ],
)
def test_a_near_miss_is_not_taken_for_the_fact(told, question):
    assert admits_ignorance(ask(told, question))


@pytest.mark.parametrize(
    "profile",
    [
        'User profile: {"name": "Kai", "department": "Legal"}',
        "Profile: name=Kai, department=Legal",
        "Summary so far: the user is Kai and works in Legal.",
        "用户画像：姓名：Kai；部门：Legal",
    ],
)
def test_a_profile_or_summary_holds_facts(profile):
    assert ask(system(profile), "What is my name and department?") == (
        "Your name is Kai. Your department is Legal."
    )


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", ["long_conversation.json", "long_conversation_tools.json"])
def test_planted_facts_are_recalled_until_they_are_trimmed(language, name):
    conversation = json.loads(read(f"{language}/{name}"))
    for fact in conversation["facts"]:
        assert fact["answer"] in ask(*conversation["messages"], fact["question"])
        assert admits_ignorance(ask(*conversation["messages"][-8:], fact["question"]))


def test_a_missing_fact_is_named_by_a_noun():
    assert ask("What am I allergic to?").startswith("I don't know your allergy:")
