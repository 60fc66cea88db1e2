from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator

from ecreview.api import Checksum, Easyconfig, Edit, Extension, Finding, Fix, Repository, Severity, Value, rule
from ecreview_checks.sources._copies import copied_checksums
from ecreview_checks.sources._files import differ_in_numbers, is_sha256
from ecreview_checks.sources._ledger import File, Ledger, is_exempt, is_keyed_for, ledgers, stored_checksums

_OTHER_ALGORITHMS = ("adler32", "crc32", "md5", "sha1", "sha512", "size")
_INJECT = "`eb --inject-checksums --force`"


@rule(Severity.ERROR, site=True, when_touched=True)
def invalid_checksum(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A checksum is not SHA256, or cannot be that of its file.

    It is keyed by another file's name, stands in another file's place, differs from the patch in the repository, or is
    the one that another version of the same source has. All of these stop the build. The first and the last are what a
    version bump leaves behind, and `eb --check-contrib` sees neither.

    MD5 and other algorithms still work, so the site profile accepts them, but upstream's CI does not. `None`, a tuple
    of alternatives, and a dict with a key for each architecture are fine. A change that drops an alternative is a hint.

    Replacing a patch's matching MD5 by its SHA256 is safe. The other fixes are unsafe: check that a patch was meant to
    change before you take its new checksum. Nothing is downloaded, so the checksum of a source is never replaced.

    Bad:
        sources = [SOURCE_TAR_GZ]
        checksums = [{'demo-0.9.tar.gz': '5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2'}]
    Good:
        sources = [SOURCE_TAR_GZ]
        checksums = [{'demo-1.0.tar.gz': 'c2b1a0918273645546372819a0f1e2d3c4b5a6d7e8f9c0b16284d70eb9a1c3f5'}]
    """
    for ledger in ledgers(easyconfig, repository):
        if not ledger.checksums:
            yield from _in_json(ledger, repository)
        findings = [
            finding
            for position, owner in ledger.owners.items()
            if (finding := _fault(ledger, ledger.checksums[position], ledger.files[owner]))
        ]
        yield from findings
        if not findings and len(ledger.files) == len(ledger.checksums) and not ledger.is_in_order:
            yield _out_of_order(ledger)
    for setting in easyconfig.find("checksums") if easyconfig.extensions else ():
        if setting.value.type is dict and isinstance(setting.section, Extension):
            message = "Upstream's CI takes an extension's checksums only as a list. Write one dict for each file in it"
            edits = setting.value.replace(f"[{setting.value.code}]") if len(setting.value.entries) == 1 else []
            yield Finding(setting.value, message, fix=Fix.unsafe("Put it in a list", edits), site=False)


@invalid_checksum.also(Severity.ERROR, site=True)
def copied_from_another_version(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    return copied_checksums(easyconfig, repository)


@invalid_checksum.also(Severity.HINT)
def dropped_alternatives(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`eb --inject-checksums --force` keeps only the digest of the file that it has."""
    if easyconfig.previous is None:
        return
    groups = [
        [item.text for item in value.items]
        for setting in easyconfig.previous.find("checksums")
        for value in setting.value.walk()
        if value.type is tuple and len(value.items) > 1 and all(is_sha256(item.text) for item in value.items)
    ]
    others = {digest: [other for other in group if other != digest] for group in groups for digest in group}
    for setting in easyconfig.find("checksums") if others else ():
        for value, digest in setting.value.strings():
            if lost := [other for other in others.get(digest, ()) if other and other not in easyconfig.source.text]:
                yield Finding(
                    value, f"This checksum had `{lost[0]}` as an alternative. Keep it, for sites with that file"
                )


def _fault(ledger: Ledger, checksum: Checksum, file: File) -> Finding | None:
    entry = checksum.value
    # The usual case, by the thousand for crates.
    usual = entry if entry.type is str else entry.get(file.name or "") if len(entry.entries) == 1 else None
    if usual is not None and is_sha256(usual.text) and file.sha256 in (None, usual.text):
        return None
    if not entry.is_known:
        return None
    return _wrong_key(ledger, checksum, file) or _differs(ledger, checksum, file) or _not_sha256(ledger, entry, file)


def _wrong_key(ledger: Ledger, checksum: Checksum, file: File) -> Finding | None:
    section, keys = ledger.section, checksum.keys
    easyconfig = section.easyconfig
    if not keys or not file.name or is_keyed_for(section, checksum, file):
        return None
    if len(ledger.files) != len(ledger.checksums) and easyconfig.easyblock is None:
        return None
    if file.is_patch and file.content is None and file.name.endswith(".patch"):
        return None  # the patch is missing, so it may well be the key that is right
    name, key = file.name.rpartition("/")[2], section.resolved(keys[0]) or ""
    # Software need not exist for every architecture.
    if any(name.replace(easyconfig.arch, arch) == key for arch in ("x86_64", "aarch64", "ppc64le", "riscv64")):
        return None
    if easyconfig.arch != "x86_64" and easyconfig.arch not in checksum.value.code:
        return None

    message = f"This checksum is for `{key}`, but the {'patch' if file.is_patch else 'source'} is `{name}`"
    edits = keys[0].replace(easyconfig.source.quote(name)) if len(keys) == 1 and keys[0].is_literal else []
    if file.sha256 is None and differ_in_numbers(name, key):
        return Finding(keys[0], f"{message}. Get the new one with {_INJECT}")
    if edits and file.sha256:
        edits += _replaced(ledger, checksum, file)
    return Finding(keys[0], f"{message}. Use that name as the key", fix=Fix.unsafe("Correct the key", edits))


def _replaced(ledger: Ledger, checksum: Checksum, file: File) -> list[Edit]:
    """Put in the patch's SHA256, unless that would drop alternatives."""
    entries = checksum.value.entries
    value = entries[0][1] if len(entries) == 1 else checksum.value
    source = ledger.section.easyconfig.source
    if file.sha256 is None or len(checksum.digests) != 1 or not value.is_literal or source.comments_in(value.span):
        return []
    return value.replace(source.quote(file.sha256))


def _differs(ledger: Ledger, checksum: Checksum, file: File) -> Finding | None:
    if file.content is None:
        return None
    own = checksum.value.get(file.name or "")
    digests = (checksum if own is None else Checksum(own)).digests
    algorithms = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}
    for digest in digests:
        algorithm = algorithms.get(len(digest.text or ""))
        if algorithm is None or hashlib.new(algorithm, file.content, usedforsecurity=False).hexdigest() == digest.text:
            return None
    if not digests or (len(ledger.files) != len(ledger.checksums) and ledger.section.easyconfig.easyblock is None):
        return None
    message = f"This is not the checksum of {file.label}, which is `{file.sha256}`"
    return Finding(digests[0], message, fix=Fix.unsafe("Take the patch's checksum", _replaced(ledger, checksum, file)))


