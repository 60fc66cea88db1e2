"""`ecreview rules`."""

from __future__ import annotations

from ecreview import UserError
from ecreview.cli.console import emit, wants_colour
from ecreview.engine.discovery import discover_rules, rules_named, unknown_rule
from ecreview.report.manual import rule_list, rule_page
from ecreview.storage.cache import Cache


def run(name: str | None) -> int:
    installed = discover_rules(Cache.of_user())
    if name is None:
        emit(rule_list(installed.values(), wants_colour()))
    elif name in installed:
        emit(rule_page(installed[name], wants_colour()))
    elif family := rules_named(name, installed):
        emit(rule_list(family, wants_colour()))
    else:
        raise UserError(unknown_rule(name, installed))
    return 0
