from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Command, Easyconfig, Edit, Finding, Fix, Repository, Severity, lines_fit, rule
from ecreview_checks.cuda._architectures import SIGNS, architecture_lists
from ecreview_checks.cuda._cuda import FACTS, may_have_cuda
from ecreview_checks.cuda._forms import FLAGS_BY_LOOP, forms_read_by, reader_before, separator_of, template_for

_PARAMETER = "cuda_compute_capabilities"


@rule(Severity.WARNING, mentions=SIGNS)
def hardcoded_cuda_architectures(command: Command, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """GPU architectures are spelled out where a `%(cuda_cc_*)s` template belongs.

    A literal list ignores `--cuda-compute-capabilities`, so a site gets code for GPUs that it does not have, and none
    for those that it has. `native` builds for whatever the build node has. The rule also reports a
    `cuda_compute_capabilities` of one GPU, which is seldom more than the author's own.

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
        advice, fix = _without_template(command, match), None
        if (form := _form_needed(match)) and (template := template_for(form)):
            group = "nvhpc" if match["nvhpc"] else "list"
            needs_quotes = "," not in form and not match["quote"] and not command.is_quoted(match.start())
            advice = f"Use `{template}`" + (", in quotes" if needs_quotes else "")
            if match[group] and (literal := command.placed.literal_at(*match.span(group))):
                # The shell must not split the list.
                is_whole = command.is_quoted(match.start(group)) or "," in form
                mark = "" if is_whole else "'" if '"' in literal.quote else '"'
                edits = command.placed.replace(*match.span(group), f"{mark}{template}{mark}")
                if edits and lines_fit(easyconfig.source, edits):
                    fix = Fix.unsafe(advice, partial(_with_default, easyconfig, edits, match[group]))
        message = f"`{match[0]}` ignores the site's `--cuda-compute-capabilities`. {advice}"
        yield Finding(command.locate(*match.span()), message, fix=fix)


def _form_needed(match: re.Match[str]) -> str | None:
    """That of the list as it is written, unless what reads it is known to take another."""
    forms, listed = forms_read_by("-gpu" if match["nvhpc"] else match["reader"] or ""), match["list"]
    written = listed and (separator_of(listed) or ";").join(["8.0", "9.0"] if "." in listed else ["80", "90"])
    return forms[0] if forms and written not in forms else written


def _without_template(command: Command, match: re.Match[str]) -> str:
    if reader_before(command.text, match.start()) in (*FACTS["options_for_one_architecture"], "code"):
        return f"Write the flags for each, as in `{FLAGS_BY_LOOP}`"
    return "Use the template that gives the list in the form needed here, such as `%(cuda_sm_space_sep)s` in quotes"


def _with_default(easyconfig: Easyconfig, edits: list[Edit], listed: str) -> list[Edit]:
    if easyconfig.get(_PARAMETER) is not None:
        return edits
    numbers = [easyconfig.source.quote(".".join(one)) for one in re.findall(r"(\d\d??)\.?(\d[af]?)\b", listed)]
    return [*edits, *easyconfig.add_setting(_PARAMETER, f"[{', '.join(numbers)}]")]


@hardcoded_cuda_architectures.also(Severity.WARNING, mentions=[_PARAMETER])
def _one_gpu(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    setting = easyconfig.settings.get(_PARAMETER)
    # A template needs some default, and one that was a literal can give no better.
    if setting is None or "(cuda_" in easyconfig.source.text or len(setting.value.items) > 1:
        return
    only = (setting.value.items or [setting.value])[0].text
    if only in FACTS["capabilities"] and may_have_cuda(easyconfig, repository):
        is_compiler = easyconfig.easyblock and easyconfig.easyblock.is_a(*FACTS["easyblocks_that_take_one_capability"])
        yield Finding(
            setting,
            f"A site that names no GPUs gets a build for `{only}` alone. Leave the choice to "
            f"`--cuda-compute-capabilities`{'' if is_compiler else ', or list all that the software supports'}",
            fix=Fix.unsafe(f"Remove `{_PARAMETER}`", setting.remove) if is_compiler and setting.can_remove else None,
            yields_to="invalid-compute-capability",
        )
