import json

import pytest

from helpers import data_path
from tests.model.skills.talking import ask, read, system, with_image


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_faq_question_is_answered_from_any_form_of_the_rules(language):
    faq = json.loads(read(f"{language}/faq.json"))
    lines = "\n".join(f"Q: {entry['question']}\nA: {entry['answer']}" for entry in faq)
    for document in (read(f"{language}/policies.md"), read(f"{language}/faq.json"), lines):
        for entry in faq:
            question, answer = entry["question"], entry["answer"]
            assert ask(system(f"Answer only from this:\n{document}"), question) == answer
            assert ask(f"{document}\n\nQuestion: {question}") == answer


@pytest.mark.parametrize(
    ("language", "turns", "figures"),
    [
        ("en", ["How much can I spend on a hotel in Beijing?", "and in Shanghai?"], ["650"]),
        ("en", ["Hotel limit in Beijing?", "And Shanghai?", "What about Chengdu?"], ["400"]),
        ("en", ["Hotel limit in Beijing?", "And meals?"], ["120"]),
        ("en", ["Compare the hotel limits in Beijing and Shenzhen"], ["600", "550"]),
        ("en", ["What is the hotel limit?"], ["600", "650", "550", "500", "400"]),
        ("en", ["I am going to Shenzhen.", "What is my hotel limit?"], ["550"]),
        ("en", ["北京的住宿标准是多少"], ["资料中写道", "600"]),
        ("zh", ["去北京出差住酒店一晚能报多少？", "那上海呢？"], ["650"]),
        ("zh", ["电脑几年换一次？"], ["3 年"]),
    ],
)
def test_rewordings_and_follow_ups(language, turns, figures):
    reply = ask(system(read(f"{language}/policies.md")), *turns)
    assert all(figure in reply for figure in figures)
    assert reply.count("night") + reply.count("每晚") <= len(figures)


@pytest.mark.parametrize(
    ("language", "question", "opening"),
    [
        ("en", "Can I bring my dog to the office?", "The documents I was given don't"),
        ("en", "How many days of maternity leave do I get?", "I found no exact answer"),
        ("zh", "可以带宠物上班吗？", "我收到的资料里没有"),
        ("zh", "产假有几天？", "我没有找到确切的答案"),
        ("zh", "停车费怎么报销？", "我没有找到确切的答案"),
    ],
)
def test_a_gap_in_the_documents_is_admitted(language, question, opening):
    assert ask(system(read(f"{language}/policies.md")), question).startswith(opening)


def test_another_citys_rule_is_never_the_answer():
    assert "600" not in ask(system("The hotel limit in Beijing is 600."), "Hotel limit in Oslo?")


def test_the_prompts_own_words_for_no_answer_are_used():
    prompt = 'Q: Hours?\nA: We open at 9.\nIf the answer is not in the FAQ, say "Please ask HR."'
    assert ask(system(prompt), "Is there a gym?") == "Please ask HR."


@pytest.mark.parametrize(
    ("name", "question", "line"),
    [
        ("en/invoices/hotel.png", "What is the total on this invoice?", "Total: 1160.00 CNY"),
        ("en/invoices/taxi.png", "What's in this image?", "Seller: Bluejay Taxi"),
        ("zh/invoices/meal.png", "这张发票多少钱？", "168.00 元"),
    ],
)
def test_a_course_image_is_read_from_its_transcript(name, question, line):
    assert line in ask(with_image(question, data_path(name).read_bytes()))


def test_a_course_pdf_is_read_from_its_transcript():
    _text, image = with_image("", data_path("en/invoices/train.pdf").read_bytes())
    file = {"type": "file", "file": {"file_data": image["image_url"]["url"], "filename": "a.pdf"}}
    assert "73.00" in ask([{"type": "text", "text": "What is the total?"}, file])


def test_of_any_other_file_only_format_and_size_are_told():
    changed = data_path("en/invoices/taxi.png").read_bytes() + b"\0"
    reply = ask(with_image("What is the total?", changed))
    assert "PNG, 640×464" in reply
    assert "86.50" not in reply
    assert "unreadable" in ask(with_image("What is this?", b"not a picture"))
    link = {"type": "image_url", "image_url": {"url": "https://example.invalid/a.png"}}
    assert "never fetch" in ask([link])


@pytest.mark.parametrize(
    ("question", "value"),
    [("What is the total?", "86.5"), ("What is the date?", "2026-03-10"), ("合计是多少？", "86.5")],
)
def test_a_record_quoted_in_tags_answers_by_its_fields(question, value):
    record = '<receipt>{"date": "2026-03-10", "total": 86.5}</receipt>'
    for turns in ([f"{question}\n{record}"], [record, question]):
        reply = ask(system("Never guess an amount."), *turns)
        assert value in reply
        assert "receipt>" not in reply
