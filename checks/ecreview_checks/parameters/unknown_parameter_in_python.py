"""unknown-parameter, for hooks and easyblocks."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Access, Edit, Finding, Fix, PythonFile, Severity, nearest
from ecreview_checks.parameters.unknown_parameter import unknown_parameter

# A site's easyblock in another file may have any parameter, so only a near miss is reported.
_LIKENESS = 0.88
# Each look-up takes milliseconds.
_MOST_NAMES = 100


@unknown_parameter.also(Severity.ERROR, site=True)
def unknown_key(file: PythonFile) -> Iterator[Finding]:
    knowledge = file.knowledge
    known = {*knowledge.parameters, *knowledge.deprecated_parameters, *knowledge.removed_parameters}
    strangers = [one for one in file.accesses if one.name and one.name not in known and not one.name.startswith("_")]
    if not strangers or _computes_options(file):
        return
    # Any other mention may declare the parameter, as `extra_options` does, or test whether it exists.
    keys = {file.resolve(access.key) for access in file.accesses}
    mentioned = {file.literal_text(node) for node in file.nodes if node not in keys}
    candidates = {*knowledge.parameters, *_own_options(file)}
    meant: dict[str, str | None] = {}
    for access in strangers:
        name = access.name or ""
        if name not in meant and name not in mentioned and len(meant) < _MOST_NAMES:
            exists = name in candidates or knowledge.easyblocks_with(name)
            meant[name] = None if exists else nearest(name, candidates, _LIKENESS)
        if match := meant.get(name):
            yield _finding(file, access, match)


def _computes_options(file: PythonFile) -> bool:
    """Whether `extra_options` makes up names, so that the easyblock may have any."""
    return any(
        isinstance(node, ast.Subscript)
        and isinstance(node.ctx, ast.Store)
        and not isinstance(node.slice, ast.Constant)
        and getattr(file.function_of(node), "name", None) == "extra_options"
        for node in file.nodes
    )


def _own_options(file: PythonFile) -> Iterator[str]:
    """Those that the file declares, and those of the known easyblocks that its classes derive from."""
    for node in file.nodes:
        if isinstance(node, ast.Dict) and getattr(file.function_of(node), "name", None) == "extra_options":
            yield from filter(None, map(file.literal_text, node.keys))
        elif isinstance(node, ast.ClassDef):
            for base in filter(None, (file.knowledge.easyblock(getattr(one, "id", "")) for one in node.bases)):
                yield from base.options


def _finding(file: PythonFile, access: Access, match: str) -> Finding:
    is_quiet = isinstance(access.node, ast.Call) and getattr(access.node.func, "attr", None) == "get"
    effect = "`get` always gives its default" if is_quiet else "EasyBuild stops here"
    span = file.source.span_of(access.key)
    edits = [Edit(span, file.source.quote(match))] if isinstance(access.key, ast.Constant) else []
    message = f"`{access.name}` is not a parameter, so {effect}. Did you mean `{match}`?"
    return Finding(span, message, fix=Fix.unsafe(f"Write `{match}`", edits))
