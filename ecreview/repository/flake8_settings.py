"""Which of EasyBuild's constants a checkout's flake8 job would take for undefined names."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from ecreview.repository.lookup import Lookup
from ecreview.storage.memory import remembered
from ecreview.syntax.lexing import STRING_OR_COMMENT
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

# In the order in which flake8 tries them.
_FILES = ("setup.cfg", "tox.ini", ".flake8")


def unlisted_constants(repository: Lookup, path: str) -> Collection[str]:
    """For the easyconfig at this path."""
    top, found, _ = path.rpartition(os.path.join("easybuild", "easyconfigs", ""))
    return _unlisted_below(repository, top if found else None)


@remembered
def _unlisted_below(repository: Lookup, top: str | None) -> Collection[str]:
    knowledge = repository.knowledge
    constants = {*knowledge.constants, *knowledge.constant_aliases, *knowledge.host_constants}
    for folder in filter(None, [top, repository._top]):
        for name in _FILES:
            listed = repository._builtins_in(os.path.join(folder, name))
            # A site's list that has none of them is for its Python files.
            if listed is not None and (repository.is_upstream or not constants.isdisjoint(listed)):
                return constants.difference(listed)
    return ()


def writes_unlisted_constant(repository: Lookup, source: SourceFile, edits: Collection[Edit]) -> bool:
    """Whether the edits add a use of one. Moving one does not."""
    if not source.name.endswith(".eb") or not any(re.search(r"[A-Z]{2}", edit.text) for edit in edits):
        return False
    unlisted = unlisted_constants(repository, source.path)
    if not any(word in unlisted for edit in edits for word in re.findall(r"\w+", edit.text)):
        return False
    in_code = [edit for edit in edits if not _is_in_text(source, edit.span.start)]
    added = Counter(_names(edit.text for edit in in_code)) - Counter(_names(source[edit.span] for edit in in_code))
    return any(name in unlisted for name in added)


def _is_in_text(source: SourceFile, offset: int) -> bool:
    string, comments = source.string_at(offset), source.comments_in(source.line_span(source.line_of(offset)))
    return bool(string and string.start < offset) or any(comment.span.start < offset for comment in comments)


def _names(pieces_of_code: Iterable[str]) -> Iterator[str]:
    for code in pieces_of_code:
        parts = STRING_OR_COMMENT.split(code)
        for plain, quoted in zip(parts[::2], [*parts[1::2], ""]):
            yield from re.findall(r"\w+", plain)
            if re.search(r"(?i)(?<!\w)(?:r?f|fr)$", plain[-3:]):
                yield from re.findall(r"\{(\w+)", quoted.replace("{{", ""))
