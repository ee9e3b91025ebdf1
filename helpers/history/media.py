"""What images, documents and sound cost. Providers charge for what they show, not for base64."""

import binascii
import io
import math
import re
from typing import Any

from helpers.history.blocks import dig
from helpers.history.prose import count_text

IMAGE_BASE, IMAGE_TILE = 85, 170  # OpenAI's prices for GPT-4o: a base, plus 512-pixel tiles.
UNSEEN_IMAGE = IMAGE_BASE + 4 * IMAGE_TILE  # Nothing is fetched, so assume 1024 by 1024.
HEADER_CHARACTERS = 200_000  # A photo's size can come after a long block of camera data.
PAGE = 1_000  # A PDF page is read twice: as text and as a picture.
PDF_PAGE = re.compile(rb"/Type\s*/Page\b")
SOUND_PER_SECOND = 10
MP3_BYTES_PER_SECOND = 16_000


def count_part(part: Any) -> int:
    """The tokens in one content part: a wire part, or one of LangChain's standard blocks."""
    if not isinstance(part, dict):
        return count_text(part) if isinstance(part, str) else 0
    match part.get("type"):
        case "image_url" | "image":
            image = part.get("image_url")
            if dig(image, "detail") == "low":
                return IMAGE_BASE
            return _image(dig(image, "url") or part.get("base64") or image)
        case "file":
            document = _decoded(dig(part, "file", "file_data") or part.get("base64"))
            return PAGE * max(1, len(PDF_PAGE.findall(document)))
        case "input_audio" | "audio":
            return _sound(dig(part, "input_audio", "data") or part.get("base64"))
        case "video_url" | "video":
            return UNSEEN_IMAGE
    texts = map(part.get, ("text", "refusal", "reasoning", "content"))
    return sum(count_text(text) for text in texts if isinstance(text, str))


def _decoded(data: Any, limit: int | None = None) -> bytes:
    """The bytes in base64 text or a data URL; none for a web address or for broken data."""
    if not isinstance(data, str) or "://" in data[:12]:
        return b""
    start = data.find(",", 0, 200) + 1
    try:
        return binascii.a2b_base64(data[start : limit and start + limit] + "==")
    except ValueError:
        return b""


def _image(url: Any) -> int:
    if not (header := _decoded(url, HEADER_CHARACTERS)):
        return UNSEEN_IMAGE
    from PIL import Image

    try:
        width, height = Image.open(io.BytesIO(header), formats=("PNG", "JPEG", "GIF", "WEBP")).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return UNSEEN_IMAGE
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    across, down = (math.ceil(max(1, round(side * scale)) / 512) for side in (width, height))
    return IMAGE_BASE + IMAGE_TILE * across * down


def _sound(data: Any) -> int:
    size = len(data) * 3 // 4 if isinstance(data, str) else 0
    header = _decoded(data, 64)
    wav_rate = int.from_bytes(header[28:32], "little") if header.startswith(b"RIFF") else 0
    seconds = size / (wav_rate or MP3_BYTES_PER_SECOND)
    return math.ceil(max(1, seconds) * SOUND_PER_SECOND)
