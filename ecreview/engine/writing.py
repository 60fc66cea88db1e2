"""Putting a fixed file on disk."""

from __future__ import annotations

from ecreview.engine.diagnostic import Failure
from ecreview.engine.fixing import Change
from ecreview.storage.rewriting import EditedMeanwhile, LeftAlone, rewrite


def write_change(change: Change) -> Failure | None:
    target = change.target
    if target.why_spared:
        return Failure(target.shown, f"{target.why_spared}, so it is left as it is. Name the file to fix it")
    try:
        rewrite(target.path, change.before, change.after)
    except EditedMeanwhile as reason:
        return Failure(target.shown, f"{reason}, so it is left as it is. Run the fix again")
    except LeftAlone as reason:
        return Failure(target.shown, f"{reason}, so it is left as it is")
    return None
