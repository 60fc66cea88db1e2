from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.api import (
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Section,
    Severity,
    Value,
    digests_by_file,
    downloads_of,
    is_sha256,
    part_changes,
    rule,
)


@rule(Severity.WARNING)
def replaced_checksum(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A checksum is replaced, while the file's name and its version stay the same.

    So the archive has changed on the server. That may be harmless, as when CRAN repacks a package, or it may be an
    attack: compare the two before you trust the new one. If both are good, the old checksum stays as an alternative,
    or every site that has the old archive in its source path fails to build. If they differ in substance, store the
    new one under another `filename`.

    Only the review of a change has this rule: `--base`, `--pr`, `--staged` and the hook. A patch in the repository may
    change, and an MD5 may become a SHA256. The fix is unsafe, and lists both.

    Bad (change.diff):
         sources = [SOURCE_TAR_GZ]
        -checksums = ['5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2']
        +checksums = ['c2b1a0918273645546372819a0f1e2d3c4b5a6d7e8f9c0b16284d70eb9a1c3f5']
    Good (change.diff):
         sources = [SOURCE_TAR_GZ]
        -checksums = ['5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2']
        +checksums = [('5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2',
        +              'c2b1a0918273645546372819a0f1e2d3c4b5a6d7e8f9c0b16284d70eb9a1c3f5')]
    """
    previous = easyconfig.previous
    if previous is None or previous.name != easyconfig.name:
        return
    pairs: list[tuple[Section, Section]] = [(previous, easyconfig)] if previous.version == easyconfig.version else []
    pairs += [(old, new) for old, new, action in part_changes(previous, easyconfig) if old and new and action == "kept"]
    for old, new in pairs:
        if old.plain("checksums") != new.plain("checksums"):
            yield from _replaced(old, new, repository)


def _replaced(old: Section, new: Section, repository: Repository) -> Iterator[Finding]:
    before, after = digests_by_file(old), digests_by_file(new)
    downloads, earlier = ({one.filename: one for one in downloads_of(section)} for section in (new, old))
    still_listed = {digest.text for checksum in new.checksums for digest in checksum.digests}
    for name, digests in after.items():
        was = [one.text or "" for one in before.get(name, ()) if is_sha256(one.text)]
        if not (was and digests) or not all(is_sha256(one.text) for one in digests) or still_listed.intersection(was):
            continue
        download = downloads.get(name)
        if download and (
            repository.local_file(download) or (download.kind == "patch" and "://" not in (download.name or ""))
        ):
            continue
        if download and name in earlier and download.revision != earlier[name].revision:
            message = f"`{name}` is now made from `{download.revision}`, and sites still have the old file of that name"
            yield Finding(digests[0], f"{message}. Store it under another `filename`")
            continue
        message = f"The checksum of `{name}` is replaced, although its name and version stay. Find out why the archive"
        message += f" has changed. If both are good, keep `{was[0]}` as an alternative, for sites that have the old one"
        yield Finding(digests[0], message, fix=_keeping(was, digests, new.easyconfig))


def _keeping(old: Sequence[str], digests: Sequence[Value], easyconfig: Easyconfig) -> Fix | None:
    digest, source = digests[0], easyconfig.source
    entries = [one.value for section in easyconfig.sections for one in section.checksums]
    is_alone = any(digest in (entry, *(value for _, value in entry.entries)) for entry in entries)
    if not (is_alone and digest.is_literal):
        return None
    indent = " " * source.position(digest.span.start)[1]
    code = f",\n{indent}".join([*map(source.quote, old), digest.code])
    return Fix.unsafe("Keep the old checksum too", digest.replace(f"({code})"))
