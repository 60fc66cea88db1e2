"""A YAML value, with its place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ecreview.syntax.span import Span


class YamlValue(NamedTuple):
    """A scalar, a list or a mapping."""

    span: Span
    """Of a list or mapping, the first line."""
    text: str | None
    """A scalar as it is written, without quotes."""
    plain: object
    """What YAML makes of a scalar: 8.1 of `8.10`."""
    items: Sequence[YamlValue] | None = None
    """The members of a list. None for anything else."""
    pairs: Sequence[tuple[YamlValue, YamlValue]] | None = None
    """With repeated keys left in."""

    def get(self, key: str) -> YamlValue | None:
        """A mapping's value for the key; of repeated keys, the last."""
        return next((value for name, value in reversed(self.pairs or ()) if name.text == key), None)
