from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule

from ._dropping import dropping


@rule(Severity.HINT, mentions=["binutils"])
def redundant_binutils(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """binutils is listed although the toolchain loads it.

    Only GCCcore comes without binutils. Above it the line is a leftover, and one more version to keep in step. Another
    version than the toolchain's is a `dependency-conflict`. A comment that speaks of the easyblock or of libbfd
    settles it.

    The fix drops the line, with its comment. It is unsafe: an easyblock may look for the dependency by name.

    Bad:
        builddependencies = [('binutils', '2.42'), ('CMake', '3.29.3')]
    Good:
        builddependencies = [('CMake', '3.29.3')]
    """
    toolchain, dependency = easyconfig.toolchain, easyconfig.dependency("binutils")
    if toolchain is None or dependency is None or dependency.requirement is None:
        return
    comments = [one.text for one in easyconfig.source.comments_about(dependency.span) if "ecreview" not in one.text]
    if any(word in text.lower() for text in comments for word in ("easyblock", "bfd")):
        return
    if repository.resolve(dependency.requirement, toolchain) in repository.toolchain_modules(toolchain):
        fix = dropping("Drop binutils", easyconfig, dependency)
        yield Finding(dependency, f"{toolchain} already loads `{dependency.requirement}`. Drop it here", fix=fix)
