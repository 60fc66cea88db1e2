from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easystack, Finding, Severity, rule
from ecreview_checks.easystacks._eessi import eessi_folders, named_version


@rule(Severity.WARNING)
def easystack_file_name(stack: Easystack) -> Iterator[Finding]:
    """The name of an EESSI easystack gives no version of EasyBuild, or another generation than an entry has.

    EESSI's script cuts the version of EasyBuild to load out of `eb-X.Y.Z` in the name, and looks only at `.yml` files.
    A name that ends in a generation, such as `-2024a`, is for that generation's software. The rule applies only below
    `easystacks/<repository>.eessi.io/`.

    Bad (easystacks/software.eessi.io/2025.06/eessi-2025.06-2024a.yml):
        easyconfigs:
          - demo-1.0-foss-2024a.eb
    Good (easystacks/software.eessi.io/2025.06/eessi-2025.06-eb-5.1.1-2024a.yml):
        easyconfigs:
          - demo-1.0-foss-2024a.eb
    """
    folders, name, start = eessi_folders(stack), stack.source.name, stack.source.line_span(1)
    if folders is None:
        return
    if named_version(stack) is None:
        yield Finding(start, f"`{name}` does not say which EasyBuild to load. Put `eb-X.Y.Z` in the name")
    elif not name.endswith(".yml"):
        yield Finding(start, f"EESSI's script passes over `{name}`. End the name in `.yml`")
    generation = re.search(r"eb-[0-9.]+-(20[0-9]{2}[ab])(?:-CUDA|-ROCm)?\.yml$", name)
    if generation is None or "rebuilds" in folders:
        return
    for entry in stack.entries:
        toolchains = re.findall(r"(?:^|-)([A-Za-z]+)-(20[0-9]{2}[ab])(?=[-.])", entry.file_name)
        own = [version for toolchain, version in toolchains if toolchain in stack.knowledge.toolchain_names]
        is_retargeted = any((option.text or "").startswith("try-toolchain") for option, _ in entry.options)
        if own and generation[1] not in own and not is_retargeted:
            yield Finding(
                entry,
                f"`{entry.file_name}` is of generation {own[0]}, and this file is for {generation[1]}. "
                f"List it in the easystack for {own[0]}",
            )
