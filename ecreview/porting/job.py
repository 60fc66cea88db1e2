"""Porting one easyconfig."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecreview.porting.checksums import renew_checksums
from ecreview.porting.destination import Route, label_of, toolchain_part
from ecreview.porting.draft import CannotPort, Draft
from ecreview.porting.extensions import drop_provided_extensions
from ecreview.porting.history import kind_of
from ecreview.porting.identity import place_of, write_toolchain, write_version
from ecreview.porting.options import Slot
from ecreview.porting.orders import Order
from ecreview.porting.patches import keep_patch_names, review_patches
from ecreview.porting.remarks import remark_on_generation, remark_on_parts
from ecreview.porting.routine import Routine
from ecreview.porting.selection import Selection
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives

_MOST_ROUNDS = 3


class Job:
    def __init__(self, order: Order, repository: Repository) -> None:
        original = order.original
        if not (original.name and original.version and original.toolchain):
            unknown = next(one for one in ("name", "version", "toolchain") if not getattr(original, one))
            raise CannotPort(
                f"{place_of(original, unknown)}: the {unknown} is not set, or cannot be traced to a literal."
            )
        self.order, self._repository, self._old = order, repository, original.toolchain
        self.toolchain = order.toolchain
        is_same_generation = label_of(repository, self._old) == label_of(repository, order.beside)
        self._stays = order.is_there or (is_same_generation and not order.is_variant)
        self.draft = Draft(original)
        for reason in order.reasons:
            self.draft.explain(reason)
        write_toolchain(self.draft, self.toolchain)
        write_version(self.draft, order.version or original.version)
        self.is_copy = self._stays and order.needed_by is None and self.draft.easyconfig is original
        """Whether it is for that toolchain and version already."""

    def select(self) -> Selection:
        route = Route(self._old, self.toolchain, self.order.beside, self._stays)
        return Selection(self.draft, self._repository, route, self.order.surroundings)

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
        for slot in selection.slots if self.order.version is None and not self._stays else ():
            is_tied = slot.is_tied and slot.wanted.version == own == self.draft.original.version
            leader = self._leader(slot) if is_tied and slot.wanted.name != self.draft.original.name else None
            if leader and leader.version != own:
                write_version(self.draft, leader.version)
                self.draft.explain(f"The version is {leader.version}: it follows that of {leader.name}.")
                return True
        return False

    def _leader(self, slot: Slot) -> Entry | None:
        if part := toolchain_part(self._repository, slot.wanted.name, self.order.beside):
            return part
        choice = None if slot.options else self._repository.choose(slot.wanted, self.toolchain)
        return choice.entry if choice else None

    def is_as_before(self, slot: Slot) -> bool:
        """Whether the original asks for the very same. If that is missing, it is for the check to judge."""
        listed = (one.requirement for one in self.draft.original.all_dependencies)
        return self._stays and self.toolchain == self._old and slot.wanted in listed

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

    def finish(self, path: str, archives: Archives | None) -> None:
        """All that does not bear on other files."""
        draft, repository = self.draft, self._repository
        draft.take(draft.easyconfig.source.content, path)
        keep_patch_names(draft, repository)
        if archives:
            archives._fetch_for_port(draft.easyconfig)
        review_patches(draft, repository, archives)
        renew_checksums(draft, repository, archives)
        if not self._stays:
            drop_provided_extensions(draft, repository)
        remark_on_parts(draft, repository)
        if not self._stays:
            remark_on_generation(draft, repository)
