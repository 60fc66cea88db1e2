"""Making several new files as one change."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Mapping

from ecreview import UserError
from ecreview.storage.paths import ancestors
from ecreview.storage.signals import signals_deferred


def create_all(files: Mapping[str, bytes]) -> None:
    """All or none, with their folders. Nothing that exists is written to, and a signal to end waits."""
    undo: list[tuple[Callable[[str], None], str]] = []
    with signals_deferred():
        try:
            for path, content in files.items():
                for folder in reversed([one for one in ancestors(os.path.dirname(path)) if not os.path.isdir(one)]):
                    os.mkdir(folder)
                    undo.append((os.rmdir, folder))
                with open(path, "xb") as stream:
                    undo.append((os.unlink, path))
                    stream.write(content)
        except OSError as error:
            for remove, made in reversed(undo):
                with contextlib.suppress(OSError):
                    remove(made)
            raise UserError(
                f"{error.filename or path} cannot be made ({error.strerror}). Nothing is written."
            ) from None
