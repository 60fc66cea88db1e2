from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Setting, Severity, default_of, rule, table

from ._wording import removal

_CUSTOMS = table("parameter_customs")
# Other rules say what these should hold.
_NEVER_EMPTY = frozenset(_CUSTOMS["without_real_default"])
_LISTS = _CUSTOMS["lists_to_leave_out"]


@rule(Severity.WARNING, notable=True)
def empty_parameter(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A parameter is set to an empty list, dict or string, which changes nothing.

    It makes the reader wonder what is missing. An empty value is fine where it replaces a default that is not empty,
    where other lines read or extend it, and where a comment goes with it, as one does with a blank for sites to fill
    in. So is the `sources` beside `crates`. It is only a hint in an extension or component, and for a list of sources,
    patches or dependencies that has a comment. The fix is safe.

    Bad:
        patches = []
    Good:
        patches = ['demo-1.0_fix-install.patch']
    """
    settings = easyconfig.find(*[name for name in easyconfig.all_settings if name not in _NEVER_EMPTY])
    if "checksums" in easyconfig.settings and not easyconfig.sources:
        settings.append(easyconfig.settings["checksums"])
    for setting in settings:
        is_blank = setting.name.endswith("opts") and (setting.value.text or "").isspace()
        if not (setting.value.is_empty or is_blank) or not _changes_nothing(easyconfig, setting):
            continue
        has_comment, is_top = bool(easyconfig.source.comments_about(setting.span)), setting.section is easyconfig
        if has_comment and not (is_top and setting.name in _LISTS):
            continue
        yield Finding(
            setting,
            f"`{setting.spelling}` is empty, which changes nothing. Remove it",
            fix=None if has_comment else removal(setting, is_safe=True),
            severity=None if is_top and not has_comment else Severity.HINT,
            notable=not has_comment,
        )


def _changes_nothing(easyconfig: Easyconfig, setting: Setting) -> bool:
    default, easyblock = default_of(setting.section, setting.name), setting.section.easyblock
    if default is None:  # no easyblock has these filled in beforehand
        return setting.section is easyconfig and setting.name in _LISTS and setting.is_fixed
    if easyblock and setting.name in easyblock.mandatory_options:
        return False
    if not setting.is_fixed or (default.setting and not default.setting.is_fixed):
        return False
    if setting.name == "sources" and "crates" in setting.section.settings:  # `--inject-checksums` writes below it
        return False
    # Extensions inherit the options of a build, to which hooks may add. Clearing those is a precaution.
    is_bundle = easyconfig.easyblock and easyconfig.easyblock.is_a("Bundle")
    if setting.section.kind == "extension" and default.data == "" and not (is_bundle or default.setting):
        return False
    # An easyblock may tell an empty value from `None`. The framework does not, for its lists and dicts.
    is_plain = setting.name == "toolchainopts" or default.data in ([], {})
    if is_plain and setting.name in easyconfig.knowledge.parameters:
        return True
    if setting.value.text is not None:
        return default.data == ""
    return setting.value.equals(default.data) or (default.data == () and setting.value.type is list)
