"""Whether a run reads the sources, and from where. One that does not imports none of `archives`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview.engine.settings import Settings
from ecreview.repository.repository import Repository
from ecreview.storage.cache import Cache
from ecreview.syntax.lazy import lazy

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives
    from ecreview.archives.fetching.fetcher import Fetcher


class Fetching(NamedTuple):
    """What the command line says about `--fetch`. No setting can."""

    allowed_hosts: Collection[str] = ()
    progress: Callable[[int, int], None] = lambda done, total: None


class Sourcing:
    """The two sides of a change share one."""

    def __init__(self, cache: Cache, fetching: Fetching | None = None) -> None:
        self._lasting_cache, self._fetching = cache, fetching

    def source_paths(self, settings: Settings) -> Sequence[str]:
        if settings.source_path is not None:
            return settings.source_path
        return tuple(map(os.path.abspath, filter(None, os.environ.get("EASYBUILD_SOURCEPATH", "").split(os.pathsep))))

    def is_on(self, settings: Settings) -> bool:
        return self._fetching is not None or bool(self.source_paths(settings))

    def archives(self, repository: Repository, settings: Settings) -> Archives:
        from ecreview.archives.archives import Archives

        return Archives(repository, self.source_paths(settings), self._cache, self.fetcher)

    @lazy
    def _cache(self) -> Cache:
        """Also a run with `--no-cache` unpacks an archive only once."""
        if self._lasting_cache.folder is not None:
            return self._lasting_cache
        import tempfile

        self._scratch = tempfile.TemporaryDirectory(prefix="ecreview-")
        return Cache(self._scratch.name)

    @lazy
    def fetcher(self) -> Fetcher | None:
        if self._fetching is None:
            return None
        from ecreview.archives.fetching.fetcher import Fetcher

        return Fetcher(os.path.join(self._cache.folder or "", "downloads"), *self._fetching)

    @property
    def notes(self) -> list[str]:
        return self.fetcher.notes if self.fetcher else []
