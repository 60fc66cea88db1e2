"""The dependencies of one draft, chosen for all its architectures."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig import templates
from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig
from ecreview.model.easyconfig.suffixes import versions_in
from ecreview.model.versions import direction, release_key
from ecreview.porting.agreement import choose_together
from ecreview.porting.destination import Route
from ecreview.porting.draft import Draft, on_architecture
from ecreview.porting.history import kind_of
from ecreview.porting.listing import Key, keyed, write_dependencies
from ecreview.porting.options import Options, Slot
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository

_MOST_NAMED = 3
_CAVEATS = table("porting")["caveats"]


class Selection:
    def __init__(self, draft: Draft, repository: Repository, route: Route, beside: Sequence[Entry]) -> None:
        """`beside` is what the file that needs this one has chosen."""
        self._repository, self._beside = repository, beside
        self._is_forward = route.is_forward(repository)
        options = Options(draft, repository, route)
        self._keys: dict[str, dict[Key, int]] = {DEFAULT_ARCH: {}}
        self.slots: list[Slot] = []
        numbers: dict[object, int] = {}
        lines: dict[int, Dependency] = {}
        for arch, key, dependency in _lines_of(draft):
            if wanted := dependency.requirement or dependency.open_requirement:
                number = self._keys.setdefault(arch, {})[key] = numbers.setdefault(
                    (wanted, dependency.iteration), len(self.slots)
                )
                if lines.setdefault(number, dependency) is dependency:
                    self.slots.append(options.slot(dependency, wanted))
            elif not dependency.is_external:
                draft.leave(f"{dependency.value.brief} cannot be known without running the file. Update it.")
        self._loaded = list(filter(None, [repository.toolchain_entry(route.new)]))
        self.picks = choose_together(repository, self.slots, self._loaded, beside)
        if followers := dict(self._followers(draft.easyconfig, lines)):
            for at, wanted in followers.items():
                self.slots[at] = options.slot(lines[at], wanted, is_tied=True)._replace(before=self.slots[at].before)
            self.picks = choose_together(repository, self.slots, self._loaded, beside)
        self.entries = [pick.option and pick.option.entry for pick in self.picks]

    def _followers(self, easyconfig: Easyconfig, lines: Mapping[int, Dependency]) -> Iterator[tuple[int, Requirement]]:
        """Those whose version is another's, as in `('Tkinter', '%(pyver)s')`, with what that gives now."""
        knowledge, values = easyconfig.knowledge, dict(easyconfig.templates)
        for chosen in (pick.option.requirement for pick in self.picks if pick.option):
            if prefix := knowledge.template_prefixes.get(chosen.name.lower()):
                values.update(templates.dependency_templates(prefix, chosen.version))
        for at, line in lines.items():
            text = line.version_value and line.version_value.text
            if text and "%(" in text and not self.slots[at].is_tied:
                version = templates.fill(text, values, knowledge.template_aliases)
                yield at, self.slots[at].wanted._replace(version=version)

    @property
    def missing(self) -> list[Slot]:
        return [slot for slot, entry in zip(self.slots, self.entries) if entry is None]

    @property
    def surroundings(self) -> list[Entry]:
        """What a missing dependency will be loaded with."""
        own = [
            one
            for slot, one in zip(self.slots, self.entries)
            if one and (slot.wanted.is_run_time or one.name == "CUDA")
        ]
        return list(dict.fromkeys([*own, *self._beside]))

    def write(self, draft: Draft) -> None:
        versions = self._versions([one for one in self.entries if one], self._loaded)
        before = self._versions([one.before for one in self.slots if one.before], [])
        # A build that goes badly with the rest is better than none, and the check then says what is wrong.
        options = [pick.option or next(iter(slot.options), None) for slot, pick in zip(self.slots, self.picks)]
        requirements = [
            one.requirement if one else _following(slot.wanted, versions) for slot, one in zip(self.slots, options)
        ]
        wishes = {arch: {key: requirements[at] for key, at in own.items()} for arch, own in self._keys.items()}
        write_dependencies(draft, wishes, before, versions)
        for reason in self._reasons():
            draft.explain(reason)

    def _versions(self, listed: Sequence[Entry], toolchain: Sequence[Entry]) -> dict[str, str]:
        """Of all that is loaded. What the file lists counts most."""
        loaded = {one for entry in (*toolchain, *listed) for one in self._repository.loaded_with(entry)}
        ordered = [*sorted(loaded, key=lambda one: (one.is_wrapper, one.file_name)), *reversed(listed)]
        return {one.name: one.version for one in ordered}

    def _reasons(self) -> Iterator[str]:
        for slot, (option, rivals, reason) in zip(self.slots, self.picks):
            if option is None:
                continue
            chosen, wanted = option.requirement, slot.wanted
            others = [_build(one.requirement) for one in rivals[:_MOST_NAMED]]
            if reason:
                yield f"{chosen}, not {' or '.join(others)}: {reason}."
            if kind_of(chosen) != kind_of(wanted):
                yield f"{chosen} takes the place of the variant {wanted.versionsuffix or 'with no suffix'}."
            if self._is_forward and slot.before and direction(wanted.version, chosen.version) == "lowered":
                yield f"{chosen} is a step back from {wanted.version}: no later one is at hand or goes with the rest."
            caveat = _CAVEATS.get(chosen.name)
            if caveat and release_key(wanted.version) < release_key(caveat["from"]) <= release_key(chosen.version):
                yield caveat["text"]
            if (chosen.toolchain is None) != (wanted.toolchain is None) and option.entry.toolchain.is_system:
                yield f"{chosen} is the system's build, as the generation's files have it."


def _lines_of(draft: Draft) -> Iterator[tuple[str, Key, Dependency]]:
    """Each with its architecture. A version that is written once for several is chosen for the first."""
    firsts: dict[object, str] = {}
    for arch in draft.architectures:
        for key, one in keyed(on_architecture(draft.easyconfig, arch)).items():
            place = one.name, one.value.origin.span, one.version_value and one.version_value.origin.span
            if firsts.setdefault(place, arch) == arch:
                yield arch, key, one


def _build(requirement: Requirement) -> str:
    return requirement.version + requirement.versionsuffix


def _following(wanted: Requirement, versions: dict[str, str]) -> Requirement:
    """A missing one keeps its version, and is for the CUDA or Java that the file has now."""
    suffix = wanted.versionsuffix
    for name, version in versions_in(suffix):
        suffix = suffix.replace(f"-{name}-{version}", f"-{name}-{versions.get(name, version)}")
    return wanted._replace(versionsuffix=suffix)
