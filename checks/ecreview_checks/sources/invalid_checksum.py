from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ecreview.api import (
    ChecksumList,
    Download,
    Easyconfig,
    Extension,
    Finding,
    Fix,
    Pairing,
    Repository,
    Severity,
    Value,
    differ_in_numbers,
    is_sha256,
    literals_in,
    rule,
    sources_in,
)
from ecreview_checks.sources._checksums import correction
from ecreview_checks.sources._checksums_json import about_stored
from ecreview_checks.sources._contradictions import about_architectures, about_other_downloads
from ecreview_checks.sources._names import label

if TYPE_CHECKING:
    from ecreview.api import Archives

_OF_NOTHING = hashlib.sha256().hexdigest()


@rule(Severity.ERROR, site=True, when_touched=True)
def invalid_checksum(easyconfig: Easyconfig, repository: Repository, archives: Archives | None) -> Iterator[Finding]:
    """A checksum is not SHA256, or cannot be that of its file.

    It is keyed by another file's name, stands in another file's place, differs from the patch in the repository, or is
    the one that another version or another file has. All of these stop the build. The first and the last are what a
    version bump leaves behind, and `eb --check-contrib` sees neither.

    It is a warning if another easyconfig has another checksum for the same download. Those compared are the software's
    own, and those that a source, an extension or a component is named after.

    MD5 and other algorithms still work, so the site profile accepts them, but upstream's CI does not. `None`, a tuple
    of alternatives, and a dict with a key for each architecture are fine. A hint is given for a dropped alternative,
    and for one checksum where each architecture downloads another file.

    The fixes are unsafe: check that a patch was meant to change before you take its new checksum. That of a source
    is replaced only by what another easyconfig has for the same download, or by that of an archive at hand.

    Bad:
        sources = [SOURCE_TAR_GZ]
        checksums = [{'demo-0.9.tar.gz': '5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2'}]
    Good:
        sources = [SOURCE_TAR_GZ]
        checksums = [{'demo-1.0.tar.gz': 'c2b1a0918273645546372819a0f1e2d3c4b5a6d7e8f9c0b16284d70eb9a1c3f5'}]
    """
    has_empty = _OF_NOTHING in easyconfig.source.text
    for checksums in (archives or repository).checksum_lists(easyconfig):
        doubtful = [file for file in checksums.files if not file.is_plainly_right or has_empty]
        names = {file.download.filename for file in checksums.files} if doubtful else ()
        faults = [fault for file in doubtful if (fault := _fault(checksums, file, names))]
        yield from map(_yielding, faults) if faults else _out_of_order(checksums)
    for setting in easyconfig.find("checksums"):
        if isinstance(setting.section, Extension) and setting.value.type is dict:
            message = "Upstream's CI takes an extension's checksums only as a list. Write one dict for each file in it"
            edits = setting.value.replace(f"[{setting.value.code}]") if len(setting.value.entries) == 1 else []
            yield Finding(setting.value, message, fix=Fix.unsafe("Put it in a list", edits), site=False)


def _yielding(finding: Finding) -> Finding:
    """What the archive itself shows is more certain."""
    finding.yields_to = finding.yields_to or "checksum-mismatch"
    return finding


def _fault(checksums: ChecksumList, file: Pairing, names: Collection[str | None]) -> Finding | None:
    if file.checksum is None or not file.checksum.value.is_known or file.checksum.value.plain is None:
        return about_stored(file, file.stored)
    # An unknown easyblock may add files of its own, and so shift the entries.
    if checksums.is_balanced or checksums.section.easyconfig.easyblock is not None:
        if file.checksum.keys and not file.is_keyed and (finding := _wrong_key(file, file.checksum.keys, names)):
            return finding
        if wrong := file.wrong_digest:
            message = f"This is not the checksum of {label(file.download)}, which is `{file.sha256}`"
            return Finding(wrong, message, fix=Fix.unsafe("Take the patch's checksum", file.write(file.sha256)))
    if empty := next((one for one in file.own_digests if one.text == _OF_NOTHING and not file.sha256), None):
        advice, digest = correction(file)
        message = f"This is the checksum of an empty file, so the download of {label(file.download)} had failed"
        return Finding(
            empty,
            f"{message}. Delete that file. {advice}",
            fix=Fix.unsafe("Take the known checksum", file.write(digest)),
        )
    if (refused := file.refused) is None:
        return None
    if refused[1] is None and refused[0].type not in (list, tuple, dict):
        return _malformed(file, refused[0])
    return None if checksums.is_exempt else _not_for_upstream(file, *refused)


