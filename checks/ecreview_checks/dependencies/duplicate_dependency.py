from collections.abc import Iterator
from functools import partial

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Severity, remove_dependency, rule


@rule(Severity.WARNING)
def duplicate_dependency(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A dependency is listed twice.

    The second line does nothing, and the next update is likely to change only one of the two. A run-time dependency is
    loaded for the build as well, so it need not be a build dependency too. Two different versions are a
    `dependency-conflict`.

    The fix drops the idle line, unless it has a comment. It is safe: the same modules are loaded.

    Bad:
        dependencies = [('zlib', '1.3.1'), ('Python', '3.12.3'), ('zlib', '1.3.1')]
    Good:
        dependencies = [('zlib', '1.3.1'), ('Python', '3.12.3')]
    """
    dependencies = easyconfig.all_dependencies
    if len({dependency.name for dependency in dependencies}) == len(dependencies):
        return
    seen: dict[object, Dependency] = {}
    # Run-time dependencies come first, so those are the ones to stay.
    for dependency in dependencies:
        if dependency.requirement is None or dependency.parameter not in ("dependencies", "builddependencies"):
            continue
        first = seen.setdefault((dependency.requirement[:4], dependency.iteration), dependency)
        if first is dependency:
            continue
        line = easyconfig.source.line_of(first.span.start)
        if first.parameter == dependency.parameter:
            message = f"`{dependency.name}` is already listed on line {line}. Drop this one"
        else:
            message = f"`{dependency.name}` is a run-time dependency on line {line}, so the build has it. Drop this one"
        fix = Fix.safe("Drop the repeated dependency", partial(remove_dependency, easyconfig, dependency))
        yield Finding(dependency, message, fix=fix)
