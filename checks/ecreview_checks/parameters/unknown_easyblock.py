from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Repository, Severity, Value, nearest, rule

from ._wording import misspelt


@rule(Severity.ERROR, site=True, when_touched=True)
def unknown_easyblock(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The installed EasyBuild has no easyblock of that name.

    It is an error if the name looks like a typo, or if the file names no easyblock and none is named after the
    software. Any other may be a site's own or newer than the installed EasyBuild: that is one warning a run, and the
    checks that need the easyblock are skipped. The site profile reports only typos. The fix is unsafe.

    Bad:
        easyblock = 'CmakeMake'
    Good:
        easyblock = 'CMakeMake'
    """
    known, written = easyconfig.knowledge.easyblock_names, easyconfig.get("easyblock")
    if written is None or written.type is type(None):
        if easyconfig.easyblock is None and easyconfig.name and easyconfig.is_complete:
            yield _not_named(easyconfig, repository)
    elif written.text and not written.is_literal:
        message = f"EasyBuild finds the easyblock by searching the text. Write `easyblock = '{written.text}'`"
        yield Finding(written, message, fix=Fix.unsafe("Write the name", written.replace_with_string(written.text)))
    values = [setting.value for setting in easyconfig.find("easyblock", "exts_defaultclass", "default_easyblock")]
    for value in (*values, *(value for _, value in easyconfig.entries("exts_classmap"))):
        name = easyconfig.resolved(value)
        if name and name.rpartition(".")[2] not in known:
            yield _named(easyconfig, value, name)


def _named(easyconfig: Easyconfig, value: Value, name: str) -> Finding:
    known = easyconfig.knowledge.easyblock_names
    # Programs have similar names, and so have their easyblocks. A longer name is rather a new variant than a typo.
    match = nearest(name, known, 1 if name.startswith("EB_") else 0.88) or nearest(f"EB_{name}", known, 1)
    if match is None or (match in name and len(name) > len(match) + 1):
        return _maybe_newer(value, name)
    return misspelt(value, f"There is no easyblock `{name}`", match)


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
