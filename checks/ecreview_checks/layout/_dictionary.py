"""codespell's dictionary, looked into where it lies: making a dict of it would take a tenth of a short run."""

from __future__ import annotations

import mmap
import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from importlib.util import find_spec

_PAGE_SIZE = 4000
_MOST_REMEMBERED = 50_000
_ENTRY = rb"\n([a-z]+)->"


class Dictionary:
    """For words in small ASCII letters, which codespell keeps in alphabetical order."""

    def __init__(self) -> None:
        package = find_spec("codespell_lib")
        if package is None or package.origin is None:
            raise ModuleNotFoundError("codespell is not installed", name="codespell")
        with open(os.path.join(os.path.dirname(package.origin), "data", "dictionary.txt"), "rb") as file:
            self._text = text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        entry = re.compile(_ENTRY)
        firsts = [first for offset in range(0, len(text), _PAGE_SIZE) if (first := entry.search(text, offset))]
        self._first_words = [first[1] for first in firsts]
        self._page_starts = [0, *(first.start() for first in firsts), len(text)]
        self._correct: set[bytes] = set()

    def misspelt(self, words: Iterable[bytes]) -> dict[str, str]:
        """Those that it lists, each with its corrections as they are written there."""
        if len(self._correct) > _MOST_REMEMBERED:
            self._correct.clear()
        found, text = {}, self._text
        for word in set(words) - self._correct:
            page, key = bisect_right(self._first_words, word), b"\n%b->" % word
            start = text.find(key, self._page_starts[page], self._page_starts[page + 1])
            if start < 0:
                self._correct.add(word)
            else:
                found[word.decode()] = text[start + len(key) : text.find(b"\n", start + 1)].decode()
        return found
