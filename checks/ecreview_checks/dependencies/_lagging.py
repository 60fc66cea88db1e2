"""A `SYSTEM` package that is older than the one that the rest of the generation takes."""

from __future__ import annotations

from ecreview.api import SYSTEM, Dependency, Easyconfig, Repository, has_precedents, release_key

from ._wording import some_of

# With this many users, a version is the generation's.
_ESTABLISHED = 3


def lag_of(line: Dependency, easyconfig: Easyconfig, repository: Repository) -> str | None:
    """Upstream's CI lets each file choose its CUDA or Java, but users can then load it beside few others."""
    wanted, toolchain, own_name = line.requirement, easyconfig.toolchain, easyconfig.source.name
    if wanted is None or toolchain is None or wanted.toolchain != SYSTEM or not line.is_run_time:
        return None
    generation, entry = repository.generation(toolchain), repository.resolve(wanted, toolchain)
    if generation is None or entry is None or easyconfig.source.comments_about(line.span):
        return None
    # Who updates software knows what it works with.
    if has_precedents(easyconfig, repository):
        return None
    others = (one for one in generation.users(wanted.name) if one.file_name != own_name and not one.toolchain.is_system)
    if any(use[:2] == wanted[:2] for one in others for use in one.requirements):
        return None
    usual, pool = repository.choose(wanted, toolchain, own_name), repository.pool(toolchain)
    if usual is None or len(usual.users) < _ESTABLISHED or (pool and pool.usual_instead_of(entry, own_name)):
        return None
    if release_key(usual.entry.version) <= release_key(wanted.version):
        return None
    users = some_of([user.module for user in usual.users], 2)
    return f"No other file of {generation.label} takes `{wanted}`: {users} take `{usual.requirement}`"
