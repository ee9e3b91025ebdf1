"""Mermaid's flowcharts and sequence diagrams as plain HTML, since a deck loads no library."""

import re
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from helpers.views.html import render

_NODE = re.compile(r"""(\w+)(?:[\[({]+\s*(?:"([^"]*)"|([^\])}"]*))\s*[\])}]+)?""")
_LINK = re.compile(
    r"""\s*(?: (?:--|==|-\.)[ ]+(?P<inside>[^>|]+?)[ ]+(?:-->|==>|\.->)
             | (?:-->|==>|-\.->) (?:\s*\|(?P<after>[^|]*)\|)? )\s*""",
    re.VERBOSE,
)
_PARTICIPANT = re.compile(r"(?:participant|actor) (\w+)(?: as (.+))?")
_MESSAGE = re.compile(r"(\w+) ?(--?)>>? ?(\w+) ?: ?(.*)")


@dataclass(frozen=True)
class Arrow:
    start: str
    end: str
    label: str
    dashed: bool


Drawing = tuple[dict[str, str], list[Arrow]]  # each box's text by its id, and the arrows


def diagram_html(source: str) -> Markup | None:
    """None when any line is beyond us: a diagram with a line left out could mislead."""
    kind, *lines = [line.strip() for line in source.strip().splitlines() if line.strip()] or [""]
    is_sequence = kind == "sequenceDiagram"
    if not is_sequence and not kind.startswith(("flowchart", "graph")):
        return None
    drawing = _sequence(lines) if is_sequence else _flowchart(lines)
    if not drawing or not drawing[1]:
        return None
    boxes, arrows = drawing
    return render("diagram.html", boxes=boxes, arrows=arrows, is_sequence=is_sequence)


def _sequence(lines: list[str]) -> Drawing | None:
    boxes: dict[str, str] = {}
    arrows = []
    for line in lines:
        if found := _PARTICIPANT.fullmatch(line):
            boxes[found[1]] = _plain(found[2] or found[1])
        elif (found := _MESSAGE.fullmatch(line)) and found[1] != found[3]:
            arrows.append(Arrow(found[1], found[3], _plain(found[4]), found[2] == "--"))
            boxes |= {name: name for name in (found[1], found[3]) if name not in boxes}
        else:
            return None
    return boxes, arrows


def _flowchart(lines: list[str]) -> Drawing | None:
    """A flowchart is shown as the list of its arrows, which needs no layout."""
    boxes: dict[str, str] = {}
    arrows = []
    for line in lines:
        nodes, links, position = [], [], 0
        while node := _NODE.match(line, position):
            nodes.append(node[1])
            boxes[node[1]] = _plain(node[2] or node[3] or boxes.get(node[1], node[1]))
            if not (link := _LINK.match(line, node.end())):
                break
            links.append(link)
            position = link.end()
        if not node or node.end() != len(line):
            return None
        for (start, end), link in zip(pairwise(nodes), links, strict=True):
            label = _plain(link["inside"] or link["after"] or "")
            arrows.append(Arrow(start, end, label, link[0].lstrip().startswith("-.")))
    joined = {name for arrow in arrows for name in (arrow.start, arrow.end)}
    return (boxes, arrows) if joined == set(boxes) else None


def _plain(text: str) -> str:
    return re.sub(r"<br ?/?>", "\n", text.strip().strip('"'))
