"""The fix that drops a dependency."""

from __future__ import annotations

from functools import partial

from ecreview.api import Dependency, Easyconfig, Fix, remove_dependency


def dropping(title: str, easyconfig: Easyconfig, *dependencies: Dependency, is_safe: bool = False) -> Fix | None:
    """None if it could not be made. An unsafe one takes the dependency's own comments along."""
    remove = partial(remove_dependency, easyconfig, *dependencies, with_comments=not is_safe)
    return Fix(title, is_safe, remove) if remove(tidy=False) else None
