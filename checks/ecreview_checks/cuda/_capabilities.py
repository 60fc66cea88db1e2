"""Which compute capabilities each CUDA accepts. On plain text, for easyconfigs and easystacks."""

from __future__ import annotations

import re
from typing import NamedTuple

from ecreview.api import version_key
from ecreview_checks.cuda._cuda import FACTS, known_release


class Fault(NamedTuple):
    message: str
    replacement: str | None = None
    """What was probably meant by a malformed capability."""


def capability_fault(capability: str, cuda_version: str | None = None) -> Fault | None:
    """Why one capability is malformed, or unknown to this CUDA. Without a version in the table, only the former."""
    # By the pattern that `eb` applies to its option, though not to easyconfigs.
    if not re.fullmatch(r"[0-9]+\.[0-9]+[af]?", capability):
        meant = respelled(capability)
        advice = f"Write `{meant}`" if meant else "Write major and minor version, as in `8.0` or `9.0a`"
        return Fault(f"`{capability}` is not a compute capability as EasyBuild spells them. {advice}", meant)
    release, support = known_release(cuda_version), FACTS["capabilities"].get(capability)
    if release is None:
        return None
    if support is None:
        return Fault(f"CUDA {cuda_version} knows no compute capability `{capability}`. Correct or remove it")
    if version_key(release) < version_key(support["first"]):
        reason = f"needs CUDA {support['first']} or newer"
    elif "dropped_in" in support and version_key(release) >= version_key(support["dropped_in"]):
        reason = f"is gone from CUDA {support['dropped_in']} on"
    else:
        return None
    return Fault(f"Compute capability `{capability}` {reason}, and this build uses CUDA {cuda_version}. Remove it")


def narrow_capability(capability: str, others: list[str]) -> str | None:
    """Why a valid capability is out of place in a list for GPUs in general."""
    base, embedded = capability.rstrip("af"), FACTS["embedded_capabilities"]
    if base in embedded and not all(one.rstrip("af") in embedded for one in others):
        return f"Compute capability `{capability}` exists only in embedded systems, and adds build time. Remove it"
    if capability.endswith("a") and base not in others and len(others) > 1:
        return f"Code for `{capability}` runs on that one architecture only. In a general list, write `{base}`"
    return None


def respelled(capability: str) -> str | None:
    """`8.0` for `sm_80`, `80`, `8` and the like."""
    bare = re.sub(r"^(?:sm_?|compute_?|cc)|\+PTX$|-real$|-virtual$", "", capability.strip())
    candidates = [bare, re.sub(r"^(\d+)(\d[af]?)$", r"\1.\2", bare), f"{bare}.0"]
    return next((one for one in candidates if one in FACTS["capabilities"]), None)
