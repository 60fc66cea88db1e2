from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, Span, nearest, rule


@rule(Severity.ERROR, site=True, when_touched=True)
def undefined_name(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A name is read before it is set.

    EasyBuild runs the file from top to bottom and stops at the first name that it does not know. A parameter cannot
    be read or extended with `+=` before the file sets it, although it has a default. Each name is reported once.

    Bad:
        configopts += '--enable-shared '
    Good:
        configopts = '--enable-shared '
    """
    reported = set(easyconfig.knowledge.retired_variables) if easyconfig.problems else set()
    for problem in easyconfig.problems:
        name = problem.message
        if problem.kind != "name" or name in reported:
            continue
        reported.add(name)
        # The node's own position is not reliable inside an f-string.
        written = easyconfig.source.span_of(problem.node)
        span = min(easyconfig.occurrences(name), key=lambda one: abs(one.start - written.start), default=written)
        yield Finding(span, _message(easyconfig, name, span))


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
