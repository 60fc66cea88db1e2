"""The easyconfigs and patches around the files being checked."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.conflicts import Conflict, find_conflicts
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generations
from ecreview.repository.siblings import compilers_of, nearest_first
from ecreview.storage.memory import remembered

if TYPE_CHECKING:
    from ecreview.repository.choice import Choice
    from ecreview.repository.pools import Pool
    from ecreview.repository.providers import Provider


class Repository(Generations):
    """The other easyconfigs and patches, found by name as EasyBuild's robot finds them. Checked files come first."""

    def siblings(self, easyconfig: Easyconfig | Entry | Requirement) -> list[Entry]:
        """The software's other easyconfigs, nearest first: by variant, then version, compilers and toolchain.

        A requirement stands for an easyconfig that does not exist yet, with the toolchain that it is pinned to.
        """
        return nearest_first(self, easyconfig)

    def compilers(self, toolchain: Toolchain) -> frozenset[str]:
        """Those other than GCC in a toolchain, such as `intel-compilers`. For `SYSTEM` it is `system`."""
        return compilers_of(self, toolchain)

    def providers(self, name: str, where: Toolchain | Collection[Entry]) -> list[Provider]:
        """What installs a package in a toolchain's generation or on the system: modules, then parts of bundles.

        Names are compared by `package_key`, and the exact spelling comes first. In place of a toolchain, pass the
        easyconfigs to look in, such as those that a build loads: that spares reading all bundles of the generation.
        """
        from ecreview.repository.providers import find_providers, providers_among

        if isinstance(where, Toolchain):
            return find_providers(self, self._generation_or_system(where), name)
        return providers_among(where, name)

    def choose(self, wanted: Requirement, toolchain: Toolchain, asker: str | None = None) -> Choice | None:
        """The version that a file with this toolchain should list. None if the toolchain can reach no such variant.

        Of `wanted`, the version does not count. The choice is what the toolchain loads; else what most of the
        generation lists, which makes it a wrapper such as Java 17 wherever that is customary; else the newest.
        `asker` is the name of the file that it is for: its own choice is no precedent, and what needs it is no choice.
        """
        from ecreview.repository.choice import choose

        return choose(self, wanted, toolchain, asker)

    def conflicts(self, easyconfig: Easyconfig) -> list[Conflict]:
        """Where building it would load two versions of one software, as `eb --check-conflicts` finds them."""
        return list(find_conflicts(self, easyconfig))

    @remembered
    def pool(self, toolchain: Toolchain) -> Pool | None:
        """The easyconfigs with which a file must agree on its dependencies. None where upstream's CI does not ask."""
        from ecreview.repository.pools import pool_of

        return pool_of(self, toolchain)
