"""The protocol's messages, and what answers each."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from ecreview import __version__
from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.subjects import is_checked_if_named
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.server import actions, completion, definition, hover
from ecreview.server.buffer import Buffer, path_of
from ecreview.server.client import Client
from ecreview.server.document import Document
from ecreview.server.scheduler import Outdated, Scheduler
from ecreview.server.session import Session
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files

_WATCHED = ("**/*.{eb,patch,py,toml,json,yml,yaml,cfg}", "**/.git/HEAD")
# Trees make many objects and few cycles, so Python's usual 700 would spend a keystroke's time on scanning them.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> Iterator[Any]:
        """`Buffer` applies the change. pygls would break lines at a form feed too, and then move the positions."""
        yield self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE], (params,), None


class Server:
    def __init__(self, cache: Cache, overrides: dict[str, Any], config: str | None) -> None:
        self._cache, self._overrides, self._config = cache, overrides, config
        self._pygls = LanguageServer("ecreview", __version__, protocol_cls=_Protocol)
        self._client = Client(self._pygls)
        self._scheduler = Scheduler(self._client, self._start)
        self._is_shut_down = False
        self._register(self._pygls.feature)

    def serve(self, incoming: BinaryIO, outgoing: BinaryIO) -> int:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.freeze()
        gc.enable()
        self._pygls.start_io(incoming, outgoing)
        return 0 if self._is_shut_down else 1

    def _start(self, pause: Callable[[], None]) -> Session:
        rules = discover_rules(self._cache)
        workspace = Workspace(rules, load_knowledge(self._cache), self._cache, Files(holds_unsaved_texts=True))
        workspace.pause = pause
        return Session(workspace, partial(SettingsFinder, rules, self._overrides, self._config), self._client)

    async def _ask(self, uri: str, answer: Callable[[Document], Any], *, makes_edits: bool = False) -> Any:
        try:
            return await asyncio.wrap_future(self._scheduler.ask(uri, answer, makes_edits=makes_edits))
        except Outdated:
            raise JsonRpcException("The text has changed.", types.LSPErrorCodes.ContentModified) from None

    def _can(self, *capability: str) -> Any:
        found: Any = self._pygls.client_capabilities
        for name in capability:
            found = getattr(found, name, None)
        return found

    def _register(self, on: Callable[..., Callable[[Any], Any]]) -> None:
        scheduler = self._scheduler

        @on(types.INITIALIZED)
        def initialized(_: types.InitializedParams) -> None:
            scheduler.look_at_disk()
            if self._can("workspace", "did_change_watched_files", "dynamic_registration"):
                options = types.DidChangeWatchedFilesRegistrationOptions(list(map(types.FileSystemWatcher, _WATCHED)))
                registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
                self._pygls.client_register_capability(types.RegistrationParams([registration]))

        @on(types.SHUTDOWN)
        def shutdown(_: None) -> None:
            self._is_shut_down = True
            scheduler.stop()

        @on(types.TEXT_DOCUMENT_DID_OPEN)
        def opened(params: types.DidOpenTextDocumentParams) -> None:
            item, encoding = params.text_document, self._pygls.workspace.position_encoding
            if is_checked_if_named(path_of(item.uri) or ""):
                scheduler.put(Buffer(item.uri, item.version, item.text, types.PositionEncodingKind(encoding).value))

        @on(types.TEXT_DOCUMENT_DID_CHANGE)
        def changed(params: types.DidChangeTextDocumentParams) -> None:
            if buffer := scheduler.buffers.get(params.text_document.uri):
                scheduler.put(buffer.changed(params.text_document.version, params.content_changes))

        @on(types.TEXT_DOCUMENT_DID_CLOSE)
        def closed(params: types.DidCloseTextDocumentParams) -> None:
            if params.text_document.uri in scheduler.buffers:
                scheduler.close(params.text_document.uri)

        @on(types.TEXT_DOCUMENT_DID_SAVE)
        def saved(_: types.DidSaveTextDocumentParams) -> None:
            self._client.forget_complaints()
            scheduler.look_at_disk()

        for method in (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, types.WORKSPACE_DID_CHANGE_CONFIGURATION):
            on(method)(lambda _: scheduler.look_at_disk())

        @on(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(actions.KINDS))
        async def code_actions(params: types.CodeActionParams) -> Any:
            is_versioned = bool(self._can("workspace", "workspace_edit", "document_changes"))
            answer = partial(actions.code_actions, params, self._client, is_versioned=is_versioned)
            return await self._ask(params.text_document.uri, answer, makes_edits=True)

        @on(types.TEXT_DOCUMENT_FORMATTING)
        async def formatting(params: types.DocumentFormattingParams) -> Any:
            return await self._ask(params.text_document.uri, actions.formatting, makes_edits=True)

        @on(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(completion.TRIGGERS))
        async def completions(params: types.CompletionParams) -> Any:
            return await self._ask(params.text_document.uri, partial(completion.completions, params.position))

        @on(types.TEXT_DOCUMENT_HOVER)
        async def hovered(params: types.HoverParams) -> Any:
            return await self._ask(params.text_document.uri, partial(hover.hover, params.position))

        @on(types.TEXT_DOCUMENT_DEFINITION)
        async def definitions(params: types.DefinitionParams) -> Any:
            return await self._ask(params.text_document.uri, partial(definition.definitions, params.position))
