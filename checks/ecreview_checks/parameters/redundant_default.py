from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Setting, Severity, Span, rule

from . import _implied
from ._defaults import default_of, equals, is_empty, is_fixed
from ._implied import removable, removable_entry
from ._wording import shown

_PIP_SWITCHES = ("download_dep_fail", "sanity_pip_check", "use_pip")
# Upstream's CI searches the text for these, comments included.
_PIP_ENTRY = re.compile(rf"""['"]({"|".join(_PIP_SWITCHES)})['"]: True""")
# They have rules of their own, or no default worth the name.
_SKIPPED = frozenset(
    ["checksums", "description", "easyblock", "homepage", "moduleclass", "name", "toolchain", "version"]
)
# Switched off in so many words to mark a serial build.
_VARIANT_OPTIONS = ("openmp", "usempi")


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

    The fix is safe if the effective value stays the same.

    Bad:
        easyblock = 'CMakeMake'
        separate_build_dir = True
    Good:
        easyblock = 'CMakeMake'
    """
    yield from _pip_switches(easyconfig)
    for name in ("source_urls", "build_type"):
        setting = easyconfig.settings.get(name)
        if setting is None or not _is_rejected(setting):
            continue
        if name == "source_urls":
            yield removable(setting, "`PythonPackage` downloads from PyPI by default")
        else:
            yield _release(easyconfig, setting)


@redundant_default.also(Severity.WARNING)
def _asked_for(easyconfig: Easyconfig) -> Iterator[Finding]:
    yield from _declared(easyconfig, deliberate=False)
    yield from _implied.easyblock_settings(easyconfig)
    yield from _implied.python_paths(easyconfig)


@redundant_default.also(Severity.HINT)
def _often_merged(easyconfig: Easyconfig) -> Iterator[Finding]:
    yield from _declared(easyconfig, deliberate=True)
    yield from _toolchain_options(easyconfig)
    yield from _implied.module_names(easyconfig)
    yield from _implied.source_templates(easyconfig)
    yield from _implied.chosen_easyblocks(easyconfig)
    yield from _implied.python_imports(easyconfig)
    for setting in easyconfig.find("build_type"):
        default = default_of(setting) if setting.section is not easyconfig and setting.value.text == "Release" else None
        if default and default.data is None and is_fixed(setting):
            yield _release(easyconfig, setting)


def _is_rejected(setting: Setting) -> bool:
    """By upstream's CI."""
    name, value, easyconfig = setting.name, setting.value, setting.section.easyconfig
    if name in _PIP_SWITCHES:
        return value.type is bool and value.plain and value.is_literal
    easyblock = easyconfig.easyblock
    if setting.section is not easyconfig or easyblock is None:
        return False
    if name == "build_type":
        return value.text == "Release" and name in easyblock.options
    return name == "source_urls" and easyblock.name == "PythonPackage" and equals(value, easyblock.options.get(name))


def _pip_switches(easyconfig: Easyconfig) -> Iterator[Finding]:
    switches = easyconfig.find(*_PIP_SWITCHES)
    easyblock = easyconfig.easyblock
    for setting in filter(_is_rejected, switches):
        name = setting.name
        if setting.section is easyconfig and easyblock and name not in easyblock.options:
            continue  # unknown-parameter
        above = [one.get(name) for one in (setting.section.defaults, easyconfig) if one is not None]
        if any(value is not None and value.plain is not True for value in above):
            message = f"Upstream's CI rejects `{name}` set to `True`. Switch it off only where it must be off"
            yield Finding(setting, message)
            continue
        # Where pip may fetch dependencies, or is not used, the check for downloads is not on by default.
        others = (
            easyconfig.find("use_pip", "use_pip_for_deps", "use_pip_requirement") if name == "download_dep_fail" else []
        )
        is_safe = easyblock is not None and easyblock.is_generic and all(map(_is_rejected, others))
        yield removable(setting, f"`{name}` is on by default since EasyBuild 5", is_safe=is_safe)
    text = easyconfig.source.text
    if "_pip" in text or "download_dep_fail" in text:
        seen = {setting.name_span.start for setting in switches}
        for match in _PIP_ENTRY.finditer(text):
            if match.start() not in seen:
                message = f"Upstream's CI rejects `{match.group()}` anywhere in the file. Remove it: it is the default"
                yield Finding(Span(*match.span()), message)


def _release(easyconfig: Easyconfig, setting: Setting) -> Finding:
    options, easyblock = easyconfig.get("toolchainopts"), setting.section.easyblock
    is_debug = options is not None and (options.type is None or bool(options.get("debug") or options.get("noopt")))
    is_safe = not is_debug and easyblock is not None and easyblock.is_generic
    return removable(setting, "`Release` is the build type unless `toolchainopts` asks for debugging", is_safe=is_safe)


def _declared(easyconfig: Easyconfig, *, deliberate: bool) -> Iterator[Finding]:
    if easyconfig.easyblock is None:
        return
    options, parameters = easyconfig.easyblock.options, easyconfig.knowledge.parameters
    for name, settings in easyconfig.all_settings.items():
        if name in _SKIPPED:
            continue
        for setting in settings:
            # Most settings are at the top level and far from their default: spare them the full look-up.
            if setting.section is easyconfig and not equals(setting.value, options.get(name, parameters.get(name))):
                continue
            default = default_of(setting)
            if default is None or not equals(setting.value, default.data):
                continue
            if is_empty(setting.value) or _is_rejected(setting) or _is_choice(setting) or not is_fixed(setting):
                continue
            easyblock = setting.section.easyblock
            is_special = easyblock is not None and not easyblock.is_generic and name in easyblock.options
            if deliberate == (is_special or bool(easyconfig.source.comments_about(setting.span))):
                yield removable(setting, f"{shown(setting.value)} is the default from {default.owner}")


def _is_choice(setting: Setting) -> bool:
    """Mandatory, or a switch of one program's easyblock: those are spelled out to tell its variants apart."""
    name, easyblock, knowledge = setting.name, setting.section.easyblock, setting.section.easyconfig.knowledge
    if easyblock is None or name not in easyblock.options:
        return False
    if name in easyblock.mandatory_options:
        return True
    # `IntelBase` and its like are generic only in name.
    return not any(one.is_generic and not one.name.endswith("Base") for one in knowledge.easyblocks_with(name))


def _toolchain_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, toolchain = easyconfig.settings.get("toolchainopts"), easyconfig.toolchain
    facts = easyconfig.knowledge.toolchain(toolchain.name) if setting and toolchain else None
    if setting is None or facts is None:
        return
    for key, value in setting.value.entries:
        name = key.text or ""
        if name in _VARIANT_OPTIONS or name not in facts.options or not equals(value, facts.options[name]):
            continue
        if is_fixed(setting) and not easyconfig.source.comments_about(key.span):
            yield removable_entry(setting, key, value, f"`{name}` is {shown(value)} by default")
