"""The fourth layer of `Repository`: toolchain generations, such as 2024a, as the toolchain easyconfigs define them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import version_key
from ecreview.repository.entry import Entry
from ecreview.repository.graph import Graph
from ecreview.repository.mentions import HAS_PARTS, SYSTEM_FILES, membership
from ecreview.storage.memory import recall, remembered
from ecreview.syntax.lazy import lazy

# 2024a or 2026.1, but not a trial such as 2024.05.
_LABEL = re.compile(r"20\d\d(?:[ab]|\.[12])")


class Generation:
    """The toolchains that have one version, such as foss/2024a and intel/2024a, and the compilers under them.

    Any other toolchain, such as a GCC that no foss uses, is a generation of its own with those below it.
    """

    def __init__(self, graph: Graph, label: str, toolchains: Sequence[Toolchain]) -> None:
        self.label = label
        """Such as `2024a`; for a toolchain outside the common generations, its name and version."""
        self.is_common = bool(_LABEL.fullmatch(label))
        """Whether it is one of those that foss and intel share."""
        self.toolchains = toolchains
        """Without the system's."""
        self._admitted = {*toolchains, SYSTEM}
        self._graph = graph
        self._memory = graph._memory
        self._ending = "|".join(sorted({f"-{re.escape(toolchain.version)}" for toolchain in toolchains}))

    def __repr__(self) -> str:
        return f"Generation({self.label})"

    @remembered
    def builds(self, name: str) -> Sequence[Entry]:
        """The easyconfigs of one software that have one of these toolchains or the system's."""
        file_names = [
            file_name
            for file_name in self._graph.file_names_of(name)
            if self._has_ending(file_name) or self._looks_like_system(file_name[len(name) :])
        ]
        entries = map(self._graph.entry, file_names)
        return [entry for entry in entries if entry and entry.name == name and entry.toolchain in self._admitted]

    def has(self, entry: Entry) -> bool:
        """Whether it is built with one of these toolchains. The system's builds belong to no generation."""
        return entry.toolchain in self.toolchains

    def users(self, name: str) -> Iterator[Entry]:
        """Those with one of these toolchains, then those with the system's, that list the software for run time."""
        known: Sequence[Entry] | None = recall(Generation._all_users, self, name)
        return self._find_users(name) if known is None else iter(known)

    @remembered
    def _all_users(self, name: str) -> Sequence[Entry]:
        return list(self._find_users(name))

    def _find_users(self, name: str) -> Iterator[Entry]:
        return (entry for entry in self._mentioning(name) if name in entry._run_time)

    def _listers(self, name: str) -> Iterator[Entry]:
        """Those that may list the software in any way, by file name. System files only if there is no toolchain."""
        for entry in map(self._graph.entry, self._names_of_listers(name)):
            if entry and entry.toolchain in (self.toolchains or [SYSTEM]):
                yield entry

    def _names_of_listers(self, name: str) -> list[str]:
        return sorted(self._graph._catalogue.mentioning(name, self._ending or SYSTEM_FILES))

    @remembered
    def _bundles(self) -> Sequence[Entry]:
        return [entry for word in HAS_PARTS for entry in self._mentioning(word) if entry.parts]

    def _mentioning(self, word: str) -> Iterator[Entry]:
        seen = set()
        for group in filter(None, (self._ending, SYSTEM_FILES)):
            for file_name in self._graph._catalogue.mentioning(word, group):
                entry = self._graph.entry(file_name)
                if entry is not None and entry not in seen and entry.toolchain in self._admitted:
                    seen.add(entry)
                    yield entry

    @lazy
    def _has_ending(self) -> Callable[[str], object]:
        return re.compile(self._ending or "(?!)").search

    @lazy
    def _looks_like_system(self) -> Callable[[str], object]:
        return membership(SYSTEM_FILES, self._graph.knowledge)


class Generations(Graph):
    @property
    @remembered
    def generation_labels(self) -> Sequence[str]:
        """Such as 2025b and 2026.1, oldest first: the versions of foss."""
        versions = [name[len("foss-") : -len(".eb")] for name in self.file_names_of("foss")]
        return sorted(filter(_LABEL.fullmatch, versions), key=version_key)

    @remembered
    def generation(self, toolchain: Toolchain) -> Generation | None:
        """None for `SYSTEM`, and for a toolchain that has no easyconfig. It reads only the toolchains that it must."""
        if toolchain.is_system or self.toolchain_entry(toolchain) is None:
            return None
        if _LABEL.fullmatch(toolchain.version) and toolchain in self._labelled(toolchain.version).toolchains:
            return self._labelled(toolchain.version)
        hierarchy = self.hierarchy(toolchain) or [toolchain]
        gcc = hierarchy[-1].version.partition("-")[0]
        for label in reversed(self.generation_labels):
            if self._gcc_of_foss(label) == gcc and toolchain in self._labelled(label).toolchains:
                return self._labelled(label)
        return Generation(self, str(toolchain), hierarchy)

    @remembered
    def _generation_or_system(self, toolchain: Toolchain) -> Generation:
        return self.generation(toolchain) or Generation(
            self, str(toolchain), [] if toolchain.is_system else [toolchain]
        )

    def _gcc_of_foss(self, label: str) -> str | None:
        foss = self.toolchain_entry(Toolchain("foss", label))
        versions = [one.version for one in foss.requirements if one.name == "GCC"] if foss else []
        return versions[0].partition("-")[0] if versions else None  # once followed by that of binutils

    @remembered
    def _labelled(self, label: str) -> Generation:
        names = self.knowledge.toolchain_names
        found = [Toolchain(name, label) for name in sorted(names) if self.has(f"{name}-{label}.eb")]
        # The list grows as it is read: foss brings GCC, which brings GCCcore.
        for toolchain in found:
            entry = self.toolchain_entry(toolchain)
            for part in entry.requirements if entry else ():
                below = Toolchain(part.name, part.version + part.versionsuffix)
                if part.name in names and part.is_run_time and below not in found:
                    found.append(below)
        return Generation(self, label, found)


def guess_generation(repository: Generations, path: str) -> str | None:
    """The label of a file's generation, by its name alone."""
    words = os.path.basename(path).removesuffix(".eb").split("-")
    return next(filter(None, map(_labels_by_toolchain(repository).get, zip(words, words[1:]))), None)


@remembered
def _labels_by_toolchain(repository: Generations) -> Mapping[tuple[str, str], str]:
    members = [(one, label) for label in repository.generation_labels for one in repository._labelled(label).toolchains]
    return {(one.name.rpartition("-")[2], one.version): label for one, label in members}
