"""The code that runs only under some versions of EasyBuild or Python."""

from __future__ import annotations

import ast
import re

from ecreview.model.python.scopes import Scopes, module_level
from ecreview.syntax.source import SourceFile

_VERSION_WORDS = r"(?i)(?:easybuild|\beb|framework|easyblocks)_?(?:ver|major|\d)|\bis_?eb|\bhasattr\(|\bversion_info\b"


class VersionGuards:
    def __init__(self, source: SourceFile, tree: ast.Module, scopes: Scopes) -> None:
        self._source = source
        self._scopes = scopes
        self._tests: dict[ast.expr, bool] = {}
        self._exits: dict[ast.AST, int | None] = {}
        self._names = {
            alias.asname or alias.name
            for node in module_level(tree)
            if isinstance(node, ast.ImportFrom) and node.module == "easybuild.tools.version"
            for alias in node.names
        }

    def cover(self, node: ast.expr | ast.stmt) -> bool:
        for parent in self._scopes.ancestors(node):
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
            meant = [self._scopes.resolve(node) for node in ast.walk(test) if isinstance(node, ast.Name)]
            texts = (self._source[self._source.span_of(one)][:1000] for one in (test, *meant))
            self._tests[test] = any(
                re.search(_VERSION_WORDS, text) or self._names.intersection(re.findall(r"\w+", text)) for text in texts
            )
        return self._tests[test]


def _catches_absence(handler: ast.ExceptHandler) -> bool:
    names = {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)} if handler.type else set()
    return bool(names & {"ImportError", "ModuleNotFoundError", "AttributeError"})
