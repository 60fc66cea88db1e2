from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Command, CommandLine, Easyconfig, Finding, Fix, Repository, Severity, Value, rule
from ecreview_checks.cuda._architectures import SIGNS, architecture_lists
from ecreview_checks.cuda._cuda import may_have_cuda

_ADVICE = "is for a CUDA build, but nothing here brings CUDA. Delete it, or add the dependency"


@rule(Severity.WARNING, mentions=["cuda_"])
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
    templates = [f"%({name})s" for name in sorted(easyconfig.knowledge.templates) if name.startswith("cuda_")]
    users = [(string.value, one) for string in easyconfig.commands for one in templates if one in string.text]
    settings = [one for one in easyconfig.find("cuda_compute_capabilities") if one.value.items and not users]
    if (users or settings) and not may_have_cuda(easyconfig, repository):
        yield from (Finding(value.locate(template), f"`{template}` {_ADVICE}") for value, template in users)
        for setting in settings:
            is_deletable = setting.is_fixed and not _is_named_for_cuda(easyconfig)
            fix = Fix.unsafe("Delete it", setting.remove if setting.assignments else setting.remove())
            yield Finding(setting, f"`{setting.name}` {_ADVICE}", fix=fix if is_deletable else None)


def _is_named_for_cuda(easyconfig: Easyconfig) -> bool:
    """Then it is the dependency that is missing."""
    return "cuda" in easyconfig.source.name.removeprefix(easyconfig.name or "").lower()


@cuda_setting_without_cuda.also(Severity.WARNING, mentions=SIGNS)
def _in_command(command: Command, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for piece, match in architecture_lists(command):
        if not may_have_cuda(easyconfig, repository):
            fix = (
                _deletion(easyconfig, command, piece, match)
                if match["list"] and not _is_named_for_cuda(easyconfig)
                else None
            )
            yield Finding(command.locate(*match.span()), f"`{match[0]}` {_ADVICE}", fix=fix)


def _deletion(easyconfig: Easyconfig, command: Command, piece: Value, match: re.Match[str]) -> Fix | None:
    word = next(one for one in command.words if one.start <= match.start() < one.end)
    if word.written != match[0] or command.placed.literal_at(word.start, word.end) is None:
        return None
    is_all = [one for one in CommandLine(piece.text or "", command.parameter).words if one != "export"] == [word]
    for assignment in (one for one in easyconfig.assignments if is_all and one.value is piece):
        is_needed = not assignment.is_augmented and len(easyconfig.assignments_to(assignment.name)) > 1
        if not is_needed and not assignment.is_nested and not easyconfig.is_read(assignment.name):
            return Fix.unsafe("Delete the statement", partial(easyconfig.remove_statement, assignment.statement))
    if any(call.words == ("export", word) for call in command.calls):
        return None
    has_blank = command.text.startswith(" ", word.end) and command.placed.literal_at(word.start, word.end + 1)
    return Fix.unsafe("Delete it", command.placed.replace(word.start, word.end + bool(has_blank), ""))
