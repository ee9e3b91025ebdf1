"""Ordinary rewordings of what the lessons ask, one or two for each kind."""

import json
from typing import Literal

import pytest
from pydantic import create_model

from helpers import data_path, offline_model
from helpers.model.skills import lexicon
from helpers.model.skills.words import broadened, terms, traces
from tests.model.skills.talking import admits_ignorance, ask, converse, system, user, with_image


def get_weather(city: str):
    """Get the weather in a city."""
    return f"{city}: cloudy, 18 C"


def web_search(query: str):
    """Search the web."""
    return "Nothing found."


def set_reminder(time: str, content: str):
    """设置提醒。"""
    return "ok"


def arguments(text):
    rounds, _reply = converse(text, functions=[get_weather, web_search, set_reminder])
    return [value for calls in rounds for _name, given in calls for value in given.values()]


def extract(text, **fields):
    schema = create_model("Record", **{name: (kind, ...) for name, kind in fields.items()})
    return offline_model().with_structured_output(schema).invoke(text).model_dump()


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["Hello, this is Ines from legal", "Who am I?"], "Your name is Ines."),
        (["我有一条狗，名字叫旺财。", "我的狗叫什么？"], "你的狗是旺财。"),
        (["我的面试是周二。", "记错了，是周三。", "我的面试是哪天？"], "你的面试是周三。"),
        (["我要去武汉。", "不去武汉了，改去长沙。", "我要去哪？"], "你的目的地是长沙。"),
        (
            ["根据以下资料回答：老周在码头值班。猫喜欢鱼。\n问题：老周在哪值班？"],
            "老周在码头值班。",
        ),
        (["我叫孙悦。", "回顾一下我们的对话"], "用户的名字是孙悦。"),
        (["Here is my ticket."], "Noted."),
    ],
)
def test_reply(turns, expected):
    assert ask(*turns) == expected


def test_a_pets_name_is_not_the_users():
    assert admits_ignorance(ask("我养了一只猫，叫豆豆。", "我叫什么？"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("weather in rome and quito", ["Rome", "Quito"]),
        ("The weather is nice in Rome.", []),
        ("今天上海天气不错", []),
        ("今天上海天气真好！", []),
        ("帮我搜一下向量数据库", ["向量数据库"]),
        ("下午4点提醒我订酒店", ["下午4点", "订酒店"]),
    ],
)
def test_tool_arguments(text, expected):
    assert arguments(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("我在杭州打了一次车。", "taxi"), ("下班打个车", "taxi")]
)
def test_a_chinese_verb_may_be_split(text, expected):
    assert extract(text, category=Literal["hotel", "taxi", "meal"]) == {"category": expected}


def test_a_name_may_be_a_things():
    assert extract("小熊电饭煲售价199元。", name=str, price=float)["name"] == "小熊电饭煲"
    event = extract("Ann and Raj go to a book club on Monday.", name=str, participants=list[str])
    assert event == {"name": "book club", "participants": ["Ann", "Raj"]}


def test_a_field_takes_a_word_for_one_of_its_kind():
    assert extract("Oslo: cloudy, 4 C", conditions=str) == {"conditions": "cloudy"}


def test_json_keys_need_not_be_called_keys():
    reply = ask("用 JSON 返回 name 和 age：赵磊今年52岁。", response_format={"type": "json_object"})
    assert json.loads(reply) == {"name": "赵磊", "age": 52}


@pytest.mark.parametrize(
    ("language", "question", "total"),
    [("en", "How much is it?", "Total: 1160.00 CNY."), ("zh", "花了多少？", "1160.00 元。")],
)
def test_how_much_asks_for_an_invoices_total(language, question, total):
    image = data_path(f"{language}/invoices/hotel.png").read_bytes()
    assert ask(with_image(question, image)).endswith(total)
    assert ask(user(with_image("", image)), question).endswith(total)


def test_handing_over_an_invoice_reads_all_of_it():
    image = data_path("zh/invoices/hotel.png").read_bytes()
    reply = ask(with_image("这是我的发票。", image), functions=[get_weather])
    assert "江灯酒店" in reply
    assert "1160.00" in reply


def test_no_text_that_bears_on_a_term_is_skipped_unread():
    known = f"{lexicon.IDEAS} {lexicon.CITIES}".replace(">", "").split()
    for word in [*known, *lexicon.COMPOUNDS, "Cities", "Batteries", "E1024", "打了个车", "图书馆"]:
        for text in (word, word.replace("-", " "), f"{word}s"):
            for term in broadened(terms(text)):
                assert any(trace in text.lower() for trace in traces(frozenset([term]))), text


def test_a_document_in_json_escapes_is_read():
    faq = json.dumps([{"question": "食堂几点开门？", "answer": "七点。"}])
    assert ask(system(faq), "食堂几点开门？") == "七点。"


def test_an_act_already_done_is_not_ordered():
    def send_email(to: str, content: str):
        """发送邮件。"""

    assert converse("邮件我昨天已经发过了。", functions=[send_email])[0] == []
