from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Setting, Severity, default_of, rule, table

from ._wording import removal

# Other rules say what these should hold.
_NEVER_EMPTY = table("parameter_customs")["without_real_default"]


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
    settings = easyconfig.find(*(name for name in easyconfig.all_settings if name not in _NEVER_EMPTY))
    if "checksums" in easyconfig.settings and not easyconfig.sources:
        settings.append(easyconfig.settings["checksums"])
    for setting in settings:
        if setting.value.is_empty and _changes_nothing(easyconfig, setting):
            message = f"`{setting.spelling}` is empty, which changes nothing. Remove it"
            yield Finding(setting, message, fix=removal(setting, is_safe=True))


def _changes_nothing(easyconfig: Easyconfig, setting: Setting) -> bool:
    default, easyblock = default_of(setting.section, setting.name), setting.section.easyblock
    if default is None or (easyblock and setting.name in easyblock.mandatory_options):
        return False
    if not setting.is_fixed or (default.setting and not default.setting.is_fixed):
        return False
    # Extensions inherit the options of a build, to which hooks may add. Clearing those is a precaution.
    is_bundle = easyconfig.easyblock and easyconfig.easyblock.is_a("Bundle")
    if setting.section.kind == "extension" and default.data == "" and not (is_bundle or default.setting):
        return False
    # An easyblock may tell an empty value from `None`. The framework does not, for its lists and dicts.
    is_plain = setting.name == "toolchainopts" or default.data in ([], {})
    is_same = setting.value.equals(default.data) or (is_plain and setting.name in easyconfig.knowledge.parameters)
    return is_same and not easyconfig.source.comments_about(setting.span)
