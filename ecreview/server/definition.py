"""Go to definition: of a helper, a dependency, the toolchain, a patch, or an easystack's entry."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from ecreview.model.easyconfig.downloads import downloads_of
from ecreview.repository.repository import Repository
from ecreview.server.document import Document
from ecreview.server.view import View, holds
from ecreview.syntax.span import Span

_FILE_NAME = re.compile(r"[\w./+-]+")


def definitions(position: types.Position, document: Document) -> list[types.Location] | None:
    buffer, view = document.buffer, document.view
    offset = buffer.offset(position)
    if view is None:
        paths = [path for _, path in entry_at(document, offset)]
    elif (own := view.in_model(offset)) is None:
        return None
    elif spans := list(filter(None, map(view.in_buffer, _bindings_at(view, own)))):
        return [types.Location(buffer.uri, buffer.range(span)) for span in spans]
    else:
        paths = list(_files_at(view, own, document.repository))
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    return [types.Location(Path(path).as_uri(), top) for path in paths[:1]] or None


def _bindings_at(view: View, offset: int) -> list[Span]:
    """Where the name was last set above this place, and in any branch since. None where it is being set."""
    easyconfig = view.easyconfig
    name, used = view.variable_at(offset) or ("", Span(0, 0))
    spans: list[Span] = []
    for assignment in easyconfig.assignments_to(name):
        span, statement = map(easyconfig.source.span_of, (assignment.target, assignment.statement))
        is_above = statement.end <= used.start or not isinstance(assignment.statement, ast.Assign)
        if is_above and span.start < used.start and not assignment.is_augmented:
            spans = [*spans, span] if assignment.is_nested else [span]
    return list(dict.fromkeys(spans))


def _files_at(view: View, offset: int, repository: Repository) -> Iterator[str]:
    easyconfig = view.easyconfig
    toolchain, dependency, setting = (
        easyconfig.toolchain,
        view.dependency_at(offset),
        easyconfig.settings.get("toolchain"),
    )
    if toolchain and dependency and dependency.requirement:
        yield from filter(None, map(repository.path_of, repository.candidates(dependency.requirement, toolchain)))
    if toolchain and setting and holds(setting.span, offset) and (entry := repository.toolchain_entry(toolchain)):
        yield entry.path
    section = view.section_at(offset)
    for download in downloads_of(section.members[0]) if section.members else ():
        is_here = holds(download.span, offset) or holds(download.value.origin.span, offset)
        if is_here and (file := repository.local_file(download)):
            yield file.path


def entry_at(document: Document, offset: int) -> Iterator[tuple[Span, str]]:
    """In an easystack. By the word alone, so that it works also while the YAML is invalid."""
    source = document.buffer.source
    if not source.name.endswith((".yml", ".yaml")):
        return
    for word in _FILE_NAME.finditer(source.text, *source.line_span(source.line_of(offset))):
        if holds(Span(*word.span()), offset):
            repository, name = document.repository, word[0].removesuffix(".eb") + ".eb"
            beside = repository.find_file(name, document.target.path, ())
            if path := beside or repository.path_of(os.path.basename(name)):
                yield Span(*word.span()), path
