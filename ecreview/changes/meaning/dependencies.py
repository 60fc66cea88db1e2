"""How the dependencies of two easyconfigs differ."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.changes.meaning.difference import Difference
from ecreview.model.easyconfig.counterparts import paired
from ecreview.model.easyconfig.dependency import Dependency
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.versions import direction
from ecreview.repository.siblings import variant_of


def dependency_differences(old: Easyconfig, new: Easyconfig, routine: str | None) -> Iterator[Difference]:
    """`routine` is the way in which versions are expected to go: `raised` in a port, `lowered` in one back in time."""
    pairs, dropped, added = paired(
        _distinct(old),
        _distinct(new),
        lambda one: (_name(one), one.parameter, _build(one)),
        lambda one: (_name(one), one.parameter),
        _name,
    )
    yield from (Difference(one.parameter, "added", _name(one), new=_build(one)) for one in added)
    yield from (Difference(one.parameter, "dropped", _name(one), old=_build(one)) for one in dropped)
    for was, now in pairs:
        if was.parameter != now.parameter:
            yield Difference(now.parameter, "moved", _name(now), was.parameter, now.parameter)
        if _build(was) != _build(now):
            action = direction(was.version or "", now.version or "") or "changed"
            is_routine = routine is not None and action in (routine, "raised", "changed") and _kind(was) == _kind(now)
            before, after = (_build(one, with_pin=was.toolchain != now.toolchain) for one in (was, now))
            yield Difference(now.parameter, action, _name(now), before, after, is_routine)


def _distinct(easyconfig: Easyconfig) -> list[Dependency]:
    """The builds of an iterated list share most of theirs."""
    return list({(_name(one), one.parameter, _build(one)): one for one in easyconfig.all_dependencies}.values())


def _name(dependency: Dependency) -> str:
    return dependency.name or " ".join(dependency.value.code.split())


def _build(dependency: Dependency, *, with_pin: bool = True) -> str:
    """Its version, suffix and pin."""
    if dependency.is_external:
        return "(external)"
    version, suffix, pin = dependency.version, dependency.versionsuffix, dependency.toolchain
    if version is None and dependency.version_value is not None:
        version = dependency.version_value.code
    if suffix is None and dependency.versionsuffix_value is not None:
        suffix = dependency.versionsuffix_value.code
    return f"{version or ''}{suffix or ''}{f' ({pin})' if pin and with_pin else ''}"


def _kind(dependency: Dependency) -> tuple[str, str | None]:
    return variant_of(dependency.versionsuffix or ""), dependency.toolchain and dependency.toolchain.name
