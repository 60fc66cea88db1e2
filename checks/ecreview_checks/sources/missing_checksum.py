from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from ecreview.api import (
    Checksum,
    ChecksumList,
    Download,
    Easyconfig,
    Finding,
    Fix,
    Pairing,
    Repository,
    Section,
    Severity,
    Span,
    downloads_of,
    remembered,
    rule,
)
from ecreview_checks.sources._names import label


@rule(Severity.ERROR, site=True, when_touched=True)
def missing_checksum(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A source or patch has no checksum, or a checksum has no file.

    Without a checksum EasyBuild builds whatever the server sends. Upstream's CI wants exactly one entry in `checksums`
    for each source, crate and patch, in that order, in extensions and components too. `eb --inject-checksums` writes
    them. An entry may be `None` where no checksum can be given, and a `checksums.json` beside the easyconfig may stand
    in for the whole list. An extension with `nosource` needs them only for its patches.

    EasyBuild pairs files and checksums by position. The site profile reports only a gap or a leftover that shifts
    later entries onto the wrong files, because then the build fails.

    EasyBuild reads `checksums.json` as soon as one file has no checksum or `None`, and stops if that is not UTF-8
    without a byte-order mark, is not JSON, or holds no object. That is reported in every profile.

    The fixes are unsafe, since the list changes. They add the checksum of a patch that lies in the repository, split a
    dict that has the keys of several files, and remove a leftover if it is certain which entry that is.

    Bad:
        sources = [SOURCE_TAR_GZ]
    Good:
        sources = [SOURCE_TAR_GZ]
        checksums = ['5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2']
    """
    lists = repository.checksum_lists(easyconfig)
    unreadable = next((checksums for checksums in lists if checksums.json_fault), None)
    if unreadable:
        first = next(file.download for file in unreadable.files if file.needs_json)
        message = f"EasyBuild looks for the checksum of {label(first)} in `checksums.json`, and cannot read that"
        yield Finding(_place(first), f"{message}: {unreadable.json_fault}. Mend that file")
    for checksums in lists:
        may_be_stored = unreadable and not checksums.is_balanced and not checksums.left_over
        if checksums.is_in_order and (checksums.is_exempt or may_be_stored):
            continue
        if checksums.is_balanced:
            yield from _unkeyed_ctypes_patch(checksums)
        elif not _lacks_comma(checksums):
            yield from _left_over(checksums) if checksums.left_over else _missing(checksums)


def _lacks_comma(checksums: ChecksumList) -> bool:
    """Two patches or checksums ran together, which is reported where it happened."""
    is_glued = any(not file.sha256 and (file.download.name or "").count(".patch") > 1 for file in checksums.files)
    return is_glued or any(len(checksum.value.text or "") >= 128 for checksum in checksums.section.checksums)


def _missing(checksums: ChecksumList) -> Iterator[Finding]:
    files, section = [file for file in checksums.files if file.checksum is None], checksums.section
    if checksums.stored:
        named = [(file, name) for file in files if (name := file.download.name) and "%(" not in name]
        if absent := [file for file, name in named if name not in checksums.stored]:
            message = f"{_subject(absent)} no checksum, here or in `checksums.json`"
            yield Finding(absent[0].download.name_value, message, site=False, about=_labels(absent))
        return
    names = Counter(file.download.name for file in checksums.files)
    edits = checksums.add({file.download: file.sha256 for file in files}) if section.checksums else []
    fix = Fix.unsafe("Add the checksum of the patch", edits) if edits else None
    if files[0].download.name and names[files[0].download.name] > 1:
        advice = "It is listed twice: remove one, unless that is meant"
    elif any(file.stray and file.stray.value.type is not str for file in files):
        advice = "A dict or tuple is one entry, with alternatives for one file. Give each file an entry of its own"
        fix = Fix.unsafe("Give each file an entry", checksums.split())
    elif len(files) == 1 and files[0].sha256:
        advice = f"Add `{files[0].sha256}` to `checksums`"
    else:
        advice = f"Add {'them' if files[1:] else 'it'} with `eb --inject-checksums`"
    shift = "" if checksums.is_in_order else ", so EasyBuild takes later ones for the wrong files"
    message = f"{_subject(files)} no checksum{shift}. {advice}"
    yield Finding(_place(files[0].download), message, fix=fix, site=not checksums.is_in_order, about=_labels(files))


def _labels(files: list[Pairing]) -> list[str]:
    return [label(file.download) for file in files]


def _place(download: Download) -> Span:
    return download.section.span if download.is_inherited else download.name_value.span


def _subject(files: list[Pairing]) -> str:
    first = label(files[0].download)
    first = first[0].upper() + first[1:]
    if len(files) == 2 and files[1].download.name:
        return f"{first} and {label(files[1].download)} have"
    return f"{first} and {len(files) - 1} more have" if files[1:] else f"{first} has"


def _left_over(checksums: ChecksumList) -> Iterator[Finding]:
    section, easyconfig, count = checksums.section, checksums.section.easyconfig, len(checksums.files)
    if easyconfig.easyblock is None:  # it may add files of its own
        return
    if section is easyconfig and any(one.get("checksums") is None for one in easyconfig.components):
        return  # meant for a component, which is reported
    setting, total = section.settings.get("checksums"), len(section.checksums)
    taken = {digest.text for file in checksums.files if file.checksum for digest in file.checksum.digests}
    own = {file.download.name: file for file in checksums.files}
    for position, checksum in checksums.left_over.items():
        message, is_certain = _why_left_over(checksums, checksum, own)
        is_repeated = bool(checksum.digests) and all(digest.text in taken for digest in checksum.digests)
        removal = setting.remove if setting and total == 1 else checksum.value.remove
        fix = Fix.unsafe("Remove the checksum", removal) if setting and (is_certain or is_repeated) else None
        yield Finding(checksum, message, fix=fix, site=position < count)


def _why_left_over(checksums: ChecksumList, checksum: Checksum, own: Mapping[str | None, Pairing]) -> tuple[str, bool]:
    """A message, and whether it is certain that this entry must go."""
    section, count = checksums.section, len(checksums.files)
    key = section.resolved(checksum.keys[0]) if checksum.keys else None
    if key and (file := own.get(key)):
        is_refuted = file.sha256 is not None and file.is_plainly_right
        return f"There is a second entry for `{key}`. Remove one, or put alternatives in a tuple", is_refuted
    if key and (owner := _unchecked_files(section.easyconfig).get(key)):
        return f"This checksum is for `{key}`. Move it to the `checksums` of `{owner.name}`", False
    if key:
        return f"There is a checksum for `{key}`, but no source or patch has that name. Remove it", True
    if not count:
        return f"`{section.name}` has no source or patch for this checksum. Remove it", True
    is_certain = checksums.is_stale(checksum)
    which = "this one is left over. Remove it" if is_certain else "one is left over. Remove the stale one"
    message = f"There are {len(section.checksums)} checksums for {count} file{'s' * (count > 1)}, and {which}"
    return f"{message}, or put alternatives for one file in a tuple", is_certain


@remembered
def _unchecked_files(easyconfig: Easyconfig) -> Mapping[str | None, Section]:
    """The sections that have no checksums, by the names of their files."""
    sections = (easyconfig, *easyconfig.components, *easyconfig.extensions)
    return {file.name: one for one in sections if not one.checksums for file in downloads_of(one)}


def _unkeyed_ctypes_patch(checksums: ChecksumList) -> Iterator[Finding]:
    setting = checksums.section.settings.get("patch_ctypes_ld_library_path")
    for file in checksums.files if setting else ():
        name, entry = file.download.name, file.checksum and file.checksum.value
        if setting and file.download.value is setting.value and name and entry and entry.type is str:
            edits = entry.replace(f"{{{checksums.section.easyconfig.source.quote(name)}: {entry.code}}}")
            message = f"Upstream's CI finds the checksum of `{name}` only by name. Write it as a dict with that key"
            yield Finding(entry, message, fix=Fix.unsafe("Add the key", edits), site=False)
