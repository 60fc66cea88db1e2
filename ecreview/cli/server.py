"""`ecreview server`."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec

from ecreview import UserError
from ecreview.storage.cache import Cache


def run(profile: str | None, config: str | None, *, no_cache: bool) -> int:
    if find_spec("pygls") is None:
        raise UserError(
            "The language server needs the extra `lsp`, which brings pygls. Install ecreview with it, as in "
            f"`pip install '.[lsp]'`, or run: {sys.executable} -m pip install 'pygls>=2.1.1,<4'"
        )
    from ecreview.server.app import Server

    # The protocol gets the two streams to itself, so that a plug-in's `print` or a child process cannot spoil it.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    cache = Cache(None) if no_cache else Cache.of_user()
    return Server(cache, {"profile": profile} if profile else {}, config).serve(incoming, outgoing)
