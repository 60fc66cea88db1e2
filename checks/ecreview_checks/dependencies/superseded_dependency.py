from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule, table, version_key

from ._adding import in_place_of

_FIRST_GCC = table("dependency_customs")["first_gcc_with_pkgconf"]


@rule(Severity.HINT, notable=True, mentions=["pkg-config", "pkgconfig"])
def superseded_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """`pkg-config` is used where upstream has moved on to `pkgconf`.

    pkgconf provides the same command and is the one that generations from 2021b on use. The rule is silent where the
    toolchain has no pkgconf. It also catches `pkgconfig`, which is a Python interface to the command, in a build that
    installs no Python package.

    The fix switches to pkgconf. It is unsafe.

    Bad:
        builddependencies = [('pkg-config', '0.29.2')]
    Good:
        builddependencies = [('pkgconf', '2.2.0')]
    """
    toolchain, dependency = easyconfig.toolchain, easyconfig.dependency("pkg-config", "pkgconfig")
    if toolchain is None or dependency is None or easyconfig.name in ("pkgconfig", "pkgconf"):
        return
    if dependency.name == "pkgconfig" and (dependency.is_run_time or _may_install_python_package(easyconfig)):
        return
    gcc = repository.gcc_version(toolchain)
    if gcc is None or version_key(gcc) < version_key(_FIRST_GCC):
        return
    if dependency.name == "pkgconfig":
        reason = "`pkgconfig` is a Python interface, not the `pkg-config` command"
    else:
        reason = "Upstream has replaced `pkg-config` with `pkgconf`"
    if advice := in_place_of(easyconfig, dependency, "pkgconf", toolchain, repository):
        yield Finding(dependency, f"{reason}. {advice[0]}", fix=advice[1])


def _may_install_python_package(easyconfig: Easyconfig) -> bool:
    easyblock, python = easyconfig.easyblock, easyconfig.dependency("Python", "SciPy-bundle")
    if easyblock is None or easyblock.is_a("PythonPackage") or easyconfig.extensions or easyconfig.components:
        return True
    return python is not None and python.is_run_time
