from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Repository, Severity, rule, table, version_key

from ._tools import easyblocks_for
from ._wording import other_easyblock

# These wrap or gather what is installed elsewhere, under the same name.
_WRAPPERS = table("parameter_customs")["wrapping_easyblocks"]


@rule(Severity.ERROR, site=True, when_touched=True)
def wrong_easyblock(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Another easyblock is made for this.

    Upstream's CI asks for `PythonBundle` in place of a `Bundle` of Python packages, and for the Cargo variants once
    Rust is a dependency: those fetch the crates beforehand, so that the build is reproducible and works offline.
    EasyBuild itself refuses an extension's easyblock that cannot install extensions, and `Bundle` for a component.

    The build also fails if a package's easyblock has only `exts_list` to install, if an easyblock must unpack a source
    that is no archive, or if the name of an extension picks an easyblock that cannot install it.

    As a warning: a Cargo variant with neither crates nor Rust; `Binary` for an archive that nothing unpacks; and the
    easyblock that builds a tool, such as `EB_CMake`, for software that is built with it.

    As a hint: another program's easyblock, or a generic one although the software has its own and its neighbouring
    versions use that.

    The fix is unsafe, and there is none if the file's parameters do not fit that easyblock.

    Bad:
        easyblock = 'Bundle'
        exts_defaultclass = 'PythonPackage'
    Good:
        easyblock = 'PythonBundle'
    """
    written = easyconfig.get("easyblock")
    if written and written.text == "Bundle" and easyconfig.text("exts_defaultclass") == "PythonPackage":
        yield other_easyblock(written, "PythonBundle", "This is a bundle of Python packages", site=False)
    if written and written.text in ("PythonBundle", "PythonPackage") and (rust := _rust_in(easyconfig)):
        finding = other_easyblock(
            written, f"Cargo{written.text}", f"With `{rust.name}`, the build needs its `crates`", site=False
        )
        if not easyconfig.get("crates"):
            finding.message += f", or drop `{rust.name}` if nothing here is written in Rust"
        yield finding
    for setting in easyconfig.find("easyblock"):
        section, easyblock = setting.section, setting.section.easyblock
        if easyblock and section.kind == "extension" and not easyblock.is_a("Extension"):
            message = f"`{easyblock.name}` cannot install an extension. Make `{section.name}` a component"
            yield Finding(setting.value, message)
        elif easyblock and section.kind == "component" and easyblock.name == "Bundle":
            message = "`Bundle` cannot install a component. List its parts as components of this file"
            yield Finding(setting.value, message)


@wrong_easyblock.also(Severity.WARNING, mentions=["Cargo"])
def _without_crates(easyconfig: Easyconfig) -> Iterator[Finding]:
    written = easyconfig.get("easyblock")
    if written is None or written.text not in ("CargoPythonBundle", "CargoPythonPackage"):
        return
    if not (easyconfig.plain("crates") or _rust_in(easyconfig)) and easyconfig.knows_all_dependencies:
        yield other_easyblock(written, written.text.removeprefix("Cargo"), "This file has neither `crates` nor Rust")


def _rust_in(easyconfig: Easyconfig) -> Dependency | None:
    dependencies = easyconfig.all_dependencies
    return next((one for one in dependencies if one.name == "Rust" or "-Rust-" in (one.versionsuffix or "")), None)


@wrong_easyblock.also(Severity.HINT, notable=True)
def _software_has_its_own(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    setting, easyblock, name = easyconfig.settings.get("easyblock"), easyconfig.easyblock, easyconfig.name
    if setting is None or easyblock is None or name is None:
        return
    own = easyconfig.knowledge.easyblock(easyconfig.knowledge.easyblock_name_for(name))
    if own is None or easyblock.is_a(own.name, *_WRAPPERS):
        return
    # An easyblock can fall behind its software, or come after it: go by the versions up to this one.
    version = version_key(easyconfig.version or "")
    keys = [(version_key(one.version), one.easyblock_name == own.name) for one in repository.siblings(easyconfig)]
    latest = max((key for key, is_user in keys if is_user and key <= version), default=None)
    if latest is not None and all(is_user for key, is_user in keys if key > latest or key == version):
        message = f"{name} has an easyblock of its own, `{own.name}`. Remove this line to use it"
        lost = easyconfig.settings.keys() & easyblock.options.keys() - own.options.keys()
        fits = not lost and all(map(easyconfig.get, own.mandatory_options))
        yield Finding(setting.value, message, fix=Fix.unsafe(f"Use `{own.name}`", setting.remove) if fits else None)


@wrong_easyblock.also(Severity.WARNING, notable=True, mentions=["EB_"])
def _of_other_software(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    written, easyblock = easyconfig.get("easyblock"), easyconfig.easyblock
    if written is None or easyblock is None or easyblock.is_generic or not easyconfig.name:
        return
    software = easyblock.name.removeprefix("EB_")
    stem, name = software.partition("_")[0].lower(), easyconfig.name.lower()
    if (
        stem in name
        or name in stem
        or any(one.easyblock_name == easyblock.name for one in repository.siblings(easyconfig))
    ):
        return
    fault = f"`{easyblock.name}` installs {software} itself"
    if len(generic := easyblocks_for(software, easyconfig, "top", repository)) == 1:
        yield other_easyblock(written, generic[0], fault)
    elif repository.file_names_of(software):
        message = f"{fault}. Unless {easyconfig.name} is a variant of that, name a generic easyblock"
        yield Finding(written, message, severity=Severity.HINT)
