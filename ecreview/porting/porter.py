"""Porting several easyconfigs and what they lack. Each is laid over the repository, for the next to find."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from ecreview.changes.meaning.easyconfigs import differences
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import release_key
from ecreview.porting.demands import meet_demands
from ecreview.porting.destination import below
from ecreview.porting.draft import CannotPort
from ecreview.porting.history import kind_of
from ecreview.porting.job import Job, Order
from ecreview.porting.options import Slot
from ecreview.porting.placing import Places, shown
from ecreview.porting.plan import Existing, Missing, NewFile, Plan
from ecreview.porting.selection import Selection
from ecreview.porting.starting_point import best_of
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository
from ecreview.storage.files import Blob


class Porter:
    def __init__(
        self,
        workspace: Workspace,
        home: Target,
        places: Places,
        *,
        is_recursive: bool,
        progress: Callable[[int, int], None],
    ) -> None:
        """`home` has the tree and the settings that decide what the repository is."""
        self._workspace, self._home, self._places = workspace, home, places
        self._is_recursive, self._progress = is_recursive, progress
        self._earlier = [home._replace(path=path) for path in places.earlier_output]
        self._repository: Repository = workspace.repository(home.tree, home.settings, self._earlier)
        self._laid: list[Target] = []
        self._waiting: list[Order] = []
        self._running: list[Order] = []
        self._files: list[NewFile] = []
        self._missing: list[Missing] = []
        self._existing: list[Existing] = []
        self.outcomes: dict[str, str] = {}
        """For the path of each original that was ordered, the path of what stands for it now."""

    def plan(self, orders: Sequence[Order]) -> Plan:
        """Afterwards the workspace sees the files of the plan, and no others that were tried."""
        self._waiting = list(orders)
        while self._waiting:
            self._run(self._waiting.pop(0))
        self._progress(len(self._laid), len(self._laid))
        plan = Plan(self._files, self._missing, self._existing)
        overlay, contents = self._workspace.files.overlay, plan.contents
        gone = [one.path for one in self._laid if one.path not in contents]
        added = [path for path in contents if path not in overlay]
        for path in gone:
            del overlay[path]
        overlay.update((path, Blob(contents[path])) for path in added)
        if gone or added:
            self._workspace.changed(*gone, *added)
        return plan

    def _run(self, first: Order) -> None:
        """With a stack of our own, as a chain of missing dependencies may be any length."""
        self._running, steps = [first], [self._port(first)]
        while steps:
            order = self._running[-1]
            try:
                needed = next(steps[-1], None)
            except (CannotPort, LimitExceeded) as error:
                obstacle = str(error) if isinstance(error, CannotPort) else f"{order.original.source.name}: {error}."
                if order.needed_by is None or isinstance(error, _Cycle):
                    raise CannotPort(obstacle) from None
                start = order.original.source.path
                self._note(Missing(order.original.name or "", order.needed_by, None, start, obstacle))
                needed = None
            if needed is None:
                steps.pop()
                self._running.pop()
            else:
                self._running.append(needed)
                steps.append(self._port(needed))
            self._progress(len(self._laid), len(self._laid) + len(self._running) + len(self._waiting) + 1)

    def _port(self, order: Order) -> Iterator[Order]:
        """Yields what must be ported first."""
        job = Job(order, self._repository)
        selection = job.settle()
        name = job.file_name_after(selection)
        if self._is_there(job, name):
            return
        for slot in () if job.is_copy else selection.slots:
            # The user's own choice of a dependency comes before any other.
            while own := next((one for one in self._waiting if one.original.name == slot.wanted.name), None):
                self._waiting.remove(own)
                yield own
                selection = job.select()
        for number in range(0 if job.is_copy else len(selection.slots)):
            slot = selection.slots[number]
            if selection.entries[number] is None and (needed := self._order_for(job, name, slot, selection)):
                yield needed
                selection = job.select()
        name = job.write_dependencies(selection)
        if not self._is_there(job, name):
            self._finish(job, name)

    def _note(self, missing: Missing) -> None:
        if all(one._replace(needed_by=missing.needed_by) != missing for one in self._missing):
            self._missing.append(missing)

    def _cycle_to(self, slot: Slot) -> list[str] | None:
        wanted = slot.wanted
        for depth, order in enumerate(self._running):
            if kind_of(order.original) == kind_of(wanted) and order.toolchain.is_system == (wanted.toolchain == SYSTEM):
                return [*(one.original.name or "" for one in self._running[depth:]), wanted.name]
        return None

    def _order_for(self, job: Job, needed_by: str, slot: Slot, selection: Selection) -> Order | None:
        """None if it cannot be ported, which is then noted."""
        repository, wanted = self._repository, slot.wanted
        top = wanted.toolchain or job.toolchain
        start = slot.options[0].entry if slot.options else self._start_for(slot, top)
        original = repository.load(start) if start else None
        obstacle = ""
        if cycle := self._cycle_to(slot):
            obstacle = f"The dependencies form a cycle: {' needs '.join(cycle)}. Break it by hand."
            if self._is_recursive:
                raise _Cycle(obstacle)
        elif higher := next(job.above(slot), None):
            obstacle = f"There is {higher.file_name}, which {job.toolchain} cannot reach. Port to a toolchain that can."
        elif start is None or original is None:
            others = repository.available(wanted.name, top)
            obstacle = f"There is no easyconfig of {''.join(kind_of(wanted))} to start from."
            obstacle += f" Another variant is at hand: {others[-1].file_name}." if others else ""
        else:
            toolchain = top if wanted.toolchain else below(repository, start.toolchain, top)
            beside = job.order.beside if toolchain.is_system else toolchain
            version = wanted.version if slot.is_tied else None
            reachable = () if wanted.toolchain else repository.hierarchy(top) or ()
            return Order(original, toolchain, beside, version, reachable, (), needed_by, selection.surroundings)
        self._note(Missing(wanted.name, needed_by, None, start.path if start else None, obstacle))
        return None

    def _start_for(self, slot: Slot, toolchain: Toolchain) -> Entry | None:
        repository, wanted = self._repository, slot.wanted
        alike = [
            one
            for one in repository.named(wanted.name)
            if kind_of(one) == kind_of(wanted) and one.toolchain.is_system == toolchain.is_system
        ]
        if slot.is_tied or not alike:
            return best_of(repository, alike, toolchain, wanted.version) if alike else None
        if wanted.name == "Python":
            alike = [one for one in alike if one.version[:2] == wanted.version[:2]] or alike
        was = slot.before and repository.gcc_version(slot.before.toolchain)
        if release_key(was or "") <= release_key(repository.gcc_version(toolchain) or ""):
            alike = [one for one in alike if release_key(one.version) >= release_key(wanted.version)] or alike
        return best_of(repository, alike, toolchain, None)

    def _path_for(self, job: Job, name: str) -> str:
        original = job.order.original
        return os.path.join(self._places.folder_for(original.name or "", original.source.path), name)

    def _is_there(self, job: Job, name: str) -> bool:
        order, path = job.order, self._path_for(job, name)
        original = order.original.source.path
        found = path if os.path.lexists(path) else self._repository.path_of(name)
        if job.is_copy and self._places.has_output_dir and found != path:
            return False
        found = found or (original if job.is_copy else None)
        if found is None:
            return False
        if order.needed_by is None:
            self.outcomes[original] = found
            self._existing += [] if any(one.path == found for one in self._laid) else [Existing(found, original)]
        elif self._repository.entry(name) is None:
            obstacle = f"{shown(found)} exists, but is broken or out of the robot's reach."
            self._note(Missing(order.original.name or "", order.needed_by, name, original, obstacle))
        return True

    def _finish(self, job: Job, name: str) -> None:
        order, draft, path = job.order, job.draft, self._path_for(job, name)
        target = self._home._replace(path=path, shown=shown(path))
        if order.needed_by is None or self._is_recursive:
            job.finish(path)
            if not job.is_copy:
                meet_demands(draft, target, self._workspace.rules, self._repository)
            old, new = draft.original, draft.easyconfig
            companions = self._places.companions(old, new)
            told = (differences(old, new), draft.reasons, draft.tasks, order.needed_by, companions)
            self._files.append(NewFile(target, new.source.content, old.source, *told))
        else:
            self._note(Missing(order.original.name or "", order.needed_by, name, order.original.source.path))
        if order.needed_by is None:
            self.outcomes[order.original.source.path] = path
        self._laid.append(target)
        self._workspace.files.overlay[path] = Blob(draft.easyconfig.source.content)
        self._workspace.repository(self._home.tree, self._home.settings, [*self._laid, *self._earlier])


class _Cycle(CannotPort):
    """It ends the whole port, wherever it turns up."""
