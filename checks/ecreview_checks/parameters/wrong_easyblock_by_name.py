"""The part of wrong-easyblock about extensions and components that get another program's easyblock by their name."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyblock, Easyconfig, Finding, Fix, Section, Severity, downloads_of, table

from .wrong_easyblock import wrong_easyblock

_PACKAGES = table("easyblocks")["bundle_by_package"]


@wrong_easyblock.also(Severity.ERROR, site=True, notable=True, mentions=["exts_list", "extensions", "components"])
def _picked_by_name(easyconfig: Easyconfig) -> Iterator[Finding]:
    knowledge, parent = easyconfig.knowledge, easyconfig.easyblock
    if parent is None:
        return
    for part in (*easyconfig.extensions, *(easyconfig.components if parent.is_a("Bundle") else ())):
        if not part.name or (name := knowledge.easyblock_name_for(part.name)) not in knowledge.easyblock_names:
            continue
        picked, default = part.easyblock, _default_easyblock(part, parent)
        if picked is None or picked.name != name or default is None or part.get("easyblock"):
            continue
        if fault := _fault(part, picked, default):
            quote, options = easyconfig.source.quote, part.options_value
            code = f"{quote('easyblock')}: {quote(default.name)}"
            edits = options.insert(code, 0) if options and options.is_literal else []
            message = f"By its name, `{part.name}` gets the easyblock `{name}`, {fault[0]}. Add `{code}`"
            yield Finding(part, message, fix=Fix.unsafe(f"Name `{default.name}`", edits), severity=fault[1])


def _default_easyblock(part: Section, parent: Easyblock) -> Easyblock | None:
    easyconfig = part.easyconfig
    if part.kind == "component":
        name = easyconfig.text("default_easyblock") or parent.options.get("default_easyblock")
    else:
        name = parent.assigned.get("exts_defaultclass") or easyconfig.text("exts_defaultclass")
    return easyconfig.knowledge.easyblock(str(name or parent.extension_class))


def _fault(part: Section, picked: Easyblock, default: Easyblock) -> tuple[str, Severity] | None:
    if part.kind == "extension" and not picked.is_a("Extension"):
        return "which cannot install an extension", Severity.ERROR
    languages = [name for name in _PACKAGES if default.is_a(name)]
    if part.kind == "extension" and languages and not picked.is_a(*languages):
        return f"which is made for other software than a package of `{default.name}`", Severity.ERROR
    workings = part.easyconfig.knowledge.workings(picked)
    if workings is None or not any((one.filename or "").endswith(".whl") for one in downloads_of(part)):
        return None
    if workings.has_own("build_step") or picked.is_a("ConfigureMake") or not picked.is_a("PythonPackage"):
        return "which builds from source and cannot install a wheel", Severity.ERROR
    if workings.has_own("configure_step"):
        return "which configures a build from source, and this is a wheel", Severity.HINT
    return None
