from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule, version_key

# The first version that is not deprecated, from each toolchain's is_deprecated in easybuild-framework 5.4.
_FIRST_SUPPORTED = {
    **dict.fromkeys(["GCC", "GCCcore"], "8"),
    **dict.fromkeys(["foss", "gcccuda", "gimpi", "gmpit", "gompi", "iccifort", "iimkl", "iimpi", "iimpic"], "2019"),
    **dict.fromkeys(["intel", "iomkl", "iompi"], "2019"),
    **dict.fromkeys(["lfoss", "lompi", "rfoss", "rompi"], "2023"),
}
_ALWAYS_DEPRECATED = ("goolf", "goolfc", "ictce")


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
    if toolchain is None or "deprecated" in easyconfig.settings or not _is_deprecated(*toolchain):
        return
    labels = repository.generation_labels
    # In a tree from the toolchain's own time there is nothing to move to.
    if labels and not _is_deprecated("foss", labels[-1]):
        message = f"EasyBuild has deprecated {toolchain}. Move to a recent generation, such as {labels[-1]}"
        yield Finding(easyconfig.settings["toolchain"].value, message)


def _is_deprecated(name: str, version: str) -> bool:
    if name in _ALWAYS_DEPRECATED:
        return True
    first = _FIRST_SUPPORTED.get(name)
    return first is not None and version[:1].isdigit() and version_key(version) < version_key(first)
