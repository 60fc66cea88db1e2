"""Which software is meant by a name that has no easyconfig, or none of that version."""

from __future__ import annotations

import re

from ecreview.api import Dependency, Easyconfig, Fix, Repository, Requirement, Toolchain, nearest

from ._other_versions import series_of
from ._wording import Advice

# Any shorter name is one slip away from some other.
_SHORTEST = 5


def misspelt(file: Easyconfig, wanted: Requirement, repository: Repository) -> str | None:
    """A name one slip of the finger away, or a like one whose software has had this version."""
    names = {*repository.software_names} - {file.name or "", wanted.name}
    slips = sorted(one for one in names if _is_one_slip(wanted.name.lower(), one.lower()))
    for name in filter(None, [*slips, nearest(wanted.name, names, 0.85)]):
        if any(one.version == wanted.version for one in repository.named(name)):
            return name
    # Another first letter mostly makes another name, as in `JUnit` and `CUnit`.
    slips = [one for one in slips if one[0].lower() == wanted.name[0].lower()]
    return nearest(wanted.name, slips, 0.8) if len(wanted.name) >= _SHORTEST else None


def _is_one_slip(typed: str, name: str) -> bool:
    """A letter too many, too few or wrong, or two that are swapped."""
    if abs(len(typed) - len(name)) > 1:
        return False
    start = next(
        (index for index, pair in enumerate(zip(typed, name)) if pair[0] != pair[1]), min(len(typed), len(name))
    )
    typed, name = typed[start:], name[start:]
    return name in (typed[1:], typed[1::-1] + typed[2:]) or name[1:] in (typed, typed[1:])


def namesake(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice | None:
    """Where the software has never had this version, and one of nearly its name has it, the name may be the slip."""
    versions = {one.version for one in repository.named(wanted.name)}
    if not (versions and wanted.version) or wanted.version in versions:
        return None
    marker, stem = f"-{wanted.version}", _stem(wanted.name)
    names = {name.partition(marker)[0] for name in repository.file_names if marker in name} - {file.name, wanted.name}
    alike = [one for one in sorted(names) if nearest(stem, [_stem(one)], 0.8) and not file.dependency(one)]
    found = [meant for one in alike if repository.resolve(meant := wanted._replace(name=one), toolchain)]
    is_alien = all(series_of(one, 1) != series_of(wanted.version, 1) for one in versions)
    if not found:
        owners = (one for one in alike if any(entry.version == wanted.version for entry in repository.named(one)))
        if is_alien and (owner := next(owners, None)):
            return f"That is a version of `{owner}`, and `{wanted.name}` is other software: check which is meant", None
        return None
    meant, other = found[0], _stem(found[0].name)
    if is_alien and len(found) == 1 and (stem.startswith(other) or other.startswith(stem)):
        text = f"That is a version of `{meant.name}`, which is probably meant"
        return text, _renaming(file, line, meant, toolchain, repository)
    return f"That is a version of `{meant.name}`: write that name, or choose a version that `{wanted.name}` has", None


def _renaming(
    file: Easyconfig, line: Dependency, meant: Requirement, toolchain: Toolchain, repository: Repository
) -> Fix | None:
    entry = repository.resolve(meant, toolchain)
    if entry is None or line.name_value is None or repository.depends_on(entry, file) or file.dependency(meant.name):
        return None
    return Fix.unsafe(f"Write `{meant.name}`", line.name_value.replace_with_string(meant.name))


def _stem(name: str) -> str:
    """The same for Qt5 and Qt6."""
    return re.sub(r"[^a-z]", "", name.lower())
