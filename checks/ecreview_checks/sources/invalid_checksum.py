from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from ecreview.api import (
    ChecksumList,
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
    version_key,
)
from ecreview_checks.sources._names import label

_INJECT = "`eb --inject-checksums --force`"
_PACKINGS = {"gz": "gz", "tgz": "gz", "bz2": "bz2", "tbz2": "bz2", "xz": "xz", "txz": "xz", "zip": "zip", "whl": "whl"}


@rule(Severity.ERROR, site=True, when_touched=True)
def invalid_checksum(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A checksum is not SHA256, or cannot be that of its file.

    It is keyed by another file's name, stands in another file's place, differs from the patch in the repository, or is
    the one that another version of the same source has. All of these stop the build. The first and the last are what a
    version bump leaves behind, and `eb --check-contrib` sees neither.

    MD5 and other algorithms still work, so the site profile accepts them, but upstream's CI does not. `None`, a tuple
    of alternatives, and a dict with a key for each architecture are fine. A change that drops an alternative is a hint.

    The fixes are unsafe: check that a patch was meant to change before you take its new checksum. Nothing is
    downloaded, so the checksum of a source is never replaced.

    Bad:
        sources = [SOURCE_TAR_GZ]
        checksums = [{'demo-0.9.tar.gz': '5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2'}]
    Good:
        sources = [SOURCE_TAR_GZ]
        checksums = [{'demo-1.0.tar.gz': 'c2b1a0918273645546372819a0f1e2d3c4b5a6d7e8f9c0b16284d70eb9a1c3f5'}]
    """
    for checksums in repository.checksum_lists(easyconfig):
        doubtful = [file for file in checksums.files if not file.is_plainly_right]
        names = {file.download.filename for file in checksums.files} if doubtful else ()
        faults = [fault for file in doubtful if (fault := _fault(checksums, file, names))]
        yield from faults or _out_of_order(checksums)
    for setting in easyconfig.find("checksums"):
        if isinstance(setting.section, Extension) and setting.value.type is dict:
            message = "Upstream's CI takes an extension's checksums only as a list. Write one dict for each file in it"
            edits = setting.value.replace(f"[{setting.value.code}]") if len(setting.value.entries) == 1 else []
            yield Finding(setting.value, message, fix=Fix.unsafe("Put it in a list", edits), site=False)


def _fault(checksums: ChecksumList, file: Pairing, names: Collection[str | None]) -> Finding | None:
    if file.checksum is None or not file.checksum.value.is_known or file.checksum.value.plain is None:
        return _in_json(file, file.stored)
    # An unknown easyblock may add files of its own, and so shift the entries.
    if checksums.is_balanced or checksums.section.easyconfig.easyblock is not None:
        if file.checksum.keys and not file.is_keyed and (finding := _wrong_key(file, file.checksum.keys, names)):
            return finding
        if digest := file.wrong_digest:
            message = f"This is not the checksum of {label(file.download)}, which is `{file.sha256}`"
            return Finding(digest, message, fix=Fix.unsafe("Take the patch's checksum", file.write(file.sha256)))
    if (refused := file.refused) is None:
        return None
    if refused[1] is None and refused[0].type not in (list, tuple, dict):
        return _malformed(file, refused[0])
    return None if checksums.is_exempt else _not_for_upstream(file, *refused)


def _in_json(file: Pairing, digest: object) -> Finding | None:
    place, name = file.download.name_value, label(file.download)
    if isinstance(digest, dict) and file.download.filename in digest:
        return _in_json(file, digest[file.download.filename])
    if isinstance(digest, list) and all(isinstance(one, (str, dict)) for one in digest):
        texts = [one for one in digest if isinstance(one, str)]
        if len({len(one) for one in texts}) < len({*texts}):
            message = f"`checksums.json` has a list for {name}, and EasyBuild wants all of a list to match. Keep one"
            return Finding(place, message)
        return next(filter(None, (_in_json(file, one) for one in digest)), None)
    if digest is None or (isinstance(digest, str) and is_sha256(digest) and file.sha256 in (None, digest)):
        return None
    if not isinstance(digest, str):
        return Finding(place, f"EasyBuild cannot use what `checksums.json` has for {name}. Write one SHA256, in quotes")
    if is_sha256(digest):
        return Finding(place, f"`checksums.json` has the wrong checksum for {name}: it is `{file.sha256}`")
    return Finding(place, f"The checksum of {name} in `checksums.json` is not a SHA256", site=len(digest) != 32)


def _wrong_key(file: Pairing, keys: list[Value], names: Collection[str | None]) -> Finding | None:
    section, is_patch = file.download.section, file.download.kind == "patch"
    name, key = (file.download.name or "").rpartition("/")[2], section.resolved(keys[0]) or ""
    # If the patch is missing, it may well be the key that is right. And software need not exist on every architecture.
    if not name or (is_patch and not file.sha256 and name.endswith(".patch")) or file.is_for_other_architectures:
        return None
    message = f"This checksum is for `{key}`, but the {'patch' if is_patch else 'source'} is `{name}`"
    if file.stray is not None and file.stray.value.get(name):
        return Finding(keys[0], f"{message}. Its checksum is in another entry: give each file one of its own")
    if file.sha256 is None and (key in names or differ_in_numbers(name, key) or _packing(name) != _packing(key)):
        return Finding(keys[0], f"{message}. Get the new one with {_INJECT}")
    edits = keys[0].replace(section.easyconfig.source.quote(name)) if len(keys) == 1 and keys[0].is_literal else []
    fix = Fix.unsafe("Correct the key", edits and edits + file.write(file.sha256))
    return Finding(keys[0], f"{message}. Use that name as the key", fix=fix)


def _packing(name: str) -> str:
    """The same files, packed in another way, have another checksum."""
    return _PACKINGS.get(name.rpartition(".")[2], "")


def _not_for_upstream(file: Pairing, value: Value, algorithm: str | None) -> Finding:
    name = label(file.download)
    if algorithm is None:
        form = "a list" if value.type is list else f"a {'dict' if value.type is dict else 'tuple'} inside a tuple"
        message = f"Upstream's CI takes one SHA256 for {name}, or a tuple of alternatives, but not {form}"
        return Finding(value, message, site=False)
    advice = f"Write `{file.sha256}`" if file.sha256 else f"Replace it with {_INJECT}"
    kind = "a size" if algorithm == "size" else algorithm.upper()
    message = f"The checksum of {name} is {kind}, not SHA256. {advice}"
    return Finding(value, message, fix=_taking(file, "Write the patch's SHA256"), site=False)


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
    advice = f"Write `{file.sha256}`" if file.sha256 else f"Get it with {_INJECT}"
    return Finding(value, f"The checksum of {name} {problem}. {advice}", fix=_taking(file, "Take the patch's checksum"))


def _taking(file: Pairing, title: str) -> Fix | None:
    return Fix.unsafe(title, file.write(file.sha256)) if file.sha256 else None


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


@invalid_checksum.also(Severity.ERROR, site=True)
def copied_from_another_version(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    reported = set()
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
        yield Finding(shared.digest, f"`{shared.name}` {fault}. Get the right one with {_INJECT}", site=is_newer)


@invalid_checksum.also(Severity.HINT)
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
