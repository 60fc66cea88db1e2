"""What other downloads tell of a checksum, for invalid-checksum."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Fix,
    Pairing,
    Repository,
    Severity,
    Value,
    is_sha256,
    version_key,
)
from ecreview_checks.sources._checksums import correction, how_to_get
from ecreview_checks.sources._names import label


def about_other_downloads(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    reported: set[Value] = set()
    for shared in repository.shared_digests(easyconfig):
        # A source that is kept in the repository, such as a makefile, is often copied for each version.
        if shared.digest in reported or shared.may_be_one_file or repository.local_file(shared.download):
            continue
        ours, theirs, entry = shared.download.section.version or "", shared.other.section.version or "", shared.entry
        is_newer = entry is None or version_key(theirs) < version_key(ours)
        if entry and not is_newer and repository.is_checked(entry):
            continue  # copies usually go from old to new, so it is left to the newer file
        fault = f"still has the checksum of version {theirs}"
        if entry:
            fault = f"has the same checksum as version {theirs} in {entry.file_name}"
            fault += "" if is_newer else ", so one of the two is wrong"
        reported.add(shared.digest)
        advice, digest = correction(shared)
        edits = shared.digest.replace_with_string(digest) if digest and digest != shared.digest.text else []
        advice = advice if digest != shared.digest.text else how_to_get(shared.download, "the right one")
        fix = Fix.unsafe("Take the known checksum", edits)
        yield Finding(shared.digest, f"`{shared.name}` {fault}. {advice}", fix=fix, site=is_newer)
    for file in [file for checksums in repository.checksum_lists(easyconfig) for file in checksums.contradicted]:
        is_open = file.checksum == file.download.checksum and reported.isdisjoint(file.own_digests)
        if is_open and (finding := _contradicted(file, repository)):
            yield finding


def _contradicted(file: Pairing, repository: Repository) -> Finding | None:
    if file.contradiction is None or not file.own_digests:
        return None
    (kind, other, entry), place, name = file.contradiction, file.own_digests[0], label(file.download)
    where, theirs = entry.file_name if entry else "this file", [digest.text for digest in other.digests]
    if kind == "same digest":
        advice, digest = correction(file)
        if digest == place.text:  # so it is the other that is wrong
            return None
        message = f"{name} has the same checksum as `{other.filename}` in {where}, which is another file"
        is_older = version_key(file.download.section.version or "") < version_key(other.section.version or "")
        if entry and is_older and not digest and other.section.name == file.download.section.name:
            if repository.is_checked(entry):
                return None  # it is left to the newer file
            message += ", so one of the two is wrong"
        return Finding(place, f"{message}. {advice}", fix=Fix.unsafe("Take the known checksum", file.write(digest)))
    if kind == "other digest":
        is_merged = entry is not None and not repository.is_checked(entry)
        fix = Fix.unsafe("Take that checksum", file.write(theirs[0]) if is_merged and not theirs[1:] else [])
        message = f"{name} has another checksum in {where}, which downloads the same file. That one is `{theirs[0]}`"
        message += ": take it, or if the file has changed on the server, give both in a tuple"
        return Finding(place, message, fix=fix, severity=Severity.WARNING, site=False, yields_to="replaced-checksum")
    lost = [text for text in theirs if text not in [digest.text for digest in file.own_digests]]
    previous = file.download.section.easyconfig.previous
    if kind == "more digests" and lost and not (previous and str(lost[0]) in previous.source.text):
        message = f"{where} also accepts `{lost[0]}` for {name}. Give both in a tuple, for sites that have that file"
        return Finding(place, message, severity=Severity.HINT, site=False)
    return None


def about_architectures(download: Download) -> Finding | None:
    """A dict with one key is no fault: it says that only that architecture is supported."""
    checksum, name = download.checksum, download.name or ""
    if checksum is None or not is_sha256(checksum.value.text):
        return None
    advice = "Write a dict with a checksum under the name of each file that exists"
    if template := re.search(r"%\(\w*arch\)s", name):  # which only the easyblock fills in
        message = f"With `{template[0]}`, each architecture downloads another file, and this checksum fits only one"
        return Finding(checksum, f"{message}. {advice}")
    for arch, other in download.on_other_architectures.items():
        if other.checksum and other.checksum.value.text == checksum.value.text:
            is_renamed = other.name != name
            message = f"On {arch} this downloads `{other.remote_name if is_renamed else other.own_urls[0]}`"
            advice = advice if is_renamed else "Put the architecture in `filename`, and key a checksum by each name"
            return Finding(checksum, f"{message}, and one checksum cannot fit that file and `{name}`. {advice}")
    return None
