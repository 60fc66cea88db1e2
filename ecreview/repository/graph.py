"""Questions about the dependency graph whose answers many files share."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ecreview.repository.entry import Entry
    from ecreview.repository.repository import Repository


class Graph:
    """Nothing here recurses: a chain of dependencies may be any length, or a cycle."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._loaded: dict[Entry, frozenset[Entry]] = {}
        self._buildable: dict[Entry, bool] = {}

    def _below(self, entry: Entry, *, run_time_only: bool) -> list[Entry]:
        dependencies = self._repository.direct_dependencies(entry, run_time_only=run_time_only)
        toolchain = None if entry.toolchain.is_system else self._repository.toolchain_entry(entry.toolchain)
        return [*dependencies, toolchain] if toolchain else [*dependencies]

    def loaded_with(self, top: Entry) -> frozenset[Entry]:
        if top not in self._loaded:
            found: set[Entry] = set()
            pending = [top]
            while pending:
                entry = pending.pop()
                if entry in found:
                    continue
                if entry in self._loaded:
                    found |= self._loaded[entry]
                else:
                    found.add(entry)
                    pending += self._below(entry, run_time_only=True)
            self._loaded[top] = frozenset(found)
        return self._loaded[top]

    def is_buildable(self, top: Entry) -> bool:
        """Depth first. An entry counts as unbuildable while it is on the path, which is how a cycle shows."""
        verdicts = self._buildable
        if top in verdicts:
            return verdicts[top]
        verdicts[top] = False
        path = [(top, self._below(top, run_time_only=False))]
        while path:
            entry, pending = path[-1]
            if not pending:
                if self._repository.missing(entry):
                    return False
                verdicts[entry] = True
                path.pop()
            elif (below := pending.pop()) not in verdicts:
                verdicts[below] = False
                path.append((below, self._below(below, run_time_only=False)))
            elif not verdicts[below]:
                return False
        return True
