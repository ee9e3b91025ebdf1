"""Dates and times as people write them. There is no clock: "today" is what the request says."""

import re
from datetime import date, timedelta

from helpers.model.skills.caching import remembered

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?<!\d)\d{1,2}(?:st|nd|rd|th)?\b"
_DAYS_AHEAD = {
    "yesterday": -1,
    "today": 0,
    "tomorrow": 1,
    "昨天": -1,
    "今天": 0,
    "明天": 1,
    "后天": 2,
}
DATE = (
    r"(?<!\d)\d{4}[-/]\d{1,2}[-/]\d{1,2}(?!\d)|(?:\d{4} ?年 ?)?\d{1,2} ?月 ?\d{1,2} ?[日号]"
    rf"|(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})(?:,? \d{{4}}\b)?|{'|'.join(_DAYS_AHEAD)}"
    r"|\b(?:next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|下?(?:周|星期)[一二三四五六日]"
)
TIME = (
    r"(?<!\d)\d{1,2}(?::\d\d)? ?[ap]m\b|(?:[上下中]午|[早晚]上)? ?(?<!\d)\d{1,2}:\d\d(?!\d)"
    r"|(?:[上下中]午|[早晚]上) ?(?:\d{1,2}|[一二两三四五六七八九十]{1,2}) ?点半?|\d{1,2} ?点半?"
)
_TODAY = re.compile(
    rf"(?:today(?:'s date)?|current date|今天的?(?:日期)?|当前日期)(?: is|是|[:：]) ?({DATE})",
    re.IGNORECASE,
)


@remembered
def stated_today(text: str) -> date | None:
    match = _TODAY.search(text)
    return read_date(match[1], None) if match else None


def read_date(written: str, today: date | None) -> date | None:
    """The day that is meant, or None when the text and `today` do not settle it."""
    written = written.lower()
    numbers = [int(digits) for digits in re.findall(r"\d{1,4}", written)]
    if month := re.search(_MONTH, written):
        numbers = [*numbers[1:], _MONTHS.index(month[0][:3]) + 1, *numbers[:1]]
    if today and len(numbers) == 2:
        numbers.insert(0, today.year)
    try:
        if today and written in _DAYS_AHEAD:
            return today + timedelta(days=_DAYS_AHEAD[written])
        return date(*numbers) if len(numbers) == 3 else None
    except (ValueError, OverflowError):
        return None
