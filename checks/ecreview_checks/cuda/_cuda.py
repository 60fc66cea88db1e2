"""Whether a build has CUDA, and where it lists GPU architectures."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.api import Easyconfig, Repository, Span, Value

TOOLKITS = ("CUDA", "CUDAcore")
SUFFIX = "-CUDA-%(cudaver)s"
CUDA_IN_SUFFIX = re.compile(r"-CUDA-?(\d+(?:\.\d+)*)", re.IGNORECASE)
_BRINGS_CUDA = re.compile(r"cuda|nvhpc|nvidia|nvompi|nvofbf|^PGI|^(gompi|goolf|golf|iimpi|iompi|iomkl|gimpi)c$", re.I)

_ARCHITECTURES = (
    r"""\b(?P<variable>\w*CUDA_?(?:ARCH|COMPUTE_CAP)\w*(?::STRING)?)=(?P<quote>\\?["']|)"""
    r"(?P<list>\d\d?\.?\d[af]?(?:\+PTX|-real|-virtual)?(?:[;, ]\d\d?\.?\d[af]?(?:\+PTX|-real|-virtual)?)*)(?P=quote)"
    r"(?![\w.])|\b(?:sm|compute)_\d{2,3}[af]?\b"
)


def toolchain_has_cuda(easyconfig: Easyconfig) -> bool:
    return easyconfig.toolchain is not None and any(_BRINGS_CUDA.search(part) for part in easyconfig.toolchain)


def may_have_cuda(easyconfig: Easyconfig, repository: Repository) -> bool:
    """False only where it is certain that nothing brings CUDA."""
    toolchain = easyconfig.toolchain
    if toolchain is None or repository.hierarchy(toolchain) is None or not easyconfig.knows_all_dependencies:
        return True
    words = [easyconfig.name, easyconfig.versionsuffix]
    words += [word for one in easyconfig.all_dependencies for word in (one.name, one.versionsuffix)]
    if toolchain_has_cuda(easyconfig) or any(word is None or _BRINGS_CUDA.search(word) for word in words):
        return True
    return any(entry.name in TOOLKITS for entry in repository.closure(easyconfig))


class ArchitectureList(NamedTuple):
    """`TORCH_CUDA_ARCH_LIST="8.0 9.0"` or `sm_80`."""

    piece: Value
    match: re.Match[str]
    span: Span
    is_editable: bool
    """It is written just like this, in a string that `%` is not applied to."""


def architecture_lists(easyconfig: Easyconfig) -> Iterator[ArchitectureList]:
    """The first in each piece of a command."""
    text = easyconfig.source.text
    if not ("sm_" in text or "compute_" in text or ("CUDA" in text and ("ARCH" in text or "COMPUTE_CAP" in text))):
        return
    for command in easyconfig.commands:
        # A `sed` takes such lists out of the sources, and a sanity check looks for them.
        if command.setting.name == "sanity_check_commands" or re.search(r"\bsed\b", command.text):
            continue
        for piece in command.value.pieces():
            if match := re.search(_ARCHITECTURES, piece.text or ""):
                is_editable = piece.origin.is_literal and bool(piece.find(match[0]))
                yield ArchitectureList(piece, match, piece.locate(match[0]), is_editable)
