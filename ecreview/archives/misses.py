"""What a run did not get to look at."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Miss(NamedTuple):
    """Why `--fetch` did not get a file."""

    kind: Literal["absent", "outage", "passed"]
    """`absent`: its own addresses all answer 404 or 410. `outage`: one did not say. `passed`: one was not asked."""
    reason: str
    """A clause. For `absent` it is empty, unless another place where `eb` looks did not say."""
