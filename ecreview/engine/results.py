"""The findings of a large run, kept for as long as nothing that they could depend on changes."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence

from ecreview.engine.diagnostic import Diagnostic, Outcome, Remedy
from ecreview.engine.discovery import rules_stamp
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.knowledge.facts import Knowledge
from ecreview.repository.listing import list_files
from ecreview.repository.robot_path import Reach
from ecreview.repository.trail import Trail
from ecreview.repository.trees import Root, Tree, code_roots_for
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import file_stamp
from ecreview.syntax.span import Edit, Span

# Proving that nothing has changed means looking at the whole repository, which would slow a smaller run by a tenth.
FEWEST_FILES = 500


class StoredResults:
    def __init__(
        self,
        cache: Cache,
        targets: Sequence[Target],
        reach_of: Callable[[Tree, Settings], Reach],
        rules: Mapping[str, Rule],
        knowledge: Knowledge,
        with_edits: bool,
    ) -> None:
        self._cache = cache
        places = {(target.tree, target.settings): None for target in targets}
        numbers = {place: number for number, place in enumerate(places)}
        asked = [
            (one.path, one.shown, numbers[one.tree, one.settings], sorted(one.known | one.accepted)) for one in targets
        ]
        reaches = [reach_of(*place) for place in places]
        self._name = f"results-{digest(asked, list(places), reaches, with_edits)}"
        roots = [root for reach in reaches for root in reach.roots]
        roots += [root for tree, settings in places for root in code_roots_for(tree, settings.easyblock_paths)]
        folders = {target.path.rpartition(os.sep)[0] or os.sep for target in targets}
        self._listed = _stamps_below(dict.fromkeys(roots), folders)
        code = (rules_stamp(rules, cache), cache.own_code_stamp(""), sys.version)
        self._state = self._listed and digest(self._listed, _known_to_git(roots), knowledge._stamp, code)

    def load(self) -> Outcome | None:
        state, _, text = (self._cache.load(self._name) or "").partition("\n")
        if state != self._state:
            return None
        rows, file_count, notes, others = json.loads(text)
        if any(file_stamp(path) != stamp for path, stamp in others.items()):
            return None
        return Outcome([_diagnostic(row) for row in rows], [], file_count, notes)

    def store(self, outcome: Outcome, trail: Trail) -> None:
        """The trail has the files that were read outside the listed folders, such as upstream's tests."""
        if not self._listed or outcome.failures:
            return
        others = {path: stamp for path, stamp in trail.stamps.items() if os.path.dirname(path) not in self._listed}
        if all(others.values()):
            content = [outcome.diagnostics, outcome.file_count, outcome.notes, others]
            text = json.dumps(content, default=lambda severity: severity.value)
            self._cache.store(self._name, f"{self._state}\n{text}")


def _diagnostic(row: list[object]) -> Diagnostic:
    stored = Diagnostic._make(row)
    fix = stored.fix and Remedy._make(stored.fix)
    if fix and fix.edits is not None:
        fix = fix._replace(edits=tuple(Edit(Span(*span), text) for span, text in fix.edits))
    return stored._replace(severity=Severity(stored.severity), fix=fix)


def _known_to_git(roots: Sequence[Root]) -> list[object]:
    """Which files are merged, and which a sparse checkout leaves out."""
    from ecreview.repository.trunk import trunk_of
    from ecreview.storage.sparse import SparseCheckouts

    sparse = SparseCheckouts()
    return [(trunk_of(root.path), sparse.state(root.path)) for root in dict.fromkeys(roots)]


def _stamps_below(roots: Collection[Root], checked_folders: set[str]) -> dict[str, dict[str, str | None]] | None:
    """By folder and name. None if a change could go unnoticed."""
    if not all(root.is_recursive and not os.path.isfile(root.path) for root in roots):
        return None
    listings = {folder: names for root in roots for folder, names in list_files(root)}
    for folder in sorted(checked_folders - listings.keys()):
        listings.update(list_files(Root(folder)))
    stamps = {folder: {name: file_stamp(f"{folder}/{name}") for name in names} for folder, names in listings.items()}
    return stamps if all(all(by_name.values()) for by_name in stamps.values()) else None
