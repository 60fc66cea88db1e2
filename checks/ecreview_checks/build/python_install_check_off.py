from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Extension, Finding, Fix, Repository, Setting, Severity, rule


@rule(Severity.ERROR, when_touched=True, mentions=["pip_", "_pip"])
def python_install_check_off(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A safeguard of Python installations is switched off: `pip check`, or building against the loaded modules.

    Without `pip check`, a missing or mismatched requirement shows only when a user imports the package. With build
    isolation, pip downloads build tools past every checksum. Upstream's CI rejects both, and `use_pip = None`, except
    for a few packages that it lists. Where that CI does not look, in components and defaults, this is a warning.

    The fix removes the setting. It is unsafe: the build may then need more dependencies.

    The strict profile also has a hint for `modulename` set to `False` with no comment: nothing is imported then.

    Bad:
        easyblock = 'PythonPackage'

        sanity_pip_check = False
    Good:
        easyblock = 'PythonPackage'
    """
    if easyconfig.easyblock is None:
        return
    for setting in easyconfig.find("pip_no_build_isolation"):
        if _is_off(setting):
            is_rejected = setting.section is easyconfig or isinstance(setting.section, Extension)
            harm = "lets pip download build tools past every checksum. Remove it, and list them as build dependencies"
            yield _finding(setting, harm, None if is_rejected else Severity.WARNING)
    if not repository.exempts("generic_python_easyblocks", easyconfig.easyblock_name or ""):
        return
    check, pip = easyconfig.settings.get("sanity_pip_check"), easyconfig.settings.get("use_pip")
    file_name, defaults = easyconfig.source.name, easyconfig.extension_defaults
    if check and _is_off(check) and not repository.exempts("files_without_pip_check", file_name):
        inherited = defaults.settings.get(check.name) if defaults else None
        if inherited is None or _is_off(inherited):
            yield _finding(
                check, "hides missing and mismatched requirements. Remove it, and mend what `pip check` finds"
            )
    if pip and pip.value.plain is None and not repository.exempts("files_without_pip", file_name):
        default = defaults.get(pip.name) if defaults else None
        if default is None or default.plain is None:
            yield _finding(pip, "installs without pip. Remove it")


def _is_off(setting: Setting) -> bool:
    return setting.value.is_known and not setting.value.plain


def _finding(setting: Setting, harm: str, severity: Severity | None = None) -> Finding:
    message = f"Setting `{setting.spelling}` to `{setting.value.plain!r}` {harm}"
    return Finding(setting, message, fix=Fix.unsafe(f"Remove `{setting.spelling}`", setting.remove), severity=severity)
