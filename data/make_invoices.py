"""Draw each invoice from its transcript, so that the two agree: python data/make_invoices.py"""

import math
import re
import wave
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

DATA = Path(__file__).parent
FILES = ("hotel.png", "taxi.png", "meal.png", "train.pdf")
WIDTH, MARGIN, ROW = 640, 36, 38
STAMPS = {"en": "SYNTHETIC SAMPLE · NOT A REAL INVOICE", "zh": "合成样例 · 非真实票据"}


def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(DATA / "fonts" / "CourseSansSC.otf", size)


def draw_invoice(transcript: str, stamp: str) -> Image.Image:
    title, *lines = transcript.splitlines()
    height = 160 + ROW * len(lines)
    image = Image.new("RGB", (WIDTH, height), "#fffdf7")
    pen = ImageDraw.Draw(image)
    pen.rectangle((10, 10, WIDTH - 11, height - 11), outline="#8a4b2d", width=2)
    pen.text((WIDTH / 2, 54), title, "#8a4b2d", font(28), anchor="mm")
    for number, line in enumerate(lines, 1):
        label, value = re.split(": |：", line, maxsplit=1)
        top = 56 + ROW * number
        is_total = number == len(lines)
        pen.line((MARGIN, top, WIDTH - MARGIN, top), "#8a4b2d" if is_total else "#e2d5c8")
        pen.text((MARGIN, top + ROW / 2), label, "#6b5b4e", font(17), anchor="lm")
        size = 23 if is_total else 18
        pen.text((WIDTH - MARGIN, top + ROW / 2), value, "#1c1c1c", font(size), anchor="rm")
    pen.text((WIDTH / 2, height - 36), stamp, "#b3261e", font(15), anchor="mm")
    return image.quantize(32, Image.Quantize.FASTOCTREE)


def write_beep(path: Path) -> None:
    """A quarter of a second at 440 Hz: enough to show how audio travels in a message."""
    samples = (128 + round(60 * math.sin(math.tau * 440 * n / 8000)) for n in range(2000))
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(samples))


def main() -> None:
    for language, stamp in STAMPS.items():
        for name in FILES:
            path = DATA / language / "invoices" / name
            image = draw_invoice(path.with_suffix(".txt").read_text(encoding="utf-8"), stamp)
            if path.suffix == ".pdf":
                image.convert("RGB").save(path, resolution=96, creationDate=None, modDate=None)
            else:
                image.save(path, optimize=True)
    write_beep(DATA / "beep.wav")


if __name__ == "__main__":
    main()
