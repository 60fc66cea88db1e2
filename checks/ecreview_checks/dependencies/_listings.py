"""An extension against the other easyconfigs that install it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ecreview.api import (
    Easyconfig,
    Entry,
    Extension,
    Finding,
    Fix,
    Repository,
    Section,
    Value,
    default_of,
    listings_of,
    package_key,
    predecessors,
    remembered,
)

_MOST_LISTINGS = 3


def lost_modulename(section: Section, value: Value, sibling: Easyconfig, who_has: str) -> Iterator[Finding]:
    """A new version may be imported under a new name."""
    if value.text and not _is_default(section, value.text):
        is_same = any((one.name, one.version) == (section.name, section.version) for one in sibling.extensions)
        yield _finding(section, value.text, who_has, notable=is_same)


def unlike_other_listings(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Only the extensions that are new to the software: for the others, its siblings tell."""
    bare = [one for one in easyconfig.extensions if one.is_complete and one.get("modulename") is None]
    bare = [one for one in bare if one.easyblock and one.easyblock.name == "PythonPackage"]
    older = predecessors(easyconfig, repository) if bare else ()
    known = {package_key(one.name or "") for sibling in older[:1] for one in sibling.extensions}
    for extension in bare:
        key = package_key(extension.name or "")
        if key in known:
            continue
        listings = listings_of(extension, repository)[:_MOST_LISTINGS] or repository.named(extension.name or "")[-1:]
        if not listings or not (name := _modulenames(repository, listings[0]).get(key)):
            continue
        is_agreed = all(_modulenames(repository, one).get(key) == name for one in listings[1:])
        if is_agreed and not _is_default(extension, name):
            yield _finding(extension, name, f"{listings[0].file_name} has")


@remembered
def _modulenames(repository: Repository, entry: Entry) -> Mapping[str, str | None]:
    bundle = repository.load(entry) if b"modulename" in (repository.read(entry.path) or b"") else None
    if bundle is None:
        return {}
    options = bundle.get("options")
    own = {package_key(entry.name): bundle.resolved(options and options.get("modulename"))}
    return {**own, **{package_key(one.name or ""): one.text("modulename") for one in bundle.extensions}}


def _is_default(section: Section, modulename: str) -> bool:
    default = default_of(section, "modulename")
    return default is None or section.fill(modulename).partition(".")[0] == section.fill(str(default.data))


def _finding(section: Section, modulename: str, who_has: str, *, notable: bool = False) -> Finding:
    quote = section.easyconfig.source.quote
    entry = f"{quote('modulename')}: {quote(modulename)}"
    options = section.options_value if isinstance(section, Extension) else None
    fix = Fix.unsafe("Add `modulename`", options.insert(entry, 0)) if options else None
    message = f"{who_has} `{entry}` for `{section.name}`. Add it, unless the import name has changed"
    return Finding(section, message, fix=fix, notable=notable)
