from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, remembered, rule, version_key


@rule(Severity.WARNING)
def deprecated_toolchain(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The toolchain is out of support.

    EasyBuild warns about toolchains from before 2019, and upstream moves their easyconfigs to its archive, so new ones
    are not accepted. A file that is marked `deprecated` itself is left alone.

    Bad:
        toolchain = {'name': 'foss', 'version': '2018b'}
    Good:
        toolchain = {'name': 'foss', 'version': '2024a'}
    """
    toolchain = easyconfig.toolchain
    if toolchain is None or "deprecated" in easyconfig.settings or not _is_deprecated(repository, *toolchain):
        return
    labels = repository.generation_labels
    # In a tree from the toolchain's own time there is nothing to move to.
    if labels and not _is_deprecated(repository, "foss", labels[-1]):
        message = f"EasyBuild has deprecated {toolchain}. Move to a recent generation, such as {labels[-1]}"
        yield Finding(easyconfig.settings["toolchain"].value, message)


@remembered
def _is_deprecated(repository: Repository, name: str, version: str) -> bool:
    since = repository.knowledge.supported_since(name)
    return since is None or (version[:1].isdigit() and version_key(version) < version_key(since or version))
