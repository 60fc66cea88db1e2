from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.api import (
    Component,
    Easyconfig,
    Entry,
    Extension,
    Finding,
    Fix,
    Repository,
    Severity,
    Value,
    rule,
    version_key,
)

# These wrap or gather what is installed elsewhere, under the same name.
_WRAPPERS = ("Bundle", "ModuleRC", "Toolchain")


@rule(Severity.ERROR, site=True, when_touched=True)
def wrong_easyblock(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Another easyblock is made for this.

    Upstream's CI asks for `PythonBundle` in place of a `Bundle` of Python packages, and for the Cargo variants once
    Rust is a dependency: those fetch the crates beforehand, so that the build is reproducible and works offline.
    EasyBuild itself refuses an extension's easyblock that cannot install extensions, and `Bundle` for a component.

    As a hint: a generic easyblock, although the software has its own and its neighbouring versions use that.
    The fix is unsafe.

    Bad:
        easyblock = 'Bundle'
        exts_defaultclass = 'PythonPackage'
    Good:
        easyblock = 'PythonBundle'
    """
    written = easyconfig.get("easyblock")
    name = written and written.text
    if written and name == "Bundle" and easyconfig.text("exts_defaultclass") == "PythonPackage":
        yield _better(easyconfig, written, "PythonBundle", "This is a bundle of Python packages")
    if written and name in ("PythonBundle", "PythonPackage"):
        for dependency in easyconfig.all_dependencies:
            if dependency.name == "Rust" or "-Rust-" in (dependency.versionsuffix or ""):
                yield _better(
                    easyconfig, written, f"Cargo{name}", f"With `{dependency.name}`, the build needs its `crates`"
                )
                break
    for setting in easyconfig.find("easyblock"):
        section = setting.section
        easyblock = section.easyblock if section is not easyconfig else None
        if isinstance(section, Extension) and easyblock and not easyblock.is_a("Extension"):
            yield Finding(
                setting.value, f"`{easyblock.name}` cannot install an extension. Make `{section.name}` a component"
            )
        elif isinstance(section, Component) and easyblock and easyblock.name == "Bundle":
            yield Finding(
                setting.value, "`Bundle` cannot install a component. List its parts as components of this file"
            )


@wrong_easyblock.also(Severity.HINT)
def _software_has_its_own(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    written, easyblock, name = easyconfig.get("easyblock"), easyconfig.easyblock, easyconfig.name
    if written is None or easyblock is None or name is None or easyblock.is_a(*_WRAPPERS):
        return
    own = easyconfig.knowledge.easyblock(easyconfig.knowledge.easyblock_name_for(name))
    if own is None or easyblock.is_a(own.name):
        return
    others = [one for one in repository.named(name) if one.file_name != easyconfig.source.name]
    if not _is_customary(others, easyconfig, own.name):
        return
    message = f"{name} has an easyblock of its own, `{own.name}`. Remove this line to use it"
    yield Finding(written, message, fix=Fix.unsafe(f"Use `{own.name}`", easyconfig.settings["easyblock"].remove))


def _is_customary(others: Sequence[Entry], easyconfig: Easyconfig, own: str) -> bool:
    """An easyblock can fall behind its software, or come after it: go by the versions up to this one."""
    version = version_key(easyconfig.version or "")
    keys = [(version_key(one.version), one.easyblock_name == own) for one in others]
    latest = max((key for key, is_user in keys if is_user and key <= version), default=None)
    return latest is not None and all(is_user for key, is_user in keys if key > latest or key == version)


def _better(easyconfig: Easyconfig, written: Value, name: str, reason: str) -> Finding:
    fix = Fix.unsafe(f"Write `{name}`", written.replace(easyconfig.source.quote(name)))
    return Finding(written, f"{reason}. Use `{name}` in place of `{written.text}`", fix=fix, site=False)
