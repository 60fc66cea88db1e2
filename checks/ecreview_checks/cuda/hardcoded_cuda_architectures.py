from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Easyconfig, Edit, Finding, Fix, Repository, Severity, Span, rule
from ecreview_checks.cuda._cuda import ArchitectureList, architecture_lists, may_have_cuda

# By whether the numbers have a point, and by their separator.
_TEMPLATES = {
    (True, " "): "cuda_cc_space_sep",
    (True, ";"): "cuda_cc_semicolon_sep",
    (True, ","): "cuda_compute_capabilities",
    (False, " "): "cuda_int_space_sep",
    (False, ";"): "cuda_cc_cmake",
    (False, ","): "cuda_int_comma_sep",
}


@rule(Severity.WARNING)
def hardcoded_cuda_architectures(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """GPU architectures are spelled out where a `%(cuda_cc_*)s` template belongs.

    A literal list ignores `--cuda-compute-capabilities`, so a site gets code for GPUs that it does not have, and none
    for those that it has.

    The fix, which is unsafe, writes the template. It keeps the old list as `cuda_compute_capabilities`, since
    the template is fatal where neither the site nor the file gives one.

    Bad:
        dependencies = [('CUDA', '12.6.0', '', SYSTEM)]

        preinstallopts = 'TORCH_CUDA_ARCH_LIST="8.0 9.0" '
    Good:
        dependencies = [('CUDA', '12.6.0', '', SYSTEM)]

        cuda_compute_capabilities = ['8.0', '9.0']

        preinstallopts = 'TORCH_CUDA_ARCH_LIST="%(cuda_cc_space_sep)s" '
    """
    for found in architecture_lists(easyconfig):
        if not may_have_cuda(easyconfig, repository):
            return
        listed = found.match["list"]
        separator = re.search("[;, ]|$", listed or "")
        template = _TEMPLATES["." in listed, (separator and separator[0]) or ";"] if listed else "cuda_sm_comma_sep"
        fix = Fix.unsafe(f"Use `%({template})s`", partial(_edits, easyconfig, found, template))
        yield Finding(
            found.span,
            f"`{found.match[0]}` ignores the site's `--cuda-compute-capabilities`. "
            f"Use {'' if listed else 'a template such as '}`%({template})s`",
            fix=fix if listed and found.is_editable else None,
        )


def _edits(easyconfig: Easyconfig, found: ArchitectureList, template: str) -> list[Edit]:
    code, source = f"%({template})s", easyconfig.source
    if not found.match["quote"] and "comma" not in template:  # the shell must not split the list
        mark = "'" if found.piece.origin.code.endswith('"') else '"'
        code = f"{mark}{code}{mark}"
    start, end = (found.span.start + offset - found.match.start() for offset in found.match.span("list"))
    edits = [Edit(Span(start, end), code)]
    if easyconfig.get("cuda_compute_capabilities") is None:
        numbers = re.findall(r"(\d\d??)\.?(\d[af]?)\b", found.match["list"])
        default = ", ".join(source.quote(f"{major}.{minor}") for major, minor in numbers)
        edits += easyconfig.add_setting("cuda_compute_capabilities", f"[{default}]")
    return edits
