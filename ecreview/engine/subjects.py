"""What rules get to see of each kind of file."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from typing import Any

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

SUFFIXES = (".eb", ".patch", ".py", ".yml", ".yaml")
CHECKSUMS_JSON = "checksums.json"


def is_checked_if_named(path: str) -> bool:
    """In a folder, a `checksums.json` is judged with the easyconfigs that need it."""
    return path.endswith(SUFFIXES) or os.path.basename(path) == CHECKSUMS_JSON


def subjects_of(source: SourceFile, knowledge: Knowledge, previous: SourceFile | None = None) -> list[object]:
    """An easyconfig that tells architectures apart comes once for each.

    Python that is neither a hook file nor an easyblock, and YAML that is no easystack, give no subject.
    """
    try:
        if source.name.endswith(".patch"):
            from ecreview.model.patch_file import PatchFile

            return [PatchFile(source)]
        if source.name.endswith(".py"):
            from ecreview.model.python.recognition import may_be_ours, read_python

            python = read_python(source, knowledge) if may_be_ours(_legible(source), knowledge) else None
            return [python] if python else []
        if source.name.endswith((".yml", ".yaml")):
            from ecreview.model.easystack.recognition import is_easystack
            from ecreview.model.easystack.stack import Easystack

            return [Easystack(source, knowledge)] if is_easystack(_legible(source)) else []
        if source.name == CHECKSUMS_JSON:
            from ecreview.model.checksums_json import check_checksums

            check_checksums(source)
            return []
        easyconfig = Easyconfig(ParsedFile(source), knowledge, previous=previous)
        return [easyconfig, *easyconfig._variants()]
    except BrokenFile as broken:
        return [broken.with_traceback(None)]


def breakage_of(subjects: Sequence[object]) -> BrokenFile | None:
    """Why the file could not be checked. An easystack holds its error itself."""
    first = subjects[0] if subjects else None
    return first if isinstance(first, BrokenFile) else getattr(first, "error", None)


def _legible(source: SourceFile) -> str:
    """Enough to tell whose file it is, also if it was saved as UTF-16."""
    return "\n".join(source.content.decode(json.detect_encoding(source.content), errors="replace").splitlines())


def parts_of(whole: Any, kind: str) -> Sequence[object]:
    """The subjects of one kind in a file."""
    return _PARTS[kind](whole)


def _commands(whole: Any) -> Sequence[object]:
    from ecreview.model.commands import commands_of

    return commands_of(whole)


def _downloads(easyconfig: Easyconfig) -> Sequence[object]:
    from ecreview.model.easyconfig.downloads import downloads_of

    return [download for section in easyconfig.sections for download in downloads_of(section)]


_PARTS: dict[str, Callable[[Easyconfig], Sequence[object]]] = {
    "Section": lambda file: file.sections,
    "Extension": lambda file: file.extensions,
    "Component": lambda file: file.components,
    "Setting": lambda file: [setting for section in file.sections for setting in section.settings.values()],
    "Dependency": lambda file: file.all_dependencies,
    "Source": lambda file: [source for section in file.sections for source in section.sources],
    "Patch": lambda file: [patch for section in file.sections for patch in section.patches],
    "Download": _downloads,
    "Command": _commands,
}
