"""Putting a fixed file on disk."""

from __future__ import annotations

import os

from ecreview.engine.diagnostic import Failure
from ecreview.engine.fixing import Change
from ecreview.storage.files import Files, write_atomically


def write_change(change: Change) -> Failure | None:
    path = os.path.realpath(change.target.path)
    try:
        current = Files().read(path)
        if current == change.after:  # reached before, through a link
            return None
        if current != change.before:
            return Failure(change.target.shown, "it was edited meanwhile, so it is left as it is. Run the fix again")
        if change.after.content == change.before.content:
            os.chmod(path, change.after.mode)
        elif not change.after.mode & 0o200:
            return Failure(change.target.shown, "it is read-only, so it is left as it is")
        else:
            write_atomically(path, *change.after, durable=True)
    except OSError as error:
        return Failure(change.target.shown, f"it cannot be written ({error.strerror}), so it is left as it is")
    return None
