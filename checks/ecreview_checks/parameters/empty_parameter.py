from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Setting, Severity, rule

from ._defaults import default_of, equals, is_empty, is_fixed

# Other rules say what these should hold.
_NEVER_EMPTY = frozenset(["checksums", "description", "homepage", "moduleclass", "name", "toolchain", "version"])


@rule(Severity.WARNING)
def empty_parameter(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A parameter is set to an empty list, dict or string, which changes nothing.

    It makes the reader wonder what is missing. An empty value is fine where it replaces a default that is not empty,
    where other lines read or extend it, and where a comment goes with it, as one does with a blank for sites to fill
    in. The fix is safe.

    Bad:
        patches = []
    Good:
        patches = ['demo-1.0_fix-install.patch']
    """
    for name, settings in easyconfig.all_settings.items():
        if name in _NEVER_EMPTY:
            continue
        for setting in settings:
            if is_empty(setting.value) and _changes_nothing(easyconfig, setting):
                yield _finding(setting)
    checksums = easyconfig.settings.get("checksums")
    if checksums and is_empty(checksums.value) and not easyconfig.sources and _changes_nothing(easyconfig, checksums):
        yield _finding(checksums)


def _finding(setting: Setting) -> Finding:
    fix = Fix.safe(f"Remove `{setting.spelling}`", setting.remove)
    return Finding(setting, f"`{setting.spelling}` is empty, which changes nothing. Remove it", fix=fix)


def _changes_nothing(easyconfig: Easyconfig, setting: Setting) -> bool:
    default, easyblock = default_of(setting), setting.section.easyblock
    if default is None or (easyblock and setting.name in easyblock.mandatory_options):
        return False
    # An easyblock may tell an empty value from `None`. The framework does not, for its lists and dicts.
    is_plain = setting.name == "toolchainopts" or default.data in ([], {})
    is_same = equals(setting.value, default.data) or (is_plain and setting.name in easyconfig.knowledge.parameters)
    return is_same and is_fixed(setting) and not easyconfig.source.comments_about(setting.span)
