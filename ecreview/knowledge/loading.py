"""Getting the knowledge: from the cache, or else from a harvest."""

from __future__ import annotations

import functools
import importlib.util
import os
import sys
from collections.abc import Callable, Mapping

from ecreview import UserError
from ecreview.knowledge.encoding import decode
from ecreview.knowledge.facts import Knowledge
from ecreview.storage.cache import Cache, digest

# Each holds its package's version number.
_VERSION_FILES = ("tools/version.py", "easyblocks/__init__.py")


def load_knowledge(cache: Cache, announce: Callable[[str], None] = lambda _: None) -> Knowledge:
    stamp = digest(cache.own_code_stamp("knowledge"), _installed_versions())
    text = cache.load(f"knowledge-{stamp}")
    if text is None:
        announce("Reading the installed EasyBuild's parameters, toolchains and easyblocks ...")
        text = _harvest("harvest")
        cache.store(f"knowledge-{stamp}", text)
    load_options = functools.cache(functools.partial(_load_options, cache, stamp))
    return Knowledge({**decode(text), "load_options": load_options}, stamp)


def eb_options(knowledge: Knowledge) -> Mapping[str, str]:
    """Harvested and cached on first use, so that only a run with an easystack pays for them."""
    options: Mapping[str, str] = knowledge._facts["load_options"]()
    return options


def _load_options(cache: Cache, stamp: str) -> object:
    text = cache.load(f"options-{stamp}")
    if text is None:
        text = _harvest("harvest_options")
        cache.store(f"options-{stamp}", text)
    return decode(text)


def _installed_versions() -> list[object]:
    spec = importlib.util.find_spec("easybuild")
    if spec is None:
        raise UserError("EasyBuild is not installed beside ecreview: install easybuild-framework and its easyblocks.")
    folders = {*(spec.submodule_search_locations or ()), *(os.path.join(entry, "easybuild") for entry in sys.path)}
    paths = [os.path.join(folder, name) for folder in sorted(folders) for name in _VERSION_FILES]
    return [(path, os.stat(path).st_mtime_ns, os.stat(path).st_size) for path in paths if os.path.isfile(path)]


def _harvest(module: str) -> str:
    import subprocess

    # Not in the current folder: `-m` would import an `easybuild` package from the tree under review.
    result = subprocess.run(
        [sys.executable, "-m", f"ecreview.knowledge.{module}"],
        cwd=os.path.dirname(os.path.dirname(os.path.dirname(__file__))),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise UserError(f"The installed EasyBuild cannot be read ({cause}). Reinstall ecreview in a fresh environment.")
    return result.stdout
