from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Archives, Easyconfig, Finding, Repository, Severity, rule
from ecreview_checks.sources._shortfalls import about_shortfalls


@rule(Severity.ERROR, site=True)
def missing_build_backend(easyconfig: Easyconfig, archives: Archives, repository: Repository) -> Iterator[Finding]:
    """A Python package's `build-system.requires` names what no dependency provides.

    EasyBuild runs pip without build isolation, so the backend must come from a dependency or an earlier extension.
    The rule needs `--source-path` or `--fetch`.

    It is an error for the backend, and for what `setup.py` always imports. For the rest it is a warning, since pip
    itself checks neither names nor versions there. Nothing is said of versions, of what `setup.py` may do without, or
    of what no build uses, such as `twine`.

    The unsafe fix adds the generation's easyconfig to `builddependencies`.

    Bad:
        easyblock = 'PythonPackage'
        sources = [SOURCE_TAR_GZ]
        dependencies = [('Python', '3.12.3')]
    Good:
        easyblock = 'PythonPackage'
        sources = [SOURCE_TAR_GZ]
        builddependencies = [('hatchling', '1.24.2')]
        dependencies = [('Python', '3.12.3')]
    """
    return about_shortfalls(easyconfig, archives, repository, is_python_build=True)
