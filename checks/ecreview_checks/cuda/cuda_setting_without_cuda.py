from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ecreview.api import Easyconfig, Edit, Finding, Fix, Repository, Severity, rule
from ecreview_checks.cuda._cuda import ArchitectureList, architecture_lists, may_have_cuda


@rule(Severity.WARNING)
def cuda_setting_without_cuda(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A build that has no CUDA names GPU architectures.

    It was usually copied from the CUDA variant. At best it does nothing; a `%(cuda_cc_*)s` template stops the build
    at a site that sets no compute capabilities. The fix, which is unsafe, deletes the setting.

    Bad:
        prebuildopts = 'V=1 '
        prebuildopts += 'TORCH_CUDA_ARCH_LIST="8.0 9.0" '
    Good:
        prebuildopts = 'V=1 '
    """
    findings = list(_cuda_settings(easyconfig))
    if findings and not may_have_cuda(easyconfig, repository):
        yield from findings


def _cuda_settings(easyconfig: Easyconfig) -> Iterator[Finding]:
    advice = "is for a CUDA build, but nothing here brings CUDA. Delete it, or add the dependency"
    for found in architecture_lists(easyconfig):
        yield Finding(found.span, f"`{found.match[0]}` {advice}", fix=_deletion(easyconfig, found))
    if "cuda_" not in easyconfig.source.text:
        return
    names = [name for name in easyconfig.knowledge.templates if name.startswith("cuda_")]
    users = [
        (string, f"%({name})s") for string in easyconfig.commands for name in names if f"%({name})s" in string.text
    ]
    for string, template in users:
        yield Finding(string.value.locate(template), f"`{template}` {advice}")
    for setting in easyconfig.find("cuda_compute_capabilities") if not users else ():
        if setting.value.items:
            yield Finding(setting, f"`{setting.name}` {advice}", fix=Fix.unsafe("Delete it", setting.remove))


def _deletion(easyconfig: Easyconfig, found: ArchitectureList) -> Fix | None:
    if not found.is_editable or not found.match["list"]:
        return None
    text, (start, end) = found.piece.text or "", found.match.span()
    before, after = text[:start].removesuffix("-"), text[end:]
    for assignment in easyconfig.assignments:
        is_all = (before + after).split() in ([], ["export", "&&"]) and assignment.value is found.piece
        is_needed = not assignment.is_augmented and len(easyconfig.assignments_to(assignment.name)) > 1
        if is_all and not is_needed and not assignment.is_nested and not easyconfig.is_read(assignment.name):
            return Fix.unsafe("Delete the statement", partial(easyconfig.remove_statement, assignment.statement))
    if before.rstrip().endswith("export"):
        return None
    span = found.span._replace(start=found.span.start - (start - len(before)), end=found.span.end + (after[:1] == " "))
    return Fix.unsafe("Delete it", [Edit(span)])
