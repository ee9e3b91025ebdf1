"""Gathers each student's files into attempts, and holds back conflicting claims."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from helpers.base.language import _
from helpers.grading.intake.layouts import Share, names_many
from helpers.grading.intake.naming import Owner, name_key, site_owner, stem
from helpers.grading.intake.tree import Claim, Node

_SITES = ("canvas", "moodle")


@dataclass(frozen=True)
class Attempt:
    """One upload, one zip from `submit`, or the loose notebooks of one folder."""

    files: list[Node]
    order: tuple[int, float]  # the later attempt has the greater


@dataclass(eq=False)
class Student:
    owner: Owner
    shares: list[Node]
    label: str = ""  # no other student has it
    held: str = ""  # why the teacher must decide whose work this is
    notes: list[str] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def claims(self) -> list[Claim]:
        return [node.claim for share in self.shares for node in share.walk() if node.claim]

    @property
    def id(self) -> str:
        return self.owner.id or next((claim.id for claim in self.claims), "")

    @property
    def files(self) -> list[Node]:
        return [file for share in self.shares for file in share.files()]


def gather(shares: Sequence[Share]) -> list[Student]:
    by_key: dict[tuple[str, ...], Student] = {}
    for share in shares:
        student = by_key.setdefault(_key(share), Student(share.owner, []))
        student.shares.append(share.node)
        student.attempts += _attempts(share.node, share.owner)
        if share.owner.late and (late := _("Canvas marks it as late.")) not in student.notes:
            student.notes.append(late)
    students = list(by_key.values())
    _label(students)
    _hold_conflicts(students)
    return sorted(students, key=lambda student: student.label.casefold())


def _key(share: Share) -> tuple[str, ...]:
    owner = share.owner
    if owner.source in _SITES:
        return (owner.source, owner.id)
    if owner.id:
        # A zip that is outside the site's naming cannot replace one that is inside it.
        name = re.split("[-_]", owner.name)[0] if owner.source == "number" else owner.name
        return (owner.source, owner.id.casefold(), name_key(name))
    return (owner.source, stem(share.node.path))


def _attempts(share: Node, owner: Owner) -> Iterator[Attempt]:
    packed: list[Node] = []

    def loose(node: Node) -> Iterator[Node]:
        for child in node.children:
            if child.claim or (child.kind == "zip" and not child.problem):
                packed.append(child)
            else:
                yield from [child] if child.kind == "file" or child.problem else loose(child)

    files = list(loose(share)) if share.children else list(share.files())
    if share.claim:
        time = share.claim.time
    elif any(node.is_workspace for node in share.walk()):
        time = float("inf")  # Live notebooks are newer than any zip that was made from them.
    elif owner.source == "moodle":
        time = 0  # Moodle hands over only the latest upload's files.
    elif share.kind == "zip":
        time = share.time
    else:
        time = max((file.time for file in files), default=0)
    if files:
        yield Attempt(files, (owner.order, time))
    for node in packed:
        yield from _attempts(node, owner)


def _label(students: list[Student]) -> None:
    for student in students:
        student.label = student.owner.name or student.owner.id or stem(student.shares[0].name)
    for by_path in (False, True):
        counts = Counter(student.label.casefold() for student in students)
        for student in students:
            if counts[student.label.casefold()] > 1:
                detail = student.shares[0].path if by_path or not student.id else student.id
                student.label = f"{student.owner.name} ({detail})"


def _hold_conflicts(students: list[Student]) -> None:
    by_id: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        ids = {claim.id.casefold() for claim in student.claims}
        if len(ids) > 1:
            student.held = _("its files claim different ids: {ids}", ids=", ".join(sorted(ids)))
        elif student.owner.source == "number" and any(map(names_many, student.shares)):
            student.held = _("it holds files that are named for several students")
        if student.owner.source == "number":
            ids.add(student.owner.id.casefold())
        for claimed in ids - {""}:
            by_id[claimed].append(student)
        for claim in student.claims[:1]:
            if student.owner.source != "typed" and not _agrees(student.owner, claim):
                student.notes.append(
                    _("Inside, it is signed {name}, {id}.", name=claim.name, id=claim.id)
                )
    for claimed, rivals in by_id.items():
        for student in rivals if len(rivals) > 1 else ():
            other = next(rival for rival in rivals if rival is not student).shares[0].path
            conflict = _("the id {id} is also claimed by {path}", id=claimed, path=other)
            if _is_vouched_for(student, claimed, rivals):
                student.notes.append(_("Check this: {conflict}.", conflict=conflict))
            else:
                student.held = student.held or conflict


def _agrees(owner: Owner, claim: Claim) -> bool:
    if owner.source == "number":
        return owner.id.casefold() == claim.id.casefold()
    return owner.name == claim.id or sorted(name_key(owner.name)) == sorted(name_key(claim.name))


def _is_vouched_for(student: Student, claimed: str, rivals: list[Student]) -> bool:
    """A course site or a login says whose this is, whatever anyone has typed."""
    if student.owner.source in _SITES or any(n.is_workspace for n in student.shares[0].walk()):
        return True
    named = {r: owner.id.casefold() for r in rivals if (owner := site_owner(r.shares[0].name))}
    return student in named and (named[student] != claimed or [*named.values()].count(claimed) == 1)
