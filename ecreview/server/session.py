"""The open files, the workspace that sees their texts, and which of them are due to be checked."""

from __future__ import annotations

import contextlib
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Mapping

from ecreview import UserError
from ecreview.engine.baseline import Baseline
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.targets import Target, named_target
from ecreview.engine.workspace import Workspace
from ecreview.repository.trees import Trees
from ecreview.server.buffer import Buffer
from ecreview.server.client import Client
from ecreview.server.document import Document
from ecreview.server.watching import Watcher
from ecreview.storage.files import Blob, Files, file_stamp
from ecreview.storage.paths import is_within
from ecreview.syntax.source import SourceFile


class Session:
    """Use it from one thread. All is keyed by URI."""

    def __init__(self, workspace: Workspace, find_settings: Callable[[], SettingsFinder], client: Client) -> None:
        self._workspace = workspace
        self._find_settings = find_settings
        self._client = client
        self._watcher = Watcher(workspace)
        self._buffers: Mapping[str, Buffer] = {}
        self._targets: dict[str, Target] = {}
        """It lacks the files whose settings cannot be read."""
        self._paths: dict[str, set[str]] = {}
        """Where each text is laid."""
        self._documents: dict[str, Document] = {}
        self._baselines: dict[str, tuple[str | None, Baseline]] = {}
        self.due: dict[str, None] = {}
        """Those whose findings may have changed, the last edited one last."""

    def follow(self, buffers: Mapping[str, Buffer], *, looks_at_disk: bool) -> None:
        """These are open now."""
        edited = [uri for uri, buffer in buffers.items() if self._buffers.get(uri) is not buffer]
        looks_at_disk |= buffers.keys() != self._buffers.keys()
        if not (edited or looks_at_disk):
            return
        self._buffers, changes = buffers, self._workspace.change_count
        outdated = self._look_at_disk() if looks_at_disk else set()
        for uri in self._targets if looks_at_disk else filter(self._targets.__contains__, edited):
            outdated |= self._lay_over(uri)
        has_changed = self._workspace.change_count != changes
        for uri, document in self._documents.items():
            if document.target.path in outdated or (has_changed and not document.has_result):
                self._renew(uri, document.source)
        self.due = dict.fromkeys([*(uri for uri in self.due if uri in buffers and uri not in edited), *edited])

    def document(self, buffer: Buffer) -> Document | None:
        """Also for a version that has been typed over since."""
        document = self._documents.get(buffer.uri)
        if document is None or document.buffer is buffer:
            return document
        source = SourceFile(document.target.path, buffer.content, document.source.mode)
        return Document(self._workspace, buffer, document.target, source, document.last_good)

    def _look_at_disk(self) -> set[str]:
        outdated, before = self._watcher.look(), self._targets
        self._targets = self._find_targets()
        for uri in before.keys() - self._targets.keys():
            self._documents.pop(uri, None)
            self.due[uri] = None
        roots = {target.tree.root.path for target in self._targets.values()}
        # A path goes to one buffer only, or two on the same file would displace each other for ever.
        owners = {path: uri for uri, target in self._targets.items() for path in _spellings(target, roots)}
        owners.update({target.path: uri for uri, target in self._targets.items()})
        self._paths = {uri: {path for path in owners if owners[path] == uri} for uri in self._targets}
        for path in self._workspace.files.overlay.keys() - owners.keys():
            self._workspace.drop(path)
            outdated |= self._workspace.lift(path)
        self._watcher.cover(roots)
        return outdated

    def _find_targets(self) -> dict[str, Target]:
        targets, trees, settings = {}, Trees(), None
        for uri, buffer in self._buffers.items():
            try:
                settings = settings or self._find_settings()
                targets[uri] = self._with_baseline(named_target(buffer.source.path, trees, settings))
            except UserError as error:
                self._client.complain(str(error))
        for note in settings.notes if settings else ():
            self._client.log_note(note)
        return targets

    def _with_baseline(self, target: Target) -> Target:
        path = target.settings.baseline
        if not path:
            return target
        stamp = file_stamp(path)
        if stamp is None or self._baselines.get(path, (None,))[0] != stamp:
            self._baselines[path] = stamp, Baseline(path)
        return self._baselines[path][1].applied([target])[0]

    def _lay_over(self, uri: str) -> set[str]:
        buffer, target, document = self._buffers[uri], self._targets[uri], self._documents.get(uri)
        blob = _as_saved(buffer, target.path)
        is_same_blob = document is not None and (document.source.content, document.source.mode) == blob
        if not (document and is_same_blob and (document.buffer, document.target) == (buffer, target)):
            self._renew(uri, SourceFile(target.path, *blob))
        paths = [one for one in self._paths[uri] if self._workspace.files.overlay.get(one) != blob]
        return set().union(*(self._workspace.lay_over(path, blob) for path in paths))

    def _renew(self, uri: str, source: SourceFile) -> None:
        last_good = self._documents[uri].last_good if uri in self._documents else ""
        self._documents[uri] = Document(self._workspace, self._buffers[uri], self._targets[uri], source, last_good)
        self.due.setdefault(uri)


def _as_saved(buffer: Buffer, path: str) -> Blob:
    """An editor changes a file by merely opening it, and undoes that when it saves.

    It hides a byte-order mark, and converts another encoding. For a patch's checksum, line ends matter too.
    """
    with contextlib.suppress(OSError):
        saved = Files().read(path)
        is_converted = path.endswith(".patch") or saved.content.decode(errors="ignore").encode() != saved.content
        is_unedited = is_converted and _essence(saved.content) == _essence(buffer.content)
        return saved if is_unedited or saved.content == BOM_UTF8 + buffer.content else Blob(buffer.content, saved.mode)
    return Blob(buffer.content)


def _essence(content: bytes) -> bytes:
    return re.sub(rb"[\r\x80-\xff]", b"", content).removesuffix(b"\n")


def _spellings(target: Target, roots: Iterable[str]) -> set[str]:
    """The paths under which files may look for it, if links lead to the same folders."""
    real = os.path.realpath(target.path)
    tops = {root: os.path.realpath(root) for root in roots}
    below = (os.path.join(root, os.path.relpath(real, top)) for root, top in tops.items() if is_within(real, top))
    return {target.path, real, *below}
