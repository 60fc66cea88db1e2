"""The commands of an easyconfig or a hook file, each read as a part of the command line that EasyBuild builds."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.sections import SHELL_PARAMETER, Easyconfig, Setting
from ecreview.storage.memory import remembered
from ecreview.syntax.lazy import lazy
from ecreview.syntax.shell import Call, Script, Word
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    from ecreview.knowledge.facts import Easyblock
    from ecreview.model.python.file import Access, PythonFile
    from ecreview.syntax.placement import PlacedText

Role = Literal["prefix", "arguments", "whole"]

# Stands for the command that the easyblock runs.
_OWN = "_"
_MOST_PARTNERS = 8
_AND_THEN = r" *(?:&&|;(?!;))"


def _role_of(parameter: str) -> Role:
    if parameter.endswith("_cmd_prefix") or (parameter.startswith("pre") and parameter.endswith("opts")):
        return "prefix"
    return "arguments" if parameter.endswith("opts") else "whole"


class CommandLine(Script):
    """Shell text as it is read in a parameter. Construct one for text of your own.

    Its spans are then offsets into that text, and no places for a finding.
    """

    def __init__(self, text: str, parameter: str = "") -> None:
        super().__init__(text)
        self.parameter = parameter
        """By its main name. Empty if a hook computes the name."""
        self.role: Role = _role_of(parameter)
        """`prefix` goes before EasyBuild's own command, as `preconfigopts` does, and `arguments` after it."""

    def _partners(self) -> list[str]:
        return []

    def _contexts(self) -> Iterator[tuple[str, str, int]]:
        if self.role == "whole":
            yield "", "", -1
            return
        yield self._beside("")
        # The other half counts only if this one is incomplete without it, as in `sh -c "` and `"`.
        yield from map(self._beside, self._partners())

    def _beside(self, other: str) -> tuple[str, str, int]:
        if self.role == "arguments":
            return f"{other} {_OWN} ", "", len(other) + 1
        gap = "" if self.parameter.endswith("_cmd_prefix") else " "
        return "", f"{gap}{_OWN} {other}", len(self.text + gap)


class Command(CommandLine):
    """One string that a shell will see: a parameter's value, or an item of it.

    A pair in `sanity_check_commands` gives two: the program, and its options with the role `arguments`.
    """

    source: SourceFile
    """The file that it is in."""
    setting: Setting | None = None
    """The setting that holds it. None in a hook file or an easyblock."""
    value: Value | None = None
    """The string. None in a hook file or an easyblock."""

    @lazy
    def placed(self) -> PlacedText:
        """The text with its fragments and places, and the way to edit a part of it."""
        raise NotImplementedError

    @property
    def holder(self) -> Span:
        """The setting or the statement that gives it to the parameter."""
        raise NotImplementedError

    @property
    def span(self) -> Span:
        """The whole string."""
        return self.placed.span

    @lazy
    def step_call(self) -> Call | None:
        """What the easyblock runs in this parameter's step: `make install` for `preinstallopts` and `installopts`.

        Where a `*_cmd` parameter replaces that, it is the last call in there. It lacks the options that the easyblock
        adds, and is no place for a finding. None if it cannot be told, as under most easyblocks for one program.
        """
        from ecreview.model.step_commands import step_command

        text = self.setting and step_command(self.setting)
        calls = [call for call in CommandLine(text).calls if not call.is_nested] if text else []
        return calls[-1] if calls and calls[-1].program and calls[-1].is_top_level else None

    def locate(self, start: int, end: int) -> Span:
        """Where a part of the text is written in the file."""
        return self.placed.locate(start, end)

    def remove_call(self, call: Call) -> list[Edit]:
        """Take a call out with the `&&` or `;` after it, as `remove` does a word. No edits without one of those."""
        from ecreview.model.word_removal import remove_from_setting, remove_text

        ending = re.compile(_AND_THEN).match(self.text, call.end)
        if ending is None or (self.role == "whole" and not self.text[ending.end() :].strip()):
            return []
        if self.setting is None or self.value is None:
            return remove_text(self.placed, call.start, ending.end())
        return remove_from_setting(self.setting, self.value, self.placed, call.start, ending.end())

    def remove(self, word: Word) -> list[Edit]:
        """Take a word out: in an easyconfig with its `+=` line, joined item or setting, if nothing else is in that.

        No edits unless one literal has it all, if that is a helper's which serves something else too, or if a `;` is
        glued to the word. May build the CST, so call it from the function that a `Fix` is given.
        """
        from ecreview.model.word_removal import remove_from_setting, remove_text

        if self.text.startswith(";", word.end):  # likely a list that lacks its quotes, of which the rest would stay
            return []
        if self.setting is None or self.value is None:
            return remove_text(self.placed, word.start, word.end)
        return remove_from_setting(self.setting, self.value, self.placed, word.start, word.end)


