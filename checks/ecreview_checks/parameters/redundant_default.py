from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Setting, Severity, Span, Value, default_of, rule, table

from ._wording import removal

_PIP_SWITCHES = table("parameter_customs")["pip_switches"]


@rule(Severity.ERROR, when_touched=True)
def redundant_default(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A setting repeats what EasyBuild or the easyblock does anyway.

    It hides the settings that matter, and pins the old behaviour once the default moves on. Defaults are read from the
    installed EasyBuild; for an extension or component, the default is what it inherits.

    It is an error where upstream's CI rejects it: `use_pip`, `sanity_pip_check` or `download_dep_fail` switched on,
    PythonPackage's own `source_urls`, and `build_type = 'Release'`. It is a hint where merged files often have it: with
    a comment, for toolchain options, for a value that matches only once templates are filled in, for a `modulename`,
    source name or `easyblock` that happens to match, and for a check that the easyblock makes itself. Otherwise it is a
    warning. The switches of one program's easyblock, `usempi` and `openmp` are exempt, because they tell variants
    apart.

    The fix is safe if the effective value stays the same. That is not so for `download_dep_fail` in a `PythonBundle`,
    where it is off by default, nor for `Release` if `toolchainopts` asks for debugging.

    Bad:
        easyblock = 'CMakeMake'
        separate_build_dir = True
    Good:
        easyblock = 'CMakeMake'
    """
    for setting in filter(is_rejected, easyconfig.find(*_PIP_SWITCHES, "build_type", "source_urls")):
        name, section = setting.name, setting.section
        above = [one.get(name) for one in (section.defaults, easyconfig) if one is not None]
        if name == "source_urls":
            yield removable(setting, "`PythonPackage` downloads from PyPI by default")
        elif name in _PIP_SWITCHES and any(value and not value.equals(True) for value in above):
            message = f"Upstream's CI rejects `{name}` set to `True`. Switch it off only where it must be off"
            yield Finding(setting, message)
        else:
            yield former_default(setting)


def removable(
    setting: Setting, reason: str, *, is_safe: bool = True, severity: Severity | None = None, notable: bool = True
) -> Finding:
    message, fix = f"{reason}. Remove `{setting.spelling}`", removal(setting, is_safe=is_safe)
    return Finding(setting, message, fix=fix, severity=severity, notable=notable)


def removable_entry(holder: Setting, key: Value, value: Value, reason: str, *, notable: bool = True) -> Finding:
    fix = Fix.safe(f"Remove `{key.text}`", lambda: holder.remove_member(value))
    return Finding(key, f"{reason}. Remove it", fix=fix, notable=notable)


def is_rejected(setting: Setting) -> bool:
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


def former_default(setting: Setting) -> Finding:
    """A pip switch or `Release`: the default in most places, but not in all."""
    name, value, default = setting.name, setting.value, default_of(setting.section, setting.name)
    while default and default.setting and is_rejected(default.setting):  # that one is to go as well
        default = default_of(default.setting.section, name)
    if default and not value.equals(default.data):
        own = setting.section.easyblock
        decider = "each extension" if own and own.is_a("Bundle") else "the easyblock"
        effect = f"is `{default.data}`" if default.data is not None else f"is left to {decider}"
        reason = f"Upstream's CI rejects `{name}` set to {value.brief}. Without it, the value {effect}"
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
