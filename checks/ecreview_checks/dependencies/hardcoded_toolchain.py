from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Entry, Finding, Fix, Repository, Requirement, Severity, Toolchain, rule

from ._shared import as_tuple, resolved

# By convention, also where the pin does nothing.
_ALWAYS_PINNED = ("CUDA", "cuDNN")


@rule(Severity.WARNING)
def hardcoded_toolchain(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A dependency names a toolchain, although the easyconfig's own can resolve it.

    The pin may load a second build of the package beside the one that the rest of the stack uses, and
    `--try-toolchain` leaves it behind. That goes for a pin to another generation too, and for the system's binutils,
    where the file's toolchain has a different version of the package.

    A pin is right where only a system build exists, for binary packages such as CUDA and Java, where another dependency
    loads that very build, and where it breaks a bootstrap cycle, as for binutils under flex. A pin that is needed must
    be a tuple: upstream's CI rejects a dict, so that is an error.

    The fix drops the pin. It is safe if the same easyconfig is found without it.

    Bad:
        dependencies = [('zlib', '1.3.1', '', SYSTEM)]
    Good:
        dependencies = [('zlib', '1.3.1')]
    """
    toolchain = easyconfig.toolchain
    for dependency in easyconfig.all_dependencies:
        wanted, pin = dependency.requirement, dependency.toolchain_value
        if toolchain is None or wanted is None or wanted.toolchain is None or pin is None:
            continue
        if wanted.toolchain == toolchain and toolchain.is_system:
            if wanted.name in _ALWAYS_PINNED or repository.knowledge.toolchain(easyconfig.name or ""):
                continue
            message = f"`{dependency.name}` is pinned to SYSTEM, which is this file's toolchain anyway. Drop the pin"
            yield Finding(pin, message, fix=Fix.safe("Drop the pin", dependency.remove_toolchain()))
            continue
        pinned, match = repository.resolve(wanted, toolchain), repository.resolve(wanted.unpinned(), toolchain)
        if pinned is None and match is None and wanted.toolchain in (repository.hierarchy(toolchain) or ()):
            message = f"`{dependency.name}` is pinned to {wanted.toolchain}, which is searched anyway. Drop the pin"
            yield Finding(pin, message, fix=Fix.unsafe("Drop the pin", dependency.remove_toolchain()))
            continue
        choice = match or _other_version(wanted, wanted.toolchain, toolchain, repository)
        if choice is None or (choice is not pinned and _is_needed(easyconfig, dependency, pinned, choice, repository)):
            continue
        opening = f"`{dependency.name}` is pinned to {wanted.toolchain}, but"
        if match is None:
            code = as_tuple(easyconfig, choice)
            edits = [] if easyconfig.source.comments_in(dependency.span) else dependency.value.replace(code)
            message = f"{opening} {toolchain} has {choice.file_name}. Write `{code}`"
            yield Finding(pin, message, fix=Fix.unsafe(f"Write `{code}`", edits))
        else:
            fix = (Fix.safe if match is pinned else Fix.unsafe)("Drop the pin", dependency.remove_toolchain())
            yield Finding(pin, f"{opening} {match.file_name} is found without the pin", fix=fix)


@hardcoded_toolchain.also(Severity.ERROR, when_touched=True)
def _pin_that_is_no_tuple(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Upstream's CI compares a pin outside the file's hierarchy with the tuple that EasyBuild writes back."""
    for dependency in easyconfig.all_dependencies:
        pin, value = dependency.toolchain, dependency.toolchain_value
        if pin is None or pin.is_system or value is None or value.type is tuple or dependency.value.type is dict:
            continue
        hierarchy = easyconfig.toolchain and repository.hierarchy(easyconfig.toolchain)
        if hierarchy and pin not in hierarchy:
            code = f"({', '.join(map(easyconfig.source.quote, pin))})"
            yield Finding(value, f"Upstream's CI accepts a pin only as a tuple. Write `{code}`")


def _other_version(wanted: Requirement, pin: Toolchain, toolchain: Toolchain, repository: Repository) -> Entry | None:
    """What the toolchain has in place of a build from another generation, or of the system's binutils."""
    if toolchain.is_system or (pin.is_system and wanted.name != "binutils"):
        return None
    own, pinned = repository.hierarchy(toolchain), repository.hierarchy(pin) or [pin]
    if own is None or pinned[-1] == own[-1]:
        return None
    choices = [one for one in repository.available(wanted.name, toolchain) if one.versionsuffix == wanted.versionsuffix]
    return choices[-1] if choices else None


def _is_needed(
    easyconfig: Easyconfig, dependency: Dependency, pinned: Entry | None, choice: Entry, repository: Repository
) -> bool:
    # A toolchain is assembled from pinned parts: it cannot resolve through the hierarchy that it defines.
    if repository.knowledge.toolchain(easyconfig.name or "") or repository.depends_on(choice, easyconfig):
        return True
    if pinned is None or not pinned.toolchain.is_system:
        return False
    easyblock = repository.knowledge.easyblock(pinned.easyblock_name or "")
    if easyblock is not None and easyblock.is_a("Binary", "Tarball"):
        return True
    others = [entry for one, entry in resolved(easyconfig, repository) if one is not dependency]
    return any(entry is not pinned and pinned in repository.loaded_with(entry) for entry in others)
