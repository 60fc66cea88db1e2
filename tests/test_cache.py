"""What the cache keeps when it is full."""

import os

from ecreview.storage.cache import KEPT_ENTRIES, Cache


def test_the_entry_unused_for_longest_goes_first(tmp_path):
    cache = Cache(str(tmp_path))
    for number in range(KEPT_ENTRIES):
        cache.store(str(number), "text")
        os.utime(tmp_path / f"{number}.ecreview", (number, number))
    cache.load("0")
    cache.store("new", "text")
    assert [cache.load(name) for name in ("0", "1", "2", "new")] == ["text", None, "text", "text"]
