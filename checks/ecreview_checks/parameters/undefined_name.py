import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, Span, flake8_excuses, nearest, rule


@rule(Severity.ERROR, site=True, when_touched=True)
def undefined_name(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A name is read before it is set.

    EasyBuild runs the file from top to bottom and stops at the first name that it does not know. A parameter cannot
    be read or extended with `+=` before the file sets it, although it has a default. Each name is reported once.
    A constant that merged files use is taken to be newer than the installed EasyBuild.

    Upstream's flake8 job is stricter (F821), and so is this rule outside the site profile. It also reads the branches
    that are not taken, and in a checkout it knows only the constants that `setup.cfg` lists under `builtins`.

    Bad:
        configopts += '--enable-shared '
    Good:
        configopts = '--enable-shared '
    """
    for one in easyconfig.undefined_names:
        is_excused = not one.is_reached and _has_noqa(easyconfig, one.span)
        if is_excused or one.name in easyconfig.knowledge.retired_variables:
            continue
        may_be_constant = one.name.isupper() and one.name not in easyconfig.variables
        if not (may_be_constant and repository.is_newer("constant", one.name, easyconfig)):
            yield Finding(one.span, _message(easyconfig, one.name, one.span), site=one.is_reached)


@undefined_name.also(Severity.ERROR, when_touched=True)
def _constant_unknown_to_flake8(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    listed, knowledge = repository.flake8_builtins(easyconfig.source.path), easyconfig.knowledge
    if listed is None:
        return
    text = easyconfig.source.text
    for name in {*knowledge.constants, *knowledge.constant_aliases, *knowledge.host_constants}.difference(listed):
        # This spares the search of the syntax tree where it is only a word, as `GCC` mostly is.
        if name not in text or name in easyconfig.variables or not re.search(rf"""{name}(?![\w'"/-])""", text):
            continue
        if spans := [span for span in easyconfig.occurrences(name) if not _has_noqa(easyconfig, span)]:
            main = knowledge.constant_aliases.get(name)
            advice = f"Write `{main}`" if main else "Add it to `builtins` in setup.cfg, or write out its value"
            yield Finding(spans[0], f"Upstream's flake8 job does not know `{name}` (F821). {advice}")


def _has_noqa(easyconfig: Easyconfig, span: Span) -> bool:
    return flake8_excuses(easyconfig.source, easyconfig.source.line_of(span.start), "F821")


def _message(easyconfig: Easyconfig, name: str, span: Span) -> str:
    knowledge, line = easyconfig.knowledge, easyconfig.source.line_of(span.start)
    assignments = easyconfig.assignments_to(name)
    if any(one.is_augmented and easyconfig.source.span_of(one.target) == span for one in assignments):
        return f"`{name}` is extended before it is set. Write `=` here"
    later = next((one.statement.lineno for one in assignments if one.statement.lineno > line), None)
    if later is not None:
        return f"`{name}` is read before it is set, on line {later}. Move that assignment up"
    if f"local_{name}" in easyconfig.variables:
        return f"`{name}` is not defined. Write `local_{name}`"
    if name in knowledge.templates and name not in knowledge.parameters:
        return f"`{name}` is a template, not a variable. Write `%({name})s` inside a string"
    known = {*easyconfig.variables, *knowledge.constants, *knowledge.host_constants, "True", "False", "None"}
    match = nearest(name, known - {name}, 0.8)
    advice = f"Did you mean `{match}`?" if match else "Set it above this line, or put it in quotes if it is text"
    return f"`{name}` is not defined. {advice}"
