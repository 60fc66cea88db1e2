"""The findings of a large run, kept for as long as nothing that they could depend on changes."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Collection, Mapping, Sequence

from ecreview.engine.diagnostic import Diagnostic, Outcome, Remedy
from ecreview.engine.discovery import rules_stamp
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.engine.targets import Target
from ecreview.knowledge.facts import Knowledge
from ecreview.repository.listing import list_files
from ecreview.repository.trees import Root, code_roots_for, roots_for
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import file_stamp
from ecreview.syntax.span import Edit, Span

# Proving that nothing has changed means looking at the whole repository, which would slow a smaller run by a tenth.
FEWEST_FILES = 500


class StoredResults:
    def __init__(
        self, cache: Cache, targets: Sequence[Target], rules: Mapping[str, Rule], knowledge: Knowledge, with_edits: bool
    ) -> None:
        self._cache = cache
        places = {(target.tree, target.settings): None for target in targets}
        numbers = {place: number for number, place in enumerate(places)}
        asked = [
            (one.path, one.shown, numbers[one.tree, one.settings], sorted(one.known | one.accepted)) for one in targets
        ]
        self._name = f"results-{digest(asked, list(places), with_edits)}"
        roots = [root for tree, settings in places for root in roots_for(tree, settings.robot_paths or ())]
        roots += [root for tree, settings in places for root in code_roots_for(tree, settings.easyblock_paths)]
        folders = {target.path.rpartition(os.sep)[0] or os.sep for target in targets}
        files = _state_of_files(dict.fromkeys(roots), folders)
        code = (rules_stamp(rules, cache), cache.own_code_stamp(""), sys.version)
        self._state = files and digest(files, knowledge._stamp, code)

    def load(self) -> Outcome | None:
        state, _, text = (self._cache.load(self._name) or "").partition("\n")
        if state != self._state:
            return None
        rows, file_count = json.loads(text)
        return Outcome([_diagnostic(row) for row in rows], [], file_count)

    def store(self, outcome: Outcome) -> None:
        if self._state is not None and not outcome.failures:
            text = json.dumps([outcome.diagnostics, outcome.file_count], default=lambda severity: severity.value)
            self._cache.store(self._name, f"{self._state}\n{text}")


def _diagnostic(row: list[object]) -> Diagnostic:
    stored = Diagnostic._make(row)
    fix = stored.fix and Remedy._make(stored.fix)
    if fix and fix.edits is not None:
        fix = fix._replace(edits=tuple(Edit(Span(*span), text) for span, text in fix.edits))
    return stored._replace(severity=Severity(stored.severity), fix=fix)


def _state_of_files(roots: Collection[Root], checked_folders: set[str]) -> str | None:
    """None if a change could go unnoticed."""
    if not all(root.is_recursive and not os.path.isfile(root.path) for root in roots):
        return None
    listings = {folder: names for root in roots for folder, names in list_files(root)}
    for folder in sorted(checked_folders - listings.keys()):
        listings.update(list_files(Root(folder)))
    stamps = [(name, file_stamp(f"{folder}/{name}")) for folder, names in listings.items() for name in names]
    return digest(list(listings), stamps) if all(stamp for _, stamp in stamps) else None
