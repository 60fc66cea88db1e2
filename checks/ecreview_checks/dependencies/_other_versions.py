"""Which version to list in place of one that has no easyconfig, of those that the toolchain can reach."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ecreview.api import (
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

from ._wording import Advice, some_of

# With this many users, a version is the generation's for good.
_MANY_USERS = 10


def other_version(
    file: Easyconfig,
    line: Dependency,
    wanted: Requirement,
    toolchain: Toolchain,
    choices: list[Entry],
    repository: Repository,
) -> Advice:
    # System files of all ages list a package, so only a generation has a usual version.
    usual = (
        usual_choice(file, repository, wanted._replace(version=""), toolchain)
        if repository.generation(toolchain)
        else None
    )
    close = _closest(wanted, choices, usual.entry if usual and usual.users and line.iteration is None else None)
    judged = dict(repository.replacement(file, line, one) for one in reversed(close))
    fitting = list({one.requirement: one for one, objection in judged.items() if objection is None}.values())
    if not fitting:
        return _none_fits(wanted, judged), None
    if len(fitting) > 1:
        return f"Choose from {some_of([described(one, wanted) for one in fitting])}", None
    entry, name = fitting[0], described(fitting[0], wanted)
    if _is_other_variant(wanted, entry, repository) or _may_be_awaited(wanted, entry, usual, toolchain, repository):
        return f"Add one, or use {name} if that will do", None
    suffix = wanted.versionsuffix if entry.versionsuffix == wanted.versionsuffix else _templated(file, entry)
    return f"Use {name}", Fix.unsafe(f"Use {name}", switch_version(file, line, entry.version, suffix))


def _templated(file: Easyconfig, entry: Entry) -> str:
    """Its suffix, with `%(cudaver)s`, `%(rver)s` and the like for the versions that the file lists."""
    suffix = entry.versionsuffix
    for name, version in re.findall(r"-([A-Za-z]+)-(\d[\d.]*)", suffix):
        template = f"{file.knowledge.template_prefixes.get(name.lower())}ver"
        if file.templates.get(template) == version:
            suffix = suffix.replace(f"-{name}-{version}", f"-{name}-%({template})s")
    return suffix


@remembered
def usual_choice(file: Easyconfig, repository: Repository, wanted: Requirement, toolchain: Toolchain) -> Choice | None:
    return repository.choose(wanted, toolchain, file.source.name)


def series_of(version: str, length: int) -> list[str]:
    return version.split(".")[:length]


def _closest(wanted: Requirement, choices: list[Entry], usual: Entry | None) -> list[Entry]:
    """Keep what is right: the suffix if some choice has it, or else the version."""
    close = [one for one in choices if one.versionsuffix == wanted.versionsuffix]
    close = close or [one for one in choices if variant_of(one.versionsuffix) == variant_of(wanted.versionsuffix)]
    # A generation has one version at run time, but several for building.
    series = [one for one in close if series_of(one.version, 2) == series_of(wanted.version, 2)]
    if series and not wanted.is_run_time:
        close = series
    # Who asks for a Python 2 is not helped by the generation's Python 3.
    kin = [one for one in close if series_of(one.version, 1) == series_of(wanted.version, 1)]
    close = [one for one in kin or close if one is usual] or close
    return [*close, *(one for one in choices if one.version == wanted.version)] or choices


def described(entry: Entry, wanted: Requirement) -> str:
    if entry.versionsuffix:
        return f"`{entry.version}` with the suffix `{entry.versionsuffix}`"
    return f"`{entry.version}` with no suffix" if wanted.versionsuffix else f"`{entry.version}`"


def _none_fits(wanted: Requirement, judged: Mapping[Entry, str | None]) -> str:
    entry, objection = next(iter(judged.items()))
    return f"There is {described(entry, wanted)}, but {objection}. Add the missing easyconfig"


def flavour_of(suffix: str) -> str:
    """What a suffix says of the build, apart from versions and from the language that it is for."""
    return variant_of(re.sub(r"-(?:Python|Perl|Java|R)-[\d.]+", "", suffix))


def _is_other_variant(wanted: Requirement, entry: Entry, repository: Repository) -> bool:
    """A suffix that the software has elsewhere, such as `-serial`, is no slip. One that names a language may lapse."""
    own, other = flavour_of(wanted.versionsuffix), flavour_of(entry.versionsuffix)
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
    if series_of(wanted.version, 2) == series_of(entry.version, 2) or entry in repository.toolchain_modules(toolchain):
        return False
    users = len(usual.users) if usual and usual.entry is entry else 0
    is_copied = any(one.version == wanted.version for one in repository.named(wanted.name))
    return users < (1 if is_copied else _MANY_USERS)
