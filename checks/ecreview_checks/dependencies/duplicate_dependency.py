from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Severity, rule

from ._dropping import dropping

_TITLE = "Drop the repeated dependency"


@rule(Severity.WARNING)
def duplicate_dependency(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A dependency is listed twice.

    The second line does nothing, and the next update is likely to change only one of the two. A run-time dependency is
    loaded for the build as well, so it need not be a build dependency too. Two different versions are a
    `dependency-conflict`.

    The fix drops the idle line. It is safe, since the same modules are loaded, unless the line has a comment.

    Bad:
        dependencies = [('zlib', '1.3.1'), ('Python', '3.12.3'), ('zlib', '1.3.1')]
    Good:
        dependencies = [('zlib', '1.3.1'), ('Python', '3.12.3')]
    """
    dependencies, source = easyconfig.all_dependencies, easyconfig.source
    if len({dependency.name for dependency in dependencies}) == len(dependencies):
        return
    seen: dict[object, Dependency] = {}
    by_line: dict[tuple[str, int], list[tuple[Dependency, Dependency]]] = {}
    # Run-time dependencies come first, so those are the ones to stay.
    for dependency in dependencies:
        if dependency.requirement is None or dependency.parameter not in ("dependencies", "builddependencies"):
            continue
        first = seen.setdefault((dependency.requirement[:4], dependency.iteration), dependency)
        if first is not dependency:
            place = dependency.parameter, source.line_of(dependency.span.start)
            by_line.setdefault(place, []).append((dependency, first))
    for repeats in by_line.values():
        # A line takes one fix at a time, so its first repeat takes the others along.
        together = _together(easyconfig, [dependency for dependency, _ in repeats])
        for dependency, first in repeats:
            fix = together if together and dependency is repeats[0][0] else _alone(easyconfig, dependency)
            yield Finding(dependency, _message(dependency, first, source.line_of(first.span.start)), fix=fix)


def _message(dependency: Dependency, first: Dependency, line: int) -> str:
    if first.parameter == dependency.parameter:
        return f"`{dependency.name}` is already listed on line {line}. Drop this one"
    return f"`{dependency.name}` is a run-time dependency on line {line}, so the build has it. Drop this one"


def _together(easyconfig: Easyconfig, repeats: Sequence[Dependency]) -> Fix | None:
    title = "Drop the repeated dependencies of this line"
    return dropping(title, easyconfig, *repeats, is_safe=True) if len(repeats) > 1 else None


def _alone(easyconfig: Easyconfig, dependency: Dependency) -> Fix | None:
    return dropping(_TITLE, easyconfig, dependency, is_safe=True) or dropping(_TITLE, easyconfig, dependency)
