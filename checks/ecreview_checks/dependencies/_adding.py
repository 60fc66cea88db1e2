"""The advice to add a build dependency."""

from __future__ import annotations

from functools import partial

from ecreview.api import Easyconfig, Fix, Repository, Requirement, Toolchain, add_dependency, dependency_code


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
