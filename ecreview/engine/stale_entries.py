"""The entries of a baseline that no longer accept anything."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ecreview.engine.acceptance import rule_to_watch
from ecreview.engine.checked import Checked
from ecreview.engine.checker import Checker
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.suppression import Suppressions
from ecreview.repository.remarks import some_of


class StaleEntry(NamedTuple):
    path: str
    """As it is shown."""
    rule: str


def could_match(rule: str, path: str, settings: Settings, selection: Selection) -> bool:
    """Whether this run speaks for an entry. An unknown rule may be that of a plug-in that only CI has."""
    return rule in selection.profiles and rule not in selection.ids(settings.ignored_in(path))


def stale_in(file: Checked, checker: Checker) -> list[StaleEntry]:
    """None in a file that was not checked in full."""
    target, selection = file.target, checker.selection
    if file.is_broken or file.failures:
        return []
    rules = {entry: rule_to_watch(entry) for entry in file.unused_entries}
    rules = {entry: rule for entry, rule in rules.items() if could_match(rule, target.path, target.settings, selection)}
    if not file.has_all_sources:
        rules = {entry: rule for entry, rule in rules.items() if not selection.rules[rule]._needs_archives}
    if running := sorted(set(rules.values())):
        # An entry may be for a finding that only another profile or selection shows.
        widest = Settings(profile="strict", select=(*running, *Suppressions(file.source).names))
        again = checker.selecting(widest).check([(target, file.source)])[0]
        file.reads |= again.reads
        rules = {entry: rule for entry, rule in rules.items() if entry in again.unused_entries}
    return [StaleEntry(target.shown, rule) for rule in rules.values()]


def notes_on(entries: Collection[StaleEntry], *, are_files_gone: bool = False) -> Sequence[str]:
    if not entries:
        return []
    rules: dict[str, list[str]] = {}
    for path, rule in sorted(set(entries)):
        rules.setdefault(path, []).append(rule)
    files = some_of([f"{path} ({some_of(own)})" for path, own in rules.items()])
    if len(entries) == 1:
        fault = "is for a file that is gone" if are_files_gone else "no longer matches a finding"
        return [f"1 baseline entry {fault}: {files}. --update-baseline drops it."]
    fault = "are for files that are gone" if are_files_gone else "no longer match a finding"
    return [f"{len(entries)} baseline entries {fault}: {files}. --update-baseline drops them."]
