from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule


@rule(Severity.ERROR, when_touched=True)
def missing_sanity_paths(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A generic easyblock is given no `sanity_check_paths`.

    It cannot know what the software installs, so EasyBuild only looks for something in `bin` and `lib`. That passes a
    broken installation and fails a sound one with no library, and upstream's CI rejects it.

    Exempt, as upstream, are the easyblocks with a check of their own (Python, Go, Julia, `PerlBundle`) or with nothing
    to install, a few bundles that only load other modules, and bundles that check their components.

    Bad:
        easyblock = 'CMakeMake'
    Good:
        easyblock = 'CMakeMake'
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
    """
    easyblock, settings = easyconfig.easyblock, easyconfig.settings
    if easyconfig.entries("sanity_check_paths") or not easyconfig.is_complete:
        return
    if easyconfig.plain("sanity_check_paths") not in ({}, None):
        return
    if (
        easyblock is None
        or not easyblock.is_generic
        or repository.exempts("easyblocks_without_sanity_paths", easyblock.name)
    ):
        return
    checks_components = easyconfig.plain("sanity_check_components") or easyconfig.plain("sanity_check_all_components")
    if easyblock.name == "Bundle" and (
        checks_components or repository.exempts("bundles_without_sanity_paths", easyconfig.name)
    ):
        return
    # They belong near the end, so that is where a reader looks for them.
    place = settings.get("sanity_check_paths") or settings.get("moduleclass") or easyconfig
    advice = "Add `sanity_check_paths` with a few key files, such as a program and a library"
    yield Finding(place, f"`{easyblock.name}` cannot know what this installs. {advice}")
