"""Our own facts about parameters: their customary order, and how their values combine."""

from __future__ import annotations

from ecreview.knowledge.tables import table

_ORDER, _PARAMETERS = table("order"), table("parameters")

CUSTOMARY_ORDER: tuple[str, ...] = tuple(_ORDER["customary"])
"""The usual parameters in their usual order: where a statement goes that has to be placed."""

ACCUMULATING_PARAMETERS: frozenset[str] = frozenset(_PARAMETERS["accumulating"])
"""Parameters whose values add up: assigning one anew loses what it held."""

ITERATED_OPTIONS: tuple[str, ...] = tuple(_PARAMETERS["iterated_options"])
"""The command line options in which a list means one build for each item."""


def _order_of_parameters() -> dict[str, frozenset[str]]:
    next_below: dict[str, set[str]] = {}
    for chain in _ORDER["chains"]:
        for upper, lower in zip(chain, chain[1:]):
            for name in upper:
                next_below.setdefault(name, set()).update(lower)
    below = {"moduleclass": frozenset[str]()}
    for name in reversed(CUSTOMARY_ORDER[:-1]):
        direct = {"moduleclass", *next_below.get(name, ())}
        below[name] = frozenset(direct).union(*(below.get(one, ()) for one in direct))
    return below


_BELOW = _order_of_parameters()
_LAST = frozenset({"moduleclass"})


def parameters_below(name: str) -> frozenset[str]:
    """Those that must stand below `name`. `moduleclass` is last of all."""
    return _BELOW.get(name, _LAST)
