"""When a generation may use two variants of a package, as `check_dep_vars` in upstream's test suite has it."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.dependency import Requirement
from ecreview.repository.lookup import Lookup
from ecreview.storage.memory import remembered

# For each package: a pattern for a version, and patterns for the names of the files that may use it.
Permits = Mapping[str, Sequence[tuple[str, Sequence[str]]]]

FACTS = table("second_versions")
_COMPANIONS = FACTS["file_prefixes_with_own_version"]
_EXCUSABLE = {*_COMPANIONS, *FACTS["named_in_suffix"], *FACTS["with_int64"]}
_PYTHON_PAIRS = ({"-Python-2.", ""}, {"-Python-2.", "-Python-3."})


def is_free(variant: Requirement) -> bool:
    """Outside the rule, whoever uses it."""
    if "-CUDA-" in variant.versionsuffix and variant.versionsuffix.partition("-CUDA-")[2][:1].isdigit():
        return True
    return variant.name == "R" and variant.versionsuffix.startswith("-Python-2")


def may_coexist(one: Requirement, other: Requirement) -> bool:
    if one == other or is_free(one) or is_free(other) or _side(one) != _side(other):
        return True
    short, full = sorted([one.version, other.version], key=len)
    if one.name in FACTS["wrapped_by_short_version"] and full.startswith(f"{short}."):
        return True
    if one.name in FACTS["two_beside_three"]:
        return {one.version[:2], other.version[:2]} == {"2.", "3."}
    # Before Python 3.8.6 the variant for Python 3 had a suffix too.
    return {variant.versionsuffix[: len("-Python-2.")] for variant in (one, other)} in _PYTHON_PAIRS


def _side(variant: Requirement) -> str | None:
    sides = FACTS["side_suffixes"].get(variant.name, ())
    return next((side for side in sides if re.fullmatch(side, variant.versionsuffix)), None)


def is_excused(variant: Requirement, file_name: str, permits: Permits) -> bool:
    """Whether this file may use the variant, whichever the others use."""
    name, version, suffix = variant[:3]
    if name in _COMPANIONS and file_name.startswith(_COMPANIONS[name].format(version=version)):
        return True
    if name in FACTS["named_in_suffix"]:
        shown = ".".join(version.split(".")[:2]) if name == "Java" else version
        if f"-{name.removesuffix('core')}-{shown}" in file_name:
            return True
    if name in FACTS["with_int64"] and "-int64" in suffix and "-int64" in file_name:
        return True
    return name in permits and any(
        _matches(f"^{pattern}", f"{version}; versionsuffix: {suffix}")
        and any(_matches(one, file_name) for one in users)
        for pattern, users in permits[name]
    )


def _matches(pattern: str, text: str) -> bool:
    try:
        return re.search(pattern, text[:255]) is not None
    except re.error:
        return False


def has_excuses(name: str, permits: Permits) -> bool:
    return name in permits or name in _EXCUSABLE


@remembered
def permitted_versions(repository: Lookup) -> Permits:
    """The checkout's own table, as a pull request may add to it. Without one, the copy that ships with ecreview."""
    shipped: Permits = FACTS["alt_dep_versions"]
    return _read_table(repository.read_test_suite() or b"") or shipped


def _read_table(source: bytes) -> Permits | None:
    code = source.partition(b"alt_dep_versions = {")[2][:200_000].partition(b"\n        }")[0]
    try:
        return {
            name: [
                (pattern, [user for user in users if _is_tame(user)]) for pattern, users in rows if _is_tame(pattern)
            ]
            for name, rows in ast.literal_eval(f"{{{code.decode()}\n}}").items()
        } or None
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
        return None


def _is_tame(pattern: str) -> bool:
    """The table comes from the change under review, so a pattern that could take long to match is left out."""
    return sum(map(pattern.count, "*+?{|")) <= 2 and not re.search(r"\)[*+{]", pattern)