class _InEasyconfig(Command):
    setting: Setting
    value: Value

    def __init__(self, setting: Setting, value: Value, parameter: str, role: Role) -> None:
        super().__init__(value.text or "", parameter)
        self.source, self.setting, self.value, self.role = setting.section.easyconfig.source, setting, value, role

    @lazy
    def placed(self) -> PlacedText:
        from ecreview.evaluation.placing import placed_text

        return placed_text(self.value)

    @property
    def holder(self) -> Span:
        return self.setting.span

    def _fill(self, text: str) -> str:
        return self.setting.section.fill(text)

    def _partners(self) -> list[str]:
        partner = self.setting.section.get(self.parameter[3:] if self.role == "prefix" else f"pre{self.parameter}")
        return [text for _, text in partner.strings()[:_MOST_PARTNERS]] if partner else []


class _InPython(Command):
    def __init__(self, file: PythonFile, access: Access, placed: PlacedText) -> None:
        super().__init__(placed.text, access.name or "")
        self.source, self.placed, self._file, self._access = file.source, placed, file, access

    @property
    def holder(self) -> Span:
        node: ast.AST | None = self._access.node
        while node is not None and not isinstance(node, ast.stmt):
            node = self._file.parent(node)
        return self.source.span_of(node or self._access.node)


@remembered
def commands_of(file: Easyconfig | PythonFile) -> Sequence[Command]:
    """Those of all sections of an easyconfig, or those that a hook file or an easyblock puts into parameters."""
    if not isinstance(file, Easyconfig):
        return list(_of_python(file))
    commands = list(_of_easyconfig(file))
    file._adopt(commands)
    return commands


def _of_easyconfig(easyconfig: Easyconfig) -> Iterator[Command]:
    for setting in easyconfig.find(*easyconfig._shell_parameters):
        for value, role in _parts(setting):
            for string, _ in value.strings():
                yield _InEasyconfig(setting, string, setting.name, role)
    for setting in easyconfig.find("sources", "data_sources") if "extract_cmd" in easyconfig.source.text else ():
        for source in setting.value.items or (setting.value,):
            if (extract := source.get("extract_cmd")) and extract.text:
                yield _InEasyconfig(setting, extract, "extract_cmd", "whole")


def _parts(setting: Setting) -> Iterator[tuple[Value, Role]]:
    name, value = setting.name, setting.value
    if name == "cmds_map":  # pairs of a pattern for the source's name, and a command
        yield from ((command, "whole") for pair in value.items for command in pair.items[1:])
    elif name == "sanity_check_commands" and value.items:
        for item in value.items:
            yield from zip(item.items or (item,), ("whole", "arguments"))
    elif name == "runtest":
        easyblocks = [one.easyblock for one in setting.section.members if one.get(name) is value]
        yield value, "arguments" if easyblocks and all(map(_appends_runtest, easyblocks)) else "whole"
    else:
        yield value, _role_of(name)


def _appends_runtest(easyblock: Easyblock | None) -> bool:
    if easyblock is None or easyblock.is_a("CMakeMake", "PerlModule", "SCons"):
        return easyblock is not None
    return "test_cmd" in easyblock.options and not easyblock.is_a("PythonPackage", "MesonNinja")


def _of_python(file: PythonFile) -> Iterator[Command]:
    for access in file.accesses:
        if access.value is not None and (access.name is None or SHELL_PARAMETER.fullmatch(access.name)):
            yield from (_InPython(file, access, placed) for placed in file.strings_in(access.value))
