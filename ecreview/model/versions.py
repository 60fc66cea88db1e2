"""Ordering versions."""

from __future__ import annotations

import re
from functools import lru_cache


@lru_cache(maxsize=10_000)
def version_key(version: str) -> tuple[tuple[int, str], ...]:
    """Sorts 1.9 before 1.10, and 2024a before 2024b."""
    parts = re.findall(r"[0-9]{1,18}|[a-zA-Z]+", version)
    return tuple((int(part), "") if part.isdigit() else (-1, part) for part in parts)
