"""compiler-path and symlink-into-dependency, for hooks and easyblocks."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Edit, Finding, Fix, PythonFile, Severity, Span
from ecreview_checks.build._compilers import compiler_paths, written_as
from ecreview_checks.build._symlinks import links_into_dependencies
from ecreview_checks.build.compiler_path import compiler_path
from ecreview_checks.build.symlink_into_dependency import symlink_into_dependency
from ecreview_checks.hooks._code import ancestors, literal_text

# The wrappers are gone by the time that anything written to these is used.
_AFTER_THE_BUILD = ("postinstallcmds", "sanity_check_commands")


@compiler_path.also(Severity.WARNING)
def compiler_path_in_python(file: PythonFile) -> Iterator[Finding]:
    source, reported = file.source, set()
    for name, string, text in _written_strings(file):
        if name in _AFTER_THE_BUILD or name.startswith("mod"):
            continue
        for found in compiler_paths(text):
            lines: dict[int, list[Span]] = {}
            for match in written_as(found).finditer(source.text, *source.span_of(string)):
                # A single brace in an f-string is Python's.
                if "{" not in found.path or not isinstance(file.parent(string), ast.JoinedStr):
                    lines.setdefault(source.line_of(match.start()), []).append(Span(*match.span()))
            for spans in (spans for spans in lines.values() if spans[0] not in reported):
                reported.add(spans[0])
                edits = [Edit(span, found.replacement) for span in spans]
                yield Finding(spans[0], found.message, fix=Fix.unsafe(f"Write `{found.replacement}`", edits))


@symlink_into_dependency.also(Severity.HINT)
def symlink_in_python(file: PythonFile) -> Iterator[Finding]:
    source, reported = file.source, set()
    for _, string, text in _written_strings(file):
        for link in links_into_dependencies(text):
            statement = next(parent for _, parent in ancestors(file, string) if isinstance(parent, ast.stmt))
            whole = source.span_of(string)
            start = source.text.find(link.target, *whole)
            span = whole if start < 0 else Span(start, start + len(link.target))
            if statement not in reported and not source.comments_about(Span(source.span_of(statement).start, span.end)):
                yield Finding(span, link.message)
            reported.add(statement)  # one comment can explain all the links of a statement


def _written_strings(file: PythonFile) -> Iterator[tuple[str, ast.Constant, str]]:
    """The string literals that go into a parameter, directly or through variables. What a call gets is not followed."""
    seen = set()
    for access in file.accesses if "EBROOT" in file.source.text else ():
        todo: list[ast.AST] = [access.value] if access.value else []
        while todo:
            node = todo.pop()
            if node in seen:
                continue
            seen.add(node)
            if isinstance(node, ast.Constant):
                yield access.name or "", node, literal_text(node) or ""
            elif isinstance(node, ast.Name):
                todo.append(file.resolve(node))
            elif not isinstance(node, ast.Call) or getattr(node.func, "attr", None) in ("join", "format"):
                todo += reversed(list(ast.iter_child_nodes(node)))
