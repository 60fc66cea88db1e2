from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Command, Easyconfig, Edit, Finding, Fix, Repository, Severity, lines_fit, rule
from ecreview_checks.cuda._architectures import SIGNS, architecture_lists
from ecreview_checks.cuda._cuda import may_have_cuda

# By the separator, for numbers with a point and without.
_WITH_POINT = {" ": "cuda_cc_space_sep", ";": "cuda_cc_semicolon_sep", ",": "cuda_compute_capabilities"}
_WITHOUT_POINT = {" ": "cuda_int_space_sep", ";": "cuda_cc_cmake", ",": "cuda_int_comma_sep"}


@rule(Severity.WARNING, mentions=SIGNS)
def hardcoded_cuda_architectures(command: Command, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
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
    for _, match in architecture_lists(command):
        if not may_have_cuda(easyconfig, repository):
            return
        advice, fix = "Use a template such as `%(cuda_sm_comma_sep)s`", None
        if listed := match["list"]:
            separator = next((one for one in listed if one in _WITH_POINT), ";")
            template = f"%({(_WITH_POINT if '.' in listed else _WITHOUT_POINT)[separator]})s"
            advice = f"Use `{template}`"
            if literal := command.placed.literal_at(*match.span("list")):
                # The shell must not split the list.
                is_whole = command.is_quoted(match.start("list")) or separator == ","
                mark = "" if is_whole else "'" if '"' in literal.quote else '"'
                edits = command.placed.replace(*match.span("list"), f"{mark}{template}{mark}")
                if edits and lines_fit(easyconfig.source, edits):
                    fix = Fix.unsafe(advice, partial(_with_default, easyconfig, edits, listed))
        message = f"`{match[0]}` ignores the site's `--cuda-compute-capabilities`. {advice}"
        yield Finding(command.locate(*match.span()), message, fix=fix)


def _with_default(easyconfig: Easyconfig, edits: list[Edit], listed: str) -> list[Edit]:
    if easyconfig.get("cuda_compute_capabilities") is not None:
        return edits
    numbers = [easyconfig.source.quote(".".join(one)) for one in re.findall(r"(\d\d??)\.?(\d[af]?)\b", listed)]
    return [*edits, *easyconfig.add_setting("cuda_compute_capabilities", f"[{', '.join(numbers)}]")]
