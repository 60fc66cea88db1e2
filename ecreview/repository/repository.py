"""The easyconfigs and patches around the files being checked."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from ecreview.knowledge.facts import Knowledge
from ecreview.model import templates
from ecreview.model.dependency import Requirement
from ecreview.model.easyconfig import Easyconfig
from ecreview.model.toolchain import SYSTEM, Toolchain, full_version
from ecreview.model.versions import version_key
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generation, Generations
from ecreview.repository.graph import Graph
from ecreview.repository.hierarchy import find_hierarchy
from ecreview.repository.index import Index
from ecreview.repository.listing import list_files
from ecreview.repository.mentions import Mentions
from ecreview.repository.trees import Root, is_searched
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.lazy import lazy


class Repository:
    """Looks files up by name, as EasyBuild's robot does. The files being checked come first, then each root."""

    def __init__(
        self,
        roots: Sequence[Root],
        knowledge: Knowledge,
        files: Files,
        cache: Cache,
        checked: Sequence[str] = (),
        *,
        is_upstream: bool = False,
    ) -> None:
        self.knowledge = knowledge
        self.is_upstream = is_upstream
        """Whether this is a checkout or copy of easybuild-easyconfigs."""
        self._roots = roots
        self._files = files
        self._cache = cache
        self._checked = checked
        self._index = Index(roots, files, knowledge, cache)
        self._entries: dict[str, Entry | None] = {}
        self._named: dict[str, Sequence[Entry]] = {}
        self._hierarchies: dict[Toolchain, Sequence[Toolchain] | None] = {SYSTEM: (SYSTEM,)}
        self._resolved: dict[tuple[Requirement, Toolchain], Entry | None] = {}
        self._dependencies: dict[tuple[Entry, bool], Sequence[Entry]] = {}
        self._load = lru_cache(maxsize=32)(self._index.load)
        self._generations = Generations(self)
        self._graph = Graph(self)

    @lazy
    def _folders(self) -> dict[str, str]:
        """The folder of every file, by its name."""
        overlay = self._files.overlay
        folders: dict[str, str] = {}
        for root in reversed(self._roots):
            first: dict[str, str] = {}
            for folder, names in list_files(root, self._cache):
                for name in names:
                    if name not in first and not (overlay and f"{folder}{os.sep}{name}" in overlay):
                        first[name] = folder
            folders = folders | first if folders else first
            for path in sorted(overlay):
                below = os.path.relpath(path, root.path).split(os.sep)[:-1]
                if overlay[path] is not None and all(map(is_searched, below)) and (root.is_recursive or not below):
                    folders[os.path.basename(path)] = os.path.dirname(path)
        for path in reversed(self._checked):
            folder, _, name = path.rpartition(os.sep)
            folders[name] = folder
        return folders

    @lazy
    def file_names(self) -> Sequence[str]:
        """Of all easyconfigs, sorted."""
        return sorted([name for name in self._folders if name.endswith(".eb")])

    def entry(self, file_name: str) -> Entry | None:
        """None if there is no such easyconfig, or it is broken."""
        if file_name not in self._entries:
            path = self.path_of(file_name)
            summary = path and self._index.summary(path)
            self._entries[file_name] = Entry(path, summary) if path and summary else None
        return self._entries[file_name]

    def has(self, file_name: str) -> bool:
        """Whether there is a file of this name, broken or not."""
        return file_name in self._folders

    def load(self, entry: Entry) -> Easyconfig | None:
        """The whole file. This parses it, so prefer the entry."""
        return self._load(entry.path)

    def path_of(self, file_name: str) -> str | None:
        """Where a file of this name lies, if anywhere."""
        folder = self._folders.get(file_name)
        return None if folder is None else f"{folder}{os.sep}{file_name}"

    @lazy
    def patch_names(self) -> Sequence[str]:
        return sorted([name for name in self._folders if name.endswith(".patch")])

    def find_file(self, name: str, beside: str | None, software: Collection[str]) -> str | None:
        """The path of a patch or other file: in the folder of the file `beside`, or in that of some software."""
        own = [os.path.dirname(beside)] if beside else []
        folders = [*own]
        for root in self._roots:
            for one in software:
                folders += [os.path.join(root.path, *parts) for parts in ((letter_folder(one), one), (one,))]
        paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders)
        # A name from the file under review must not lead out of the repository.
        inside = tuple(os.path.join(folder, "") for folder in [*own, *(root.path for root in self._roots)])
        return next((path for path in paths if path.startswith(inside) and self._files.exists(path)), None)

    def read(self, path: str) -> bytes | None:
        """The content of a file that `find_file` found; None if it cannot be read or is over 64 MiB."""
        try:
            content = self._files.read(path, 2**26 + 1).content
        except OSError:
            return None
        return content if len(content) <= 2**26 else None

    def read_test_suite(self) -> bytes | None:
        """The source of upstream's easyconfig tests, if this is a checkout."""
        if not self.is_upstream:
            return None
        top = os.path.dirname(os.path.dirname(self._roots[0].path))
        return self.read(os.path.join(top, "test", "easyconfigs", "easyconfigs.py"))

    def is_checked(self, entry: Entry) -> bool:
        """Whether it is among the files of this run, and so gets findings of its own."""
        return entry.path in self._checked_paths

    @lazy
    def _checked_paths(self) -> Collection[str]:
        return frozenset(self._checked)

    def file_names_of(self, name: str) -> Sequence[str]:
        """Those that start with the name and a dash, which for `R` includes R-bundle-CRAN. No file is read."""
        names = self.file_names
        # The dot is the character after the dash.
        return names[bisect_left(names, f"{name}-") : bisect_left(names, f"{name}.")]

    def named(self, name: str) -> Sequence[Entry]:
        """All easyconfigs of one software, by file name."""
        if name not in self._named:
            entries = map(self.entry, self.file_names_of(name))
            self._named[name] = [entry for entry in entries if entry is not None and entry.name == name]
        return self._named[name]

    def toolchain_entry(self, toolchain: Toolchain) -> Entry | None:
        return self.entry(f"{toolchain.name}-{toolchain.version}.eb")

    def hierarchy(self, toolchain: Toolchain) -> Sequence[Toolchain] | None:
        """The toolchain, then those below it; `SYSTEM` only for itself. None if it has no easyconfig."""
        if toolchain not in self._hierarchies:
            resolved, dependencies = self._resolved, self._dependencies
            self._hierarchies[toolchain] = None
            # What is resolved meanwhile may rest on this placeholder, and must not be remembered.
            self._resolved, self._dependencies = {}, {}
            self._hierarchies[toolchain] = find_hierarchy(self, toolchain)
            self._resolved, self._dependencies = resolved, dependencies
        return self._hierarchies[toolchain]

    def generation(self, toolchain: Toolchain) -> Generation | None:
        """None for `SYSTEM`, and for a toolchain that has no easyconfig."""
        return self._generations.of(toolchain)

    @property
    def generation_labels(self) -> Sequence[str]:
        """Such as 2025b and 2026.1, oldest first."""
        return self._generations.labels

    def _mentions(self, group: str, file_names: Sequence[str]) -> Mentions:
        paths = {name: f"{self._folders[name]}{os.sep}{name}" for name in file_names}
        return Mentions((self._roots, group), paths, self._files, self._index, self._cache)

    def available(self, name: str, toolchain: Toolchain) -> list[Entry]:
        """The easyconfigs of one software that a file with this toolchain can list without a pin, oldest first."""
        hierarchy = self.hierarchy(toolchain) or [toolchain]
        markers = ["" if one.is_system else f"-{one.name}-{one.version}" for one in hierarchy]
        entries = [self.entry(one) for one in self.file_names_of(name) if any(marker in one for marker in markers)]
        found = [entry for entry in entries if entry and entry.name == name and entry.toolchain in hierarchy]
        return sorted(found, key=lambda entry: (version_key(entry.version), entry.versionsuffix))

    def candidates(self, requirement: Requirement, toolchain: Toolchain) -> list[str]:
        """The file names that would meet the requirement of a file with this toolchain, best first."""
        name, version, suffix = requirement[:3]
        if "%(" in version + suffix:
            version, suffix = (self._fill_from_toolchain(text, toolchain) for text in (version, suffix))
        toolchains = [requirement.toolchain] if requirement.toolchain else self.hierarchy(toolchain) or [toolchain]
        return [f"{name}-{full_version(version, one, suffix)}.eb" for one in toolchains]

    def _fill_from_toolchain(self, text: str, toolchain: Toolchain) -> str:
        """A toolchain's components give templates too: `%(cudaver)s` under fosscuda."""
        entry, values = self.toolchain_entry(toolchain), {}
        for requirement in entry.requirements if entry else ():
            if prefix := self.knowledge.template_prefixes.get(requirement.name.lower()):
                values.update(templates.dependency_templates(prefix, requirement.version))
        return templates.fill(text, values, self.knowledge.template_aliases)

    def resolve(self, requirement: Requirement, toolchain: Toolchain) -> Entry | None:
        """The easyconfig that the robot would build for a file with this toolchain."""
        key = (requirement, toolchain)
        if key not in self._resolved:
            names = [name for name in self.candidates(requirement, toolchain) if name in self._folders]
            self._resolved[key] = self.entry(names[0]) if names else None
        return self._resolved[key]

    def direct_dependencies(self, user: Entry | Easyconfig, *, run_time_only: bool = False) -> Sequence[Entry]:
        """Those that resolve, without the toolchain."""
        if isinstance(user, Entry):
            key = (user, run_time_only)
            if key not in self._dependencies:
                found = self._resolve_all(user.requirements, user.toolchain, run_time_only)
                self._dependencies[key] = found
            return self._dependencies[key]
        requirements = [one.requirement for one in user.all_dependencies if one.requirement]
        return self._resolve_all(requirements, user.toolchain, run_time_only) if user.toolchain else ()

    def _resolve_all(self, wanted: Sequence[Requirement], toolchain: Toolchain, run_time_only: bool) -> list[Entry]:
        entries = [self.resolve(one, toolchain) for one in wanted if one.is_run_time or not run_time_only]
        return [entry for entry in entries if entry is not None]

    def closure(self, user: Entry | Easyconfig, *, run_time_only: bool = False) -> Mapping[Entry, Entry | None]:
        """All that it needs, directly or not, toolchains included: each with what needs it, None for `user` itself."""
        found: dict[Entry, Entry | None] = {}
        pending: deque[Entry | Easyconfig] = deque([user])
        while pending:
            current = pending.popleft()
            toolchain = current.toolchain and self.toolchain_entry(current.toolchain)
            for entry in [*self.direct_dependencies(current, run_time_only=run_time_only), toolchain]:
                if entry and entry not in found:
                    found[entry] = current if isinstance(current, Entry) and current is not user else None
                    pending.append(entry)
        return found

    def loaded_with(self, entry: Entry) -> frozenset[Entry]:
        """All that loading its module loads: itself, its toolchain and its run-time dependencies, directly or not."""
        return self._graph.loaded_with(entry)

    def is_buildable(self, entry: Entry) -> bool:
        """Whether it and all that it needs have every dependency and toolchain, and no cycle."""
        return self._graph.is_buildable(entry)

    def missing(self, entry: Entry) -> list[Requirement]:
        """What it lists that has no file, not even a broken one. If its toolchain has none, only that."""
        toolchain = entry.toolchain
        if not toolchain.is_system and self.toolchain_entry(toolchain) is None:
            return [] if self.has(f"{toolchain.name}-{toolchain.version}.eb") else [Requirement(*toolchain)]
        if len(self.direct_dependencies(entry)) == len(entry.requirements):
            return []
        return [one for one in entry.requirements if not any(map(self.has, self.candidates(one, toolchain)))]

    def depends_on(self, entry: Entry, easyconfig: Easyconfig) -> bool:
        """Whether building `entry` needs `easyconfig`, or is building it."""
        names = (easyconfig.source.name, easyconfig.file_name)
        return any(one.file_name in names for one in [entry, *self.closure(entry)])


def letter_folder(software: str) -> str:
    letter = software[:1].lower()
    return letter if "a" <= letter <= "z" else "0"
