import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Easyconfig, Edit, Finding, Fix, Section, Setting, Severity, Span, rule, table

# A new name alone will not do for these.
_ADVICE = table("parameter_types")["successors_of_another_form"]


@rule(Severity.ERROR, site=True, when_touched=True)
def deprecated_parameter(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A parameter or variable is deprecated, or EasyBuild has dropped it.

    EasyBuild refuses `makeopts`, `premakeopts` and `license`, and the word `shared_lib_ext` even in a comment. It still
    accepts `parallel` and the other deprecated parameters, so the site profile does too, but upstream's CI rejects
    them at the top level. The fix is unsafe: `parallel` demands a number of jobs, where `maxparallel` only caps it, and
    a file that EasyBuild refuses has no values to keep.

    An easyblock's own option that it calls deprecated, such as LLVM's `usepolly`, is a warning, and an error once
    EasyBuild has reached the version that ends it.

    Bad:
        parallel = 1
    Good:
        maxparallel = 1
    """
    knowledge = easyconfig.knowledge
    for setting in easyconfig.find(*knowledge.former_parameters):
        yield _finding(easyconfig, setting)
    for section in (easyconfig, *easyconfig.components):
        yield from _own_options(section)
    for word in knowledge.retired_variables:
        if word in easyconfig.source.text:
            yield _retired(easyconfig, word)


def _finding(easyconfig: Easyconfig, setting: Setting) -> Finding:
    name, knowledge = setting.name, easyconfig.knowledge
    is_removed, successor = name in knowledge.removed_parameters, knowledge.former_parameters[name]
    fault = f"EasyBuild no longer has `{name}`" if is_removed else f"`{name}` is deprecated"
    fix = None
    if name not in _ADVICE and successor not in setting.section.settings:
        fix = Fix.unsafe(f"Write `{successor}`", partial(setting.rename, successor))
    advice = _ADVICE.get(name, f"Write `{successor}`")
    severity = Severity.ERROR if is_removed or setting.section is easyconfig else Severity.WARNING
    return Finding(setting.name_span, f"{fault}. {advice}", fix=fix, severity=severity, site=is_removed)


def _own_options(section: Section) -> Iterator[Finding]:
    knowledge, easyblock = section.easyconfig.knowledge, section.easyblock
    if easyblock is None:
        return
    removed = knowledge.removed_options.get(easyblock.name, {})
    for name, successor in {**knowledge.deprecated_options.get(easyblock.name, {}), **removed}.items():
        setting = section.settings.get(name)
        if setting is None or setting.value.plain is None:
            continue
        advice, fix = "Remove it", None
        if successor and successor not in section.settings:
            advice, fix = f"Write `{successor}`", Fix.unsafe(f"Write `{successor}`", partial(setting.rename, successor))
        fault = f"no longer accepts `{name}`" if name in removed else f"has deprecated `{name}`"
        severity = Severity.ERROR if name in removed else Severity.WARNING
        message = f"`{easyblock.name}` {fault}. {advice}"
        yield Finding(setting.name_span, message, fix=fix, severity=severity, site=name in removed)


def _retired(easyconfig: Easyconfig, word: str) -> Finding:
    spans = [Span(*match.span()) for match in re.finditer(re.escape(word), easyconfig.source.text)]
    is_only_read = word not in easyconfig.variables and easyconfig.occurrences(word) == spans
    fix = Fix.unsafe("Write `SHLIB_EXT`", [Edit(span, "SHLIB_EXT") for span in spans]) if is_only_read else None
    return Finding(spans[0], f"EasyBuild refuses a file that has `{word}` anywhere. Write `SHLIB_EXT`", fix=fix)
