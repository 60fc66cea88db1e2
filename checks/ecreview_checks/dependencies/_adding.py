"""The advice to add a dependency."""

from __future__ import annotations

from functools import partial

from ecreview.api import (
    Dependency,
    Easyconfig,
    Fix,
    Repository,
    Requirement,
    Toolchain,
    add_dependency,
    dependency_code,
)

from ._dropping import dropping
from ._wording import Advice


def build_dependency(
    easyconfig: Easyconfig, toolchain: Toolchain, name: str, repository: Repository, index: int | None = None
) -> tuple[str, Fix | None]:
    """What to write, and the fix. Only the name if the toolchain has no version of it, or is in doubt."""
    wanted = Requirement(name, "", parameter="builddependencies")
    # Not the system's build, whose pin hardcoded-toolchain would then ask to drop.
    choice = repository.choose(wanted, toolchain, easyconfig.source.name, may_pin=False)
    if choice is None or repository.toolchain_doubt(easyconfig):
        return name, None
    add = partial(add_dependency, easyconfig, choice.requirement, index)
    # Only a new parameter needs the CST, and that can always be added.
    edits = add() if "builddependencies" in easyconfig.settings else add
    return dependency_code(easyconfig, choice.requirement), Fix.unsafe(f"Add {name}", edits)


def in_place_of(
    easyconfig: Easyconfig, line: Dependency, name: str, toolchain: Toolchain, repository: Repository, suffix: str = ""
) -> Advice | None:
    """To list other software on this line. None if the toolchain has no version of that."""
    choice = repository.choose(Requirement(name, "", suffix, None, line.parameter), toolchain, easyconfig.source.name)
    if choice is None:
        return None
    if any(one.name == name and (one.is_run_time or not line.is_run_time) for one in easyconfig.all_dependencies):
        return f"Drop it, as `{name}` is listed too", dropping(f"Drop {line.name}", easyconfig, line)
    code = dependency_code(easyconfig, choice.requirement)
    is_plain = line.iteration is None and line.value.is_literal and not easyconfig.source.comments_in(line.span)
    is_settled = is_plain and not repository.toolchain_doubt(easyconfig)
    return f"Write `{code}`", Fix.unsafe(f"Use {name}", line.value.replace(code) if is_settled else [])
