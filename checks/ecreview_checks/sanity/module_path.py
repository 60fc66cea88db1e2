from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import Easyconfig, Edit, Finding, Fix, Setting, Severity, Value, rule

# From `ModuleLoadEnvironment` in easybuild-framework 5.4.1. `CPP_HEADERS` is the value of MODULE_LOAD_ENV_HEADERS.
_AUTOMATIC = {
    "ACLOCAL_PATH": ("share/aclocal",),
    "CMAKE_PREFIX_PATH": ("",),
    "CPP_HEADERS": ("include",),
    "GI_TYPELIB_PATH": ("lib/girepository-1.0", "lib64/girepository-1.0"),
    "LD_LIBRARY_PATH": ("lib", "lib64"),
    "LIBRARY_PATH": ("lib", "lib64"),
    "MANPATH": ("man", "share/man"),
    "PATH": ("bin", "sbin"),
    "PKG_CONFIG_PATH": ("lib/pkgconfig", "lib64/pkgconfig", "share/pkgconfig"),
    "XDG_DATA_DIRS": ("share",),
}
# Generic easyblocks that take some of those away again.
_WITH_OWN_PATHS = ("BuildEnv", "Conda", "IntelBase", "NvidiaBase", "PythonPackage", "SystemCompiler", "SystemMPI")
_SITE_PACKAGES = r"lib/python(\d\.\d+|%\(pyshortver\)s)/site-packages"


@rule(Severity.ERROR, when_touched=True)
def module_path(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The module sets the wrong search path, or one that it gets anyway.

    Upstream's CI rejects three, since each overrides a choice that is the site's or the user's:

    - `PYTHONPATH` for the standard `site-packages`: EasyBuild adds that itself, or uses `EBPYTHONPREFIXES`.
    - `CPATH`: `MODULE_LOAD_ENV_HEADERS` stands for whichever variables the site uses for headers.
    - `R_LIBS`: it would come before the user's own library. Use `R_LIBS_SITE`.

    It is a warning to repeat what EasyBuild or the easyblock adds, such as `bin` for `PATH`. It is a hint if a program
    at the top of an unpacked archive is checked for, but that folder is not put on `PATH`.

    The fixes can change the module file, so they are unsafe.

    Bad:
        modextrapaths = {'CPATH': 'include/demo', 'PATH': 'bin'}
    Good:
        modextrapaths = {MODULE_LOAD_ENV_HEADERS: 'include/demo'}
    """
    for name in ("modextrapaths", "modextravars"):
        setting = easyconfig.settings.get(name)
        for key, value in setting.value.entries if setting else ():
            assert setting is not None
            if key.text == "R_LIBS":
                message = "`R_LIBS` takes precedence over the user's own R library. Write `'R_LIBS_SITE'`"
                yield _renaming(setting, key, easyconfig.source.quote("R_LIBS_SITE"), "R_LIBS_SITE", message)
            elif key.text == "CPATH" and name == "modextrapaths":
                message = "`CPATH` ignores the site's choice of header variables. Write `MODULE_LOAD_ENV_HEADERS`"
                yield _renaming(setting, key, "MODULE_LOAD_ENV_HEADERS", "CPP_HEADERS", message)
            elif name == "modextrapaths":
                yield from _redundant(setting, key, value)


@module_path.also(Severity.HINT)
def _unreachable_program(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock, paths = easyconfig.easyblock, easyconfig.get("sanity_check_paths")
    if easyblock is None or easyblock.name not in ("Tarball", "MakeCp", "CmdCp", "CMakeMakeCp") or paths is None:
        return
    if re.search(r"PATH\b|modalias|footer|bin/", easyconfig.source.text):
        return
    files, name = paths.get("files"), (easyconfig.name or "").lower()
    for value, text in files.strings() if files else ():
        if name and easyconfig.fill(text).lower() in (name, f"{name}.sh", f"{name}.py", f"{name}.pl"):
            yield Finding(
                value,
                f"`{easyconfig.fill(text)}` lies outside `bin`, so loading the module does not make it a command. "
                "Add `modextrapaths = {'PATH': ''}`",
            )
            return


def _renaming(setting: Setting, key: Value, code: str, text: str, message: str) -> Finding:
    edits = key.replace(code) if setting.value.get(text) is None else []
    return Finding(key, message, fix=Fix.unsafe(f"Write `{code}`", edits))


def _redundant(setting: Setting, key: Value, value: Value) -> Iterator[Finding]:
    easyconfig = setting.section.easyconfig
    paths = [value] if value.type is str else value.items
    variable = key.text or ""
    redundant = [one for one in paths if one.text is not None and _is_automatic(easyconfig, variable, one.text)]
    if not redundant:
        return
    is_rejected = variable == "PYTHONPATH" and any(
        re.fullmatch(_SITE_PACKAGES, easyconfig.resolved(one) or "") for one in redundant
    )
    first = redundant[0]
    shown = "the header paths" if variable == "CPP_HEADERS" else f"`{variable}`"
    yield Finding(
        first,
        f"EasyBuild adds `'{first.text}'` to {shown} by itself. Drop it",
        fix=Fix.unsafe("Drop the path", lambda: _removal(setting, value, paths, redundant)),
        severity=None if is_rejected else Severity.WARNING,
    )


def _is_automatic(easyconfig: Easyconfig, variable: str, written: str) -> bool:
    path = easyconfig.fill(written).rstrip("/")
    if variable == "PYTHONPATH":
        return bool(re.fullmatch(_SITE_PACKAGES, path))
    easyblock = easyconfig.easyblock
    if easyblock is None or not easyblock.is_generic:
        return False
    if variable == "R_LIBS_SITE":
        return easyblock.is_a("RPackage") and path == (easyconfig.text("exts_subdir") or "")
    if variable == "PERL5LIB":
        is_site_library = path == easyconfig.fill("lib/perl5/site_perl/%(perlver)s")
        return is_site_library and easyblock.is_a("PerlModule", "PerlBundle")
    if variable == "PATH" and path == "":
        return easyblock.is_a("Binary") and easyconfig.get("prepend_to_path") is None
    is_changed = easyblock.is_a(*_WITH_OWN_PATHS) and not (variable == "PATH" and easyblock.is_a("PythonPackage"))
    return path in _AUTOMATIC.get(variable, ()) and not is_changed


def _removal(setting: Setting, value: Value, paths: Sequence[Value], redundant: list[Value]) -> list[Edit]:
    if len(redundant) == len(paths):
        return setting.remove() if len(setting.value.entries) == 1 else value.remove()
    if len(redundant) == 1:
        return redundant[0].remove()
    is_plain = value.is_literal and "\n" not in value.code
    return value.replace(f"[{', '.join(one.code for one in paths if one not in redundant)}]") if is_plain else []
