from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easystack, Finding, Severity, rule
from ecreview_checks.easystacks._eessi import EESSI, eessi_folders, is_older_than


@rule(Severity.WARNING)
def misplaced_gpu_entry(stack: Easystack) -> Iterator[Finding]:
    """An EESSI easystack outside `accel/` lists software for GPUs, or one for NVIDIA's lists AMD's, or the reverse.

    The folder decides where software is installed, and EESSI's hook aborts a GPU build for a CPU prefix. The rule goes
    by the easyconfig's name, and applies only below `easystacks/<repository>.eessi.io/`, to files for EasyBuild 4.9.4
    or newer. A name without CUDA in `accel/` is fine, since the easyconfig may still depend on it. So is a `-ROCm`
    suffix, which CPU code has too.

    Bad (easystacks/software.eessi.io/2025.06/eessi-2025.06-eb-5.1.1-2024a.yml):
        easyconfigs:
          - demo-1.0-GCC-13.3.0-CUDA-12.6.0.eb
    Good (easystacks/software.eessi.io/2025.06/accel/nvidia/eessi-2025.06-eb-5.1.1-2024a.yml):
        easyconfigs:
          - demo-1.0-GCC-13.3.0-CUDA-12.6.0.eb
    """
    folders = eessi_folders(stack)
    if folders is None or is_older_than(stack, EESSI["accel_folders_since_easybuild"]):
        return
    vendors = EESSI["gpu_names_by_vendor"]
    for entry in stack.entries:
        for vendor, pattern in vendors.items():
            if re.search(pattern, entry.file_name) and (
                "accel" not in folders or (vendors.keys() - {vendor}) & {*folders}
            ):
                message = f"`{entry.file_name}` is software for GPUs. List it in an easystack under `accel/{vendor}/`"
                yield Finding(entry, message)
