"""Toolchain generations, such as 2024a, as the toolchain easyconfigs define them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from ecreview.model.toolchain import Toolchain
from ecreview.model.versions import version_key
from ecreview.syntax.lazy import lazy

if TYPE_CHECKING:
    from ecreview.repository.entry import Entry
    from ecreview.repository.mentions import Mentions
    from ecreview.repository.repository import Repository

# 2024a or 2026.1, but not a trial such as 2024.05.
_LABEL = re.compile(r"20\d\d(?:[ab]|\.[12])")


class Generation:
    """The toolchains that have one version, such as foss/2024a and intel/2024a, and the compilers under them.

    Any other toolchain, such as a GCC that no foss uses, is a generation of its own with those below it.
    """

    def __init__(self, generations: Generations, label: str, toolchains: Sequence[Toolchain]) -> None:
        self.label = label
        self.is_common = bool(_LABEL.fullmatch(label))
        self.toolchains = toolchains
        self._generations = generations
        self._repository = generations.repository
        versions = sorted({re.escape(toolchain.version) for toolchain in toolchains})
        self._ending = f"-(?:{'|'.join(versions)})"
        self._users: dict[str, Sequence[Entry]] = {}
        self._builds: dict[str, Sequence[Entry]] = {}

    def __repr__(self) -> str:
        return f"Generation({self.label})"

    def builds(self, name: str) -> Sequence[Entry]:
        """The easyconfigs of one software that have one of these toolchains or the system's."""
        if name not in self._builds:
            file_names = [
                file_name
                for file_name in self._repository.file_names_of(name)
                if self._has_ending(file_name) or self._generations.looks_like_system(file_name[len(name) :])
            ]
            entries = map(self._repository.entry, file_names)
            self._builds[name] = [entry for entry in entries if entry and entry.name == name and self._admits(entry)]
        return self._builds[name]

    def users(self, name: str) -> Iterator[Entry]:
        """Those with one of these toolchains, then those with the system's, that list the software for run time."""
        if name in self._users:
            yield from self._users[name]
            return
        seen, found = set(), []
        for file_name in self._files_with(name):
            entry = self._repository.entry(file_name)
            if entry is None or entry in seen or not self._admits(entry):
                continue
            seen.add(entry)
            if any(one.is_run_time for one in entry.requirements if one.name == name):
                found.append(entry)
                yield entry
        self._users[name] = found

    @lazy
    def _has_ending(self) -> Callable[[str], object]:
        return re.compile(self._ending).search

    def _admits(self, entry: Entry) -> bool:
        return entry.toolchain in self.toolchains or entry.toolchain.is_system

    def _files_with(self, word: str) -> Iterator[str]:
        yield from self._mentions.files_with(word)
        yield from self._generations.system_mentions.files_with(word)

    @lazy
    def _mentions(self) -> Mentions:
        return self._repository._mentions(self.label, list(filter(self._has_ending, self._repository.file_names)))


class Generations:
    """Finds the generations of one repository. It reads only the toolchain easyconfigs that it must."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._by_label: dict[str, Generation] = {}
        self._by_toolchain: dict[Toolchain, Generation | None] = {}

    @lazy
    def labels(self) -> Sequence[str]:
        """Of the common generations, oldest first: the versions of foss."""
        versions = [name[len("foss-") : -len(".eb")] for name in self.repository.file_names_of("foss")]
        return sorted(filter(_LABEL.fullmatch, versions), key=version_key)

    def of(self, toolchain: Toolchain) -> Generation | None:
        if toolchain not in self._by_toolchain:
            self._by_toolchain[toolchain] = self._find(toolchain)
        return self._by_toolchain[toolchain]

    def _find(self, toolchain: Toolchain) -> Generation | None:
        if toolchain.is_system or self.repository.toolchain_entry(toolchain) is None:
            return None
        if _LABEL.fullmatch(toolchain.version) and toolchain in self._labelled(toolchain.version).toolchains:
            return self._labelled(toolchain.version)
        hierarchy = self.repository.hierarchy(toolchain) or [toolchain]
        gcc = hierarchy[-1].version.partition("-")[0]
        for label in reversed(self.labels):
            if self._gcc_version(label) == gcc and toolchain in self._labelled(label).toolchains:
                return self._labelled(label)
        return Generation(self, str(toolchain), hierarchy)

    def _gcc_version(self, label: str) -> str | None:
        foss = self.repository.toolchain_entry(Toolchain("foss", label))
        versions = [one.version for one in foss.requirements if one.name == "GCC"] if foss else []
        return versions[0].partition("-")[0] if versions else None  # once followed by that of binutils

    def _labelled(self, label: str) -> Generation:
        if label not in self._by_label:
            repository, names = self.repository, self.repository.knowledge.toolchain_names
            found = [Toolchain(name, label) for name in sorted(names) if repository.has(f"{name}-{label}.eb")]
            # The list grows as it is read: foss brings GCC, which brings GCCcore.
            for toolchain in found:
                entry = repository.toolchain_entry(toolchain)
                for part in entry.requirements if entry else ():
                    below = Toolchain(part.name, part.version + part.versionsuffix)
                    if part.name in names and part.is_run_time and below not in found:
                        found.append(below)
            self._by_label[label] = Generation(self, label, found)
        return self._by_label[label]

    def guess(self, path: str) -> str | None:
        """The label of a file's generation, by its name alone."""
        words = os.path.basename(path).removesuffix(".eb").split("-")
        return next(filter(None, map(self._labels_by_toolchain.get, zip(words, words[1:]))), None)

    @lazy
    def _labels_by_toolchain(self) -> dict[tuple[str, str], str]:
        members = [(one, label) for label in self.labels for one in self._labelled(label).toolchains]
        return {(one.name.rpartition("-")[2], one.version): label for one, label in members}

    def looks_like_system(self, file_name: str) -> bool:
        """Whether no toolchain is named after the first dash."""
        return self._toolchain_words.isdisjoint(file_name.split("-")[1:])

    @lazy
    def _toolchain_words(self) -> set[str]:
        return {name.rpartition("-")[2] for name in self.repository.knowledge.toolchain_names}

    @lazy
    def system_mentions(self) -> Mentions:
        return self.repository._mentions("system", list(filter(self.looks_like_system, self.repository.file_names)))
