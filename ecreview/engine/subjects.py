"""What rules get to see of each kind of file."""

from __future__ import annotations

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig import Easyconfig
from ecreview.model.patch_file import PatchFile
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

SUFFIXES = (".eb", ".patch")


def subjects_of(source: SourceFile, knowledge: Knowledge) -> list[object]:
    """An easyconfig that tells architectures apart comes once for each."""
    try:
        if source.name.endswith(".patch"):
            return [PatchFile(source)]
        easyconfig = Easyconfig(ParsedFile(source), knowledge)
        return [easyconfig, *easyconfig._variants()]
    except BrokenFile as broken:
        return [broken.with_traceback(None)]
