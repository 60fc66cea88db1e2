"""redundant-default, for a value that EasyBuild, the easyblock or the file's own defaults declare."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Default, Easyconfig, Finding, Section, Setting, Severity, default_of, table

from .redundant_default import is_rejected, redundant_default, removable, removable_entry

_TABLE = table("parameter_customs")
_WITHOUT_DEFAULT = {*_TABLE["without_real_default"], "easyblock"}


@redundant_default.also(Severity.WARNING, notable=True)
def _repeated_default(easyconfig: Easyconfig) -> Iterator[Finding]:
    names = [name for name in easyconfig.all_settings if name not in _WITHOUT_DEFAULT]
    for setting in easyconfig.find(*names):
        default = default_of(setting.section, setting.name) if _may_be_default(setting) else None
        if default is None or setting.value.is_empty:
            continue
        value, easyblock = setting.value, setting.section.easyblock
        is_equal = value.equals(default.data)
        if not (is_equal or default.is_forced or _comes_to_the_same(setting, default)) or is_rejected(setting):
            continue
        if not setting.is_fixed or (default.setting and not default.setting.is_fixed):
            continue
        if default.is_forced and easyblock and is_equal:
            yield removable(setting, f"`{easyblock.name}` sets {value.brief} itself", is_safe=easyblock.is_generic)
        elif default.is_forced and easyblock:
            reason = f"`{easyblock.name}` sets `{setting.name}` itself, so this value is never used"
            yield removable(setting, reason, is_safe=False, severity=Severity.HINT, notable=easyblock.is_generic)
        elif default.data == default.declared and not _is_choice(setting):
            yield _declared(setting, default, is_equal=is_equal)


def _may_be_default(setting: Setting) -> bool:
    """Most settings are the framework's, at the top level, and empty by default. Those are for empty-parameter."""
    section, name, easyblock = setting.section, setting.name, setting.section.easyblock
    if section.kind != "top" or easyblock is None or name in easyblock.options or name in easyblock.assigned:
        return True
    return section.easyconfig.knowledge.parameters.get(name) not in ([], {}, "")


def _declared(setting: Setting, default: Default, *, is_equal: bool) -> Finding:
    easyblock, source = setting.section.easyblock, setting.section.easyconfig.source
    is_special = easyblock and not easyblock.is_generic and setting.name in easyblock.options
    is_taste = bool(is_special or setting.name in _TABLE["often_spelled_out"] or source.comments_about(setting.span))
    is_taste = is_taste or (not is_equal and default.setting is None)
    reason = f"{setting.value.brief} {'is' if is_equal else 'comes to'} the default from {_owner(default)}"
    return removable(
        setting, reason, severity=Severity.HINT if is_taste or not is_equal else None, notable=not is_taste
    )


def _comes_to_the_same(setting: Setting, default: Default) -> bool:
    """Once templates are filled in, in each place where the value is used."""
    section, value = setting.section, setting.value
    if not default.data or value.type not in (str, list) or value.type is not type(default.data):
        return False
    is_handed_down = section is section.easyconfig and len(section.easyconfig.sections) > 1
    users = [one for one in section.members if setting.name not in one.settings] or section.members
    return (
        bool(users)
        and not is_handed_down
        and all(_filled(one, value.plain) == _filled(one, default.data) for one in users)
    )


def _filled(section: Section, data: object) -> object:
    if isinstance(data, list):
        return [_filled(section, item) for item in data]
    return section.fill(data) if isinstance(data, str) else data


def _owner(default: Default) -> str:
    if default.setting is None:
        return f"`{default.easyblock.name}`" if default.easyblock else "EasyBuild"
    holders = {"top": "the top level", "extension": "`exts_default_options`", "component": "`default_component_specs`"}
    return holders[default.setting.section.kind]


def _is_choice(setting: Setting) -> bool:
    """Mandatory, or a switch of one program's easyblock: those are spelled out to tell its variants apart."""
    name, easyblock, knowledge = setting.name, setting.section.easyblock, setting.section.easyconfig.knowledge
    if easyblock is None or name not in easyblock.options:
        return False
    # `IntelBase` and its like are generic only in name.
    is_common = any(one.is_generic and not one.name.endswith("Base") for one in knowledge.easyblocks_with(name))
    return name in easyblock.mandatory_options or not is_common


@redundant_default.also(Severity.WARNING, mentions=["modextravars", "env_mod_extra_vars"])
def _module_variables(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, easyblock = easyconfig.settings.get("modextravars"), easyconfig.easyblock
    if setting is None or easyblock is None:
        return
    for key, value in setting.value.entries:
        if key.text in easyblock.install_variables and value.text == "%(installdir)s" and setting.is_fixed:
            yield removable_entry(setting, key, value, f"`{easyblock.name}` sets `${key.text}` itself")


@redundant_default.also(Severity.HINT, notable=True, mentions=["toolchainopts", "toolchain_opts"])
def _toolchain_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, toolchain = easyconfig.settings.get("toolchainopts"), easyconfig.toolchain
    if not (setting and toolchain and (facts := easyconfig.knowledge.toolchain(toolchain.name))):
        return
    for key, value in setting.value.entries:
        name = key.text or ""
        if name not in facts.options or name in _TABLE["variant_toolchain_options"]:
            continue
        if value.equals(facts.options[name]) and setting.is_fixed and not easyconfig.source.comments_about(key.span):
            reason = f"`{name}` is {value.brief} by default"
            yield removable_entry(setting, key, value, reason, notable=name not in _TABLE["often_spelled_out"])