def _not_sha256(ledger: Ledger, entry: Value, file: File) -> Finding | None:
    """Upstream's CI takes one SHA256, `('sha256', ...)` or a tuple of alternatives, as they are or in a dict."""
    for value in [value for _, value in entry.entries] if entry.type is dict else [entry]:
        members = value.items if value.type is tuple else [value]
        if len(members) == 2 and members[0].text in _OTHER_ALGORITHMS:
            return _other_algorithm(ledger, entry, value, file, (members[0].text or "").upper())
        for member in members[1:] if len(members) == 2 and members[0].text == "sha256" else members:
            if member.plain is None or is_sha256(member.text):
                continue
            if re.fullmatch(r"[0-9a-f]{32}", member.text or ""):
                return _other_algorithm(ledger, entry, member, file, "MD5")
            if member.type in (list, tuple, dict):
                message = f"Upstream's CI takes one SHA256 for {file.label}, or a tuple of alternatives, but not "
                message += "a list" if member.type is list else f"a {member.type.__name__} inside a tuple"
                return None if is_exempt(ledger.section.easyconfig) else Finding(member, message, site=False)
            return _malformed(ledger, entry, member, file)
    return None


def _other_algorithm(ledger: Ledger, entry: Value, value: Value, file: File, algorithm: str) -> Finding | None:
    if is_exempt(ledger.section.easyconfig):
        return None
    advice = f"Write `{file.sha256}`" if file.sha256 else f"Replace it with {_INJECT}"
    # A hash that differs from the patch has been reported as that; a size or a CRC has not been compared.
    make_fix = Fix.safe if algorithm.startswith(("MD5", "SHA")) else Fix.unsafe
    fix = make_fix("Write the patch's SHA256", _replaced(ledger, Checksum(entry), file))
    kind = "a size" if algorithm == "SIZE" else algorithm
    return Finding(value, f"The checksum of {file.label} is {kind}, not SHA256. {advice}", fix=fix, site=False)


def _malformed(ledger: Ledger, entry: Value, value: Value, file: File) -> Finding:
    text = value.text or ""
    mended = text.strip().lower().removeprefix("sha256:")
    if is_sha256(mended):
        edits = value.replace(ledger.section.easyconfig.source.quote(mended))
        message = f"EasyBuild compares checksums letter for letter. Write that of {file.label} as `{mended}`"
        return Finding(value, message, fix=Fix.unsafe("Keep only the lower-case digits", edits))
    if len(text) >= 128 and len(ledger.section.easyconfig.source.string_tokens(value.span)) > 1:
        return Finding(value, "Checksums run together here. Put a comma after each", yields_to="missing-comma")
    if re.fullmatch(r"[0-9a-f]+", text):
        problem = f"has {len(text)} digits, and a SHA256 has 64"
    else:
        problem = f"is `{' '.join(value.code.split())[:80]}`, not 64 hexadecimal digits"
    advice = f"Write `{file.sha256}`" if file.sha256 else f"Get it with {_INJECT}"
    fix = Fix.unsafe("Take the patch's checksum", _replaced(ledger, Checksum(entry), file))
    return Finding(value, f"The checksum of {file.label} {problem}. {advice}", fix=fix)


def _out_of_order(ledger: Ledger) -> Finding:
    moves = sorted((position, owner) for position, owner in ledger.owners.items() if position != owner)
    position, owner = moves[0]
    source = ledger.section.easyconfig.source
    written = ledger.section.get("checksums")
    edits = []
    if written is not None and written.is_literal and not source.comments_in(written.span):
        edits = [Edit(ledger.checksums[new].span, ledger.checksums[old].value.code) for old, new in moves]
    return Finding(
        ledger.checksums[position],
        f"The checksum of {ledger.files[owner].label} stands where EasyBuild expects that of "
        f"{ledger.files[position].label}. List them in the order of the sources, then the patches",
        fix=Fix.unsafe("Put the checksums in order", edits),
    )


def _in_json(ledger: Ledger, repository: Repository) -> Iterator[Finding]:
    stored = stored_checksums(ledger.section.easyconfig, repository)
    for file in ledger.files:
        digest = stored.get(file.name or "")
        if not isinstance(digest, str):
            continue
        if not is_sha256(digest):
            message = f"The checksum of {file.label} in `checksums.json` is not a SHA256"
            yield Finding(file.value, message, site=len(digest) != 32)
        elif file.sha256 not in (None, digest):
            yield Finding(
                file.value, f"`checksums.json` has the wrong checksum for {file.label}: it is `{file.sha256}`"
            )
