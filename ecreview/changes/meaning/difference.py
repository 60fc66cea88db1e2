"""One way in which an easyconfig differs from an earlier one."""

from __future__ import annotations

from typing import Literal, NamedTuple

Action = Literal["added", "dropped", "set", "unset", "raised", "lowered", "moved", "changed", "reordered", "restated"]


class Difference(NamedTuple):
    """docs/output-formats.md describes the fields, which go into the JSON."""

    parameter: str
    action: Action
    name: str | None = None
    old: str | None = None
    new: str | None = None
    routine: bool = False
    part: str | None = None
    architecture: str | None = None
    supplier: str | None = None
