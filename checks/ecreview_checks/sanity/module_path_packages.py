"""module-path, for a bundle whose module does not tell R or Ruby where the packages are."""

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, module_paths, table

from .module_path import module_path

_VARIABLES = table("easyblocks")["library_path_by_package"]


@module_path.also(Severity.WARNING, site=True, mentions=list(_VARIABLES))
def _unreachable_packages(easyconfig: Easyconfig) -> Iterator[Finding]:
    written = easyconfig.get("exts_defaultclass")
    if easyconfig.easyblock_name != "Bundle" or written is None or written.text not in _VARIABLES:
        return
    if not (easyconfig.is_complete and easyconfig.extensions) or easyconfig.components:
        return
    variable, present = _VARIABLES[written.text], easyconfig.get("modextrapaths")
    if "exts_subdir" in easyconfig.source.text or (present and not present.is_known):
        return
    paths = [one for one in module_paths(easyconfig) if one.key == variable]
    if len(paths) == 1 and paths[0].path in {one.name for one in easyconfig.extensions}:
        message = f"`{variable}` takes the folder that holds the packages, not that of `{paths[0].path}`. Write `''`"
        yield Finding(paths[0].value, message, fix=Fix.unsafe("Write `''`", paths[0].value.replace_with_string("")))
    # It may be set in another way, or under a name that is reported for itself.
    elif variable.removesuffix("_SITE") not in easyconfig.source.text:
        item = f"{easyconfig.source.quote(variable)}: {easyconfig.source.quote('')}"
        fix = Fix.unsafe(
            f"Add `{variable}`",
            lambda: present.insert(item) if present else easyconfig.add_setting("modextrapaths", f"{{{item}}}"),
        )
        fault = f"`Bundle` does not set `${variable}`, so the packages are not found when the module is loaded"
        yield Finding(written, f"{fault}. Add `'{variable}': ''` to `modextrapaths`", fix=fix)
