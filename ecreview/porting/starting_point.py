"""Which of a software's easyconfigs to start from."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ecreview import UserError
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry
from ecreview.repository.names import software_of
from ecreview.repository.near_names import near_names
from ecreview.repository.repository import Repository
from ecreview.repository.siblings import distances, variant_of


def best_of(
    repository: Repository, entries: Sequence[Entry], toolchain: Toolchain | None, version: str | None
) -> Entry:
    """The one that needs the least change. With no toolchain to go to, the newest generation counts as nearest."""
    ages = {one: repository.gcc_version(one.toolchain) or "" for one in entries}
    gcc = repository.gcc_version(toolchain) if toolchain else None
    by_age = distances(gcc or max(ages.values(), key=release_key), set(ages.values()))
    by_version = distances(version, {one.version for one in entries}) if version else {}
    compilers = repository.compilers(toolchain) if toolchain else frozenset()
    names = {one.name for one in repository.hierarchy(toolchain) or [toolchain]} if toolchain else set()

    def distance(entry: Entry) -> tuple[object, ...]:
        is_foreign = entry.toolchain.name not in names
        # A toolchain that is not built on GCC has no age, so only its name relates it to others.
        family = is_foreign and not gcc, not repository.compilers(entry.toolchain) <= compilers
        return by_version.get(entry.version, ()), family, by_age[ages[entry]], is_foreign

    def recency(entry: Entry) -> tuple[object, ...]:
        return release_key(entry.version), () if ages[entry] else release_key(entry.toolchain.version)

    return min(sorted(entries, key=recency, reverse=True), key=distance)


def entry_named(repository: Repository, text: str, toolchain: Toolchain | None, version: str | None) -> Entry:
    """For the name of some software, of a module or of an easyconfig, as a user types it."""
    if exact := repository.entry(f"{text.replace('/', '-').removesuffix('.eb')}.eb"):
        return exact
    module = f"{text.replace('/', '-')}-"
    if builds := [one for one in repository.named(software_of(module)) if f"{one.name}-{one.version}-" == module]:
        return best_of(repository, sorted(builds, key=lambda one: len(one.versionsuffix)), toolchain, None)
    names = [text] if repository.named(text) else [one for one in repository.spellings(text) if repository.named(one)]
    if not names:
        raise UserError(_unknown(repository, text))
    if names[1:]:
        raise UserError(f"`{text}` may mean {' or '.join(names)}. Write the name in its own spelling.")
    entries = repository.named(names[0])
    if plain := [one for one in entries if _is_plain(one.versionsuffix)]:
        return best_of(repository, sorted(plain, key=lambda one: len(one.versionsuffix)), toolchain, version)
    nearest = best_of(repository, entries, toolchain, version)
    beside = (one for one in entries if one.toolchain == nearest.toolchain and one.version == nearest.version)
    rivals = {variant_of(one.versionsuffix): one.file_name for one in beside}
    if len(rivals) > 1:
        files = ", ".join(rivals.values())
        raise UserError(f"{names[0]} has several variants, and no plain one. Name the file to start from: {files}.")
    return nearest


def _is_plain(suffix: str) -> bool:
    """A suffix such as `-Java-17` only says what the software runs on."""
    return re.fullmatch(r"(?:-(?:Java|R|Perl|Python-3)-?[\d.]+)*", suffix) is not None


def _unknown(repository: Repository, text: str) -> str:
    opening = f"`{text}` is no file here, and no software of that name has an easyconfig."
    if providers := repository.search(text):
        newest = max(providers, key=lambda one: release_key(repository.gcc_version(one.entry.toolchain) or ""))
        return f"{opening} {newest.entry.name} installs it: `ecreview find {text}` says where."
    similar = near_names(repository, text)
    return f"{opening} Did you mean {' or '.join(similar[:3])}?" if similar else opening
