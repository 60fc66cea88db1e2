from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Section,
    Severity,
    patches_in,
    remembered,
    rule,
)


@rule(Severity.ERROR, site=True, when_touched=True, mentions=["patch"])
def missing_patch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A patch that the easyconfig lists is not in the repository, or is there twice.

    A patch lies beside its easyconfig, or in the folder of the software that `alt_location` names. The usual causes are
    a file that was never added to git, and `%(version)s` in the name of a patch that was made for an older version.

    Copying that patch to a new name is not the cure: list it under its old one. Such a copy is a hint.

    Only names that end in `.patch` are checked. Outside upstream's repository a patch may lie anywhere on the robot
    path, and a URL is accepted. One that only the installed easybuild-easyconfigs has, while the robot path leaves that
    out, is a warning: `eb` still takes it from there, but only until a release archives it.

    The fixes name an existing patch or its folder, and are unsafe. It is the patch that has the listed checksum.
    With no checksum, it is the only one whose name differs by a typing mistake, or has an older version for this one.

    Bad:
        patches = ['demo-1.0_fix-linking.patch']
    Good:
        patches = [{'name': 'demo-1.0_fix-linking.patch', 'alt_location': 'other'}]
    """
    for patch in patches_in(easyconfig):
        name = patch.name or ""
        if not name.endswith(".patch") or "%(" in name or (patch.alt_location and not patch.location):
            continue
        if not repository.local_file(patch) and (repository.is_upstream or not ("://" in name or repository.has(name))):
            yield _finding(patch, name, repository)


def _finding(patch: Download, name: str, repository: Repository) -> Finding:
    place, location, quote = patch.name_value, patch.alt_location, patch.section.easyconfig.source.quote
    where = f"in the folder of `{patch.location}`" if location else "beside this easyconfig"
    if not repository.is_upstream and repository.is_released(name, patch.location or ""):
        message = (
            f"`{name}` is not {where}, nor on the robot path. `eb` falls back on the copy in the installed"
            " easybuild-easyconfigs, which a later release may archive. Add the file"
        )
        return Finding(place, message, severity=Severity.WARNING)
    meant = repository.meant_patch(patch)
    folder, similar = os.path.split(meant.path if meant else "")
    if similar == name:
        folder = os.path.basename(folder)
        edits = location.replace(quote(folder)) if location else []
        if patch.value.type is str and patch.entry:
            edits = patch.value.replace(f"{{{quote('name')}: {place.code}, {quote('alt_location')}: {quote(folder)}}}")
        message = f"`{name}` is not {where}, but in the folder of `{folder}`. Give that as its `alt_location`"
        return Finding(location or place, message, fix=Fix.unsafe("Name the patch's folder", edits))
    if similar and (patch.section, similar) not in _listed(patch.section.easyconfig):
        keys = [key for key in (patch.checksum.keys if patch.checksum else ()) if patch.is_named(key)]
        edits = [edit for value in (place, *keys) for edit in value.replace(quote(similar))]
        # One expression may name several patches, in a loop or among the defaults.
        fix = Fix.unsafe("Name the existing patch", [] if place.node in _shared(patch.section.easyconfig) else edits)
        return Finding(place, f"`{name}` is not {where}. Add it, or write `{similar}` if that is meant", fix=fix)
    message = f"`{name}` is not {where}. Add the file, or correct the name"
    if not repository.is_upstream:
        cause = " (upstream may have archived it)" if repository.has_release else ", or correct the name"
        message = f"`{name}` is not {where}, nor on the robot path. Add the file{cause}"
    return Finding(place, message, yields_to="missing-comma")


@remembered
def _listed(easyconfig: Easyconfig) -> Collection[tuple[Section, str | None]]:
    return {(patch.section, patch.name) for patch in patches_in(easyconfig)}


@remembered
def _shared(easyconfig: Easyconfig) -> Collection[object]:
    uses = Counter(patch.name_value.node for patch in patches_in(easyconfig))
    return {node for node, count in uses.items() if count > 1}


@missing_patch.also(Severity.HINT, notable=True, mentions=["patch"])
def copy_of_older_patch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for patch in patches_in(easyconfig):
        name, version = patch.name or "", f"-{patch.section.version}"
        is_for_this_version = name.endswith(".patch") and version in name and not patch.alt_location
        if is_for_this_version and (original := repository.first_name_of(patch)) and version not in original:
            yield Finding(patch.name_value, f"`{name}` is a copy of `{original}`. List that one, and delete the copy")
