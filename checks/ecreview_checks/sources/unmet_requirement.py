from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Archives, Easyconfig, Finding, Repository, Severity, rule
from ecreview_checks.sources._shortfalls import about_shortfalls


@rule(Severity.ERROR, site=True, notable=True)
def unmet_requirement(easyconfig: Easyconfig, archives: Archives, repository: Repository) -> Iterator[Finding]:
    """A Python or R package requires what no dependency or extension provides, or another version of it.

    For Python this is what `pip check` says at the very end of the build, when build dependencies no longer count and
    the order of the extensions does not matter. Markers are evaluated for the file's Python, and `Requires-Python` is
    checked too. Extras count only with `use_pip_extras`, and are hints. For R it is `Depends`, `Imports` and
    `LinkingTo`, each of which must be installed before the package.

    The rule needs `--source-path` or `--fetch`. It is silent about requirements that only running
    `setup.py` would give, about those that a command such as `sed` may change, and with `sanity_pip_check = False`.

    The unsafe fix adds the provider, if the generation has exactly one.

    Bad:
        easyblock = 'PythonPackage'
        sources = [SOURCE_TAR_GZ]
        dependencies = [('Python', '3.12.3')]
    Good:
        easyblock = 'PythonPackage'
        sources = [SOURCE_TAR_GZ]
        dependencies = [('Python', '3.12.3'), ('PyYAML', '6.0.2')]
    """
    return about_shortfalls(easyconfig, archives, repository, is_python_build=False)
