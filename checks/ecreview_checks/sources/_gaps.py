"""Files that have no checksum, for missing-checksum."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ecreview.api import ChecksumList, Component, Download, Extension, Finding, Fix, Pairing, Span, listed
from ecreview_checks.sources._checksums import how_to_get, reaching
from ecreview_checks.sources._names import label

LISTS = ("checksums", "patches", "postinstallpatches", "sources")


def about_gaps(checksums: ChecksumList) -> Iterator[Finding]:
    files, section = [file for file in checksums.files if file.checksum is None], checksums.section
    if checksums.stored:
        named = [(file, name) for file in files if (name := file.download.name) and "%(" not in name]
        if absent := [file for file, name in named if name not in checksums.stored]:
            message = f"{_subject(absent)} no checksum, here or in `checksums.json`"
            message += f". Add `{absent[0].sha256}` there" if _has_source_at_hand(absent) and not absent[1:] else ""
            yield Finding(absent[0].download.name_value, message, site=False, about=_labels(absent))
        return
    names = Counter(file.download.name for file in checksums.files)
    digests, place = (
        _digests(files),
        reaching(section.easyconfig, place_of(files[0].download), _gap(checksums, files[0])),
    )
    edits = checksums.add(digests) if digests else []
    fix = Fix.unsafe("Add the known checksum", edits) if edits else None
    if files[0].download.name and names[files[0].download.name] > 1:
        advice = "It is listed twice: remove one, unless that is meant"
    elif any(file.stray and file.stray.value.type is not str for file in files):
        advice = "A dict or tuple is one entry, with alternatives for one file. Give each file an entry of its own"
        fix = Fix.unsafe("Give each file an entry", checksums.split())
    elif len(files) == 1 and digests:
        known = files[0].known
        known = known if known and digests[files[0].download] in known.digests else None
        advice = f"Add `{digests[files[0].download]}` to `checksums`" + (
            f", as in {known.entry.file_name}" if known else ""
        )
    elif digests and _has_source_at_hand(files):
        advice = "Add those of the files at hand"
    elif _has_source_at_hand(files):
        lacking = [label(file.download) for file in files if not file.sha256]
        advice = f"They can be filled in only together, and there is no trustworthy file for {listed(lacking, most=3)}"
    elif len(files) == 1 and (clone := files[0].download.clone) and clone.has("keep_git_dir"):
        advice = "With `keep_git_dir` it can have none, so add `None` to `checksums`"
    else:
        advice = how_to_get(files[0].download, "them" if files[1:] else "it")
    shift = "" if checksums.is_in_order else ", so EasyBuild takes later ones for the wrong files"
    message = f"{_subject(files)} no checksum{shift}. {advice}"
    yield Finding(place, message, fix=fix, site=not checksums.is_in_order, about=_labels(files))


def _has_source_at_hand(files: list[Pairing]) -> bool:
    return any(file.sha256 and file.download.kind != "patch" for file in files)


def _digests(files: list[Pairing]) -> dict[Download, str]:
    """For all of them, or for none."""
    found = {}
    present = {digest.text for checksum in files[0].download.section.checksums for digest in checksum.digests}
    for file in files:
        digest = file.sha256 or (file.known.sha256 if file.known else None)
        if not digest or (digest in present and not file.sha256):  # then the gap is another file's
            return {}
        found[file.download] = digest
    return found


def _gap(checksums: ChecksumList, file: Pairing) -> Span | None:
    """What the new entry is to follow, or the entry that it is to be taken out of."""
    section = checksums.section
    if file.stray:
        return file.stray.span
    if written := section.settings.get("checksums"):
        earlier = [one.checksum for one in checksums.files[: checksums.files.index(file)] if one.checksum]
        return earlier[-1].span if earlier else written.name_span
    if isinstance(section, (Extension, Component)):
        return section.value.span
    lists = [setting.span for name in ("source_urls", "crates", *LISTS) if (setting := section.settings.get(name))]
    return max(lists, default=None)


def _labels(files: list[Pairing]) -> list[str]:
    return [label(file.download) for file in files]


def place_of(download: Download) -> Span:
    return download.section.span if download.is_inherited else download.name_value.span


def _subject(files: list[Pairing]) -> str:
    first = label(files[0].download)
    first = first[0].upper() + first[1:]
    if len(files) == 2 and files[1].download.name:
        return f"{first} and {label(files[1].download)} have"
    return f"{first} and {len(files) - 1} more have" if files[1:] else f"{first} has"
