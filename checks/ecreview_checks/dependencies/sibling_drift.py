from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.api import (
    ITERATED_OPTIONS,
    Easyconfig,
    Finding,
    Repository,
    Severity,
    Value,
    downloads_of,
    has_successor,
    lost_traits,
    precedents,
    predecessors,
    rule,
    table,
)

from ._listings import unlike_other_listings
from ._losses import losses, lost_modulenames, subject

_BUNDLES = table("dependency_customs")["bundle_easyblocks"]


@rule(Severity.HINT, notable=True)
def sibling_drift(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The file drops or changes something that the closest older easyconfigs of the software have.

    Maintainers compare a new file with its siblings, and ask why they differ: it was often written from scratch or
    copied from an old one, and loses a fix. What counts is a lost dependency, patch, option, toolchain option, test,
    sanity command, `modulename` or alternative checksum, and another easyblock or download site.
    One sibling of the same version is precedent enough. A new version may well need less, so there up to three siblings
    must agree, and the weaker signs are left to the strict profile. That also compares a new extension's `modulename`
    with other easyconfigs that install it.

    Of a new major version, only the `modulename` of other extensions is compared. A file that has a successor with the
    same easyblock is left alone, and files that come with the same change are no precedent. A comment that names what
    was dropped settles it. The unsafe fix restores a `modulename`, or a dependency of the same version.

    Bad (w/widget/widget-1.0-GCC-13.3.0.eb):
        easyblock = 'ConfigureMake'
        name = 'widget'
        version = '1.0'
        toolchain = {'name': 'GCC', 'version': '13.3.0'}
    Good (w/widget/widget-1.0-GCC-13.3.0.eb):
        easyblock = 'ConfigureMake'
        name = 'widget'
        version = '1.0'
        toolchain = {'name': 'GCC', 'version': '13.3.0'}
        patches = ['widget-1.0_fix-overflow.patch']
        dependencies = [('zlib', '1.3.1')]
    """
    yield from _other_site(easyconfig, _twins_with_other_compilers(easyconfig, repository))
    if not _is_open_to_review(easyconfig, repository) or not (siblings := predecessors(easyconfig, repository)):
        return
    if _is_new_major_version(easyconfig, siblings[0]):
        others = [one for one in lost_traits(easyconfig, siblings) if one.section.version != easyconfig.version]
        yield from lost_modulenames(siblings, others)
        return
    if siblings[0].version == easyconfig.version:
        siblings = siblings[:1]
        yield from _lost_checksums(easyconfig, siblings[0])
    yield from _other_site(easyconfig, siblings)
    if siblings[0].easyblock_name == easyconfig.easyblock_name:
        alike = [one for one in siblings if one.easyblock_name == easyconfig.easyblock_name]
        yield from losses(easyconfig, alike, repository)
    else:
        yield from _other_easyblock(easyconfig, siblings)


@sibling_drift.also(Severity.HINT, mentions=["exts_list"])
def _other_listings(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Apart, since it reads the bundles of several generations, which the default profile should not wait for."""
    if _is_open_to_review(easyconfig, repository):
        yield from unlike_other_listings(easyconfig, repository)


def _is_open_to_review(easyconfig: Easyconfig, repository: Repository) -> bool:
    """If a successor is built the same way, any difference has been through review."""
    if easyconfig.easyblock is None or not easyconfig.knows_all_dependencies:
        return False
    return not has_successor(easyconfig, repository, easyblock=easyconfig.easyblock_name)


def _is_new_major_version(easyconfig: Easyconfig, sibling: Easyconfig) -> bool:
    """That is often built quite differently. A year or a date at the start tells nothing of the kind."""
    new, old = ((one.version or "").partition(".")[0] for one in (easyconfig, sibling))
    return new != old and len(new) <= 2


def _twins_with_other_compilers(easyconfig: Easyconfig, repository: Repository) -> list[Easyconfig]:
    """The first build with its compilers has no predecessor, but the sources of its version are the same for all."""
    builds = [one for one in repository.named(easyconfig.name or "") if one.version == easyconfig.version]
    if all(map(repository.is_checked, builds)):  # and so are no precedents
        return []
    siblings, toolchain = precedents(easyconfig, repository), easyconfig.toolchain
    twins = [one for one in siblings if one.version == easyconfig.version]
    # A prebuilt package does not come from where the sources do.
    build = easyconfig.versionsuffix, easyconfig.easyblock_name
    alike = [one for one in twins if (one.versionsuffix, one.easyblock_name) == build]
    if toolchain is None or not alike:
        return []
    if repository.compilers(toolchain) in (repository.compilers(one.toolchain) for one in siblings):
        return []
    return list(filter(None, map(repository.load, alike[:1])))


def _other_easyblock(easyconfig: Easyconfig, siblings: Sequence[Easyconfig]) -> Iterator[Finding]:
    new, old, is_same_version = easyconfig.easyblock, siblings[0].easyblock, siblings[0].version == easyconfig.version
    if new is None or old is None or any(one.easyblock_name != old.name for one in siblings):
        return
    # A bundle or the software's own easyblock is always welcome.
    if not new.is_generic or new.name in (f"Cargo{old.name}", *_BUNDLES):
        return
    comments = " ".join(comment.text for comment in easyconfig.source.comments).lower()
    place = easyconfig.get("easyblock") or easyconfig
    if is_same_version or not old.is_generic or old.name in _BUNDLES:
        if old.name.lower() not in comments:
            message = f"{subject(siblings, 'uses', 'use')} `{old.name}`, not `{new.name}`. Keep that, or say why not"
            yield Finding(place, message, notable=is_same_version or not old.is_generic)
    # A new version may have a new build system, but what the old options chose is still to be chosen.
    elif len(siblings) > 1 and not easyconfig.find(*ITERATED_OPTIONS):
        for name in [name for name in ITERATED_OPTIONS if all(one.text(name) for one in siblings)][:1]:
            message = f"{subject(siblings, 'sets', 'set')} `{name}`. Check that `{new.name}` builds the same without"
            yield Finding(place, message, notable=False)


def _other_site(easyconfig: Easyconfig, siblings: Sequence[Easyconfig]) -> Iterator[Finding]:
    if not siblings:
        return
    own, others = _sites(easyconfig), [_sites(sibling) for sibling in siblings]
    is_same_version = siblings[0].version == easyconfig.version
    if not own or not (shared := set.intersection(*others)) or any(own & one for one in others):
        return
    # A new version is often the first on GitHub or PyPI.
    if is_same_version or (len(siblings) > 1 and own.isdisjoint(["github.com", "pythonhosted.org"])):
        download = subject(siblings, "downloads", "download")
        message = f"{download} from `{min(shared)}`. Check that the sources have moved"
        yield Finding(easyconfig.get("source_urls") or easyconfig, message, notable=False)


def _sites(easyconfig: Easyconfig) -> set[str]:
    """The last two labels of each host, so that mirrors count as one."""
    urls = [url for download in downloads_of(easyconfig) for url in download.written_urls]
    # Of a pair, which EasyBuild puts the file's name between, the first half has the host.
    urls += [easyconfig.fill(text) for item in easyconfig.items("source_urls") for _, text in item.strings()[:1]]
    hosts = [url.split("/")[2] for url in urls if url.count("/") >= 2]
    return {".".join(host.split(".")[-2:]).replace("python.org", "pythonhosted.org") for host in hosts}


def _lost_checksums(easyconfig: Easyconfig, sibling: Easyconfig) -> Iterator[Finding]:
    """A source that was published twice needs both checksums, and `eb --inject-checksums` keeps only one."""
    alternatives = {name: digests for name, digests, _ in _checksums(sibling) if len(digests) > 1}
    for name, digests, place in _checksums(easyconfig) if alternatives else ():
        if digests < alternatives.get(name, set()):
            yield Finding(place, f"{sibling.source.name} accepts more than one checksum for `{name}`. Keep them all")


def _checksums(easyconfig: Easyconfig) -> Iterator[tuple[str, set[str], Value]]:
    for source in (source for section in easyconfig.sections for source in section.sources):
        if source.filename and source.checksum:
            yield source.filename, {one.text for one in source.checksum.digests if one.text}, source.checksum.value
