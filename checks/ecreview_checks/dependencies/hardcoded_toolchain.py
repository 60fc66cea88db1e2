from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    SYSTEM,
    Choice,
    Dependency,
    Easyconfig,
    Entry,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    Toolchain,
    dependency_code,
    remembered,
    rule,
    table,
)

_ALWAYS_PINNED = table("dependency_customs")["always_pinned"]


@rule(Severity.WARNING)
def hardcoded_toolchain(dependency: Dependency, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A dependency names a toolchain, although the easyconfig's own can resolve it.

    The pin may load a second build of the package beside the one that the rest of the stack uses, and
    `--try-toolchain` leaves it behind. That goes for a pin to another generation too, and for the system's binutils,
    where the file's toolchain has a different version of the package.

    A pin is right where only a system build exists, for binary packages such as CUDA and Java, where another dependency
    loads that very build, and where it breaks a bootstrap cycle, as for binutils under flex. A pin that is needed must
    be a tuple: upstream's CI rejects a dict, so that is an error.

    The fix drops the pin. It is safe if the same easyconfig is found without it, in a hierarchy that is known whole.

    Bad:
        dependencies = [('zlib', '1.3.1', '', SYSTEM)]
    Good:
        dependencies = [('zlib', '1.3.1')]
    """
    toolchain, wanted, pin = easyconfig.toolchain, dependency.requirement, dependency.toolchain_value
    if toolchain is None or wanted is None or wanted.toolchain is None or pin is None:
        return
    opening, drop = f"`{wanted.name}` is pinned to {wanted.toolchain},", dependency.remove_toolchain()
    if wanted.toolchain == toolchain and toolchain.is_system:
        if wanted.name not in _ALWAYS_PINNED and not _is_toolchain(easyconfig, repository):
            message = f"{opening} which is this file's toolchain anyway. Drop the pin"
            yield Finding(pin, message, fix=Fix.safe("Drop the pin", drop))
        return
    pinned, match = repository.resolve(wanted, toolchain), repository.resolve(wanted.unpinned(), toolchain)
    own, other = repository.hierarchy(toolchain) or (), repository.hierarchy(wanted.toolchain) or [wanted.toolchain]
    if match is not None:
        if match is pinned or not _is_needed(easyconfig, pinned, match, repository):
            is_barred = match is not pinned and repository.replacement(easyconfig, dependency, match).objection
            is_safe = match is pinned and repository.is_hierarchy_certain(toolchain)
            fix = None if is_barred else Fix("Drop the pin", is_safe, drop)
            yield Finding(pin, f"{opening} but {match.file_name} is found without the pin", fix=fix)
    elif pinned is None and wanted.toolchain in own:
        yield Finding(pin, f"{opening} which is searched anyway. Drop the pin", fix=Fix.unsafe("Drop the pin", drop))
    elif wanted.toolchain.is_system and wanted.name != "binutils":
        return
    elif own and not toolchain.is_system and other[-1] != own[-1]:
        choice = _choice(easyconfig, repository, wanted.unpinned()._replace(version=""), toolchain)
        if choice and not _is_needed(easyconfig, pinned, choice.entry, repository):
            opening = f"{opening} but {toolchain} has {choice.entry.file_name}"
            if objection := repository.replacement(easyconfig, dependency, choice.entry).objection:
                yield Finding(pin, f"{opening}. Take a build of this generation, though not simply that: {objection}")
                return
            code = dependency_code(easyconfig, choice.requirement)
            is_plain = all(one.is_literal for one in (dependency.value, *dependency.value.items[:1]))
            has_comment = easyconfig.source.comments_in(dependency.span)
            edits = dependency.value.replace(code) if is_plain and not has_comment else []
            yield Finding(pin, f"{opening}. Write `{code}`", fix=Fix.unsafe(f"Write `{code}`", edits))


@remembered
def _choice(easyconfig: Easyconfig, repository: Repository, wanted: Requirement, toolchain: Toolchain) -> Choice | None:
    return repository.choose(wanted, toolchain, easyconfig.source.name, may_pin=False)


@hardcoded_toolchain.also(Severity.ERROR, when_touched=True)
def _pin_that_is_no_tuple(dependency: Dependency, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Upstream's CI compares a pin outside the file's hierarchy with the tuple that EasyBuild writes back."""
    pin, value = dependency.toolchain, dependency.toolchain_value
    if pin is None or pin.is_system or value is None or value.type is tuple or dependency.value.type is dict:
        return
    hierarchy = easyconfig.toolchain and repository.hierarchy(easyconfig.toolchain)
    if hierarchy and pin not in hierarchy:
        code = f"({', '.join(map(easyconfig.source.quote, pin))})"
        yield Finding(value, f"Upstream's CI accepts a pin only as a tuple. Write `{code}`")


@remembered
def _is_toolchain(easyconfig: Easyconfig, repository: Repository) -> bool:
    name = easyconfig.name or ""
    if easyconfig.easyblock_name == "Toolchain" or name in repository.knowledge.toolchain_names:
        return True
    # It may be newer than the installed EasyBuild. That search is costly, so it is only for likely files.
    may_be = easyconfig.toolchain == SYSTEM and easyconfig.text("moduleclass") in ("compiler", "toolchain")
    return may_be and repository.is_newer("toolchain", name, easyconfig)


def _is_needed(easyconfig: Easyconfig, pinned: Entry | None, choice: Entry, repository: Repository) -> bool:
    # A toolchain is assembled from pinned parts: it cannot resolve through the hierarchy that it defines.
    if _is_toolchain(easyconfig, repository) or repository.depends_on(choice, easyconfig):
        return True
    if pinned is None or not pinned.toolchain.is_system:
        return False
    easyblock = repository.knowledge.easyblock(pinned.easyblock_name or "")
    if easyblock is not None and easyblock.is_a("Binary", "Tarball"):
        return True
    return pinned in _loaded_by_others(easyconfig, repository)


@remembered
def _loaded_by_others(easyconfig: Easyconfig, repository: Repository) -> frozenset[Entry]:
    listed = set(repository.direct_dependencies(easyconfig))
    return frozenset().union(*(repository.loaded_with(entry) - {entry} for entry in listed))
