from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.api import (
    Easyconfig,
    Entry,
    Finding,
    Package,
    PartChange,
    Repository,
    Section,
    Severity,
    Span,
    dependents,
    language_of,
    package_key,
    package_of,
    package_order,
    part_changes,
    rule,
)

from ._packages import is_copy
from ._wording import some_of

_MOST_DROPPED = 8
_MOST_DEPENDENTS = 3


@rule(Severity.WARNING, notable=True)
def changed_bundle(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """An existing module loses an extension, lowers one, or gains one that a dependent has in another version.

    The module keeps its name. So the easyconfigs that depend on it get other packages than they were tested with, and
    sites that have built it differ from those that build it now. The message names those easyconfigs. Components count
    as extensions do. Only the review of a change has this rule: `--base`, `--pr`, `--staged` and the hook.

    A package that is only renamed is not lost, nor one that now comes with a run-time dependency in its old version or
    a later one. It is a hint if no easyconfig depends on the module, or if the change adds a comment on the package.

    Bad (change.diff):
         exts_list = [
        -    ('six', '1.17.0'),
             ('toml', '0.10.2'),
         ]
    Good (change.diff):
         exts_list = [
        -    ('six', '1.16.0'),
        +    ('six', '1.17.0'),
             ('toml', '0.10.2'),
         ]
    """
    previous = easyconfig.previous
    if previous is None or previous.file_name is None or previous.file_name != easyconfig.file_name:
        return
    changes = part_changes(previous, easyconfig)
    dropped = [one.old for one in changes if one.old and not one.new and not _stays(one.old, easyconfig)]
    supplied = {one: _supplied_version(one, easyconfig, repository) for one in dropped}
    if lost := [one for one, version in supplied.items() if version is None or _is_older(version, one)]:
        labels = {one.name or "": f" (a dependency has only {supplied[one]})" if supplied[one] else "" for one in lost}
        names = some_of([f"`{name}`{label}" for name, label in labels.items()], _MOST_DROPPED)
        what = f"{names} {'are' if len(labels) > 1 else 'is'} dropped"
        yield _loss(easyconfig, _gap(lost[0], changes, easyconfig), what, list(labels), repository)
    for old, new, action in changes:
        if old and new and action == "lowered":
            what = f"`{new.name}` goes back from {old.version} to {new.version}"
            yield _loss(easyconfig, (new.version_value or new).span, what, [new.name or ""], repository, old.version)
        elif new and action == "added":
            yield from _clash(new, repository)


def _stays(part: Section, easyconfig: Easyconfig) -> bool:
    """In another list, under another name, or as what the top level builds."""
    if any(one.name == part.name for one in (*easyconfig.components, *easyconfig.extensions)):
        return True
    alike = [one for one in easyconfig.sections if one.version == part.version and one.sources]
    if part.version == easyconfig.version and package_key(part.name or "") == package_key(easyconfig.name or ""):
        return bool(alike)
    return any(_digests(part) & _digests(one) for one in alike)


def _digests(section: Section) -> set[str]:
    return {digest.text for checksum in section.checksums[:1] for digest in checksum.digests if digest.text}


def _supplied_version(part: Section, easyconfig: Easyconfig, repository: Repository) -> str | None:
    """The newest that a run-time dependency has. Empty if that does not say which."""
    own, loaded = package_of(part), repository.closure(easyconfig, run_time_only=True)
    versions = [one.version or "" for entry in loaded for one in entry.packages if _is_same(own, one, entry)]
    return max(versions, key=lambda one: package_order(one, language_of(part)), default=None)


def _is_same(own: Package, other: Package, entry: Entry) -> bool:
    return is_copy(own, other, entry) if own.language else own.name == other.name


def _is_older(version: str, part: Section) -> bool:
    return bool(version) and package_order(version, language_of(part)) < package_order(part.version, language_of(part))


def _gap(part: Section, changes: Sequence[PartChange], easyconfig: Easyconfig) -> Span:
    """The part that followed it, which the diff shows; after the last, the end of the list."""
    later = [(one.old.span, one.new.span) for one in changes if one.old and one.new and one.old.kind == part.kind]
    if following := min((pair for pair in later if pair[0] > part.span), default=None):
        return following[1]
    value = easyconfig.get("exts_list" if part.kind == "extension" else "components")
    return Span(value.span.end - 1, value.span.end) if value else easyconfig.span


def _loss(
    easyconfig: Easyconfig, at: Span, what: str, names: Sequence[str], repository: Repository, was: str | None = None
) -> Finding:
    entry = repository.entry(easyconfig.source.name)
    users, them = dependents(repository, entry) if entry else (), "them" if names[1:] else "it"
    if not users:
        message = f"{what}, although the module keeps its name. Say why, for the sites that have built it"
        return Finding(at, message, severity=Severity.HINT, about=names)
    # A file that names the package is the likeliest to need it.
    naming = [one for one in users if any(name.encode() in (repository.read(one.path) or b"") for name in names)]
    modules = [one.module for one in dict.fromkeys([*naming, *users])]
    who = f"{len(users):,} easyconfigs depend" if users[1:] else "1 easyconfig depends"
    message = f"{what}, and {who} on this module: {some_of(modules, _MOST_DEPENDENTS)}"
    message += f". Keep {was or them}, or say in a comment why none needs {them}"
    is_explained = all(_is_explained(name, at, easyconfig) for name in names)
    return Finding(at, message, severity=Severity.HINT if is_explained else None, about=names)


def _is_explained(name: str, at: Span, easyconfig: Easyconfig) -> bool:
    """The item itself, commented out, explains nothing."""
    old = {one.text for one in easyconfig.previous.source.comments} if easyconfig.previous else set()
    near = easyconfig.source.comments_about(at)
    return any(
        one.text not in old
        and (name in one.text or one in near)
        and not one.text.lstrip("# ").startswith(("(", "'", "}"))
        for one in easyconfig.source.comments
    )


def _clash(part: Section, repository: Repository) -> Iterator[Finding]:
    name, language, entry = part.name or "", language_of(part), repository.entry(part.easyconfig.source.name)
    others = [
        one
        for one in (repository.search(name) if part.version else ())
        if one.version and package_order(one.version, language) != package_order(part.version, language)
        if one.entry is not entry and entry in repository.loaded_with(one.entry)
        if any(_is_same(package_of(part), other, one.entry) for other in one.entry.packages)
    ]
    if others:
        places = some_of([f"{one.version} in {one.entry.module}" for one in others], _MOST_DEPENDENTS)
        message = f"`{name}` {part.version} is new here, and what loads this module installs another version: {places}"
        yield Finding(part, f"{message}. That hides this one. Take the same version, or drop it there")
