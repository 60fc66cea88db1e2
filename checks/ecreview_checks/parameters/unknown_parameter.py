from __future__ import annotations

from collections.abc import Collection, Iterator

from ecreview.api import (
    Component,
    Easyblock,
    Easyconfig,
    Finding,
    Fix,
    Section,
    Setting,
    Severity,
    Value,
    nearest,
    rule,
)

from ._names import FATAL_LIKENESS, is_framework_name, is_meant_as_parameter, similar_parameter, stray_names
from ._wording import listed


@rule(Severity.ERROR, site=True, when_touched=True)
def unknown_parameter(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A parameter, option or key is misspelt, or belongs to another easyblock.

    EasyBuild stops at a top-level name that resembles a parameter, and at any unknown key of a component, a source, a
    patch or `git_config`. Other top-level names have no effect, and upstream's CI rejects them. An unknown option of an
    extension is dropped without a word: that is an error if it looks like a typo, and else a warning.

    Nothing is said where the easyblock is not known. The fix writes the nearest name, and is unsafe.

    In hooks and easyblocks, a key is reported if no known easyblock has it and it nearly matches a parameter.

    Bad:
        configopt = '--enable-shared'
    Good:
        configopts = '--enable-shared'
    """
    for setting in stray_names(easyconfig):
        if is_meant_as_parameter(easyconfig, setting.name):
            yield _top_level(easyconfig, setting)
    if len(easyconfig.sections) > 1:
        for name in easyconfig.all_settings.keys() - easyconfig.knowledge.parameters.keys():
            for setting in easyconfig.all_settings[name]:
                if setting.section is not easyconfig:
                    yield from _option(easyconfig, setting)
    yield from _keys(easyconfig)


def _misspelt(setting: Setting, match: str, message: str, *, site: bool = True) -> Finding:
    edits = [] if match in setting.section.settings else setting.rename(match)
    fix = Fix.unsafe(f"Write `{match}`", edits)
    return Finding(setting.name_span, f"{message}. Did you mean `{match}`?", fix=fix, site=site)


def _top_level(easyconfig: Easyconfig, setting: Setting) -> Finding:
    name, knowledge = setting.name, easyconfig.knowledge
    fatal = similar_parameter(easyconfig, name, FATAL_LIKENESS)
    owners = knowledge.easyblocks_with(name)
    if name == "modulename":
        message = "`modulename` is no parameter of the top level. Write `options = {'modulename': ...}`"
    elif name in knowledge.extension_keys:
        message = f"`{name}` is an option of extensions. Move it to `exts_default_options`, or remove it"
    elif owners and (not fatal or owners[0].is_generic):
        message = f"`{name}` is a parameter of `{owners[0].name}`, not of `{easyconfig.easyblock_name}`. Remove it"
    else:
        match = fatal or similar_parameter(easyconfig, name) or ""
        return _misspelt(setting, match, f"`{name}` is not a parameter", site=bool(fatal))
    # A site's own version of an easyblock may well have more parameters.
    return Finding(setting.name_span, message, site=bool(fatal) or not owners)


def _option(easyconfig: Easyconfig, setting: Setting) -> Iterator[Finding]:
    name, section, knowledge = setting.name, setting.section, easyconfig.knowledge
    is_component = isinstance(section, Component) or section is easyconfig.component_defaults
    if is_framework_name(knowledge, name) or (name in knowledge.extension_keys and not is_component):
        return
    easyblocks = _easyblocks_of(easyconfig, section)
    if not easyblocks or any(name in easyblock.options for easyblock in easyblocks):
        return
    known = [*knowledge.parameters, *(option for easyblock in easyblocks for option in easyblock.options)]
    match = nearest(name, known if is_component else [*known, *knowledge.extension_keys], 0.8)
    owners = knowledge.easyblocks_with(name)
    effect = "EasyBuild refuses" if is_component else "EasyBuild ignores"
    if match and not owners:
        yield _misspelt(setting, match, f"{effect} the unknown option `{name}`")
        return
    message = f"{effect} `{name}`, which is no option of `{easyblocks[0].name}`. Remove it"
    severity = Severity.ERROR if is_component else Severity.WARNING
    fix = Fix.unsafe(f"Remove `{name}`", setting.remove)
    yield Finding(setting.name_span, message, fix=fix, severity=severity, site=is_component)


def _easyblocks_of(easyconfig: Easyconfig, section: Section) -> list[Easyblock]:
    """All whose options are valid in the section; none if one of them is unknown."""
    users: Collection[Section] = [section]
    if section is easyconfig.extension_defaults:
        users = easyconfig.extensions
    elif section is easyconfig.component_defaults:
        users = easyconfig.components
    easyblocks = [user.easyblock for user in [*users, easyconfig]]
    return [one for one in easyblocks if one] if users and all(easyblocks) else []


def _keys(easyconfig: Easyconfig) -> Iterator[Finding]:
    knowledge = easyconfig.knowledge
    for setting in easyconfig.find("sources", "data_sources"):
        for source in setting.value.items or (setting.value,):
            if source.type is dict:
                yield from _unknown_keys(easyconfig, source, knowledge.source_keys, "a source")
                yield from _unknown_keys(
                    easyconfig, source.get("git_config"), knowledge.git_config_keys, "`git_config`"
                )
    for setting in easyconfig.find("patches", "postinstallpatches"):
        for patch in setting.value.items:
            if patch.type is dict:
                yield from _unknown_keys(easyconfig, patch, knowledge.patch_keys, "a patch")
    options = easyconfig.get("options")
    for key, _ in options.entries if options else ():
        if key.text and key.text != "modulename" and nearest(key.text, ["modulename"], 0.8):
            fix = Fix.unsafe("Write `modulename`", key.replace(easyconfig.source.quote("modulename")))
            yield Finding(
                key, f"EasyBuild ignores the unknown option `{key.text}`. Did you mean `modulename`?", fix=fix
            )


def _unknown_keys(easyconfig: Easyconfig, value: Value | None, known: Collection[str], what: str) -> Iterator[Finding]:
    if value is None or not known:
        return
    for key, _ in value.entries:
        if key.text is None or key.text in known:
            continue
        message = f"`{key.text}` is not a key of {what}"
        if match := nearest(key.text, [one for one in known if value.get(one) is None]):
            fix = Fix.unsafe(f"Write `{match}`", key.replace(easyconfig.source.quote(match)))
            yield Finding(key, f"{message}. Did you mean `{match}`?", fix=fix)
        else:
            yield Finding(key, f"{message}. EasyBuild accepts {listed(known, 'and')}")
