from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ecreview.api import Easyconfig, Finding, Fix, Repository, Severity, Toolchain, rule

from ._shared import add_build_dependency, as_tuple, toolchain_modules

# These three are from template_easyconfig_test in upstream's test/easyconfigs/easyconfigs.py.
_EASYBLOCKS_THAT_BUILD_NOTHING = ("BinariesTarball", "Binary", "EB_VSCode", "JAR", "PackedBinary", "Tarball")
_SOFTWARE_THAT_BUILDS_NOTHING = ("ANIcalculator", "Eigen")
_BOOTSTRAP_OF_SYSTEM_GCC = ("binutils", "Bison", "flex", "help2man", "M4", "zlib")


@rule(Severity.ERROR, when_touched=True)
def missing_binutils(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A GCCcore easyconfig does not list binutils.

    GCCcore is only the compiler. Without binutils the build uses the host's assembler and linker, which may be too old
    for the code that GCC emits. Upstream's CI asks for it even in pure Python packages. Exempt are bundles with nothing
    of their own to install, and the easyblocks that only unpack: `Binary`, `Tarball`, `JAR` and the like.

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
    if not easyconfig.knows_all_dependencies or not _builds_something(easyconfig, toolchain):
        return
    if any(one.is_external and (one.name or "").startswith("binutils") for one in easyconfig.all_dependencies):
        return
    choices = repository.available("binutils", toolchain)
    in_gcc = toolchain_modules(Toolchain("GCC", toolchain.version), repository)
    choices = [entry for entry in choices if entry in in_gcc] or choices
    code = as_tuple(easyconfig, choices[-1]) if choices else None
    listing = easyconfig.settings.get("builddependencies")
    yield Finding(
        listing.name_span if listing else easyconfig.settings["toolchain"],
        f"GCCcore has no assembler or linker. Add `{code or 'binutils'}` to `builddependencies`",
        fix=Fix.unsafe("Add binutils", partial(add_build_dependency, easyconfig, code, 0)) if code else None,
    )


def _builds_something(easyconfig: Easyconfig, toolchain: Toolchain) -> bool:
    if easyconfig.easyblock is None or easyconfig.name in _SOFTWARE_THAT_BUILDS_NOTHING:
        return False
    if easyconfig.text("easyblock") in _EASYBLOCKS_THAT_BUILD_NOTHING:
        return False
    if toolchain.version == "system" and easyconfig.name in _BOOTSTRAP_OF_SYSTEM_GCC:
        return False
    return bool(easyconfig.sources) or any(map(easyconfig.items, ("exts_list", "components", "crates")))
