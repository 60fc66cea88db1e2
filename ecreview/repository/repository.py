"""The easyconfigs and patches around the files being checked."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository import local_files
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generations
from ecreview.repository.names import stem_of
from ecreview.repository.siblings import compilers_of, nearest_first, siblings_of
from ecreview.storage.memory import remembered

if TYPE_CHECKING:
    from ecreview.model.easyconfig.downloads import Download
    from ecreview.model.easyconfig.uses import Kind
    from ecreview.repository.checksum_lists import ChecksumList
    from ecreview.repository.choice import Choice
    from ecreview.repository.conflicts import Conflict
    from ecreview.repository.intended_toolchain import Doubt
    from ecreview.repository.local_files import LocalFile
    from ecreview.repository.pools import Pool
    from ecreview.repository.providers import Provider
    from ecreview.repository.replacement import Replacement
    from ecreview.repository.shared_checksums import SharedDigest


class Repository(Generations):
    """The other easyconfigs and patches, found by name as EasyBuild's robot finds them. Checked files come first."""

    def siblings(self, easyconfig: Easyconfig | Entry | Requirement) -> list[Entry]:
        """The software's other easyconfigs, nearest first: by variant, then version, compilers and toolchain.

        A requirement stands for an easyconfig that does not exist yet, with the toolchain that it is pinned to.
        """
        if isinstance(easyconfig, Easyconfig):
            return list(siblings_of(easyconfig, self))
        return nearest_first(self, easyconfig, easyconfig.file_name if isinstance(easyconfig, Entry) else None)

    def is_newer(self, kind: Kind, name: str, section: Section) -> bool:
        """Whether merged files use this name, which the installed EasyBuild lacks. If so, say and fix nothing.

        `kind` is `parameter`, `template`, `constant`, `easyblock`, `toolchain`, `toolchain option`, `module class`,
        `source key`, `git_config key` or `patch key`. `section` is where the checked file uses it. Ask only about a
        name that you would report: this searches the tree, and a yes makes the run advise an upgrade.
        """
        from ecreview.repository.newer_names import is_newer

        answer = is_newer(self, kind, name, section)
        if answer:
            self._catalogue.remark("newer name", f"the {kind} `{name}`")
        return answer

    def exempts(self, exception: str, text: str | None) -> bool:
        """Whether a list of exceptions in upstream's tests covers this software, easyblock, file name or address.

        The list is that of the checkout or pull request, or else a shipped copy. `table("exceptions")` has their
        names, such as `software_without_binutils`.
        """
        from ecreview.repository.exceptions import exempts

        return exempts(self, exception, text)

    def compilers(self, toolchain: Toolchain) -> frozenset[str]:
        """Those other than GCC in a toolchain, such as `intel-compilers`. For `SYSTEM` it is `system`."""
        return compilers_of(self, toolchain)

    def providers(self, name: str, where: Toolchain | Collection[Entry]) -> list[Provider]:
        """What installs a package in a toolchain's generation or on the system: modules, then parts of bundles.

        Names are compared by `package_key`, and the exact spelling comes first. The checked file counts too.

        In place of a toolchain, pass the
        easyconfigs to look in, such as those that a build loads: that spares reading all bundles of the generation.
        """
        from ecreview.repository.providers import find_providers, providers_among

        if isinstance(where, Toolchain):
            return find_providers(self, self._generation_or_system(where), name)
        return providers_among(where, name)

    def search(self, name: str) -> Sequence[Provider]:
        """All that a person may mean by a name, in any generation: modules, then parts of bundles.

        That is what has the name in any spelling, and what is imported under it, as scikit-learn is under `sklearn`.
        So the answer may hold several packages, also of several languages; `providers` is for copies of one. The first
        call looks at every file's words, which takes a second or two while the cache is empty.
        """
        from ecreview.repository.search import search

        return search(self, name)

    def names_like(self, name: str) -> Sequence[str]:
        """Of the software that is called so, but for case, punctuation and `lib`, `py` or `python` at an end."""
        return sorted(self._catalogue.software_like(name)) if stem_of(name) else list(self.spellings(name))

    def choose(
        self, wanted: Requirement, toolchain: Toolchain, asker: str | None = None, *, may_pin: bool = True
    ) -> Choice | None:
        """The version that a file with this toolchain should list. None if the toolchain can reach no such variant.

        Of `wanted`, the version does not count. The choice is what the toolchain loads; else what most of the
        generation lists, which makes it a wrapper such as Java 17 wherever that is customary; else the newest.
        `asker` is the name of the file that it is for: its own choice is no precedent, and what needs it is no choice.
        The system's builds count where a pin to them is customary, unless `may_pin` is false.
        """
        from ecreview.repository.choice import choose

        return choose(self, wanted, toolchain, asker, may_pin)

    def conflicts(self, easyconfig: Easyconfig) -> list[Conflict]:
        """Where building it would load two versions of one software, as `eb --check-conflicts` finds them."""
        from ecreview.repository.conflicts import find_conflicts

        return list(find_conflicts(self, easyconfig))

    def replacement(self, easyconfig: Easyconfig, dependency: Dependency, entry: Entry) -> Replacement:
        """What to list so as to get `entry` in place of a dependency, and what speaks against it. Ask before a fix."""
        from ecreview.repository.replacement import replacement

        return replacement(easyconfig, self, dependency, entry)

    def toolchain_doubt(self, easyconfig: Easyconfig) -> Doubt | None:
        """Another toolchain that the file's name or its dependencies point to. It makes every version uncertain."""
        from ecreview.repository.intended_toolchain import toolchain_doubt

        return toolchain_doubt(easyconfig, self)

    @remembered
    def pool(self, toolchain: Toolchain) -> Pool | None:
        """The easyconfigs with which a file must agree on its dependencies. None where upstream's CI does not ask."""
        from ecreview.repository.pools import pool_of

        return pool_of(self, toolchain)

    def local_file(self, download: Download) -> LocalFile | None:
        """The patch or source, if it lies beside its easyconfig or in the folder of its `location`."""
        return local_files.local_file(download.section.easyconfig, self, download)

    def patches_near(self, download: Download) -> list[str]:
        """The names of the patches that lie where this one is looked for, and start with the same two letters."""
        return local_files.patches_near(self, download)

    def meant_patch(self, download: Download) -> LocalFile | None:
        """The existing patch that a missing one stands for: by its checksum, or without one by a name much like it."""
        from ecreview.repository.meant_patch import meant_patch

        return meant_patch(self, download)

    def unlisted_constants(self, path: str) -> Collection[str]:
        """The constants that the checkout's flake8 settings do not allow in this easyconfig. No fix may write one."""
        from ecreview.repository.flake8_settings import unlisted_constants

        return unlisted_constants(self, path)

    def patch_users(self, software: str) -> Mapping[str, Sequence[Entry]]:
        """The software's easyconfigs, by the names of the patches that they list."""
        return local_files.patch_users(self, software)

    def first_name_of(self, download: Download) -> str | None:
        """Of the patches with this one's content that the software's easyconfigs list, that of the oldest version."""
        return local_files.first_name_of(self, download)

    def digests_of(self, download: Download) -> list[str]:
        """Those that `eb` checks it against: from its entry of `checksums`, or else from `checksums.json`."""
        return local_files.digests_of(self, download)

    def checksum_lists(self, easyconfig: Easyconfig) -> Sequence[ChecksumList]:
        """Which checksum was meant for which file, in each section where that can be told.

        Extensions that plainly have one source and one SHA256 for it are left out.
        """
        from ecreview.repository.checksum_lists import checksum_lists

        return checksum_lists(easyconfig, self)

    def shared_digests(self, easyconfig: Easyconfig) -> Iterator[SharedDigest]:
        """Where a source has the digest of another version's: in the file before a change, then in its siblings.

        Each other version comes once, from its nearest easyconfig.
        """
        from ecreview.repository.shared_checksums import shared_digests

        return shared_digests(self, easyconfig)
