"""The options that make a command read the sources."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ecreview import UserError
from ecreview.cli.console import ProgressBar
from ecreview.cli.scope import Scope
from ecreview.engine.sourcing import Fetching, Sourcing
from ecreview.engine.targets import require_path
from ecreview.storage.cache import Cache


def sourcing_for(cache: Cache, folders: Sequence[str] | None, allowed_hosts: Sequence[str], *, fetch: bool) -> Sourcing:
    if allowed_hosts and not fetch:
        raise UserError("--allow-host is for downloads: add --fetch.")
    for folder in folders or ():
        require_path(folder)
        if not os.path.isdir(folder):
            raise UserError(f"--source-path takes folders, and {folder} is a file. Name the folder that it is in.")
    return Sourcing(cache, Fetching(allowed_hosts, ProgressBar("Fetching")) if fetch else None)


def idle_rules(named: Sequence[str], scope: Scope) -> list[str]:
    """A note, since finding nothing would look like a pass."""
    rules, sourcing = scope.workspace.rules, scope.workspace.sourcing
    idle = [name for name in named if name in rules and all(check.needs_archives for check in rules[name].checks)]
    if not idle or any(sourcing.is_on(one.settings) for one in scope.targets):
        return []
    return [f"Without --source-path or --fetch no sources are read, so nothing is checked for {', '.join(idle)}."]
