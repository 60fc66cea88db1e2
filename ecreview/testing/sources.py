"""A source path for fixtures, whose archives are kept as folders so that they can be read and edited."""

from __future__ import annotations

import io
import shutil
import tarfile
import tempfile
from pathlib import Path

from ecreview.archives.archive import Archive
from ecreview.archives.archives import Archives
from ecreview.archives.fetching.wish import wish_for
from ecreview.archives.misses import Miss
from ecreview.model.easyconfig.downloads import Download
from ecreview.repository.repository import Repository
from ecreview.storage.cache import Cache


class FixtureArchives(Archives):
    """As after a `--fetch` in which every server had nothing more."""

    def __init__(self, repository: Repository, folder: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self._packed = {path.name for path in folder.iterdir() if path.is_dir()}
        for path in folder.iterdir():
            (_pack if path.is_dir() else shutil.copyfile)(path, Path(self._scratch.name, path.name))
        super().__init__(repository, (self._scratch.name,), Cache(None))

    def of(self, download: Download) -> Archive | None:
        archive = super().of(download)
        if archive is not None and archive.name in self._packed:
            archive.misnaming = None
        return archive

    def miss(self, download: Download) -> Miss | None:
        is_asked = self._is_fetchable(download) and download.own_urls and not wish_for(download).obstacle
        return Miss("absent", "") if is_asked and not self.of(download) else None


def _pack(folder: Path, target: Path) -> None:
    """Not compressed, whatever its name, so that its checksum is the same with any zlib."""
    with tarfile.open(target, "w", format=tarfile.USTAR_FORMAT) as archive:
        for path in sorted(one for one in folder.rglob("*") if one.is_file() and "__pycache__" not in one.parts):
            member, content = tarfile.TarInfo(path.relative_to(folder).as_posix()), path.read_bytes()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
