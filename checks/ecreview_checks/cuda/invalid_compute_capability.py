from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Setting, Severity, Value, rule
from ecreview_checks.cuda._capabilities import capability_fault, narrow_capability, respelled
from ecreview_checks.cuda._cuda import FACTS, TOOLKITS

_PARAMETER = "cuda_compute_capabilities"


@rule(Severity.ERROR, site=True, mentions=[_PARAMETER])
def invalid_compute_capability(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A compute capability is malformed, or the CUDA of this build does not know it.

    EasyBuild validates only its command-line option. In an easyconfig, the string `'8.0'` reaches the compiler as
    `8 . 0` and `['sm_80']` as `sm_sm_80`, and `nvcc` refuses an architecture that is too new or too old for it. A CUDA
    newer than ecreview's table gives no finding.

    As a hint: a capability that only embedded systems have, or an `a` variant without its plain form, in a list that
    is otherwise for GPUs in general.

    The fixes respell or remove the capability. They are unsafe, since they change what is built.

    In an easystack, `cuda-compute-capabilities` is checked against the CUDA version in the entry's name.

    Bad:
        dependencies = [('CUDA', '12.6.0', '', SYSTEM)]
        cuda_compute_capabilities = ['3.5', 'sm_80']
    Good:
        dependencies = [('CUDA', '12.6.0', '', SYSTEM)]
        cuda_compute_capabilities = ['7.0', '8.0']
    """
    for setting in easyconfig.find(_PARAMETER):
        value = setting.value
        if value.text and not _takes_a_string(setting):
            yield _not_a_list(setting, value.text)
        for item in value.items:
            yield from _check_item(easyconfig, item, is_alone=len(value.items) == 1)


@invalid_compute_capability.also(Severity.HINT, notable=True, mentions=[_PARAMETER])
def narrow_capabilities(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find(_PARAMETER):
        texts = list({item.text for item in setting.value.items if item.text})
        for item in setting.value.items:
            is_valid = item.text and capability_fault(item.text, _cuda_version(easyconfig)) is None
            if item.text and is_valid and (message := narrow_capability(item.text, texts)):
                yield Finding(item, message)


def _cuda_version(easyconfig: Easyconfig) -> str | None:
    cuda = easyconfig.dependency(*TOOLKITS)
    return None if cuda is None else cuda.version


def _takes_a_string(setting: Setting) -> bool:
    """NVIDIA's compilers take their default capability so, and a site's own easyblock may."""
    easyblock = setting.section.easyblock
    return easyblock is None or easyblock.is_a(*FACTS["easyblocks_that_take_one_capability"])


def _not_a_list(setting: Setting, text: str) -> Finding:
    source = setting.section.easyconfig.source
    meant = [respelled(one) or one for one in re.findall(r"[^\s,;]+", text)]
    code = f"[{', '.join(map(source.quote, meant))}]"
    message = f"`{setting.spelling}` is the string `{text}`, which EasyBuild takes apart by character. Write `{code}`"
    edits = setting.value.replace(code) if setting.value.is_literal else []
    return Finding(setting.value, message, fix=Fix.unsafe("Write a list", edits))


def _check_item(easyconfig: Easyconfig, item: Value, *, is_alone: bool) -> Iterator[Finding]:
    quote = easyconfig.source.quote
    if item.type in (int, float):
        code = quote(respelled(str(item.plain)) or str(item.plain))
        message = f"The compute capability `{item.plain}` is a number, and EasyBuild needs a string. Write `{code}`"
        yield Finding(item, message, fix=Fix.unsafe(f"Write `{code}`", item.replace(code) if item.is_literal else []))
        return
    if item.text is None or "%(" in item.text or not (fault := capability_fault(item.text, _cuda_version(easyconfig))):
        return
    fix = None
    if item.is_literal and fault.replacement is not None:
        fix = Fix.unsafe(f"Write `{fault.replacement}`", item.replace(quote(fault.replacement)))
    elif item.is_literal and not is_alone and respelled(item.text) == item.text:
        fix = Fix.unsafe(f"Remove `{item.text}`", item.remove())
    yield Finding(item, fault.message, fix=fix)
