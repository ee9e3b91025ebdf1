"""Find personal data in text.

No pattern uses \\b: a Chinese character counts as a letter, so 电话13800138000 has no boundary.
"""

import re
from collections.abc import Iterator

from helpers.base.language import N_

KINDS = {
    "email": N_("an email address"),
    "phone": N_("a phone number"),
    "identity": N_("an identity number"),
    "card": N_("a bank card number"),
}
FULL_WIDTH = str.maketrans("０１２３４５６７８９＠＋－", "0123456789@+-")
LONG_NUMBER = re.compile(r"[0-9０-９][0-9０-９ ()－-]{8}[0-9０-９]")
NUMBER = re.compile(
    r"""(?=[\d+(]) (?<![0-9A-Za-z_/$¥￥€£-]) (?<!\d[.]) (?:
        (?P<identity>
            (?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]) \d{4}         # China: region,
            (?:19|20)\d\d (?:0[1-9]|1[0-2]) [0-3]\d \d{3} [\dXx]        # birthday, serial
          | (?!000|666|9) \d{3}-\d\d-\d{4}                              # US social security
        )
      | (?P<card>
            (?=4|5[1-5]|3[47]|6[025])
            (?: \d{15,19} | \d{4} (?:[ -]\d{4}){3} (?:[ -]\d{3})? | \d{4}[ -]\d{6}[ -]\d{5} )
        )
      | (?P<phone>
            (?:\+?86[ -]?)? 1[3-9]\d [ -]? \d{4} [ -]? \d{4}            # Chinese mobile
          | (?:1-)? (?!\(?(?:400|8(?:00|33|44|55|66|77|88)))            # not a free hotline
            (?:\([2-9]\d\d\)[ ]?|[2-9]\d\d-) \d{3}-\d{4}        # North America
          | \+[1-9] (?:[ ()-]{0,2}\d){9,13}                             # international
        )
    ) (?![0-9A-Za-z_]|[.-]\d|[ ]?元)""",
    re.VERBOSE | re.ASCII,
)
# What stands just before a number says more about it than its digits do.
PAPERWORK = re.compile(
    r"(invoice|order|receipt|ticket|tracking|serial|reference|transaction|claim|amount|total"
    r"|timestamp|发票|订单|单号|编号|流水|代码|税号|金额|合计)"
    r"(?:[\W_]|number|no|id|code|is|号码|号|是|为)*\Z",
    re.IGNORECASE,
)
CARD_LABEL = re.compile(r"card|卡", re.IGNORECASE)
LABEL_REACH = 24
EMAIL = re.compile(
    r"(?<![\w.+-])([\w.+-]{1,64})@(?:[A-Za-z0-9-]{1,63}\.){1,8}([A-Za-z]{2,24})", re.ASCII
)
SHARED_MAILBOX = re.compile(
    r"(admin|billing|contact|expenses?|finance|git|hello|help(desk)?|hr|info|it|legal|no-?reply"
    r"|office|payroll|privacy|sales|security|service(desk)?|support|team|travel)([._-].*)?",
    re.IGNORECASE,
)
PICTURE_ENDINGS = ("png", "jpg", "jpeg", "gif", "svg", "webp")  # As in logo@2x.png.


def personal_data(text: str) -> dict[str, str]:
    """The first value of each kind in `text`, masked, by the kind's description."""
    found: dict[str, str] = {}
    if "@" in text or "＠" in text:
        for name, ending in EMAIL.findall(text.translate(FULL_WIDTH)):
            if not SHARED_MAILBOX.fullmatch(name) and ending.lower() not in PICTURE_ENDINGS:
                found.setdefault(KINDS["email"], f"{name[0]}***@***")
    if LONG_NUMBER.search(text):
        for kind, number in _numbers(text.translate(FULL_WIDTH)):
            found.setdefault(KINDS[kind], f"***{number[-2:]}")
    return found


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    for match in NUMBER.finditer(text):
        kind, before = (
            str(match.lastgroup),
            text[max(0, match.start() - LABEL_REACH) : match.start()],
        )
        if PAPERWORK.search(before):
            continue
        if kind != "card" or CARD_LABEL.search(before) or _passes_luhn(match[0]):
            yield kind, match[0]


def _passes_luhn(number: str) -> bool:
    digits = [int(character) for character in reversed(number) if character.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
