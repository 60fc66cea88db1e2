"""The files that a sparse checkout leaves out. They are part of the repository, so they are read from git."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ecreview.storage.git import GitRefused, ask_git, git_folder_of, start_git

if TYPE_CHECKING:
    import subprocess


class AbsentFile(NamedTuple):
    object_id: str
    mode: int


class SparseCheckout:
    def __init__(self, top: str) -> None:
        self.top = top
        self.absent: dict[str, AbsentFile] = {}
        """By absolute path."""
        self.refusal = ""
        """Why git does not tell which they are."""
        self._lacking: Collection[str] | None = None
        self._readers: dict[int, subprocess.Popen[bytes]] = {}
        start, listed = os.path.join(top, ""), ""
        try:
            listed = ask_git(top, "ls-files", "-z", "-t", "--stage")
        except GitRefused as error:
            self.refusal = str(error)
        for record in listed.split("\0"):
            if record.startswith("S 100"):
                fields, _, name = record.partition("\t")
                _, mode, object_id, _ = fields.split()
                self.absent[start + name] = AbsentFile(object_id, int(mode, 8) & 0o777)

    @property
    def lacking(self) -> Collection[str]:
        """The objects that a partial clone has not fetched."""
        if self._lacking is None:
            self._lacking = ()
            with contextlib.suppress(GitRefused):
                listed = ask_git(self.top, "rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", "HEAD")
                self._lacking = {line[1:] for line in listed.split() if line.startswith("?")}
        return self._lacking

    def read(self, file: AbsentFile) -> bytes:
        if file.object_id not in self.lacking:
            if os.getpid() not in self._readers:  # a forked worker cannot share its parent's
                self._readers[os.getpid()] = start_git(self.top, "cat-file", "--batch")
            reader = self._readers[os.getpid()]
            assert reader.stdin is not None and reader.stdout is not None
            os.write(reader.stdin.fileno(), f"{file.object_id}\n".encode())
            size = reader.stdout.readline().strip().rpartition(b" ")[2]
            if size.isdigit():
                return reader.stdout.read(int(size) + 1)[:-1]
            self._readers.pop(os.getpid()).kill()
        raise OSError(errno.ENODATA, "this clone lacks its content")


class SparseCheckouts:
    """Finds them by folder. Git is asked only where a checkout is sparse."""

    def __init__(self) -> None:
        self._by_folder: dict[str, SparseCheckout | None] = {}

    def of(self, folder: str) -> SparseCheckout | None:
        """The folder need not exist."""
        if folder not in self._by_folder:
            parent, found = os.path.dirname(folder), None
            if os.path.exists(os.path.join(folder, ".git")):
                with contextlib.suppress(OSError):
                    found = SparseCheckout(folder) if _may_be_sparse(folder) else None
            elif parent != folder:
                found = self.of(parent)
            self._by_folder[folder] = found
        return self._by_folder[folder]

    def find(self, path: str) -> tuple[SparseCheckout, AbsentFile] | None:
        checkout = self.of(os.path.dirname(path))
        return (checkout, checkout.absent[path]) if checkout and path in checkout.absent else None

    def lacks(self, path: str) -> bool:
        """Whether it is an absent file whose content git does not have either."""
        found = self.find(path)
        return found is not None and found[1].object_id in found[0].lacking

    def below(self, folder: str) -> list[str]:
        """The paths of the absent files, sorted."""
        checkout, start = self.of(folder), os.path.join(folder, "")
        return [path for path in checkout.absent if path.startswith(start)] if checkout else []

    def state(self, folder: str) -> object:
        """Changes whenever what is known of the absent files does."""
        checkout = self.of(folder)
        return checkout and (list(checkout.absent.items()), sorted(checkout.lacking))

    def notes(self) -> Iterator[str]:
        for checkout in dict.fromkeys(filter(None, self._by_folder.values())):
            if checkout.refusal:
                yield f"{checkout.top} is a sparse checkout, and git cannot tell what it lacks ({checkout.refusal})."
            if any(one.object_id in checkout.lacking for path, one in checkout.absent.items() if path.endswith(".eb")):
                yield (
                    f"{checkout.top} is a partial clone, which has only the names of the easyconfigs that it leaves "
                    "out. The installed release stands in where it can; what rests on the others was not checked."
                )


def _may_be_sparse(top: str) -> bool:
    return os.path.exists(os.path.join(git_folder_of(top), "info", "sparse-checkout"))
