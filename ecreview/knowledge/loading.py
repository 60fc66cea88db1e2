"""Getting the knowledge: from the cache, or else from a harvest."""

from __future__ import annotations

import functools
import importlib.util
import json
import os
import sys
from collections.abc import Callable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

from ecreview import UserError
from ecreview.knowledge.encoding import decode, encode
from ecreview.knowledge.facts import Knowledge
from ecreview.storage.cache import Cache, digest

if TYPE_CHECKING:
    import subprocess

# Each holds its package's version number.
_VERSION_FILES = ("tools/version.py", "easyblocks/__init__.py")
_LARGE_TABLES = ("easyblocks", "classes", "toolchains")


def load_knowledge(cache: Cache, announce: Callable[[str], None] = lambda _: None) -> Knowledge:
    stamp = digest(cache.own_code_stamp("knowledge"), _installed_versions())
    text = cache.load(f"knowledge-{stamp}")
    if text is None:
        announce("Reading the installed EasyBuild's parameters, toolchains and easyblocks ...")
        harvest = _start_harvest("harvest")
        classes = _read_classes()  # while that process imports EasyBuild
        text = _packed({**json.loads(_result_of(harvest)), "classes": classes})
        cache.store(f"knowledge-{stamp}", text)
    load_options = functools.cache(functools.partial(_load_options, cache, stamp))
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


def _load_options(cache: Cache, stamp: str) -> object:
    text = cache.load(f"options-{stamp}")
    if text is None:
        text = _result_of(_start_harvest("harvest_options"))
        cache.store(f"options-{stamp}", text)
    return decode(text)


def _installed_folders() -> list[str]:
    spec = importlib.util.find_spec("easybuild")
    if spec is None:
        raise UserError("EasyBuild is not installed beside ecreview: install easybuild-framework and its easyblocks.")
    folders = [*(spec.submodule_search_locations or ()), *(os.path.join(one, "easybuild") for one in sys.path if one)]
    return list(dict.fromkeys(folders))


def _installed_versions() -> list[object]:
    paths = [os.path.join(folder, name) for folder in sorted(_installed_folders()) for name in _VERSION_FILES]
    return [(path, os.stat(path).st_mtime_ns, os.stat(path).st_size) for path in paths if os.path.isfile(path)]


def _read_classes() -> dict[str, str]:
    from ecreview.knowledge.class_reading import read_installed

    classes = read_installed(os.path.join(folder, "easyblocks") for folder in reversed(_installed_folders()))
    return {name: json.dumps(encode(code)) for name, code in classes.items()}


def _start_harvest(module: str) -> subprocess.Popen[str]:
    import subprocess

    # Not in the current folder: `-m` would import an `easybuild` package from the tree under review.
    return subprocess.Popen(
        [sys.executable, "-m", f"ecreview.knowledge.{module}"],
        cwd=os.path.dirname(os.path.dirname(os.path.dirname(__file__))),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )


def _result_of(harvest: subprocess.Popen[str]) -> str:
    output, errors = harvest.communicate()
    if harvest.returncode:
        cause = errors.strip().rpartition("\n")[2]
        raise UserError(f"The installed EasyBuild cannot be read ({cause}). Reinstall ecreview in a fresh environment.")
    return output
