from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import ChecksumList, Easyconfig, Finding, Fix, Pairing, Repository, Severity, rule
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

    The fix adds the checksum of a patch that lies in the repository, which is safe. Removing a leftover is unsafe.

    Bad:
        sources = [SOURCE_TAR_GZ]
    Good:
        sources = [SOURCE_TAR_GZ]
        checksums = ['5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2']
    """
    for checksums in repository.checksum_lists(easyconfig):
        if checksums.is_exempt and checksums.is_in_order:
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
            yield Finding(absent[0].download.name_value, message, site=False)
        return
    advice = f"Add {'them' if files[1:] else 'it'} with `eb --inject-checksums`"
    if len(files) == 1 and files[0].sha256:
        advice = f"Add `{files[0].sha256}` to `checksums`"
    shift = "" if checksums.is_in_order else ", so EasyBuild takes later ones for the wrong files"
    edits = checksums.add({file.download: file.sha256 for file in files}) if section.checksums else []
    yield Finding(
        section if files[0].download.is_inherited else files[0].download.name_value,
        f"{_subject(files)} no checksum{shift}. {advice}",
        fix=Fix.safe("Add the checksum of the patch", edits),
        site=not checksums.is_in_order,
    )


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
    for position, checksum in checksums.left_over.items():
        if checksum.keys and (key := section.resolved(checksum.keys[0])):
            message = f"There is a checksum for `{key}`, but no source or patch has that name. Remove it"
        elif count:
            message = f"There are {total} checksums for {count} file{'s' * (count > 1)}, and this one is left over. "
            message += "Remove it, or put alternatives for one file in a tuple"
        else:
            message = f"`{section.name}` has no source or patch for this checksum. Remove it"
        removal = setting.remove if setting and total == 1 else checksum.value.remove
        fix = Fix.unsafe("Remove the checksum", removal) if setting else None
        yield Finding(checksum, message, fix=fix, site=position < count)


def _unkeyed_ctypes_patch(checksums: ChecksumList) -> Iterator[Finding]:
    setting = checksums.section.settings.get("patch_ctypes_ld_library_path")
    for file in checksums.files if setting else ():
        name, entry = file.download.name, file.checksum and file.checksum.value
        if setting and file.download.value is setting.value and name and entry and entry.type is str:
            edits = entry.replace(f"{{{checksums.section.easyconfig.source.quote(name)}: {entry.code}}}")
            message = f"Upstream's CI finds the checksum of `{name}` only by name. Write it as a dict with that key"
            yield Finding(entry, message, fix=Fix.unsafe("Add the key", edits), site=False)
