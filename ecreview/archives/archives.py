"""The rules' way to the sources."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.archives.archive import AS_DOWNLOADED, Archive, ArchiveFault
from ecreview.archives.locating import locate
from ecreview.archives.verifying import expected_of, matches
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig, Section
from ecreview.repository.checksum_lists import ChecksumList, Pairing, checksum_list
from ecreview.repository.entry import package_key
from ecreview.repository.repository import Repository
from ecreview.storage.cache import Cache
from ecreview.storage.files import file_stamp
from ecreview.storage.memory import remembered

if TYPE_CHECKING:
    from ecreview.archives.fetching.fetcher import Fetcher
    from ecreview.archives.fetching.wish import Wish
    from ecreview.archives.misses import Miss
    from ecreview.archives.needs.need import Need
    from ecreview.archives.needs.shortfalls import Shortfall
    from ecreview.archives.patching.applying import PatchVerdict
    from ecreview.archives.patching.build import Supply
    from ecreview.repository.choice import Choice
    from ecreview.repository.providers import Provider

_LARGEST_PATCH = 2**26


class Archives:
    """The sources that are at hand, in a source path or from `--fetch`, and what can be read from them."""

    def __init__(
        self, repository: Repository, source_paths: Sequence[str], cache: Cache, fetcher: Fetcher | None = None
    ) -> None:
        self._repository, self._source_paths, self._cache, self._fetcher = repository, source_paths, cache, fetcher
        self._opened: dict[tuple[str, str, str | None], Archive] = {}

    def of(self, download: Download) -> Archive | None:
        """The file that `eb` would use. None if it is not at hand. For a patch in the repository, ask that."""
        return _archives_of(download.section.easyconfig, self)[download]

    def miss(self, download: Download) -> Miss | None:
        """Why `--fetch` did not get it. None if it did, or was not asked to."""
        if self._fetcher is None or self.of(download) or not self._is_fetchable(download):
            return None
        return self._fetcher.miss_of(_wish_for(download))

    def checksum_lists(self, easyconfig: Easyconfig) -> Sequence[ChecksumList]:
        """As the repository's, but `sha256` is known for sources too.

        It stays None for an archive that has a fault, or that contradicts its checksum and is not `is_new`: such a
        digest must not be written.
        """
        return _checksum_lists(easyconfig, self)

    def is_unpacked(self, download: Download) -> bool:
        """Whether `eb` certainly unpacks it with the command that its name calls for."""
        from ecreview.archives.patching.build import is_unpacked_plainly

        return download.kind != "patch" and is_unpacked_plainly(download)

    def checksum_for(self, download: Download) -> str | None:
        """Its SHA256, if it is at hand and fit to have one: no error page, not damaged, and no unstable clone."""
        archive = self.of(download)
        if archive is None or (download.clone and not download.clone.is_reproducible):
            return None
        fault = self.fault(download)
        return None if fault and fault.kind != "limit" else archive.sha256

    def fault(self, download: Download) -> ArchiveFault | None:
        """That of its archive. With an `extract_cmd` it may be packed in any way, so only a web page is one."""
        archive = self.of(download)
        is_judged = archive and (archive.is_web_page or not download.value.get("extract_cmd"))
        return archive.fault if archive and is_judged else None

    def contradicts(self, download: Download) -> Pairing | None:
        """The file with its entry of `checksums`, if the archive does not have that checksum."""
        archive = self.of(download)
        file = archive and _pairings(download.section.easyconfig, self, download.section).get(_place(download))
        return file if archive and file and self._verdict(file, archive) is False else None

    def is_new(self, download: Download) -> bool:
        """Whether its checksum can never have been right: the change under review adds it or moves its version.

        So can one that another version has too. Any other archive that differs has changed, which is an alarm.
        """
        from ecreview.archives.novelty import is_new

        return is_new(self._repository, download)

    def patch_verdicts(self, easyconfig: Easyconfig) -> Mapping[Download, PatchVerdict]:
        """What GNU patch would make of each patch, in EasyBuild's order. Those that cannot be judged are left out."""
        return _patch_verdicts(easyconfig, self)

    def shortfalls(self, easyconfig: Easyconfig) -> Sequence[Shortfall]:
        """What its Python and R packages certainly ask for, and certainly do not get."""
        return _shortfalls(easyconfig, self)

    def suppliers(self, easyconfig: Easyconfig, need: Need) -> Sequence[Choice]:
        """What the file could list for it: a module of that name, or else bundles, the likeliest kind alone."""
        from ecreview.archives.needs.suppliers import find_suppliers

        key = package_key(need.name)
        alike = (one.need for one in self.shortfalls(easyconfig) if package_key(one.need.name) == key)
        return find_suppliers(easyconfig, self._repository, [need, *alike])

    def holders(self, easyconfig: Easyconfig, need: Need) -> Sequence[Provider]:
        """As `suppliers`, but in any version, variant and toolchain of the generation. The likeliest come first."""
        from ecreview.archives.needs.suppliers import find_holders

        return find_holders(easyconfig, self._repository, need)

    def _find(self, download: Download) -> Archive | None:
        if download.kind == "patch" and self._repository.local_file(download):
            return None
        found = locate(download, self._repository, self._source_paths)
        if found:
            folder, path = found
            where = "the source path" if folder.is_source_path else "the repository"
            blob = None if folder.is_source_path else self._repository._catalogue.files.overlay.get(path)
            below = os.path.relpath(folder.path, folder.top)
            place = f"in {where}" if below == os.curdir else f"in `{below}/` of {where}"
            return self._open(download, place, path, blob.content if blob else None)
        if self._fetcher and (copy := self._fetcher.path_of(_wish_for(download))):
            return self._open(download, AS_DOWNLOADED, copy)
        return None

    def _open(self, download: Download, place: str, path: str, content: bytes | None = None) -> Archive | None:
        self._repository._catalogue.watch(path)
        name = os.path.basename(download.filename or "")
        key = name, place + path, file_stamp(path) if content is None else None
        try:
            archive = self._opened.get(key) or Archive(name, place, path, self._cache, content)
        except OSError:
            self._repository._catalogue.remark("unreadable", path)
            return None
        return self._opened.setdefault(key, archive) if key[2] else archive

    def _verdict(self, file: Pairing, archive: Archive) -> bool | None:
        if file.is_for_other_architectures and not file.is_keyed:
            return None
        return matches(archive, expected_of(self._repository, file.download, file.checksum))

    def _is_fetchable(self, download: Download) -> bool:
        """A patch that is missing is a fault of the repository, unless it is listed by its address."""
        return download.section.easyconfig.arch == DEFAULT_ARCH and (
            download.kind != "patch" or "://" in (download.name or "")
        )

    def _wishes(self, easyconfig: Easyconfig, *, is_stale: bool = False) -> Iterator[Wish]:
        """What is neither at hand nor in the cache. A copy that has another checksum may be an error page.

        `is_stale`: the file's checksums may still be those of another version.
        """
        fetcher = self._fetcher
        for download in filter(self._is_fetchable, _downloads(easyconfig)):
            if fetcher is None or self._find(download):
                continue
            wish = _wish_for(download)
            earlier = None if wish.obstacle or fetcher.is_settled(wish) else fetcher.earlier_copy(wish)
            if earlier and (archive := self._open(download, AS_DOWNLOADED, earlier[0])):
                verdict = matches(archive, expected_of(self._repository, download, download.checksum))
                if verdict or ((verdict is None or is_stale) and earlier[1] and not archive.fault):
                    fetcher.keep(wish)
            yield wish

    def _fetch_for_port(self, easyconfig: Easyconfig) -> None:
        if self._fetcher is not None:
            self._fetcher.fetch(list(self._wishes(easyconfig, is_stale=True)))

    def _tally(self, easyconfig: Easyconfig) -> Mapping[str, bool]:
        """For each of its sources and crates, whether it is at hand."""
        own = (one for one in _downloads(easyconfig) if one.kind != "patch")
        return {f"{one.location}/{one.filename}": self.of(one) is not None for one in own}

    @property
    def _supply(self) -> Supply:
        from ecreview.archives.patching.build import Supply

        return Supply(self.of, self._patch)

    def _patch(self, download: Download) -> bytes | None:
        if file := self._repository.local_file(download):
            return file.content
        if (archive := self.of(download)) is None or archive.size > _LARGEST_PATCH or archive.is_web_page:
            return None
        with archive._open() as stream:
            return stream.read()


