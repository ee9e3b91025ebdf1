"""Cut the course font from Noto Sans CJK: python data/make_font.py NotoSansCJK-Regular.ttc"""

import sys
from pathlib import Path

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTCollection

FAMILY = "Course Sans SC"
# GB2312's rows of punctuation, numerals and full-width forms, then its 3,755 commonest characters.
GB2312_ROWS = (0xA1, 0xA2, 0xA3, *range(0xB0, 0xD8))
# Symbols that plots use, and characters of GB2312's second level that the course needs.
EXTRA = "−–—•·✓≤≥≈→←圳薇浏渲阈耦"


def characters() -> str:
    codes = (bytes((row, cell)) for row in GB2312_ROWS for cell in range(0xA1, 0xFF))
    latin = "".join(map(chr, (*range(0x20, 0x7F), *range(0xA0, 0x100))))
    return latin + EXTRA + "".join(code.decode("gb2312", errors="ignore")[:1] for code in codes)


def main(collection: str) -> None:
    fonts = TTCollection(collection, recalcTimestamp=False).fonts
    font = next(f for f in fonts if f["name"].getDebugName(1) == "Noto Sans CJK SC")
    subsetter = Subsetter(Options(layout_features=[], hinting=False, name_IDs=[0, 1, 2, 4, 6, 13]))
    subsetter.populate(text=characters())
    subsetter.subset(font)
    # A name of its own, so that a full Noto Sans CJK on the same machine is never mistaken for it.
    for name_id, name in ((1, FAMILY), (4, FAMILY), (6, FAMILY.replace(" ", ""))):
        font["name"].setName(name, name_id, 3, 1, 0x409)
    font.save(Path(__file__).parent / "fonts" / "CourseSansSC.otf")


if __name__ == "__main__":
    main(sys.argv[1])
