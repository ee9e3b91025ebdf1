"""Divides the tree among its owners. The outermost name wins: a student chooses the inner ones."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from helpers.base.language import LANGUAGES
from helpers.grading.intake.contents import Course
from helpers.grading.intake.naming import Owner, site_owner, stem, submission_name
from helpers.grading.intake.tree import Node, is_notebook, is_zip

# What lies beside the submissions in a teacher's folder or a site's download.
_PAPERWORK = re.compile(
    r".*\.(csv|tsv|xlsx?|toml|md|ya?ml|json|txt)|index\.html?|lost\+found", re.I
)
_COPY = re.compile(r"(\.old-\d+|-Copy\d+| ?\(\d+\)| - (Copy|副本)| copy( \d+)?)+$")


@dataclass(frozen=True)
class Share:
    """A file or folder, all of it one person's."""

    owner: Owner
    node: Node


@dataclass
class Division:
    course: Course
    shares: list[Share] = field(default_factory=list)
    strays: list[Node] = field(default_factory=list)  # nobody's work

    def divide(self, root: Node) -> None:
        node, outer = root, root
        # A download is often wrapped in a folder or two, whose names say nothing.
        while not self._is_one_student(node, is_root=node is root):
            inner = [child for child in node.children if not self._is_stray(child)]
            if len(inner) != 1 or inner[0].kind == "file" or inner[0].problem:
                self._divide_class(node)
                return
            self.strays += [child for child in node.children if child is not inner[0]]
            outer, node = node, inner[0]
        self._give(node, outer.name if node.name == "workspace" and node is not root else None)

    def _is_one_student(self, node: Node, is_root: bool) -> bool:
        """Asked of what the teacher named, and of its wrappers, which are a class unless shown."""
        if node.kind == "file" or node.problem or node.claim:
            return True
        if _is_home(node):  # unless a teacher has put the class's files into their own workspace
            return not (is_root and names_many(node))
        if owner := site_owner(node.name):
            return owner.source != "number" or not self._holds_many(node)
        files = list(self._work(node))
        exact = all(self._is_course_named(child, copies=False) for child in self._parts(node))
        return bool(files) and exact and (len(files) > 1 or not is_root or node.kind == "zip")

    def _divide_class(self, node: Node) -> None:
        owners = [site_owner(child.name) for child in node.children]
        # Canvas gives each file an id of its own, so hw_1_2_mei and hw_1_2_omar are not from it.
        uploads = Counter(owner for owner in owners if owner and owner.source == "canvas")
        for child, owner in zip(node.children, owners, strict=True):
            if self._is_stray(child):
                self.strays.append(child)
            elif owner and uploads[owner] > 1:
                self.shares.append(Share(Owner("file", stem(child.name)), child))
            elif (
                owner and owner.source == "number" and child.kind == "folder" and names_many(child)
            ):
                self._divide_class(child)
            elif owner or child.claim or not self._holds_many(child):
                self._give(child)
            else:
                self._divide_class(child)

    def _give(self, node: Node, folder_name: str | None = None) -> None:
        owner = site_owner(node.name)
        claims = [inner.claim for inner in node.walk() if inner.claim]
        if claims and (node.kind == "zip" or node.claim):
            typed = Owner("typed", claims[0].name, claims[0].id)
            # The name that `submit` gave the zip is the learner's word, not the site's.
            own_name = _COPY.sub("", stem(node.name)) == submission_name(typed.name, typed.id)
            owner = typed if owner is None or own_name else owner
        if node.kind == "folder":
            owner = owner or Owner("folder", folder_name or node.name)
        self.shares.append(Share(owner or Owner("file", stem(node.name)), node))

    def _is_stray(self, node: Node) -> bool:
        if site_owner(node.name) or is_notebook(node.name):
            return False
        return bool(_PAPERWORK.fullmatch(node.name))

    def _holds_many(self, node: Node) -> bool:
        """Is this a section of the class? When in doubt it is: splitting merges nobody's work."""
        if node.kind == "file" or _is_home(node):
            return False
        parts = self._parts(node)
        owners = filter(None, (site_owner(part.name) for part in parts))
        if names_many(node) or any(owner.source != "number" for owner in owners):
            return True
        if len(parts) == 1:
            return self._holds_many(parts[0])
        # Files such as hw.ipynb and hw_final.ipynb are drafts; alice.ipynb and bob.ipynb are not.
        stems = sorted((_COPY.sub("", stem(p.name)), n) for n, p in enumerate(parts))
        chapters: Counter[str] = Counter()
        first = "/"
        for name, position in stems:
            part = parts[position]
            is_draft = name.startswith(first) and not name[len(first) :][:1].isalnum()
            if not (is_draft or self._is_course_named(part) or name.startswith("Untitled")):
                first = name
                chapters.update({c for f in self._work(part) for c in self._chapters(f)})
        return any(count > 1 for count in chapters.values())

    def _parts(self, node: Node) -> list[Node]:
        return [child for child in node.children if any(self._work(child)) or is_zip(child.name)]

    def _work(self, node: Node) -> Iterator[Node]:
        return (f for f in node.files() if self._chapters(f) or (f.problem and is_notebook(f.name)))

    def _chapters(self, file: Node) -> list[str]:
        return self.course.chapters_of(file.notebook)

    def _is_course_named(self, node: Node, copies: bool = True) -> bool:
        if node.kind != "file":
            return node.name in LANGUAGES
        name = (
            _COPY.sub("", stem(node.name)) if copies else re.sub(r"\.old-\d+$", "", stem(node.name))
        )
        return name in self.course.chapters


def names_many(node: Node) -> bool:
    """Do the names or signatures of its children give more than one id?"""
    owners = (child.claim or site_owner(child.name) for child in node.children)
    return len({owner.id for owner in owners if owner}) > 1


def _is_home(node: Node) -> bool:
    return node.is_workspace or any(c.name == "workspace" and c.is_workspace for c in node.children)
