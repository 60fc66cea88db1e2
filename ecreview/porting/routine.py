"""What is routine in a port: a dependency that has been renamed, absorbed into a bundle, or split."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.edits import add_dependency, dependency_code, remove_dependency
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.porting import history
from ecreview.porting.agreement import clash
from ecreview.porting.destination import label_of
from ecreview.porting.draft import Draft
from ecreview.porting.history import kind_of
from ecreview.porting.options import Slot
from ecreview.repository.entry import Entry, package_key
from ecreview.repository.names import software_of, stem_of
from ecreview.repository.providers import Provider
from ecreview.repository.repository import Repository

_SUCCESSORS: dict[str, str] = table("dependency_customs")["successors"]
_TOOLS = table("build_tools")["tools"]
_COMMON = {*_TOOLS, *table("dependency_customs")["come_and_go"]}
_A_FEW = 10


class Routine:
    def __init__(self, draft: Draft, repository: Repository, old: Toolchain, new: Toolchain) -> None:
        self._draft, self._repository, self._old, self._new = draft, repository, old, new
        self._label = label_of(repository, new)

    def follow(self, slots: Sequence[Slot], chosen: Sequence[Entry | None]) -> bool:
        """Change which software the file lists. Returns whether it did."""
        before = self._draft.easyconfig
        for slot, entry in zip(slots, chosen):
            if slot.is_tied or slot.is_apart:
                continue
            if not slot.options:
                is_needed = slot.wanted.is_run_time
                others = [one for at, one in zip(slots, chosen) if one and (at.wanted.is_run_time or not is_needed)]
                if not (self._absorbed(slot, others) or self._renamed(slot)):
                    self._bundled(slot, others)
            elif slot.wanted.name in _SUCCESSORS:
                self._renamed(slot)
            elif entry and slot.before and entry is not slot.before:
                self._split(slot.wanted, slot.before, entry, [one for one in chosen if one])
        return self._draft.easyconfig is not before

    def _absorbed(self, slot: Slot, others: Sequence[Entry]) -> bool:
        """Into what the file loads anyway."""
        repository, old = self._repository, slot.before
        loaded = [one for entry in others for one in repository.loaded_with(entry)]
        providers = self._providing(slot, repository.providers(slot.wanted.name, loaded))
        holder = providers[0].entry if providers else None
        if holder is None and old is not None:
            # A bundle that was split off later, as Python-bundle-PyPI was from Python.
            parts = _parts(old)
            holder = next((one for one in others if 2 * len(parts & _parts(one)) > len(parts) > 1), None)
        if holder is None:
            return False
        return self._replace(slot.wanted, [], f"{slot.wanted.name} is dropped: in {self._label}, {holder.name} has it.")

    def _bundled(self, slot: Slot, others: Sequence[Entry]) -> bool:
        """Into a bundle that exists to be depended on. Other software may hold a copy just for itself."""
        hierarchy = self._repository.hierarchy(self._new) or [self._new]
        name = slot.wanted.name
        if slot.before is None or not slot.before.packages[0].language:
            return False
        for provider in self._providing(slot, self._repository.providers(name, self._new)):
            entry = provider.entry
            if any(clash(self._repository, entry, other) for other in others):
                continue
            if (
                "bundle" in entry.name.lower()
                and entry.toolchain in hierarchy
                and entry.name != self._draft.original.name
            ):
                reason = f"{entry.name} takes the place of {name}, which in {self._label} is a part of it."
                return self._replace(slot.wanted, [entry.requirement], reason)
        return False

    def _providing(self, slot: Slot, providers: Sequence[Provider]) -> list[Provider]:
        language = slot.before.packages[0].language if slot.before else None
        return [one for one in providers if one.kind != "module" and one.language == language]

    def _renamed(self, slot: Slot) -> bool:
        repository, wanted = self._repository, slot.wanted
        moves = history.moves(repository, kind_of(wanted), self._old, self._new)
        leaving = [one for one in moves if kind_of(wanted) not in map(kind_of, one.after.requirements)]
        customs = [one for one in history.customs(leaving, len(moves)) if self._may_succeed(wanted, one.requirement)]
        if customs:
            names = " and ".join(_shown(one.requirement) for one in customs)
            evidence = (
                f"{len(customs[0].moves)} of {customs[0].total} ports, such as {customs[0].moves[0].after.module}"
            )
            reason = f"{_shown(wanted)} gives way to {names}, as in {evidence}."
            return self._replace(wanted, [one.requirement for one in customs], reason)
        own = history.own_move(repository, self._draft.original, self._old, self._new)
        for other in own.requirements if own and kind_of(wanted) not in map(kind_of, own.requirements) else ():
            if own and kind_of(other) not in self._listed() and _is_akin(wanted.name, other.name):
                reason = f"{_shown(wanted)} gives way to {_shown(other)}, as in {own.module}."
                return self._replace(wanted, [other], reason)
        return False

    def _may_succeed(self, old: Requirement, new: Requirement) -> bool:
        """Ports gain build tools, and the bundles of their language, for reasons of their own."""
        is_common = new.name in _COMMON
        return new.name != self._draft.original.name and (not is_common or _is_akin(old.name, new.name))

    def _listed(self) -> Collection[history.Kind]:
        return {kind_of(one.requirement) for one in self._draft.easyconfig.all_dependencies if one.requirement}

    def _line_of(self, wanted: Requirement) -> Dependency | None:
        lines = (one for one in self._draft.easyconfig.all_dependencies if one.parameter == wanted.parameter)
        return next((one for one in lines if one.requirement and kind_of(one.requirement) == kind_of(wanted)), None)

    def _needed(self, wanted: Requirement, parameter: str) -> Requirement | None:
        choice = self._repository.choose(wanted._replace(parameter=parameter), self._new)
        return choice and choice.requirement

    def _is_listed(self, wanted: Requirement) -> bool:
        return any(self._line_of(wanted._replace(parameter=one)) for one in {wanted.parameter, "dependencies"})

    def _replace(self, old: Requirement, new: Sequence[Requirement], reason: str) -> bool:
        draft, line = self._draft, self._line_of(old)
        needed = [self._needed(one, old.parameter) for one in new]
        if line is None or None in needed:
            return False
        added = [one for one in needed if one and not self._is_listed(one)]
        easyconfig = draft.easyconfig
        if not added:
            edits = remove_dependency(easyconfig, line, with_comments=True)
        elif easyconfig.source.comments_in(line.span):
            return False
        else:
            edits = line.value.replace(dependency_code(easyconfig, added[0]))
        count = len(easyconfig.all_dependencies) - (not added)
        if not draft.attempt(edits, lambda result: len(result.all_dependencies) == count):
            return False
        for other in added[1:]:
            self._add(other, added[0])
        draft.explain(reason)
        if old.name not in (one.name for one in added):
            self._name_mentions(old.name)
        return True

    def _name_mentions(self, name: str) -> None:
        """As in `$EBROOTQT5` or `-DQt5_DIR`."""
        strings = (one for one in self._draft.easyconfig.commands if re.search(f"(?i){re.escape(name)}", one.text))
        if parameters := dict.fromkeys(f"`{one.setting.name}`" for one in strings):
            self._draft.leave(f"{name} is still named in {', '.join(parameters)}. Adapt that.")

    def _add(self, new: Requirement, after: Requirement) -> bool:
        easyconfig, line = self._draft.easyconfig, self._line_of(after)
        items = easyconfig.items(new.parameter)
        index = items.index(line.value) + 1 if line and line.value in items else None
        if self._draft.attempt(add_dependency(easyconfig, new, index)):
            return True
        self._draft.leave(f"Add {dependency_code(easyconfig, new)} to `{new.parameter}`.")
        return False

    def _split(self, wanted: Requirement, old: Entry, new: Entry, chosen: Sequence[Entry]) -> None:
        """A part of it has an easyconfig of its own now. Few users need that, so it takes evidence."""
        repository, draft = self._repository, self._draft
        own = history.own_move(repository, draft.original, self._old, self._new)
        lost = _parts(old) - _parts(new)
        for other in self._split_off(old, lost, own):
            needed = self._needed(other.requirement, wanted.parameter)
            if (
                needed is None
                or any(other in repository.loaded_with(one) or clash(repository, other, one) for one in chosen)
                or self._is_listed(needed)
            ):
                continue
            opening = f"{other.name} has been split off {wanted.name}"
            if own and any(one.name == other.name and one.parameter == needed.parameter for one in own.requirements):
                evidence = f"{own.module} lists it"
            else:
                moves = history.moves(repository, kind_of(wanted), self._old, self._new) if lost and not own else ()
                custom = next((one for one in history.customs(moves) if one.requirement.name == other.name), None)
                evidence = f"{len(custom.moves)} of {custom.total} ports add it" if custom else ""
            if evidence and self._add(needed, wanted):
                draft.explain(f"{opening}, and is added: {evidence}.")
            elif not (evidence or own) and len(lost & _parts(other)) > _A_FEW and wanted.is_run_time:
                draft.explain(f"{opening}. If this needs it, add {dependency_code(draft.easyconfig, needed)}.")

    def _split_off(self, old: Entry, lost: Collection[str], own: Entry | None) -> list[Entry]:
        """What the new generation has and the old one lacks, if it is named after the dependency or a lost part."""
        repository = self._repository
        longer = [software_of(one) for one in repository.file_names_of(f"{old.name}-bundle")]
        longer += [one.name for one in (own.requirements if own else ()) if one.name.startswith(_prefixes(old.name))]
        parts = [name for _, name, _ in old.parts if package_key(name) in lost]
        found = []
        for name in sorted({*longer, *parts} - {self._draft.original.name}):
            builds = repository.available(name, self._new)
            if builds and not repository.available(name, self._old):
                found.append(builds[-1])
        return found


def _parts(entry: Entry) -> set[str]:
    return set(entry._by_package)


def _shown(requirement: Requirement) -> str:
    return "".join(kind_of(requirement))


def _is_akin(old: str, new: str) -> bool:
    """Qt5 and Qt6, or Boost and Boost.MPI."""
    one, other = (stem_of(name).rstrip("0123456789") for name in (old, new))
    return _SUCCESSORS.get(old) == new or one == other or new.startswith(_prefixes(old))


def _prefixes(name: str) -> tuple[str, str]:
    return f"{name}-", f"{name}."
