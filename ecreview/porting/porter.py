"""Porting several easyconfigs and what they lack. Each is laid over the repository, for the next to find."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from ecreview.changes.meaning.easyconfigs import differences
from ecreview.engine.checker import Checker
from ecreview.engine.selection import Selection as Rules
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.evaluation.budget import LimitExceeded
from ecreview.porting.demands import meet_demands
from ecreview.porting.draft import CannotPort
from ecreview.porting.job import Job
from ecreview.porting.lacking import cycle_to, order_or_obstacle
from ecreview.porting.options import Slot
from ecreview.porting.orders import Order, order_to_complete
from ecreview.porting.placing import Places, shown
from ecreview.porting.plan import Existing, Missing, NewFile, Plan
from ecreview.porting.selection import Selection
from ecreview.repository.repository import Repository
from ecreview.storage.files import Blob


class Porter:
    def __init__(
        self,
        workspace: Workspace,
        home: Target,
        places: Places,
        earlier: Sequence[Target],
        *,
        is_recursive: bool,
        progress: Callable[[int, int], None],
    ) -> None:
        """`home` has the tree and the settings that decide what the repository is. `earlier` files join it."""
        self._workspace, self._home, self._places = workspace, home, places
        self._is_recursive, self._progress = is_recursive, progress
        self._earlier = earlier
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
        if order.is_there:
            # Its lines stay, so each version must be the one that is written.
            exact = (one._replace(is_tied=True) for one in selection.missing if not one.options)
            yield from filter(None, (self._order_for(job, name, slot, selection) for slot in exact))
            return
        if self._is_there(job, name):
            entry = self._repository.entry(name) if self._is_recursive and order.needed_by is None else None
            self._waiting += filter(None, [order_to_complete(self._repository, entry, order.beside)])
            return
        for slot in () if job.is_copy else selection.slots:
            # The user's own choice of a starting point comes before any other.
            while own := next((one for one in self._waiting if one.original.name == slot.wanted.name), None):
                self._waiting.remove(own)
                yield own
                selection = job.select()
        for number in range(0 if job.is_copy else len(selection.slots)):
            slot = selection.slots[number]
            is_lacking = selection.entries[number] is None and not job.is_as_before(slot)
            if is_lacking and (needed := self._order_for(job, name, slot, selection)):
                yield needed
                selection = job.select()
        name = job.write_dependencies(selection)
        if not self._is_there(job, name):
            self._finish(job, name)

    def _order_for(self, job: Job, needed_by: str, slot: Slot, selection: Selection) -> Order | None:
        """None if it cannot be ported, which is then noted."""
        cycle = cycle_to(slot, self._running)
        if cycle and self._is_recursive:
            raise _Cycle(cycle)
        answer = cycle or order_or_obstacle(self._repository, job, slot, needed_by, selection.surroundings)
        if isinstance(answer, Order):
            return answer
        self._note(Missing(slot.wanted.name, needed_by, obstacle=answer))
        return None

    def _note(self, missing: Missing) -> None:
        if all(one._replace(needed_by=missing.needed_by) != missing for one in self._missing):
            self._missing.append(missing)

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
            archives = self._workspace.archives(self._repository, target.settings)
            job.finish(path, archives)
            if not job.is_copy:
                meet_demands(
                    draft, target, Checker(Rules(self._workspace.rules, target.settings), self._repository, archives)
                )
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
