"""What to list in place of a dependency that has no easyconfig."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ecreview.api import (
    SYSTEM,
    Choice,
    Dependency,
    Easyconfig,
    Entry,
    Fix,
    Repository,
    Requirement,
    Toolchain,
    nearest,
    release_key,
    remembered,
    switch_version,
    variant_of,
)

from ._wording import listed

Advice = tuple[str, "Fix | None"]
# With this many users, a version is the generation's for good.
_MANY_USERS = 10


def advice_for(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository, guess: bool
) -> Advice:
    """Without `guess`, other names are not looked for."""
    pin, doubt = wanted.toolchain, repository.toolchain_doubt(file)
    if doubt and not pin and repository.resolve(wanted, doubt.toolchain):
        reason = "the file is named for" if doubt.is_in_file_name else "has all the others too"
        return f"There is one with {doubt.toolchain}, which {reason}: check the toolchain first", None
    match = repository.resolve(wanted.unpinned(), toolchain) if pin else None
    if match and not repository.depends_on(match, file):
        return f"Drop the pin to get {match.file_name}", Fix.unsafe("Drop the pin", line.remove_toolchain())
    choices = [one for one in _available(repository, wanted.name, pin or toolchain) if pin in (None, one.toolchain)]
    if pin and _is_foreign(pin, toolchain, repository) and _available(repository, wanted.name, toolchain):
        return f"Drop the pin, and take a version that {toolchain} has", None
    if not pin and not choices and repository.resolve(wanted._replace(toolchain=SYSTEM), toolchain):
        return _system_build(file, line, wanted, toolchain, repository)
    higher = None if pin else _higher_toolchain(repository, wanted, toolchain)
    if guess and not higher and (advice := _namesake(file, line, wanted, toolchain, repository)):
        return advice
    if choices:
        text, fix = _other_version(file, line, wanted, toolchain, choices, repository)
        return (f"{text}, or move this file up to {higher}" if higher else text), fix
    bundles = repository.providers(wanted.name, repository.closure(file, run_time_only=True).keys()) if guess else ()
    if bundle := next((one.entry for one in bundles if one.kind == "extension"), None):
        return f"It comes with {bundle.module}, as an extension: remove this line", None
    if higher:
        return f"It needs a larger toolchain: move this file up to {higher}", None
    if sibling := _nearest_sibling(repository, wanted._replace(toolchain=pin or toolchain)):
        return f"Add one, perhaps starting from {sibling.file_name}", None
    name = nearest(wanted.name, {*repository.software_names} - {file.name or ""}, 0.85) if guess else None
    if name is None or name == wanted.name:
        return "No software has that name: add an easyconfig for it", None
    return f"The name is probably `{name}`", _renaming(file, line, wanted._replace(name=name), toolchain, repository)


@remembered
def _available(repository: Repository, name: str, toolchain: Toolchain) -> Sequence[Entry]:
    return repository.available(name, toolchain)


@remembered
def _nearest_sibling(repository: Repository, wanted: Requirement) -> Entry | None:
    return next(iter(repository.siblings(wanted)), None)


@remembered
def _choice(file: Easyconfig, repository: Repository, wanted: Requirement, toolchain: Toolchain) -> Choice | None:
    return repository.choose(wanted, toolchain, file.source.name)


def _is_foreign(pin: Toolchain, toolchain: Toolchain, repository: Repository) -> bool:
    own, other = repository.hierarchy(toolchain), repository.hierarchy(pin) or [pin]
    return own is not None and not (pin.is_system or toolchain.is_system) and other[-1] != own[-1]


def _system_build(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice:
    """A library that other generations build for themselves is only waiting for this one's easyconfig."""
    code = "SYSTEM" if line.versionsuffix_value else f"{file.source.quote('')}, SYSTEM"
    builds = [one.toolchain.is_system for one in repository.named(wanted.name)]
    if 2 * sum(builds) < len(builds) and not _choice(file, repository, wanted._replace(version=""), toolchain):
        return f"Add one, as other toolchains have, or take the system's build: add `{code}` to the tuple", None
    is_plain = line.value.is_literal and len(line.value.items) in (2, 3) and "\n" not in line.value.code
    fix = Fix.unsafe("Pin it to `SYSTEM`", line.value.insert(code) if is_plain else [])
    return f"It is built with the system toolchain: add `{code}` to the tuple", fix


def _renaming(
    file: Easyconfig, line: Dependency, meant: Requirement, toolchain: Toolchain, repository: Repository
) -> Fix | None:
    entry = repository.resolve(meant, toolchain)
    if entry is None or line.name_value is None or repository.depends_on(entry, file) or file.dependency(meant.name):
        return None
    return Fix.unsafe(f"Write `{meant.name}`", line.name_value.replace_with_string(meant.name))


