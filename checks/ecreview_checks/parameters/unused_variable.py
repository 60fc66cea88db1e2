import ast
import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Setting, Severity, remembered, rule

from ._names import is_meant_as_parameter, is_used, stray_names
from ._wording import removal

# Templates come from these, or have other values in them.
_WITHOUT_TEMPLATES = ("name", "version", "toolchain", "exts_list", "components")


@rule(Severity.WARNING)
def unused_variable(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A helper variable is never read.

    It is left over from an earlier version, or the line that should use it does not. Without the `local_` prefix it is
    an error, because upstream's CI rejects the unknown name. The variables of loops and of unpacking are exempt, and so
    is a helper that a comment or a string mentions. The fix is safe for a prefixed helper with no comment. There is
    none if working out the value changes something, as `pop()` does.

    As a hint, the rule reports a helper that works out what the template of its name holds already.

    Bad:
        local_tools = ['pack', 'unpack']
    Good:
        local_tools = ['pack', 'unpack']
        sanity_check_commands = [f'{x} --help' for x in local_tools]
    """
    for name, value in easyconfig.helpers.items():
        if name.startswith("__") or is_used(easyconfig, name):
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


@unused_variable.also(Severity.HINT, notable=True)
def _repeats_template(easyconfig: Easyconfig) -> Iterator[Finding]:
    for name, value in easyconfig.helpers.items():
        template = name.removeprefix("local").lstrip("_")
        if template not in easyconfig.knowledge.templates:
            continue
        # A literal is for hardcoded-version, and a helper for `ARCH` has another value on some machine.
        if value.text is None or value.is_literal or template == "arch":
            continue
        reads = easyconfig.reads_of(name) if easyconfig.templates.get(template) == value.text else ()
        if reads and all(_fills_text(easyconfig, one) for one in reads):
            message = f"`{name}` is not needed: the template `%({template})s` has its value. Write that, and remove it"
            yield Finding(easyconfig.first_binding(name), message)


def _fills_text(easyconfig: Easyconfig, read: ast.expr) -> bool:
    """Whether it only goes into a string of a parameter that has the top level's templates."""
    parent = easyconfig.parent(read)
    parent = easyconfig.parent(parent) if isinstance(parent, ast.Tuple) else parent
    above = [one.name for one in easyconfig.assignments if one.statement.lineno <= read.lineno]
    has_templates = above[-1] in easyconfig.settings and above[-1] not in _WITHOUT_TEMPLATES
    return has_templates and isinstance(parent, (ast.BinOp, ast.FormattedValue))


@remembered
def _mentioned(easyconfig: Easyconfig) -> set[str]:
    """By an alternative that is commented out, or by a placeholder that broken-template reports."""
    source = easyconfig.source
    words = (word for comment in source.comments for word in re.findall(r"\w\w+", comment.text))
    return {*words, *re.findall(r"\((\w+)\)s", source.text), *re.findall(r"\{(\w+)\}", source.text)}
