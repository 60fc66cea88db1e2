"""invalid-compute-capability, for easystacks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easystack, EasystackEntry, Finding, Severity, Span, YamlValue
from ecreview_checks.cuda._capabilities import capability_fault, narrow_capability
from ecreview_checks.cuda.invalid_compute_capability import invalid_compute_capability

_OPTION = "cuda-compute-capabilities"


@invalid_compute_capability.also(Severity.ERROR, site=True, mentions=[_OPTION])
def capabilities_in_easystack(stack: Easystack) -> Iterator[Finding]:
    for entry in stack.entries:
        for capability, span in _capabilities(stack, entry):
            if fault := capability_fault(capability, _cuda_version(entry)):
                yield Finding(span, fault.message)


@invalid_compute_capability.also(Severity.HINT, notable=True, mentions=[_OPTION])
def narrow_capabilities_in_easystack(stack: Easystack) -> Iterator[Finding]:
    for entry in stack.entries:
        listed = dict(_capabilities(stack, entry))
        valid = [one for one in listed if capability_fault(one, _cuda_version(entry)) is None]
        for capability in valid[:100]:
            if message := narrow_capability(capability, valid):
                yield Finding(listed[capability], message)


def _cuda_version(entry: EasystackEntry) -> str | None:
    match = re.search(r"(?:^|-)CUDA(?:core)?-([0-9]+(?:\.[0-9]+)+)", entry.file_name)
    return match[1] if match else None


def _capabilities(stack: Easystack, entry: EasystackEntry) -> Iterator[tuple[str, Span]]:
    for name, value in entry.options:
        if name.text == _OPTION:
            for scalar in [value] if value.items is None else value.items:
                yield from _split(stack, scalar)


def _split(stack: Easystack, scalar: YamlValue) -> Iterator[tuple[str, Span]]:
    text = scalar.text
    # What YAML changes is malformed-easystack's to report.
    if not text or str(scalar.plain) != text:
        return
    start = stack.source.text.find(text, *scalar.span)
    for match in re.finditer(r"[^,]+", text):
        yield match[0], scalar.span if start < 0 else Span(start + match.start(), start + match.end())
