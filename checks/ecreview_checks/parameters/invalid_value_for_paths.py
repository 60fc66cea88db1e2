"""The part of invalid-value about paths in the source: `start_dir` and `files_to_copy`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Section, Severity, Value, table

from .invalid_value import invalid_value

_FOLDERS = table("sanity_checks")["standard_folders"]
_FILE_NAME = r"\S*[./*]\S*|[A-Z]{4,}"


@invalid_value.also(Severity.WARNING, site=True, mentions=["start_dir"])
def _start_dir(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("start_dir"):
        if (text := setting.value.text or "").startswith("/") and not text.startswith(("/tmp", "/usr", "/opt")):
            message = f"{setting.value.brief} is a folder of the host. Write the path within the unpacked source"
            yield Finding(setting.value, f"{message}, with no `/` in front", yields_to="site-specific-setting")
        elif finding := _repeats_top_folder(setting.section, setting.value):
            yield finding


@invalid_value.also(Severity.WARNING, site=True, mentions=["files_to_copy"])
def _files_to_copy(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("files_to_copy"):
        found = []
        for item in setting.value.items:
            is_pair = [one.type for one in item.items] == [list, str]
            for listed in item.items[0].items if is_pair else [item] if item.type is str else []:
                spec = (listed.items or [listed])[0]
                found.append(_shell_syntax(spec) or _repeats_top_folder(setting.section, spec))
            found.append(_host_target(item.items[1]) if is_pair else None)
        yield from {finding.span: finding for finding in found if finding}.values()


def _shell_syntax(spec: Value) -> Finding | None:
    text = spec.text or ""
    words = text.replace(", ", " ").split()
    if re.search(r"\$[{(]|(^|/)\$\w|^~", text):
        advice = "Use a template, or copy it in `postinstallcmds`"
    elif re.search(r"\{[^{}]*,[^{}]*\}", text) or (
        len(words) > 1 and all(re.fullmatch(_FILE_NAME, one) for one in words)
    ):
        advice = "Give each file a string of its own"
    else:
        return None
    return Finding(spec, f"No shell reads `files_to_copy`, so nothing matches `{text}`. {advice}")


def _host_target(target: Value) -> Finding | None:
    match = re.match(rf"(/usr(/local)?)?/(?=({'|'.join(_FOLDERS)})(/|$)|$)", target.text or "")
    if match is None:
        return None
    meant = match.string[match.end() :]
    fix = Fix.unsafe(f"Write `'{meant}'`", target.replace_with_string(meant)) if target.is_literal else None
    return Finding(target, f"`{target.text}` is a folder of the host. Write `'{meant}'`", fix=fix)


def _repeats_top_folder(section: Section, value: Value) -> Finding | None:
    """By custom, an archive with a version in its name has one folder of that name."""
    easyblock, (written, _, rest) = section.easyblock, (value.text or "").partition("/")
    # A component starts above that folder.
    if section.kind != "top" or not rest or len(section.sources) != 1 or not (easyblock and easyblock.is_generic):
        return None
    source, top = section.sources[0], section.fill(written)
    if source.value.get("extract_cmd") or section.get("unpack_options") or section.get("buildininstalldir"):
        return None
    if section.get("start_dir") not in (None, value) or not top.endswith(f"-{section.version}"):
        return None
    if source.filename not in [top + ending for ending in section.easyconfig.knowledge.archive_endings]:
        return None
    fix = Fix.unsafe(f"Write `'{rest}'`", value.replace_with_string(rest)) if value.is_literal else None
    return Finding(value, f"EasyBuild starts within the archive's top folder, `{top}`. Write just `'{rest}'`", fix=fix)
