"""Whether a build has CUDA."""

from __future__ import annotations

import re

from ecreview.api import Easyconfig, Repository, remembered, table, version_key

FACTS = table("cuda")
TOOLKITS = FACTS["toolkits"]
SUFFIX = "-CUDA-%(cudaver)s"
CUDA_IN_SUFFIX = re.compile(r"-CUDA-?(\d+(?:\.\d+)*)", re.IGNORECASE)


def known_release(cuda_version: str | None) -> str | None:
    """`12.6` for `12.6.0`. None outside the table's range: nothing is said about such a CUDA."""
    match = re.match(r"[0-9]+\.[0-9]+\b", cuda_version or "")
    oldest, newest = version_key(FACTS["oldest_release"]), version_key(FACTS["newest_release"])
    return match[0] if match and oldest <= version_key(match[0]) <= newest else None


def toolchain_has_cuda(easyconfig: Easyconfig) -> bool:
    return any(map(brings_cuda, easyconfig.toolchain or ()))


@remembered
def may_have_cuda(easyconfig: Easyconfig, repository: Repository) -> bool:
    """False only where it is certain that nothing brings CUDA."""
    toolchain = easyconfig.toolchain
    if toolchain is None or repository.hierarchy(toolchain) is None or not easyconfig.knows_all_dependencies:
        return True
    names = [easyconfig.name, easyconfig.versionsuffix, *toolchain]
    names += [name for one in easyconfig.all_dependencies for name in (one.name, one.versionsuffix)]
    if any(name is None or brings_cuda(name) for name in names):
        return True
    return any(entry.name in TOOLKITS or not entry.is_complete for entry in repository.closure(easyconfig))


def brings_cuda(name: str) -> bool:
    is_listed = name in FACTS["toolchains_with_cuda"] or name.startswith("PGI")
    return is_listed or any(word in name.lower() for word in FACTS["words_of_names_with_cuda"])
