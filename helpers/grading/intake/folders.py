"""Reads files and folders into the tree. Students may own them, so no link is ever followed."""

import os
import stat
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.paths import STATE_FOLDER
from helpers.grading.intake.archives import DEEPEST, fill_zip
from helpers.grading.intake.notebooks import Unreadable
from helpers.grading.intake.tree import (
    WORKSPACE_MARK,
    Node,
    fill_file,
    fill_folder,
    is_zip,
    wanted_names,
)

# Opening by the parent's descriptor defeats a folder that turns into a link while it is read.
_BY_DESCRIPTOR = os.listdir in os.supports_fd
_FLAGS = os.O_RDONLY | sum(getattr(os, n, 0) for n in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_LINK_TAGS = (0xA0000003, 0xA000000C)  # on Windows: a junction, a symbolic link


def read_tree(path: Path, leave_out: Path | None = None) -> Node:
    """The teacher's own `path` may be a link. `leave_out` is the folder for the results."""
    if not path.exists():
        raise CourseError(_("There is no file or folder at {path}.", path=path))
    skipped = leave_out.stat() if leave_out and leave_out.exists() else None
    name = path.name if path.is_file() else path.resolve().name
    root = _read(path.resolve(), None, Node(name, name), skipped, 0)
    if root is None:
        raise CourseError(_("The results need a folder of their own. Choose another with --out."))
    return root


def _read(
    place: Path, parent: int | None, node: Node, skipped: os.stat_result | None, depth: int
) -> Node | None:
    try:
        status = os.stat(place, dir_fd=parent, follow_symlinks=False)
        node.time = status.st_mtime
        if skipped and os.path.samestat(status, skipped):
            return None
        if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) in _LINK_TAGS:
            raise Unreadable(_("it is a link, and links are never followed"))
        if stat.S_ISDIR(status.st_mode):
            node.kind = "folder"
            _read_folder(place, parent, node, skipped, depth)
        elif stat.S_ISREG(status.st_mode):
            _read_file(place, parent, node)
        else:
            raise Unreadable(_("it is not an ordinary file"))
    except Unreadable as cause:
        node.problem = str(cause)
    except OSError as error:
        node.problem = _("it cannot be read ({cause})", cause=error.strerror)
    return node


def _read_file(place: Path, parent: int | None, node: Node) -> None:
    with os.fdopen(os.open(place, _FLAGS, dir_fd=parent), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(_("it is not an ordinary file"))
        if status.st_nlink > 1 and parent and status.st_uid != os.fstat(parent).st_uid:
            raise Unreadable(_("it is a link, and links are never followed"))
        if is_zip(node.name):
            fill_zip(node, file)
        else:
            fill_file(node, lambda most: file.read(min(most, status.st_size + 1)))


def _read_folder(
    place: Path, parent: int | None, node: Node, skipped: os.stat_result | None, depth: int
) -> None:
    if depth > DEEPEST:
        raise Unreadable(_("its folders or zips are nested too deeply"))
    here = os.open(place, _FLAGS, dir_fd=parent) if _BY_DESCRIPTOR else None
    try:
        names = set(os.listdir(place) if here is None else os.listdir(here))  # noqa: PTH208
        if STATE_FOLDER in names:
            mark = place / WORKSPACE_MARK if here is None else WORKSPACE_MARK
            node.is_workspace = os.access(mark, os.F_OK, dir_fd=here)
        children = []
        for name in wanted_names(names):
            shown = os.fsencode(name).decode(errors="replace")
            child = Node(shown, f"{node.path}/{shown}")
            inner = place / name if here is None else Path(name)
            children.append(_read(inner, here, child, skipped, depth + 1))
        fill_folder(node, [child for child in children if child])
    finally:
        if here is not None:
            os.close(here)
