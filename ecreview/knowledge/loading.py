"""Getting the knowledge: from the cache, or else from a harvest."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

from ecreview.knowledge.encoding import decode
from ecreview.knowledge.facts import Knowledge
from ecreview.knowledge.installation import Installation, find_installation
from ecreview.storage.cache import Cache, digest

_LARGE_TABLES = ("easyblocks", "classes", "methods", "toolchains", "help")


def load_knowledge(cache: Cache, announce: Callable[[str], None] = lambda _: None) -> Knowledge:
    installation = find_installation()
    stamp = digest(cache.own_code_stamp("knowledge"), installation.state())
    text = cache.load(f"knowledge-{stamp}")
    if text is None:
        announce("Reading the installed EasyBuild's parameters, toolchains and easyblocks ...")
        text = _packed(_harvested(installation))
        cache.store(f"knowledge-{stamp}", text)
    load_options = functools.cache(functools.partial(_load_options, cache, stamp, installation))
    return Knowledge({**_unpacked(text), "load_options": load_options}, stamp)


def _packed(facts: dict[str, Any]) -> str:
    """The large tables hold JSON that a run decodes only when it meets the name, so they are not encoded once more."""
    tables = ["\t".join(chain.from_iterable(facts.pop(name).items())) for name in _LARGE_TABLES]
    return "\n".join([json.dumps(facts), *tables])


def _unpacked(text: str) -> dict[str, Any]:
    facts, *tables = text.split("\n")
    rows = [table.split("\t") for table in tables]
    return {**decode(facts), **{name: dict(zip(row[::2], row[1::2])) for name, row in zip(_LARGE_TABLES, rows)}}


def eb_options(knowledge: Knowledge) -> Mapping[str, str]:
    """Harvested and cached on first use, so that only a run with an easystack pays for them."""
    options: Mapping[str, str] = knowledge._facts["load_options"]()
    return options


def _load_options(cache: Cache, stamp: str, installation: Installation) -> object:
    text = cache.load(f"options-{stamp}")
    if text is None:
        from ecreview.knowledge.harvest_process import Harvest

        text = Harvest("harvest_options", installation).result()
        cache.store(f"options-{stamp}", text)
    return decode(text)


def _harvested(installation: Installation) -> dict[str, Any]:
    from ecreview.knowledge.harvest_process import Harvest

    harvest = Harvest("harvest", installation)
    # While that process imports EasyBuild.
    from ecreview.knowledge.installed_classes import read_installed

    tables = read_installed(installation)
    return {**json.loads(harvest.result()), **tables}
