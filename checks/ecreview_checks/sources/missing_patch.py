from __future__ import annotations

import os
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Patch, Repository, Section, Severity, nearest, rule
from ecreview_checks.sources._files import find_patch, patches_of


@rule(Severity.ERROR, site=True, when_touched=True)
def missing_patch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A patch that the easyconfig lists is not in the repository.

    A patch lies beside its easyconfig, or in the folder of the software that `alt_location` names. The usual causes are
    a file that was never added to git, and `%(version)s` in the name of a patch that was made for an older version.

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
    return Finding(place, f"`{name}` is not {where}. Add the file, or correct the name", yields_to="missing-comma")
