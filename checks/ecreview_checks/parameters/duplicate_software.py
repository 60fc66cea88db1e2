from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Entry, Finding, Repository, Severity, has_precedents, namesakes, rule, version_key

from ._wording import letters


@rule(Severity.HINT, notable=True)
def duplicate_software(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """New software exists already under another name.

    Two names for one program split its users, and let two copies be loaded at once. The hint comes for the first
    easyconfig of a name, if software that is called much the same has the same homepage or source file, or if
    the one that the homepage names has the same source file. Bindings and what depends on that software are fine.

    Bad (c/cog_wheel/cog_wheel-2.0.eb):
        name = 'cog_wheel'
        version = '2.0'
        homepage = 'https://example.org/cogwheel'
        toolchain = SYSTEM
    Good (c/cogwheel/cogwheel-2.0.eb):
        name = 'cogwheel'
        version = '2.0'
        homepage = 'https://example.org/cogwheel'
        toolchain = SYSTEM
    """
    name = easyconfig.name
    if not name or has_precedents(easyconfig, repository):
        return
    for other in namesakes(easyconfig, repository):
        # A difference in case alone is an error of file-name-mismatch.
        if other.lower() == name.lower() or easyconfig.dependency(other) or not (entries := repository.named(other)):
            continue
        if shared := _shared(easyconfig, max(entries, key=lambda one: version_key(one.version)), repository):
            message = f"`{other}` exists already, with the same {shared}. If this is the same software, use that name"
            yield Finding(easyconfig.settings["name"].value, message)
            return


def _shared(easyconfig: Easyconfig, entry: Entry, repository: Repository) -> str | None:
    other = repository.load(entry)
    if other is None or other.dependency(easyconfig.name or ""):
        return None
    # Another language's binding may come from the same place.
    if _is_python(other) != _is_python(easyconfig):
        return None
    if (easyconfig.name or "").startswith(f"{other.name}-") and easyconfig.dependency(_ending(easyconfig)):
        return None
    if not _digests(easyconfig).isdisjoint(_digests(other)):
        return "source"
    # Under quite another name, the homepage is more likely left from a copy, which template-leftover reports.
    shorter, longer = sorted([letters(other.name), letters(easyconfig.name)], key=len)
    is_alike = shorter in longer and longer.replace(shorter, "", 1) in ("", "lib", "py", "python")
    return "homepage" if is_alike and "." in _homepage(other) and _homepage(other) == _homepage(easyconfig) else None


def _ending(easyconfig: Easyconfig) -> str:
    """Where the name of a binding has its language."""
    return (easyconfig.name or "").rpartition("-")[2]


def _is_python(easyconfig: Easyconfig) -> bool:
    return easyconfig.easyblock is not None and easyconfig.easyblock.is_a("PythonBundle", "PythonPackage")


def _digests(easyconfig: Easyconfig) -> set[str]:
    checksums = [source.checksum for source in easyconfig.sources[:1] if source.checksum]
    return {digest.text for checksum in checksums for digest in checksum.digests if digest.text}


def _homepage(easyconfig: Easyconfig) -> str:
    return (easyconfig.text("homepage") or "").lower().rpartition("://")[2].removeprefix("www.").rstrip("/")
