from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, precedents, rule

from ._dropping import dropping


@rule(Severity.HINT, notable=True, mentions=["binutils"])
def redundant_binutils(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """binutils is listed although the toolchain loads it.

    Only GCCcore comes without binutils. Above it the line is a leftover, and one more version to keep in step. Another
    version than the toolchain's is a `dependency-conflict`. A comment that speaks of the easyblock or of libbfd
    settles it. Where another easyconfig of the software has such a line, only the strict profile says so.

    The fix drops the line, with its comment. It is unsafe: an easyblock may look for the dependency by name.

    Bad:
        builddependencies = [('binutils', '2.42'), ('CMake', '3.29.3')]
    Good:
        builddependencies = [('CMake', '3.29.3')]
    """
    toolchain, dependency = easyconfig.toolchain, easyconfig.dependency("binutils")
    if toolchain is None or dependency is None or dependency.requirement is None:
        return
    if repository.resolve(dependency.requirement, toolchain) not in repository.toolchain_modules(toolchain):
        return
    comments = [one.text for one in easyconfig.source.comments_about(dependency.span) if "ecreview" not in one.text]
    if any(word in text.lower() for text in comments for word in ("easyblock", "bfd")):
        return
    fix = dropping("Drop binutils", easyconfig, dependency)
    message = f"{toolchain} already loads `{dependency.requirement}`. Drop it here"
    yield Finding(dependency, message, fix=fix, notable=not _is_habit(easyconfig, repository))


def _is_habit(easyconfig: Easyconfig, repository: Repository) -> bool:
    """Maintainers have the line dropped from new software, and let it pass in an update."""
    above = (one for one in precedents(easyconfig, repository) if one.toolchain.name not in ("GCCcore", "system"))
    return any(use.name == "binutils" for one in above for use in one.requirements)
