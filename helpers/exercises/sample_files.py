"""Tiny files for cases, and the content blocks that carry them."""

import struct
import zlib
from base64 import b64encode
from hashlib import sha256
from random import Random
from typing import Any

Block = dict[str, Any]


def png(rng: Random) -> bytes:
    """One pixel of a random colour: a real image, so that feedback can draw it."""
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"\0" + rng.randbytes(3)),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def encode(data: bytes) -> str:
    return b64encode(data).decode()


def key_of(data: bytes) -> str:
    return f"inv-{sha256(data).hexdigest()[:6]}"


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def image_block(rng: Random) -> Block:
    return {"type": "image", "base64": encode(png(rng)), "mime_type": "image/png"}


def pdf_block(rng: Random) -> Block:
    data = encode(b"%PDF" + rng.randbytes(5))
    return {"type": "file", "base64": data, "mime_type": "application/pdf", "filename": "a.pdf"}
