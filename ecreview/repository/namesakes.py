"""Software that the repository may have already, under another name."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered

_LANGUAGE = re.compile(r"^(?:python|py|lib)|(?:python|py)$")


def namesakes(easyconfig: Easyconfig, repository: Repository) -> list[str]:
    """The names of other software that is called like this, or like the last word of its homepage. No file is read.

    Case and punctuation do not count, and neither does `lib`, `py` or `python` at an end.
    """
    words = [easyconfig.name or "", (easyconfig.text("homepage") or "").rstrip("/").rpartition("/")[2]]
    by_stem = _by_stem(repository)
    return sorted({name for word in words if word for name in by_stem.get(_stem(word), ())} - {easyconfig.name or ""})


def _stem(name: str) -> str:
    return _LANGUAGE.sub("", re.sub(r"[-_.]", "", name.lower()))


@remembered
def _by_stem(repository: Repository) -> Mapping[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    for name in repository.software_names:
        found.setdefault(_stem(name), []).append(name)
    return found
