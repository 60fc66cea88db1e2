from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import (
    CommentedCode,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Severity,
    SourceFile,
    Span,
    commented_code,
    is_helper_name,
    rule,
)

# A remark beside the code mostly says who may want it, unless it has words like these.
_DEAD = (
    r"(?i)\b(?:disabled|no longer|any ?more|not (?:needed|required|used|work)|doesn.t work|unused|obsolete|old"
    r"|removed|broken|for now|todo|fixme)\b"
)
_OFFER = r"(?i)un-?comment|example|\be\.g\b|\byou|optional|\bsite|\bif\b|\bto enable\b|\bby default\b"
# What an item had beside it while it was in use.
_PURPOSE = r"(?i)(?:(?:required|needed) )?(?:for|by) \S+|(?!optional|broken|conflict|deprecated)\S+"
# What only a site can fill in, or what stands for a choice between the system's package and EasyBuild's.
_FOR_SITES = (
    r"(?i)licen[cs]e|^key\b|^group\b|osdependencies|^cuda_compute_capabilities|accept_eula|/path/to|<\w+>|= ['\"]/"
)


@rule(Severity.HINT, notable=True, mentions=["#"])
def commented_out_code(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A comment holds a setting, a dependency or a list item that was switched off.

    It leaves readers guessing whether it is still needed, and it is copied into every later version.

    Examples for sites are fine: licence settings, local paths, `osdependencies`, and any code with a remark beside it,
    unless that remark only says that it is disabled or no longer needed. A list item may stay with any remark
    but the one that it had while in use, such as "required for plotting".

    The fix deletes the comment, so it is unsafe.

    Bad:
        # patches = ['demo-0.9_fix-build.patch']
    Good:
        # Uncomment this to build without a network:
        # configopts = '--offline'
    """
    for code in commented_code(easyconfig.source, partial(_is_setting, easyconfig)):
        if not _is_offered(code) and not any(re.search(_FOR_SITES, line) for line in code.lines):
            yield _finding(easyconfig.source, code)


def _is_offered(code: CommentedCode) -> bool:
    if not code.is_item:
        return bool(code.remark and (not re.search(_DEAD, code.remark) or re.search(_OFFER, code.remark)))
    asides = [aside for line in code.lines if (aside := line.partition(" #")[2])]
    return code.remark != " ".join(asides) or not all(re.fullmatch(_PURPOSE, aside.strip()) for aside in asides)


def _is_setting(easyconfig: Easyconfig, name: str) -> bool:
    knowledge, easyblock = easyconfig.knowledge, easyconfig.easyblock
    names = (knowledge.parameters, knowledge.parameter_aliases, knowledge.removed_parameters, easyconfig.variables)
    return is_helper_name(name) or any(name in known for known in (*names, easyblock.options if easyblock else ()))


def _finding(source: SourceFile, code: CommentedCode) -> Finding:
    start, end = source.whole_lines(code.span)
    # A paragraph of its own goes with one of the blank lines around it.
    if start > 1 and source.text.startswith("\n\n", start - 2) and source.text[end : end + 1] in ("\n", ""):
        start -= 1
    first = code.lines[0].replace("`", "'")
    shown = first if len(first) <= 50 and len(code.lines) == 1 else f"{first[:50].rstrip()} ..."
    message = f"`{shown}` is commented out. Remove it, or say when a site should switch it on"
    return Finding(code, message, fix=Fix.unsafe("Remove the comment", [Edit(Span(start, end))]))
