"""A notebook as top-level statements, each with the names that it sets, alters and uses."""

import __future__

import ast
import linecache
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import CodeType

from helpers.grading.intake.notebooks import defined_in
from helpers.grading.replay.syntax import UNPARSABLE, Broken, describe, parse_cell

Names = frozenset[str]
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SCOPES = (*_FUNCTIONS, ast.ClassDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_WAYS_OUT = (ast.Return, ast.Yield, ast.YieldFrom, ast.Raise)
_ALTERING_METHODS = re.compile(r"append|extend|insert|update|add|setdefault|pop|remove|clear|sort")


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    code: CodeType | Broken
    kind: str = "other"  # or "import", "definition", "constant", "stub", "placeholder"
    sets: Names = frozenset()
    uses: Names = frozenset()  # now, or when a function in it is called
    alters: Names = frozenset()  # as in `x[0] = 1` and `x.append(1)`
    calls_on: Names = frozenset()  # as in `x.anything()`
    declares: Names = frozenset()  # with `global`
    decorators: Names = frozenset()
    checks: str = ""  # the exercise, in `check(exercise)`


@cache
def read_cell(text: str, lazy_annotations: bool = False) -> tuple[Statement, ...]:
    """Cached, so that the course's own cells are read once, before the workers are forked."""
    filename, lines = f"<cell {hash(text):x}>", text.split("\n")
    linecache.cache[filename] = (len(text), None, [f"{line}\n" for line in lines], filename)
    found: list[Statement] = []
    for node in parse_cell(text):
        if isinstance(node, Broken):
            found.append(_broken(node))
        else:
            source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            try:
                found += [_read(part, source, filename, lazy_annotations) for part in _split(node)]
            except UNPARSABLE as error:  # `return` outside a function, say
                found.append(_broken(describe(error, source, node.lineno)))
    return tuple(found)


def _broken(fault: Broken) -> Statement:
    names = frozenset(defined_in(fault.text))
    return Statement(fault.text, fault.first_line, fault, sets=names)


def _split(node: ast.stmt) -> list[ast.stmt]:
    """One import for each name, so that an answer pays only for those that it uses."""
    if isinstance(node, ast.ImportFrom):
        return [
            ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
            for name in node.names
        ]
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    return [node]


def _read(node: ast.stmt, text: str, filename: str, lazy_annotations: bool) -> Statement:
    module, flags = ast.Module([node], []), ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    flags |= __future__.annotations.compiler_flag * lazy_annotations
    code = compile(module, filename, "exec", flags, dont_inherit=True)
    mentioned, in_annotations, declares = set[str](), set[str](), set[str]()
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            mentioned.add(part.id)
        elif isinstance(part, ast.Global):
            declares.update(part.names)
        elif hint := getattr(part, "annotation", None) or getattr(part, "returns", None):
            in_annotations.update(_annotation_names(hint))
    outer = list(_outer_nodes(node))
    sets = frozenset(filter(None, map(_name_set_by, outer)))
    methods = [n.func for n in outer if isinstance(n, ast.Call)]
    decorators = [getattr(n, "func", n) for n in getattr(node, "decorator_list", [])]
    called = [method for method in methods + decorators if isinstance(method, ast.Attribute)]
    altered = [n for n in outer if isinstance(getattr(n, "ctx", None), ast.Store | ast.Del)]
    altered += [method for method in called if _ALTERING_METHODS.fullmatch(method.attr)]
    return Statement(
        text,
        node.lineno,
        code,
        _kind(node),
        sets,
        # The compiler knows which names are a function's own; those are not among co_names.
        uses=frozenset(mentioned.intersection(_compiled_names(code)) | in_annotations),
        alters=frozenset(_root(n) for n in altered if not isinstance(n, ast.Name)),
        calls_on=frozenset(map(_root, called)),
        declares=frozenset(declares),
        decorators=frozenset(map(_root, decorators)),
        checks=_checked(node),
    )


def _annotation_names(hint: ast.expr) -> Iterator[str]:
    for part in ast.walk(hint):
        if isinstance(part, ast.Name):
            yield part.id
        elif isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield from re.findall(r"\w+", part.value) if " " not in part.value else ()


def _compiled_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _compiled_names(constant)


def _outer_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of a statement that lie in the notebook's own scope."""
    yield node
    if not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, _COMPREHENSIONS) and isinstance(child, ast.comprehension)):
                yield from _outer_nodes(child)


def _name_set_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return getattr(node, "name", None)  # def, class, `case … as name`


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _checked(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Name(name)])):
            return name
    return ""


def _kind(node: ast.stmt) -> str:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return "import"
    if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant):
        return "constant"
    if not isinstance(node, _FUNCTIONS):
        return "definition" if isinstance(node, ast.ClassDef) else "other"
    body = [
        step
        for step in node.body
        if not isinstance(step, ast.Pass)
        and not (isinstance(step, ast.Expr) and isinstance(step.value, ast.Constant))
    ]
    for step in body:
        match step:
            case ast.Raise(
                ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))
            ):
                return "stub"
        if any(isinstance(part, _WAYS_OUT) for part in _outer_nodes(step)):
            break
    return "definition" if body else "placeholder"
