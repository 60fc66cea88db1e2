"""The part of ineffective-setting about what a component or an extension cannot set."""

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Section, Setting, Severity, table

from .ineffective_setting import ineffective_setting

_OF_THE_MODULE = (
    *("modextravars", "modaliases", "modloadmsg", "modunloadmsg", "modluafooter", "modtclfooter"),
    *("modextrapaths", "modaltsoftname"),
)
_EFFECTS = {
    "postinstallcmds": "are never run",
    "dependencies": "are never loaded",
    "builddependencies": "are never loaded",
}
_ONLY_LOADED = table("sanity_checks")["only_load_extensions"]
_OF_THE_CHECK = ("sanity_check_paths", "sanity_check_commands")


@ineffective_setting.also(Severity.WARNING, site=True, mentions=["components", "exts_list"])
def ignored_in_part(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in _of_parts(easyconfig, *_OF_THE_MODULE, *_EFFECTS):
        name, kind = setting.name, setting.section.kind
        if name == ("modextrapaths" if kind == "component" else "postinstallcmds"):
            continue
        effect = _EFFECTS.get(name, "never reaches the module")
        message = f"The {kind}'s `{setting.spelling}` {effect}. Move the setting to the top level"
        yield Finding(setting, message)


@ineffective_setting.also(Severity.HINT, notable=True, mentions=["components"])
def _sanity_check(easyconfig: Easyconfig) -> Iterator[Finding]:
    chosen = easyconfig.get("sanity_check_components")
    if easyconfig.plain("sanity_check_all_components") or (chosen and not chosen.is_known):
        return
    names = [easyconfig.resolved(one) for one in easyconfig.items("sanity_check_components")]
    for setting in _of_parts(easyconfig, *_OF_THE_CHECK):
        section = setting.section
        if section.kind == "component" and not any(one.name in (None, *names) for one in section.members):
            advice = "Set `sanity_check_all_components = True`, or name it in `sanity_check_components`"
            yield Finding(setting.name_span, f"The component's `{setting.spelling}` is never used. {advice}")
            return


@ineffective_setting.also(Severity.HINT, notable=True, mentions=["'sanity_check_", '"sanity_check_'])
def _sanity_check_of_extension(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in _of_parts(easyconfig, *_OF_THE_CHECK):
        section = setting.section
        easyblocks = [one.easyblock for one in section.members] if section.kind == "extension" else []
        is_only_loaded = all(one and one.name in _ONLY_LOADED for one in easyblocks)
        if easyblocks and is_only_loaded and not section.get("click_autocomplete_bins"):
            message = f"The extension's `{setting.spelling}` is never used. Move the setting to the top level"
            yield Finding(setting.name_span, message)


def _of_parts(easyconfig: Easyconfig, *names: str) -> list[Setting]:
    settings = [one for one in easyconfig.find(*names) if one.section is not easyconfig and one.value.plain]
    return [one for one in settings if _is_generic(easyconfig, one.section)]


def _is_generic(easyconfig: Easyconfig, part: Section) -> bool:
    """An easyblock for one program, or a site's own, may pass more on."""
    easyblock = easyconfig.easyblock
    if easyblock is None or not easyconfig.is_complete:
        return False
    return part.kind == "extension" or (easyblock.is_generic and easyblock.is_a("Bundle"))
