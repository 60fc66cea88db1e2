"""The easyconfigs that a file could list so as to meet a need."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.archives.needs.environment import serves
from ecreview.archives.needs.need import Need
from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.choice import Choice
from ecreview.repository.entry import Entry, name_key, package_key
from ecreview.repository.providers import Provider
from ecreview.repository.repository import Repository

_ONLY_IF_ALONE = 4
"""From this rank on, a package that others have too is one that each brings along for itself."""


def find_holders(easyconfig: Easyconfig, repository: Repository, need: Need) -> list[Provider]:
    """In the generation, whatever their version and toolchain. The likeliest come first."""
    ranks = _ranked(easyconfig, repository, need)
    return sorted(ranks, key=ranks.__getitem__)


def find_suppliers(easyconfig: Easyconfig, repository: Repository, needs: Sequence[Need]) -> list[Choice]:
    """`needs` are all for one package."""
    ranks = _ranked(easyconfig, repository, needs[0])
    reachable = (easyconfig.toolchain and repository.hierarchy(easyconfig.toolchain)) or ()
    fitting = [
        one for one in ranks if one.entry.toolchain in reachable and all(need.accepts(one.version) for need in needs)
    ]
    for rank in sorted({ranks[one] for one in fitting}):
        entries = [one.entry for one in fitting if ranks[one] == rank]
        choices = (
            _choice(easyconfig, repository, needs[0], name, entries) for name in sorted({one.name for one in entries})
        )
        if found := list(filter(None, choices)):
            return found
    return []


def _ranked(easyconfig: Easyconfig, repository: Repository, need: Need) -> dict[Provider, int]:
    toolchain = easyconfig.toolchain
    if toolchain is None:
        return {}
    is_tool, own = need.language == "Python" and need.is_for_build, package_key(easyconfig.name or "")
    providers = [
        one
        for one in (*repository.providers(need.name, toolchain), *_by_import(repository, toolchain, need))
        if package_key(one.entry.name) != own and one.entry.toolchain.is_system == toolchain.is_system
        if (is_tool and one.kind == "module") or serves(repository, one, need.language)
    ]
    is_alone = len({one.entry.name for one in providers}) == 1
    ranks = {one: _rank(repository, toolchain, one, need) for one in providers}
    return {
        one: rank
        for one, rank in ranks.items()
        if rank is not None and (rank < _ONLY_IF_ALONE or (is_alone and own not in one.entry._by_package))
    }


def _by_import(repository: Repository, toolchain: Toolchain, need: Need) -> list[Provider]:
    """A module under a longer name, as PyTorch is for torch and protobuf-python for protobuf."""
    key = package_key(need.name)
    names = (name for name in repository.names_like(need.name) if package_key(name) != key)
    return [
        Provider(entry, "module", entry.name, entry.version)
        for name in names
        for entry in repository.available(name, toolchain)
        if key in (package_key(one.partition(".")[0]) for one in entry.packages[0].import_names)
        or package_key(name) == f"{key}-python"
    ]


def _rank(repository: Repository, toolchain: Toolchain, provider: Provider, need: Need) -> int | None:
    """Lower is what a maintainer would sooner list. None for an application that only happens to have the package."""
    entry = provider.entry
    if provider.kind == "module":
        return 0
    if package_key(need.name).startswith(f"{package_key(entry.name)}-"):  # poetry for poetry-core
        return 1
    is_collection = all(name_key(name) != name_key(entry.name) for _, name, _ in entry.parts)
    if is_collection and "bundle" in entry.name.lower():
        return 2
    generation = repository._generation_or_system(toolchain)
    uses = (one for user in generation._listers(entry.name) for one in user.requirements if one.name == entry.name)
    kinds = {one.is_run_time for one in uses}
    if kinds:
        return 3 if need.is_for_build and False in kinds else 4
    return 5 if is_collection else None


def _choice(
    easyconfig: Easyconfig, repository: Repository, need: Need, name: str, entries: list[Entry]
) -> Choice | None:
    """The generation's version: of the file's own variant, or the plain one, or the only one for its R or Python."""
    parameter = "builddependencies" if need.is_for_build else "dependencies"
    suffixes, language = (
        {one.versionsuffix for one in entries if one.name == name},
        easyconfig.dependency(need.language),
    )
    likely = (easyconfig.versionsuffix, "", language and f"-{language.name}-{language.version}")
    suffix = next((one for one in likely if one in suffixes), "")
    wanted = Requirement(name, "", suffix or "", None, parameter)
    choice = easyconfig.toolchain and repository.choose(
        wanted, easyconfig.toolchain, easyconfig.source.name, may_pin=False
    )
    return choice if choice and choice.entry in entries else None
