"""When a generation may use two variants of a package.

All of this is from `check_dep_vars` in upstream's test/easyconfigs/easyconfigs.py.
"""

from __future__ import annotations

import ast
import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ecreview.api import Repository

# For each package: a pattern for a version, and patterns for the names of the files that may use it.
Table = Mapping[str, Sequence[tuple[str, Sequence[str]]]]

# A short version of these wraps a full one.
_WRAPPED = ("Java", "dotNET-Core")
# How the names of the files start that may have a version of their own.
_COMPANIONS = {
    "Boost": "Boost.Python-{version}-",
    "GPAW-setups": "GPAW",
    "Gurobi": "Rgurobi-{version}-",
    "HTSlib": "BCFtools-{version}-",
    "Meson": "meson-python-",
    "ncbi-vdb": "SRA-Toolkit-{version}-",
    "WRF": "WPS-{version}-",
}
# Suffixes of which one variant may stand beside the usual one.
_SIDE_VARIANTS = {
    "binutils": ("",),
    "BLIS": ("-amd",),
    "ELSI": ("-PEXSI",),
    "FFTW": ("-serial",),
    "Graphviz": ("-minimal",),
    "HDF5": ("-serial",),
    "imkl": ("-serial",),
    "libcint": ("-pypzpx",),
    "libFLAME": ("-amd",),
    "OpenBLAS": ("-int8",),
    "Perl": ("-minimal",),
    "ScaLAPACK": ("-BLIS-.*", "-bf", "-bl"),
    "Z3": ("-Python-2.*", "-Python-3.*"),
}
# Any version of these is fine in a file that has it in its name.
_NAMED_IN_SUFFIX = ("ASE", "Boost", "CUDA", "CUDAcore", "Java", "Lua", "PLUMED", "PyTorch", "R", "Rust", "TensorFlow")
_PYTHON_PAIRS = ({"-Python-2.", ""}, {"-Python-2.", "-Python-3."})
_WITH_INT64 = ("METIS", "SCOTCH")


class Variant(NamedTuple):
    name: str
    version: str
    suffix: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}{self.suffix}"


def is_free(variant: Variant) -> bool:
    """Outside the rule, whoever uses it."""
    if "-CUDA-" in variant.suffix and variant.suffix.partition("-CUDA-")[2][:1].isdigit():
        return True
    return variant.name == "R" and variant.suffix.startswith("-Python-2")


def may_coexist(one: Variant, other: Variant) -> bool:
    if one == other or is_free(one) or is_free(other) or _side(one) != _side(other):
        return True
    short, full = sorted([one.version, other.version], key=len)
    if one.name in _WRAPPED and full.startswith(f"{short}."):
        return True
    if one.name in ("Python", "Tkinter"):
        return {one.version[:2], other.version[:2]} == {"2.", "3."}
    # Before Python 3.8.6 the variant for Python 3 had a suffix too.
    return {one.suffix[: len("-Python-2.")], other.suffix[: len("-Python-2.")]} in _PYTHON_PAIRS


def _side(variant: Variant) -> str | None:
    return next((side for side in _SIDE_VARIANTS.get(variant.name, ()) if re.fullmatch(side, variant.suffix)), None)


def is_excused(variant: Variant, file_name: str, table: Table) -> bool:
    """Whether this file may use the variant, whichever the others use."""
    name, version, suffix = variant
    if name in _COMPANIONS and file_name.startswith(_COMPANIONS[name].format(version=version)):
        return True
    if name in _NAMED_IN_SUFFIX:
        shown = ".".join(version.split(".")[:2]) if name == "Java" else version
        if f"-{name.removesuffix('core')}-{shown}" in file_name:
            return True
    if name in _WITH_INT64 and "-int64" in suffix and "-int64" in file_name:
        return True
    return name in table and any(
        _matches(f"^{pattern}", f"{version}; versionsuffix: {suffix}")
        and any(_matches(one, file_name) for one in users)
        for pattern, users in table[name]
    )


def _matches(pattern: str, text: str) -> bool:
    try:
        return re.search(pattern, text[:255]) is not None
    except re.error:
        return False


def has_excuses(name: str, table: Table) -> bool:
    return name in table or name in _COMPANIONS or name in _NAMED_IN_SUFFIX or name in _WITH_INT64


@lru_cache(maxsize=1)
def permitted_versions(repository: Repository) -> Table:
    """The checkout's own table, as a pull request may add to it. Without one, the copy that ships with ecreview."""
    table = _read_table(repository.read_test_suite() or b"")
    if table is None:
        with open(os.path.join(os.path.dirname(__file__), "_permitted_versions.json"), encoding="utf-8") as stream:
            table = json.load(stream)["packages"]
    return table


def _read_table(source: bytes) -> Table | None:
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
