"""No checksum stays that was for another file."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.checksum_edits import remove_checksum, replace_checksum, replace_checksums_by_name
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig, Extension, Section
from ecreview.model.easyconfig.sources import Checksum
from ecreview.porting.draft import CannotPort, Draft, on_architecture
from ecreview.porting.tracing import at_definition
from ecreview.repository.known_digests import counterparts, known_digest
from ecreview.repository.repository import Repository
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives


class _Stale(NamedTuple):
    """A download whose checksum was for another file."""

    section: int
    position: int
    follows: bool
    """False if the version has changed and the download has not."""

    def of(self, easyconfig: Easyconfig) -> Download:
        return _fetched(sections_of(easyconfig)[self.section])[self.position]


def sections_of(easyconfig: Easyconfig) -> list[Section]:
    return [easyconfig, *easyconfig.components, *easyconfig.extensions]


def _fetched(section: Section) -> list[Download]:
    return [one for one in downloads_of(section) if one.kind != "patch"]


def renew_checksums(draft: Draft, repository: Repository, archives: Archives | None) -> None:
    """The draft must still have all the original's extensions."""
    if len(sections_of(draft.original)) != len(sections_of(draft.easyconfig)):
        raise CannotPort(f"{draft.original.source.name}: its extensions or components depend on what is to change.")
    stale = {
        arch: list(_stale(on_architecture(draft.original, arch), on_architecture(draft.easyconfig, arch)))
        for arch in draft.architectures
    }
    wrong = {None} | {
        digest.text
        for arch, own in stale.items()
        for one in own
        if (checksum := one.of(on_architecture(draft.original, arch)).checksum)
        for digest in checksum.digests
    }
    lacking: dict[str, None] = {}
    for arch, own in stale.items():
        draft.turn_to(arch)
        # From the last, so that each is the end of its list when its turn comes.
        for one in reversed(own):
            download = one.of(draft.easyconfig)
            is_left = download.checksum is None or any(digest.text in wrong for digest in download.checksum.digests)
            if not is_left or (one.follows and _take_known(draft, repository, download)):
                continue
            had = one.of(on_architecture(draft.original, arch)).checksum
            # A file that keeps its name may still be the old version's.
            digest = archives.checksum_for(download) if archives and one.follows else None
            if digest not in wrong and _take_computed(draft, download, digest or ""):
                continue
            _remove(draft, download)
            if not one.follows:
                draft.leave(_unmoved(one.of(draft.easyconfig)))
            elif had and any(digest.text for digest in had.digests):
                others = " and other architectures" if had.keys[1:] and not stale.keys() - {arch} else ""
                lacking[f"{download.filename or 'a source'}{others}"] = None
    draft.turn_to(DEFAULT_ARCH)
    if archives:
        _fill_gaps(draft, archives, [one for one in stale[DEFAULT_ARCH] if one.follows], wrong)
    if lacking:
        names, file_name = ", ".join(reversed(lacking)), draft.easyconfig.source.name
        is_numbered = any(_has_other_numbers(name, draft.easyconfig.version or "") for name in lacking)
        doubt = " Check the other numbers in the name first, which may have changed too." if is_numbered else ""
        cause = "There is no sound archive at hand" if archives else "The repository has no checksum"
        other_way = "" if archives else ", or port with --fetch"
        draft.leave(
            f"{cause} for {names}, so the old {'checksum' if archives else 'one'} is gone."
            f"{doubt} Run `eb --inject-checksums --force {file_name}`{other_way}."
        )
    _rename_files(draft)


def _fill_gaps(draft: Draft, archives: Archives, renewed: Sequence[_Stale], wrong: Collection[str | None]) -> None:
    """Where the original had no checksum."""
    sections = {one.of(draft.easyconfig).section for one in renewed}
    for_lists = archives.checksum_lists(draft.easyconfig) if sections else ()
    edits = []
    for checksums in (one for one in for_lists if one.section in sections and not one.stored):
        edits += checksums.add({file.download: file.sha256 for file in checksums.files if file.sha256 not in wrong})
    if draft.attempt(edits):
        draft.explain("The checksums that the original lacked are computed from the files.")


def _has_other_numbers(name: str, version: str) -> bool:
    """Such as a vendor's build number."""
    rest = re.sub(r"[._-]?".join(map(re.escape, re.split(r"[._-]", version))), "V", name)
    return rest != name and re.search(r"V\.\d|(?<![a-z])\d+\.\d|(?<![a-z\d])\d{4}", rest) is not None


def _stale(old: Easyconfig, new: Easyconfig) -> Iterator[_Stale]:
    pairs = list(zip(sections_of(old), sections_of(new)))
    for number, (was, now) in enumerate(pairs):
        has_moved = was.version != now.version
        # In a large bundle, working out each address takes long.
        if not has_moved and isinstance(now, Extension) and _is_self_contained(was, now):
            continue
        before, after = _fetched(was), _fetched(now)
        if len(before) != len(after):
            raise CannotPort(f"{old.source.name}: which sources it has depends on what is to change.")
        if (
            has_moved
            and any(one.value.type is None for one in now.sources)
            and len(now.checksums) > len(downloads_of(now))
        ):
            raise CannotPort(
                f"{old.source.name}: which checksum is for which source cannot be known without running it."
            )
        changed = [
            index
            for index, pair in enumerate(zip(before, after))
            if _origin(pair[0]) != _origin(pair[1]) or (has_moved and pair[1].kind == "source" and not pair[1].name)
        ]
        yield from (_Stale(number, index, True) for index in changed)
        # A bundle's own sources may be extras, while one of its parts is the software.
        is_elsewhere = number == 0 and any(one.version != other.version for one, other in pairs[1:])
        if has_moved and not changed and not is_elsewhere and after and after[0].kind == "source":
            yield _Stale(number, 0, False)


