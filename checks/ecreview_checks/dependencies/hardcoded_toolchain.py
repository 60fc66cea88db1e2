from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Repository, Severity, rule


@rule(Severity.WARNING)
def hardcoded_toolchain(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A dependency names a toolchain, although the easyconfig's own can resolve it.

    The pin may load a second build of the package beside the one that the rest of the stack uses, and
    `--try-toolchain` leaves it behind. It is right where only a system build exists, as for CUDA and Java, and where
    it breaks a bootstrap cycle, as for binutils under flex.

    The fix drops the pin. It is safe if the same easyconfig is found without it.

    Bad:
        dependencies = [('zlib', '1.3.1', '', SYSTEM)]
    Good:
        dependencies = [('zlib', '1.3.1')]
    """
    toolchain = easyconfig.toolchain
    for dependency in easyconfig.all_dependencies:
        requirement, pin = dependency.requirement, dependency.toolchain_value
        if toolchain is None or requirement is None or requirement.toolchain is None or pin is None:
            continue
        if requirement.toolchain == toolchain and toolchain.is_system:
            message = f"`{dependency.name}` is pinned to SYSTEM, which is this file's toolchain anyway. Drop the pin"
            yield Finding(pin, message, fix=Fix.safe("Drop the pin", dependency.remove_toolchain()))
            continue
        match = repository.resolve(requirement.unpinned(), toolchain)
        if match is None:
            continue
        is_same = match is repository.resolve(requirement, toolchain)
        if not is_same and repository.depends_on(match, easyconfig):
            continue
        # A toolchain is assembled from pinned parts: it cannot resolve through the hierarchy that it defines.
        if repository.knowledge.toolchain(easyconfig.name or "") and not is_same:
            continue
        yield Finding(
            pin,
            f"`{dependency.name}` is pinned to {requirement.toolchain}, but {match.file_name} is found without the pin",
            fix=(Fix.safe if is_same else Fix.unsafe)("Drop the pin", dependency.remove_toolchain()),
        )
