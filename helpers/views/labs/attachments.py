"""Files for the chat lab: the course's invoices, or one that the learner uploads."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from helpers.base.language import _, get_language
from helpers.base.paths import course_root
from helpers.views.labs import controls
from helpers.views.labs.panels import Panel, note

LARGEST_UPLOAD_MB = 5
_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".gif": "image/gif",
    ".pdf": "application/pdf",
}


def file_block(name: str, content: bytes) -> dict[str, Any]:
    mime = _TYPES[Path(name).suffix.lower()]
    block = {"type": "image", "base64": base64.b64encode(content).decode(), "mime_type": mime}
    return block if mime.startswith("image/") else {**block, "type": "file", "filename": name}


class Attachments:
    def __init__(self, tell: Callable[[Panel], None]) -> None:
        folder = course_root() / "data" / get_language() / "invoices"
        invoices = sorted(path for path in folder.glob("*") if path.suffix in _TYPES)
        options = [(path.name, path) for path in invoices]
        self.choice = controls.choice(_("Attach"), [(_("Nothing"), ""), *options])
        self.upload = widgets.FileUpload(
            description=_("Upload"), accept=",".join(_TYPES), layout={"width": "auto"}
        )
        self.widget = controls.row(self.choice, self.upload)
        self._tell = tell
        controls.on_change(self._take_upload, self.upload)

    def _take_upload(self) -> None:
        for file in self.upload.value:
            if Path(file.name).suffix.lower() not in _TYPES:
                reason = _("Choose one of: {kinds}.", kinds=" ".join(_TYPES))
            elif not 0 < file.size <= LARGEST_UPLOAD_MB * 1_000_000:
                reason = _("It is empty, or larger than {n} MB.", n=LARGEST_UPLOAD_MB)
            else:
                block = file_block(file.name, bytes(file.content))
                self.choice.options = [*self.choice.options, (file.name, block)]
                self.choice.index = len(self.choice.options) - 1
                self._tell(Panel())
                continue
            self._tell(note("warning", _("▲ {name} was not attached.", name=file.name), reason))

    def blocks(self) -> list[dict[str, Any]]:
        chosen = self.choice.value
        if isinstance(chosen, Path):
            return [file_block(chosen.name, chosen.read_bytes())]
        return [dict(chosen)] if chosen else []

    def clear(self) -> None:
        self.choice.index = 0
