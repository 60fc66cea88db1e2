"""What a person may have meant by a name that nothing provides."""

from __future__ import annotations

import difflib

from ecreview.repository.entry import name_key
from ecreview.repository.provided_words import provided_words, word_for
from ecreview.repository.repository import Repository

_MOST = 5
_LIKENESS = 0.8
_SHORTEST_FRAGMENT = 4


def near_names(repository: Repository, name: str) -> list[str]:
    """Software, parts of bundles and import names, the likeliest first. `search` finds each of them."""
    word = word_for(name[:200].replace(".", ""))
    software = {word_for(one.replace(".", "")): one for one in sorted(repository.software_names)}
    words = {*software, *repository._catalogue.words(provided_words)}
    close = difflib.get_close_matches(word, sorted(words), _MOST, _LIKENESS)
    longer = sorted((one for one in software if len(word) >= _SHORTEST_FRAGMENT and word in one), key=len)
    spelt = [software.get(one) or _spelling(repository, one) for one in (*close, *longer[:_MOST])]
    found = dict.fromkeys(filter(None, [*repository.names_like(name), *spelt]))
    return [one for one in found if name_key(one) != name_key(name)][:_MOST]


def _spelling(repository: Repository, word: str) -> str | None:
    """None for a word of the index that is the name of no package."""
    names = (name for one in repository.search(word) for name in (one.name, *one.import_names))
    return next((name for name in names if word_for(name.replace(".", "")) == word), None)
