"""The toolchain classes in a site's Python files, as far as parsing shows them. Nothing is imported."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecreview.knowledge.facts import UNKNOWN_DEFAULT, Knowledge, ToolchainClass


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


def toolchain_classes(classes: Sequence[SiteToolchain], installed: Knowledge) -> list[ToolchainClass]:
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
        support = _inherited_support(one, {part.class_name: part for part in classes}, installed) or (None, False)
        found.append(ToolchainClass(name, [[part] for part in below if part], options, one.is_composite, *support))
    return found


def _inherited_support(
    heir: SiteToolchain, classes: dict[str, SiteToolchain], installed: Knowledge
) -> tuple[str | None, bool] | None:
    """`first_supported` and `is_retired`, from the first ancestor that has an `is_deprecated`."""
    if heir.has_own_deprecation:
        return None, False  # only running it would tell
    classes.pop(heir.class_name, None)  # it may derive from the installed class of its own name
    for base in heir.bases:
        if base in classes:
            if support := _inherited_support(classes[base], classes, installed):
                return support
        elif (known := installed.toolchain(installed._facts["toolchains_by_class"].get(base, ""))) and (
            known.first_supported or known.is_retired
        ):
            return known.first_supported, known.is_retired
    return None


def _bare(name: str) -> str:
    """The same for `IntelCompilersToolchain` and `intel-compilers`."""
    return name.lower().replace("-", "").removesuffix("toolchain")
