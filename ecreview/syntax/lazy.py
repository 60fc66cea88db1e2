"""`functools.cached_property` without the lock that slows it down before Python 3.12."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy:
        def __init__(self, compute):
            self.compute = compute
            self.name = compute.__name__
            self.__doc__ = compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.name] = self.compute(instance)
            return value


def forget(instance: object, *names: str) -> None:
    """These lazy attributes are computed anew when they are next read."""
    known = vars(instance)
    for name in names:
        known.pop(name, None)


__all__ = ["forget", "lazy"]
