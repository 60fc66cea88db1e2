from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ecreview.api import Easyconfig, Finding, Fix, Patch, Repository, Section, Severity, nearest, rule, version_key
from ecreview_checks.sources._files import find_patch, patches_of


@rule(Severity.ERROR, site=True, when_touched=True)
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
    for section, patch in patches_of(easyconfig):
        name, location = patch.filename, patch.value.get("alt_location")
        if not name or not name.endswith(".patch") or "%(" in name or (location and not patch.alt_location):
            continue
        if find_patch(section, patch, repository):
            continue
        if repository.is_upstream or not ("://" in name or repository.has(name)):
            yield _finding(section, patch, name, repository)


def _finding(section: Section, patch: Patch, name: str, repository: Repository) -> Finding:
    place, quote = patch.filename_value or patch.value, section.easyconfig.source.quote
    where = f"in the folder of `{patch.alt_location}`" if patch.alt_location else "beside this easyconfig"
    if path := repository.path_of(name):
        folder = os.path.basename(os.path.dirname(path))
        location = patch.value.get("alt_location")
        if location is not None:
            edits = location.replace(quote(folder))
        elif patch.value.type is str:
            edits = patch.value.replace(f"{{{quote('name')}: {place.code}, {quote('alt_location')}: {quote(folder)}}}")
        else:
            edits = []
        message = f"`{name}` is not {where}, but in the folder of `{folder}`. Give that as its `alt_location`"
        return Finding(location or place, message, fix=Fix.unsafe("Name the patch's folder", edits))

    listed = {one.filename for one in section.patches}
    alike = [one for one in repository.patch_names if one[:2].lower() == name[:2].lower() and one not in listed]
    existing = [one for one in alike if find_patch(section, patch._replace(filename=one), repository)]
    if similar := nearest(name, existing, cutoff=0.85):
        fix = Fix.unsafe("Name the existing patch", place.replace(quote(similar)))
        return Finding(place, f"`{name}` is not {where}. Add it, or write `{similar}` if that is meant", fix=fix)
    message = f"`{name}` is not {where}. Add the file, or correct the name"
    if not repository.is_upstream:
        message = f"`{name}` is not {where}, nor on the robot path. Add the file (upstream may have archived it)"
    return Finding(place, message, yields_to="missing-comma")


@missing_patch.also(Severity.HINT)
def copy_of_older_patch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for section, patch in patches_of(easyconfig):
        name = patch.filename or ""
        is_for_this_version = name.endswith(".patch") and f"-{section.version}" in name and not patch.alt_location
        path = find_patch(section, patch, repository) if is_for_this_version else None
        content = repository.read(path) if path else None
        original = _oldest_names(repository, easyconfig.name or "").get(content) if content else None
        if original and original != name and f"-{section.version}" not in original:
            message = f"`{name}` is a copy of `{original}`. List that one, and delete the copy"
            yield Finding(patch.filename_value or patch.value, message)


@lru_cache(maxsize=1)
def _oldest_names(repository: Repository, software: str) -> Mapping[bytes | None, str]:
    """Of the patches that the software's easyconfigs use, by their content."""
    names = sorted({name for entry in repository.named(software) for name in entry.patches}, key=version_key)
    paths = {name: repository.find_file(name, None, [software]) for name in reversed(names)}
    return {repository.read(path): name for name, path in paths.items() if path and name.endswith(".patch")}
