import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Setting, Severity, is_helper_name, remembered, rule

from ._names import is_meant_as_parameter, is_used, stray_names
from ._wording import removal


@rule(Severity.WARNING)
def unused_variable(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A helper variable is never read.

    It is left over from an earlier version, or the line that should use it does not. Without the `local_` prefix it is
    an error, because upstream's CI rejects the unknown name. The variables of loops and of unpacking are exempt, and so
    is a helper that a comment or a string mentions. The fix is safe for a prefixed helper with no comment. There is
    none if working out the value changes something, as `pop()` does.

    Bad:
        local_tools = ['pack', 'unpack']
    Good:
        local_tools = ['pack', 'unpack']
        sanity_check_commands = [f'{x} --help' for x in local_tools]
    """
    for name, value in easyconfig.variables.items():
        if not is_helper_name(name) or name.startswith("__") or is_used(easyconfig, name):
            continue
        if name not in _mentioned(easyconfig):
            fix = removal(Setting(name, name, value, easyconfig), is_safe=True)
            yield Finding(easyconfig.first_binding(name), f"`{name}` is never read. Remove it, or use it", fix=fix)


@unused_variable.also(Severity.ERROR, when_touched=True)
def _without_prefix(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for setting in stray_names(easyconfig):
        name = setting.name
        if is_used(easyconfig, name) or is_meant_as_parameter(easyconfig, name):
            continue
        if repository.is_newer("parameter", name, easyconfig):
            continue
        message = f"`{name}` is neither a parameter nor read anywhere. Remove it"
        if name in easyconfig.knowledge.templates:
            message += f": the template `%({name})s` does not take its value from here"
        yield Finding(easyconfig.first_binding(name), message, fix=removal(setting, is_safe=False))


@remembered
def _mentioned(easyconfig: Easyconfig) -> set[str]:
    """By an alternative that is commented out, or by a placeholder that broken-template reports."""
    source = easyconfig.source
    words = (word for comment in source.comments for word in re.findall(r"\w\w+", comment.text))
    return {*words, *re.findall(r"\((\w+)\)s", source.text), *re.findall(r"\{(\w+)\}", source.text)}
