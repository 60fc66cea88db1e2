from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Edit, Finding, Fix, Repository, Severity, Span, rule
from ecreview_checks.sources._ledger import CTYPES_PATCH, File, Ledger, is_exempt, ledgers, stored_checksums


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
    for ledger in ledgers(easyconfig, repository):
        if len(ledger.files) != len(ledger.checksums) and _lacks_comma(ledger):
            continue
        if is_exempt(easyconfig) and ledger.is_in_order:
            continue
        if len(ledger.files) > len(ledger.checksums):
            yield from _missing(ledger, repository)
        elif len(ledger.files) < len(ledger.checksums):
            yield from _left_over(ledger)
        elif ledger.section is easyconfig:
            yield from _unkeyed_ctypes_patch(ledger)


def _lacks_comma(ledger: Ledger) -> bool:
    """Two patches or checksums ran together, which is reported where it happened."""
    is_glued = any(file.content is None and (file.name or "").count(".patch") > 1 for file in ledger.files)
    return is_glued or any(len(checksum.value.text or "") >= 128 for checksum in ledger.checksums)


def _missing(ledger: Ledger, repository: Repository) -> Iterator[Finding]:
    covered = set(ledger.owners.values())
    missing = [index for index in range(len(ledger.files)) if index not in covered]
    if not ledger.checksums and (stored := stored_checksums(ledger.section.easyconfig, repository)):
        absent = [file for file in ledger.files if file.name and "%(" not in file.name and file.name not in stored]
        if absent:
            yield Finding(absent[0].value, f"{_subject(absent)} no checksum, here or in `checksums.json`", site=False)
        return

    files = [ledger.files[index] for index in missing]
    if len(files) == 1 and files[0].sha256:
        advice = f"Add `{files[0].sha256}` to `checksums`"
    else:
        advice = f"Add {'it' if len(files) == 1 else 'them'} with `eb --inject-checksums`"
    shift = "" if ledger.is_in_order else ", so EasyBuild takes later ones for the wrong files"
    message = f"{_subject(files)} no checksum{shift}. {advice}"
    fix = Fix.safe("Add the checksum of the patch", _additions(ledger, missing))
    yield Finding(_place(ledger, files[0]), message, fix=fix, site=not ledger.is_in_order)


def _place(ledger: Ledger, file: File) -> Span:
    """A name that comes from the defaults is shared by many sections."""
    defaults = ledger.section.defaults
    is_shared = defaults is not None and any(
        one.value.span.contains(file.value.span) for one in defaults.settings.values()
    )
    return ledger.section.span if is_shared else file.value.span


def _subject(files: Sequence[File]) -> str:
    if len(files) == 1:
        return f"{files[0].label[0].upper()}{files[0].label[1:]} has"
    others = files[1].label if len(files) == 2 and files[1].name else f"{len(files) - 1} more"
    return f"{_subject(files[:1]).removesuffix(' has')} and {others} have"


def _additions(ledger: Ledger, missing: Sequence[int]) -> list[Edit]:
    """None unless every gap can be filled, and all other entries are then in their places."""
    setting, source = ledger.section.settings.get("checksums"), ledger.section.easyconfig.source
    owners = [owner for _, owner in sorted(ledger.owners.items())]
    if setting is None or not owners or owners != sorted(owners):
        return []
    written = setting.value
    if not written.is_literal or written.type is not list or not all(ledger.files[one].sha256 for one in missing):
        return []
    if ledger.section is ledger.section.easyconfig and ledger.section.easyconfig.is_read("checksums"):
        return []

    is_spread = source.line_of(written.items[0].span.start) > source.line_of(written.span.start)
    indentation = source.indentation(written.items[0].span.start) + ("" if is_spread else "    ")
    is_keyed = any(checksum.keys for checksum in ledger.checksums)
    entries = {index: _entry(ledger, ledger.files[index], indentation, is_keyed) for index in missing}
    if not is_spread:
        if source.comments_in(written.span):
            return []
        entries.update(zip(owners, (item.code for item in written.items)))
        lines = "".join(f"{indentation}{code},\n" for _, code in sorted(entries.items()))
        return written.replace(f"[\n{lines}{indentation[:-4]}]")

    by_position: dict[int, list[str]] = {}
    for earlier_gaps, index in enumerate(missing):
        by_position.setdefault(index - earlier_gaps, []).append(entries[index])
    return [
        edit
        for position, codes in by_position.items()
        for edit in written.insert(f",\n{indentation}".join(codes), position)
    ]


def _entry(ledger: Ledger, file: File, indentation: str, is_keyed: bool) -> str:
    quote = ledger.section.easyconfig.source.quote
    key, digest = quote((file.name or "").rpartition("/")[2]), quote(file.sha256 or "")
    if not is_keyed and not _is_ctypes_patch(ledger, file):
        return digest
    fits = len(f"{indentation}{{{key}: {digest}}},") <= MAX_LINE_LENGTH
    return f"{{{key}: {digest}}}" if fits else f"{{{key}:\n{indentation} {digest}}}"


def _left_over(ledger: Ledger) -> Iterator[Finding]:
    section = ledger.section
    easyconfig = section.easyconfig
    if easyconfig.easyblock is None:  # it may add files of its own
        return
    if section is easyconfig and any(one.get("checksums") is None for one in easyconfig.components):
        return  # meant for a component, which is reported
    for position, checksum in enumerate(ledger.checksums):
        if position in ledger.owners:
            continue
        key = section.resolved(checksum.keys[0]) if checksum.keys else None
        if key:
            message = f"There is a checksum for `{key}`, but no source or patch has that name. Remove it"
        elif ledger.files:
            files = "1 file" if len(ledger.files) == 1 else f"{len(ledger.files)} files"
            message = f"There are {len(ledger.checksums)} checksums for {files}, and this one is left over. "
            message += "Remove it, or put alternatives for one file in a tuple"
        else:
            message = f"`{section.name}` has no source or patch for this checksum. Remove it"
        setting = section.settings.get("checksums")
        is_last = len(ledger.checksums) == 1
        fix = (
            Fix.unsafe("Remove the checksum", setting.remove if is_last else checksum.value.remove) if setting else None
        )
        yield Finding(checksum, message, fix=fix, site=position < len(ledger.files))


def _is_ctypes_patch(ledger: Ledger, file: File) -> bool:
    return file.value is ledger.section.get(CTYPES_PATCH)


def _unkeyed_ctypes_patch(ledger: Ledger) -> Iterator[Finding]:
    for position, owner in ledger.owners.items() if CTYPES_PATCH in ledger.section.settings else ():
        file, checksum = ledger.files[owner], ledger.checksums[position]
        if _is_ctypes_patch(ledger, file) and file.name and checksum.value.type is str:
            entry = f"{{{ledger.section.easyconfig.source.quote(file.name)}: {checksum.value.code}}}"
            message = f"Upstream's CI finds the checksum of {file.label} only by name. Write it as a dict with that key"
            yield Finding(checksum, message, fix=Fix.unsafe("Add the key", checksum.value.replace(entry)), site=False)
