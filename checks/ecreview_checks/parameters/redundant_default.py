import re
from collections.abc import Iterator

from ecreview.api import Default, Easyconfig, Finding, Fix, Setting, Severity, Span, Value, default_of, rule, table

from ._wording import removal

_TABLE = table("parameter_customs")
_PIP_SWITCHES = _TABLE["pip_switches"]


@rule(Severity.ERROR, when_touched=True)
def redundant_default(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A setting repeats what EasyBuild or the easyblock does anyway.

    It hides the settings that matter, and pins the old behaviour once the default moves on. Defaults are read from the
    installed EasyBuild; for an extension or component, the default is what it inherits.

    It is an error where upstream's CI rejects it: `use_pip`, `sanity_pip_check` or `download_dep_fail` switched on,
    PythonPackage's own `source_urls`, and `build_type = 'Release'`. It is a hint where merged files often have it: with
    a comment, for toolchain options, for a `modulename`, `source_tmpl` or `easyblock` that happens to match, and for a
    check that the easyblock's `import` covers. Otherwise it is a warning. The switches of one program's easyblock,
    `usempi` and `openmp` are exempt, because they tell variants apart.

    The fix is safe if the effective value stays the same. That is not so for `download_dep_fail` in a `PythonBundle`,
    where it is off by default, nor for `Release` if `toolchainopts` asks for debugging.

    Bad:
        easyblock = 'CMakeMake'
        separate_build_dir = True
    Good:
        easyblock = 'CMakeMake'
    """
    for setting in filter(_is_rejected, easyconfig.find(*_PIP_SWITCHES, "build_type", "source_urls")):
        name, section = setting.name, setting.section
        above = [one.get(name) for one in (section.defaults, easyconfig) if one is not None]
        if name == "source_urls":
            yield removable(setting, "`PythonPackage` downloads from PyPI by default")
        elif name in _PIP_SWITCHES and any(value and not value.equals(True) for value in above):
            message = f"Upstream's CI rejects `{name}` set to `True`. Switch it off only where it must be off"
            yield Finding(setting, message)
        else:
            yield _former_default(setting)


def removable(setting: Setting, reason: str, *, is_safe: bool = True) -> Finding:
    return Finding(setting, f"{reason}. Remove `{setting.spelling}`", fix=removal(setting, is_safe=is_safe))


def removable_entry(holder: Setting, key: Value, value: Value, reason: str) -> Finding:
    fix = Fix.safe(f"Remove `{key.text}`", lambda: holder.remove_member(value))
    return Finding(key, f"{reason}. Remove it", fix=fix)


def _is_rejected(setting: Setting) -> bool:
    """By upstream's CI. A parameter of another easyblock is for unknown-parameter."""
    name, value, easyblock = setting.name, setting.value, setting.section.easyconfig.easyblock
    is_top = setting.section.kind == "top"
    if name in _PIP_SWITCHES:
        return value.equals(True) and value.is_literal and not (is_top and easyblock and name not in easyblock.options)
    if not is_top or easyblock is None or name not in easyblock.options:
        return False
    if name == "build_type":
        return value.text == "Release"
    return name == "source_urls" and easyblock.name == "PythonPackage" and value.equals(easyblock.options[name])


def _former_default(setting: Setting) -> Finding:
    """A pip switch or `Release`: the default in most places, but not in all."""
    name, value, default = setting.name, setting.value, default_of(setting.section, setting.name)
    while default and default.setting and _is_rejected(default.setting):  # that one is to go as well
        default = default_of(default.setting.section, name)
    if default and not value.equals(default.data):
        own = setting.section.easyblock
        decider = "each extension" if own and own.is_a("Bundle") else "the easyblock"
        effect = f"is `{default.data}`" if default.data is not None else f"is left to {decider}"
        reason = f"Upstream's CI rejects `{name}` set to {value.brief}, although without it the value {effect}"
    elif name == "download_dep_fail" and default is None:
        reason = f"Upstream's CI rejects `{name}` set to `True`"
    elif name == "build_type":
        reason = "`Release` is the build type unless `toolchainopts` asks for debugging"
    else:
        reason = f"`{name}` is on by default since EasyBuild 5"
    easyblock = (setting.section if name == "build_type" else setting.section.easyconfig).easyblock
    is_safe = bool(default and value.equals(default.data) and easyblock and easyblock.is_generic)
    return removable(setting, reason, is_safe=is_safe)


@redundant_default.also(Severity.ERROR, when_touched=True, mentions=["_pip", "download_dep_fail"])
def _switch_in_text(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Upstream's CI searches the text, comments included."""
    settings = {setting.name_span.start for setting in easyconfig.find(*_PIP_SWITCHES)}
    for match in re.finditer(rf"""['"]({"|".join(_PIP_SWITCHES)})['"]: True""", easyconfig.source.text):
        if match.start() not in settings:
            message = f"Upstream's CI rejects `{match.group()}` anywhere in the file. Remove it: it is the default"
            yield Finding(Span(*match.span()), message)


@redundant_default.also(Severity.WARNING)
def _repeated_default(easyconfig: Easyconfig) -> Iterator[Finding]:
    names = [name for name in easyconfig.all_settings if name not in (*_TABLE["without_real_default"], "easyblock")]
    for setting in easyconfig.find(*names):
        value, easyblock, default = setting.value, setting.section.easyblock, default_of(setting.section, setting.name)
        if default is None or not value.equals(default.data) or value.is_empty or _is_rejected(setting):
            continue
        if not setting.is_fixed or (default.setting and not default.setting.is_fixed):
            continue
        if default.is_forced and easyblock:
            yield removable(setting, f"`{easyblock.name}` sets {value.brief} itself", is_safe=easyblock.is_generic)
        elif value.equals(default.declared) and not _is_choice(setting):
            finding = removable(setting, f"{value.brief} is the default from {_owner(default)}")
            is_special = easyblock and not easyblock.is_generic and setting.name in easyblock.options
            finding.severity = Severity.HINT if is_special or easyconfig.source.comments_about(setting.span) else None
            yield finding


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


@redundant_default.also(Severity.WARNING)
def _module_variables(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, easyblock = easyconfig.settings.get("modextravars"), easyconfig.easyblock
    if setting is None or easyblock is None:
        return
    for key, value in setting.value.entries:
        if key.text in easyblock.install_variables and value.text == "%(installdir)s" and setting.is_fixed:
            yield removable_entry(setting, key, value, f"`{easyblock.name}` sets `${key.text}` itself")


@redundant_default.also(Severity.HINT)
def _toolchain_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, toolchain = easyconfig.settings.get("toolchainopts"), easyconfig.toolchain
    if not (setting and toolchain and (facts := easyconfig.knowledge.toolchain(toolchain.name))):
        return
    for key, value in setting.value.entries:
        name = key.text or ""
        if name not in facts.options or name in _TABLE["variant_toolchain_options"]:
            continue
        if value.equals(facts.options[name]) and setting.is_fixed and not easyconfig.source.comments_about(key.span):
            yield removable_entry(setting, key, value, f"`{name}` is {value.brief} by default")


@redundant_default.also(Severity.HINT)
def _worked_out_for_parts(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("modulename", "source_tmpl", "easyblock", "build_type"):
        section, value = setting.section, setting.value
        default = default_of(section, setting.name) if section.kind != "top" and value.text else None
        if default is None or default.setting or not isinstance(default.data, str):
            continue
        if section.resolved(value) != section.fill(default.data) or not setting.is_fixed:
            continue
        if setting.name == "build_type" and default.declared is None and default.data == "Release":
            yield _former_default(setting)
        elif setting.name == "modulename" and section.name:
            yield removable(setting, f"`{default.data}` is the default, which follows from the extension's name")
        elif setting.name == "easyblock" and section.name:
            yield removable(setting, f"`{section.name}` is installed with `{default.data}` anyway")
        # Most Perl modules need a `source_tmpl`, so their lists give it throughout.
        elif setting.name == "source_tmpl" and not (section.easyblock and section.easyblock.is_a("PerlModule")):
            yield removable(setting, f"{value.brief} gives the default name of an extension's source")
