"""The classes in a site's Python files, as far as parsing shows them. Nothing is imported."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

# Equal to no value that an easyconfig sets, so nothing is called redundant on a guess.
UNKNOWN_DEFAULT = "<unknown>"

_IMPORTS_EASYBUILD = re.compile(
    r"^\s*(from|import) easybuild\.(easyblocks|framework|toolchains|tools\.toolchain)", re.M
)


class SiteClass(NamedTuple):
    name: str
    bases: list[str]
    options: dict[str, object]
    """The parameters that it declares, or whose default it changes."""
    borrowed: list[str]
    """The classes whose `extra_options` it calls."""
    toolchain_name: str | None
    subtoolchains: list[str]
    """Names of toolchains, or of their classes."""
    toolchain_options: list[str]


def classes_in(source: SourceFile) -> Iterator[SiteClass]:
    if not _IMPORTS_EASYBUILD.search(source.text):
        return
    try:
        tree = ParsedFile(source).tree
    except BrokenFile:
        return
    constants = _assigned(tree.body)
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield _site_class(node, constants)


def _assigned(body: list[ast.stmt]) -> dict[str, ast.expr]:
    assignments = [one for one in body if isinstance(one, ast.Assign)]
    return {target.id: one.value for one in assignments for target in one.targets if isinstance(target, ast.Name)}


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _site_class(node: ast.ClassDef, constants: dict[str, ast.expr]) -> SiteClass:
    def text(code: ast.expr | None) -> str | None:
        code = constants.get(code.id) if isinstance(code, ast.Name) else code
        return code.value if isinstance(code, ast.Constant) and isinstance(code.value, str) else None

    declaring = [one for one in node.body if isinstance(one, ast.FunctionDef) and one.name == "extra_options"]
    options: dict[str, object] = {}
    borrowed = []
    for part in (part for function in declaring for part in ast.walk(function)):
        if isinstance(part, ast.Dict):
            options.update({name: _default(spec) for key, spec in zip(part.keys, part.values) if (name := text(key))})
        elif isinstance(part, ast.Subscript) and (name := text(part.slice)):
            options[name] = UNKNOWN_DEFAULT
        elif isinstance(part, ast.Attribute) and part.attr == "extra_options":
            borrowed.append(_last_name(part.value))
    attributes = _assigned(node.body)
    below = list(ast.walk(attributes["SUBTOOLCHAIN"])) if "SUBTOOLCHAIN" in attributes else []
    tables = [table for name, table in attributes.items() if name.endswith("_OPTS") and isinstance(table, ast.Dict)]
    return SiteClass(
        node.name,
        [_last_name(base) for base in node.bases],
        options,
        borrowed,
        text(attributes.get("NAME")),
        [text(one) or _last_name(one) for one in below if isinstance(one, (ast.Constant, ast.Name))],
        [name for table in tables for key in table.keys if (name := text(key))],
    )


def _default(specification: ast.expr) -> object:
    first = specification.elts[0] if isinstance(specification, (ast.List, ast.Tuple)) and specification.elts else None
    is_plain = isinstance(first, ast.Constant) and isinstance(first.value, (str, int, type(None)))
    return first.value if isinstance(first, ast.Constant) and is_plain else UNKNOWN_DEFAULT
