"""What `--fix` would change, as a patch."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence

from ecreview.engine.fixing import Change
from ecreview.report.terminal import highlighted, printable


def render_diff(changes: Sequence[Change], *, is_terminal: bool, colour: bool) -> bytes:
    """Byte for byte, so that `git apply` takes it, unless it is for a terminal."""
    patch = "".join(line for change in changes for line in _lines(change))
    if patch and (is_terminal or colour):
        lines = [printable(line.removesuffix("\r")) for line in patch.split("\n")[:-1]]
        patch = "".join(f"{line}\n" for line in (highlighted(lines, "diff") if colour else lines))
    return patch.encode(errors="surrogateescape")


def _lines(change: Change) -> Iterator[str]:
    old_name, new_name = (f"{side}/{change.target.shown.lstrip('/')}" for side in "ab")
    before, after = change.before, change.after
    if before.mode != after.mode:
        yield f"diff --git {old_name} {new_name}\nold mode 100{before.mode:o}\nnew mode 100{after.mode:o}\n"
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", one.content.decode(errors="surrogateescape")) for one in (before, after))
    for line in difflib.unified_diff(old, new, old_name, new_name):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
