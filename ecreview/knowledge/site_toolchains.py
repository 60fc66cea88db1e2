"""The toolchain classes in a site's Python files, as far as parsing shows them. Nothing is imported."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ecreview.knowledge.facts import UNKNOWN_DEFAULT, Knowledge


class SiteToolchain(NamedTuple):
    """A toolchain, or one of its parts."""

    class_name: str
    name: str | None
    is_composite: bool
    subtoolchains: list[str]
    """Names of toolchains, or of their classes."""
    options: list[str]
    bases: list[str]
    """Names of classes."""
    has_own_deprecation: bool


class ToolchainFacts(NamedTuple):
    """As the harvest gives them for an installed toolchain."""

    name: str
    subtoolchains: list[list[str]]
    options: Mapping[str, object]
    is_composite: bool
    supported_since: str | None


def read_toolchain(node: ast.ClassDef, constants: Mapping[str, object]) -> SiteToolchain | None:
    """None for any other class."""

    def text(code: ast.AST | None) -> str | None:
        value = constants.get(code.id) if isinstance(code, ast.Name) else getattr(code, "value", None)
        return value if isinstance(value, str) else None

    assignments = [one for one in node.body if isinstance(one, ast.Assign)]
    attributes = {name.id: one.value for one in assignments for name in one.targets if isinstance(name, ast.Name)}
    below = list(ast.walk(attributes["SUBTOOLCHAIN"])) if "SUBTOOLCHAIN" in attributes else []
    tables = [table for name, table in attributes.items() if name.endswith("_OPTS") and isinstance(table, ast.Dict)]
    found = SiteToolchain(
        node.name,
        text(attributes.get("NAME")),
        len(node.bases) > 1,
        [text(one) or getattr(one, "id", "") for one in below if isinstance(one, (ast.Constant, ast.Name))],
        [name for table in tables for key in table.keys if (name := text(key))],
        [ast.unparse(base).rpartition(".")[2] for base in node.bases],
        any(isinstance(one, ast.FunctionDef) and one.name == "is_deprecated" for one in node.body),
    )
    return found if found.name or found.options else None


def toolchain_classes(classes: Sequence[SiteToolchain], installed: Knowledge) -> list[ToolchainFacts]:
    """Their compiler classes are not followed, so each accepts every option that some toolchain has."""
    own = {one.name: one for one in classes if one.name}
    names = {option for one in classes for option in one.options}
    for known in map(installed.toolchain, installed.toolchain_names if own else ()):
        names.update(known.options if known else ())
    options = dict.fromkeys(sorted(names), UNKNOWN_DEFAULT)
    by_class = {_bare(name): name for name in installed.toolchain_names}
    by_class.update({_bare(one.class_name): name for name, one in own.items()})
    found = []
    for name, one in own.items():
        is_name = {*own, *installed.toolchain_names}.__contains__
        below = [part if is_name(part) else by_class.get(_bare(part)) for part in one.subtoolchains]
        since = next(_inherited_support(one, {part.class_name: part for part in classes}, installed), "")
        found.append(ToolchainFacts(name, [[part] for part in below if part], options, one.is_composite, since))
    return found


def _inherited_support(
    heir: SiteToolchain, unvisited: dict[str, SiteToolchain], installed: Knowledge
) -> Iterator[str | None]:
    """`supported_since`, for each class with an `is_deprecated`, from this one upward."""
    if heir.has_own_deprecation:
        yield ""  # only running it would tell
    unvisited.pop(heir.class_name, None)  # it may derive from the installed class of its own name
    for base in heir.bases:
        if base in unvisited:
            yield from _inherited_support(unvisited[base], unvisited, installed)
        elif (since := installed.supported_since(installed._facts["toolchains_by_class"].get(base, ""))) != "":
            yield since


def _bare(name: str) -> str:
    """The same for `IntelCompilersToolchain` and `intel-compilers`."""
    return name.lower().replace("-", "").removesuffix("toolchain")
