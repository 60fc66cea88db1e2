"""Software that the repository may have already, under another name."""

from __future__ import annotations

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.repository import Repository


def namesakes(easyconfig: Easyconfig, repository: Repository) -> list[str]:
    """The names of other software that is called like this, or like the last word of its homepage. No file is read.

    Case and punctuation do not count, and neither does `lib`, `py` or `python` at an end.
    """
    words = [easyconfig.name or "", (easyconfig.text("homepage") or "").rstrip("/").rpartition("/")[2]]
    names = {name for word in words if word for name in repository._catalogue.software_like(word)}
    return sorted(names - {easyconfig.name or ""})
