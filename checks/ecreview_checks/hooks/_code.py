"""What several rules ask about Python code."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import Access, PythonFile, Span

PARSE_HOOK = "parse_hook"
UNKNOWN_TEXT = "\0"

_STEPS_OF_A_BUILD = ("extract", "patch", "prepare", "configure", "build", "test", "install", "extensions")
# These run once for each build of an iterated easyconfig, and see that build's options as plain strings.
_PER_BUILD = frozenset(
    [f"{when}_{step}_hook" for when in ("pre", "post") for step in (*_STEPS_OF_A_BUILD, "single_extension")]
    + [f"{step}_step" for step in _STEPS_OF_A_BUILD]
    + ["post_ready_hook", "install_extension", "pre_install_extension", "post_install_extension"]
)
_VERSION_WORDS = r"(?i)(?:easybuild|\beb|framework|easyblocks)_?(?:ver|major|\d)|\bis_?eb|\bhasattr\(|\bversion_info\b"
_MOST_PIECES = 200


def ancestors(file: PythonFile, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Pairs of child and parent, from the node upwards."""
    while (parent := file.parent(node)) is not None:
        yield node, parent
        node = parent


def code(file: PythonFile, node: ast.expr) -> str:
    return file.source[file.source.span_of(node)]


def is_per_build(access: Access) -> bool:
    """Whether it surely runs within one build, where `configopts` and its kin are strings."""
    return bool(access.reached_from) and access.reached_from <= _PER_BUILD


def may_repeat(access: Access) -> bool:
    return not access.reached_from or bool(access.reached_from & {*_PER_BUILD, "pre_ready_hook"})


def text_of(file: PythonFile, node: ast.expr) -> str | None:
    """The string that an expression gives, with `UNKNOWN_TEXT` for each computed part. None if it may be no string."""
    pieces: list[str] = []
    todo, is_text = [node], False
    for _ in range(_MOST_PIECES):
        if not todo:
            return "".join(pieces) if is_text else None
        one = file.resolve(todo.pop())
        if isinstance(one, ast.BinOp) and isinstance(one.op, ast.Add):
            todo += [one.right, one.left]
        elif isinstance(one, ast.JoinedStr):
            is_text = True
            todo += reversed(one.values)
        elif (parts := _joined_parts(one)) is not None:
            is_text = True
            todo += reversed(parts)
        else:
            piece = _piece(one)
            is_text |= piece is not None
            pieces.append(UNKNOWN_TEXT if piece is None else piece)
    return None


def _joined_parts(node: ast.expr) -> list[ast.expr] | None:
    """Of `' && '.join([a, b])`: the items with the separator between them."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute) or node.func.attr != "join":
        return None
    if literal_text(node.func.value) is None or not node.args or not isinstance(node.args[0], (ast.List, ast.Tuple)):
        return None
    return [part for item in node.args[0].elts for part in (node.func.value, item)][1:]


def _piece(node: ast.expr) -> str | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and (form := literal_text(node.left)):
        return re.sub(r"%(?:\(\w+\))?[sd]", UNKNOWN_TEXT, form)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        form = literal_text(node.func.value)
        if form is not None:
            return re.sub(r"\{\w*\}", UNKNOWN_TEXT, form) if node.func.attr == "format" else UNKNOWN_TEXT
    return literal_text(node)


def literal_text(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def name_span(file: PythonFile, definition: ast.FunctionDef | ast.ClassDef) -> Span:
    start = file.source.span_of(definition).start
    match = re.compile(r"(?:def|class)[\s\\]+(\w+)").match(file.source.text, start)
    return Span(*match.span(1)) if match else Span(start, start)


def module_level(file: PythonFile) -> Iterator[ast.stmt]:
    """Statements outside functions and classes, also those in an `if` or a `try`."""
    todo: list[ast.AST] = list(reversed(file.tree.body))
    while todo:
        node = todo.pop()
        if isinstance(node, ast.stmt):
            yield node
        if isinstance(node, (ast.If, ast.Try, ast.ExceptHandler)):
            todo += reversed(list(ast.iter_child_nodes(node)))


class VersionGuards:
    """Finds the code that runs only under some versions of EasyBuild or Python."""

    def __init__(self, file: PythonFile) -> None:
        self._file = file
        self._tests: dict[ast.expr, bool] = {}
        self._exits: dict[ast.AST, int | None] = {}
        self._names = {
            alias.asname or alias.name
            for node in module_level(file)
            if isinstance(node, ast.ImportFrom) and node.module == "easybuild.tools.version"
            for alias in node.names
        }

    def cover(self, node: ast.expr | ast.stmt) -> bool:
        for _, parent in ancestors(self._file, node):
            if isinstance(parent, (ast.If, ast.IfExp)) and self._is_guard(parent.test):
                return True
            if isinstance(parent, ast.Try) and any(map(_catches_absence, parent.handlers)):
                return True
            if isinstance(parent, ast.FunctionDef) and (line := self._early_exit(parent)) and line < node.lineno:
                return True
        return False

    def _early_exit(self, function: ast.FunctionDef) -> int | None:
        if function not in self._exits:
            exits = (one for one in function.body if isinstance(one, ast.If) and isinstance(one.body[-1], ast.Return))
            self._exits[function] = next((one.lineno for one in exits if self._is_guard(one.test)), None)
        return self._exits[function]

    def _is_guard(self, test: ast.expr) -> bool:
        if test not in self._tests:
            names = [node for node in ast.walk(test) if isinstance(node, ast.Name)]
            texts = (code(self._file, one)[:1000] for one in (test, *map(self._file.resolve, names)))
            self._tests[test] = any(
                re.search(_VERSION_WORDS, text) or self._names.intersection(re.findall(r"\w+", text)) for text in texts
            )
        return self._tests[test]


def _catches_absence(handler: ast.ExceptHandler) -> bool:
    names = {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)} if handler.type else set()
    return bool(names & {"ImportError", "ModuleNotFoundError", "AttributeError"})
