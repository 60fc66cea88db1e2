from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, Span, Toolchain, rule

from ._adding import build_dependency

_SOURCES = ("toolchainopts", "github_account", "source_urls", "sources", "patches", "checksums")
_MOST_LINES = 12


@rule(Severity.ERROR, when_touched=True, mentions=["GCCcore"])
def missing_binutils(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A GCCcore easyconfig does not list binutils.

    GCCcore is only the compiler. Without binutils the build uses the host's assembler and linker, which may be too old
    for the code that GCC emits. Upstream's CI asks for it even in pure Python packages. Exempt are bundles with nothing
    of their own to install, and the easyblocks that only unpack: `Binary`, `Tarball`, `JAR` and the others that
    upstream's tests list.

    The unsafe fix adds the version that GCC of the same version uses.

    Bad:
        toolchain = {'name': 'GCCcore', 'version': '13.3.0'}
        sources = [SOURCE_TAR_GZ]
    Good:
        toolchain = {'name': 'GCCcore', 'version': '13.3.0'}
        sources = [SOURCE_TAR_GZ]
        builddependencies = [('binutils', '2.42')]
    """
    toolchain = easyconfig.toolchain
    if toolchain is None or toolchain.name != "GCCcore" or easyconfig.dependency("binutils", "GCC"):
        return
    if not easyconfig.knows_all_dependencies or not _builds_something(easyconfig, toolchain, repository):
        return
    if any(one.is_external and (one.name or "").startswith("binutils") for one in easyconfig.all_dependencies):
        return
    code, fix = build_dependency(easyconfig, toolchain, "binutils", repository, index=0)
    listing = easyconfig.settings.get("builddependencies")
    place = listing.span if listing else _toolchain_and_sources(easyconfig)
    yield Finding(place, f"GCCcore has no assembler or linker. Add `{code}` to `builddependencies`", fix=fix)


def _toolchain_and_sources(easyconfig: Easyconfig) -> Span:
    """From the cause down to where `builddependencies` goes, if that is near."""
    span, line_of = easyconfig.settings["toolchain"].span, easyconfig.source.line_of
    end = max([span.end, *(one.span.end for name in _SOURCES if (one := easyconfig.settings.get(name)))])
    is_near = line_of(end) - line_of(span.start) <= _MOST_LINES
    return Span(span.start, easyconfig.source.whole_lines(Span(span.start, end)).end) if is_near else span


def _builds_something(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> bool:
    if easyconfig.easyblock is None or repository.exempts("software_without_binutils", easyconfig.name):
        return False
    if repository.exempts("easyblocks_without_binutils", easyconfig.text("easyblock")):
        return False
    if toolchain.version == "system" and repository.exempts("bootstrap_of_system_gcc", easyconfig.name):
        return False
    return bool(easyconfig.sources) or any(map(easyconfig.items, ("exts_list", "components", "crates")))