def _wish_for(download: Download) -> Wish:
    from ecreview.archives.fetching.wish import wish_for

    return wish_for(download)


def _downloads(easyconfig: Easyconfig) -> Iterator[Download]:
    return (download for section in easyconfig.sections for download in downloads_of(section))


def _place(download: Download) -> object:
    return download.kind, download.value, download.index


class _ByDownload(dict[Download, "Archive | None"]):
    def __init__(self, archives: Archives) -> None:
        self._archives = archives

    def __missing__(self, download: Download) -> Archive | None:
        return self.setdefault(download, self._archives._find(download))


@remembered
def _archives_of(_: Easyconfig, archives: Archives) -> _ByDownload:
    return _ByDownload(archives)


@remembered
def _checksum_list(_: Easyconfig, archives: Archives, section: Section) -> ChecksumList | None:
    def true_digest(download: Download) -> str | None:
        archive = archives.of(download)
        return archive.sha256 if archive else None

    return checksum_list(archives._repository, section, true_digest)


@remembered
def _pairings(easyconfig: Easyconfig, archives: Archives, section: Section) -> Mapping[object, Pairing]:
    checksums = _checksum_list(easyconfig, archives, section)
    return {_place(file.download): file for file in checksums.files} if checksums else {}


@remembered
def _checksum_lists(easyconfig: Easyconfig, archives: Archives) -> Sequence[ChecksumList]:
    doubtful = [one.section for one in archives._repository.checksum_lists(easyconfig)]
    lists = [found for section in doubtful if (found := _checksum_list(easyconfig, archives, section))]
    for file in (file for checksums in lists for file in checksums.files):
        if (archive := archives.of(file.download)) and not _may_be_written(archives, file, archive):
            file.sha256 = None
    return lists


def _may_be_written(archives: Archives, file: Pairing, archive: Archive) -> bool:
    download, verdict = file.download, archives._verdict(file, archive)
    if verdict:
        return True
    if archives.checksum_for(download) is None:
        return False
    if verdict is False:
        return archives.is_new(download)
    known = file.known
    return known is None or archive.sha256 in known.digests


@remembered
def _patch_verdicts(easyconfig: Easyconfig, archives: Archives) -> Mapping[Download, PatchVerdict]:
    from ecreview.archives.patching.build import build_of

    sections = [easyconfig] if any(one.patches for one in (easyconfig, *easyconfig.components)) else []
    builds = [
        build_of(one, archives._supply) for one in (*sections, *(one for one in easyconfig.extensions if one.patches))
    ]
    return {patch: verdict for build in builds if build for patch, verdict in build.verdicts.items()}


@remembered
def _shortfalls(easyconfig: Easyconfig, archives: Archives) -> Sequence[Shortfall]:
    from ecreview.archives.needs.shortfalls import find_shortfalls

    return find_shortfalls(easyconfig, archives._repository, archives._supply)
