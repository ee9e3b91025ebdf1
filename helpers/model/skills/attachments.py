"""Images, files and audio. The model cannot see: it knows a course file by its bytes' hash."""

import base64
import hashlib
import io
from dataclasses import dataclass
from functools import cache
from typing import Any

from helpers.base.paths import course_root
from helpers.model.skills.phrases import say


@dataclass(frozen=True)
class Attachment:
    media_type: str = ""
    content: bytes | None = None  # None for a link or a file id

    @property
    def transcript(self) -> str:
        return _transcripts().get(hashlib.sha256(self.content).digest(), "") if self.content else ""


@cache
def _transcripts() -> dict[bytes, str]:
    """For each data/ file with a `.txt` of the same name beside it, that text."""
    return {
        hashlib.sha256(file.read_bytes()).digest(): transcript.read_text(encoding="utf-8").strip()
        for transcript in (course_root() / "data").glob("*/invoices/*.txt")
        for file in transcript.parent.glob(f"{transcript.stem}.*")
        if file != transcript
    }


def read_attachment(part: dict[str, Any]) -> Attachment:
    """The attachment in a content part that is not text."""
    inner = part.get(str(part.get("type")))
    fields = inner if isinstance(inner, dict) else {"url": inner}
    source = str(fields.get("url") or fields.get("file_data") or fields.get("data") or "")
    if source.startswith("data:"):
        header, _comma, encoded = source.partition(",")
        media_type = header.removeprefix("data:").partition(";")[0]
    elif source and "url" not in fields:
        media_type, encoded = str(fields.get("format", "")), source
    else:
        return Attachment()
    try:
        return Attachment(media_type[:60], base64.b64decode(encoded))
    except ValueError:
        return Attachment(media_type[:60], b"")


def describe(attachment: Attachment, language: str) -> str:
    """Format and size, which is all that can be said of a file with no transcript."""
    if attachment.content is None:
        return say("unfetched", language)
    facts = [attachment.media_type]
    if attachment.media_type.startswith("image/"):
        from PIL import Image

        try:
            formats = ("PNG", "JPEG", "GIF", "WEBP")
            with Image.open(io.BytesIO(attachment.content), formats=formats) as image:
                facts = [str(image.format), f"{image.width}×{image.height}"]
        except (OSError, ValueError, Image.DecompressionBombError):
            facts.append(say("unreadable", language))
    facts.append(say("bytes", language, count=f"{len(attachment.content):,}"))
    return say("unseen", language, facts=say("comma", language).join(filter(None, facts)))
