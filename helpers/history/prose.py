"""The tokens in a text, estimated from the kinds of character in it.

Each character becomes a letter for its kind, so "Hi, 你们" reads "Aa. vw". The estimate is a
weighted count of short patterns in that. docs/diagnose.md says how the weights were fitted.
"""

from functools import cache, lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

# Chinese characters that usually share a token with a neighbour, that often do, and that take two.
USUALLY_MERGED = (
    "一世业个主么义产京亿什今介代以们件任企何作供促保候免入公共关具冠况准划删功务努北午历友发"
    "另可史右司否告品响唯喜因国圾址垃培基境增备央如妈妹始姐媒孩安宣容导尤展工己希常序店府庭建"
    "录影律怎恢息慧户技投拥择括持授推措提搜操政故数整文方施易朋服术束构析果样模欢殊汽治注津洲"
    "活济消湾漂爸环现理甚生疗目直督知码研础示社秀秘积稳究竞筑策系纪织绍经结络统继绩续综罪置群"
    "育能自舒般荐营虑虽融行表覆规觉解计认训议记设访证识诉详谓谢贡责贷资践软辑输通邀酒采银链错"
    "问阅际限险需革须领题颜馈香验龄"
)
OFTEN_MERGED = (
    "万上下不专东严中丰为举之乐九习争事二于五些交享亮人仅他价份众优会传但位住体使例便俄信修值"
    "停健元先党全其养内农决减出分列则创利别到制前力办加动助劳势化区医十升华协单卫原去参及取受"
    "变口句只合同后含启员哈哪售商善器回团困地场坚城域士声处复外多够大天女好委子字存学完定宝实"
    "家密富小少属州左已币市布师席帮干平年幸广应底度康开式强形彩得必志思情意感成我战所执扩扶找"
    "护报指挥据排探接控描支收改效教料断新旅族日早时明星春是显晚普智更最有望期机杂权材村条来极"
    "查标校根格检次欧款正此步比民求没河法测港游湖源满然照片版牌特状献球用由电男界略登益监盖看"
    "真确神福种科程空突立章童符第答简管精索级线组终维编网罗美考者联股脑至致色艺苏英范获落装西"
    "要视言讯论评话该语误调负财账质购贸费赛起超越趣足载较过迎运近还这进连述选速造道避那邮部配"
    "醒释里重量金针钟销长闻阶附降院除随集青非面音页飞餐首高默"
)
SPLIT = (
    "丑丛丢乏仰仿伐伪侦侨傲傻兹冯凑刮劝劣勃勉勘勾匆匪卿厌叙叹吁吓吵咱哀哄哎唉唤啡噪坎垫堆堤堪"
    "塌壳夸妥妨婴孝宪尉尘屈崇巩巾帘帜庙庞庸廊弥弦弯彭怜怨恨恭恰恳悄悔悬愈愉愤愧慕慨憾懈懒扇扔"
    "扭扮抑抛抬拷挖挤挨捐捧掘摊敞敲斑斜旱昏晃晕晤朴枕枯栈棉椅歧毯氛汪汰沫泪洒涂涌淋淮渔渴溢滞"
    "滥滩漆澜烂烤烫燥爬牵犹畜疏痕痴盲盼睹矛碌碗碟碧磊秩稀稻穷窄笼粘粥粹糊糟纺绵缆缸罢羡耕耶肇"
    "胀胁脆脉脊脏腊腻舆舶艰茂茫菊蓉蔬蕾蚊蛮衍衰衷袁讼诞谊谐谦豫贩贪贬贺趟蹈躺轰辈辟辩逛逝逢邓"
    "邱郁郊钦锭锻闷闹阐阔陋隧雾霉颁颇飘饱饺骄"
)

# First and last code point, and kind. A later row overrides an earlier one.
RANGES = (
    (0x0000, 0xFFFF, "s"),  # Any script not named below.
    (0x0000, 0x00BF, "."),  # Western punctuation.
    (0x00C0, 0x024F, "a"),  # Accented Latin.
    (0x0370, 0x052F, "c"),  # Greek and Cyrillic.
    (0x0530, 0x06FF, "b"),  # Armenian, Hebrew and Arabic.
    (0x1E00, 0x1EFF, "a"),
    (0x2000, 0x206F, "P"),  # Typographic and full-width punctuation.
    (0x2070, 0x2FFF, "?"),  # Symbols. Emoji lie past the table, and end up as "?" too.
    (0x3000, 0x303F, "P"),
    (0x3400, 0x9FFF, "R"),  # Rare and traditional Chinese; the common characters are "H".
    (0xFF00, 0xFFEF, "P"),
)

# fmt: off
_WEIGHTS = {
    "a": 0.03, " a": 0.84, ".a": 0.99,  # A word is about one token, however long.
    "Pa": 1.0, "Ha": 1.0, "wa": 1.0, "va": 1.0,  # So is one that touches Chinese.
    "A": 0.48, "Aa": 0.55, "aA": 0.97,  # Capitals split words.
    "0": 0.33, " 0": 1.55, ".0": 1.48, "a0": 1.22,  # Digits go in threes.
    ".": 0.51, "..": -0.55, ". ": 0.74, "P": 0.8, "n": 0.91,  # Marks side by side merge.
    "w": 0.5, "v": 0.6, "H": 1.19, "R": 1.53, "D": 2.0,  # Chinese, by how readily it merges.
    "ww": -0.22, "wv": -0.11, "vw": 0.18,  # Neighbours that are likely one word.
    "c": 0.24, "b": 0.35, "s": 0.68,  # Other scripts.
    "?": 1.5, "a" * 20: 3, " " * 32: 0.5,  # Not fitted: emoji, and runs that are no language.
}
# fmt: on
WEIGHTS = [(pattern.encode(), weight) for pattern, weight in _WEIGHTS.items()]
LONGEST_REMEMBERED = 2_000


@cache
def _kinds() -> str:
    """The kind of every character up to U+FFFF, as a table for `str.translate`."""
    kinds = [""] * 0x10000
    for first, last, kind in RANGES:
        kinds[first : last + 1] = kind * (last + 1 - first)
    # The first level of GB 2312 is China's own list of the 3,755 commonest characters.
    codes = (bytes((row, cell)) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    common = b"".join(code for code in codes if code <= b"\xd7\xf9").decode("gb2312")
    listed = {
        "a": ascii_lowercase,
        "A": ascii_uppercase,
        "0": digits,
        " ": " \t\r\xa0",
        "n": "\n",
        "H": common,
        "w": USUALLY_MERGED,
        "v": OFTEN_MERGED,
        "D": SPLIT,
    }
    for kind, characters in listed.items():
        for character in characters:
            kinds[ord(character)] = kind
    return "".join(kinds)


def _estimate(text: str) -> int:
    shape = b" " + text.translate(_kinds()).encode("ascii", "replace")
    return max(1, round(sum([shape.count(pattern) * weight for pattern, weight in WEIGHTS])))


# A history is counted again on every turn, and many times over by a trimmer.
_remembered = lru_cache(maxsize=2_048)(_estimate)


def count_text(text: str) -> int:
    """About how many tokens OpenAI's o200k vocabulary makes of `text`."""
    if len(text) > LONGEST_REMEMBERED:
        return _estimate(text)
    return _remembered(text) if text else 0
