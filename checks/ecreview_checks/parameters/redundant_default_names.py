"""redundant-default, for what EasyBuild works out from a name."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Extension, Finding, Section, Severity, default_of

from .redundant_default import former_default, redundant_default, removable


@redundant_default.also(Severity.HINT, notable=True)
def _worked_out(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("modulename", "source_tmpl", "easyblock", "build_type"):
        section, value = setting.section, setting.value
        if setting.name == "source_tmpl" and _is_perl(section):
            continue
        is_worked_out = section.kind != "top" or setting.name == "easyblock"
        default = default_of(section, setting.name) if is_worked_out and value.text else None
        if default is None or default.setting or not isinstance(default.data, str):
            continue
        if section.resolved(value) != section.fill(default.data) or not (setting.is_fixed or value.code == "name"):
            continue
        if setting.name == "build_type" and default.declared is None and default.data == "Release":
            yield former_default(setting)
        elif setting.name == "modulename" and section.name:
            reason = f"`{default.data}` is the default, which follows from the extension's name"
            # Merged files often have it, but hardly ever where it only repeats the software's own name.
            yield removable(setting, reason, notable=default.data == easyconfig.name)
        elif setting.name == "easyblock" and section.name:
            reason = f"`{section.name}` is installed with `{default.data}` anyway"
            # Among the parts of a bundle, it spares the reader a look at the default.
            yield removable(setting, reason, notable=section.kind == "top")
        elif setting.name == "source_tmpl":
            yield removable(setting, f"{value.brief} gives the default name of an extension's source")


@redundant_default.also(Severity.HINT, mentions=["exts_list"])
def _source_of_extension(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("sources"):
        section, (source, *others) = setting.section, setting.value.items or [setting.value]
        if not isinstance(section, Extension) or others or not source.text or _is_perl(section):
            continue
        shared, name = default_of(section, "sources"), default_of(section, "source_tmpl")
        if (shared and shared.data) or name is None or "source_tmpl" in section.settings or not setting.is_fixed:
            continue
        if isinstance(name.data, str) and section.resolved(source) == section.fill(name.data):
            # The same file is fetched, but an easyblock can see that `sources` is gone.
            reason = f"`{section.resolved(source)}` is the name of this extension's source anyway"
            yield removable(setting, reason, is_safe=False)


def _is_perl(section: Section) -> bool:
    """Most Perl modules need a `source_tmpl`, so their lists give it throughout."""
    return section.easyblock is not None and section.easyblock.is_a("PerlModule")
