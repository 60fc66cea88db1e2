from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Repository, Setting, Severity, Value, nearest, rule

from ._tools import easyblocks_for
from ._wording import listed, misspelt

_INSTALLED = {"exts_defaultclass": "extension", "exts_classmap": "extension", "default_easyblock": "component"}


@rule(Severity.ERROR, site=True, when_touched=True)
def unknown_easyblock(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The installed EasyBuild has no easyblock of that name.

    It is an error if the name looks like a typo, or if the file names no easyblock and none is named after the
    software. Any other may be a site's own or newer than the installed EasyBuild: that is one warning a run, and the
    checks that need the easyblock are skipped. One that merged files use is not reported: it is newer. The site profile
    reports only typos.

    The fix is unsafe. For the name of a build tool, such as `CMake`, it writes the generic easyblock that fits the
    file, and never the one that builds the tool itself.

    Bad:
        easyblock = 'CmakeMake'
    Good:
        easyblock = 'CMakeMake'
    """
    known, written = easyconfig.knowledge.easyblock_names, easyconfig.get("easyblock")
    if written is None or written.type is type(None):
        implied = easyconfig.easyblock_name
        is_missing = implied not in known and easyconfig.is_complete
        if implied and is_missing and not repository.is_newer("easyblock", implied, easyconfig):
            yield _not_named(easyconfig, repository)
    elif written.text and not written.is_literal:
        message = f"EasyBuild finds the easyblock by searching the text. Write `easyblock = '{written.text}'`"
        yield Finding(written, message, fix=Fix.unsafe("Write the name", written.replace_with_string(written.text)))
    places = [(one, one.value) for one in easyconfig.find("easyblock", "exts_defaultclass", "default_easyblock")]
    places += [(easyconfig.settings["exts_classmap"], value) for _, value in easyconfig.entries("exts_classmap")]
    for setting, value in places:
        name = easyconfig.resolved(value)
        short = (name or "").rpartition(".")[2]
        if name and short not in known and not repository.is_newer("easyblock", short, easyconfig):
            yield _named(setting, value, name, repository)


def _named(setting: Setting, value: Value, name: str, repository: Repository) -> Finding:
    section, known = setting.section, setting.section.easyconfig.knowledge.easyblock_names
    fault = f"There is no easyblock `{name}`"
    # Programs have similar names, and so have their easyblocks. A longer name is rather a new variant than a typo.
    match = nearest(name, known, 1 if name.startswith("EB_") else 0.88) or nearest(f"EB_{name}", known, 1)
    if match and match in name and len(name) > len(match) + 1:
        match = None
    if match and (not match.startswith("EB_") or _is_for_this_software(match, setting, value, repository)):
        return misspelt(value, fault, match)
    tool = match.removeprefix("EB_") if match else name
    generic = easyblocks_for(tool, section, _INSTALLED.get(setting.name, section.kind), repository)
    if len(generic) == 1:
        finding = misspelt(value, fault, generic[0])
        finding.site = match is not None
        return finding
    if generic:
        return Finding(value, f"{fault}. Did you mean {listed(generic)}?", site=match is not None)
    if match:
        advice = "Name a generic easyblock for this software's build system, such as `ConfigureMake`"
        return Finding(value, f"{fault}, and `{match}` is made for another program. {advice}")
    return _maybe_newer(value, name)


def _is_for_this_software(easyblock: str, setting: Setting, value: Value, repository: Repository) -> bool:
    section, easyconfig = setting.section, setting.section.easyconfig
    software = section.name if setting.name == "easyblock" else None
    if setting.name == "exts_classmap":
        software = next(key.text for key, entry in setting.value.entries if entry is value)
    if software and easyconfig.knowledge.easyblock_name_for(software).lower() == easyblock.lower():
        return True
    is_top = setting is easyconfig.settings.get("easyblock")
    return is_top and any(one.easyblock_name == easyblock for one in repository.siblings(easyconfig))


def _not_named(easyconfig: Easyconfig, repository: Repository) -> Finding:
    implied = easyconfig.easyblock_name or ""
    others = repository.siblings(easyconfig)
    if any(one.easyblock_name == implied for one in others):
        return _maybe_newer(easyconfig, implied)
    example = next((one.easyblock_name for one in others if one.easyblock_name), "ConfigureMake")
    fault = f"No easyblock is named, and the installed EasyBuild has no `{implied}`"
    return Finding(easyconfig, f"{fault}. Start the file with one, such as `easyblock = '{example}'`", site=False)


def _maybe_newer(at: Value | Easyconfig, name: str) -> Finding:
    fault = f"The installed EasyBuild has no easyblock `{name}`, so the checks that need it are skipped"
    message = f"{fault}. If it is new, update easybuild-easyblocks"
    return Finding(at, message, severity=Severity.WARNING, site=False, once=True)
