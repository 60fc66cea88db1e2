"""Finding the rules that are installed."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from types import ModuleType

from ecreview import UserError
from ecreview.engine.rule import Check, Declaration, Rule
from ecreview.engine.spelling import did_you_mean
from ecreview.storage.cache import Cache, digest

GROUP = "ecreview.checks"


def discover_rules(cache: Cache | None = None) -> dict[str, Rule]:
    """By ID. With a cache, a run imports only the rules that it uses."""
    name = f"rules-{digest(sys.path, installed_stamp(), cache and cache.own_code_stamp('engine', 'knowledge'))}"
    if cache and (text := cache.load(name)):
        places, stamp, rows = json.loads(text)
        if stamp == cache.code_stamp(*places):
            return {row[0]: _restored(*row) for row in rows}
    plug_ins = sorted(set(_plug_in_modules()))
    rules = import_rules(plug_ins)
    if not rules:
        raise UserError("No rules are installed. Install ecreview with pip, so that its entry points are registered.")
    if cache:
        places = _code_of(rules, plug_ins)
        rows = [
            (one.id, one.module, one._docstring, [check.declaration for check in one.checks]) for one in rules.values()
        ]
        cache.store(name, json.dumps([places, cache.code_stamp(*places), rows]))
    return rules


def _restored(rule_id: str, module: str, docstring: str, declarations: list[list[object]]) -> Rule:
    rule = Rule(rule_id, module, docstring)
    rule.checks = [Check(rule, Declaration._make(fields)) for fields in declarations]
    return rule


def installed_stamp() -> str:
    """Installing or upgrading anything changes the folder that it goes into."""
    folders = [folder for folder in sys.path if folder and os.path.isdir(folder)]
    return digest([os.stat(folder).st_mtime_ns for folder in folders])


def rules_stamp(rules: Mapping[str, Rule], cache: Cache) -> str:
    return digest(list(rules), cache.code_stamp(*_code_of(rules)), installed_stamp())


def _code_of(rules: Mapping[str, Rule], plug_ins: Sequence[str] = ()) -> list[str]:
    """The folders of the packages that hold the rules, or the files of lone modules."""
    modules = [*plug_ins, *(check.module for rule in rules.values() for check in rule.checks)]
    specs = [importlib.util.find_spec(name) for name in sorted({module.partition(".")[0] for module in modules})]
    return [place for spec in specs if spec for place in spec.submodule_search_locations or [str(spec.origin)]]


def import_rules(plug_ins: Sequence[str]) -> dict[str, Rule]:
    """An entry point names a module or a package; every rule in it, at any depth, counts."""
    rules: dict[str, Rule] = {}
    for name in plug_ins:
        try:
            modules = list(_modules_in(importlib.import_module(name)))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}{'' if str(error).endswith(('.', '?')) else '.'}"
            raise UserError(f"The plug-in {name} cannot be loaded: {cause} Mend or uninstall it.") from error
        for found in (member for module in modules for member in vars(module).values() if isinstance(member, Rule)):
            if rules.setdefault(found.id, found) is not found:
                raise UserError(f"{found.module} and {rules[found.id].module} both have a rule {found.id}. Rename one.")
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
