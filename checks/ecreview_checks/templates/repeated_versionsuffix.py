from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, keeps_alignment, phrase_of, rule

from ._folding import Occurrence, folded


@rule(Severity.HINT, mentions=["suffix"])
def repeated_versionsuffix(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A dependency spells out the suffix that the file has itself.

    `versionsuffix` says that the dependency is the matching variant, and keeps it so when the suffix changes.

    The fix is safe. There is none if `versionsuffix` is set below the dependency.

    Bad:
        versionsuffix = '-CUDA-%(cudaver)s'
        dependencies = [('CUDA', '12.6.0', '', SYSTEM), ('cuDNN', '9.5.0.50', '-CUDA-%(cudaver)s', SYSTEM)]
    Good:
        versionsuffix = '-CUDA-%(cudaver)s'
        dependencies = [('CUDA', '12.6.0', '', SYSTEM), ('cuDNN', '9.5.0.50', versionsuffix, SYSTEM)]
    """
    setting, source = easyconfig.settings.get("versionsuffix"), easyconfig.source
    if setting is None or not easyconfig.versionsuffix or len(setting.assignments) != 1:
        return
    found = []
    for dependency in easyconfig.all_dependencies:
        value = dependency.versionsuffix_value
        if value is None or not phrase_of(value) or dependency.versionsuffix != easyconfig.versionsuffix:
            continue
        edits = value.replace(setting.spelling)
        is_fixable = setting.span.end <= value.span.start and not source.comments_in(value.span)
        message = f"The suffix of `{dependency.name}`, `{value.text}`, is this file's own. Write `{setting.spelling}`"
        found.append(Occurrence(value.span, message, edits if is_fixable and keeps_alignment(source, edits) else []))
    yield from folded(source, found, "Use `versionsuffix`")
