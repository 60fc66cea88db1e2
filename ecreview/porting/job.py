"""Porting one easyconfig."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.porting.checksums import renew_checksums
from ecreview.porting.destination import Route, label_of
from ecreview.porting.draft import CannotPort, Draft
from ecreview.porting.extensions import drop_provided_extensions
from ecreview.porting.history import kind_of
from ecreview.porting.identity import write_toolchain, write_version
from ecreview.porting.options import Options, Slot
from ecreview.porting.patches import keep_patch_names, review_patches
from ecreview.porting.routine import Routine
from ecreview.porting.selection import Selection
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository

_MOST_ROUNDS = 3


class Order(NamedTuple):
    """What to make of which file."""

    original: Easyconfig
    toolchain: Toolchain
    beside: Toolchain
    """Of the generation to go to. For a `SYSTEM` file, that is not its own."""
    version: str | None = None
    """None leaves it as it is, unless a dependency that it is tied to has moved on."""
    higher: Sequence[Toolchain] = ()
    """Those that it may take instead, if a dependency needs that."""
    reasons: Sequence[str] = ()
    needed_by: str | None = None
    surroundings: Sequence[Entry] = ()
    """What it will be loaded with."""


class Job:
    def __init__(self, order: Order, repository: Repository) -> None:
        original = order.original
        if not (original.name and original.version and original.toolchain):
            unknown = next(one for one in ("name", "version", "toolchain") if not getattr(original, one))
            raise CannotPort(f"{original.source.name}: its {unknown} is not set, or cannot be traced to a literal.")
        self.order, self._repository, self._old = order, repository, original.toolchain
        self.toolchain = order.toolchain
        self._stays = order.needed_by is None and label_of(repository, self._old) == label_of(repository, order.beside)
        self.draft = Draft(original)
        for reason in order.reasons:
            self.draft.explain(reason)
        write_toolchain(self.draft, self.toolchain)
        write_version(self.draft, order.version or original.version)
        self.is_copy = self._stays and self.draft.easyconfig is original
        """Whether it is for that toolchain and version already."""

    def select(self) -> Selection:
        repository, order = self._repository, self.order
        options = Options(self.draft, repository, Route(self._old, self.toolchain, order.beside, self._stays))
        return Selection(self.draft, repository, options, self.toolchain, order.surroundings)

    def settle(self) -> Selection:
        """Decide on the toolchain, the version, and which software the file lists."""
        selection = self.select()
        for _ in range(0 if self.is_copy else _MOST_ROUNDS):
            routine = Routine(self.draft, self._repository, self._old, self.toolchain)
            may_change = not self._stays and not self.toolchain.is_system
            is_changed = self._follow_tie(selection) or self._rise(selection)
            if not (is_changed or (may_change and routine.follow(selection.slots, selection.entries))):
                break
            selection = self.select()
        return selection

    def _follow_tie(self, selection: Selection) -> bool:
        """Tkinter has the version of its Python."""
        own = self.draft.easyconfig.version
        for slot in selection.missing if self.order.version is None else ():
            choice = self._repository.choose(slot.wanted, self.toolchain) if slot.is_tied else None
            if choice and slot.wanted.version == own != choice.entry.version and own == self.draft.original.version:
                write_version(self.draft, choice.entry.version)
                self.draft.explain(f"The version is {choice.entry.version}: it follows that of {choice.entry.name}.")
                return True
        return False

    def above(self, slot: Slot) -> Iterator[Entry]:
        """The builds that the generation has of a missing dependency, but only with higher toolchains."""
        repository, wanted = self._repository, slot.wanted
        builds = repository._generation_or_system(self.toolchain).builds(wanted.name)
        for build in () if slot.options or wanted.toolchain or self.toolchain.is_system else builds:
            is_alike = kind_of(build) == kind_of(wanted) and (not slot.is_tied or build.version == wanted.version)
            same_family = repository.compilers(build.toolchain) == repository.compilers(self.toolchain)
            if is_alike and same_family and build.toolchain not in (repository.hierarchy(self.toolchain) or ()):
                yield from () if build.toolchain.is_system else [build]

    def _rise(self, selection: Selection) -> bool:
        hierarchy = self._repository.hierarchy
        for build in (one for slot in selection.missing for one in self.above(slot)):
            fitting = [
                one for one in self.order.higher if {self.toolchain, build.toolchain} <= set(hierarchy(one) or ())
            ]
            if fitting:
                self.toolchain = min(fitting, key=lambda one: len(hierarchy(one) or ()))
                write_toolchain(self.draft, self.toolchain)
                self.draft.explain(f"The toolchain is {self.toolchain}: {build.name} needs {build.toolchain} now.")
                return True
        return False

    def file_name_after(self, selection: Selection) -> str:
        """The draft stays as it is."""
        trial = copy.copy(self.draft)
        trial.reasons, trial.tasks = [], []
        if "versionsuffix" in trial.easyconfig.settings and not self.is_copy:
            selection.write(trial)
        return self._file_name(trial)

    def write_dependencies(self, selection: Selection) -> str:
        """Returns the file's new name."""
        if not self.is_copy:
            selection.write(self.draft)
        return self._file_name(self.draft)

    def _file_name(self, draft: Draft) -> str:
        name = draft.original.source.name if self.is_copy else draft.easyconfig.file_name
        if name is None or "/" in name or not name.isprintable():
            raise CannotPort(f"{draft.original.source.name}: its name, version and suffix give no name for a file.")
        return name

    def finish(self, path: str) -> None:
        """All that does not bear on other files."""
        draft, repository = self.draft, self._repository
        draft.take(draft.easyconfig.source.content, path)
        keep_patch_names(draft, repository)
        review_patches(draft, repository)
        renew_checksums(draft, repository)
        if not self._stays:
            drop_provided_extensions(draft, repository)
        self._remark()

    def _remark(self) -> None:
        draft, repository = self.draft, self._repository
        old, new = draft.original, draft.easyconfig
        if old.version != new.version:
            same = (one for one in repository.siblings(new) if one.version == new.version)
            advice = next((f" {one.file_name} has those of that version." for one in same), "")
            if new.items("crates"):
                draft.leave(f"The crates are those of {old.version}. List those of {new.version}.{advice}")
            if any(one.version != new.version for one in (*new.extensions, *new.components) if one.version):
                parts = "extensions" if new.extensions else "components"
                draft.explain(f"The {parts} that do not follow the version keep theirs.{advice}")
        generation = repository._generation_or_system(self.toolchain)
        for other in () if self._stays else generation.builds(new.name or ""):
            if generation.has(other) and other.version != new.version and kind_of(other) == kind_of(new):
                draft.explain(
                    f"{generation.label} has {other.file_name} already. Others can depend on only one version."
                )
        cuda = (
            any(one.name == "CUDA" for one in repository.toolchain_modules(each))
            for each in (self._old, self.toolchain)
        )
        if list(cuda) == [True, False] and not new.dependency("CUDA"):
            draft.leave(f"{self._old} brought CUDA, and {self.toolchain} does not. If this needs it, list it.")
