"""Variable names, and where they are written."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.span import Span

_FIELD = r"\{\{|\{((?:[^{}]|\{[^{}]*\})*)\}"
_WORD = r"""'[^']*'|"[^"]*"|(?<![\w.!:])(\w+)"""


def is_helper_name(name: str) -> bool:
    """Whether EasyBuild takes the name for a local variable, and not for a parameter."""
    return name.startswith(("local_", "_")) or (len(name) == 1 and name.isascii())


def name_spans(file: ParsedFile, name: str, nodes: Iterable[ast.Name]) -> list[Span]:
    source = file.source
    strings = {node: _outermost_f_string(file, node) for node in nodes}
    spans = {source.span_of(node) for node, string in strings.items() if string is None}
    for string in filter(None, set(strings.values())):
        # Before Python 3.12, expressions inside an f-string have no reliable position.
        for token in source.string_tokens(source.span_of(string)):
            if re.match("[rR]?[fF]", source[token]):
                for field in re.compile(_FIELD).finditer(source.text, token.start, token.end):
                    matches = re.compile(_WORD).finditer(source.text, *field.span(1)) if field.group(1) else ()
                    spans.update(Span(*match.span(1)) for match in matches if match.group(1) == name)
    return sorted(spans)


def _outermost_f_string(file: ParsedFile, node: ast.AST) -> ast.JoinedStr | None:
    found = None
    while (parent := file.parent(node)) is not None:
        node = parent
        if isinstance(node, ast.JoinedStr):
            found = node
    return found