def _wrong_key(file: Pairing, keys: list[Value], names: Collection[str | None]) -> Finding | None:
    section, is_patch = file.download.section, file.download.kind == "patch"
    name, key = (file.download.name or "").rpartition("/")[2], section.resolved(keys[0]) or ""
    # If the patch is missing, it may well be the key that is right. And software need not exist on every architecture.
    if not name or (is_patch and not file.sha256 and name.endswith(".patch")) or file.is_for_other_architectures:
        return None
    message = f"This checksum is for `{key}`, but the {'patch' if is_patch else 'source'} is `{name}`"
    if file.stray is not None and file.stray.value.get(name):
        return Finding(keys[0], f"{message}. Its checksum is in another entry: give each file one of its own")
    edits = keys[0].replace(section.easyconfig.source.quote(name)) if len(keys) == 1 and keys[0].is_literal else []
    is_repacked = Download.packing_of(name) != Download.packing_of(key)
    if file.sha256 is None and (key in names or differ_in_numbers(name, key) or is_repacked):
        advice, digest = correction(file)
        renewal = file.write(digest) if edits and key not in names else []
        return Finding(
            keys[0], f"{message}. {advice}", fix=Fix.unsafe("Take the known checksum", renewal and edits + renewal)
        )
    fix = Fix.unsafe("Correct the key", edits and edits + file.write(file.sha256))
    return Finding(keys[0], f"{message}. Use that name as the key", fix=fix)


def _not_for_upstream(file: Pairing, value: Value, algorithm: str | None) -> Finding:
    name = label(file.download)
    if algorithm is None:
        form = "a list" if value.type is list else f"a {'dict' if value.type is dict else 'tuple'} inside a tuple"
        message = f"Upstream's CI takes one SHA256 for {name}, or a tuple of alternatives, but not {form}"
        return Finding(value, message, site=False)
    advice, digest = correction(file)
    kind = "a size" if algorithm == "size" else algorithm.upper()
    message = f"The checksum of {name} is {kind}, not SHA256. {advice}"
    return Finding(value, message, fix=Fix.unsafe("Write the known SHA256", file.write(digest)), site=False)


def _malformed(file: Pairing, value: Value) -> Finding:
    text, name, source = value.text or "", label(file.download), file.download.section.easyconfig.source
    if is_sha256(mended := text.strip().lower().removeprefix("sha256:")):
        fix = Fix.unsafe("Keep only the lower-case digits", value.replace(source.quote(mended)))
        message = f"EasyBuild compares checksums letter for letter. Write that of {name} as `{mended}`"
        return Finding(value, message, fix=fix)
    if len(text) >= 128 and len(literals_in(source, value.span)) > 1:
        return Finding(value, "Checksums run together here. Put a comma after each", yields_to="missing-comma")
    problem = f"is `{' '.join(value.code.split())[:80]}`, not 64 hexadecimal digits"
    if re.fullmatch(r"[0-9a-f]+", text):
        problem = f"has {len(text)} digits, and a SHA256 has 64"
    advice, digest = correction(file)
    fix = Fix.unsafe("Take the known checksum", file.write(digest))
    return Finding(value, f"The checksum of {name} {problem}. {advice}", fix=fix)


def _out_of_order(checksums: ChecksumList) -> Iterator[Finding]:
    if checksums.is_balanced and not checksums.is_in_order:
        position, due = next((at, file) for at, file in enumerate(checksums.files) if file.position != at)
        found = next(file for file in checksums.files if file.position == position)
        yield Finding(
            checksums.section.checksums[position],
            f"The checksum of {label(found.download)} stands where EasyBuild expects that of {label(due.download)}. "
            "List them in the order of the sources, then the patches",
            fix=Fix.unsafe("Put the checksums in order", checksums.sort()),
        )


@invalid_checksum.also(Severity.ERROR, site=True, notable=True)
def against_other_downloads(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    return map(_yielding, about_other_downloads(easyconfig, repository))


@invalid_checksum.also(Severity.HINT, notable=True, mentions=["arch)s", "ARCH"])
def one_for_all_architectures(easyconfig: Easyconfig) -> Iterator[Finding]:
    for download in sources_in(easyconfig):
        if finding := about_architectures(download):
            yield finding


@invalid_checksum.also(Severity.HINT, notable=True)
def dropped_alternatives(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`eb --inject-checksums --force` keeps only the digest of the file that it has."""
    before = easyconfig.previous.find("checksums") if easyconfig.previous else ()
    groups = [value.plain for setting in before for value in setting.value.walk() if value.type is tuple]
    groups = [group for group in groups if all(isinstance(digest, str) and is_sha256(digest) for digest in group)]
    others = {digest: group for group in groups for digest in group}
    for setting in easyconfig.find("checksums") if others else ():
        for value, digest in setting.value.strings():
            if lost := [one for one in others.get(digest, ()) if one != digest and one not in easyconfig.source.text]:
                message = f"This checksum had `{lost[0]}` as an alternative. Keep it, for sites with that file"
                yield Finding(value, message)
