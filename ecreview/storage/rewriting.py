"""Giving a user's file new content, and changing nothing else about it."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Mapping
from typing import NamedTuple

from ecreview.storage.files import Blob, temporary_beside

# These describe the old content, or where it is stored. The system makes them anew.
_DERIVED_ATTRIBUTES = ("security.ima", "security.evm", "lustre.", "trusted.lma", "trusted.link", "trusted.lov")
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


class LeftAlone(Exception):
    """Why a file was not written, as a clause that starts with `it`."""


class EditedMeanwhile(LeftAlone):
    def __init__(self) -> None:
        super().__init__("it was edited meanwhile")


class _State(NamedTuple):
    blob: Blob
    owner: tuple[int, int]
    links: int
    attributes: Mapping[str, bytes]
    """The extended ones, among which are access lists."""


def rewrite(path: str, before: Blob, after: Blob) -> None:
    """Turn `before` into `after` in one step, or raise `LeftAlone`. A link is written through."""
    path = os.path.realpath(path)
    try:
        old = _state(path)
        if old is not None and old.blob == after:  # reached before, through a link
            return
        if old is None or old.blob != before:
            raise EditedMeanwhile
        if after.content == before.content:
            os.chmod(path, after.mode)
        elif not os.access(path, os.W_OK):
            raise LeftAlone("it is read-only")
        elif old.links > 1:
            # In place, the write could stop half way, and would reach a file that nobody asked to have changed.
            raise LeftAlone("it has other hard links, from which writing would part it")
        else:
            _replace(path, old, after)
    except OSError as error:
        raise LeftAlone(f"it cannot be written ({error.strerror})") from None


def create(path: str, content: bytes) -> None:
    """A new file, with the permissions that the umask or its folder gives. Raises `LeftAlone`."""
    path = os.path.realpath(path)
    try:
        with temporary_beside(path, content, 0o666, durable=True) as temporary:
            if os.path.exists(path):
                raise EditedMeanwhile
            os.replace(temporary, path)
    except OSError as error:
        raise LeftAlone(f"it cannot be written ({error.strerror})") from None


def _replace(path: str, old: _State, new: Blob) -> None:
    with temporary_beside(path, new.content, 0o600, durable=True) as temporary:
        _make_alike(temporary, old, new.mode)
        if _state(path) != old:
            raise EditedMeanwhile
        # A last look, at the file that was displaced: no moment is left in which an edit could go unseen.
        if _exchange(temporary, path):
            is_as_before = False
            try:
                is_as_before = _state(temporary) == old
            finally:
                if not is_as_before:
                    os.replace(temporary, path)
            if not is_as_before:
                raise EditedMeanwhile


def _state(path: str) -> _State | None:
    try:
        with open(path, "rb") as stream:
            content, status = stream.read(), os.fstat(stream.fileno())
        blob = Blob(content, stat.S_IMODE(status.st_mode))
        return _State(blob, (status.st_uid, status.st_gid), status.st_nlink, _attributes(path))
    except FileNotFoundError:
        return None


def _attributes(path: str) -> dict[str, bytes]:
    try:
        names = os.listxattr(path) if sys.platform == "linux" else []
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}
    return {name: os.getxattr(path, name) for name in names if not name.startswith(_DERIVED_ATTRIBUTES)}


def _make_alike(path: str, old: _State, mode: int) -> None:
    status = os.stat(path)
    if (status.st_uid, status.st_gid) != old.owner:
        try:
            os.chown(path, *old.owner)
        except OSError:
            whose = "another user" if status.st_uid != old.owner[0] else "a group that you are not in"
            raise LeftAlone(f"it belongs to {whose}, which writing would change") from None
    inherited = _attributes(path)
    for name in sorted({*inherited, *old.attributes}):
        try:
            if name not in old.attributes:
                os.removexattr(path, name)
            elif old.attributes[name] != inherited.get(name):
                os.setxattr(path, name, old.attributes[name])
        except OSError as error:
            raise LeftAlone(f"it would not keep its extended attribute {name} as it is ({error.strerror})") from None
    if stat.S_IMODE(os.stat(path).st_mode) != mode:
        os.chmod(path, mode)
        if stat.S_IMODE(os.stat(path).st_mode) != mode:
            raise LeftAlone(f"it would not keep its mode, {mode:o}")


def _exchange(temporary: str, path: str) -> bool:
    """Put the temporary file in place. Returns whether the old file now has the temporary name."""
    import ctypes

    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
    if renameat2 and not renameat2(_AT_FDCWD, os.fsencode(temporary), _AT_FDCWD, os.fsencode(path), _RENAME_EXCHANGE):
        return True
    # NFS and Lustre cannot swap two names. A second name keeps the old file within reach.
    second = f"{temporary}.old"
    try:
        os.link(path, second)
    except OSError:
        os.replace(temporary, path)
        return False
    try:
        os.replace(temporary, path)
        os.replace(second, temporary)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(second)
    return True
