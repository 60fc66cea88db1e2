"""What speaks for and against each of the builds that could meet a dependency."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from ecreview.model.easyconfig.dependency import Dependency
from ecreview.model.easyconfig.suffixes import versions_in
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key
from ecreview.porting.destination import Route, label_of
from ecreview.porting.draft import Draft
from ecreview.repository.choice import listers_of
from ecreview.repository.entry import Entry
from ecreview.repository.replacement import explains_version
from ecreview.repository.repository import Repository
from ecreview.syntax.lazy import lazy

# Costs are on the scale of the logarithm of how many files list a build: 1 is as much as being 2.7 times as rare.
_OLDER = 0.01
_AS_WRITTEN = -0.3
_STEP_BACK = 2.5
_PRECEDENT = -4.0
_DELIBERATE = -6.0
_NOT_BUILDABLE = 8.0
_SECOND_VERSION = 30.0
# Of a file that lists it only to build, or names the version in its suffix.
_LESSER_VOTE = 0.3


class Pricing:
    def __init__(
        self,
        draft: Draft,
        repository: Repository,
        route: Route,
        dependency: Dependency,
        before: Entry | None,
        builds: Sequence[Entry],
    ) -> None:
        """The newest of the `builds` comes first."""
        self._draft, self._repository, self._route = draft, repository, route
        self._dependency, self._before, self._builds = dependency, before, builds
        self._written = dependency.version or ""
        self._label = label_of(repository, route.beside)
        self._votes = self._votes_in(route.beside, builds)

    def _votes_in(self, toolchain: Toolchain, builds: Sequence[Entry]) -> Mapping[Entry, float]:
        wanted = builds[0].requirement._replace(parameter=self._dependency.parameter)
        listers = listers_of(self._repository, wanted, toolchain, tuple(builds))
        return {one: usual + _LESSER_VOTE * (total - usual) for one, (usual, total) in listers.items()}

    def of(self, build: Entry) -> tuple[float, str]:
        """Its cost, and the best reason to take it, as a clause."""
        votes, most, rank = self._votes[build], max(self._votes.values()), self._builds.index(build)
        cost = math.log((most + _LESSER_VOTE) / (votes + _LESSER_VOTE)) + rank * _OLDER
        if votes:
            reason = f"{self._label} lists it most" if votes == most else f"others in {self._label} list it"
        else:
            reason = "it is the newest" if not rank else "it is the nearest that will do"
        # A CUDA is too old for a later compiler.
        if build.version == self._written and not (build.name == "CUDA" and not self._route.new.is_system):
            cost += _AS_WRITTEN
            reason = reason if votes == most > 0 else "the file has it so, and nothing speaks against that"
        for bonus, words in self._merits(build):
            cost, reason = cost + bonus, words
        return cost + sum(self._drawbacks(build)), reason

    def _merits(self, build: Entry) -> Iterator[tuple[float, str]]:
        """The weightiest comes last."""
        old, new = self._draft.original, self._draft.easyconfig
        is_as_written = build.version == self._written
        if self._is_named_in_suffix and build.name != "CUDA":
            if _series(old.version) == _series(new.version) and self._usual_before and is_as_written:
                yield _DELIBERATE, "the suffix names it, against the custom of its own generation too"
            elif old.version != new.version and build is next(filter(self._votes.get, self._builds), None):
                yield _PRECEDENT, f"the suffix names it, and it is the newest that {self._label} lists"
        if sibling := self._sibling_with(build):
            yield _PRECEDENT, f"{sibling.file_name} lists it"
        usual = self._usual_before if old.version == new.version else None
        if usual and _series(build.version) == _series(self._written) < _series(usual.version):
            yield _DELIBERATE, f"the file kept to {self._written} when others took {usual.version}"
        if self._is_of_the_compiler(build):
            yield _DELIBERATE, f"the compiler of {self._label} is built with it"
        if is_as_written and old.version == new.version and explains_version(new, self._dependency):
            yield _DELIBERATE, "a comment explains that version"

    def _drawbacks(self, build: Entry) -> Iterator[float]:
        repository = self._repository
        if self._route.is_forward(repository) and release_key(build.version) < release_key(self._written):
            yield _STEP_BACK
        if not repository.is_buildable(build):
            yield _NOT_BUILDABLE
        if self._is_second_version(build):
            yield _SECOND_VERSION

    @property
    def _is_named_in_suffix(self) -> bool:
        return self._dependency.name in dict(versions_in(self._draft.original.versionsuffix or ""))

    @lazy
    def _usual_before(self) -> Entry | None:
        """What the old generation lists most, if the file departed from that."""
        before, old = self._before, self._route.old
        if before is None or old.is_system:
            return None
        reach = self._repository.available(before.name, before.toolchain if before.toolchain.is_system else old)
        alike = [one for one in reach if one.versionsuffix == before.versionsuffix]
        votes = self._votes_in(old, alike) if alike[1:] else {}
        usual = max(votes, key=votes.__getitem__, default=before)
        return usual if votes.get(usual, 0) > 2 * votes.get(before, 0) else None

    def _is_of_the_compiler(self, entry: Entry) -> bool:
        """A file that breaks a bootstrap cycle takes the system's build of what the compiler was built with."""
        repository = self._repository
        if not entry.toolchain.is_system or self._route.beside.is_system:
            return False
        core = repository.toolchain_entry((repository.hierarchy(self._route.beside) or [self._route.beside])[-1])
        return core is not None and entry in repository.direct_dependencies(core)

    def _sibling_with(self, entry: Entry) -> Entry | None:
        generation = self._repository._generation_or_system(self._route.beside)
        siblings = (one for one in generation.builds(self._draft.original.name or "") if generation.has(one))
        return next((one for one in siblings if entry in self._repository.direct_dependencies(one)), None)

    def _is_second_version(self, entry: Entry) -> bool:
        """Whether upstream's CI would reject it."""
        pool = self._repository.pool(self._route.new) if self._dependency.is_run_time else None
        if pool is None:
            return False
        easyconfig = self._draft.easyconfig
        # A version that the suffix names will be this one.
        named = rf"(?<=-{re.escape(entry.name)}-)[\d.]*\d"
        file_name = re.sub(named, lambda _: entry.version, easyconfig.file_name or "")
        return any(pool.usual_instead_of(one, file_name) for one in (entry, *pool.passed_on(entry)))


def _series(version: str | None) -> tuple[object, ...]:
    """Its first number that is not 0, with those before."""
    match = re.match(r"(?:0\.)*\d+", version or "")
    return release_key(match[0] if match else "")
