"""What rules get to see of each kind of file."""

from __future__ import annotations

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig import Easyconfig
from ecreview.model.patch_file import PatchFile
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

SUFFIXES = (".eb", ".patch", ".py", ".yml", ".yaml")


def subjects_of(source: SourceFile, knowledge: Knowledge) -> list[object]:
    """An easyconfig that tells architectures apart comes once for each.

    Python that is neither a hook file nor an easyblock, and YAML that is no easystack, give no subject.
    """
    try:
        if source.name.endswith(".patch"):
            return [PatchFile(source)]
        if source.name.endswith(".py"):
            from ecreview.model.python_recognition import read_python

            python = read_python(source, knowledge)
            return [python] if python else []
        if source.name.endswith((".yml", ".yaml")):
            from ecreview.model.easystack import Easystack, is_easystack

            return [Easystack(source, knowledge)] if is_easystack(source.text) else []
        easyconfig = Easyconfig(ParsedFile(source), knowledge)
        return [easyconfig, *easyconfig._variants()]
    except BrokenFile as broken:
        return [broken.with_traceback(None)]
