"""The easyconfigs and patches around the files being checked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generations
from ecreview.repository.siblings import compilers_of, nearest_first

if TYPE_CHECKING:
    from ecreview.repository.choice import Choice
    from ecreview.repository.providers import Provider


class Repository(Generations):
    """The other easyconfigs and patches, found by name as EasyBuild's robot finds them. Checked files come first."""

    def siblings(self, easyconfig: Easyconfig | Entry) -> list[Entry]:
        """The software's other easyconfigs, nearest first: by variant, then version, compilers and toolchain."""
        return nearest_first(self, easyconfig)

    def compilers(self, toolchain: Toolchain) -> frozenset[str]:
        """Those other than GCC in a toolchain, such as `intel-compilers`. For `SYSTEM` it is `system`."""
        return compilers_of(self, toolchain)

    def providers(self, name: str, toolchain: Toolchain) -> list[Provider]:
        """What installs a package in the toolchain's generation or on the system: modules, then parts of bundles.

        Names are compared by `package_key`, and the exact spelling comes first.
        """
        from ecreview.repository.providers import find_providers

        return find_providers(self, self._generation_or_system(toolchain), name)

    def choose(self, wanted: Requirement, toolchain: Toolchain, asker: str | None = None) -> Choice | None:
        """The version that a file with this toolchain should list. None if the toolchain can reach no such variant.

        Of `wanted`, the name, the suffix and the parameter count, and its version does not. The choice is what most of
        the generation lists, which makes it a wrapper such as Java 17 wherever that is customary; else the newest.
        `asker` is the name of the file that it is for, whose own choice is no precedent.
        """
        from ecreview.repository.choice import choose

        return choose(self, wanted, toolchain, asker)
