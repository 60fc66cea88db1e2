"""An easystack: a YAML list of easyconfigs to install, each with options for `eb`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecreview.knowledge.facts import Knowledge
from ecreview.knowledge.loading import eb_options
from ecreview.model.easystack.values import YamlValue
from ecreview.model.easystack.wanted import WantedFile, wanted_files
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile, check_text
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span


class EasystackEntry(NamedTuple):
    """One item of an easystack's `easyconfigs`."""

    span: Span
    """The file name as it is written."""
    file_name: str
    """Without its folder, and with `.eb` even if that is left out."""
    options: Sequence[tuple[YamlValue, YamlValue]]
    """Names and values."""


class Easystack:
    """A YAML list of easyconfigs to install. One that is not UTF-8 or passes a limit is a `BrokenFile` instead."""

    def __init__(self, source: SourceFile, knowledge: Knowledge) -> None:
        from ecreview.model.easystack.reading import read_yaml

        check_text(source)
        self.source = source
        """The file's text."""
        self.knowledge = knowledge
        """What the installed EasyBuild knows."""
        self.root: YamlValue | None = None
        """The whole document. None if it is empty or no valid YAML."""
        self.error: BrokenFile | None = None
        """Why it is not valid YAML. It then has no root and no entries."""
        try:
            self.root = read_yaml(source)
        except BrokenFile as broken:
            if broken.cause != "syntax":
                raise
            self.error = broken.with_traceback(None)

    @lazy
    def entries(self) -> list[EasystackEntry]:
        """As far as they can be made out."""
        listed = self.root and self.root.get("easyconfigs")
        entries = []
        for item in (listed and listed.items) or ():
            name, body = item.pairs[0] if item.pairs else (item, None)
            options = body and body.get("options")
            if isinstance(name.plain, str):
                file_name = name.plain.rpartition("/")[2].removesuffix(".eb") + ".eb"
                entries.append(EasystackEntry(name.span, file_name, (options and options.pairs) or ()))
        return entries

    @lazy
    def wanted_files(self) -> list[WantedFile]:
        """What `eb` has to find on disk: not what `from-pr` or `from-commit` fetches, nor a malformed entry's file."""
        listed = self.root and self.root.get("easyconfigs")
        return list(wanted_files(self.source, (listed and listed.items) or ()))

    @property
    def known_options(self) -> Mapping[str, str]:
        """The installed `eb`'s options, without dashes. A value is `required`, `optional` or `refused`."""
        return eb_options(self.knowledge)
