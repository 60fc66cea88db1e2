from __future__ import annotations

import os
from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Severity,
    downloads_of,
    nearest,
    patches_in,
    rule,
)


@rule(Severity.ERROR, site=True, when_touched=True, mentions=["patch"])
def missing_patch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A patch that the easyconfig lists is not in the repository, or is there twice.

    A patch lies beside its easyconfig, or in the folder of the software that `alt_location` names. The usual causes are
    a file that was never added to git, and `%(version)s` in the name of a patch that was made for an older version.

    Copying that patch to a new name is not the cure: list it under its old one. Such a copy is a hint.

    Only names that end in `.patch` are checked. Outside upstream's repository a patch may lie anywhere on the robot
    path, and a URL is accepted. The fixes, which name an existing patch or its folder, are unsafe.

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
    if path := repository.path_of(name):
        folder = os.path.basename(os.path.dirname(path))
        edits = location.replace(quote(folder)) if location else []
        if patch.value.type is str and patch.entry:
            edits = patch.value.replace(f"{{{quote('name')}: {place.code}, {quote('alt_location')}: {quote(folder)}}}")
        message = f"`{name}` is not {where}, but in the folder of `{folder}`. Give that as its `alt_location`"
        return Finding(location or place, message, fix=Fix.unsafe("Name the patch's folder", edits))
    listed = {one.name for one in downloads_of(patch.section)}
    if similar := nearest(name, [one for one in repository.patches_near(patch) if one not in listed], cutoff=0.85):
        fix = Fix.unsafe("Name the existing patch", place.replace(quote(similar)))
        return Finding(place, f"`{name}` is not {where}. Add it, or write `{similar}` if that is meant", fix=fix)
    message = f"`{name}` is not {where}. Add the file, or correct the name"
    if not repository.is_upstream:
        message = f"`{name}` is not {where}, nor on the robot path. Add the file (upstream may have archived it)"
    return Finding(place, message, yields_to="missing-comma")


@missing_patch.also(Severity.HINT, mentions=["patch"])
def copy_of_older_patch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for patch in patches_in(easyconfig):
        name, version = patch.name or "", f"-{patch.section.version}"
        is_for_this_version = name.endswith(".patch") and version in name and not patch.alt_location
        if is_for_this_version and (original := repository.first_name_of(patch)) and version not in original:
            yield Finding(patch.name_value, f"`{name}` is a copy of `{original}`. List that one, and delete the copy")
