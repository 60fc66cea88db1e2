"""Telling the author how to come by a checksum, and where it goes."""

from __future__ import annotations

from ecreview.api import Component, Download, Easyconfig, Pairing, SharedDigest, Span

_A_FEW_LINES = 20


def how_to_get(download: Download, pronoun: str = "it") -> str:
    """`eb --inject-checksums` knows no components, and stops at any existing checksum unless it is forced."""
    if isinstance(download.section, Component):
        return f"Get {pronoun} with `eb --fetch` and `sha256sum`"
    force = " --force" * any(one.value.plain for one in download.section.easyconfig.find("checksums"))
    return f"Get {pronoun} with `eb --inject-checksums{force}`"


def reaching(easyconfig: Easyconfig, start: Span, last: Span | None) -> Span:
    """From a place on to another that has to change with it, if that is a few lines further down."""
    if last is None or last.end <= start.end:
        return start
    is_near = easyconfig.source.line_of(last.end) - easyconfig.source.line_of(start.start) <= _A_FEW_LINES
    return Span(start.start, last.end) if is_near else start


def correction(file: Pairing | SharedDigest, pronoun: str = "the right one") -> tuple[str, str | None]:
    """Advice on getting the right checksum, and that checksum if the repository has it."""
    if isinstance(file, Pairing) and file.sha256:
        return f"Write `{file.sha256}`", file.sha256
    if (known := file.known) and known.sha256:
        return f"Write `{known.sha256}`, as in {known.entry.file_name}", known.sha256
    return how_to_get(file.download, pronoun), None
