"""The groups of easyconfigs that must agree on one variant of each dependency: one version, with one suffix."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key, version_key
from ecreview.repository.allowances import FACTS, allowances_of, is_free
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generations
from ecreview.storage.memory import remembered

# With this many users outside the change, a variant is the usual one and nobody need count the rest.
_ESTABLISHED = 3


class Usage(NamedTuple):
    """A version of a dependency, and who uses it."""

    requirement: Requirement
    """Its name, version and suffix."""
    users: Sequence[Entry]
    """The nearest files of the pool that need it at run time, directly or not, by file name."""


def _recency(variant: Requirement) -> tuple[object, ...]:
    """Settles a tie, in which each side would otherwise be told to take the other's version."""
    return release_key(variant.version), variant[:3]


class Pool:
    """Easyconfigs among which upstream's CI allows one version of each run-time dependency, but for its exceptions."""

    # A member "claims" a variant if it needs it at run time, directly or not, and no allowance covers that.

    def __init__(self, repository: Generations, toolchains: frozenset[Toolchain]) -> None:
        generation = repository._generation_or_system(min(toolchains))
        has_full_toolchains = any(one.version == generation.label for one in toolchains)
        self.label = f"Generation {generation.label}" if has_full_toolchains else str(min(toolchains))
        """Such as `Generation 2024a`, or `GCCcore/12.3.0` where a compiler stands alone."""
        self._repository = repository
        self._memory = repository._memory
        self._generation = generation
        self._toolchains = toolchains
        self._allowances = allowances_of(repository)

    def usual_instead_of(self, entry: Entry | Requirement, file_name: str) -> Usage | None:
        """What the file of this name should use in place of the entry. None if the entry has the better claim.

        Files outside the change weigh most: what was merged already sets the version, however large the change is.
        A requirement stands for an easyconfig that does not exist yet.
        """
        variant = entry.requirement if isinstance(entry, Entry) else Requirement(*entry[:3])
        if self._allowances.is_excused(variant, file_name) or not (claimed := self._rivals_of(variant)):
            return None
        rivals = [
            Usage(rival, others)
            for rival, users in claimed
            if (others := [user for user in users if user.file_name != file_name])
        ]
        if not rivals:
            return None
        strongest = max(rivals, key=lambda rival: (self._weight(rival.users), _recency(rival.requirement)))
        merged, total = self._weight([user for user in self._claims(variant) if user.file_name != file_name])
        own = ((merged, total + 1), _recency(variant))
        return None if own > (self._weight(strongest.users), _recency(strongest.requirement)) else strongest

    @remembered
    def passed_on(self, entry: Entry) -> Sequence[Entry]:
        """The contested versions that come with the entry, and for which it does not answer itself."""
        repository = self._repository
        below = repository.loaded_with(entry) - repository.toolchain_modules(entry.toolchain) - {entry}
        contested = below
        if self._is_member(entry):
            contested = frozenset([one for one in below if one.name in self._allowances.excusable])
        wrapped = {one.name for one in (entry, *below) if one.is_wrapper} if contested else ()
        found = [
            one
            for one in contested
            if (one.name not in wrapped or one.is_wrapper)
            and not self._claims_itself(entry, one.requirement)
            and self._rivals_of(one.requirement)
        ]
        return sorted(found, key=lambda one: one.file_name)

    def _weight(self, users: Sequence[Entry]) -> tuple[int, int]:
        return sum(not self._repository.is_checked(user) for user in users), len(users)

    def _is_member(self, entry: Entry) -> bool:
        is_toolchain = entry.version == self._generation.label and (entry.name, entry.version) in self._toolchains
        return is_toolchain or entry.toolchain in self._toolchains

    def _claims_itself(self, entry: Entry, variant: Requirement) -> bool:
        return self._is_member(entry) and not self._allowances.is_excused(variant, entry.file_name)

    @remembered
    def _rivals_of(self, variant: Requirement) -> Sequence[Usage]:
        """The claimed variants that it may not stand beside; none if it is established."""
        builds = () if is_free(variant) else self._generation.builds(variant.name)
        others = [
            one
            for one in sorted({build.requirement for build in builds})
            if not self._allowances.may_coexist(variant, one)
        ]
        if not others or self._is_established(variant):
            return ()
        return [Usage(other, users) for other in others if (users := self._claims(other))]

    def _is_established(self, variant: Requirement) -> bool:
        """By its direct users anywhere in the generation, which are the quickest to find."""
        merged = (
            user
            for user in self._generation.users(variant.name)
            if not self._repository.is_checked(user)
            and not user.toolchain.is_system
            and any(one[:3] == variant[:3] for one in user._run_time[variant.name])
            and not self._allowances.is_excused(variant, user.file_name)
        )
        return len(list(islice(merged, _ESTABLISHED))) == _ESTABLISHED

    @remembered
    def _claims(self, variant: Requirement) -> Sequence[Entry]:
        return sorted(self._find_claims(variant), key=lambda user: user.file_name.lower())

    def _find_claims(self, variant: Requirement) -> Iterator[Entry]:
        """The nearest members that claim it: the search goes on upwards only through files that do not."""
        pending: deque[Requirement | Entry] = deque([variant])
        seen = set()
        while pending:
            needed = pending.popleft()
            for user in self._users_of(needed):
                if user in seen or (user.name == needed.name and user.is_wrapper):
                    continue
                seen.add(user)
                if self._claims_itself(user, variant):
                    yield user
                else:
                    pending.append(user)

    def _users_of(self, needed: Requirement | Entry) -> Sequence[Entry]:
        """A variant is the same with any toolchain, but what it needs in turn is not."""
        if isinstance(needed, Requirement):
            return self._users_by_variant(needed.name).get(needed[:3], ())
        return self._users_by_entry(needed.name).get(needed, ())

    @remembered
    def _users_by_variant(self, name: str) -> Mapping[tuple[object, ...], Sequence[Entry]]:
        found: dict[tuple[object, ...], list[Entry]] = {}
        for user in self._generation._all_users(name):
            for one in user._run_time[name]:
                found.setdefault(one[:3], []).append(user)
        return found

    @remembered
    def _users_by_entry(self, name: str) -> Mapping[Entry | None, Sequence[Entry]]:
        found: dict[Entry | None, list[Entry]] = {}
        for user in self._generation._all_users(name):
            for one in user._run_time[name]:
                found.setdefault(self._repository.resolve(one, user.toolchain), []).append(user)
        return found


def pool_of(repository: Generations, toolchain: Toolchain) -> Pool | None:
    generation, compilers = repository.generation(toolchain), FACTS["pooled_compilers"]
    if generation is None or (toolchain.version != generation.label and toolchain.name not in compilers):
        return None
    members = [one for one in generation.toolchains if one.version == generation.label]
    if generation.is_common and version_key(generation.label) >= version_key(FACTS["first_generation_with_compilers"]):
        members += [one for one in generation.toolchains if one.name in compilers]
    elif toolchain.name == "GCC" and version_key(toolchain.version) < version_key(FACTS["first_pooled_gcc"]):
        return None
    elif toolchain.name in compilers:
        members = [toolchain]
    return _pool(repository, frozenset(members)) if members else None


@remembered
def _pool(repository: Generations, toolchains: frozenset[Toolchain]) -> Pool:
    return Pool(repository, toolchains)
