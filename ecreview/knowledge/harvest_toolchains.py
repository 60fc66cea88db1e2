"""What a toolchain class makes of its options, and which variables it sets. A part of the harvest."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any


def variables(toolchain: Any) -> list[str]:
    """All that it may set in the environment of a build."""
    from easybuild.tools.config import DEFAULT_MINIMAL_BUILD_ENV
    from easybuild.tools.toolchain import constants

    if toolchain.NAME == "system":
        return [pair.partition(":")[0] for pair in DEFAULT_MINIMAL_BUILD_ENV.split(",")]
    parts = {owner.__name__ for owner in toolchain.__mro__}
    parts_by_table = {
        "COMPILER": {"Compiler"},
        "CO_COMPILER": {"Cuda"},
        "MPI": {"Mpi"},
        **{name: {"LinAlg"} for name in ("BLAS", "LAPACK")},
        **{name: {"LinAlg", "Mpi"} for name in ("BLACS", "SCALAPACK")},
        **{name: {"Fft"} for name in ("FFT", "FFTW")},
    }
    tables = [getattr(constants, f"{name}_MAP_CLASS", {}) for name, needed in parts_by_table.items() if needed <= parts]
    return sorted({name for table in tables for pairs in table.values() for name, _ in pairs})


def option_groups(toolchain: Any) -> list[list[str]]:
    """The options of which only the first that is switched on counts."""
    return [list(getattr(toolchain, f"COMPILER_{kind}_OPTIONS", ())) for kind in ("OPT", "PREC")]


def idle_options(toolchain: Any, options: Iterable[str]) -> dict[str, str]:
    """Those that no list of flags has and no method names, each with the flags that it was meant to give."""
    lists = [getattr(toolchain, one) for one in dir(toolchain) if re.fullmatch(r"COMPILER\w*_(OPTIONS|FLAGS)", one)]
    methods = [one for owner in toolchain.__mro__ for one in vars(owner).values() if hasattr(one, "__code__")]
    named = {*(name for one in lists for name in one or ()), *_strings(one.__code__ for one in methods)}
    flags = {**(toolchain.COMPILER_SHARED_OPTION_MAP or {}), **(toolchain.COMPILER_UNIQUE_OPTION_MAP or {})}
    # The names of these are computed.
    idle = [name for name in options if name not in named and not name.startswith(("extra_", "search-path-"))]
    meant = {name: flags.get(name, "") for name in idle}
    return {name: " ".join(one) if isinstance(one, list) else str(one) for name, one in meant.items()}


def _strings(constants: Iterable[object]) -> Iterator[str]:
    for one in constants:
        if isinstance(one, str):
            yield one
        elif isinstance(one, (CodeType, tuple, frozenset)):
            yield from _strings(one.co_consts if isinstance(one, CodeType) else one)
