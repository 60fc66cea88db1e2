"""The versions of a dependency that resolve in a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository
from ecreview.server.cursor import Cursor

_STRING = r"""['"]([^'"]*)['"]"""
# From the cursor on: the rest of the version, then a suffix, then perhaps a pin.
_FURTHER_ITEMS = re.compile(
    rf"""[\w.+%()-]*?['"]?\s*,\s*(?:{_STRING}|(\w+))(?:\s*,\s*(?:(SYSTEM|True)|\(\s*{_STRING}\s*,\s*{_STRING}))?"""
)


class Version(NamedTuple):
    entry: Entry
    following: tuple[str, ...]
    """Code for the suffix and the pin that it needs, if the line has none."""
    is_chosen: bool


def versions_at(cursor: Cursor, software: str, easyconfig: Easyconfig, repository: Repository) -> Iterator[Version]:
    """The generation's choice first, then those without a suffix, newest first."""
    toolchain, name = easyconfig.toolchain, easyconfig.fill(software)
    if toolchain is None:
        return
    further = None if cursor.rest.lstrip("'\"").startswith(")") else _FURTHER_ITEMS.match(cursor.rest)
    is_open = further is None and cursor.parameter != "multi_deps"
    suffix, pin = _written(further, easyconfig) if further and cursor.parameter != "multi_deps" else ("", None)
    wanted = Requirement(name, "", suffix, pin, cursor.parameter or "dependencies")
    choice = repository.choose(wanted, toolchain, easyconfig.source.name, may_pin=is_open or pin == SYSTEM)
    chosen = choice and choice.entry
    builds = [*repository.available(name, pin or toolchain)]
    if is_open and (not builds or (chosen and chosen.toolchain.is_system)):
        builds = [*repository.available(name, SYSTEM), *builds]
    seen = set()
    builds.sort(key=lambda one: (one is chosen, not one.versionsuffix))
    for entry in reversed(builds):
        own_pin = SYSTEM if is_open and entry.toolchain.is_system and not toolchain.is_system else pin
        requirement = Requirement(name, entry.version, entry.versionsuffix if is_open else suffix, own_pin)
        if requirement not in seen and repository.resolve(requirement, toolchain) is entry:
            seen.add(requirement)
            following = (easyconfig.source.quote(entry.versionsuffix), *["SYSTEM"] * bool(own_pin))
            yield Version(entry, following if is_open and (entry.versionsuffix or own_pin) else (), entry is chosen)


def _written(further: re.Match[str], easyconfig: Easyconfig) -> tuple[str, Toolchain | None]:
    text, variable, system, name, version = further.groups()
    suffix = easyconfig.resolved(easyconfig.variables.get(variable)) if variable else easyconfig.fill(text)
    return suffix or "", SYSTEM if system else Toolchain(name, easyconfig.fill(version)) if name else None
