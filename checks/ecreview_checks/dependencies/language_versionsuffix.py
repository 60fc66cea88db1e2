from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Finding, Repository, Severity, rule, table, version_key

_FIRST_WITHOUT_SUFFIX = version_key(table("dependency_tests")["first_python_without_suffix"])
_WAY_OUT = ". Exceptions go in `exception_python_suffix` in test/easyconfigs/easyconfigs.py"


@rule(Severity.ERROR, when_touched=True, mentions=["Python"])
def language_versionsuffix(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The suffix names a language version that it should leave out, or lacks one that it should name.

    Since Python 3.8.6 a generation has one Python 3, and upstream's CI rejects a `-Python-3.x.y` suffix. With an older
    Python, 2.7 included, it demands `-Python-%(pyver)s` in a new file. Exceptions, such as Tkinter, are in its tests.

    As hints: a `SYSTEM` package that runs on Java usually has `-Java-%(javaver)s`, as no generation implies the
    version; and a Perl suffix is not used for the only Perl of a generation.

    There is no fix, as the file must be renamed too.

    Bad:
        versionsuffix = '-Python-%(pyver)s'
        dependencies = [('Python', '3.12.3')]
    Good:
        dependencies = [('Python', '3.12.3')]
    """
    suffix = easyconfig.versionsuffix
    if not suffix or not (match := re.search(r"-Python-3\.\d+\.\d+", suffix)):
        return
    if (python := _python(easyconfig)) and not _is_old(python) and not _is_exempt(easyconfig, repository):
        message = f"Upstream no longer names Python {python.version} in the suffix. Drop `{match[0]}`"
        yield Finding(easyconfig.settings["versionsuffix"].value, message + _renaming(easyconfig, match[0], ""))


@language_versionsuffix.also(Severity.ERROR, mentions=["Python"])
def _old_python_without_suffix(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    python, suffix = _python(easyconfig), easyconfig.versionsuffix
    if python and suffix is not None and _is_old(python) and not re.search(r"-Python-(?:[23]\.\d+\.\d+|%\()", suffix):
        if _is_exempt(easyconfig, repository):
            return
        message = f"A file that uses Python {python.version} must say so. Add `-Python-%(pyver)s` to `versionsuffix`"
        yield Finding(python, message + _renaming(easyconfig, ".eb", f"-Python-{python.version}.eb") + _WAY_OUT)


@language_versionsuffix.also(Severity.HINT, mentions=["Java", "Perl"])
def _java_and_perl(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    toolchain, suffix = easyconfig.toolchain, easyconfig.versionsuffix
    if toolchain is None or suffix is None:
        return
    java = _run_time(easyconfig, "Java")
    # Large applications with an easyblock of their own, such as MATLAB, only use Java on the side.
    is_generic = easyconfig.easyblock is not None and easyconfig.easyblock.is_generic
    if java and toolchain.is_system and not suffix and easyconfig.name != "Java" and is_generic:
        message = "A `SYSTEM` package that runs on Java names its version. Set `versionsuffix = '-Java-%(javaver)s'`"
        yield Finding(java, message + _renaming(easyconfig, ".eb", f"-Java-{java.version}.eb"))
    perl = _run_time(easyconfig, "Perl")
    if perl and (part := f"-Perl-{perl.version}") in suffix and not toolchain.is_system:
        versions = {entry.version for entry in repository.available("Perl", toolchain)}
        if versions == {perl.version}:
            message = f"{toolchain} has only one Perl, so the suffix need not name it. Drop `{part}`"
            yield Finding(easyconfig.settings["versionsuffix"].value, message + _renaming(easyconfig, part, ""))


def _run_time(easyconfig: Easyconfig, name: str) -> Dependency | None:
    dependency = easyconfig.dependency(name)
    return dependency if dependency and dependency.parameter == "dependencies" and dependency.version else None


def _python(easyconfig: Easyconfig) -> Dependency | None:
    python = _run_time(easyconfig, "Python")
    return python if python and (python.version or "")[:1].isdigit() else None


def _is_exempt(easyconfig: Easyconfig, repository: Repository) -> bool:
    return repository.exempts("software_without_python_suffix", easyconfig.name)


def _is_old(python: Dependency) -> bool:
    return version_key(python.version or "") < _FIRST_WITHOUT_SUFFIX


def _renaming(easyconfig: Easyconfig, old: str, new: str) -> str:
    start, found, end = (easyconfig.file_name or "").rpartition(old)
    return f", and rename the file to {start}{new}{end}" if found else ""
