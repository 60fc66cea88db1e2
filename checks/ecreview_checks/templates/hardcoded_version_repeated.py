"""Versions that repeat that of the software or of a dependency: in suffixes, and in the list of extensions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, only_dependencies_read, package_key

from .hardcoded_version import hardcoded_version


@hardcoded_version.also(Severity.WARNING, mentions=["suffix"])
def _in_versionsuffix(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, source = easyconfig.settings.get("versionsuffix"), easyconfig.source
    if setting is None or not (found := _with_template(easyconfig, setting.value.text)):
        return
    repeated, better = found
    is_single = len(setting.assignments) == 1 and not source.comments_in(setting.value.span)
    edits = setting.value.replace(source.quote(better)) if is_single else []
    message = f"`versionsuffix` repeats the version of {repeated}. Write `'{better}'`"
    yield Finding(setting.value, message, fix=Fix("Use the template", only_dependencies_read(setting), edits))


@hardcoded_version.also(Severity.HINT)
def _in_suffix_of_dependency(easyconfig: Easyconfig) -> Iterator[Finding]:
    for dependency in easyconfig.all_dependencies:
        value = dependency.versionsuffix_value
        # The file's own suffix is for repeated-versionsuffix.
        if value is None or not value.is_literal or dependency.versionsuffix == easyconfig.versionsuffix:
            continue
        if found := _with_template(easyconfig, value.text):
            message = f"The suffix of `{dependency.name}` repeats the version of {found[0]}. Write `'{found[1]}'`"
            yield Finding(value, message, fix=Fix.safe("Use the template", value.replace_with_string(found[1])))


@hardcoded_version.also(Severity.HINT, notable=True, mentions=["exts_list", "components"])
def _of_own_extension(easyconfig: Easyconfig) -> Iterator[Finding]:
    own, setting = easyconfig.version, easyconfig.settings.get("version")
    if setting is None or not own or len(setting.assignments) != 1 or easyconfig.source.text.count(own) < 2:
        return
    for part in (*easyconfig.extensions, *easyconfig.components):
        value = part.version_value
        if value is None or value.text != own or not value.is_literal or value.span.start < setting.span.end:
            continue
        if package_key(easyconfig.fill(part.name or "")) == package_key(easyconfig.name or ""):
            message = f"`{part.name}` repeats the file's version, {own}, which an update will leave behind"
            fix = Fix.safe("Write `version`", value.replace("version"))
            yield Finding(value, f"{message}. Write `version`", fix=fix)


def _with_template(easyconfig: Easyconfig, suffix: str | None) -> tuple[str, str] | None:
    """The dependency whose version the suffix spells out, and the suffix with its template."""
    for dependency in easyconfig.all_dependencies if suffix else ():
        name, version = dependency.name or "", dependency.version
        prefix = easyconfig.knowledge.template_prefixes.get(name.lower())
        # CUDA in the suffix is for cuda-versionsuffix to judge.
        if prefix in (None, "cuda") or not version or easyconfig.templates.get(f"{prefix}ver") != version:
            continue
        better = re.sub(re.escape(f"-{name}-{version}") + r"(?=-|$)", f"-{name}-%({prefix}ver)s", suffix or "")
        if better != suffix:
            return f"{name}, {version}", better
    return None
