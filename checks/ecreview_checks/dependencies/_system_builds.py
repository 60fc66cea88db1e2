"""A dependency that only the system toolchain has, listed without the pin."""

from __future__ import annotations

from ecreview.api import SYSTEM, Dependency, Easyconfig, Fix, Repository, Requirement, Toolchain

from ._combining import both, edits_of
from ._other_versions import other_version, usual_choice
from ._wording import Advice


def system_build(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice | None:
    """A library that other generations build for themselves is only waiting for this one's easyconfig."""
    pinned, builds = wanted._replace(toolchain=SYSTEM), repository.named(wanted.name)
    of_system = [one for one in builds if one.toolchain.is_system]
    if not of_system:
        return None
    code = "SYSTEM" if line.versionsuffix_value else f"{file.source.quote('')}, SYSTEM"
    is_found = repository.resolve(pinned, toolchain) is not None
    is_rare = 2 * len(of_system) < len(builds)
    if is_rare and not is_found:
        return None
    if is_rare and not usual_choice(file, repository, wanted._replace(version=""), toolchain):
        return f"Add one, as other toolchains have, or take the system's build: add `{code}` to the tuple", None
    is_plain = line.value.is_literal and len(line.value.items) in (2, 3) and "\n" not in line.value.code
    text = f"It is built with the system toolchain: add `{code}` to the tuple"
    pinning = line.value.insert(code) if is_plain else []
    if is_found:
        return text, Fix.unsafe("Pin it to `SYSTEM`", pinning)
    rest, fix = other_version(file, line, pinned, toolchain, of_system, repository)
    # Another suffix would be written where the pin goes.
    keeps_suffix = all(line.version_value and line.version_value.span.contains(one.span) for one in edits_of(fix))
    return f"{text}, and mind the version. {rest}", both("Pin it to `SYSTEM`", pinning, fix) if keeps_suffix else None
