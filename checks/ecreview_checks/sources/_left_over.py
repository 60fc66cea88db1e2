"""Checksums that have no file, for missing-checksum."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ecreview.api import Checksum, ChecksumList, Easyconfig, Finding, Fix, Pairing, Section, downloads_of, remembered


def about_left_over(checksums: ChecksumList) -> Iterator[Finding]:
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
