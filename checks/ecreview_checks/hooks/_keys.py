"""Why a key never equals the name that it is compared with."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from ecreview.api import Repository, Severity
from ecreview_checks.hooks._software import is_software, one_slip_from, part_spellings, without_version

_EXTENSION_HOOKS = frozenset(["pre_single_extension_hook", "post_single_extension_hook"])


class Mismatch(NamedTuple):
    reason: str
    meant: str | None = None
    severity: Severity = Severity.ERROR
    """A warning where it rests on the names that the repository knows."""


def in_case(text: str, case: str) -> str:
    return text.lower() if case == "lower" else text.upper() if case == "upper" else text


def impossible_name(repository: Repository, key: str, case: str) -> Mismatch | None:
    """What no software is called, whichever a site has."""
    if not re.search(r"\w", key) or (is_software(repository, key) and in_case(key, case) == key):
        return None
    if re.fullmatch(r"[^\s,]+", bare := key.strip(" \t\n,")) and bare != key:
        return Mismatch(
            "it has a stray blank" if key.strip() == bare else "its comma is inside the quotes", in_case(bare, case)
        )
    if not repository.spellings(key) and (software := without_version(repository, key)):
        severity = Severity.ERROR if "/" in key else Severity.WARNING
        return Mismatch(f"the name is `{in_case(software, case)}` alone. Test the version by itself", None, severity)
    if re.search(r"[,|]", key):
        return Mismatch("it is compared as one name. Give each name a string of its own")
    if "*" in key:
        return Mismatch("it is compared as it stands, and not as a pattern. List each name")
    if in_case(key, case) != key:
        return Mismatch(f"the name is turned into {case} case first", in_case(key, case))
    return None


def misspelt_name(repository: Repository, key: str, case: str, hooks: Collection[str]) -> Mismatch | None:
    """`hooks` are those that look it up. Only two get extensions, while a bundle's components run the steps' hooks."""
    if not key or is_software(repository, key):
        return None
    sees_extensions = not hooks or not _EXTENSION_HOOKS.isdisjoint(hooks)
    modules = repository.spellings(re.sub(r"\s+", "-", key))
    if key in (in_case(one, case) for one in modules):
        return None
    slips = [] if modules or sees_extensions else one_slip_from(repository, key)
    if not (modules or slips or sees_extensions):
        return None
    # A name that is only like another one needs no more excuse than that some package has it.
    parts = part_spellings(repository, key, ["component", *(["extension"] if sees_extensions or slips else [])])
    if key in (in_case(one, case) for one in parts) or (parts and slips):
        return None
    names = sorted({in_case(one, case) for one in (parts if sees_extensions and parts else modules or slips)})
    if not names or (sees_extensions and not parts and key.islower()):  # as a package of the site's own may be
        return None
    listed = " or ".join(f"`{name}`" for name in names[:3])
    reason = f"no easyconfig has that name, while there is {listed}" if slips else f"the software is called {listed}"
    return Mismatch(reason, names[0] if len(names) == 1 else None, Severity.WARNING)
