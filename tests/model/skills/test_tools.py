from typing import Literal

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from helpers.model.skills.reply import compose_reply
from tests.model.skills.talking import converse, system, user


def get_weather(city: str):
    """Get the weather for a city."""
    return "sunny"


def get_hotel_limit(city: str):
    """查询某个城市的住宿标准。"""
    return {"error": "no such city"} if city == "Atlantis" else {"city": city, "limit": 500}


def get_employee(employee_id: str):
    """Look up an employee's name, department and city."""
    return {"name": "Lin", "city": "Chengdu"}


def submit_claim(
    employee_id: str,
    amount: float,
    category: Literal["hotel", "meal", "transport"],
    urgent: bool = False,
):
    """Submit an expense claim."""
    return {"claim_id": "C-1"}


def book_flight(origin: str, destination: str, date: str, passengers: int = 1):
    """Book a flight."""
    return "booked"


def get_stock_price(ticker: str):
    """Latest price of a stock."""
    return 187.2


def schedule_meeting(attendees: list[str], time: str):
    """Schedule a meeting."""
    return "scheduled"


def add(a: int, b: int):
    """Add two numbers."""
    return a + b


def divide(a: float, b: float):
    """Divide a by b."""
    return a / b


FUNCTIONS = (
    get_weather,
    get_hotel_limit,
    get_employee,
    submit_claim,
    book_flight,
    get_stock_price,
    schedule_meeting,
    add,
    divide,
)
TOOLS = [convert_to_openai_tool(function) for function in FUNCTIONS]


def rounds(*turns, **options):
    """The last turn's calls, as `name(values)`, one string a round."""
    made, _text = converse(*turns, functions=FUNCTIONS, **options)
    return [
        " ".join(f"{name}({','.join(map(str, arguments.values()))})" for name, arguments in calls)
        for calls in made
    ]


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        ("Weather in Hangzhou and Oslo?", "get_weather(Hangzhou) get_weather(Oslo)"),
        ("杭州和上海的天气怎么样？", "get_weather(杭州) get_weather(上海)"),
        ("齐齐哈尔和景德镇明天天气怎么样", "get_weather(齐齐哈尔) get_weather(景德镇)"),
        ("景德镇和杭州的天气", "get_weather(景德镇) get_weather(杭州)"),
        ("克拉玛依明天会下雨吗？", "get_weather(克拉玛依)"),
        (
            "Weather in Wuhan and the hotel cap in Xi'an?",
            "get_weather(Wuhan) get_hotel_limit(Xi'an)",
        ),
        ("Submit a taxi claim of 86.5 yuan for E7, urgent", "submit_claim(E7,86.5,transport,True)"),
        ("帮我提交报销：工号E7，午餐一百二十元，不急", "submit_claim(E7,120,meal,False)"),
        (
            "Book a flight to Tokyo from Rome on 2026/5/2 for two people",
            "book_flight(Rome,Tokyo,2026-05-02,2)",
        ),
        ("Stock prices of AAPL and MSFT?", "get_stock_price(AAPL) get_stock_price(MSFT)"),
        ("特斯拉的股价是多少？", "get_stock_price(特斯拉)"),
        ("Schedule a meeting with Tom and Raj at 2pm", "schedule_meeting(['Tom', 'Raj'],2pm)"),
        ("Who are E1 and E2?", "get_employee(E1) get_employee(E2)"),
        ("What is 12 + 7?", "add(12,7)"),
    ],
)
def test_one_round(question, calls):
    assert rounds(question) == [calls]


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        (
            "What is the hotel limit where E1024 works?",
            ["get_employee(E1024)", "get_hotel_limit(Chengdu)"],
        ),
        ("员工E1024所在城市的天气如何？", ["get_employee(E1024)", "get_weather(Chengdu)"]),
        ("Add 3 and 5, then divide the result by 2", ["add(3,5)", "divide(8,2)"]),
    ],
)
def test_a_second_round_uses_the_first_result(question, calls):
    assert rounds("I live in Paris.", question) == calls


@pytest.mark.parametrize(
    "text",
    [
        "Hi there",
        "谢谢",
        "I work in Hangzhou.",
        "How do I submit a claim?",
        "Don't submit the hotel claim of 480 for E7",
        "What's the meal allowance in Shanghai?",
        "Tell me a joke",
        "How do I book a hotel in Rome?",
    ],
)
def test_no_call(text):
    assert rounds(text) == []


def test_earlier_turns_supply_what_a_question_leaves_out():
    assert rounds("Weather in Suzhou?", "Thanks!", "And in Wuxi?") == ["get_weather(Wuxi)"]
    assert rounds("苏州天气如何？", "那住宿标准呢？") == ["get_hotel_limit(苏州)"]
    assert rounds("My employee id is E9.", "Submit a hotel claim for 480") == [
        "submit_claim(E9,480,hotel)"
    ]
    assert rounds(system("Today is 2026-02-28."), "订一张明天从北京到上海的机票") == [
        "book_flight(北京,上海,2026-03-01)"
    ]


def test_a_missing_argument_is_asked_for_and_never_invented():
    request = "Submit a hotel claim for 480 yuan"
    assert converse(request, functions=FUNCTIONS) == (
        [],
        "To use submit_claim I still need: employee_id.",
    )
    assert rounds(request, "E77") == ["submit_claim(E77,480,hotel)"]


def test_results_and_errors_are_worded():
    _made, text = converse("Hotel limit in Beijing and Atlantis?", functions=FUNCTIONS)
    assert "500" in text
    assert "get_hotel_limit did not succeed: no such city" in text


def test_parallel_calls_off_makes_the_same_calls_one_at_a_time():
    assert rounds(
        "Weather in Rome and Paris, and the hotel limit in Wuhan?", parallel_tool_calls=False
    ) == ["get_weather(Rome)", "get_weather(Paris)", "get_hotel_limit(Wuhan)"]


NAMED = {"type": "function", "function": {"name": "get_hotel_limit"}}


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ("none", []),
        ("auto", ["get_weather"]),
        ("required", ["get_weather"]),
        (NAMED, ["get_hotel_limit"]),
        ({"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [NAMED]}}, []),
    ],
)
def test_tool_choice(choice, names):
    body = {"messages": [user("Weather in Rome?")], "tools": TOOLS, "tool_choice": choice}
    calls = compose_reply(body).calls
    assert [call.name for call in calls] == names
    assert all(call.arguments == {"city": "Rome"} for call in calls)


def test_a_required_call_is_made_even_for_small_talk():
    assert (
        len(
            compose_reply(
                {"messages": [user("Hi")], "tools": TOOLS, "tool_choice": "required"}
            ).calls
        )
        == 1
    )