def _is_self_contained(was: Section, now: Section) -> bool:
    """Whether its downloads are named as before, and by no template but its own name and version."""
    written = [[one.plain(name) for name in ("sources", "source_tmpl", "source_urls")] for one in (was, now)]
    text = str(written[1])
    own = ("%(name", "%(version)", "%(version_")
    return written[0] == written[1] and text.count("%(") == sum(map(text.count, own))


def _origin(download: Download) -> object:
    """What is fetched, whatever it is stored as."""
    if clone := download.clone:
        return download.section.fill(str(clone.value.plain))
    # An extra with a version of its own is the same file, from whichever of the section's addresses.
    section, name = download.section, download.remote_name or ""
    is_written_out = download.index and download.value.type is str and "%(version" not in (download.value.text or "")
    if is_written_out and len(section.source_urls) > 1 and re.search(r"\d\.\d", name):
        return name
    return download.remote_name, tuple(download.own_urls) or tuple(download.written_urls)


def _unmoved(download: Download) -> str:
    source = download.section.easyconfig.source
    revision = download.commit and download.commit.value.origin
    what = f"the commit {download.commit.hash:.12}" if download.commit else download.remote_name or "the source"
    line = source.line_of((revision or download).span.start)
    advice = f"Name that of {download.section.version}, with its checksum."
    return f"Line {line} still fetches {what}, which does not follow the version. {advice}"


def _take_known(draft: Draft, repository: Repository, download: Download) -> bool:
    known = known_digest(draft.easyconfig, repository, download)
    if known is None or download.checksum is None:
        return False
    theirs = next(one for one in counterparts(repository, known.entry, download) if download.is_same_as(one))
    # An entry for several architectures is taken whole.
    entries = theirs.checksum.value.entries if theirs.checksum and theirs.name == download.name else ()
    by_name = {
        theirs.section.resolved(key) or "": [one.text for one in Checksum(value).digests if one.text]
        for key, value in entries
    }
    edits = replace_checksums_by_name(download, by_name) if entries[1:] else replace_checksum(download, known.digests)
    if not draft.attempt(edits):
        return False
    draft.explain(f"The checksum of {download.filename} is that in {known.entry.file_name}.")
    return True


def _take_computed(draft: Draft, download: Download, digest: str) -> bool:
    keys = download.checksum.keys if download.checksum else []
    if not draft.attempt(replace_checksum(download, [digest])):
        return False
    draft.explain(f"The checksum of {download.filename} is computed from the archive.")
    if keys[1:]:
        draft.leave(f"Only {download.filename} has its checksum. Add those of the other architectures' files.")
    return True


def _remove(draft: Draft, download: Download) -> None:
    """Checksums pair with files by position, so one that others follow leaves a `None`."""
    checksum = download.checksum
    if checksum is None or not any(one.text for one in checksum.digests):
        return
    number = sections_of(draft.easyconfig).index(download.section)
    expected = {place: own for place, own in _pairs(draft.easyconfig, number).items() if own is not checksum.value}

    def shifts_none(result: Easyconfig) -> bool:
        found = _pairs(result, number)
        return found.keys() == expected.keys() and all(found[at].plain == expected[at].plain for at in found)

    if draft.attempt(remove_checksum(download), shifts_none) or draft.attempt(replace_checksum(download, ())):
        return
    line = download.section.easyconfig.source.line_of(checksum.span.start)
    raise CannotPort(f"{draft.original.source.name}:{line}: the old checksum cannot be traced to a literal.")


def _pairs(easyconfig: Easyconfig, number: int) -> dict[tuple[int, int], Value]:
    """The checksums that are counted together with this section's, by their files' places."""
    sections = sections_of(easyconfig)
    joined = [number] if isinstance(sections[number], Extension) else range(1 + len(easyconfig.components))
    downloads = ((at, index, one) for at in joined for index, one in enumerate(downloads_of(sections[at])))
    return {(at, index): one.checksum.value for at, index, one in downloads if one.checksum}


def _rename_files(draft: Draft) -> None:
    """In the keys of the checksums that stay, and in comments such as `# demo-1.0.tar.gz`."""
    edits, source = [], draft.easyconfig.source
    for was, now in zip(sections_of(draft.original), sections_of(draft.easyconfig)):
        if isinstance(now, Extension) and was.version == now.version and _is_self_contained(was, now):
            continue
        for old, new in zip(_fetched(was), _fetched(now)):
            if not (new.checksum and old.filename and new.filename) or old.filename == new.filename:
                continue
            keys = (key for key in new.checksum.keys if key.text == old.filename)
            edits += [edit for key in keys for edit in at_definition(key, new.filename)]
            for comment in source.comments_about(new.checksum.span):
                if (start := source.text.find(old.filename, *comment.span)) >= 0:
                    edits.append(Edit(Span(start, start + len(old.filename)), new.filename))
    draft.attempt(edits)
