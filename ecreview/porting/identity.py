"""Writing the new toolchain and version."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.porting.draft import CannotPort, Draft, Test
from ecreview.porting.tracing import at_definition, substituted, whole_version
from ecreview.repository.entry import package_key
from ecreview.syntax.span import Edit

_ABOUT_DOWNLOADS = ("sources", "source_urls", "source_tmpl", "data_sources", "start_dir")
_NOT_FOLLOWING = ("version", "versionsuffix", "toolchain", "description", "checksums", "crates", "citing")


def write_toolchain(draft: Draft, toolchain: Toolchain) -> None:
    easyconfig = draft.easyconfig
    value, old = easyconfig.get("toolchain"), easyconfig.toolchain
    if value is None or old is None or old == toolchain:
        return

    def holds(result: Easyconfig) -> bool:
        return result.toolchain == toolchain and (result.name, result.version) == (easyconfig.name, easyconfig.version)

    fields = [(value.get(key), new) for key, was, new in zip(("name", "version"), old, toolchain) if was != new]
    if not (old.is_system or toolchain.is_system):
        defined = [edit for field, new in fields if field for edit in at_definition(field, new)]
        in_place = [edit for field, new in fields if field for edit in field.replace_with_string(new)]
        if draft.attempt(defined, holds) or draft.attempt(in_place, holds):
            return
    quote = easyconfig.source.quote
    display = f"{{{quote('name')}: {quote(toolchain.name)}, {quote('version')}: {quote(toolchain.version)}}}"
    if not draft.attempt(value.replace("SYSTEM" if toolchain.is_system else display), holds):
        raise CannotPort(f"{place_of(easyconfig, 'toolchain')}: the toolchain cannot be traced to a literal.")


def write_version(draft: Draft, version: str) -> None:
    easyconfig = draft.easyconfig
    value, old = easyconfig.get("version"), easyconfig.version
    if value is None or old is None or old == version:
        return
    is_templated = "%(" in (value.text or "")
    if is_templated or not draft.attempt(at_definition(value, version), lambda result: result.version == version):
        raise CannotPort(
            f"{place_of(easyconfig, 'version')}: the version is {value.brief}, which cannot be traced to a literal that"
            f" could say {version}. Copy the file, write the version by hand, and port that."
        )
    if draft.easyconfig.toolchain != easyconfig.toolchain and easyconfig.toolchain:
        write_toolchain(draft, easyconfig.toolchain)
    follow_spelled_out(draft, _spelled_out(draft.easyconfig, old, version), lambda result: result.version == version)


def follow_spelled_out(draft: Draft, edits: Iterable[Edit], holds: Test) -> None:
    """These rest on the look of a text, so each is told."""
    source, made = draft.easyconfig.source, sorted(set(edits))
    if draft.attempt(made, holds):
        lines: dict[tuple[str, str], dict[str, None]] = {}
        for edit in made:
            lines.setdefault((source[edit.span], edit.text), {})[str(source.line_of(edit.span.start))] = None
        for (old, new), numbers in lines.items():
            where = f"lines {', '.join(numbers)}" if len(numbers) > 1 else f"line {''.join(numbers)}"
            draft.explain(f"{old} was spelled out on {where}, and is now {new}.")


def place_of(easyconfig: Easyconfig, parameter: str) -> str:
    source, setting = easyconfig.source, easyconfig.settings.get(parameter)
    return f"{source.name}:{source.line_of(setting.span.start)}" if setting else source.name


def _spelled_out(easyconfig: Easyconfig, old: str, new: str) -> list[Edit]:
    """Where the old version stands in place of a template. Elsewhere than in downloads, `1.0` may be anything."""
    key, edits = package_key(easyconfig.name or ""), []
    parts = (*easyconfig.components, *easyconfig.extensions)
    own = [one for one in parts if _stem(one.name or "") == _stem(key) and one.version in (old, new)]
    for part in own:
        edits += at_definition(part.version_value, new) if part.version_value and part.version == old else []
    following = [easyconfig, *own, *(one for one in parts if one.version == new)]
    is_telling = len(re.findall(r"\d+", old)) >= 3
    after_name = rf"(?i)(?<![\w-]){re.escape(easyconfig.name or '')}[-_/ ]?v?"
    for setting, value, _ in easyconfig.strings:
        is_foreign = setting.name in _NOT_FOLLOWING or "dep" in setting.name or "patch" in setting.name
        if is_foreign:
            continue
        is_download = setting.name in _ABOUT_DOWNLOADS
        if setting.section not in following or (is_download and _is_extra(setting.section, value)):
            # An extension may be built from the software's own archive.
            edits += substituted(value, after_name + whole_version(old), new) if is_download else []
        elif is_download:
            for dot in "._-" if "." in old else ".":
                edits += substituted(value, whole_version(old.replace(".", dot)), new.replace(".", dot))
        else:
            edits += substituted(value, whole_version(old) if is_telling else after_name + whole_version(old), new)
    return edits


def _is_extra(section: Section, value: Value) -> bool:
    """Whether it names a source after the first, which may be another project's with the same version by chance."""
    return any(value in source.value.walk() for source in section.sources[1:])


def _stem(name: str) -> str:
    return re.sub(r"\W", "", package_key(name))
