"""The groups of easyconfigs that must agree on one variant of each dependency."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ecreview.api import Entry, Repository, Toolchain, version_key

from ._allowances import Variant, has_excuses, is_excused, is_free, may_coexist, permitted_versions
from ._shared import toolchain_modules

# Upstream's test_dep_versions_per_toolchain_generation pools these with the full toolchains from 2023b on. Before
# that, test_dep_versions_per_toolchain takes each alone and leaves out GCC.
_COMPILERS = ("GCCcore", "GCC", "intel-compilers", "llvm-compilers")
_FIRST_JOINT_GENERATION = "2023b"
_FIRST_POOLED_GCC = "13"
# With this many users outside the change, a variant is the usual one and nobody need count the rest.
_ESTABLISHED = 3


class Rival(NamedTuple):
    variant: Variant
    users: Sequence[Entry]


def variant_of(entry: Entry) -> Variant:
    return Variant(entry.name, entry.version, entry.versionsuffix)


def _recency(variant: Variant) -> tuple[object, ...]:
    """Settles a tie, in which each side would otherwise be told to take the other's version."""
    return version_key(variant.version), variant


class Pool:
    """A member "claims" a variant if it needs it at run time, directly or not, and no allowance covers that."""

    def __init__(self, repository: Repository, toolchains: frozenset[Toolchain]) -> None:
        generation = repository.generation(min(toolchains))
        assert generation is not None
        has_full_toolchains = any(one.version == generation.label for one in toolchains)
        self.label = f"Generation {generation.label}" if has_full_toolchains else str(min(toolchains))
        self._repository = repository
        self._generation = generation
        self._toolchains = toolchains
        self._table = permitted_versions(repository)
        self._rivals: dict[Variant, Sequence[Rival]] = {}
        self._all_claims: dict[Variant, Sequence[Entry]] = {}
        self._passed_on: dict[Entry, Sequence[Entry]] = {}

    def usual_instead_of(self, variant: Variant, file_name: str) -> Rival | None:
        """The variant that this file should use, unless its own has the better claim.

        Files outside the change weigh most: what was merged already sets the version, however large the change is.
        """
        if is_excused(variant, file_name, self._table):
            return None
        rivals = [
            Rival(rival, others)
            for rival, users in self._rivals_of(variant)
            if (others := [user for user in users if user.file_name != file_name])
        ]
        if not rivals:
            return None
        strongest = max(rivals, key=lambda rival: (self._weight(rival.users), _recency(rival.variant)))
        merged, total = self._weight([user for user in self._claims(variant) if user.file_name != file_name])
        own = ((merged, total + 1), _recency(variant))
        return None if own > (self._weight(strongest.users), _recency(strongest.variant)) else strongest

    def passed_on(self, entry: Entry) -> Sequence[Entry]:
        """Contested variants that come with the entry, and for which it does not answer itself."""
        if entry not in self._passed_on:
            repository = self._repository
            below = repository.loaded_with(entry) - toolchain_modules(entry.toolchain, repository) - {entry}
            wrapped = {one.name for one in (entry, *below) if one.easyblock_name == "ModuleRC"}
            if self._is_member(entry):
                below = frozenset(one for one in below if has_excuses(one.name, self._table))
            found = [
                one
                for one in below
                if (one.name not in wrapped or one.easyblock_name == "ModuleRC")
                and not self._claims_itself(entry, variant_of(one))
                and self._rivals_of(variant_of(one))
            ]
            self._passed_on[entry] = sorted(found, key=lambda one: one.file_name)
        return self._passed_on[entry]

    def _weight(self, users: Sequence[Entry]) -> tuple[int, int]:
        return sum(not self._repository.is_checked(user) for user in users), len(users)

    def _is_member(self, entry: Entry) -> bool:
        is_toolchain = entry.version == self._generation.label and (entry.name, entry.version) in self._toolchains
        return is_toolchain or entry.toolchain in self._toolchains

    def _claims_itself(self, entry: Entry, variant: Variant) -> bool:
        return self._is_member(entry) and not is_excused(variant, entry.file_name, self._table)

    def _rivals_of(self, variant: Variant) -> Sequence[Rival]:
        """The claimed variants that it may not stand beside; none if it is established."""
        if variant not in self._rivals:
            builds = () if is_free(variant) else self._generation.builds(variant.name)
            others = [other for other in sorted(set(map(variant_of, builds))) if not may_coexist(variant, other)]
            if others and self._is_established(variant):
                others = []
            self._rivals[variant] = [Rival(other, users) for other in others if (users := self._claims(other))]
        return self._rivals[variant]

    def _is_established(self, variant: Variant) -> bool:
        """By its direct users anywhere in the generation, which are the quickest to find."""
        merged = (
            user
            for user in self._generation.users(variant.name)
            if not self._repository.is_checked(user)
            and not user.toolchain.is_system
            and self._lists(user, variant)
            and not is_excused(variant, user.file_name, self._table)
        )
        return len(list(islice(merged, _ESTABLISHED))) == _ESTABLISHED

    def _claims(self, variant: Variant) -> Sequence[Entry]:
        if variant not in self._all_claims:
            self._all_claims[variant] = sorted(self._find_claims(variant), key=lambda user: user.file_name.lower())
        return self._all_claims[variant]

    def _find_claims(self, variant: Variant) -> Iterator[Entry]:
        """The nearest members that claim it: the search goes on upwards only through files that do not."""
        pending: deque[Variant | Entry] = deque([variant])
        seen = set()
        while pending:
            needed = pending.popleft()
            for user in self._generation.users(needed.name):
                if user in seen or (user.name == needed.name and user.easyblock_name == "ModuleRC"):
                    continue
                if not self._lists(user, needed):
                    continue
                seen.add(user)
                if self._claims_itself(user, variant):
                    yield user
                else:
                    pending.append(user)

    def _lists(self, user: Entry, needed: Variant | Entry) -> bool:
        """A variant is the same with any toolchain, but what it needs in turn is not."""
        if isinstance(needed, Variant):
            name = needed.name
            return any(one[:3] == needed and one.is_run_time for one in user.requirements if one[0] == name)
        return needed in self._repository.direct_dependencies(user, run_time_only=True)


@lru_cache(maxsize=256)
def pool_of(toolchain: Toolchain, repository: Repository) -> Pool | None:
    """None where upstream's CI does not ask for one version."""
    generation = repository.generation(toolchain)
    if generation is None or (toolchain.version != generation.label and toolchain.name not in _COMPILERS):
        return None
    members = [one for one in generation.toolchains if one.version == generation.label]
    if generation.is_common and version_key(generation.label) >= version_key(_FIRST_JOINT_GENERATION):
        members += [one for one in generation.toolchains if one.name in _COMPILERS]
    elif toolchain.name == "GCC" and version_key(toolchain.version) < version_key(_FIRST_POOLED_GCC):
        return None
    elif toolchain.name in _COMPILERS:
        members = [toolchain]
    return _pool(repository, frozenset(members)) if members else None


_pool = lru_cache(maxsize=128)(Pool)