def _namesake(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice | None:
    """Where the software has never had this version, and one of nearly its name has it, the name may be the slip."""
    versions = {one.version for one in repository.named(wanted.name)}
    if not versions or wanted.version in versions:
        return None
    marker, stem = f"-{wanted.version}", _stem(wanted.name)
    names = {name.partition(marker)[0] for name in repository.file_names if marker in name} - {file.name, wanted.name}
    alike = [one for one in sorted(names) if nearest(stem, [_stem(one)], 0.8) and not file.dependency(one)]
    found = [meant for one in alike if repository.resolve(meant := wanted._replace(name=one), toolchain)]
    if not found:
        return None
    meant, other = found[0], _stem(found[0].name)
    is_alien = all(_series(one, 1) != _series(wanted.version, 1) for one in versions)
    if is_alien and len(found) == 1 and (stem.startswith(other) or other.startswith(stem)):
        text = f"That is a version of `{meant.name}`, which is probably meant"
        return text, _renaming(file, line, meant, toolchain, repository)
    return f"That is a version of `{meant.name}`: write that name, or choose a version that `{wanted.name}` has", None


def _stem(name: str) -> str:
    """The same for Qt5 and Qt6."""
    return re.sub(r"[^a-z]", "", name.lower())


def _series(version: str, length: int) -> list[str]:
    return version.split(".")[:length]


def _other_version(
    file: Easyconfig,
    line: Dependency,
    wanted: Requirement,
    toolchain: Toolchain,
    choices: list[Entry],
    repository: Repository,
) -> Advice:
    # System files of all ages list a package, so only a generation has a usual version.
    usual = (
        _choice(file, repository, wanted._replace(version=""), toolchain) if repository.generation(toolchain) else None
    )
    close = _closest(wanted, choices, usual.entry if usual and usual.users and line.iteration is None else None)
    judged = dict(repository.replacement(file, line, one) for one in reversed(close))
    fitting = list({one.requirement: one for one, objection in judged.items() if objection is None}.values())
    if not fitting:
        return _none_fits(wanted, judged), None
    if len(fitting) > 1:
        return f"Choose from {listed([_described(one, wanted) for one in fitting])}", None
    entry, name = fitting[0], _described(fitting[0], wanted)
    if _is_other_variant(wanted, entry, repository) or _may_be_awaited(wanted, entry, usual, toolchain, repository):
        return f"Add one, or use {name} if that will do", None
    suffix = entry.versionsuffix
    if suffix != wanted.versionsuffix and (cuda := file.templates.get("cudaver")):
        suffix = suffix.replace(f"-CUDA-{cuda}", "-CUDA-%(cudaver)s")
    return f"Use {name}", Fix.unsafe(f"Use {name}", switch_version(file, line, entry.version, suffix))


def _closest(wanted: Requirement, choices: list[Entry], usual: Entry | None) -> list[Entry]:
    """Keep what is right: the suffix if some choice has it, or else the version."""
    close = [one for one in choices if one.versionsuffix == wanted.versionsuffix]
    close = close or [one for one in choices if variant_of(one.versionsuffix) == variant_of(wanted.versionsuffix)]
    # A generation has one version at run time, but several for building.
    series = [one for one in close if _series(one.version, 2) == _series(wanted.version, 2)]
    if series and not wanted.is_run_time:
        close = series
    # Who asks for a Python 2 is not helped by the generation's Python 3.
    kin = [one for one in close if _series(one.version, 1) == _series(wanted.version, 1)]
    close = [one for one in kin or close if one is usual] or close
    return [*close, *(one for one in choices if one.version == wanted.version)] or choices


def _described(entry: Entry, wanted: Requirement) -> str:
    if entry.versionsuffix:
        return f"`{entry.version}` with the suffix `{entry.versionsuffix}`"
    return f"`{entry.version}` with no suffix" if wanted.versionsuffix else f"`{entry.version}`"


def _none_fits(wanted: Requirement, judged: Mapping[Entry, str | None]) -> str:
    entry, objection = next(iter(judged.items()))
    return f"There is {_described(entry, wanted)}, but {objection}. Add the missing easyconfig"


def _is_other_variant(wanted: Requirement, entry: Entry, repository: Repository) -> bool:
    """A suffix that the software has elsewhere, such as `-serial`, is no slip. One that names a language may lapse."""
    own, other = (
        variant_of(re.sub(r"-(?:Python|Perl|Java|R)-[\d.]+", "", one)) for one in (wanted[2], entry.versionsuffix)
    )
    if own == other or nearest(own, [other], 0.8):
        return False
    is_real = any(variant_of(one.versionsuffix) == own for one in repository.named(wanted.name))
    return entry.version != wanted.version or (is_real and other != "-CUDA")


def _may_be_awaited(
    wanted: Requirement, entry: Entry, usual: Choice | None, toolchain: Toolchain, repository: Repository
) -> bool:
    """Whoever asks for a later release than there is mostly needs it, and adds its easyconfig in another change."""
    if release_key(wanted.version) <= release_key(entry.version) or entry.is_wrapper:
        return False
    if _series(wanted.version, 2) == _series(entry.version, 2) or entry in repository.toolchain_modules(toolchain):
        return False
    users = len(usual.users) if usual and usual.entry is entry else 0
    is_copied = any(one.version == wanted.version for one in repository.named(wanted.name))
    return users < (1 if is_copied else _MANY_USERS)


@remembered
def _higher_toolchain(repository: Repository, wanted: Requirement, toolchain: Toolchain) -> Toolchain | None:
    """The smallest one above the file's that has the dependency, and rather not a trial such as gfbf/2023.09."""
    if all(entry.requirement[:3] != wanted[:3] for entry in repository.named(wanted.name)):
        return None
    found = {}
    for entry in repository.siblings(wanted._replace(toolchain=toolchain)):
        hierarchy = repository.hierarchy(entry.toolchain) if entry.requirement[:3] == wanted[:3] else None
        if hierarchy and toolchain in hierarchy and (generation := repository.generation(entry.toolchain)):
            found[entry.toolchain] = len(hierarchy), not generation.is_common
    return min(found, key=found.__getitem__, default=None)
