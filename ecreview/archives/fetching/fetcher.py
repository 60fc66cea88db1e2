"""Fetching a run's missing files into the cache."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from multiprocessing.pool import ThreadPool

from ecreview import UserError
from ecreview.archives.fetching.index import indexed_url
from ecreview.archives.fetching.transfer import GIB, Failed, Limits, Transfers
from ecreview.archives.fetching.wish import Wish
from ecreview.archives.misses import Miss
from ecreview.repository.remarks import some_of

_AT_ONCE = 6
_KEPT_SIZE = 10 * GIB
_TRUSTED_SECONDS = 24 * 3600


class Fetcher:
    """It asks for each file once in its life."""

    def __init__(
        self,
        folder: str,
        allowed_hosts: Collection[str] = (),
        progress: Callable[[int, int], None] = lambda done, total: None,
        limits: Limits | None = None,
    ) -> None:
        self._folder, self._progress, self._limits = folder, progress, limits or Limits()
        self._transfers = Transfers(allowed_hosts, self._limits)
        self._outcomes: dict[str, Miss | None] = {}
        self._names: dict[str, str] = {}
        self._tried = 0
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None
        self._prune()

    def _unwritable(self, error: OSError) -> UserError:
        return UserError(
            f"--fetch cannot write to {self._folder} ({error.strerror}). Set ECREVIEW_CACHE_DIR to another folder."
        )

    def _path(self, wish: Wish) -> str:
        return os.path.join(self._folder, wish.key)

    def is_settled(self, wish: Wish) -> bool:
        return wish.key in self._outcomes

    def earlier_copy(self, wish: Wish) -> tuple[str, bool] | None:
        """Its path, and whether it is recent enough to go without a checksum."""
        with contextlib.suppress(OSError):
            return self._path(wish), time.time() - os.stat(self._path(wish)).st_mtime < _TRUSTED_SECONDS
        return None

    def keep(self, wish: Wish) -> None:
        """The earlier copy will do."""
        self._outcomes[wish.key] = None

    def path_of(self, wish: Wish) -> str | None:
        return self._path(wish) if self._outcomes.get(wish.key, True) is None and not wish.obstacle else None

    def miss_of(self, wish: Wish) -> Miss | None:
        return Miss("passed", wish.obstacle) if wish.obstacle else self._outcomes.get(wish.key)

    def fetch(self, wishes: Iterable[Wish]) -> None:
        pending: dict[str, Wish] = {}
        for wish in wishes:
            if wish.obstacle:
                self._note(wish._replace(key=f"{wish.key}/{wish.name}"), Miss("passed", wish.obstacle))
            elif not self.is_settled(wish):
                pending.setdefault(wish.key, wish)
        room = max(self._limits.files - self._tried, 0)
        for wish in list(pending.values())[room:]:
            self._note(wish, Miss("passed", f"a run fetches {self._limits.files:,} files at most"))
        if chosen := list(pending.values())[:room]:
            self._tried += len(chosen)
            self._fetch_all(chosen)

    def _fetch_all(self, wishes: Sequence[Wish]) -> None:
        # These threads do not keep Ctrl-C waiting, as those of concurrent.futures would.
        with ThreadPool(min(_AT_ONCE, len(wishes))) as pool:
            results, done = [pool.apply_async(self._fetch_one, [wish]) for wish in wishes], 0
            while done < len(results):
                next((one for one in results if not one.ready()), results[0]).wait(0.25)
                done = sum(one.ready() for one in results)
                self._progress(done, len(results))
            for wish, result in zip(wishes, results):
                self._note(wish, result.get())
        pool.join()

    def _note(self, wish: Wish, miss: Miss | None) -> None:
        self._outcomes[wish.key], self._names[wish.key] = miss, wish.name

    def _fetch_one(self, wish: Wish) -> Miss | None:
        failures: dict[str, Failed] = {}
        for url in wish.urls[: self._limits.urls_of_a_file]:
            try:
                self._store(wish, indexed_url(url, self._transfers) if wish.index_pattern in url else url)
                return None
            except Failed as failure:
                failures[url] = failure
        return _miss(wish, failures)

    def _store(self, wish: Wish, url: str) -> None:
        try:
            with tempfile.TemporaryDirectory(".part", dir=self._folder) as scratch:
                with open(os.path.join(scratch, wish.key), "wb") as stream:
                    self._transfers.get(url, stream.write)
                os.replace(stream.name, self._path(wish))
        except OSError as error:
            raise self._unwritable(error) from None

    def _prune(self) -> None:
        """The oldest downloads, and what a killed run has left."""
        with contextlib.suppress(OSError):
            room = _KEPT_SIZE
            for entry in sorted(os.scandir(self._folder), key=lambda one: -one.stat().st_mtime):
                room -= entry.stat().st_size
                if entry.name.endswith(".part") and time.time() - entry.stat().st_mtime > _TRUSTED_SECONDS:
                    shutil.rmtree(entry.path)
                elif room < 0 and entry.is_file():
                    os.unlink(entry.path)

    @property
    def notes(self) -> list[str]:
        """On what was not fetched. A file that no server has gets a finding instead."""
        names: dict[tuple[str, str], list[str]] = {}
        for key, miss in self._outcomes.items():
            if miss is not None and miss.kind != "absent":
                names.setdefault((miss.kind, miss.reason), []).append(self._names[key])
        openings = {"passed": "Passed over", "outage": "Not fetched this time"}
        return [
            f"{openings[kind]}, as {why}: {some_of(sorted(set(own)))}." for (kind, why), own in sorted(names.items())
        ]


def _miss(wish: Wish, failures: Mapping[str, Failed]) -> Miss:
    """Its own addresses decide. The others are a bundle's for its main source, or mirrors of what is merged."""
    if not wish.own_urls:
        return Miss("passed", "it has no address of its own")
    if any(url not in failures for url in wish.own_urls):
        return Miss("passed", "it has too many addresses")
    unsure = [failure for url in wish.own_urls if (failure := failures[url]).kind != "absent"]
    if unsure:
        return Miss(unsure[0].kind, unsure[0].reason)
    doubt = next((one.reason for one in failures.values() if one.kind != "absent"), "")
    return Miss("absent", doubt)
