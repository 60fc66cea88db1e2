"""The third layer of `Repository`: the dependency graph. Nothing recurses: a chain may be any length, or a cycle."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.entry import Entry
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import recall, remembered


class Fault(NamedTuple):
    """Why an easyconfig cannot be built."""

    entries: Sequence[Entry]
    """The one that lists what is missing, or else those that form a cycle, each needing the next."""
    missing: Requirement | None
    """What has no easyconfig. None for a cycle."""


class Graph(Resolver):
    def _below(self, entry: Entry, run_time_only: bool) -> list[Entry]:
        needs = self._needs(entry)
        return (needs.at_run_time if run_time_only else needs.dependencies) + needs.toolchain

    def closure(self, user: Entry | Easyconfig, *, run_time_only: bool = False) -> Mapping[Entry, Entry | None]:
        """All that it needs, directly or not, toolchains included: each with what needs it, None for `user` itself."""
        toolchain = user.toolchain and self.toolchain_entry(user.toolchain)
        direct = [*self.direct_dependencies(user, run_time_only=run_time_only), *filter(None, [toolchain])]
        found: dict[Entry, Entry | None] = dict.fromkeys(direct)
        pending = deque(found)
        while pending:
            current = pending.popleft()
            for entry in self._below(current, run_time_only):
                if entry not in found:
                    found[entry] = current
                    pending.append(entry)
        return found

    def route(self, top: Entry, entry: Entry, *, run_time_only: bool = False) -> list[Entry]:
        """A shortest chain of dependencies from `top` down to `entry`, with both. Empty if there is none."""
        if top is entry:
            return [top]
        needed_by, chain = self.closure(top, run_time_only=run_time_only), [entry]
        while user := needed_by.get(chain[-1]):
            chain.append(user)
        return [top, *reversed(chain)] if entry in needed_by else []

    def depends_on(self, entry: Entry, easyconfig: Easyconfig) -> bool:
        """Whether building `entry` needs `easyconfig`, or is building it."""
        names = (easyconfig.source.name, easyconfig.file_name)
        return any(one.file_name in names for one in [entry, *self.closure(entry)])

    @remembered
    def loaded_with(self, entry: Entry) -> frozenset[Entry]:
        """All that loading its module loads: itself, its toolchain and its run-time dependencies, directly or not."""
        found: set[Entry] = set()
        pending = [entry]
        while pending:
            current = pending.pop()
            if current in found:
                continue
            if known := recall(Graph.loaded_with, self, current):
                found |= known
            else:
                found.add(current)
                pending += self._below(current, True)
        return frozenset(found)

    @remembered
    def toolchain_modules(self, toolchain: Toolchain) -> frozenset[Entry]:
        """All that loading the toolchain loads."""
        entry = self.toolchain_entry(toolchain)
        return self.loaded_with(entry) if entry else frozenset()

    def build_modules(self, easyconfig: Easyconfig) -> frozenset[Entry]:
        """The modules that are loaded during the build, as far as they have easyconfigs."""
        return _build_modules(easyconfig, self)

    def build_environment(self, easyconfig: Easyconfig) -> frozenset[Entry] | None:
        """Every module that is loaded during the build. None if some cannot be known."""
        toolchain = easyconfig.toolchain
        if toolchain is None or not easyconfig.knows_all_dependencies or self.hierarchy(toolchain) is None:
            return None
        if len(self.resolved_dependencies(easyconfig)) < len(easyconfig.all_dependencies):
            return None
        loaded = self.build_modules(easyconfig)
        return loaded if all(entry.is_complete and not self.missing(entry) for entry in loaded) else None

    def setters(self, variable: str, entries: Collection[Entry]) -> list[Entry]:
        """Those whose module sets a variable by `modextravars` or `modextrapaths`, as a bundle may for its parts."""
        found = []
        for entry in entries:
            easyconfig = self.load(entry) if variable.encode() in (self.read(entry.path) or b"") else None
            settings = easyconfig.find("modextravars", "modextrapaths") if easyconfig else ()
            found += [entry] if any(setting.value.get(variable) for setting in settings) else []
        return sorted(found, key=lambda entry: entry.file_name)

    def fault_in(self, top: Entry) -> Fault | None:
        """The nearest reason why it cannot be built, in itself or in what it needs. None if it can."""
        if self.is_buildable(top):
            return None
        for entry in (top, *self.closure(top)):
            if missing := self.missing(entry):
                return Fault([entry], missing[0])
        # Nothing is missing, so following what cannot be built leads round a cycle.
        trail: dict[Entry, int] = {}
        current = top
        while current not in trail:
            trail[current] = len(trail)
            current = next(one for one in self._below(current, False) if not self.is_buildable(one))
        return Fault(list(trail)[trail[current] :], None)

    def is_buildable(self, entry: Entry) -> bool:
        """Whether it and all that it needs have every dependency and toolchain, and no cycle."""
        verdict: bool | None = recall(Graph._is_sound, self, entry)
        return self._search_for_fault(entry) if verdict is None else verdict

    @remembered
    def _is_sound(self, entry: Entry) -> bool:
        """Asked only once all below the entry have their verdict."""
        return not self.missing(entry) and all(map(self._is_sound, self._below(entry, False)))

    def _search_for_fault(self, top: Entry) -> bool:
        """Depth first. A cycle shows as an entry that is on the path already."""
        path = {top: self._below(top, False)}
        while path:
            entry, pending = next(reversed(path.items()))
            if not pending:
                if not self._is_sound(entry):
                    return False
                del path[entry]
            elif (below := pending.pop()) in path or (verdict := recall(Graph._is_sound, self, below)) is False:
                return False
            elif verdict is None:
                path[below] = self._below(below, False)
        return True


@remembered
def _build_modules(easyconfig: Easyconfig, graph: Graph) -> frozenset[Entry]:
    below = graph.toolchain_modules(easyconfig.toolchain) if easyconfig.toolchain else frozenset()
    return below.union(*[graph.loaded_with(entry) for _, entry in graph.resolved_dependencies(easyconfig)])
