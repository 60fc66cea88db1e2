from collections.abc import Iterator, Sequence

from ecreview.api import (
    ITERATED_OPTIONS,
    Easyconfig,
    Entry,
    Finding,
    Repository,
    Severity,
    Span,
    Value,
    release_key,
    rule,
    table,
    variant_of,
)

from ._wording import listed

_CUSTOMS = table("dependency_customs")
_OPTIONS = (*ITERATED_OPTIONS, "runtest")
_MOST_SIBLINGS = 3


@rule(Severity.HINT)
def sibling_drift(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The file drops or changes something that the closest older easyconfigs of the software have.

    Maintainers compare a new file with its siblings, and ask why they differ: it was often written from scratch or
    copied from an old one, and loses a fix. Against a sibling of the same version, a dropped patch, run-time dependency
    or alternative checksum counts, and so do another easyblock or download site and the loss of all build options. A
    new version may well need less, so there it must differ from up to three siblings that agree: in having no options,
    or in giving up a bundle or the software's own easyblock.

    A file that has a successor with the same easyblock is left alone. A comment that names what was dropped settles it.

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
    if easyconfig.easyblock is None or not easyconfig.knows_all_dependencies:
        return
    loaded = [easyconfig.previous, *map(repository.load, _older(easyconfig, repository)[:_MOST_SIBLINGS])]
    siblings = [one for one in loaded if one is not None and one.name == easyconfig.name][:_MOST_SIBLINGS]
    if not siblings:
        return
    comments = " ".join(comment.text for comment in easyconfig.source.comments).lower()
    closest = siblings[0]
    is_same_version = closest.version == easyconfig.version
    if is_same_version or len(siblings) > 1:
        yield from _changes(easyconfig, siblings[:1] if is_same_version else siblings, comments)
    if is_same_version and closest.easyblock_name == easyconfig.easyblock_name:
        yield from _losses(easyconfig, closest, comments, repository)


def _older(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """With the same variant and compilers, since other builds differ for good reasons."""
    toolchain, suffix = easyconfig.toolchain, easyconfig.versionsuffix
    if toolchain is None or suffix is None or not easyconfig.version:
        return []
    own = release_key(easyconfig.version), release_key(repository.gcc_version(toolchain) or "")
    older = []
    for entry in repository.siblings(easyconfig):
        if variant_of(entry.versionsuffix) != variant_of(suffix):
            break
        age = release_key(entry.version), release_key(repository.gcc_version(entry.toolchain) or "")
        if age < own and repository.compilers(entry.toolchain) == repository.compilers(toolchain):
            older.append(entry)
        elif age > own and age[1] >= own[1] and entry.easyblock_name == easyconfig.easyblock_name:
            return []  # a successor is built the same way, so the difference has been through review
    return older


def _changes(easyconfig: Easyconfig, siblings: Sequence[Easyconfig], comments: str) -> Iterator[Finding]:
    """From what all these siblings agree on."""
    names = listed([sibling.source.name for sibling in siblings])
    does = "" if len(siblings) > 1 else "s"
    easyblocks = {sibling.easyblock_name for sibling in siblings}
    if easyconfig.easyblock_name not in easyblocks:
        old = siblings[0].easyblock if len(easyblocks) == 1 else None
        if old and old.name.lower() not in comments and not _is_progress(easyconfig, siblings[0]):
            message = f"{names} use{does} `{old.name}`, not `{easyconfig.easyblock_name}`. Keep that, or say why not"
            yield Finding(easyconfig.get("easyblock") or easyconfig, message)
        return
    if not easyconfig.find(*_OPTIONS):
        options = [f"`{name}`" for name in _OPTIONS if all(one.text(name) for one in siblings) and name not in comments]
        if options and len({tuple(map(one.text, _OPTIONS)) for one in siblings}) == 1:
            yield Finding(easyconfig, f"{names} set{does} {listed(options)}. Check that this file can do without")
    sites = [_sites(sibling) for sibling in siblings]
    is_same_version = siblings[0].version == easyconfig.version
    if is_same_version and all(sites) and _sites(easyconfig) and not any(site & _sites(easyconfig) for site in sites):
        value = easyconfig.get("source_urls") or easyconfig
        yield Finding(value, f"{names} download{does} from `{min(sites[0])}`. Check that the sources have moved")


def _is_progress(easyconfig: Easyconfig, sibling: Easyconfig) -> bool:
    """A bundle or the software's own easyblock is always welcome, and a new version may have a new build system."""
    new, old, bundles = easyconfig.easyblock, sibling.easyblock, _CUSTOMS["bundle_easyblocks"]
    if new is None or old is None or not new.is_generic or new.name in (f"Cargo{old.name}", *bundles):
        return True
    return sibling.version != easyconfig.version and old.is_generic and old.name not in bundles


def _sites(easyconfig: Easyconfig) -> set[str]:
    """The last two labels of each host, so that mirrors count as one."""
    hosts = [url.split("/")[2] for url in easyconfig.source_urls if url.count("/") >= 2]
    return {".".join(host.split(".")[-2:]).replace("python.org", "pythonhosted.org") for host in hosts}


def _losses(easyconfig: Easyconfig, sibling: Easyconfig, comments: str, repository: Repository) -> Iterator[Finding]:
    """What the same version had."""
    has = f"{sibling.source.name} has"
    advice = "Keep it, or say in a comment why it is not needed"
    patches = [patch.filename for patch in sibling.patches if patch.filename]
    if len(easyconfig.patches) < len(patches):
        kept = {patch.filename for patch in easyconfig.patches}
        if lost := [f"`{name}`" for name in patches if name not in kept and name.lower() not in comments]:
            yield Finding(_place(easyconfig, "patches"), f"{has} the patch {listed(lost)}. {advice}")
    needed = {one.name for one in sibling.all_dependencies if one.name and one.is_run_time}
    needed -= {*_CUSTOMS["come_and_go"], *(one.name for one in easyconfig.all_dependencies)}
    if needed and (loaded := repository.build_environment(easyconfig)) is not None:
        needed -= {entry.name for entry in loaded}
        text, had = easyconfig.source.text.lower(), {one.name for one in sibling.all_dependencies}
        is_swapped = any(one.is_run_time and one.name not in had for one in easyconfig.all_dependencies)
        if not is_swapped and (lost := [f"`{name}`" for name in sorted(needed) if name.lower() not in text]):
            yield Finding(_place(easyconfig, "dependencies"), f"{has} the dependency {listed(lost)}. {advice}")
    # A source that was published twice needs both checksums, and `eb --inject-checksums` keeps only one.
    alternatives = {name: digests for name, digests, _ in _checksums(sibling) if len(digests) > 1}
    for name, digests, place in _checksums(easyconfig) if alternatives else ():
        if digests < alternatives.get(name, set()):
            yield Finding(place, f"{sibling.source.name} accepts more than one checksum for `{name}`. Keep them all")


def _checksums(easyconfig: Easyconfig) -> Iterator[tuple[str, set[str], Value]]:
    for source in (source for section in easyconfig.sections for source in section.sources):
        if source.filename and source.checksum:
            yield source.filename, {one.text for one in source.checksum.digests if one.text}, source.checksum.value


def _place(easyconfig: Easyconfig, parameter: str) -> Span:
    setting = easyconfig.settings.get(parameter)
    return setting.name_span if setting else easyconfig.span
