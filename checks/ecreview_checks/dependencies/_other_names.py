"""Which software is meant by a name that has no easyconfig, or none of that version."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ecreview.api import Dependency, Easyconfig, Fix, Provider, Repository, Requirement, Toolchain, nearest, package_key

from ._other_versions import series_of
from ._wording import Advice

# Any shorter name is one slip away from some other.
_SHORTEST = 5


def meant_package(file: Easyconfig, wanted: Requirement, repository: Repository) -> Sequence[Provider]:
    """The copies of the one package that the name most likely stands for, in all generations.

    `yaml` is a package of R, one of Perl, and the import name of a third. The version tells, or what the file loads.
    """
    packages: dict[tuple[str, str | None], list[Provider]] = {}
    for one in repository.search(wanted.name):
        if one.entry.name != file.name:
            packages.setdefault((package_key(one.name), one.language), []).append(one)
    if repository.named(wanted.name):
        packages = {key: _despite_the_software(copies, wanted, repository) for key, copies in packages.items()}
    found = [copies for copies in packages.values() if copies]
    best = max(found, key=lambda copies: _merit(file, wanted, copies, repository), default=[])
    if not best or repository.named(wanted.name) or _has_version(best, wanted):
        return best
    # `png` and `yaml` also stand for the libraries that are called `lib` and that.
    rivals = set(repository.names_like(wanted.name)) - {one.entry.name for copies in found for one in copies}
    versions = {entry.version for name in rivals for entry in repository.named(name)}
    is_outdone = wanted.version in versions or (versions and not _loads(file, best[0].language, repository))
    return [] if is_outdone else best


def _merit(file: Easyconfig, wanted: Requirement, copies: list[Provider], repository: Repository) -> tuple[int, ...]:
    language, generation = copies[0].language, file.toolchain and repository.generation(file.toolchain)
    return (
        _has_version(copies, wanted),
        _loads(file, language, repository),
        _has_series(copies, wanted),
        language is None or file.dependency(language) is not None,
        any(map(generation.has, (one.entry for one in copies))) if generation else False,
        any(one.kind == "module" for one in copies),
        len(copies),
    )


def _has_version(copies: Sequence[Provider], wanted: Requirement) -> bool:
    return any(one.version == wanted.version for one in copies)


def _has_series(copies: Sequence[Provider], wanted: Requirement) -> bool:
    return any(series_of(one.version or "", 1) == series_of(wanted.version, 1) for one in copies)


def _loads(file: Easyconfig, language: str | None, repository: Repository) -> bool:
    if language is None or file.dependency(language):
        return True
    return any(one.name == language for one in repository.build_modules(file))


def _despite_the_software(copies: list[Provider], wanted: Requirement, repository: Repository) -> list[Provider]:
    """Those that may be meant although there is software of this very name."""
    if package_key(copies[0].name) != package_key(wanted.name):
        return copies if _has_series(copies, wanted) and is_alien(wanted, repository) else []
    # A library's binding often has the library's name, as `lz4` has.
    needs = {one.name for entry in repository.named(wanted.name) for one in entry.requirements if one.is_run_time}
    parts = [one for one in copies if one.name == wanted.name and one.kind != "module"]
    return [one for one in parts if one.kind == "component" or one.language in needs]


def is_alien(wanted: Requirement, repository: Repository) -> bool:
    """Whether the software has never had a version of this major number."""
    return all(series_of(one.version, 1) != series_of(wanted.version, 1) for one in repository.named(wanted.name))


def misspelt(file: Easyconfig, wanted: Requirement, repository: Repository) -> str | None:
    """A name one slip of the finger away, or a like one whose software has had this version."""
    names = {*repository.software_names} - {file.name or "", wanted.name}
    slips = sorted(one for one in names if _is_one_slip(wanted.name.lower(), one.lower()))
    alike = [one for one in repository.names_like(wanted.name) if one in names]
    for name in filter(None, [*alike, *slips, nearest(wanted.name, names, 0.85)]):
        if any(one.version == wanted.version for one in repository.named(name)):
            return name
    if library := next((one for one in alike if one.lower() == f"lib{wanted.name.lower()}"), None):
        return library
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
    is_strange = is_alien(wanted, repository)
    if not found:
        owners = (one for one in alike if any(entry.version == wanted.version for entry in repository.named(one)))
        if is_strange and (owner := next(owners, None)):
            return f"That is a version of `{owner}`, and `{wanted.name}` is other software: check which is meant", None
        return None
    meant, other = found[0], _stem(found[0].name)
    if is_strange and len(found) == 1 and (stem.startswith(other) or other.startswith(stem)):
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
