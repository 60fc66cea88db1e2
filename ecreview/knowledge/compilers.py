"""Which compilers a toolchain builds with."""

from __future__ import annotations

from ecreview.knowledge.facts import Knowledge
from ecreview.knowledge.tables import table

_SAME_COMPILERS: dict[str, str] = table("compilers")["same_compilers"]


def is_based_on(toolchain: str, other: str, knowledge: Knowledge) -> bool:
    """Whether a toolchain compiles with the compilers of another, such as `foss` with those of `GCC` or `gompi`."""
    pending, seen = [toolchain], set()
    while pending:
        name = pending.pop()
        if name not in seen and (known := knowledge.toolchain(name)) is not None:
            pending += [one for names in known.subtoolchains for one in names]
        seen.add(name)
    # Every toolchain has GCCcore below it, but only GCCcore itself compiles with it.
    return other in seen or _SAME_COMPILERS.get(toolchain) == other
