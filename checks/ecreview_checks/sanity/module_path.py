import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Repository,
    Setting,
    Severity,
    Value,
    module_paths,
    rule,
    table,
)

_TABLE = table("module_paths")
_SITE_PACKAGES = r"lib/python(\d\.\d+|%\(pyshortver\)s)/site-packages"


@rule(Severity.ERROR, when_touched=True, mentions=["modextra", "env_mod_extra"])
def module_path(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The module sets the wrong search path, or one that it gets anyway.

    Upstream's CI rejects three, since each overrides a choice that is the site's or the user's:

    - `PYTHONPATH` for the standard `site-packages`: EasyBuild adds that itself, or uses `EBPYTHONPREFIXES`.
    - `CPATH`: `MODULE_LOAD_ENV_HEADERS` stands for whichever variables the site uses for headers.
    - `R_LIBS`: it would come before the user's own library. Use `R_LIBS_SITE`.

    It is a warning to repeat what EasyBuild or the easyblock adds, such as `bin` for `PATH`. So it is if a sanity
    command runs a program whose folder is not put on `PATH`, and a hint if that is the main program of an archive.
    A `Bundle` of R or Ruby packages must put its top folder on `R_LIBS_SITE` or `GEM_PATH`, which is a warning too.

    The fixes can change the module file, so they are unsafe.

    Bad:
        modextrapaths = {'CPATH': 'include/demo', 'PATH': 'bin'}
    Good:
        modextrapaths = {MODULE_LOAD_ENV_HEADERS: 'include/demo'}
    """
    for setting in filter(None, map(easyconfig.settings.get, ("modextrapaths", "modextravars"))):
        for key, value in setting.value.entries:
            if key.text == "R_LIBS":
                message = "`R_LIBS` takes precedence over the user's own R library. Write `'R_LIBS_SITE'`"
                yield _renaming(setting, key, easyconfig.source.quote("R_LIBS_SITE"), "R_LIBS_SITE", message)
            elif key.text == "CPATH" and setting.name == "modextrapaths":
                message = "`CPATH` ignores the site's choice of header variables. Write `MODULE_LOAD_ENV_HEADERS`"
                if "MODULE_LOAD_ENV_HEADERS" in repository.unlisted_constants(easyconfig.source.path):
                    yield Finding(key, f"{message}, once that is among the `builtins` of setup.cfg")
                else:
                    yield _renaming(setting, key, "MODULE_LOAD_ENV_HEADERS", "CPP_HEADERS", message)
            elif setting.name == "modextrapaths":
                yield from _redundant(easyconfig, setting, key.text or "", value)


def _renaming(setting: Setting, key: Value, code: str, text: str, message: str) -> Finding:
    edits = key.replace(code) if setting.value.get(text) is None else []
    return Finding(key, message, fix=Fix.unsafe(f"Write `{code}`", edits))


def _redundant(easyconfig: Easyconfig, setting: Setting, variable: str, value: Value) -> Iterator[Finding]:
    # With other options than `paths`, the entry changes how EasyBuild adds the folder.
    listed = value.get("paths") or value if len(value.entries) == 1 else value
    paths = [listed] if listed.type is str else listed.items
    own = [one for one in module_paths(easyconfig) if one.key == variable and one.value in paths]
    redundant = [one.value for one in own if _is_automatic(easyconfig, variable, one.path)]
    if not redundant:
        return

    def removal() -> list[Edit]:
        if len(redundant) == len(paths):
            return setting.remove_member(value)
        return redundant[0].remove() if len(redundant) == 1 else listed.remove_items(redundant)

    is_rejected = any(re.fullmatch(_SITE_PACKAGES, easyconfig.resolved(one) or "") for one in redundant)
    shown = "the header paths" if variable == "CPP_HEADERS" else f"`{variable}`"
    message = f"EasyBuild adds `'{redundant[0].text}'` to {shown} by itself. Drop it"
    severity = None if is_rejected else Severity.WARNING
    yield Finding(redundant[0], message, fix=Fix.unsafe("Drop the path", removal), severity=severity)


def _is_automatic(easyconfig: Easyconfig, variable: str, path: str) -> bool:
    if variable == "PYTHONPATH":
        return bool(re.fullmatch(_SITE_PACKAGES, path))
    easyblock = easyconfig.easyblock
    if easyblock is None or not easyblock.is_generic:
        return False
    if variable == "R_LIBS_SITE":
        return easyblock.is_a("RPackage") and path == (easyconfig.text("exts_subdir") or "")
    if variable == "PERL5LIB":
        library = easyconfig.fill("lib/perl5/site_perl/%(perlver)s")
        is_for_modules = easyblock.is_a("PerlModule") and re.fullmatch(rf"|{re.escape(library)}/[^/]*-linux[^/]*", path)
        return bool(is_for_modules) or (path == library and easyblock.is_a("PerlModule", "PerlBundle"))
    if variable == "GEM_PATH":
        return easyblock.is_a("RubyGem") and path == ""
    if variable == "PATH" and path == "":
        return easyblock.is_a("Binary") and easyconfig.get("prepend_to_path") is None
    is_kept = variable == "PATH" and easyblock.is_a("PythonPackage")
    is_changed = easyblock.is_a(*_TABLE["easyblocks_with_own_paths"]) and not is_kept
    return path in _TABLE["automatic"].get(variable, ()) and not is_changed
