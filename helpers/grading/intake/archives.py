"""Reads a zip into the tree. One that escapes, holds a link or expands too far is refused whole."""

import io
import re
import stat
import time
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from typing import IO

from helpers.base.language import _
from helpers.grading.intake.notebooks import Unreadable
from helpers.grading.intake.tree import (
    MB,
    WORKSPACE_MARK,
    Node,
    fill_file,
    fill_folder,
    is_zip,
    wanted_names,
)

LARGEST_CLASS = 4096 * MB  # expanded, with the zips inside it
LARGEST_INNER = 256 * MB
LARGEST_RATIO = 200  # of expanded to packed size, for all but small zips
MOST_ENTRIES = 200_000
DEEPEST = 32  # folders, and zips in zips, which count as eight
_LONGEST_NAME = 2000
_UTF8_NAME = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
Entries = list[tuple[list[str], zipfile.ZipInfo]]


@dataclass
class _Allowance:
    """Shared by a zip and all the zips inside it."""

    size: int
    entries: int = MOST_ENTRIES


def fill_zip(node: Node, file: IO[bytes]) -> None:
    """A zip on disk, which may be a whole class's."""
    packed = file.seek(0, io.SEEK_END)
    limit = min(LARGEST_CLASS, 2 * LARGEST_INNER + LARGEST_RATIO * packed)
    _fill_zip(node, file, _Allowance(limit), 0)


def _fill_zip(node: Node, file: IO[bytes], allowance: _Allowance, depth: int) -> None:
    node.kind = "zip"
    try:
        with zipfile.ZipFile(file) as archive:
            entries = [(_checked_parts(info, depth), info) for info in archive.infolist()]
            size = sum(info.file_size for _parts, info in entries)
            if size > allowance.size:
                raise Unreadable(_("the zip expands past {size} MB", size=allowance.size // MB))
            if len(entries) > allowance.entries:
                raise Unreadable(
                    _("the zip holds more than {count} files", count=allowance.entries)
                )
            allowance.size -= size
            allowance.entries -= len(entries)
            _fill_folder(node, archive, entries, allowance, depth)
    except _DAMAGE:
        raise Unreadable(_("the zip is damaged, or is not a zip")) from None


def _checked_parts(info: zipfile.ZipInfo, depth: int) -> list[str]:
    name = _decoded_name(info).replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/.|[A-Za-z]:", name):
        raise Unreadable(_("the zip reaches outside its folder, with {name}", name=name[:200]))
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable(_("the zip holds a link, {name}", name=name[:200]))
    if depth + len(parts) > DEEPEST or len(name) > _LONGEST_NAME:
        raise Unreadable(_("its folders or zips are nested too deeply"))
    return parts


def _decoded_name(info: zipfile.ZipInfo) -> str:
    """With no flag, a name is UTF-8 from macOS, GBK from Chinese Windows, or the format's CP437."""
    for encoding in () if info.flag_bits & _UTF8_NAME else ("utf-8", "gb18030"):
        try:
            return info.orig_filename.encode("cp437").decode(encoding)
        except UnicodeError:
            continue
    return info.orig_filename


def _fill_folder(
    node: Node, archive: zipfile.ZipFile, entries: Entries, allowance: _Allowance, depth: int
) -> None:
    groups: dict[str, Entries] = defaultdict(list)
    for parts, info in entries:
        if parts:
            groups[parts[0]].append((parts[1:], info))
    node.is_workspace = any("/".join(parts) == WORKSPACE_MARK for parts, _info in entries)
    children = []
    for name in wanted_names(set(groups)):
        path = f"{node.path}/{name}"
        inside = [(parts, info) for parts, info in groups[name] if parts or info.is_dir()]
        if inside:
            children.append(Node(name, path, kind="folder"))
            _fill_folder(children[-1], archive, inside, allowance, depth + 1)
        for parts, info in groups[name]:
            if not parts and not info.is_dir():
                children.append(Node(name, path, time.mktime((*info.date_time, 0, 0, -1))))
                _fill_member(children[-1], archive, info, allowance, depth + 1)
    fill_folder(node, children)


def _fill_member(
    node: Node, archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: _Allowance, depth: int
) -> None:
    def read(most: int) -> bytes:
        if info.flag_bits & 1:
            raise Unreadable(_("the zip needs a password"))
        # zipfile expands the other methods in one piece, whatever size the zip has declared.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(_("the zip uses an unusual compression; pack it as an ordinary zip"))
        with archive.open(info) as member:
            return member.read(min(most, info.file_size + 1))

    try:
        if not is_zip(node.name):
            fill_file(node, read)
        elif info.file_size > LARGEST_INNER:
            raise Unreadable(_("it is larger than {size} MB", size=LARGEST_INNER // MB))
        else:
            # One student's zip can use up only its own share of what the class is allowed.
            share = _Allowance(min(LARGEST_INNER, allowance.size), allowance.entries // 2)
            size, entries = share.size, share.entries
            _fill_zip(node, io.BytesIO(read(LARGEST_INNER)), share, depth + 8)
            allowance.size -= size - share.size
            allowance.entries -= entries - share.entries
    except Unreadable as cause:
        node.problem = str(cause)
    except _DAMAGE:
        node.problem = _("the zip is damaged, or is not a zip")
