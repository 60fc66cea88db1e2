from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecreview.api import (
    ChecksumList,
    Easyconfig,
    Finding,
    Fix,
    Pairing,
    Repository,
    Section,
    Severity,
    is_helper_name,
    nearest,
    rule,
)
from ecreview_checks.sources._checksums import correction
from ecreview_checks.sources._gaps import LISTS, about_gaps, place_of
from ecreview_checks.sources._left_over import about_left_over
from ecreview_checks.sources._names import label

if TYPE_CHECKING:
    from ecreview.api import Archives

_TYPO = 0.8
_CTYPES_PATCH = "patch_ctypes_ld_library_path"


@rule(Severity.ERROR, site=True, when_touched=True)
def missing_checksum(easyconfig: Easyconfig, repository: Repository, archives: Archives | None) -> Iterator[Finding]:
    """A source or patch has no checksum, or a checksum has no file.

    Without a checksum EasyBuild builds whatever the server sends. Upstream's CI wants exactly one entry in `checksums`
    for each source, crate and patch, in that order, in extensions and components too. `eb --inject-checksums` writes
    them, but for components. A `checksums.json` beside the easyconfig may stand in for the whole list. An extension
    with `nosource` needs them only for its patches. An entry may be `None` where no checksum can be given: elsewhere
    that is a hint, unless a comment gives the reason.

    EasyBuild pairs files and checksums by position. The site profile reports only a gap or a leftover that shifts
    later entries onto the wrong files, because then the build fails.

    EasyBuild reads `checksums.json` as soon as one file has no checksum or `None`, and stops if that is not UTF-8
    without a byte-order mark, is not JSON, or holds no object. That is reported in every profile.

    The fixes are unsafe, since the list changes. They add the checksum of a patch that lies in the repository, of a
    source that `--source-path` or `--fetch` gives, or the one that another easyconfig has for the same download. Other
    entries and comments stay. They split a dict that has the keys of several files, and remove a leftover if it is
    certain which entry that is.

    Bad:
        sources = [SOURCE_TAR_GZ]
    Good:
        sources = [SOURCE_TAR_GZ]
        checksums = ['5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2']
    """
    lists = (archives or repository).checksum_lists(easyconfig)
    unreadable = next((checksums for checksums in lists if checksums.json_fault), None)
    if unreadable:
        first = next(file.download for file in unreadable.files if file.needs_json)
        message = f"EasyBuild looks for the checksum of {label(first)} in `checksums.json`, and cannot read that"
        yield Finding(place_of(first), f"{message}: {unreadable.json_fault}. Mend that file")
    for checksums in lists:
        if checksums.is_balanced and _CTYPES_PATCH not in checksums.section.settings:
            continue
        may_be_stored = unreadable and not checksums.is_balanced and not checksums.left_over
        if checksums.is_in_order and (checksums.is_exempt or may_be_stored):
            continue
        if checksums.is_balanced:
            yield from _unkeyed_ctypes_patch(checksums)
        elif not _lacks_comma(checksums) and not _has_misspelt_list(checksums.section):
            yield from about_left_over(checksums) if checksums.left_over else about_gaps(checksums)


def _lacks_comma(checksums: ChecksumList) -> bool:
    """Two patches or checksums ran together, which is reported where it happened."""
    is_glued = any(not file.sha256 and (file.download.name or "").count(".patch") > 1 for file in checksums.files)
    return is_glued or any(len(checksum.value.text or "") >= 128 for checksum in checksums.section.checksums)


def _has_misspelt_list(section: Section) -> bool:
    """Which `unknown-parameter` reports. Once that is mended, the files and checksums may well pair up."""
    written = {*section.settings, *(section.defaults.settings if section.defaults else ())}
    knowledge, absent = section.easyconfig.knowledge, [name for name in LISTS if section.get(name) is None]
    unknown = written.difference(knowledge.parameters, knowledge.extension_keys, section.parameter_names or ())
    return any(nearest(name, absent, _TYPO) for name in unknown if not is_helper_name(name))


def _unkeyed_ctypes_patch(checksums: ChecksumList) -> Iterator[Finding]:
    setting = checksums.section.settings.get(_CTYPES_PATCH)
    for file in checksums.files if setting else ():
        name, entry = file.download.name, file.checksum and file.checksum.value
        if setting and file.download.value is setting.value and name and entry and entry.type is str:
            edits = entry.replace(f"{{{checksums.section.easyconfig.source.quote(name)}: {entry.code}}}")
            message = f"Upstream's CI finds the checksum of `{name}` only by name. Write it as a dict with that key"
            yield Finding(entry, message, fix=Fix.unsafe("Add the key", edits), site=False)


@missing_checksum.also(Severity.HINT, notable=True, mentions=["None"])
def needlessly_none(easyconfig: Easyconfig, repository: Repository, archives: Archives | None) -> Iterator[Finding]:
    for checksums in (archives or repository).checksum_lists(easyconfig):
        for file in checksums.files if checksums.is_balanced and not checksums.is_exempt else ():
            download, digests = file.download, file.own_digests
            if len(digests) != 1 or digests[0].type is not type(None) or file.stored or not _is_stable(file):
                continue
            place = checksums.section.settings.get("checksums") if len(checksums.files) == 1 else None
            comments = easyconfig.source.comments_about((place or digests[0]).span)
            if any(len(comment.text.split()) > 2 for comment in comments):  # more than a file's name
                continue
            what = "A clone packed as `.tar.xz` has a stable one" if download.is_clone else "So anything is accepted"
            advice, digest = correction(file, "one")
            message = f"The checksum of {label(download)} is `None`. {what}. {advice}, or say why there is none"
            yield Finding(digests[0], message, fix=Fix.unsafe("Write the known checksum", file.write(digest)))


def _is_stable(file: Pairing) -> bool:
    clone = file.download.clone
    return (
        clone.is_reproducible
        if clone
        else bool(file.sha256 or (file.download.kind != "patch" and file.download.own_urls))
    )
