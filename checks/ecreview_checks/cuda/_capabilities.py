"""Which compute capabilities and host compilers each CUDA accepts. On plain text, for easyconfigs and easystacks.

From CUDA 11.7 on the facts are those of NVIDIA's own `ptxas --help` and `crt/host_config.h`. Those of older releases
are second-hand, from Spack's CUDA build system.
"""

from __future__ import annotations

import re
from typing import NamedTuple

Release = tuple[int, int]

# Nothing is said about a CUDA outside this range.
_OLDEST, _NEWEST = (7, 0), (13, 5)


class _Support(NamedTuple):
    first: Release = _OLDEST
    dropped_in: Release | None = None


_CAPABILITIES = {
    **dict.fromkeys(["2.0", "2.1"], _Support(dropped_in=(9, 0))),
    "3.0": _Support(dropped_in=(11, 0)),
    "3.2": _Support(dropped_in=(11, 7)),  # at the latest
    **dict.fromkeys(["3.5", "3.7"], _Support(dropped_in=(12, 0))),
    **dict.fromkeys(["5.0", "5.2", "5.3"], _Support(dropped_in=(13, 0))),
    **dict.fromkeys(["6.0", "6.1", "6.2"], _Support((8, 0), (13, 0))),
    **dict.fromkeys(["7.0", "7.2"], _Support((9, 0), (13, 0))),
    "7.5": _Support((10, 0)),
    "8.0": _Support((11, 0)),
    "8.6": _Support((11, 1)),
    "8.7": _Support((11, 4)),
    "8.8": _Support((13, 0)),
    **dict.fromkeys(["8.9", "9.0"], _Support((11, 8))),
    "9.0a": _Support((12, 0)),
    **dict.fromkeys(["10.0", "10.0a", "12.0", "12.0a"], _Support((12, 8))),
    **dict.fromkeys(["10.1", "10.1a"], _Support((12, 8), (13, 0))),
    "10.1f": _Support((12, 9), (13, 0)),
    **dict.fromkeys(["10.0f", "10.3", "10.3a", "10.3f", "12.0f", "12.1", "12.1a", "12.1f"], _Support((12, 9))),
    **dict.fromkeys(["10.7", "10.7a", "10.7f"], _Support((13, 3))),  # absent from 13.2, present in 13.5
    **dict.fromkeys(["11.0", "11.0a", "11.0f"], _Support((13, 0))),
}
# Only in Jetson, DRIVE and other systems on a chip.
_EMBEDDED = ("3.2", "5.3", "6.2", "7.2", "8.7", "8.8", "10.1", "11.0")

# The newest major version of GCC, up to and including each release. Where a release between two that are known was
# not measured, it has the later one's limit.
_NEWEST_GCC = (
    *(((8, 0), 5), ((9, 1), 6), ((10, 0), 7), ((10, 2), 8), ((11, 0), 9), ((11, 3), 10), ((11, 8), 11)),
    *(((12, 3), 12), ((12, 6), 13), ((12, 9), 14), ((13, 2), 15), ((13, 5), 16)),
)


class Fault(NamedTuple):
    message: str
    replacement: str | None = None
    """What was probably meant by a malformed capability."""


def capability_fault(capability: str, cuda_version: str | None = None) -> Fault | None:
    """Why one capability is malformed, or unknown to this CUDA. Without a version in the table, only the former."""
    if not is_well_formed(capability):
        meant = respelled(capability)
        advice = f"Write `{meant}`" if meant else "Write major and minor version, as in `8.0` or `9.0a`"
        return Fault(f"`{capability}` is not a compute capability as EasyBuild spells them. {advice}", meant)
    release = _release(cuda_version)
    if release is None:
        return None
    support = _CAPABILITIES.get(capability)
    if support is None:
        return Fault(f"CUDA {cuda_version} knows no compute capability `{capability}`. Correct or remove it")
    if release < support.first:
        reason = f"needs CUDA {_shown(support.first)} or newer"
    elif support.dropped_in is not None and release >= support.dropped_in:
        reason = f"is gone from CUDA {_shown(support.dropped_in)} on"
    else:
        return None
    return Fault(f"Compute capability `{capability}` {reason}, and this build uses CUDA {cuda_version}. Remove it")


def narrow_capability(capability: str, others: list[str]) -> str | None:
    """Why a valid capability is out of place in a list for GPUs in general."""
    base = capability.rstrip("af")
    if base in _EMBEDDED and not all(one.rstrip("af") in _EMBEDDED for one in others):
        return f"Compute capability `{capability}` exists only in embedded systems, and adds build time. Remove it"
    if capability.endswith("a") and base not in others and len(others) > 1:
        return f"Code for `{capability}` runs on that one architecture only. In a general list, write `{base}`"
    return None


def is_well_formed(capability: str) -> bool:
    """By the pattern that `eb` applies to its option, though not to easyconfigs."""
    return re.fullmatch(r"[0-9]+\.[0-9]+[af]?", capability) is not None


def respelled(capability: str) -> str | None:
    """`8.0` for `sm_80`, `80`, `8` and the like."""
    bare = re.sub(r"^(?:sm_?|compute_?|cc)|\+PTX$|-real$|-virtual$", "", capability.strip())
    candidates = [bare, re.sub(r"^(\d+)(\d[af]?)$", r"\1.\2", bare), f"{bare}.0"]
    return next((one for one in candidates if one in _CAPABILITIES), None)


def newest_gcc(cuda_version: str | None) -> int | None:
    """The newest major version of GCC that `nvcc` accepts as its host compiler."""
    release = _release(cuda_version)
    return None if release is None else next(major for last, major in _NEWEST_GCC if release <= last)


def _release(cuda_version: str | None) -> Release | None:
    match = re.match(r"([0-9]{1,3})\.([0-9]{1,3})\b", cuda_version or "")
    release = (int(match.group(1)), int(match.group(2))) if match else None
    return release if release is not None and _OLDEST <= release <= _NEWEST else None


def _shown(release: Release) -> str:
    return f"{release[0]}.{release[1]}"
