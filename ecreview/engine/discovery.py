"""Finding the rules that are installed."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Iterator, Mapping
from types import ModuleType

from ecreview import UserError
from ecreview.engine.rule import Rule
from ecreview.engine.spelling import did_you_mean

GROUP = "ecreview.checks"


def discover_rules() -> dict[str, Rule]:
    """By ID. An entry point names a module or a package; every rule in it, at any depth, counts."""
    rules: dict[str, Rule] = {}
    for name in sorted(set(_plug_in_modules())):
        try:
            modules = list(_modules_in(importlib.import_module(name)))
        except Exception as error:
            raise UserError(f"The plug-in {name} cannot be loaded: {error!r}. Mend or uninstall it.") from error
        for found in (member for module in modules for member in vars(module).values() if isinstance(member, Rule)):
            if rules.setdefault(found.id, found) is not found:
                raise UserError(f"{found.module} and {rules[found.id].module} both have a rule {found.id}. Rename one.")
    if not rules:
        raise UserError("No rules are installed. Install ecreview with pip, so that its entry points are registered.")
    return dict(sorted(rules.items()))


def _plug_in_modules() -> Iterator[str]:
    from importlib import metadata

    if sys.version_info >= (3, 10):
        points = metadata.entry_points(group=GROUP)
    else:
        points = metadata.entry_points().get(GROUP, ())
    return (point.module for point in points)


def _modules_in(module: ModuleType) -> Iterator[ModuleType]:
    yield module
    for folder in getattr(module, "__path__", ()):
        for file_name in sorted(os.listdir(folder)):
            name = file_name.removesuffix(".py")
            is_module = name != file_name or os.path.isfile(os.path.join(folder, name, "__init__.py"))
            if is_module and name.isidentifier() and not name.startswith("_"):
                yield from _modules_in(importlib.import_module(f"{module.__name__}.{name}"))


def rules_named(name: str, rules: Mapping[str, Rule]) -> list[Rule]:
    """The rule with this ID, or those of this family."""
    return [rule for rule in rules.values() if name in (rule.id, rule.family)]


def unknown_rule(name: str, rules: Mapping[str, Rule]) -> str:
    names = {*rules, *(rule.family for rule in rules.values())}
    return f"There is no rule or family `{name}`.{did_you_mean(name, names) or ' `ecreview rules` lists them.'}"
